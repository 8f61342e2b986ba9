//! Variables that Prow gives only to other types of job.

use std::ops::Range;

use super::MAX_FINDINGS_IN_STRING;
use super::inline::Inline;
use super::invocation::Invocation;
use crate::base::finding::Severity;
use crate::base::source::Span;
use crate::lint::rules::pods::clashes::{PULL_VARIABLES, REPO_VARIABLES};
use crate::lint::{Context, Findings, Prow, Rule};
use crate::project::model::JobKind;
use crate::syntax::kube::expansion::references;
use crate::syntax::shell::{Command, Variable, variables_in};

pub static UNSET_PROW_VARIABLE: Rule = Rule {
    name: "unset-prow-variable",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A job reads a variable that Prow does not set for its type. A periodic gets no `REPO_*`, `SRC_*` or \
        `PULL_*` variable, even with `extra_refs`, and a postsubmit gets none that describes a pull request. `$NAME` \
        is then empty, and Kubernetes leaves `$(NAME)` as it is. It is a note if the script only prints or tests it.",
};

/// Where a variable is read, and how much that matters.
type Use = (Span, Severity);

/// `position` is that of the script, and `inline` is the script if it was understood.
pub fn check(
    cx: &Context<'_>,
    call: &Invocation<'_>,
    position: Option<usize>,
    inline: Option<&Inline<'_>>,
    out: &mut Findings,
) {
    let job = call.job;
    let of_repository: &[&str] = match job.kind {
        JobKind::Presubmit => return,
        JobKind::Postsubmit => &[],
        JobKind::Periodic => &REPO_VARIABLES,
    };
    let Some(index) = call.container_index().filter(|_| job.runs_in_pod() && cx.knows_presets()) else { return };
    let values = call.container.env.iter().flatten().filter_map(|variable| variable.value.as_deref());
    let may_read = |text: &str| text.contains('$') && ["PULL_", "REPO_", "SRC_"].iter().any(|it| text.contains(it));
    if !call.words().chain(values).any(may_read) || call.container.env_from.iter().flatten().next().is_some() {
        return;
    }
    let absent = || of_repository.iter().chain(&PULL_VARIABLES).copied();
    for name in absent().filter(|name| job.env(index).all(|variable| variable.value.name != *name)) {
        let found = in_arguments(call, position, name)
            .or_else(|| in_env(call, index, name))
            .or_else(|| inline.and_then(|inline| in_script(inline, name, &Vec::from_iter(absent()))));
        let Some((at, severity)) = found else { continue };
        let others = if PULL_VARIABLES.contains(&name) { "presubmits" } else { "presubmits and postsubmits" };
        out.add(&UNSET_PROW_VARIABLE, at, format!("Prow does not set `{name}` for a {}", job.kind))
            .severity(severity)
            .about(name)
            .help(format!("only {others} get it: write the value itself, or set the variable under `env`"));
    }
}

fn references_to<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    references(text).filter(move |(_, found)| *found == Some(name)).map(|(range, _)| range)
}

fn assigns(word: &str, name: &str) -> bool {
    word.strip_prefix(name).is_some_and(|rest| rest.starts_with('='))
}

fn in_arguments(call: &Invocation<'_>, script: Option<usize>, name: &str) -> Option<Use> {
    call.words().enumerate().filter(|(position, _)| Some(*position) != script).find_map(|(position, word)| {
        // Some programs expand `$NAME` themselves. They may also have a `REPO_NAME` of their own.
        let is_read = |it: &Variable| &word[it.name.clone()] == name && !it.has_fallback && name.starts_with("PULL_");
        let is_set = || call.words().take(position).any(|word| assigns(word, name));
        let by_program = || variables_in(word, 0..word.len()).find(is_read).filter(|_| !is_set()).map(|it| it.name);
        let range = references_to(word, name).next().or_else(by_program)?;
        Some((call.at(position).span_within(range), Severity::Warning))
    })
}

