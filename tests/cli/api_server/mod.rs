//! Tests against a real API server. They need `etcd`, `kube-apiserver`, `kubectl` and `openssl`: see `.ci/run`.

mod alter;
mod server;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::{env, fs};

use serde_json::{Value, json};

use crate::cases::{Case, case_files};
use crate::support::{Repo, project_path};
use alter::Alterer;
use server::Server;

const POD_RULES: [&str; 2] = ["invalid-pod", "cluster-dependent-pod"];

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

/// The names of the pods that the server would create, and what it says of the others.
fn admit(server: &Server, pods: BTreeMap<String, Value>) -> (BTreeSet<String>, String) {
    let line = |(name, mut pod): (String, Value)| {
        pod["metadata"]["name"] = json!(name);
        // As the admission plugin for service accounts would.
        if ["serviceAccountName", "serviceAccount"]
            .iter()
            .all(|field| pod["spec"][field].as_str().is_none_or(str::is_empty))
        {
            pod["spec"]["serviceAccountName"] = json!("default");
        }
        format!("{pod}\n")
    };
    let objects: String = pods.into_iter().map(line).collect();
    let run = server.send(&["create", "--dry-run=server", "--validate=false", "--output=name"], &objects);
    (run.stdout.lines().map(|line| line.trim_start_matches("pod/").to_owned()).collect(), run.stderr)
}

/// Fails unless the server refuses, as invalid, just the pods in `errors`.
fn assert_agreement(
    pods: BTreeMap<String, Value>,
    errors: &BTreeMap<String, String>,
    describe: impl Fn(&str) -> String,
) {
    let names: Vec<String> = pods.keys().cloned().collect();
    let (accepted, complaints) = admit(&Server::shared(), pods);
    let disagreement = |name: &String| {
        let complaint = complaints.lines().find(|line| line.contains(&format!("\"{name}\" is invalid")));
        let agree = if errors.contains_key(name) { complaint.is_some() } else { accepted.contains(name) };
        let (ours, theirs) = (errors.get(name), complaint.and_then(|line| line.split_once("is invalid")));
        (!agree)
            .then(|| format!("{name}: {}\n  plimsoll: {ours:?}\n  server: {:?}", describe(name), theirs.map(|it| it.1)))
    };
    let disagreements: Vec<_> = names.iter().filter_map(disagreement).collect();
    assert!(disagreements.is_empty(), "{} of {}:\n{}", disagreements.len(), names.len(), disagreements.join("\n"));
}

#[test]
#[ignore = "needs an API server"]
fn pod_cases_get_the_verdict_of_the_server() {
    let (mut pods, mut errors) = (BTreeMap::new(), BTreeMap::new());
    for path in case_files("pods") {
        let case = Case::read(&path);
        // Prow makes no pod of a job that it refuses, and a warning claims no verdict.
        if case.get("upstream") == Some("fail") || case.get("want") == Some("warning") {
            continue;
        }
        let (repo, name) = (case.unpack(), path.file_stem().unwrap().to_str().unwrap().to_owned());
        let error = findings(&repo, &case.project_flags()).into_iter().find(|finding| finding["rule"] == "invalid-pod");
        errors.extend(error.map(|finding| (name.clone(), text(&finding["message"]))));
        pods.insert(name, render(&repo, "pod", &case.project_flags()).remove(0));
    }
    assert!(!errors.is_empty() && errors.len() < pods.len());
    assert_agreement(pods, &errors, |_| String::new());
}

#[test]
#[ignore = "needs an API server"]
fn altered_pods_get_the_verdict_of_the_server() {
    let setting = |name: &str, default: u64| env::var(name).map_or(default, |value| value.parse().unwrap());
    let repo = Repo::copy_of("fixtures/pods");
    let rows = repo.run(&["jobs", "--format", "jsonl", "--type", "periodic"]).expect_status(0).stdout;
    let samples: Vec<Value> =
        rows.lines().map(|row| serde_json::from_str::<Value>(row).unwrap()["job"].take()).collect();
    fs::remove_dir_all(repo.path("jobs")).unwrap();

    let mut alterer = Alterer::new(setting("PLIMSOLL_SEED", 1), &samples);
    let mut changes = BTreeMap::new();
    for number in 0..setting("PLIMSOLL_ALTERED_PODS", 3000) {
        let (name, (mut job, changed)) = (format!("job-{number}"), alterer.next(&samples));
        job["name"] = json!(name);
        repo.write(format!("jobs/{name}.yaml"), json!({"periodics": [job]}).to_string());
        changes.insert(name, changed.join("; "));
    }

    let (mut errors, mut undecided, mut unloadable) = (BTreeMap::new(), BTreeSet::new(), BTreeSet::new());
    for finding in findings(&repo, &[]) {
        let file = text(&finding["file"]);
        let name = file.trim_start_matches("jobs/").trim_end_matches(".yaml").to_owned();
        match (POD_RULES.contains(&text(&finding["rule"]).as_str()), finding["severity"] == "error") {
            (true, true) => drop(errors.insert(name, text(&finding["message"]))),
            (true, false) => drop(undecided.insert(name)),
            (false, true) => drop(unloadable.insert(file)),
            (false, false) => {}
        }
    }
    unloadable.iter().for_each(|file| fs::remove_file(repo.path(file)).unwrap());
    let named = |pod: Value| (text(&pod["metadata"]["annotations"]["prow.k8s.io/job"]), pod);
    let mut pods: BTreeMap<_, _> = render(&repo, "pod", &[]).into_iter().map(named).collect();
    pods.retain(|name, _| errors.contains_key(name) || !undecided.contains(name));

    let refused = pods.keys().filter(|name| errors.contains_key(*name)).count();
    println!("{} pods, {refused} of them invalid; {} with warnings", pods.len(), undecided.len());
    assert!(refused >= 500 && pods.len() - refused >= 500);
    assert_agreement(pods, &errors, |name| changes[name].clone());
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
    server
        .kubectl(&["wait", "--for=condition=Established", "--timeout=120s", "crd/prowjobs.prow.k8s.io"])
        .expect_status(0);

    let repo = Repo::copy_of("fixtures/pods");
    let rendered = repo.run(&["render", "--all", "--as", "prowjob"]).expect_status(0).stdout;
    let created = server.send(&["create", "--validate=strict", "--output=name"], &rendered).expect_status(0);
    assert_eq!(created.stdout.lines().count(), render(&repo, "prowjob", &[]).len());

    let mut wrong = render(&repo, "prowjob", &["--name", "wrong"]).remove(0);
    wrong["spec"]["type"] = json!("nightly");
    assert!(server.send(&["create"], &wrong.to_string()).expect_status(1).stderr.contains("spec.type"));
}
