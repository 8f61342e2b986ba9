//! The fix for a syntax error that comes from a value without the right quotes.

use std::ops::Range;

use super::respell::quoted;
use super::strict;
use crate::base::fix::Fix;
use crate::base::source::Span;

pub fn fix(error: &Span) -> Option<Fix> {
    let (source, at) = (error.source(), error.range().start);
    let line = source.line_range(error.position().line);
    let (key, range) = value_in(&source.text[line.clone()])?;
    let span = Span::new(source, line.start + range.start..line.start + range.end);
    let value = span.range().contains(&at).then(|| span.text())?;
    if let Some(inner) = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        // With any valid escape in it, the backslashes cannot all have been meant as themselves.
        let is_all_literal =
            inner.split('\\').skip(1).all(|rest| rest.starts_with(|c| ".-+*?()[]{}^$|dDsSwW".contains(c)));
        let fits = error.text().starts_with('\\') && is_all_literal && !inner.contains('"');
        return fits.then(|| Fix::write(span.clone(), quoted(inner)).titled("Use single quotes"));
    }
    let is_text = match value.chars().next()? {
        '*' => value == "*" || !value[1..].chars().all(|c| strict::is_name_character(c) || c == ':'),
        '@' | '%' | '`' => true,
        // Elsewhere it is more likely a tag of a template that has yet to be rendered.
        '{' => key.ends_with("template") && value.starts_with("{{"),
        first => first.is_alphanumeric() && !key.is_empty() && value.contains(": "),
    };
    // What looks like a comment may have been meant as more of the text.
    let is_whole = span.range().end == line.end || !value.contains(": ");
    is_text.then(|| Fix::write(span.clone(), quoted(value)).titled("Put it in quotes").certain_if(is_whole))
}

/// The key, if any, and the value of a line like `- key: value # comment`.
fn value_in(line: &str) -> Option<(&str, Range<usize>)> {
    let entry = line.trim_start().trim_start_matches("- ").trim_start();
    let is_key = |key: &str| !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c));
    let (key, rest) = match entry.split_once(": ").filter(|(key, _)| is_key(key)) {
        Some((key, rest)) => (key, rest.trim_start()),
        None => line.trim_start().starts_with("- ").then_some(("", entry))?,
    };
    let (start, value) = (line.len() - rest.len(), rest.split(" #").next()?.trim_end());
    Some((key, start..start + value.len()))
}

#[cfg(test)]
mod tests {
    use super::super::parse;
    use crate::base::fix::edited;
    use crate::base::source::Source;

    fn fixed(file: &str) -> Option<String> {
        let fault = parse(Source::new("a", file)).faults.remove(0);
        fault.fixes.iter().find(|fix| fix.is_certain).map(|fix| edited(file, &fix.edits))
    }

    #[test]
    fn text_that_yaml_takes_for_syntax_is_quoted() {
        for (file, wanted) in [
            ("cron: */5 * * * * # often", "cron: \"*/5 * * * *\" # often"),
            ("cron: * * * * *\n", "cron: \"* * * * *\"\n"),
            ("cron: @daily", "cron: \"@daily\""),
            ("a:\n- *.go\n", "a:\n- \"*.go\"\n"),
            ("- description: Note: it's \"slow\"", "- description: 'Note: it''s \"slow\"'"),
            ("a: \"^b\\.c\\d$\"", "a: '^b\\.c\\d$'"),
            ("job_url_template: {{.Spec.Job}}", "job_url_template: \"{{.Spec.Job}}\""),
        ] {
            assert_eq!(fixed(file).as_deref(), Some(wanted));
        }
    }

    #[test]
    fn what_may_be_meant_otherwise_is_left() {
        for file in ["a: *missing", "a: {{ .Values.a }}", r#"a: "\\.md\.txt""#, "a: see: issue #1", "a: 1\n  b: 2"] {
            assert_eq!(fixed(file), None, "{file}");
        }
    }
}
