//! Go's regular expressions: which ones compile, and what they match.

mod class;
mod parse;
mod program;
mod scan;
mod search;
pub mod syntax;

use std::ops::Range;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use program::Program;
pub use search::{Outcome, search};
use syntax::{CharSet, Kind, Look, Node};

use crate::base::fault::Problem;

/// The pattern that matches exactly this text.
pub fn quote_meta(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len());
    for c in text.chars() {
        if r"\.+*?()|[]{}^$".contains(c) {
            quoted.push('\\');
        }
        quoted.push(c);
    }
    quoted
}

#[derive(Debug)]
pub struct Regex {
    pattern: String,
    syntax: Node,
    fixed: Option<Fixed>,
    /// A shorter text is told apart without an automaton.
    fewest_characters: usize,
    program: OnceLock<Program>,
}

impl Regex {
    pub fn new(pattern: &str) -> Result<Self, Problem> {
        Ok(Self::of(pattern, parse::parse(pattern)?))
    }

    fn of(pattern: &str, syntax: Node) -> Self {
        let (fixed, fewest_characters) = (Fixed::of(&syntax), syntax.fewest_characters());
        Self { pattern: pattern.into(), fixed, fewest_characters, syntax, program: OnceLock::new() }
    }

    /// The same pattern, but of each choice around these bytes only the alternative that holds them.
    pub fn narrowed(&self, via: &Range<usize>) -> Self {
        Self::of(&self.pattern, self.syntax.narrowed(via))
    }

    pub fn as_str(&self) -> &str {
        &self.pattern
    }

    pub fn syntax(&self) -> &Node {
        &self.syntax
    }

    /// Whether it matches anywhere in the text.
    pub fn is_match(&self, text: &str) -> bool {
        match &self.fixed {
            Some(fixed) => fixed.is_match(text),
            None => text.len() >= self.fewest_characters && self.program().is_match(text),
        }
    }

    fn program(&self) -> &Program {
        self.program.get_or_init(|| Program::new(&self.syntax))
    }
}

/// A pattern with no choice or repeat, perhaps anchored, as most branch patterns are. It needs no automaton.
#[derive(Debug)]
struct Fixed {
    sets: Vec<CharSet>,
    at_start: bool,
    at_end: bool,
}

impl Fixed {
    fn of(syntax: &Node) -> Option<Self> {
        let items = syntax.items();
        let at_start = items.first().is_some_and(|item| item.kind == Kind::Look(Look::TextStart));
        let at_end = items.last().is_some_and(|item| item.kind == Kind::Look(Look::TextEnd));
        let middle = items.get(at_start.into()..items.len() - usize::from(at_end))?;
        let sets = middle.iter().map(|item| if let Kind::Char(set) = &item.kind { Some(set.clone()) } else { None });
        Some(Self { sets: sets.collect::<Option<_>>()?, at_start, at_end })
    }

    fn is_match(&self, text: &str) -> bool {
        let Some(slack) = text.len().checked_sub(self.sets.len()) else { return false };
        let last_start = if self.at_start { 0 } else { slack };
        (0..=last_start).filter_map(|start| text.get(start..)).any(|rest| {
            let mut chars = rest.chars();
            self.sets.iter().all(|set| chars.next().is_some_and(|c| set.contains(c)))
                && (!self.at_end || chars.next().is_none())
        })
    }
}

/// Patterns by their text: thousands of jobs share a few hundred.
#[derive(Debug, Default)]
pub struct RegexCache {
    known: RwLock<FxHashMap<String, Result<Arc<Regex>, Problem>>>,
}

impl RegexCache {
    pub fn get(&self, pattern: &str) -> Result<Arc<Regex>, Problem> {
        if let Some(known) = self.known.read().unwrap_or_else(PoisonError::into_inner).get(pattern) {
            return known.clone();
        }
        let parsed = Regex::new(pattern).map(Arc::new);
        self.known.write().unwrap_or_else(PoisonError::into_inner).entry(pattern.into()).or_insert(parsed).clone()
    }

    pub fn clear(&self) {
        self.known.write().unwrap_or_else(PoisonError::into_inner).clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accepts_what_only_go_compiles() {
        let patterns = r"\Qa(b\E \Qa( {name} a{,2} \057 [[a] [\w-.] (?P<a>x)(?<a>y) (?P<1st>a) \p{^Greek} (?ii) (?) []a]
            \p{greek} \p{Letter} \pN \x{D800} a{1000} (a{10}){100} a*? a*(?i)* ^*";
        for pattern in patterns.split_whitespace() {
            assert_eq!(Regex::new(pattern).err(), None, "{pattern}");
        }
    }

    #[test]
    fn refuses_what_go_refuses() {
        let patterns = r"a{1001} (a{50}){50} a** c++ (?x) (?u) \u00e9 (?P<a.b>x) \p{Script=Greek} \p{Alphabetic} \p{Grek}
            [[:letter:]] [a--b] (?=a) (?<!a) \1 \Z \C *.go a{3,2} (a a) [a a\ (?i-) \x{110000} (|*)";
        for pattern in patterns.split_whitespace() {
            assert!(Regex::new(pattern).is_err(), "{pattern}");
        }
    }

    #[test]
    fn an_error_points_at_its_cause() {
        assert_eq!(Regex::new("^docs/**").unwrap_err().range, 6..8);
        assert_eq!(Regex::new("é(a(b)").unwrap_err().range, 2..3);
    }

    #[test]
    fn nesting_and_size_are_bounded() {
        let nested = |depth| format!("{}a{}", "(".repeat(depth), ")".repeat(depth));
        assert!(Regex::new(&nested(999)).unwrap().is_match("a"));
        assert!(Regex::new(&nested(1000)).is_err());
        assert!(Regex::new(&"(".repeat(100_000)).is_err());
        assert!(Regex::new(&"a{1000}".repeat(4000)).is_err());
    }

    #[test]
    fn matches_as_go() {
        for (pattern, matched, missed) in [
            ("main", "domains", "mai"),
            ("^main$", "main", "main\n"),
            ("(?m)^b$", "a\nb\nc", "ab"),
            (r"^\w+$", "a_1", "café"),
            (r"caf\b", "café", "cafe"),
            ("^[a&&b]$", "&", "c"),
            ("^[a[bc]]$", "b]", "b"),
            ("^a{,2}$", "a{,2}", "aa"),
            ("^(ab){2,3}$", "ababab", "abababab"),
            ("(?i)^k[^s]", "\u{212a}x", "kS"),
            ("^(a*)*.$", "aaé", "aa\n"),
        ] {
            let regex = Regex::new(pattern).unwrap();
            assert!(regex.is_match(matched) && !regex.is_match(missed), "{pattern}");
        }
    }

    #[test]
    fn quoted_text_matches_itself() {
        let text = r"a.b\(c)+[d]{2}|^$";
        assert!(Regex::new(&format!("^{}$", quote_meta(text))).unwrap().is_match(text));
    }
}
