//! The texts that a pattern is matched against: branch names and changed paths.

use std::sync::OnceLock;

use crate::syntax::go::regex::{Regex, quote_meta};

pub struct Target {
    pub noun: &'static str,
    /// What an example puts for the `*` of a glob.
    pub placeholder: &'static str,
    never: &'static [Flaw],
    impossible: OnceLock<Regex>,
}

enum Shape {
    Empty,
    HasAnyOf(&'static str),
    Has(&'static str),
    Starts(&'static str),
    Ends(&'static str),
}

/// What no real text has, and what to do about a pattern that asks for it.
pub struct Flaw {
    shape: Shape,
    pub what: &'static str,
    pub remedy: &'static str,
}

const fn flaw(shape: Shape, what: &'static str, remedy: &'static str) -> Flaw {
    Flaw { shape, what, remedy }
}

const IS_REGEX: &str = "this is a regex, in which `.*` matches any text";
const NO_PREFIX: &str = "remove it: paths and branch names have no such prefix";

const EMPTY: Flaw = flaw(Shape::Empty, "no characters", "remove it");
const LINE_BREAK: Flaw = flaw(
    Shape::HasAnyOf("\n\r"),
    "a line break",
    "a `>` or `|` block keeps line breaks: write the pattern on one line",
);
const BACKSLASH: Flaw =
    flaw(Shape::HasAnyOf("\\"), "a backslash", r"write one backslash: YAML unescapes `\\` only in double quotes");
const BACKSPACE: Flaw =
    flaw(Shape::HasAnyOf("\x08"), "a backspace", r"use single quotes: in double quotes, YAML treats `\b` as an escape");
const DOUBLE_SLASH: Flaw = flaw(Shape::Has("//"), "`//`", "write one `/`");
const LEADING_SLASH: Flaw = flaw(Shape::Starts("/"), "a leading `/`", NO_PREFIX);
const FINAL_SLASH: Flaw = flaw(Shape::Ends("/"), "a trailing `/`", "to match everything under it, add `.*`");

/// After `git check-ref-format`.
pub static BRANCH: Target = Target {
    noun: "branch",
    placeholder: "2.0",
    never: &[
        EMPTY,
        LINE_BREAK,
        flaw(Shape::HasAnyOf(" \t"), "a space", "remove the space; to name several, give each its own entry"),
        BACKSLASH,
        BACKSPACE,
        flaw(Shape::HasAnyOf("~^:?*["), "one of the characters `~^:?*[`", IS_REGEX),
        flaw(Shape::Has(".."), "`..`", IS_REGEX),
        DOUBLE_SLASH,
        LEADING_SLASH,
        FINAL_SLASH,
        flaw(Shape::Ends("."), "a trailing `.`", IS_REGEX),
    ],
    impossible: OnceLock::new(),
};

/// Git could store some of these, so what rests on them is a warning.
pub static PATH: Target = Target {
    noun: "path",
    placeholder: "name",
    never: &[
        EMPTY,
        LINE_BREAK,
        BACKSLASH,
        BACKSPACE,
        flaw(Shape::HasAnyOf("*"), "a `*`", IS_REGEX),
        DOUBLE_SLASH,
        LEADING_SLASH,
        flaw(Shape::Starts("./"), "a leading `./`", NO_PREFIX),
        FINAL_SLASH,
    ],
    impossible: OnceLock::new(),
};

impl Target {
    /// What the text has that no real one has.
    pub fn flaw(&self, text: &str) -> Option<&'static Flaw> {
        self.never.iter().find(|flaw| match flaw.shape {
            Shape::Empty => text.is_empty(),
            Shape::HasAnyOf(set) => text.bytes().any(|byte| set.bytes().any(|member| member == byte)),
            Shape::Has(part) => text.contains(part),
            Shape::Starts(part) => text.starts_with(part),
            Shape::Ends(part) => text.ends_with(part),
        })
    }

    /// Matches exactly the texts with a flaw.
    pub fn impossible(&self) -> &Regex {
        self.impossible.get_or_init(|| {
            let shapes = self.never.iter().map(|flaw| match flaw.shape {
                Shape::Empty => "^$".into(),
                Shape::HasAnyOf(set) => format!("[{}]", quote_meta(set)),
                Shape::Has(part) => quote_meta(part),
                Shape::Starts(part) => format!("^{}", quote_meta(part)),
                Shape::Ends(part) => format!("{}$", quote_meta(part)),
            });
            Regex::new(&Vec::from_iter(shapes).join("|")).expect("quoted text is a valid pattern")
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn the_regex_and_the_direct_test_agree(text in r"[ab./ \\\n*^\[]{0,4}") {
            for target in [&BRANCH, &PATH] {
                prop_assert_eq!(target.impossible().is_match(&text), target.flaw(&text).is_some());
            }
        }
    }
}
