//! Findings as SARIF 2.1.0, for code scanning services.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::base::finding::Finding;
use crate::base::fix::{Edit, Fix};
use crate::base::source::Span;
use crate::lint::{Rule, rules};
use crate::output::Paths;

pub fn log(findings: &[Finding], paths: &Paths) -> Value {
    let names: BTreeSet<&str> = findings.iter().map(|finding| finding.rule).collect();
    let rules: Vec<&Rule> = names.into_iter().filter_map(rules::find).collect();
    let result = |finding: &Finding| {
        let related = finding.labels.iter().zip(1..).map(|(label, id)| {
            json!({"id": id, "physicalLocation": location(&label.span, paths), "message": message(&label.message)})
        });
        let help = finding.help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
        let mut result = json!({
        "ruleId": finding.rule,
            "ruleIndex": rules.iter().position(|rule| rule.name == finding.rule).map_or(-1, |index| index as i64),
            "level": finding.severity,
            "message": message(&format!("{}{help}", finding.message)),
            "locations": [{"physicalLocation": location(&finding.span, paths)}],
            "relatedLocations": related.collect::<Vec<_>>(),
        });
        if let Some(certain) = finding.certain_fix() {
            result["fixes"] = json!([fix(certain, &finding.span, paths)]);
        }
        result
    };
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "plimsoll",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.iter().map(|rule| descriptor(rule)).collect::<Vec<_>>(),
            }},
            "columnKind": "unicodeCodePoints",
            "results": findings.iter().map(result).collect::<Vec<_>>(),
        }],
    })
}

fn descriptor(rule: &Rule) -> Value {
    json!({
        "id": rule.name,
        "shortDescription": {"text": rule.summary()},
        "fullDescription": {"text": rule.explanation},
        "help": {"text": rule.explanation, "markdown": rule.explanation},
        "defaultConfiguration": {"level": rule.level},
    })
}

/// In a SARIF message, `[text](target)` is a link.
fn message(text: &str) -> Value {
    let text = if text.contains("](") { text.replace('[', "\\[").replace(']', "\\]") } else { text.to_owned() };
    json!({"text": text})
}

fn fix(fix: &Fix, at: &Span, paths: &Paths) -> Value {
    let replacement =
        |edit: &Edit| json!({"deletedRegion": region(&edit.span), "insertedContent": {"text": edit.text}});
    let replacements = Vec::from_iter(fix.edits.iter().map(replacement));
    json!({
        "description": message(&fix.title),
        "artifactChanges": [{"artifactLocation": artifact(at, paths), "replacements": replacements}],
    })
}

fn location(span: &Span, paths: &Paths) -> Value {
    json!({"artifactLocation": artifact(span, paths), "region": region(span)})
}

fn artifact(span: &Span, paths: &Paths) -> Value {
    json!({"uri": percent_encoding::utf8_percent_encode(&paths.show(span.path()), NOT_IN_PATH).to_string()})
}

fn region(span: &Span) -> Value {
    let (start, end) = (span.position(), span.source().position(span.range().end));
    json!({"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column})
}

const NOT_IN_PATH: &percent_encoding::AsciiSet =
    &percent_encoding::NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
