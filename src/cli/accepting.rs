//! Taking out the findings that a baseline or an earlier revision already has, and saying how many.

use std::mem::ManuallyDrop;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::console::Console;
use crate::analysis::Analysis;
use crate::base::files::Revision;
use crate::base::finding::{Finding, Severity};
use crate::base::words::counted;
use crate::lint::{self, Baseline, Options};
use crate::output::findings::text;
use crate::project::resolve::Project;

/// What knows some findings, and the words for that in a summary.
pub struct Known {
    baseline: Baseline,
    words: String,
}

impl Known {
    pub fn in_baseline(
        project: &Project,
        named: Option<&Path>,
        console: &Console,
    ) -> Result<Option<Self>, Box<Finding>> {
        let Some(baseline) = Baseline::find(project, named)? else { return Ok(None) };
        if baseline.is_version_1() {
            console.say(
                "note: this is a version 1 baseline, which also accepts new jobs that repeat some old mistakes; \
                 rewriting it with `plimsoll check --write-baseline` is stricter",
            );
        }
        Ok(Some(Self { baseline, words: IN_BASELINE.to_owned() }))
    }

    pub fn at_revision(project: &Project, revision: &str, options: &Options) -> Result<Self> {
        let files = Arc::new(Revision::new(&project.inputs.root, revision)?);
        let before = ManuallyDrop::new(project.reopen(files.clone()));
        let mut outcome = lint::run(&Analysis::new(&before), options);
        // What was only a note then does not excuse what fails now.
        outcome
            .findings
            .iter_mut()
            .filter(|finding| finding.severity == Severity::Note)
            .for_each(|finding| finding.own_severity = Severity::Note);
        files.ensure_complete()?;
        Ok(Self { baseline: Baseline::of(&before, &outcome.findings), words: format!("already in {revision}") })
    }
}

pub const IN_BASELINE: &str = "in the baseline";

/// How many findings are not shown, for each reason.
#[derive(Default)]
pub struct Hidden(Vec<String>);

impl Hidden {
    pub fn add(&mut self, count: usize, words: &str) {
        self.0.extend((count > 0).then(|| format!("{count} more {words}")));
    }

    /// Each of `known` is asked about all findings, so that two of them cannot accept one each of two equal findings.
    pub fn remove_known(&mut self, project: &Project, findings: &mut Vec<Finding>, known: &[Known]) {
        let mut is_accepted = vec![false; findings.len()];
        for Known { baseline, words } in known {
            let verdicts = is_accepted.iter_mut().zip(baseline.accepts(project, findings));
            let newly = verdicts.filter(|(earlier, now)| *now && !**earlier).map(|(accepted, _)| *accepted = true);
            self.add(newly.count(), words);
        }
        let mut verdicts = is_accepted.into_iter();
        findings.retain(|_| verdicts.next() != Some(true));
    }

    pub fn summary(&self, project: &Project, shown: &[Finding]) -> String {
        let (jobs, files) = (counted(project.all_jobs().count(), "job"), counted(project.files.len(), "file"));
        let hidden = if self.0.is_empty() { String::new() } else { format!(" ({})", self.0.join(", ")) };
        let without = if project.inputs.config.is_none() { ", without a central config" } else { "" };
        format!("checked {jobs} in {files}{without}: {}{hidden}", text::tally(shown))
    }
}
