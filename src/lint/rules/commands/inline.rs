//! The script of `sh -c`, as the shell gets it, and the way back to where its parts are written.

use std::ops::Range;

use super::invocation::{Invocation, Shell, name_of};
use crate::base::source::Span;
use crate::syntax::kube::expansion::Expanded;
use crate::syntax::shell::{self, Options, Problem, Script};

/// Linux passes no longer argument to a program, if its pages are of 4 KiB.
pub const MAX_BYTES: usize = 128 << 10;

/// Stands for a value that Kubernetes puts in, and that we do not know.
const SOME_WORD: &str = "_";

pub struct Inline<'a> {
    pub call: &'a Invocation<'a>,
    pub shell: &'a Shell,
    pub expanded: Expanded<'a>,
    pub script: Script,
}

impl<'a> Inline<'a> {
    /// None if the script is too long.
    pub fn parse(call: &'a Invocation<'a>, shell: &'a Shell) -> Option<Self> {
        let written = call.get(shell.operand_position).unwrap_or_default();
        let expanded = Expanded::new(written, MAX_BYTES, |name| value_of(call, name))?;
        let mut inline = Self { call, shell, expanded, script: Script::default() };
        let options = Options { posix: false, extglob: inline.options().any(|option| option == "extglob") };
        inline.script = shell::parse(inline.text(), options);
        // `sh` may be bash or another shell, so the script is wrong only if it is wrong for both.
        if inline.script.error.is_some() && inline.shell_name() != "bash" {
            let script = shell::parse(inline.text(), Options { posix: true, ..options });
            if script.error.as_ref().is_none_or(|error| error.problem == Problem::TooComplex) {
                inline.script = script;
            }
        }
        Some(inline)
    }

    pub fn text(&self) -> &str {
        &self.expanded.text
    }

    pub fn shell_name(&self) -> &'a str {
        name_of(self.call.get(self.shell.position).unwrap_or_default())
    }

    pub fn options(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.call.words().take(self.shell.operand_position).skip(self.shell.position + 1)
    }

    /// Whether nothing but known wrappers comes before the shell.
    pub fn is_run_directly(&self) -> bool {
        self.call.program.unwrap_or_default() == self.shell.position
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        self.call.at(self.shell.operand_position).span_within(self.expanded.as_written(range))
    }
}

/// What Kubernetes puts in the place of `$(name)`.
fn value_of<'a>(call: &Invocation<'a>, name: &str) -> Option<&'a str> {
    if name.is_empty() || name.contains(' ') {
        return None;
    }
    let variable = match call.container_index() {
        Some(index) => call.job.env(index).map(|variable| variable.value).find(|variable| variable.name == name),
        None => call.container.env.iter().flatten().find(|variable| variable.name == name),
    };
    let Some(variable) = variable else {
        // Prow, `envFrom` and presets that we cannot see define more.
        let is_variable = name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_');
        return is_variable.then_some(SOME_WORD);
    };
    // A value is itself expanded, and in a decorated job it is then read as a part of a JSON string.
    let is_plain = |value: &&str| !value.is_empty() && !value.contains(['$', '"', '\\', '\n']);
    Some(variable.value.as_deref().filter(is_plain).unwrap_or(SOME_WORD))
}
