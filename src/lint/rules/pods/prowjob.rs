//! Repeats that a pod may have and a ProwJob may not.

use std::fmt::{Arguments, Display};
use std::hash::Hash;
use std::ops::Deref;

use crate::base::finding::Severity;
use crate::lint::{Findings, Prow, Rule};
use crate::project::resolve::Job;
use crate::syntax::kube::pod::repeats;
use crate::syntax::kube::spec::{Container, PodSpec};

pub static DUPLICATE_IN_PROWJOB: Rule = Rule {
    name: "duplicate-in-prowjob",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A list in a job's `spec` repeats an entry that Prow's CustomResourceDefinition requires to be \
        unique: a port, a host alias, a pull secret, a claim, or a variable of an init container. Under that \
        definition the ProwJob cannot be created, so the job never starts. An older or schemaless definition may \
        accept it.",
};

pub fn check(job: &Job, spec: &PodSpec, out: &mut Findings) {
    let mut lists = Lists { job, out };
    lists.check(format_args!("hostAliases"), &spec.host_aliases, "address", |alias| &alias.ip);
    lists.check(format_args!("imagePullSecrets"), &spec.image_pull_secrets, "Secret", |secret| &secret.name);
    for (index, container) in spec.containers.iter().enumerate() {
        lists.check_container(format_args!("containers.{index}"), container);
    }
    for (index, container) in spec.init_containers.iter().flatten().enumerate() {
        lists.check_container(format_args!("initContainers.{index}"), container);
        lists.check(format_args!("initContainers.{index}.env"), &container.env, "variable", |it| &it.name);
    }
}

struct Lists<'a> {
    job: &'a Job,
    out: &'a mut Findings,
}

impl Lists<'_> {
    fn check_container(&mut self, path: Arguments, container: &Container) {
        self.check(format_args!("{path}.ports"), &container.ports, "port", |port| {
            let protocol = port.protocol.as_deref().filter(|protocol| !protocol.is_empty());
            format!("{}/{}", port.container_port, protocol.unwrap_or("TCP"))
        });
        if let Some(resources) = &container.resources {
            self.check(format_args!("{path}.resources.claims"), &resources.claims, "claim", |claim| &claim.name);
        }
    }

    fn check<'v, T: 'v, K: Hash + Eq + Display>(
        &mut self,
        path: Arguments,
        list: &'v Option<impl Deref<Target = [T]>>,
        what: &str,
        key: impl Fn(&'v T) -> K,
    ) {
        let entries = list.as_deref().unwrap_or_default().iter().enumerate();
        for ((first, _), (again, entry)) in repeats(entries, |&(_, entry)| key(entry)) {
            let at = self.job.at.path(&format!("spec.{path}"));
            let message = format!("the {what} `{}` is listed twice, so the ProwJob cannot be created", key(entry));
            self.out
                .add(&DUPLICATE_IN_PROWJOB, at.item(again), message)
                .label(at.item(first), "first here")
                .help("merge the two entries");
        }
    }
}
