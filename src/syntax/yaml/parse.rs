//! From the text of a file to its documents.

use std::sync::Arc;

use granit_parser::{ErrorKind, Event};

use super::build::Builder;
use super::events::{Input, Stop};
use super::locate::{first_line, is_space, next_token};
use super::place::Place;
use super::{limits, quoting, strict, syntax, tabs};
use crate::base::fault::{Fault, FaultKind, Problem};
use crate::base::sorting::Sort;
use crate::base::source::{Source, Span};

/// Prow checks characters in blocks of this size, so somewhat ahead of what it parses.
const READ_AHEAD: usize = 512;

pub struct Parsed {
    /// None after a `Syntax` fault. An empty file has a null root.
    pub root: Option<Place>,
    pub faults: Vec<Fault>,
}

/// The first document, which is all that Prow reads.
pub fn parse(source: Arc<Source>) -> Parsed {
    let (root, faults) = match super::everyday::read(&source) {
        Some((root, faults)) => (Some(root), faults),
        None => read_with_full_parser(&source),
    };
    Parsed { root, faults }
}

pub(super) fn read_with_full_parser(source: &Arc<Source>) -> (Option<Place>, Vec<Fault>) {
    let Reading { roots, mut faults, refusal, .. } = read(source, Scope::FirstDocument);
    if let Some(refusal) = refusal {
        return (None, vec![syntax_fault(refusal, source)]);
    }
    let root = roots.into_iter().next().unwrap_or_else(|| Builder::new(source).finish().0);
    faults.extend(ignored_content(source, root.extent().range().end));
    (Some(root), faults)
}

/// Every document up to the first `Syntax` fault.
pub fn parse_all(source: Arc<Source>) -> (Vec<Place>, Vec<Fault>) {
    if let Some((only, faults)) = super::everyday::read(&source) {
        return (vec![only], faults);
    }
    let Reading { mut roots, mut faults, refusal, .. } = read(&source, Scope::AllDocuments);
    if let Some(refusal) = refusal {
        roots.retain(|root| root.extent().range().end <= refusal.range.start);
        faults.push(syntax_fault(refusal, &source));
    }
    (roots, faults)
}

fn syntax_fault(refusal: Problem, source: &Arc<Source>) -> Fault {
    let fault = refusal.into_fault(source);
    let fix = quoting::fix(&fault.span);
    fault.with_fixes(fix)
}

/// The comments up to the first syntax error, each from its `#` to the end of its line.
pub fn comments(source: &Arc<Source>) -> Vec<Span> {
    let mut input = Input::new(&source.text);
    loop {
        let mut found = Vec::new();
        let outcome = input.events(true).try_for_each(|parsed| {
            input.locate(&parsed).map(|it| {
                if matches!(it.event, Event::Comment { .. }) {
                    found.push(Span::new(source, it.range));
                }
            })
        });
        if !outcome.is_err_and(|stop| input.respell(&stop)) {
            found.sort_with(Ord::cmp);
            return found;
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    FirstDocument,
    AllDocuments,
}

#[derive(Default)]
struct Reading {
    roots: Vec<Place>,
    faults: Vec<Fault>,
    refusal: Option<Problem>,
    open_bracket: Option<usize>,
}

fn read(source: &Arc<Source>, scope: Scope) -> Reading {
    let text = source.text.as_str();
    let mut input = Input::new(text);
    let mut reading = loop {
        let mut reading = Reading::default();
        match build(source, &input, scope, &mut reading) {
            Err(stop) if input.respell(&stop) => continue,
            Err(stop) => reading.refusal = Some(syntax::explain(source, &stop.kind, stop.at, reading.open_bracket)),
            Ok(()) => {}
        }
        break reading;
    };
    let end = match (&reading.refusal, reading.roots.first()) {
        (Some(refusal), _) => refusal.range.start,
        (None, Some(root)) if scope == Scope::FirstDocument => next_token(text, root.extent().range().end),
        (None, _) => text.len(),
    };
    let seen = if reading.refusal.is_some() { text.len() } else { (end + "---\n".len()).next_multiple_of(READ_AHEAD) };
    let stricter = strict::characters(&text[..text.floor_char_boundary(seen)])
        .and_then(|()| strict::directives(text, 0))
        .and_then(|()| if reading.refusal.is_none() { first_token_after(source, end) } else { Ok(()) })
        .err()
        .or_else(|| tabs::first_misplaced(text, &input, end).map(syntax::tab));
    reading.refusal =
        stricter.or(reading.refusal).map(|refusal| syntax::foreign_text(source, &refusal).unwrap_or(refusal));
    reading.faults.sort_on(|fault| fault.span.range().start);
    reading
}

/// Prow scans one token past the document, to see that it has ended.
fn first_token_after(source: &Source, at: usize) -> Result<(), Problem> {
    let after_colon = source.text[at..].strip_prefix(':');
    let follows_text = !source.text[..at].trim_end_matches(' ').ends_with('\n');
    if follows_text && after_colon.is_some_and(|it| it.is_empty() || it.starts_with(is_space)) {
        return Err(syntax::explain(source, &ErrorKind::MappingValueNotAllowed, at, None));
    }
    strict::directives(&source.text, at)
}

fn build(source: &Arc<Source>, input: &Input<'_>, scope: Scope, reading: &mut Reading) -> Result<(), Stop> {
    let mut builder = Builder::new(source);
    for parsed in input.events(false) {
        let located = input.locate(&parsed).inspect_err(|_| reading.open_bracket = builder.open_bracket())?;
        if let Err(refusal) = builder.accept(located.event, located.range) {
            reading.refusal = Some(refusal);
            break;
        }
        if builder.is_complete() {
            let (root, faults) = std::mem::replace(&mut builder, Builder::new(source)).finish();
            reading.roots.push(root);
            reading.faults.extend(faults);
            if scope == Scope::FirstDocument {
                break;
            }
            if reading.roots.len() > limits::DOCUMENTS {
                let message = format!("the file has over {} documents, which is plimsoll's limit", limits::DOCUMENTS);
                reading.refusal = Some(Problem::with_remedy(0..0, message, "split it"));
                break;
            }
        }
    }
    Ok(())
}

/// Anything but comments and document markers after `end`.
fn ignored_content(source: &Arc<Source>, end: usize) -> Option<Fault> {
    let text = source.text.as_str();
    let is_marker = |at: usize| {
        let after = text[at..].strip_prefix("---").or_else(|| text[at..].strip_prefix("..."));
        after.is_some_and(|it| it.is_empty() || it.starts_with(is_space))
    };
    let mut at = next_token(text, end);
    let mut marker = None;
    while is_marker(at) {
        marker.get_or_insert(at);
        at = next_token(text, at + 3);
    }
    if at == text.len() {
        return None;
    }
    let span = Span::new(source, first_line(text, at..text.len()));
    let fault = Fault::new(
        FaultKind::IgnoredDocument,
        span,
        "Prow reads only the first document, and ignores everything from here on",
    );
    Some(match marker {
        Some(at) => fault
            .with_label(Span::new(source, at..at + 3), "the first document ends here")
            .with_help("merge the documents, or move this one to a file of its own"),
        None => fault.with_help("the document ends where a line is indented less than its first: indent them the same"),
    })
}
