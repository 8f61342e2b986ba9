//! Where a fault of a pod is reported, and that it is reported once.

use crate::cases::{Case, case_files};
use crate::support::{Repo, periodic};

fn errors(repo: &Repo) -> Vec<String> {
    repo.findings().into_iter().filter(|finding| finding.contains(" error ")).collect()
}

fn two_jobs(fields: &str) -> String {
    format!("periodics:\n{}{}", periodic("first", fields), periodic("second", fields))
}

#[test]
fn the_samples_are_valid() {
    let findings = Repo::copy_of("fixtures/pods").findings();
    assert!(!findings.iter().any(|finding| finding.contains(" error ") || finding.ends_with("-pod")), "{findings:?}");
}

#[test]
fn a_fault_in_a_preset_is_reported_there_once() {
    let preset = "presets:\n- labels: {cache: 'true'}\n  env:\n  - name: A=B\n";
    let repo = Repo::with_jobs(&(preset.to_owned() + &two_jobs("labels: {cache: 'true'}")));
    assert_eq!(errors(&repo), ["jobs/a.yaml:4 error invalid-pod"]);
}

#[test]
fn a_fault_in_a_default_is_reported_there_once() {
    let repo = Repo::with_jobs(&two_jobs("decoration_config: {timeout: 1h}"));
    repo.append("config.yaml", "      run_as_user: -1\n");
    let line = repo.read("config.yaml").lines().count();
    assert_eq!(errors(&repo), [format!("config.yaml:{line} error invalid-pod")]);
}

#[test]
fn each_mistake_gives_one_error() {
    for path in ["pods", "jobs", "presets", "decoration"].into_iter().flat_map(case_files) {
        let case = Case::read(&path);
        let report =
            case.unpack().run(&[&["check", "--format", "json"], case.project_flags().as_slice()].concat()).json();
        let errors: Vec<_> =
            report["diagnostics"].as_array().unwrap().iter().filter(|it| it["severity"] == "error").collect();
        if errors.iter().any(|error| error["rule"] == "invalid-pod") {
            assert_eq!(errors.len(), 1, "{}: {errors:#?}", path.display());
        }
    }
}
