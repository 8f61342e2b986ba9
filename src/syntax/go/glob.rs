//! The globs of Prow's config updater: mattn/go-zglob 0.0.2.

use super::regex::{Regex, quote_meta};

/// Knows `*`, `**/` and `{a,b}`; `?` and `[` are plain text, and so is a whole pattern without a `*`.
#[derive(Debug)]
pub enum Glob {
    Exact(String),
    Wild {
        regex: Regex,
        /// The length of the folder before the first `*`, which a path must exceed.
        root_len: usize,
        /// The plain text at its end, which rules out most paths at once.
        suffix: String,
        /// The folder, if the glob is the usual `FOLDER/**/*SUFFIX`, which needs no regex.
        tree: Option<String>,
    },
}

impl Glob {
    pub fn new(pattern: &str) -> Result<Self, String> {
        let Some((before_star, _)) = pattern.split_once('*') else { return Ok(Self::Exact(pattern.into())) };
        let root = before_star.trim_end_matches(|c| c != '/');
        let regex = Regex::new(&translate(&clean(pattern))).map_err(|error| error.message)?;
        let suffix = clean(pattern).rsplit(['*', '/', '{', '}']).next().unwrap_or("").to_owned();
        let tree = clean(pattern).strip_suffix(&format!("**/*{suffix}")).map(str::to_owned);
        let tree = tree.filter(|folder| folder.ends_with('/') && !folder.contains(['*', '{']));
        Ok(Self::Wild { regex, root_len: clean(root).len(), suffix, tree })
    }

    pub fn matches(&self, path: &str) -> bool {
        match self {
            Self::Exact(exact) => path == exact,
            Self::Wild { tree: Some(folder), suffix, .. } if !path.contains('\n') => {
                path.strip_prefix(folder).is_some_and(|rest| rest.ends_with(suffix))
            }
            Self::Wild { regex, root_len, suffix, .. } => {
                path.len() > *root_len && path.ends_with(suffix) && regex.is_match(path)
            }
        }
    }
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
}
