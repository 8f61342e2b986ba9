//! Findings for people: with source excerpts, or one to a line.

use std::fmt::{self, Display, Write};

use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, SourceCode};
use rustc_hash::FxHashMap;

use super::excerpts::{Excerpts, Mark};
use crate::base::finding::{Finding, Severity};
use crate::base::parallel;
use crate::base::sorting::Sort;
use crate::base::source::Span;
use crate::base::words::counted;
use crate::output::{Paths, printable};

const FEW: usize = 3;
const MOST_PLACES: usize = 10;
const USUAL_ENTRY_BYTES: usize = 2048;

/// The text of each entry.
pub fn full(findings: &[Finding], paths: &Paths, color: bool) -> Vec<String> {
    let mut theme = if color { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    theme.styles.highlights = vec![theme.styles.warning];
    let handler = GraphicalReportHandler::new_themed(theme).with_wrap_lines(false).with_links(false);
    let render = |group: &Vec<&Finding>| {
        let mut text = String::with_capacity(USUAL_ENTRY_BYTES);
        if handler.render_report(&mut text, &Report::new(group[0], paths)).is_err() {
            text = short(std::slice::from_ref(group[0]), paths);
        }
        add_other_places(&mut text, &group[1..], paths);
        text + "\n"
    };
    parallel::map(&groups(findings), render)
}

/// Findings with one cause are one entry, unless they are few and each has its own labels to show.
fn groups(findings: &[Finding]) -> Vec<Vec<&Finding>> {
    let (mut groups, mut indexes) = (Vec::<Vec<&Finding>>::new(), FxHashMap::default());
    for finding in findings {
        let index = *indexes.entry((finding.cause(), finding.severity, &finding.help)).or_insert(groups.len());
        groups.resize(groups.len().max(index + 1), Vec::new());
        groups[index].push(finding);
    }
    let stays_apart =
        |group: &mut Vec<&Finding>| group.len() <= FEW && group.iter().any(|it| it.labels != group[0].labels);
    let apart: Vec<_> = groups.extract_if(.., stays_apart).flatten().map(|finding| vec![finding]).collect();
    groups.extend(apart);
    groups.sort_on(|group| (&group[0].span, group[0].cause()));
    groups
}

fn add_other_places(text: &mut String, others: &[&Finding], paths: &Paths) {
    if others.is_empty() {
        return;
    }
    let _ = writeln!(text, "  the same in {}:", counted(others.len(), "more place"));
    for Finding { span, subject, .. } in others.iter().take(MOST_PLACES) {
        let name = subject.job.as_ref().map(|job| &job.name).or(subject.name.as_ref());
        let _ = write!(text, "    {}", location(span, paths));
        text.extend(name.map(|name| printable(name)).iter().flat_map(|name| [" (", name, ")"]));
        text.push('\n');
    }
    if others.len() > MOST_PLACES {
        let _ = writeln!(text, "    and {} more, which `check --format short` lists", others.len() - MOST_PLACES);
    }
}

pub fn short(findings: &[Finding], paths: &Paths) -> String {
    let mut text = String::new();
    for Finding { rule, severity, span, message, .. } in findings {
        let _ = writeln!(text, "{}: {severity}[{rule}]: {}", location(span, paths), printable(message));
    }
    text
}

/// `2 errors, 1 warning`, or `no findings`.
pub fn tally(findings: &[Finding]) -> String {
    let counts = [Severity::Error, Severity::Warning, Severity::Note].into_iter().filter_map(|severity| {
        let count = findings.iter().filter(|finding| finding.severity == severity).count();
        (count > 0).then(|| counted(count, &severity.to_string()))
    });
    Some(counts.collect::<Vec<_>>().join(", "))
        .filter(|text| !text.is_empty())
        .unwrap_or_else(|| "no findings".to_owned())
}

fn location(span: &Span, paths: &Paths) -> impl Display {
    let position = span.position();
    fmt::from_fn(move |f| write!(f, "{}:{}:{}", printable(&paths.show(span.path())), position.line, position.column))
}

struct Report<'a> {
    finding: &'a Finding,
    message: String,
    excerpts: Excerpts,
}

impl<'a> Report<'a> {
    fn new(finding: &'a Finding, paths: &Paths) -> Self {
        let labels = finding.labels.iter().filter(|label| label.span != finding.span);
        let marks = std::iter::once(Mark { span: &finding.span, message: None })
            .chain(labels.map(|label| Mark { span: &label.span, message: Some(&label.message) }));
        let (shown, withheld): (Vec<_>, Vec<_>) =
            marks.partition(|mark| !mark.span.source().text.is_empty() && !mark.span.source().is_confidential());
        let mut message = printable(&finding.message).into_owned();
        for mark in withheld {
            let _ = write!(message, "\nat {}", location(mark.span, paths));
            message.extend(mark.message.map(|label| format!(": {}", printable(label))));
        }
        Self { finding, message, excerpts: Excerpts::new(&shown, paths) }
    }
}

impl Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl fmt::Debug for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.finding.fmt(f)
    }
}

impl std::error::Error for Report<'_> {}

impl miette::Diagnostic for Report<'_> {
    fn code(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(format!("{}[{}]", self.finding.severity, self.finding.rule)))
    }

    fn severity(&self) -> Option<miette::Severity> {
        Some(match self.finding.severity {
            Severity::Error => miette::Severity::Error,
            Severity::Warning => miette::Severity::Warning,
            Severity::Note => miette::Severity::Advice,
        })
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(printable(self.finding.help.as_ref()?)))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(&self.excerpts)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.excerpts.labels.iter().cloned()))
    }
}
