//! The globs of Prow's config updater: mattn/go-zglob 0.0.2.

use super::regex::{Regex, quote_meta};

/// Knows `*`, `**/` and `{a,b}`; `?` and `[` are plain text, and so is a whole pattern without a `*`.
#[derive(Debug)]
pub enum Glob {
    Exact(String),
    Wild {
        regex: Box<Regex>,
        /// The length of the folder before the first `*`, which a path must exceed.
        root_len: usize,
        /// The plain text at its end, which rules out most paths at once.
        suffix: String,
        /// The folder and the endings, if the glob is the usual `FOLDER/**/*.{A,B}`, which needs no regex.
        tree: Option<(String, Vec<String>)>,
    },
}

impl Glob {
    pub fn new(pattern: &str) -> Result<Self, String> {
        let Some((before_star, _)) = pattern.split_once('*') else { return Ok(Self::Exact(pattern.into())) };
        let root = before_star.trim_end_matches(|c| c != '/');
        let regex = Regex::new(&translate(&clean(pattern))).map_err(|error| error.message)?.into();
        let suffix = clean(pattern).rsplit(['*', '/', '{', '}']).next().unwrap_or("").to_owned();
        Ok(Self::Wild { regex, root_len: clean(root).len(), suffix, tree: tree(&clean(pattern)) })
    }

    pub fn matches(&self, path: &str) -> bool {
        match self {
            Self::Exact(exact) => path == exact,
            Self::Wild { tree: Some((folder, endings)), .. } if !path.contains('\n') => {
                path.strip_prefix(folder).is_some_and(|rest| endings.iter().any(|ending| rest.ends_with(ending)))
            }
            Self::Wild { regex, root_len, suffix, .. } => {
                path.len() > *root_len && path.ends_with(suffix) && regex.is_match(path)
            }
        }
    }
}

fn tree(glob: &str) -> Option<(String, Vec<String>)> {
    let (folder, ending) = glob.split_once("/**/*")?;
    let (start, options) = ending
        .strip_suffix('}')
        .and_then(|rest| rest.split_once('{'))
        .filter(|(_, options)| !options.is_empty())
        .unwrap_or((ending, ""));
    let endings = Vec::from_iter(options.split(',').map(|option| [start, option].concat()));
    let is_plain = !folder.contains(['*', '{']) && !endings.iter().any(|it| it.contains(['*', '/', '{', '}']));
    is_plain.then(|| (format!("{folder}/"), endings))
}

/// The shortest spelling of a path, as Go's `path.Clean` gives it.
pub fn clean(path: &str) -> String {
    let root = if path.starts_with('/') { "/" } else { "" };
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") || !root.is_empty() => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    if parts.is_empty() && root.is_empty() { ".".into() } else { root.to_owned() + &parts.join("/") }
}

fn translate(mut glob: &str) -> String {
    let choice = |options: &str| format!("({})", quote_meta(options).replace(',', "|"));
    let mut regex = String::from("^");
    while let Some(c) = glob.chars().next() {
        let (first, rest) = glob.split_at(c.len_utf8());
        let (piece, rest) = match c {
            '*' => rest.strip_prefix("*/").map_or(("[^/]*".into(), rest), |rest| ("(.*/)?".into(), rest)),
            '{' => match rest.split_once('}') {
                Some(("", rest)) => (r"\}".into(), rest),
                Some((options, rest)) => (choice(options), rest),
                // zglob takes all the rest as the options, and then reads it again.
                None if !rest.is_empty() => (choice(rest), rest),
                None => (quote_meta(first), rest),
            },
            _ => (quote_meta(first), rest),
        };
        regex += &piece;
        glob = rest;
    }
    regex + "$"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_as_zglob() {
        for (glob, matched, missed) in [
            ("jobs/**/*.yaml", "jobs/a.yaml", "jobs/a.yml"),
            ("jobs/**/*.{yaml,yml}", "jobs/a/b/.c.yml", "old/jobs/a.yml"),
            ("jobs/**", "jobs/a", "jobs/a/b"),
            ("jobs/**.yaml", "jobs/a.yaml", "jobs/a/b.yaml"),
            ("./jobs//*.y?ml", "jobs/a.y?ml", "jobs/a.yaml"),
            ("a.{yaml,yml}", "a.{yaml,yml}", "a.yaml"),
            ("./a.yaml", "./a.yaml", "a.yaml"),
            ("*", "ab", "a"),
        ] {
            let parsed = Glob::new(glob).unwrap();
            assert!(parsed.matches(matched) && !parsed.matches(missed), "{glob}");
        }
    }

    #[test]
    fn the_shortcut_for_a_tree_agrees_with_the_regex() {
        let paths =
            ["a/x.yaml", "a/b/c/x.yml", "a/.yaml", "a/x.", "a/x", "ab/x.yaml", "b/a/x.yaml", "a/x.yaml/y", "a/x.}"];
        for pattern in ["a/**/*.{yaml,yml}", "a/**/*.{yaml,}", "a/**/*", "a/**/*.yaml", "a/**/*{x}"] {
            let glob = Glob::new(pattern).unwrap();
            let Glob::Wild { regex, tree: Some(_), .. } = &glob else { panic!("{pattern}") };
            assert_eq!(paths.map(|path| glob.matches(path)), paths.map(|path| regex.is_match(path)), "{pattern}");
        }
        assert!(["a/**/*.{}", "a/**/*.{y*,z}", "a/**/*/x", "a/**/*{a}{b}"].into_iter().all(|it| tree(it).is_none()));
    }
}
