//! `check --fix` and `check --diff`: writing and showing what the fixes change.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::console::Console;
use crate::base::files::{Disk, Files, encode_like};
use crate::base::transaction::Transaction;
use crate::base::words::counted;
use crate::lint::fixing::Fixed;
use crate::output::findings::patch;
use crate::output::{Paths, printable};

/// Writes all of the files, or none.
pub fn write(fixed: &Fixed) -> Result<()> {
    let Some(folder) = common_folder(fixed.files.keys()) else { return Ok(()) };
    let transaction = Transaction::begin(folder)?;
    let mut contents = Vec::new();
    for (path, file) in &fixed.files {
        let current = Disk.read(path).with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(
            current == file.before.bytes(),
            "{} changed while it was checked, so nothing was fixed",
            path.display()
        );
        contents.push((path.strip_prefix(folder)?, encode_like(&file.before, &file.text)));
    }
    transaction.commit(&Vec::from_iter(contents.iter().map(|(name, bytes)| (*name, Some(&bytes[..])))))
}

fn common_folder<'a>(files: impl Iterator<Item = &'a PathBuf> + Clone) -> Option<&'a Path> {
    files.clone().next()?.ancestors().skip(1).find(|folder| files.clone().all(|file| file.starts_with(folder)))
}

pub fn print_patch(fixed: &Fixed, paths: &Paths, console: &Console) -> Result<()> {
    let patch = patch::unified(fixed, paths);
    // A program needs the lines as they are, but a terminal must not obey them.
    match io::stdout().is_terminal() {
        true => console.print(String::from_iter(patch.lines().map(|line| format!("{}\n", printable(line))))),
        false => console.print(patch),
    }
}

pub fn summary(fixed: &Fixed, is_only_shown: bool) -> String {
    let verb = if is_only_shown { "would fix" } else { "fixed" };
    let done = match fixed.files.len() {
        0 => format!("{verb} nothing"),
        files => format!("{verb} {} in {}", counted(fixed.count, "finding"), counted(files, "file")),
    };
    match fixed.dropped_count() {
        0 => done,
        count => format!("{done}; {count} more would bring a new error or a repeated key if fixed"),
    }
}
