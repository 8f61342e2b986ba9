//! All that plimsoll prints or writes, and the helpers for plain text that the formats share.

pub mod capacity;
pub mod diff;
pub mod emit;
pub mod findings;
pub mod markdown;
pub mod report;
pub mod schema;
pub mod sections;
pub mod tide;
mod units;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use crate::base::paths::relative_path;
use crate::base::source::Span;

/// Prints paths as seen from the working directory, where a terminal or a CI system can follow them.
#[derive(Default)]
pub struct Paths {
    /// The project's folder, and the folder that printed paths start at.
    related: Option<(PathBuf, PathBuf)>,
}

impl Paths {
    pub fn new(root: &Path, working_directory: &Path) -> Self {
        let way = relative_path(working_directory, root);
        let nested = way != "." && (!way.starts_with("..") || way.split('/').all(|step| step == ".."));
        Self { related: nested.then(|| (root.to_owned(), working_directory.to_owned())) }
    }

    /// For GitHub and code scanning, which take paths from the top of the repository.
    pub fn from_top(root: &Path, top: &Path) -> Self {
        Self { related: Some((root.to_owned(), top.to_owned())) }
    }

    pub fn show<'a>(&self, path: &'a str) -> Cow<'a, str> {
        match &self.related {
            Some((root, working_directory)) => relative_path(working_directory, &root.join(path)).into(),
            None => path.into(),
        }
    }

    /// `file:line`
    pub fn line(&self, span: &Span) -> String {
        format!("{}:{}", self.show(span.path()), span.position().line)
    }
}

/// Whether a terminal would obey the character rather than show it.
fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Users' text on one line, safe to print to a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.bytes().fold(true, |all, byte| all & (byte.wrapping_sub(b' ') < 0x5f)) || !text.contains(is_active) {
        return text.into();
    }
    text.chars().map(|c| if is_active(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// Aligned columns under a heading, safe to print to a terminal.
pub fn table<const N: usize>(heading: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let cell = |text: String| if text.is_empty() { "-".to_owned() } else { printable(&text).into_owned() };
    let rows: Vec<[String; N]> =
        std::iter::once(heading.map(str::to_owned)).chain(rows.into_iter().map(|row| row.map(cell))).collect();
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(MAX_COLUMN_WIDTH);
    let widths: [usize; N] = std::array::from_fn(width);
    let line = |row: &[String; N]| {
        let cells: String = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        format!("{}\n", cells.trim_end())
    };
    rows.iter().map(line).collect()
}

/// A longer cell pushes its own row out of line, not every row.
const MAX_COLUMN_WIDTH: usize = 72;
