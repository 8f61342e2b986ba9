//! The alternatives of a pattern, each judged with the text around it: `b` in `^(a|b)/` means `^b/`.

use std::ops::Range;

use super::target::{Flaw, Target};
use crate::syntax::go::regex::syntax::{CharSet, Kind, Look, Node};
use crate::syntax::go::regex::{Outcome, Regex, search};

/// How many alternatives of one choice are examined.
const MAX_ALTERNATIVES: usize = 200;
/// Matching a sample against its pattern may take the square of its length.
const MAX_SAMPLE_BYTES: usize = 1024;

#[derive(Clone)]
pub struct Alternative<'a> {
    regex: &'a Regex,
    node: &'a Node,
}

impl<'a> Alternative<'a> {
    /// The outermost alternatives, or the whole pattern if it has none.
    pub fn top(regex: &'a Regex) -> impl Iterator<Item = Self> {
        regex.syntax().options().iter().take(MAX_ALTERNATIVES).map(move |node| Self { regex, node })
    }

    /// The alternatives of the groups in this one. Those under a repeat can mix, so they are not judged alone.
    pub fn inner(&self) -> Vec<Self> {
        fn collect<'a>(node: &'a Node, found: &mut Vec<&'a Node>) {
            match &node.kind {
                Kind::Choice(options) => found.extend(options),
                Kind::Sequence(items) => items.iter().for_each(|item| collect(item, found)),
                _ => {}
            }
        }
        let mut found = Vec::new();
        collect(self.node, &mut found);
        found.into_iter().take(MAX_ALTERNATIVES).map(|node| Self { node, ..*self }).collect()
    }

    /// A sample for each alternative at any depth.
    pub fn samples(regex: &'a Regex) -> Vec<Sample> {
        let mut all: Vec<_> = Self::top(regex).collect();
        let mut next = 0;
        while let Some(alternative) = all.get(next).filter(|_| all.len() < MAX_ALTERNATIVES) {
            all.extend(alternative.inner());
            next += 1;
        }
        all.iter().map(Self::sample).collect()
    }

    pub fn range(&self) -> Range<usize> {
        self.node.range.clone()
    }

    pub fn text(&self) -> &'a str {
        &self.regex.as_str()[self.range()]
    }

    /// Only wildcards and anchors, as in `.*` or `^$`: whoever wrote it meant everything, or nothing.
    pub fn is_blanket(&self) -> bool {
        !self.text().is_empty() && self.text().chars().all(|c| ".*+^$()".contains(c))
    }

    pub fn has_outer_space(&self) -> bool {
        self.text().starts_with(' ') || self.text().ends_with(' ')
    }

    pub fn sample(&self) -> Sample {
        Sample::through(self.regex, &self.range())
    }

    /// Why no real text can match by way of this alternative, if that is proven.
    pub fn obstacle(&self, sample: &Sample, target: &Target) -> Option<Obstacle> {
        let flaw = target.flaw(&sample.padded());
        if flaw.is_none() && sample.is_sound {
            return None;
        }
        let narrowed = self.regex.narrowed(&self.range());
        if search(&[&narrowed], &[target.impossible()]) != Outcome::Impossible {
            return None;
        }
        // The line break that ends a YAML block is the cause, even where it follows `$`.
        let flaw = flaw.filter(|_| sample.text.ends_with('\n') || search(&[&narrowed], &[]) != Outcome::Impossible);
        Some(flaw.map_or(Obstacle::Anchor, Obstacle::Needs))
    }
}

pub enum Obstacle {
    Needs(&'static Flaw),
    Anchor,
}

/// The text that the author of a pattern most likely had in mind. It costs far less than a search.
#[derive(Default)]
pub struct Sample {
    pub text: String,
    pub at_start: bool,
    pub at_end: bool,
    /// The pattern spells this text out, with no repeat or class.
    pub is_spelled: bool,
    /// The pattern is sure to match it.
    is_sound: bool,
}

impl Sample {
    /// Takes the alternatives that hold these bytes of the pattern, and elsewhere the first.
    pub fn through(regex: &Regex, via: &Range<usize>) -> Self {
        let mut sample = Self { is_spelled: true, is_sound: true, ..Self::default() };
        sample.add(regex.syntax(), via);
        sample
    }

    fn add(&mut self, node: &Node, via: &Range<usize>) {
        if self.text.len() >= MAX_SAMPLE_BYTES {
            self.is_sound = false;
            return;
        }
        match &node.kind {
            Kind::Char(set) => {
                let is_bare_dot = matches!(set, CharSet::Dot { .. });
                self.is_spelled &= is_bare_dot || node.as_char().is_some();
                self.push(if is_bare_dot { Some('.') } else { set.example() });
            }
            Kind::Look(Look::TextStart | Look::LineStart) => {
                self.at_start = true;
                self.is_sound &= self.text.is_empty();
            }
            Kind::Look(Look::TextEnd | Look::LineEnd) => self.at_end = true,
            Kind::Look(_) => self.is_sound = false,
            Kind::Sequence(items) => items.iter().for_each(|item| self.add(item, via)),
            Kind::Choice(options) => {
                if let Some(option) = options.iter().find(|option| option.covers(via)).or(options.first()) {
                    self.add(option, via);
                }
            }
            Kind::Repeat { node, min, max } => {
                self.is_spelled = false;
                match &node.kind {
                    Kind::Char(dot @ CharSet::Dot { .. }) if *max != Some(0) => {
                        (0..*min.max(&1)).for_each(|_| self.push(dot.example()));
                    }
                    _ => (0..*min).for_each(|_| self.add(node, via)),
                }
            }
        }
    }

    fn push(&mut self, c: Option<char>) {
        self.is_sound &= c.is_some() && !self.at_end;
        self.text.extend(c);
    }

    /// With a letter on each side that is not anchored.
    pub fn padded(&self) -> String {
        let pad = |anchored| if anchored { "" } else { "x" };
        [pad(self.at_start), &self.text, pad(self.at_end)].concat()
    }

    /// Whether it reads as one whole name, not as a prefix such as `release-`.
    pub fn is_name(&self) -> bool {
        let plain = char::is_alphanumeric;
        self.is_spelled && self.is_sound && self.text.starts_with(plain) && self.text.ends_with(plain)
    }
}

#[cfg(test)]
mod tests {
    use super::super::target::PATH;
    use super::*;

    fn dead(pattern: &str) -> Vec<String> {
        let regex = Regex::new(pattern).unwrap();
        let all = Alternative::top(&regex).flat_map(|top| [vec![top.clone()], top.inner()].concat());
        all.filter(|one| one.obstacle(&one.sample(), &PATH).is_some()).map(|one| one.text().into()).collect()
    }

    #[test]
    fn a_sample_of_a_huge_pattern_is_cut() {
        let sample = Sample::through(&Regex::new(&"a{1000}".repeat(100)).unwrap(), &(0..0));
        assert!(sample.text.len() == MAX_SAMPLE_BYTES && !sample.is_sound);
    }

    #[test]
    fn an_alternative_is_judged_in_its_context() {
        assert_eq!(dead("^(docs/|README)$"), ["docs/"]);
        assert_eq!(dead(r"a$b|\bc"), ["a$b"]);
        assert!(dead("(^|/)OWNERS$|^(/|[a-z])+$|^./a|.*^b").is_empty());
    }
}
