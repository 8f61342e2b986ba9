//! Quick fixes, the fix of a whole file, and silencing a finding.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use super::diagnostics::Diagnostic;
use super::difference::Difference;
use super::ignoring::comment_for;
use super::protocol::{Range, TextEdit};
use super::requests::Abilities;
use super::spot::OpenFile;
use crate::base::finding::{Finding, Severity};
use crate::base::fix::Edit;
use crate::base::source::Span;
use crate::lint::{Options, fixing};
use crate::project::resolve::Project;

pub const QUICK_FIX: &str = "quickfix";
pub const FIX_ALL: &str = "source.fixAll.plimsoll";

/// Placing a comment parses the file again, and a selection may hold any number of findings.
const MOST_COMMENTS: usize = 20;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Action {
    title: String,
    kind: &'static str,
    is_preferred: bool,
    diagnostics: Vec<Diagnostic>,
    #[serde(skip_serializing_if = "Option::is_none")]
    edit: Option<WorkspaceEdit>,
    #[serde(skip_serializing_if = "Value::is_null")]
    data: Value,
}

#[derive(Default, Serialize)]
struct WorkspaceEdit {
    changes: BTreeMap<String, Vec<TextEdit>>,
}

impl WorkspaceEdit {
    fn of(edits: &[Edit], file: OpenFile<'_>) -> Option<Self> {
        let mut all = Self::default();
        for Edit { span, text } in edits {
            let location = file.location(span)?;
            all.changes
                .entry(location.uri)
                .or_default()
                .push(TextEdit { range: location.range, new_text: text.clone() });
        }
        Some(all)
    }
}

/// For the findings on the lines of a range, since a cursor is seldom on the very word. `only` lists kinds.
pub fn offered(file: OpenFile<'_>, range: Range, only: Option<&[String]>, abilities: Abilities) -> Result<Vec<Action>> {
    let is_asked =
        |kind: &str| only.is_some_and(|only| only.iter().any(|it| format!("{kind}.").starts_with(&format!("{it}."))));
    let in_file = || file.instance.findings.iter().filter(|finding| finding.span.path() == file.name);
    let is_in_range = |finding: &&Finding| {
        let own = file.document.range(&finding.span);
        own.start.line <= range.end.line && range.start.line <= own.end.line
    };
    let here = Vec::from_iter(in_file().filter(is_in_range));
    let mut actions = Vec::new();
    if only.is_none() || is_asked(QUICK_FIX) {
        actions.extend(here.iter().flat_map(|finding| quick_fixes(finding, file)));
        actions.extend(here.iter().take(MOST_COMMENTS).filter_map(|finding| silencing(finding, file)));
    }
    // It takes several checks of the project, so an editor that merely fills its menu gets it only if it asks again.
    if in_file().any(|finding| is_fixed_unasked(finding, file)) {
        if is_asked(FIX_ALL) {
            actions.extend(Some(fix_all(file)?).filter(|it| it.edit.as_ref().is_some_and(|it| !it.changes.is_empty())));
        } else if only.is_none() && abilities.resolves_edits {
            actions.push(unresolved_fix_all(file));
        }
    }
    Ok(actions)
}

fn quick_fix(title: String, edits: &[Edit], finding: &Finding, file: OpenFile<'_>) -> Option<Action> {
    let diagnostics = Vec::from_iter(Diagnostic::of(finding, file.instance, file.workspace).map(|(_, it)| it));
    Some(Action {
        title,
        kind: QUICK_FIX,
        diagnostics,
        edit: Some(WorkspaceEdit::of(edits, file)?),
        ..Action::default()
    })
}

fn quick_fixes(finding: &Finding, file: OpenFile<'_>) -> impl Iterator<Item = Action> {
    finding.fixes.iter().filter_map(move |fix| {
        Some(Action { is_preferred: fix.is_certain, ..quick_fix(fix.title.clone(), &fix.edits, finding, file)? })
    })
}

fn silencing(finding: &Finding, file: OpenFile<'_>) -> Option<Action> {
    let (name, edit) = comment_for(finding, &file.instance.project)?;
    quick_fix(format!("Ignore `{name}` here"), &[edit], finding, file)
}

/// As `check --fix FILE` chooses.
fn is_fixed_unasked(finding: &Finding, file: OpenFile<'_>) -> bool {
    finding.span.path() == file.name && finding.severity != Severity::Note && finding.certain_fix().is_some()
}

fn unresolved_fix_all(file: OpenFile<'_>) -> Action {
    let (title, data) = ("Make all certain fixes in this file".to_owned(), json!({"uri": file.document.uri}));
    Action { title, kind: FIX_ALL, data, ..Action::default() }
}

pub fn fix_all(file: OpenFile<'_>) -> Result<Action> {
    let select = |project: &Project, findings: &mut Vec<Finding>| {
        file.instance.baseline.iter().for_each(|baseline| baseline.remove_accepted(project, findings));
        findings.retain(|finding| is_fixed_unasked(finding, file));
    };
    let fixed = fixing::fix_all(&file.instance.project, &Options::default(), &select)?;
    let edits = Vec::from_iter(fixed.files.values().map(|fixed| {
        let Difference { old, new } = Difference::of(&fixed.before.text, &fixed.text);
        Edit { span: Span::new(&fixed.before, old), text: fixed.text[new].to_owned() }
    }));
    Ok(Action { edit: WorkspaceEdit::of(&edits, file), ..unresolved_fix_all(file) })
}
