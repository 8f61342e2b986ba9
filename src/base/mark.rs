//! How `build` and `render` know their own files.
//!
//! No list of files is kept, since it could be lost or go stale. A manifest's first line names its own path, and
//! that is the proof that the command wrote it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

fn mark(command: &str, name: &str) -> String {
    format!("# {name}: written by `plimsoll {command}`. Do not edit.")
}

pub fn marked(command: &str, name: String, yaml: &str) -> (String, String) {
    let text = format!("{}\n{yaml}", mark(command, &name));
    (name, text)
}

pub fn has_mark(command: &str, folder: &Path, name: &str) -> bool {
    let first_line = || -> io::Result<String> {
        let mut line = String::new();
        BufReader::new(File::open(folder.join(name))?.take(4096)).read_line(&mut line)?;
        Ok(line)
    };
    name.ends_with(".yaml")
        && !folder.join(name).is_symlink()
        && first_line().is_ok_and(|line| line.trim_end() == mark(command, name))
}
