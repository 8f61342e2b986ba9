use super::*;

fn program(name: &str, image: &str, args: &str) -> String {
    let container = format!("{{image: 'registry.example/prow/{image}:v1', args: [{args}]}}");
    object("apps/v1", "Deployment", name, &format!("spec: {{template: {{spec: {{containers: [{container}]}}}}}}"))
}

fn plank(name: &str, selector: &str) -> String {
    program(name, "prow-controller-manager", &format!("'--label-selector={selector}'"))
}

fn jenkins(name: &str, selector: &str) -> String {
    program(name, "jenkins-operator", &format!("'--label-selector={selector}'"))
}

fn jenkins_job(site: &str) -> String {
    format!("- {{name: {site}, interval: 1h, agent: jenkins, labels: {{site: {site}}}}}\n")
}

#[test]
fn a_few_jobs_left_out_are_blamed_and_with_many_the_selector_is() {
    let jobs = ["a", "b", "c", "d"].map(|name| job(name, "", ""));
    let found = |selector: &str| deployed(&jobs, &[plank("p", selector)]).findings();
    assert_eq!(found("prow.k8s.io/job!=b"), ["jobs/a.yaml:3 warning outside-plank-selector"]);
    assert_eq!(found("shard=east"), ["deploy/a.yaml:1 warning outside-plank-selector"]);
}

#[test]
fn nothing_is_concluded_from_what_only_a_run_or_the_cluster_knows() {
    for selector in ["", "prow.k8s.io/build-id", "prow.k8s.io/plank-version=v1", "$(SELECTOR)"] {
        assert_eq!(deployed(&[job("a", "", "")], &[plank("p", selector)]).findings(), NOTHING, "{selector}");
    }
}

#[test]
fn plank_cannot_be_sharded_but_the_scheduler_may_run_apart() {
    let jobs = [job("a", "", "")];
    let found = deployed(&jobs, &[plank("east", "shard=east"), plank("west", "shard!=east")]).findings();
    assert_eq!(found, ["deploy/a.yaml:2 warning sharded-plank"]);
    let scheduler = program("s", "prow-controller-manager", "--enable-controller=scheduler, --label-selector=a=b");
    assert_eq!(deployed(&jobs, &[plank("p", ""), scheduler]).findings(), NOTHING);
}

#[test]
fn the_flag_of_a_lone_jenkins_operator_filters_its_jobs() {
    let repo = deployed(&[jenkins_job("east"), jenkins_job("west")], &[jenkins("j", "site=east")]);
    assert_eq!(repo.findings(), ["deploy/a.yaml:1 error unconfigured-jenkins-operator"]);
    repo.append("config.yaml", "jenkins_operators: [{max_concurrency: 5}]\n");
    assert_eq!(repo.findings(), ["jobs/a.yaml:3 error no-jenkins-operator"]);
    repo.append("deploy/a.yaml", &jenkins("k", ""));
    assert_eq!(repo.findings(), ["jobs/a.yaml:2 warning several-jenkins-operators"]);
    repo.write("deploy/a.yaml", jenkins("j", "site in east"));
    assert_eq!(repo.findings(), ["deploy/a.yaml:1 error invalid-selector-flag"]);
}

#[test]
fn an_entry_that_no_deployment_uses_is_a_gap() {
    let repo = deployed(&[jenkins_job("east"), jenkins_job("west")], &[jenkins("j", "site=east")]);
    repo.append("config.yaml", "jenkins_operators:\n- label_selector: site=east\n- label_selector: site=west\n");
    assert_eq!(repo.findings(), ["config.yaml:19 warning no-jenkins-operator"]);
    repo.append("deploy/a.yaml", &jenkins("k", "site=west"));
    assert_eq!(repo.findings(), NOTHING);
}

#[test]
fn each_copy_of_a_program_needs_a_selector_that_parses() {
    for program in [plank, jenkins] {
        let repo = deployed(&[], &[program("p", "m in ("), program("p", "")]);
        assert!(repo.findings().contains(&"deploy/a.yaml:1 error invalid-selector-flag".to_owned()));
    }
}

#[test]
fn a_patch_that_only_sets_the_image_tells_nothing_of_the_selector() {
    let repo = deployed(&[], &[program("j", "jenkins-operator", "")]);
    repo.append("config.yaml", "jenkins_operators: [{label_selector: a=b}, {label_selector: a=c}]\n");
    assert_eq!(repo.findings(), NOTHING);
}
