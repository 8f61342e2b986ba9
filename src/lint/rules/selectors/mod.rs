//! The `--label-selector` of Prow's controllers, against the labels of jobs.

pub mod jenkins;
pub mod plank;

use std::collections::BTreeMap;

use crate::analysis::pod::{Run, prowjob_labels};
use crate::base::finding::Severity;
use crate::base::sorting::CollectMap;
use crate::lint::{Findings, Prow, Rule};
use crate::project::model::{Component, JobKind};
use crate::project::resolve::Job;
use crate::syntax::kube::selector::{Requirement, Selector};
use crate::syntax::yaml::Place;

static INVALID_SELECTOR_FLAG: Rule = Rule {
    name: "invalid-selector-flag",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "The `--label-selector` of prow-controller-manager or jenkins-operator does not parse, so the program \
        exits at start. Plank also parses it after `created-by-prow=true,`, which a blank selector does not survive.",
};

/// A selector and where it is written.
struct Written {
    text: String,
    selector: Selector,
    at: Place,
}

/// A program's selector, unless it is invalid, which is reported, or cannot be told from the manifest.
fn selector_flag(component: &Component, out: &mut Findings) -> Option<Written> {
    let Some(flag) = component.flag("label-selector") else {
        let everything =
            || Written { text: String::new(), selector: Selector::default(), at: component.arguments_at.clone() };
        return (component.shows_all_flags() && !component.leaves_flags_to_base()).then(everything);
    };
    match Selector::parse(flag.literal()?) {
        Ok(selector) => Some(Written { text: flag.value, selector, at: flag.at }),
        Err(why) => {
            let message =
                format!("`{}` exits at start, because this selector does not parse: {why}", component.workload.name());
            out.add(&INVALID_SELECTOR_FLAG, &flag.at, message)
                .help("write it as for `kubectl -l`, such as `site in (east,west)`");
            None
        }
    }
}

/// The labels that every run of a job has, and that its pod inherits.
struct Labels<'a> {
    job: &'a Job,
    fixed: BTreeMap<String, String>,
}

impl<'a> Labels<'a> {
    fn of(job: &'a Job) -> Self {
        let run = Run::default();
        let fixed = prowjob_labels(job, &run)
            .into_iter()
            .map(|(key, value)| (key.to_owned(), value.into_owned()))
            .collect_map();
        Self { job, fixed }
    }

    /// Whether Prow may give this label to a run, with a value that the job does not settle.
    fn varies(&self, key: &str) -> bool {
        match key.strip_prefix("prow.k8s.io/") {
            _ if self.job.labels.contains_key(key) => false,
            Some("type" | "job" | "context" | "refs.org" | "refs.repo") => false,
            Some("refs.base_ref" | "refs.pull") => self.job.kind != JobKind::Periodic,
            Some(_) => true,
            None => ["event-GUID", "created-by-tide"].contains(&key),
        }
    }

    /// Whether all runs match, or none does. Nothing if that depends on the run.
    fn match_of(&self, selector: &Selector) -> Option<bool> {
        let requirements = selector.requirements();
        let fails = |it: &Requirement| !self.varies(&it.key) && !it.admits(self.fixed.get(&it.key));
        if requirements.iter().any(fails) {
            return Some(false);
        }
        requirements.iter().all(|it| !self.varies(&it.key)).then_some(true)
    }
}

fn labels_at(job: &Job) -> Place {
    job.field_at("labels")
}
