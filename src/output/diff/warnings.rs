//! Why the rest of a diff may not be what happens: Prow does not get a file, or it could not be compared.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Serialize;

use super::Version;
use super::margins::own_files;
use crate::analysis::delivery::Conflict;
use crate::base::paths::relative_path;
use crate::base::source::Span;
use crate::project::templates::Change;

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Warning {
    pub problem: Problem,
    /// A file or folder, perhaps with a line and a message.
    pub subject: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Problem {
    Unreadable,
    Refused,
    Undelivered,
    StaleGeneratedFile,
    InvalidTemplate,
    UnreadSubmodule,
    UnreadableBefore,
    RefusedBefore,
    UndeliveredBefore,
}

impl Problem {
    pub fn words(self) -> &'static str {
        match self {
            Self::Unreadable => "cannot be read, so what it defines is not compared",
            Self::Refused => "Prow would refuse this",
            Self::Undelivered => "does not reach Prow through its ConfigMaps, so what it defines does not run",
            Self::StaleGeneratedFile => {
                "is out of date, so its template's changes are not shown: run `plimsoll generate`"
            }
            Self::InvalidTemplate => "a template cannot be expanded, so its changes are not shown",
            Self::UnreadSubmodule => "this submodule is not compared: check it out, and fetch its old commit",
            Self::UnreadableBefore => "cannot be read at the revision, so what it defines shows as new",
            Self::RefusedBefore => "Prow would refuse the revision, so it may be running an older one",
            Self::UndeliveredBefore => "did not reach Prow at the revision, so what it defined did not run",
        }
    }
}

pub fn find(before: &Version<'_>, after: &Version<'_>) -> Vec<Warning> {
    let mut found = BTreeSet::new();
    let mut add = |problem, subjects: Vec<String>| {
        found.extend(subjects.into_iter().map(|subject| Warning { problem, subject }));
    };
    add(Problem::Unreadable, unreadable(after, before));
    add(Problem::UnreadableBefore, unreadable(before, after));
    add(Problem::Refused, refused(after, before));
    add(Problem::RefusedBefore, refused(before, after));
    add(Problem::Undelivered, undelivered(after, before));
    add(Problem::UndeliveredBefore, undelivered(before, after));
    let (generation, root) = (after.analysis.generation(), &after.analysis.project.inputs.root);
    let stale = generation.changes().map(|(Change::Write { path, .. } | Change::Remove { path, .. })| path.to_owned());
    add(Problem::StaleGeneratedFile, stale.collect());
    add(Problem::InvalidTemplate, generation.faults.iter().map(|fault| located(&fault.span, &fault.message)).collect());
    add(Problem::UnreadSubmodule, before.unread_submodules.iter().map(|folder| relative_path(root, folder)).collect());
    Vec::from_iter(found)
}

fn located(span: &Span, message: &str) -> String {
    format!("{}:{}: {message}", span.path(), span.position().line)
}

/// Here and below, what is just the same in the other version is no news.
fn unreadable(version: &Version<'_>, other: &Version<'_>) -> Vec<String> {
    let files = own_files(version.analysis.project, other.analysis.project);
    files.filter(|file| !file.is_whole()).map(|file| file.name.clone()).collect()
}

fn refused(version: &Version<'_>, other: &Version<'_>) -> Vec<String> {
    let known = BTreeSet::from_iter(other.refusals.iter().map(|finding| (finding.rule, &finding.message)));
    let unread = BTreeSet::from_iter(unreadable(version, other));
    let own = version.refusals.iter().filter(|finding| !known.contains(&(finding.rule, &finding.message)));
    own.filter(|it| !unread.contains(it.span.path())).map(|it| located(&it.span, &it.message)).collect()
}

fn undelivered(version: &Version<'_>, other: &Version<'_>) -> Vec<String> {
    let lost = |version: &Version<'_>| {
        let (plan, files) = (version.analysis.plan(), &version.analysis.project.files);
        let overwritten = plan.conflicts.iter().filter_map(|conflict| match conflict {
            Conflict::SameKey { files: [lost, _], .. } => files.iter().find(|file| file.name == *lost),
            _ => None,
        });
        let lost = plan.mounted.missing.iter().map(|missing| &missing.file).chain(overwritten);
        BTreeSet::from_iter(lost.map(|file| (file.name.clone(), Arc::as_ptr(file))))
    };
    lost(version).difference(&lost(other)).map(|(name, _)| name.clone()).collect()
}
