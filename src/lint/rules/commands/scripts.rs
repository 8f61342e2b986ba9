//! Parses each container's script once, for all the rules that look into it.

use super::inline::{Inline, MAX_BYTES};
use super::invocation::invocations;
use super::{backslashes, continuations, syntax, variables};
use crate::lint::{Check, Context, Family, Findings};
use crate::project::resolve::Job;

pub static FAMILY: Family = Family {
    rules: &[
        &syntax::SHELL_SYNTAX,
        &syntax::MALFORMED_CONDITION,
        &syntax::UNCLOSED_HERE_DOCUMENT,
        &syntax::UNCHECKED_SCRIPT,
        &backslashes::STRAY_BACKSLASH,
        &continuations::LOST_CONTINUATION,
        &variables::UNSET_PROW_VARIABLE,
    ],
    checks: &[Check::Pod(check)],
};

fn check(cx: &Context<'_>, job: &Job, out: &mut Findings) {
    for call in invocations(job) {
        let shell = call.inline_shell();
        let position = shell.as_ref().map(|shell| shell.operand_position);
        let inline = shell.as_ref().and_then(|shell| Inline::parse(&call, shell));
        if let (Some(position), None) = (position, &inline) {
            let message = format!("this script is not checked, as it is longer than {} KiB", MAX_BYTES >> 10);
            out.add(&syntax::UNCHECKED_SCRIPT, call.at(position), message);
        }
        // Once a quote or a bracket is lost, the rest is not read as its author meant it.
        let inline = inline.filter(|inline| syntax::check(inline, out));
        if let Some(inline) = &inline {
            let strays = backslashes::in_script(inline, out);
            continuations::check(inline, &strays, out);
        }
        backslashes::in_arguments(&call, position, out);
        variables::check(cx, &call, position, inline.as_ref(), out);
    }
}
