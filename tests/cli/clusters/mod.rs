//! What `manifests` and `clusters` of the project file add.

mod admission;
mod demand;
mod deployments;
mod loading;
mod nodes;
mod objects;
mod runtime;
mod selectors;
mod shipwright;

use crate::support::Repo;

const CLUSTER: &str = "clusters:\n  default:\n    manifests: [cluster]\n";

/// A periodic on one line, with more fields of its spec and of its container.
fn job(name: &str, spec: &str, container: &str) -> String {
    let container = format!("{{image: 'registry.example/ci:v1', command: [make], {container}}}");
    format!("- {{name: {name}, interval: 1h, decorate: true, spec: {{containers: [{container}], {spec}}}}}\n")
}

/// An object on one line. `metadata` starts with its name.
fn object(api_version: &str, kind: &str, metadata: &str, fields: &str) -> String {
    format!("--- {{apiVersion: {api_version}, kind: {kind}, metadata: {{name: {metadata}}}, {fields}}}\n")
}

/// The first job is on line 2 of `jobs/a.yaml`, and the first object on line 1 of `cluster/a.yaml`.
fn cluster(jobs: &[String], objects: &[String]) -> Repo {
    let repo = Repo::with_jobs(&format!("periodics:\n{}", jobs.concat()));
    repo.append("plimsoll.yaml", CLUSTER);
    repo.write("cluster/a.yaml", objects.concat());
    repo
}

/// The first object is on line 1 of `deploy/a.yaml`.
fn deployed(jobs: &[String], objects: &[String]) -> Repo {
    let repo = Repo::with_jobs(&format!("periodics:\n{}", jobs.concat()));
    repo.append("plimsoll.yaml", "manifests: [deploy]\n");
    repo.write("deploy/a.yaml", objects.concat());
    repo
}

/// A node of the report's graph.
fn reported(repo: &Repo, id: &str) -> serde_json::Value {
    let report = repo.run(&["report", "--format", "json"]).json();
    report["nodes"].as_array().unwrap().iter().find(|node| node["id"] == id).unwrap().clone()
}

const NOTHING: [&str; 0] = [];
