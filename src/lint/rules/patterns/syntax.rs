//! Patterns that Go does not compile.

use super::repairs;
use crate::base::fault::Problem;
use crate::base::finding::{Finding, Severity};
use crate::base::source::Span;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::resolve::Job;
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family { rules: &[&INVALID_REGEX], checks: &[Check::JobAsWritten(regexes)] };

static INVALID_REGEX: Rule = Rule {
    name: "invalid-regex",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A pattern is not a valid regex in Go's dialect, RE2. RE2 has no lookaround or backreferences, and a \
        glob such as `*.go` is not a regex.",
};

pub fn report_regex(at: &Place, error: &Problem, out: &mut Findings) {
    let pattern = at.text().unwrap_or("");
    let fix = repairs::from_glob(pattern).and_then(|meant| at.rewritten(&meant));
    invalid_regex(at.span_within(error.range.clone()), pattern, error, out).fix(fix);
}

fn invalid_regex<'o>(at: Span, pattern: &str, error: &Problem, out: &'o mut Findings) -> &'o mut Finding {
    let finding = out.add(&INVALID_REGEX, at, format!("invalid regex: {}", error.message));
    if pattern.starts_with('*') || pattern.contains("**") {
        finding.help("this is a regex, not a glob: `.*` matches any text, and `\\.` a dot");
    }
    finding
}

/// For a pattern that is the key of the entry `at`.
pub fn check_regex_key(cx: &Context<'_>, pattern: &str, at: &Place, out: &mut Findings) {
    if let Err(error) = cx.regexes.get(pattern) {
        invalid_regex(at.key_span(), pattern, &error, out);
    }
}

pub fn check_regex(cx: &Context<'_>, pattern: &str, at: &Place, out: &mut Findings) {
    if let Err(error) = cx.regexes.get(pattern) {
        report_regex(at, &error, out);
    }
}

fn regexes(cx: &Context<'_>, job: &Job, out: &mut Findings) {
    let when = &job.when;
    for (field, patterns) in [("branches", &when.branches), ("skip_branches", &when.skip_branches)] {
        // Prow compiles the list as one regex, so an entry need not be valid alone.
        let joined = match patterns.as_slice() {
            [] => continue,
            [only] => cx.regexes.get(only),
            _ => cx.regexes.get(&patterns.join("|")),
        };
        let Err(joined_error) = joined else { continue };
        let list = job.at.get(field);
        let mut errors = patterns
            .iter()
            .enumerate()
            .filter_map(|(index, text)| Some((index, cx.regexes.get(text).err()?)))
            .peekable();
        if errors.peek().is_none() {
            out.add(
                &INVALID_REGEX,
                &list,
                format!("joined with `|`, these are not a valid regex: {}", joined_error.message),
            );
        }
        errors.for_each(|(index, error)| report_regex(&list.item(index), &error, out));
    }
    for (field, pattern) in
        [("run_if_changed", &when.run_if_changed), ("skip_if_only_changed", &when.skip_if_only_changed)]
    {
        if !pattern.is_empty()
            && let Err(error) = cx.regexes.get(pattern)
        {
            report_regex(&job.at.get(field), &error, out);
        }
    }
}
