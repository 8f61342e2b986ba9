//! Writing to standard output and standard error.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

use anyhow::{Context, Result};
use clap::ValueEnum;
use serde::Serialize;

use crate::base::finding::Finding;
use crate::output::findings::text;
use crate::output::{Paths, printable};

/// What a pipe holds on Linux.
const PIPE_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum ColorChoice {
    #[default]
    Auto,
    Always,
    Never,
}

pub struct Console {
    color: ColorChoice,
}

impl Console {
    pub fn new(color: ColorChoice) -> Self {
        Self { color }
    }

    /// Writes to standard output. A closed pipe is not a failure, and does not change the exit status.
    pub fn print(&self, text: impl AsRef<[u8]>) -> Result<()> {
        self.print_each(&[text])
    }

    pub fn print_each(&self, parts: &[impl AsRef<[u8]>]) -> Result<()> {
        let mut stdout = BufWriter::with_capacity(PIPE_BYTES, io::stdout().lock());
        match parts.iter().try_for_each(|part| stdout.write_all(part.as_ref())).and_then(|()| stdout.flush()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            result => result.context("cannot write to standard output"),
        }
    }

    pub fn print_json(&self, value: &impl Serialize) -> Result<()> {
        self.print(serde_json::to_string_pretty(value)? + "\n")
    }

    /// Writes a message to standard error.
    pub fn say(&self, message: &str) {
        let lines: Vec<_> = message.lines().map(printable).collect();
        let _ = writeln!(io::stderr(), "{}", lines.join("\n"));
    }

    /// Shows findings on standard error, for a command whose output is something else.
    pub fn complain(&self, findings: &[Finding], root: &Path) {
        let text = text::full(findings, &paths(root), self.colors(&io::stderr())).concat();
        let _ = io::stderr().write_all(text.as_bytes());
    }

    pub fn colors(&self, stream: &impl IsTerminal) -> bool {
        match self.color {
            ColorChoice::Auto => {
                stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
            }
            ColorChoice::Always => true,
            ColorChoice::Never => false,
        }
    }
}

pub fn paths(root: &Path) -> Paths {
    std::env::current_dir().map(|folder| Paths::new(root, &folder)).unwrap_or_default()
}