/// A preset's variables are left alone, since it may serve jobs of every type.
fn in_env(call: &Invocation<'_>, index: usize, name: &str) -> Option<Use> {
    call.job.env(index).filter(|variable| variable.preset().is_none()).find_map(|variable| {
        let range = references_to(variable.value.value.as_deref()?, name).next()?;
        Some((variable.at().get("value").span_within(range), Severity::Warning))
    })
}

fn in_script(inline: &Inline<'_>, name: &str, absent: &[&str]) -> Option<Use> {
    let (script, position) = (&inline.script, inline.shell.operand_position);
    let written = inline.call.get(position)?;
    let as_written = |offset| inline.expanded.as_written(offset..offset).start;
    let end = script.exit.map_or(written.len(), as_written);
    let is_in_comment = |at: usize| {
        let begun = script.comments.partition_point(|comment| as_written(comment.start) <= at);
        script.comments[..begun].last().is_some_and(|comment| at < as_written(comment.end))
    };
    let by_kubernetes = references_to(written, name).find(|range| range.start < end && !is_in_comment(range.start));
    match by_kubernetes {
        _ if is_for_any_type(inline, absent) => None,
        Some(range) => Some((inline.call.at(position).span_within(range), Severity::Warning)),
        None => read_by_shell(inline, name),
    }
}

/// Whether the script asks for the type of its job, or whether one of these variables is set.
fn is_for_any_type(inline: &Inline<'_>, absent: &[&str]) -> bool {
    let text = inline.text();
    let asks = |word: &str| word.contains("JOB_TYPE");
    let names_absent = |word: &str| absent.iter().any(|name| word.contains(name));
    inline.script.commands.iter().filter(|command| is_test(command, text)).any(|command| {
        let arguments = || command.arguments(text);
        let tests_presence = arguments().any(|word| matches!(word, "-n" | "-z" | "-v" | "\"\"" | "''"))
            || arguments().filter(|word| !matches!(*word, "]" | "!")).count() == 1;
        arguments().any(asks) || (tests_presence && arguments().any(names_absent))
    })
}

fn is_test(command: &Command, text: &str) -> bool {
    matches!(command.program(text), "[" | "[[" | "test" | "case")
}

fn read_by_shell(inline: &Inline<'_>, name: &str) -> Option<Use> {
    let (text, script) = (inline.text(), &inline.script);
    let reads = || script.variables.iter().filter(|it| &text[it.name.clone()] == name && script.reaches(it.name.start));
    let first = reads().next().filter(|first| !first.has_fallback)?;
    // `NAME=$NAME make` and `-e NAME` only pass it on, but the second looks just like `read NAME`.
    let sets = |word: &str| word == name || (assigns(word, name) && !word[name.len()..].contains(name));
    let may_set = |command: &Command| {
        (command.runs_unknown_code(text) && command.range.end <= first.name.start)
            || command.words.iter().any(|word| sets(&text[word.clone()]))
    };
    if !inline.is_run_directly()
        || inline.call.words().take(inline.shell.position).any(|word| assigns(word, name))
        || script.commands.iter().any(may_set)
    {
        return None;
    }
    let is_harmless = |read: &Variable| {
        let command = script.commands.iter().find(|command| command.range.contains(&read.name.start));
        let prints = |it: &Command| matches!(it.program(text), "echo" | "printf") && !it.is_captured;
        read.has_fallback || command.is_some_and(|command| prints(command) || is_test(command, text))
    };
    let is_fatal = refuses_unset(inline);
    let harmful = reads().take(MAX_FINDINGS_IN_STRING).find(|read| is_fatal || !is_harmless(read));
    let (read, severity) = harmful.map_or((first, Severity::Note), |read| (read, Severity::Warning));
    Some((inline.span(read.name.clone()), severity))
}

fn refuses_unset(inline: &Inline<'_>) -> bool {
    let text = inline.text();
    let settings = inline.script.commands.iter().filter(|command| command.program(text) == "set");
    let is_nounset = |word: &str| word == "nounset" || (word.starts_with('-') && word.contains('u'));
    inline.options().any(is_nounset) || settings.flat_map(|command| command.arguments(text)).any(is_nounset)
}
