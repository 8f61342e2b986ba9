//! Findings for people: with source excerpts, or one to a line.

use std::fmt::{self, Display, Write};

use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, SourceCode};
use rayon::prelude::*;

use super::excerpts::{Excerpts, Mark};
use crate::base::finding::{Finding, Severity};
use crate::base::source::Span;
use crate::base::words::counted;
use crate::output::{Paths, printable};

pub fn full(diagnostics: &[Finding], paths: &Paths, color: bool) -> String {
    let mut theme = if color { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    theme.styles.highlights = vec![theme.styles.warning];
    let handler = GraphicalReportHandler::new_themed(theme).with_wrap_lines(false).with_links(false);
    let render = |diagnostic: &Finding| {
        let mut text = String::new();
        if handler.render_report(&mut text, &Report::new(diagnostic, paths)).is_err() {
            text = short(std::slice::from_ref(diagnostic), paths);
        }
        text + "\n"
    };
    diagnostics.par_iter().with_min_len(16).map(render).collect::<Vec<_>>().concat()
}

pub fn short(diagnostics: &[Finding], paths: &Paths) -> String {
    let mut text = String::new();
    for Finding { rule, severity, span, message, .. } in diagnostics {
        let _ = writeln!(text, "{}: {severity}[{rule}]: {}", location(span, paths), printable(message));
    }
    text
}

/// `2 errors, 1 warning`, or `no findings`.
pub fn tally(diagnostics: &[Finding]) -> String {
    let counts = [Severity::Error, Severity::Warning, Severity::Note].into_iter().filter_map(|severity| {
        let count = diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity).count();
        (count > 0).then(|| counted(count, &severity.to_string()))
    });
    Some(counts.collect::<Vec<_>>().join(", "))
        .filter(|text| !text.is_empty())
        .unwrap_or_else(|| "no findings".to_owned())
}

fn location(span: &Span, paths: &Paths) -> String {
    let position = span.position();
    format!("{}:{}:{}", printable(&paths.show(span.path())), position.line, position.column)
}

struct Report<'a> {
    diagnostic: &'a Finding,
    message: String,
    excerpts: Excerpts,
}

impl<'a> Report<'a> {
    fn new(diagnostic: &'a Finding, paths: &Paths) -> Self {
        let labels = diagnostic.labels.iter().filter(|label| label.span != diagnostic.span);
        let marks = std::iter::once(Mark { span: &diagnostic.span, message: None })
            .chain(labels.map(|label| Mark { span: &label.span, message: Some(&label.message) }));
        let (shown, withheld): (Vec<_>, Vec<_>) =
            marks.partition(|mark| !mark.span.source().text.is_empty() && !mark.span.source().is_confidential());
        let mut message = printable(&diagnostic.message).into_owned();
        for mark in withheld {
            let _ = write!(message, "\nat {}", location(mark.span, paths));
            message.extend(mark.message.map(|label| format!(": {}", printable(label))));
        }
        Self { diagnostic, message, excerpts: Excerpts::new(&shown, paths) }
    }
}

impl Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl fmt::Debug for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostic.fmt(f)
    }
}

impl std::error::Error for Report<'_> {}

impl miette::Diagnostic for Report<'_> {
    fn code(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(format!("{}[{}]", self.diagnostic.severity, self.diagnostic.rule)))
    }

    fn severity(&self) -> Option<miette::Severity> {
        Some(match self.diagnostic.severity {
            Severity::Error => miette::Severity::Error,
            Severity::Warning => miette::Severity::Warning,
            Severity::Note => miette::Severity::Advice,
        })
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(printable(self.diagnostic.help.as_ref()?)))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(&self.excerpts)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.excerpts.labels.iter().cloned()))
    }
}
