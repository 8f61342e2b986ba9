//! Which of a repository's branch names are written unlike their siblings.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

/// Words that are too common in branch names for a near miss to be another word.
const COMMON_WORDS: [&str; 2] = ["release", "master"];

/// A name taken apart. `#` stands for a number.
struct Parts<'a> {
    /// The words and numbers alone: `release # #`. Siblings share it.
    family: String,
    /// All but the numbers: `release-#.#`.
    style: String,
    numbers: Vec<&'a str>,
    has_typo: bool,
}

impl<'a> Parts<'a> {
    fn of(name: &'a str) -> Self {
        let mut parts = Self { family: String::new(), style: String::new(), numbers: Vec::new(), has_typo: false };
        let class = |c: char| (c.is_ascii_digit(), matches!(c, '-' | '.' | '_' | '/'));
        let mut rest = name;
        while let Some(first) = rest.chars().next() {
            let run;
            (run, rest) = rest.split_at(rest.find(|c| class(c) != class(first)).unwrap_or(rest.len()));
            parts.style += if first.is_ascii_digit() { "#" } else { run };
            match class(first) {
                (true, _) => {
                    parts.numbers.push(run);
                    parts.family += "# ";
                }
                (_, true) => {}
                // `release-v1.2` is a sibling of `release-1.2`, but the tag `v1.2` is not one of `1.2`.
                _ if run == "v" && !parts.family.is_empty() && rest.starts_with(|c: char| c.is_ascii_digit()) => {}
                _ => {
                    let word = run.to_lowercase();
                    let meant = common_word(&word).unwrap_or(&word);
                    parts.has_typo |= meant != word;
                    parts.family.extend([meant, " "]);
                }
            }
        }
        parts
    }

    fn version(&self) -> Vec<u64> {
        self.numbers.iter().map(|number| number.parse().unwrap_or(u64::MAX)).collect()
    }

    fn in_style(&self, style: &str) -> String {
        let numbers = self.numbers.iter().copied().chain([""]);
        style.split('#').zip(numbers).flat_map(|(text, number)| [text, number]).collect()
    }
}

fn common_word(word: &str) -> Option<&'static str> {
    let is_near = |common: &&str| word.len().abs_diff(common.len()) <= 1 && strsim::osa_distance(word, common) <= 1;
    matches!(word, "mian" | "mani" | "amin").then_some("main").or_else(|| COMMON_WORDS.into_iter().find(is_near))
}

/// Whether two names differ only in how they are written.
pub fn are_alike(a: &str, b: &str) -> bool {
    let (a, b) = (Parts::of(a), Parts::of(b));
    a.family == b.family && a.numbers == b.numbers
}

pub struct Correction<'a> {
    pub meant: String,
    /// A name in the usual style: `meant` itself, if that is used.
    pub sibling: &'a str,
    /// Whether the usual style is more than the likelier of two equals.
    pub is_clear: bool,
}

/// The names of one family that are written in one style.
#[derive(Default)]
struct Style<'a> {
    names: BTreeMap<Vec<u64>, (&'a str, Parts<'a>)>,
    mentions: usize,
    has_typo: bool,
}

/// Takes each name with the number of its mentions.
pub fn odd_names<'a>(names: impl IntoIterator<Item = (&'a str, usize)>) -> FxHashMap<&'a str, Correction<'a>> {
    let mut families: FxHashMap<String, BTreeMap<String, Style<'a>>> = FxHashMap::default();
    for (name, mentions) in BTreeSet::from_iter(names).into_iter().filter(|(name, _)| !name.contains('#')) {
        let parts = Parts::of(name);
        let style = families.entry(parts.family.clone()).or_default().entry(parts.style.clone()).or_default();
        (style.mentions, style.has_typo) = (style.mentions + mentions, parts.has_typo);
        style.names.insert(parts.version(), (name, parts));
    }
    let mut odd = FxHashMap::default();
    for styles in families.values().filter(|styles| styles.len() > 1) {
        // One new release can have more jobs than all the others, so branches count before mentions.
        let weight = |style: &Style<'_>| (style.names.len(), !style.has_typo, style.mentions);
        let likelihood = |text: &str| (text.matches("#.").count(), Reverse(text.matches(char::is_uppercase).count()));
        let most = styles.iter().max_by_key(|(text, style)| {
            // Between as many branches, a version is written with dots.
            (style.names.len(), !style.has_typo, likelihood(text), style.mentions)
        });
        let Some((usual_text, usual)) = most else { continue };
        for (text, style) in styles.iter().filter(|(text, _)| *text != usual_text) {
            let on_their_own = style.names.keys().filter(|version| !usual.names.contains_key(*version)).count();
            for (version, (name, parts)) in &style.names {
                let twin = usual.names.get(version);
                // An older branch may be from before a change of style, and several of them are a style of their own.
                let earlier = usual.names.range(..version.clone()).next_back().map(|(_, sibling)| sibling);
                let is_outnumbered = on_their_own == 1 && (usual.names.len() > 1 || style.has_typo);
                let is_version_without_dots = before_version(text) == before_version(usual_text)
                    && likelihood(text).0 < likelihood(usual_text).0
                    && on_their_own <= usual.names.len();
                let nearest = earlier.or_else(|| usual.names.values().next());
                let sibling = twin
                    .or(earlier.filter(|_| is_outnumbered))
                    .or(nearest.filter(|_| is_version_without_dots || style.has_typo && is_outnumbered));
                if let Some((sibling, _)) = sibling {
                    let is_clear = weight(usual) > weight(style);
                    odd.insert(*name, Correction { meant: parts.in_style(usual_text), sibling, is_clear });
                }
            }
        }
    }
    odd
}

/// The text before the first number of a name or a style.
pub fn before_version(text: &str) -> &str {
    text.split(|c: char| c == '#' || c.is_ascii_digit()).next().unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::odd_names;

    fn corrections(names: &str) -> Vec<String> {
        let odd = odd_names(names.split(' ').map(|name| (name, 1)));
        let mut all: Vec<_> = odd.iter().map(|(name, correction)| format!("{name} {}", correction.meant)).collect();
        all.sort();
        all
    }

    #[test]
    fn a_name_is_corrected_to_the_style_of_its_siblings() {
        for (names, wanted) in [
            ("release-1.26 release-1-26", "release-1-26 release-1.26"),
            ("release-1.25 release-1-26", "release-1-26 release-1.26"),
            ("release-1-24 release-1.25 release-1.26", "release-1-24 release-1.24"),
            ("release/1.6 release/1.7 release-2.0", "release-2.0 release/2.0"),
            ("release-1.6 release-1.7 release-v1.8", "release-v1.8 release-1.8"),
            ("release-1.6 relaese-1.7", "relaese-1.7 release-1.7"),
            ("main Main", "Main main"),
            ("master mater", "mater master"),
        ] {
            assert_eq!(corrections(names), [wanted], "{names}");
        }
    }

    #[test]
    fn other_branches_and_a_change_of_style_are_left_alone() {
        for names in [
            "main master maint feature-a feature-b",
            "release-1.1 release-1.1.2 release-11 v1.1 1.1",
            "release-0.9 release/1.0 release/1.1",
            "release-0.8 release-0.9 release/1.0 release/1.1",
            "release-0.9 release/1.0",
        ] {
            assert_eq!(corrections(names), [""; 0], "{names}");
        }
    }
}
