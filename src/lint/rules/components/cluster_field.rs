//! Jobs' clusters against the status file that plank's config names.

use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::load::cluster_status::{self, Status};
use crate::project::resolve::Job;

pub static FAMILY: Family = Family {
    rules: &[&CLUSTER_UNKNOWN_TO_PLANK, &UNUSABLE_CLUSTER_STATUS, &CLUSTER_ON_JENKINS_JOB],
    checks: &[Check::Project(status_file), Check::Job(jenkins)],
};

static CLUSTER_UNKNOWN_TO_PLANK: Rule = Rule {
    name: "cluster-unknown-to-plank",
    level: Severity::Warning,
    prow: Prow::Warns("validate-cluster-field"),
    explanation: "A job's `cluster` is not in `plank.build_cluster_status_file`, where plank lists the clusters that \
        it has credentials for. The file is read only if it is local.",
};

static UNUSABLE_CLUSTER_STATUS: Rule = Rule {
    name: "unusable-cluster-status",
    level: Severity::Warning,
    prow: Prow::Warns("validate-cluster-field"),
    explanation: "`plank.build_cluster_status_file` is neither an absolute path nor an object in a bucket, or the file \
        is not a JSON map from clusters to their states.",
};

static CLUSTER_ON_JENKINS_JOB: Rule = Rule {
    name: "cluster-on-jenkins-job",
    level: Severity::Warning,
    prow: Prow::Warns("validate-cluster-field"),
    explanation: "A Jenkins job names a `cluster`. Jenkins decides where the job runs, so this has no effect.",
};

fn jenkins(_: &Context<'_>, job: &Job, out: &mut Findings) {
    if job.agent == "jenkins" && job.cluster != "default" {
        out.add(&CLUSTER_ON_JENKINS_JOB, job.at.get("cluster"), "a Jenkins job does not run in a build cluster")
            .label(job.at.get("agent"), "the agent")
            .help("remove `cluster`");
    }
}

fn status_file(cx: &Context<'_>, out: &mut Findings) {
    if !cx.options.warnings.has("validate-cluster-field") {
        return;
    }
    let at = cx.config_at("plank.build_cluster_status_file");
    match cluster_status::read(&*cx.tree, &cx.config.plank.build_cluster_status_file) {
        Status::Unset | Status::Remote | Status::Missing => {}
        Status::Unusable(cause) => {
            _ = out.add(&UNUSABLE_CLUSTER_STATUS, at, format!("cannot use this status file: {cause}"))
        }
        Status::Clusters(known) => {
            for job in cx.jobs.iter().filter(|job| !job.in_repo && !known.contains(&job.cluster)) {
                out.now_checking(job)
                    .add(
                        &CLUSTER_UNKNOWN_TO_PLANK,
                        job.field_at("cluster"),
                        format!("plank does not know the cluster `{}`", job.cluster),
                    )
                    .label(&at, "the file that lists its clusters")
                    .help("correct the name, or give plank a kubeconfig for it first")
                    .suggest(&job.cluster, known.iter().map(String::as_str));
            }
        }
    }
}
