//! The labels and annotations of a ProwJob and of its pod.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::Run;
use super::run::split_repo;
use crate::base::sorting::CollectMap;
use crate::project::model::JobKind;
use crate::project::resolve::Job;
use crate::syntax::kube::names;

pub const CREATED_BY_PROW: &str = "created-by-prow";
const LONGEST_VALUE: usize = 63;

pub type Labels<'a> = BTreeMap<&'a str, Cow<'a, str>>;

/// Prow puts these in annotations whole, and in labels as far as they fit.
fn titles(job: &Job) -> [(&'static str, &str); 2] {
    [("prow.k8s.io/job", &job.name), ("prow.k8s.io/context", &job.when.context)]
}

/// The annotations that come on top of the job's own.
pub fn added_annotations(job: &Job) -> impl Iterator<Item = (&str, &str)> {
    titles(job).into_iter().filter(|(key, _)| !job.annotations.contains_key(key))
}

pub fn annotations(job: &Job) -> BTreeMap<&str, &str> {
    job.annotations
        .iter()
        .map(|(key, value)| (key.as_str(), value.as_str()))
        .chain(added_annotations(job))
        .collect_map()
}

pub fn prowjob_labels<'a>(job: &'a Job, run: &'a Run) -> Labels<'a> {
    let mut labels = Labels::from([(CREATED_BY_PROW, "true".into()), ("prow.k8s.io/type", job.kind.as_str().into())]);
    labels.extend(titles(job).map(|(key, title)| (key, shortened(title))));
    let subject = match job.kind {
        JobKind::Periodic => job
            .extra_refs
            .first()
            .map(|refs| ((refs.org.as_str(), refs.repo.as_str()), &refs.base_ref, refs.pulls.first())),
        kind => Some((split_repo(&job.repo), &run.base_ref, (kind == JobKind::Presubmit).then_some(&run.pull))),
    };
    if let Some(((org, repo), base_ref, pull)) = subject {
        labels.insert("prow.k8s.io/refs.org", org.into());
        labels.insert("prow.k8s.io/refs.repo", repo.into());
        labels.insert("prow.k8s.io/refs.base_ref", base_ref.into());
        labels.extend(pull.map(|pull| ("prow.k8s.io/refs.pull", pull.number.to_string().into())));
    }
    labels.extend(job.labels.iter().map(|(key, value)| (key.as_str(), value.into())));
    labels.retain(|_, value| make_valid(value));
    labels
}

pub fn pod_labels<'a>(job: &'a Job, run: &'a Run) -> Labels<'a> {
    let mut labels = prowjob_labels(job, run);
    labels
        .extend([("prow.k8s.io/id", run.name.as_str().into()), ("prow.k8s.io/build-id", run.build_id.as_str().into())]);
    labels.retain(|_, value| make_valid(value));
    labels
}

fn shortened(title: &str) -> Cow<'_, str> {
    if title.len() <= LONGEST_VALUE {
        return title.into();
    }
    String::from_utf8_lossy(&title.as_bytes()[..LONGEST_VALUE]).trim_end_matches(['.', '_', '-']).to_owned().into()
}

/// Of a value that no label can have, Prow keeps what follows the last `/`, if that will do.
fn make_valid(value: &mut Cow<str>) -> bool {
    if names::label_value(value).is_ok() {
        return true;
    }
    *value = value.trim_end_matches('/').rsplit('/').next().unwrap_or_default().to_owned().into();
    !value.is_empty() && names::label_value(value).is_ok()
}
