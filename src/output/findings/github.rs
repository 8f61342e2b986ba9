//! Findings as workflow commands, which GitHub Actions shows on the lines of a pull request.

use crate::base::finding::{Finding, Severity};
use crate::output::{Paths, printable};

pub fn annotations(findings: &[Finding], paths: &Paths) -> String {
    findings.iter().map(|finding| annotation(finding, paths)).collect()
}

fn annotation(finding: &Finding, paths: &Paths) -> String {
    let Finding { rule, severity, span, message, help, labels, .. } = finding;
    let command = match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    let labels = labels.iter().map(|label| format!("{}: {}", paths.line(&label.span), label.message));
    let lines = std::iter::once(message.clone()).chain(labels).chain(help.iter().map(|help| format!("help: {help}")));
    let text = lines.map(|line| data(&line)).collect::<Vec<_>>().join("%0A");
    let (file, position) = (property(&paths.show(span.path())), span.position());
    format!("::{command} file={file},line={},col={},title=plimsoll {rule}::{text}\n", position.line, position.column)
}

/// With no line break left, the text cannot start a command of its own.
fn data(text: &str) -> String {
    printable(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
