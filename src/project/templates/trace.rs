//! Moving findings from generated files to the templates that made them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Generation;
use super::matrix::Cell;
use super::node::Node;
use crate::base::finding::{Finding, Generated};
use crate::base::source::Span;
use crate::project::load::Role;
use crate::project::resolve::Project;
use crate::syntax::yaml::Place;

impl Generation {
    /// Findings in stale files stay where they are.
    pub fn trace(&self, project: &Project, findings: &mut [Finding]) {
        let current = project.files_of(Role::Jobs).filter_map(|file| {
            let output = self.outputs.get(&file.name).filter(|output| output.is_current())?;
            Some((file.name.as_str(), (&file.root, &output.root)))
        });
        let current: FxHashMap<_, _> = current.collect();
        let origin_of = |span: &Span| current.get(span.path()).and_then(|(file, made)| origin(span, file, made));

        for finding in findings {
            for label in &mut finding.labels {
                let Some((span, cell)) = origin_of(&label.span) else { continue };
                label.span = span;
                label.message.extend(cell.map(|cell| format!(" (for {cell})")));
            }
            if let Some(job) = &mut finding.subject.job
                && let Some((heading, _)) = origin_of(&job.heading)
            {
                Arc::make_mut(job).heading = heading;
            }
            let Some((span, cell)) = origin_of(&finding.span) else { continue };
            let generated = finding.move_to(span);
            finding.labels.extend(cell.into_iter().flat_map(Cell::labels));
            finding.label(&generated, "the generated output");
            finding.generated = Some(Generated { span: generated, cell: cell.map(Cell::to_string) });
        }
    }
}

/// Where the text at `span` comes from. `file` is the root of its file, which was written from `made`.
fn origin<'g>(span: &Span, file: &Place, made: &'g Node) -> Option<(Span, Option<&'g Cell>)> {
    let (mut place, mut node) = child_at(span, file, made)?;
    let mut cell = None;
    loop {
        cell = node.cell.as_ref().map(Arc::as_ref).filter(|cell| !cell.0.is_empty()).or(cell);
        let found = match child_at(span, &place, node) {
            _ if place.span() == *span => node.at.span(),
            _ if place.key_span() == *span => node.at.key_span(),
            Some(child) => {
                (place, node) = child;
                continue;
            }
            None => within_text(span, &place, &node.at).unwrap_or_else(|| node.at.span()),
        };
        return Some((found, cell));
    }
}

/// The last item or entry that starts at or before `span`.
fn child_at<'g>(span: &Span, place: &Place, node: &'g Node) -> Option<(Place, &'g Node)> {
    let child = |index: usize| match node.entries().get(index) {
        Some((key, value)) => Some((place.entry(key), value)),
        None => Some((place.item(index), node.items().get(index)?)),
    };
    let (mut low, mut high) = (0, node.entries().len() + node.items().len());
    while low < high {
        let middle = low.midpoint(high);
        if child(middle)?.0.extent().range().start <= span.range().start { low = middle + 1 } else { high = middle }
    }
    child(low.checked_sub(1)?)
}

/// The same part of a string in the template, if it is written there as it is.
fn within_text(span: &Span, generated: &Place, template: &Place) -> Option<Span> {
    let (part, whole) = (span.text(), generated.as_str()?);
    let nth =
        whole.match_indices(part).position(|(start, _)| generated.span_within(start..start + part.len()) == *span)?;
    let (start, _) = template.as_str()?.match_indices(part).nth(nth)?;
    Some(template.span_within(start..start + part.len()))
}
