//! Names and numbers in messages.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;

/// Nobody types a longer one, and a distance takes the square of the length.
const LONGEST_NAME: usize = 512;
const MOST_EDITS: usize = 3;

/// The candidate that `written` is most likely a typo of.
pub fn closest<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    near(written, candidates).first().copied()
}

/// The end of a one-line message, or nothing.
pub fn did_you_mean(meant: Option<&str>) -> String {
    meant.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}

/// The candidates that `written` may be a typo of, the likeliest first. Case and separators do not count as distance.
pub fn near<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    rank(written, &mut candidates.into_iter())
}

fn rank<'a>(written: &str, candidates: &mut dyn Iterator<Item = &'a str>) -> Vec<&'a str> {
    if written.len() > LONGEST_NAME {
        return Vec::new();
    }
    let wanted = letters(written);
    let (tolerance, tally) = (tolerance(&wanted), Tally::of(written));
    let ranked: BTreeSet<_> = candidates
        .filter(|candidate| *candidate != written && candidate.len().abs_diff(written.len()) <= 8)
        .filter(|candidate| tally.may_be_within(tolerance, Tally::of(candidate)))
        .map(|candidate| (strsim::osa_distance(&wanted, &letters(candidate)), candidate))
        .filter(|(distance, _)| *distance <= tolerance)
        .collect();
    ranked.into_iter().map(|(_, candidate)| candidate).collect()
}

fn tolerance(letters: &str) -> usize {
    match letters.len() {
        0..=2 => 0,
        3..=6 => 1,
        7..=15 => 2,
        _ => MOST_EDITS,
    }
}

/// Which characters a name has at least once, twice, three and four times. It rules out most pairs of names at the
/// cost of a few instructions.
#[derive(Clone, Copy)]
struct Tally([u64; 4]);

impl Tally {
    fn of(name: &str) -> Self {
        let mut levels = [0; 4];
        // Beyond ASCII, a change of case can change the length.
        let lowered = if name.is_ascii() { Cow::Borrowed(name) } else { Cow::Owned(name.to_lowercase()) };
        for letter in lowered.chars().filter(|c| !matches!(c, '-' | '_')) {
            let mut bit = 1 << (letter.to_ascii_uppercase() as u32 % 64);
            for level in &mut levels {
                (*level, bit) = (*level | bit, *level & bit);
            }
        }
        Self(levels)
    }

    #[inline(always)]
    fn may_be_within(self, edits: usize, other: Self) -> bool {
        // Clearing a few bits is quicker than counting them all.
        let without_some =
            |bits: u64| (0..MOST_EDITS).fold(bits, |bits, edit| bits & bits.wrapping_sub((edit < edits).into()));
        without_some(self.0[0] & !other.0[0]) | without_some(other.0[0] & !self.0[0]) == 0
            && self.least_distance(other) <= edits
    }

    /// An edit adds at most one character, and removes at most one.
    fn least_distance(self, other: Self) -> usize {
        let surplus = |a: Self, b: Self| a.0.iter().zip(b.0).map(|(a, b)| (a & !b).count_ones()).sum::<u32>();
        surplus(self, other).max(surplus(other, self)) as usize
    }
}

/// Many names, in which to look for the near ones of many others.
pub struct Dictionary<'a>(Vec<(Tally, &'a str)>);

impl<'a> Dictionary<'a> {
    pub fn new(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self(names.into_iter().map(|name| (Tally::of(name), name)).collect())
    }

    /// As [`near`].
    pub fn near(&self, written: &str) -> Vec<&'a str> {
        let (tolerance, tally) = (tolerance(&letters(written)), Tally::of(written));
        near(written, self.0.iter().filter(|(other, _)| tally.may_be_within(tolerance, *other)).map(|(_, name)| *name))
    }
}

fn letters(name: &str) -> String {
    name.to_lowercase().replace(['-', '_'], "")
}

/// Whether `written` can hardly be a name in its own right, as `v1` is beside `v2`, or `eks-build` beside `aks-build`.
pub fn is_plain_typo(written: &str, meant: &str) -> bool {
    let digits = |name: &str| name.replace(|c: char| !c.is_ascii_digit(), "");
    let words = |name: &str| Vec::from_iter(name.split(['-', '_', '.', '/']).map(str::to_lowercase));
    let (ours, theirs) = (words(written), words(meant));
    let is_alike = |(ours, theirs): (&String, &String)| ours == theirs || is_misspelt_word(ours, theirs);
    // Where the separators differ, the names may have a word more or less, so only one other change is let through.
    let is_regrouped = || match (letters(written), letters(meant)) {
        (ours, theirs) if ours == theirs => true,
        (ours, theirs) => !written.contains(['-', '_']) && strsim::osa_distance(&ours, &theirs) == 1,
    };
    digits(written) == digits(meant)
        && if ours.len() == theirs.len() { ours.iter().zip(&theirs).all(is_alike) } else { is_regrouped() }
}

/// The shorter a word, the likelier it is that a change gives another word.
fn is_misspelt_word(written: &str, meant: &str) -> bool {
    let length = written.len().max(meant.len());
    match (strsim::osa_distance(written, meant), strsim::levenshtein(written, meant)) {
        // Two letters are swapped.
        (1, 2) => true,
        (1, _) => length >= if written.len() == meant.len() { 5 } else { 4 },
        (2, _) => length >= 8 && written.get(..2) == meant.get(..2),
        _ => false,
    }
}

/// Each in backticks, with commas between them.
pub fn quoted(names: impl IntoIterator<Item = impl fmt::Display>) -> String {
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

/// The first few in backticks, and how many more there are.
pub fn some_of(names: &[impl fmt::Display]) -> String {
    const SHOWN: usize = 3;
    let shown = quoted(names.iter().take(SHOWN));
    match names.len().saturating_sub(SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// `1 job`, `2 jobs`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// As `contains`, which a quick build does not inline. Against constants, this is a few comparisons of numbers.
#[inline(always)]
pub fn is_among(words: &[&str], wanted: &str) -> bool {
    let mut is_found = false;
    for word in words {
        is_found = is_found || *word == wanted;
    }
    is_found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_version_or_short_word_is_not_a_plain_typo() {
        let are_typos = |pairs: &str| {
            Vec::from_iter(pairs.split(' ').map(|pair| pair.split_once('>').map(|(a, b)| is_plain_typo(a, b))))
        };
        let typos = "evn>env maxConcurency>max_concurrency gpus>gpu dashbords>dashboards branch>branches A_b>a-b";
        assert_eq!(are_typos(typos), [Some(true); 6]);
        let names = "go-1.25>go-1.26 aks-build>eks-build prod>prow blocking>unblocking cred-a>cred cred-a>cred-b";
        assert_eq!(are_typos(names), [Some(false); 6]);
    }

    proptest::proptest! {
        #[test]
        fn a_tally_never_overstates_a_distance(a in "[abAB1İß_é-]{0,9}", b in "[abAB1İß_é-]{0,9}") {
            assert!(Tally::of(&a).least_distance(Tally::of(&b)) <= strsim::osa_distance(&letters(&a), &letters(&b)));
        }
    }

    #[test]
    fn closest_finds_typos_and_nothing_else() {
        let fields = ["always_run", "cluster", "cron"];
        assert_eq!(closest("alwaysRun", fields), Some("always_run"));
        assert_eq!(closest("clsuter", fields), Some("cluster"));
        assert_eq!(closest("colour", fields), None);
    }
}
