//! Tests against a real API server. They need `etcd`, `kube-apiserver`, `kubectl` and `openssl`: see `.ci/run`.

mod alter;
#[cfg(unix)]
mod hand_over;
mod server;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::{env, fs};

use serde_json::{Value, json};

use crate::cases::{Case, case_files};
use crate::support::{Repo, Run, project_path};
use alter::Alterer;
use server::Server;

type Objects = BTreeMap<String, Value>;
type Texts = BTreeMap<String, String>;

fn render(repo: &Repo, kind: &str, flags: &[&str]) -> Vec<Value> {
    let run = repo.run(&[&["render", "--all", "--format", "jsonl", "--as", kind], flags].concat()).expect_status(0);
    run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn findings(repo: &Repo, flags: &[&str]) -> Vec<Value> {
    let report = repo.run(&[&["check", "--format", "json"], flags].concat()).json();
    report["diagnostics"].as_array().unwrap().clone()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

/// Each job's object, by the job's name.
fn render_by_job(repo: &Repo, kind: &str) -> Objects {
    let named = |object: Value| (text(&object["metadata"]["annotations"]["prow.k8s.io/job"]), object);
    render(repo, kind, &[]).into_iter().map(named).collect()
}

/// Fails unless the server refuses, as invalid, just the objects that plimsoll has a message for.
fn assert_agreement(server: &Server, mut objects: Objects, messages: &Texts, changes: &Texts) {
    for (name, object) in &mut objects {
        object["metadata"]["name"] = json!(name);
        let unset = |field: &&str| object["spec"][field].as_str().is_none_or(str::is_empty);
        // As the admission plugin for service accounts would.
        if object["kind"] == "Pod" && ["serviceAccountName", "serviceAccount"].iter().all(unset) {
            object["spec"]["serviceAccountName"] = json!("default");
        }
    }
    let lines: String = objects.values().map(|object| format!("{object}\n")).collect();
    let run = server.send(&["create", "--dry-run=server", "--validate=false", "--output=name"], &lines);
    let accepted: BTreeSet<&str> = run.stdout.lines().filter_map(|line| line.rsplit('/').next()).collect();
    let complaints: BTreeMap<&str, &str> = (run.stderr.lines())
        .filter_map(|line| line.split_once("\" is invalid"))
        .filter_map(|(start, why)| Some((start.rsplit('"').next()?, why)))
        .collect();
    let disagreement = |name: &String| {
        let (ours, theirs) = (messages.get(name), complaints.get(name.as_str()));
        let agree = if ours.is_some() { theirs.is_some() } else { accepted.contains(name.as_str()) };
        (!agree).then(|| format!("{name}: {:?}\n  plimsoll: {ours:?}\n  server: {theirs:?}", changes.get(name)))
    };
    let disagreements: Vec<_> = objects.keys().filter_map(disagreement).collect();
    let refused = complaints.len();
    println!("{} objects, {refused} refused, {} disagreements", objects.len(), disagreements.len());
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
    assert!(refused > 0 && !accepted.is_empty());
}

/// The sample jobs after random changes, a file for each, without those that Prow refuses.
struct Altered {
    repo: Repo,
    changes: Texts,
    findings: Vec<Value>,
}

impl Altered {
    fn new(count: u64) -> Self {
        let setting = |name: &str, default: u64| env::var(name).map_or(default, |value| value.parse().unwrap());
        let repo = Repo::copy_of("fixtures/pods");
        let rows = repo.run(&["jobs", "--format", "jsonl", "--type", "periodic"]).expect_status(0).stdout;
        let samples: Vec<_> =
            rows.lines().map(|row| serde_json::from_str::<Value>(row).unwrap()["job"].take()).collect();
        fs::remove_dir_all(repo.path("jobs")).unwrap();

        let mut alterer = Alterer::new(setting("PLIMSOLL_SEED", 1), &samples);
        let mut changes = Texts::new();
        for number in 0..setting("PLIMSOLL_ALTERED_PODS", count) {
            let (name, (mut job, changed)) = (format!("job-{number}"), alterer.next(&samples));
            job["name"] = json!(name);
            repo.write(format!("jobs/{name}.yaml"), json!({"periodics": [job]}).to_string());
            changes.insert(name, changed.join("; "));
        }
        // A job that cannot be decoded keeps some rules quiet, so one pass may not find them all.
        loop {
            let findings = findings(&repo, &[]);
            let refusals = findings.iter().filter(|it| it["severity"] == "error" && it["rule"] != "invalid-pod");
            let files: BTreeSet<_> =
                refusals.map(|it| text(&it["file"])).filter(|file| file.starts_with("jobs/")).collect();
            if files.is_empty() {
                return Self { repo, changes, findings };
            }
            files.iter().for_each(|file| fs::remove_file(repo.path(file)).unwrap());
        }
    }

    /// A message of the rule for each job that has one.
    fn messages(&self, rule: &str) -> Texts {
        let job = |finding: &Value| text(&finding["file"]).trim_start_matches("jobs/").replace(".yaml", "");
        self.findings.iter().filter(|it| it["rule"] == rule).map(|it| (job(it), text(&it["message"]))).collect()
    }
}

#[test]
#[ignore = "needs an API server"]
fn pod_cases_get_the_verdict_of_the_server() {
    let (mut pods, mut messages) = (Objects::new(), Texts::new());
    for path in case_files("pods") {
        let case = Case::read(&path);
        let (repo, name) = (case.unpack(), path.file_stem().unwrap().to_str().unwrap().to_owned());
        // This server has its default feature gates.
        let about_the_pod =
            |finding: &Value| finding["rule"] == "invalid-pod" || finding["rule"] == "cluster-dependent-pod";
        let finding = findings(&repo, &case.project_flags()).into_iter().find(about_the_pod);
        messages.extend(finding.map(|finding| (name.clone(), text(&finding["message"]))));
        pods.insert(name, render(&repo, "pod", &case.project_flags()).remove(0));
    }
    assert_agreement(&Server::shared(), pods, &messages, &Texts::new());
}

#[test]
#[ignore = "needs an API server"]
fn altered_pods_get_the_verdict_of_the_server() {
    let jobs = Altered::new(2000);
    let (errors, undecided) = (jobs.messages("invalid-pod"), jobs.messages("cluster-dependent-pod"));
    let mut pods = render_by_job(&jobs.repo, "pod");
    pods.retain(|name, _| errors.contains_key(name) || !undecided.contains_key(name));
    assert!(pods.len() >= 1000);
    assert_agreement(&Server::shared(), pods, &errors, &jobs.changes);
}

#[test]
#[ignore = "needs an API server"]
fn rendered_prowjobs_fit_their_definition() {
    let folder = env::var_os("PLIMSOLL_CRDS").map_or_else(|| project_path("../shared/crds"), PathBuf::from);
    let definition = folder.join("prowjob_customresourcedefinition.yaml");
    if !definition.exists() {
        return eprintln!("skipped: there is no {}; set PLIMSOLL_CRDS", definition.display());
    }
    let server = Server::shared();
    server.kubectl(&["apply", "--server-side", "-f", definition.to_str().unwrap()]).expect_status(0);
    server.wait_until_served("/apis/prow.k8s.io/v1/prowjobs");

    for folder in ["fixtures/pods", "examples/acme"] {
        let rendered = Repo::copy_of(folder).run(&["render", "--all", "--as", "prowjob"]).expect_status(0).stdout;
        let created = server.send(&["create", "--validate=strict", "--output=name"], &rendered).expect_status(0);
        assert_eq!(created.stdout.lines().count(), rendered.matches("\nkind: ProwJob\n").count());
    }

    let jobs = Altered::new(600);
    let (mut prowjobs, invalid) = (render_by_job(&jobs.repo, "prowjob"), jobs.messages("invalid-pod"));
    prowjobs.retain(|name, _| !invalid.contains_key(name));
    let mut repeats = jobs.messages("duplicate-in-prowjob");
    // Random changes seldom make such a repeat.
    let case = Case::read(&project_path("fixtures/cases/pods/host-alias-repeated.txt"));
    prowjobs.insert("repeat".into(), render(&case.unpack(), "prowjob", &case.project_flags()).remove(0));
    repeats.insert("repeat".into(), "a repeated host alias".into());
    assert_agreement(&server, prowjobs, &repeats, &jobs.changes);
}

#[test]
#[ignore = "needs an API server"]
fn built_manifests_apply() {
    let (server, repo) = (Server::shared(), Repo::copy_of("examples/acme"));
    repo.run(&["build", "--out", "out"]).expect_status(0);
    let folders = repo.path("out").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let clusters: Vec<_> = folders.filter(|path| path.is_dir()).collect();
    assert!(!clusters.is_empty());
    for cluster in clusters {
        let cluster = cluster.to_str().unwrap();
        let objects = |run: Run| match run.expect_status(0).json() {
            list if list["kind"] == "List" => list["items"].as_array().unwrap().clone(),
            only => vec![only],
        };
        let namespaces = fs::read_dir(cluster).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_dir());
        namespaces.for_each(|folder| server.ensure_namespace(folder.file_name().to_str().unwrap()));
        let written = objects(server.kubectl(&["apply", "-k", cluster, "--dry-run=client", "--output=json"]));
        server.kubectl(&["apply", "-k", cluster, "--server-side"]).expect_status(0);
        let stored = objects(server.kubectl(&["get", "-k", cluster, "--output=json"]));
        let contents =
            |all: &[Value]| -> Vec<_> { all.iter().map(|it| [it["data"].clone(), it["binaryData"].clone()]).collect() };
        assert!(!stored.is_empty());
        assert_eq!(contents(&stored), contents(&written));
        server.kubectl(&["delete", "-k", cluster]).expect_status(0);
    }
}
