//! The comment that silences a finding, at a line where it changes nothing else.

use std::sync::Arc;

use serde_json::Value;

use super::blanking::embedded;
use crate::base::finding::Finding;
use crate::base::fix::Edit;
use crate::base::mark::says_generated;
use crate::base::paths::is_yaml;
use crate::base::source::{Source, Span};
use crate::lint::engine::narrowing::RuleName;
use crate::lint::rules::project::comments;
use crate::project::load::Foreign;
use crate::project::resolve::Project;
use crate::syntax::yaml;

/// Each try parses the file.
const MOST_TRIES: usize = 16;

/// The name in the comment, and the edit. Nothing if no comment can silence the finding.
pub fn comment_for(finding: &Finding, project: &Project) -> Option<(String, Edit)> {
    let is_about_comments = comments::FAMILY.rules.iter().any(|rule| rule.name == finding.rule);
    // What excuses one job from a policy does not excuse another that takes over its text.
    let alias = finding.subject.job.as_ref().and_then(|job| job.alias.as_ref());
    let span =
        alias.filter(|_| finding.subject.policy.is_some() && finding.generated.is_none()).unwrap_or(&finding.span);
    let source = span.source();
    let is_central = project.foreign.get(&source.path) == Some(&Foreign::Central);
    let is_editable = is_yaml(source.path.as_ref()) && !says_generated(&source.text) && !is_central;
    if finding.refused_by_prow || is_about_comments || !is_editable || source.text.is_empty() {
        return None;
    }
    let is_wrapped = project.files.iter().any(|file| file.wrapper.is_some() && file.holds(span));
    let (name, before) = (RuleName::text_for(finding), data(source, is_wrapped)?);
    let line_end = if source.text.contains("\r\n") { "\r\n" } else { "\n" };
    // Within a string of several lines, the comment would be a part of it. One above its key covers it too.
    enclosing_lines(span).take(MOST_TRIES).find_map(|(start, indent)| {
        let text = format!("{indent}# plimsoll: ignore[{name}]{line_end}");
        let edited = Source::new("", [&source.text[..start], &text, &source.text[start..]].concat());
        (data(&edited, is_wrapped)? == before)
            .then(|| (name.clone(), Edit { span: Span::new(source, start..start), text }))
    })
}

/// The start and the indentation of a span's line, and then of each line that it is nested under.
fn enclosing_lines(span: &Span) -> impl Iterator<Item = (usize, &str)> {
    let (source, mut limit) = (span.source(), usize::MAX);
    (1..=span.position().line).rev().filter_map(move |number| {
        let line = source.line_range(number);
        let text = source.text[line.clone()].trim_start_matches(' ');
        let indent = &source.text[line.start..line.end - text.len()];
        (!text.is_empty() && indent.len() < limit).then(|| {
            limit = indent.len();
            (line.start, indent)
        })
    })
}

/// What the file's documents hold, or those within its ConfigMaps. Nothing if it does not parse.
fn data(source: &Arc<Source>, is_wrapped: bool) -> Option<Vec<Value>> {
    let (mut roots, faults) = yaml::parse_all(Arc::clone(source));
    if is_wrapped {
        roots = embedded(&roots).map(|parsed| parsed.root.unwrap_or_default()).collect();
    }
    (!faults.iter().any(|fault| fault.kind.is_fatal())).then(|| roots.iter().map(|root| root.to_json()).collect())
}
