use serde_json::{Value, json};

use crate::support::{Repo, periodic};

const THREE_OF_A_NAME: &str = "\
prow_ignored: &spec {containers: [{image: ci, command: [make]}]}
presubmits:
  acme/widgets:
  - {name: unit, branches: [^main$], spec: *spec}
  - {name: unit, branches: ['^release-1\\.2$'], spec: *spec}
  acme/gadgets:
  - {name: unit, spec: *spec}
";

fn render(repo: &Repo, arguments: &[&str]) -> Value {
    repo.run(&[&["render", "--format", "jsonl"], arguments].concat()).expect_status(0).json()
}

fn sample(name: &str, kind: &str) -> Value {
    render(&Repo::copy_of("fixtures/pods"), &[name, "--as", kind])
}

fn each(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

fn options(container: &Value, name: &str) -> Value {
    let variable = container["env"].as_array().unwrap().iter().find(|variable| variable["name"] == name).unwrap();
    serde_json::from_str(variable["value"].as_str().unwrap()).unwrap()
}

#[test]
fn an_ambiguous_name_lists_its_candidates() {
    let repo = Repo::with_jobs(THREE_OF_A_NAME);
    let all = repo.run(&["render", "unit"]).expect_status(2).stderr;
    assert!(["jobs/a.yaml:4", "jobs/a.yaml:5", "jobs/a.yaml:7"].iter().all(|place| all.contains(place)), "{all}");
    let fewer = repo.run(&["render", "unit", "--repo", "acme/widgets"]).expect_status(2).stderr;
    assert!(!fewer.contains("gadgets"), "{fewer}");
    assert!(repo.run(&["render", "unti"]).expect_status(2).stderr.contains("did you mean `unit`?"));
}

#[test]
fn repo_and_base_ref_choose() {
    let repo = Repo::with_jobs(THREE_OF_A_NAME);
    let flags = ["unit", "--repo=acme/widgets", "--base-ref=release-1.2", "--pull-number=7", "--pull-sha=abc"];
    let pulls = json!([{"number": 7, "author": "", "sha": "abc"}]);
    let refs = json!({"org": "acme", "repo": "widgets", "base_ref": "release-1.2", "pulls": pulls});
    assert_eq!(render(&repo, &flags)["spec"]["refs"], refs);
    assert_eq!(render(&repo, &["unit", "--base-ref=other"])["spec"]["refs"]["repo"], "gadgets");
}

#[test]
fn clonerefs_gets_keys_cookies_and_refs() {
    let pod = sample("ssh-keys-and-cookies", "pod");
    let clonerefs = &pod["spec"]["initContainers"][0];
    let options = options(clonerefs, "CLONEREFS_OPTIONS");
    assert_eq!(options["key_files"], json!(["/secrets/ssh/deploy-key", "/secrets/ssh/mirror-key"]));
    assert_eq!(each(&options["refs"], "base_ref"), json!(["release-1.2", "main", "main"]));
    assert_eq!(each(&options["refs"], "blobless_fetch"), json!([true, true, false]));
    assert_eq!(clonerefs["args"], json!(["--cookiefile=/secrets/cookiefile/cookies.txt"]));
    assert_eq!(pod["spec"]["containers"][0]["workingDir"], "/home/prow/go/src/git.example/acme/tools");
}

#[test]
fn the_sidecar_follows_and_censors_every_container() {
    let spec = &sample("tokens-and-several-containers", "pod")["spec"];
    assert_eq!(
        each(&spec["initContainers"], "name"),
        json!(["clonerefs", "database", "initupload", "place-entrypoint"])
    );
    let options = options(&spec["containers"][2], "SIDECAR_OPTIONS");
    assert_eq!(each(&options["entries"], "process_log"), json!(["/logs/unit-log.txt", "/logs/lint-log.txt"]));
    assert_eq!(options["censoring_options"]["secret_directories"], json!(["/etc/token", "/var/token"]));
    assert_eq!(spec["terminationGracePeriodSeconds"], 75);
}

#[test]
fn decoration_fills_in_what_the_job_leaves_open() {
    let spec = &sample("pod-defaults", "pod")["spec"];
    assert_eq!(spec["securityContext"], json!({"runAsUser": 0, "runAsGroup": 1000, "fsGroup": 2000}));
    assert_eq!(spec["containers"][0]["resources"], json!({"requests": {"memory": "2Gi"}, "limits": {"memory": "2Gi"}}));
    assert_eq!(each(&spec["tolerations"], "key"), json!(["dedicated"]));
    assert_eq!(each(&spec["volumes"], "name"), json!(["logs", "tools", "gcs-credentials"]));
    assert_eq!(
        (&spec["serviceAccountName"], &spec["automountServiceAccountToken"]),
        (&json!("uploader"), &json!(false))
    );
}

#[test]
fn labels_are_cut_to_fit() {
    let labels = &sample("a-name-that-a-label-can-hold", "prowjob")["metadata"]["labels"];
    assert_eq!(labels["prow.k8s.io/context"], "a-context-that-is-longer-than-the-sixty-three-bytes-of");
    assert_eq!(labels["prow.k8s.io/refs.org"], "review.example");
}

#[test]
fn only_kubernetes_jobs_have_pods() {
    let repo = Repo::copy_of("fixtures/pods");
    assert!(repo.run(&["render", "on-jenkins", "--as", "pod"]).expect_status(2).stderr.contains("has no pod"));
    let count = |kind| repo.run(&["render", "--all", "--as", kind]).expect_status(0).stdout.matches("---\n").count();
    assert_eq!(count("pod") + 1, count("prowjob"));
}

#[test]
fn a_standalone_pod_is_not_marked_as_prows() {
    let repo = Repo::with_jobs(&format!("periodics:\n{}", periodic("nightly", "")));
    let mark = |flags| render(&repo, flags)["metadata"]["labels"]["created-by-prow"].take();
    assert_eq!(mark(&["nightly", "--as=pod"]), "true");
    assert_eq!(mark(&["nightly", "--as=pod", "--standalone"]), Value::Null);
}

#[test]
fn out_keeps_a_file_for_each_job_and_touches_no_other() {
    let repo = Repo::with_jobs(THREE_OF_A_NAME);
    let write = || repo.run(&["render", "--all", "--out", "out"]);
    let widgets = || repo.path("out/presubmits/acme/widgets").read_dir().unwrap().count();
    write().expect_status(0);
    assert_eq!(widgets(), 2);
    assert!(repo.read("out/presubmits/acme/gadgets/unit.yaml").contains("kind: ProwJob"));

    repo.write("out/presubmits/OWNERS", "mine");
    repo.replace("jobs/a.yaml", "  - {name: unit, branches: [^main$], spec: *spec}\n", "");
    write().expect_status(0);
    assert_eq!((widgets(), repo.read("out/presubmits/OWNERS").as_str()), (1, "mine"));

    repo.write("out/presubmits/acme/widgets/unit.yaml", "mine");
    write().expect_status(2);
    assert_eq!(repo.read("out/presubmits/acme/widgets/unit.yaml"), "mine");
    repo.run(&["render", "--all", "--out", "jobs/rendered"]).expect_status(2);
}

#[test]
fn a_repository_name_cannot_lead_out_of_the_folder() {
    let repo = Repo::with_jobs(&THREE_OF_A_NAME.replace("acme/gadgets", "../../up"));
    repo.run(&["render", "--all", "--out", "out"]).expect_status(0);
    assert!(repo.path("out/presubmits/__/__/up/unit.yaml").exists());
}

#[test]
fn a_local_pod_copies_its_output_to_the_node_and_has_no_credentials_for_the_bucket() {
    let job = periodic("try", "") + "    volumes: [{name: keys, secret: {secretName: keys}}]\n";
    let repo = Repo::with_jobs(&format!("periodics:\n{job}"));
    assert!(render(&repo, &["try", "--as=pod"]).to_string().contains("/secrets/gcs"));
    let run = repo.run(&["render", "try", "--local", "--out-dir=/out/", "--build-id=7", "--format=jsonl"]);
    let (pod, spec) = (run.json(), &run.json()["spec"]);
    assert!(!run.stdout.contains("/secrets/gcs") && pod["metadata"]["labels"]["created-by-prow"].is_null());
    assert_eq!(each(&spec["volumes"], "name"), json!(["keys", "logs", "tools", "output"]));
    assert_eq!(spec["volumes"][3]["hostPath"], json!({"path": "/out/7"}));
    assert_eq!(options(&spec["initContainers"][0], "INITUPLOAD_OPTIONS")["local_output_dir"], "/output");
    assert_eq!(options(&spec["containers"][1], "SIDECAR_OPTIONS")["gcs_options"]["local_output_dir"], "/output");
    assert!(run.stderr.contains("--volume replaces them: `keys`"), "{}", run.stderr);

    let replaced = render(&repo, &["try", "--local", "--volume=keys=empty"]);
    assert_eq!(replaced["spec"]["volumes"][0], json!({"name": "keys", "emptyDir": {}}));
    let typo = repo.run(&["render", "try", "--local", "--volume=kyes=/a"]).expect_status(2);
    assert!(typo.stderr.contains("did you mean `keys`?"));
    repo.run(&["render", "try", "--local", "--as=prowjob"]).expect_status(2);
}
