//! `.prowignore`, as Prow's matcher reads it. Unlike in git, `/*.yaml` also matches in the folders below,
//! `name/**` matches `name` itself, and `**` must be a whole path component.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::base::files::Files;
use crate::syntax::go::regex::{Regex, quote_meta};

/// The `.prowignore` files of one tree, by their folders.
#[derive(Default)]
pub struct Prowignore {
    patterns: FxHashMap<PathBuf, Vec<Pattern>>,
    /// The files on which Prow's matcher crashes.
    pub fatal: Vec<PathBuf>,
}

struct Pattern {
    /// For a path with a `/` before each component.
    regex: Regex,
    ignores: bool,
    only_folders: bool,
}

impl Prowignore {
    pub const FILE_NAME: &str = ".prowignore";

    /// One that is a key of a mounted ConfigMap.
    pub fn of_mount(bytes: &[u8]) -> Self {
        let patterns = String::from_utf8_lossy(bytes).lines().filter_map(Pattern::parse).collect();
        Self { patterns: [(PathBuf::from("/"), patterns)].into_iter().collect(), fatal: Vec::new() }
    }

    pub fn hides_key(&self, key: &str) -> bool {
        self.hides(&Path::new("/").join(key))
    }

    /// Like Prow, skips a file that cannot be read.
    pub fn among<'a>(tree: &dyn Files, files: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        let mut found = Self::default();
        for path in files.into_iter().filter(|path| path.ends_with(Self::FILE_NAME) && tree.is_file(path)) {
            let (Some(folder), Ok(bytes)) = (path.parent(), tree.read(path)) else { continue };
            let text = String::from_utf8_lossy(&bytes);
            if text.lines().any(|line| line.trim_end() == "/" || line == "!/") {
                found.fatal.push(path.clone());
            }
            found.patterns.insert(folder.to_owned(), text.lines().filter_map(Pattern::parse).collect());
        }
        found
    }

    pub fn hides(&self, file: &Path) -> bool {
        // Comparing the last name of a folder as text is quicker, and rules out most.
        let text = file.to_string_lossy();
        let may_hold = |folder: &Path| folder.file_name().is_none_or(|name| text.contains(&*name.to_string_lossy()));
        let is_below_one = self.patterns.keys().any(|folder| may_hold(folder) && file.starts_with(folder));
        is_below_one && file.ancestors().any(|path| self.verdict(path, path != file) == Some(true))
    }

    /// The nearest file that has a matching pattern decides, by the last of them.
    fn verdict(&self, path: &Path, is_folder: bool) -> Option<bool> {
        path.ancestors().skip(1).find_map(|folder| {
            let patterns = self.patterns.get(folder)?;
            let steps: String =
                path.strip_prefix(folder).ok()?.iter().map(|step| format!("/{}", step.display())).collect();
            let matches = |pattern: &&Pattern| (is_folder || !pattern.only_folders) && pattern.regex.is_match(&steps);
            patterns.iter().rfind(matches).map(|pattern| pattern.ignores)
        })
    }
}

impl Pattern {
    /// Gives nothing for a comment, and for a pattern that cannot match.
    fn parse(line: &str) -> Option<Self> {
        let (text, ignores) =
            line.strip_prefix('!').map_or((without_trailing_blanks(line), true), |rest| (rest, false));
        if text.is_empty() || line.starts_with('#') {
            return None;
        }
        let (text, anchored) = text.strip_prefix('/').map_or((text, false), |rest| (rest, true));
        let (text, only_folders) = text.strip_suffix('/').map_or((text, false), |rest| (rest, true));
        let regex = if text.contains("**") {
            let step_regex = |step: &str| match step {
                "**" => Some("(/[^/]*)*".to_owned()),
                _ if step.contains("**") || (step.contains([' ', '\t']) && !step.contains('\\')) => None,
                _ => Some(format!("/{}", wildcards(step, "[^/]")?)),
            };
            text.split('/').filter(|step| !step.is_empty()).map(step_regex).collect::<Option<String>>()?
        } else if text.contains('/') {
            format!("/{}", wildcards(text, "[^/]")?)
        } else if anchored {
            format!("/{}", wildcards(text, ".")?)
        } else {
            format!(".*/{}", wildcards(text, "[^/]")?)
        };
        Some(Self { regex: Regex::new(&format!("(?s)^{regex}$")).ok()?, ignores, only_folders })
    }
}

fn without_trailing_blanks(line: &str) -> &str {
    let kept = line.trim_end_matches([' ', '\t']);
    line.get(..kept.len() + usize::from(kept.ends_with('\\'))).unwrap_or(kept)
}

/// The regex for a shell pattern whose `?` matches `any`.
fn wildcards(pattern: &str, any: &str) -> Option<String> {
    let (mut regex, mut rest) = (String::new(), pattern.chars());
    while let Some(next) = rest.next() {
        regex += &match next {
            '*' => format!("{any}*"),
            '?' => any.to_owned(),
            '[' => class(&mut rest)?,
            '\\' => quote_meta(&rest.next().unwrap_or('\\').to_string()),
            plain => quote_meta(&plain.to_string()),
        };
    }
    Some(regex)
}

/// Reads up to the first `]`: there are no named classes.
fn class(rest: &mut std::str::Chars<'_>) -> Option<String> {
    let mut regex = "[".to_owned();
    loop {
        match rest.next()? {
            ']' => return Some(regex + "]"),
            '!' | '^' if regex == "[" => regex += "^/",
            '-' if regex != "[^/" => regex.push('-'),
            '\\' => regex += &format!(r"\x{{{:x}}}", u32::from(rest.next()?)),
            plain => regex += &format!(r"\x{{{:x}}}", u32::from(plain)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hides(text: &str, file: &str) -> bool {
        let patterns = [(PathBuf::from("/jobs"), text.lines().filter_map(Pattern::parse).collect())];
        Prowignore { patterns: patterns.into_iter().collect(), fatal: Vec::new() }.hides(&Path::new("/jobs").join(file))
    }

    #[test]
    fn reads_what_git_reads() {
        assert!(hides("draft-?.yaml  ", "a/draft-1.yaml"));
        assert!(hides("a/**/[b-d].yaml", "a/x/y/c.yaml"));
        assert!(hides("old/\n!kept.yaml", "old/kept.yaml"));
        assert!(!hides("*.yaml\n!kept.yaml", "a/kept.yaml"));
        assert!(!hides("a/*.yaml\n/c.yaml\n[!c].yaml\nc.yaml/", "a/b/c.yaml"));
    }

    #[test]
    fn differs_from_git_where_prow_does() {
        assert!(hides("/*.yaml", "deep/a.yaml"));
        assert!(hides("old/**\n!old/kept.yaml", "old/kept.yaml"));
        assert!(!hides("**.yaml", "a.yaml"));
        assert!(!hides("*.{yaml,yml}", "a.yaml"));
    }
}
