//! What a broken pattern was meant to be, where there is no doubt about it.

use super::alternative::Alternative;
use crate::syntax::go::regex::Regex;

/// The alternative without the prefix, spaces or doubled signs that keep it from matching. None if it has none.
pub fn cleaned(alternative: &Alternative<'_>) -> Option<String> {
    const PREFIXES: [&str; 6] = ["refs/heads/", "refs/tags/", "./", r"\./", "/", r"\/"];
    let text = alternative.text();
    let trimmed = text.trim_matches(' ').replace(r"\\", r"\").replace("//", "/");
    let (anchor, rest) = trimmed.split_at(usize::from(trimmed.starts_with('^')));
    // Without an anchor, a slash may well match further down.
    let prefix = PREFIXES.iter().find(|it| rest.starts_with(**it) && (anchor == "^" || it.len() > 2 || **it == "./"));
    let meant = match prefix {
        // The prefix said where the name starts.
        Some(prefix) => format!("^{}", &rest[prefix.len()..]),
        None => trimmed,
    };
    (meant != text && meant.len() > 1).then_some(meant)
}

/// `*.{md,txt}` as `*.(md|txt)`.
pub fn without_braces(text: &str) -> Option<String> {
    let (before, rest) = text.split_once('{')?;
    let (list, after) = rest.split_once('}')?;
    (list.contains(',') && !before.ends_with('\\')).then(|| format!("{before}({}){after}", list.replace(',', "|")))
}

/// The regex for a pattern that can only be one or more globs. As in `.gitignore`, `*.go` matches in any folder.
pub fn from_glob(pattern: &str) -> Option<String> {
    let is_glob = pattern.chars().all(|c| c.is_alphanumeric() || "-_./*|".contains(c)) && !pattern.contains(".*");
    let regex = is_glob.then(|| Vec::from_iter(pattern.split('|').map(one_glob)).join("|"))?;
    (!pattern.split('|').any(str::is_empty) && Regex::new(&regex).is_ok()).then_some(regex)
}

fn one_glob(glob: &str) -> String {
    let (start, rest) = match glob.strip_prefix("**/") {
        Some(rest) if !rest.starts_with('*') => ("(^|/)", rest),
        Some(rest) => ("", rest.trim_start_matches('*')),
        None if glob.starts_with('*') => ("", glob.trim_start_matches('*')),
        None => ("^", glob),
    };
    let open_ended = rest.strip_suffix("**/*").or_else(|| rest.strip_suffix("**"));
    let (body, end) = open_ended.map_or((rest, "$"), |body| (body, ""));
    let literal = |part: &str| part.replace('.', r"\.").replace('*', "[^/]*");
    let any_file = |part: &str| Vec::from_iter(part.split("**/").map(literal)).join("(.*/)?");
    match Vec::from_iter(body.split("**/*").map(any_file)).join(".*") {
        body if body.is_empty() => ".*".to_owned(),
        body => format!("{start}{body}{end}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_becomes_the_regex_that_matches_the_same() {
        for (glob, regex) in [
            ("*.go", r"\.go$"),
            ("**/*.md|docs/**", r"\.md$|^docs/"),
            ("**/OWNERS", "(^|/)OWNERS$"),
            ("docs/**/*.md", r"^docs/.*\.md$"),
            ("pkg/**/v1/*.go", r"^pkg/(.*/)?v1/[^/]*\.go$"),
            ("*", ".*"),
        ] {
            assert_eq!(from_glob(glob).as_deref(), Some(regex));
        }
        assert_eq!(["*.go$", "*.(go|md)", "*|", "*a.*"].map(from_glob), [None, None, None, None]);
    }
}
