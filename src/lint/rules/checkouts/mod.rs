//! Jobs against the clones of the repositories that they test. A clone may be stale, so each finding gives its date.

pub mod branches;
pub mod files;
mod programs;

use crate::analysis::clones::{Ref, Repository};
use crate::lint::Context;
use crate::project::model::{JobKind, Refs};
use crate::project::resolve::Job;

/// In-repo jobs change together with the files that they name, and have a version on each branch.
fn is_judged(cx: &Context<'_>, job: &Job) -> bool {
    !cx.checkouts.is_empty() && !job.in_repo
}

fn dated(name: &str, clone: &Repository) -> String {
    format!("`{name}` (as of its clone's last commit, {})", clone.date)
}

/// The branches on which a presubmit or postsubmit runs. Pushing a tag starts a postsubmit too.
fn refs_of<'c>(cx: &Context<'_>, job: &Job, clone: &'c Repository) -> Vec<&'c Ref> {
    let tags = clone.tags.iter().filter(|_| job.kind == JobKind::Postsubmit);
    clone.branches.iter().chain(tags).filter(|known| job.runs_on_branch(&known.name, &cx.regexes)).collect()
}

/// Nothing if the ref is cloned from somewhere else, such as a fork.
fn clone_for<'a>(cx: &Context<'a>, refs: &Refs) -> Option<(String, &'a Repository)> {
    let name = format!("{}/{}", refs.org, refs.repo);
    let address = refs.clone_uri.trim_end_matches('/').trim_end_matches(".git");
    let clone = cx.analysis.clones.usable(&name).filter(|_| address.is_empty() || address.ends_with(&name))?;
    Some((name, clone))
}

fn short_name(base_ref: &str) -> &str {
    ["refs/heads/", "refs/tags/"].iter().find_map(|prefix| base_ref.strip_prefix(prefix)).unwrap_or(base_ref)
}
