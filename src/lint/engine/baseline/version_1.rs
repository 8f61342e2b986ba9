//! Baselines of version 1, which have no subjects.
//!
//! They were written from findings that were already joined, so one entry represents all that had been joined with it:
//! every user of a missing name, every job that shares an anchor, every cell of a template.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::entry::{Documents, first_line};
use crate::base::finding::Finding;
use crate::base::sorting::Sort;
use crate::base::source::Span;
use crate::project::resolve::Project;

#[derive(Deserialize)]
pub struct File {
    findings: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    file: String,
    /// The keys from the top of the file, with each list item under its name if it has one.
    path: String,
    rule: String,
    text: String,
}

impl File {
    pub fn accepts(&self, project: &Project, findings: &[Finding]) -> Vec<bool> {
        let mut unused: BTreeMap<[String; 3], Vec<&str>> = BTreeMap::new();
        for Entry { file, path, rule, text } in &self.findings {
            unused.entry([rule, path, text].map(String::clone)).or_default().push(file);
        }
        let (mut documents, mut accepted) = (Documents::new(project), vec![false; findings.len()]);
        let joined = joined(findings);
        // What is left after each file has taken its own entries may have moved to another.
        for has_moved in [false, true] {
            for members in &joined {
                let mut take_entry = |finding: &Finding, with_text: bool| {
                    let files = unused.get_mut(&key(finding, with_text, &mut documents))?;
                    let position = files.iter().position(|file| has_moved || *file == finding.span.path())?;
                    Some(files.swap_remove(position))
                };
                // More files count as confidential than did then.
                let mut has_entry = |&index: &usize| {
                    let finding = &findings[index];
                    take_entry(finding, true).is_some()
                        || (finding.span.source().is_confidential() && take_entry(finding, false).is_some())
                };
                if !accepted[members[0]] && members.iter().any(&mut has_entry) {
                    members.iter().for_each(|&index| accepted[index] = true);
                }
            }
        }
        accepted
    }
}

/// The indexes of the findings that were one.
fn joined(findings: &[Finding]) -> Vec<Vec<usize>> {
    let candidates = || findings.iter().enumerate().filter(|(_, finding)| !finding.refused_by_prow);
    let mut first_at: BTreeMap<(&str, &Span), &Finding> = BTreeMap::new();
    for (_, finding) in candidates() {
        let first = first_at.entry((finding.rule, &finding.span)).or_insert(finding);
        if finding.span_for_prow() < first.span_for_prow() {
            *first = finding;
        }
    }
    let mut joined: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, finding) in candidates() {
        // Of the cells that shared a line of a template, only the first was reported.
        let first = first_at[&(finding.rule, &finding.span)];
        let shown = if finding.span_for_prow() == first.span_for_prow() { finding } else { first };
        let place = (shown.group.is_none() || shown.subject.policy.is_some()).then_some(&shown.span);
        joined.entry((place, shown.cause())).or_default().push(index);
    }
    let mut joined = Vec::from_iter(joined.into_values());
    joined.sort_with(Ord::cmp);
    joined
}

fn key(finding: &Finding, with_text: bool, documents: &mut Documents) -> [String; 3] {
    let (span, root) = (&finding.span, documents.around(&finding.span));
    let steps = root.way_to(span).map(|(key, at)| match key {
        Some(key) => format!(".{key}"),
        None => format!("[{}]", at.get("name").text().filter(|_| with_text).unwrap_or("")),
    });
    [finding.rule.to_owned(), steps.collect(), if with_text { first_line(span) } else { String::new() }]
}
