//! Looks for a text that some patterns match and others do not, by walking their automata together.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::Regex;
use super::program::{StateId, Stepper};
use super::syntax::{CharSet, Side};

/// Automaton states that one search may handle: some tens of milliseconds.
const MAX_WORK: usize = 2_000_000;
/// Represents any character in an example.
const FILLER: char = 'x';
/// Of characters that lead to the same place, an example shows the first of these.
const READABLE: &str = "xabcdefghijklmnopqrstuvwyz1234567890-/._ABCDEFGHIJKLMNOPQRSTUVWXYZ";

#[derive(Debug, PartialEq, Eq)]
pub enum Outcome {
    /// One of the shortest such texts.
    Example(String),
    Impossible,
    /// The search ran out of its budget, so nothing may be concluded.
    Undecided,
}

impl Outcome {
    pub fn example(self) -> Option<String> {
        match self {
            Self::Example(text) => Some(text),
            _ => None,
        }
    }
}

/// Emptiness, overlap and difference are all this one question.
pub fn search(all_of: &[&Regex], none_of: &[&Regex]) -> Outcome {
    let steppers = all_of.iter().chain(none_of).map(|regex| Stepper::new(regex.program())).collect();
    let fits = |text: &str| all_of.iter().all(|r| r.is_match(text)) && !none_of.iter().any(|r| r.is_match(text));
    match (Walk { steppers, wanted: all_of.len(), work: 0 }).run() {
        Outcome::Example(text) => Outcome::Example(restore_dots(text, fits)),
        other => other,
    }
}

/// Prefers `go.mod` to `goxmod`, as the author of a bare `.` mostly did.
fn restore_dots(mut text: String, fits: impl Fn(&str) -> bool) -> String {
    for index in 1..text.len().saturating_sub(1) {
        if text.as_bytes()[index] == FILLER as u8 {
            let dotted = format!("{}.{}", &text[..index], &text[index + 1..]);
            if fits(&dotted) {
                text = dotted;
            }
        }
    }
    text
}

/// Where all the automata are after some text.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Position {
    last: Side,
    /// The live states of each, or none once it has matched.
    live: Vec<Option<Vec<StateId>>>,
}

struct Walk<'a> {
    steppers: Vec<Stepper<'a>>,
    /// How many of the first automata must match. The others must not.
    wanted: usize,
    work: usize,
}

impl Walk<'_> {
    fn run(mut self) -> Outcome {
        let start = Position { last: Side::Edge, live: vec![Some(Vec::new()); self.steppers.len()] };
        let mut seen = FxHashSet::default();
        let mut queue = VecDeque::from([(start, String::new())]);
        while let Some((position, text)) = queue.pop_front() {
            if self.settle(&position, Side::Edge).is_some_and(|matched| !matched[..self.wanted].contains(&false)) {
                return Outcome::Example(text);
            }
            for side in [Side::Word, Side::Other, Side::Newline] {
                let Some(matched) = self.settle(&position, side) else { continue };
                for c in self.choices(&matched, side) {
                    let next = self.take(&matched, c);
                    self.work += text.len();
                    if self.work > MAX_WORK {
                        return Outcome::Undecided;
                    }
                    if !seen.contains(&next) {
                        seen.insert(next.clone());
                        queue.push_back((next, format!("{text}{c}")));
                    }
                }
            }
        }
        Outcome::Impossible
    }

    /// Which automata have matched when `next` follows, unless one has that must not.
    fn settle(&mut self, position: &Position, next: Side) -> Option<Vec<bool>> {
        let steppers = self.steppers.iter_mut().zip(&position.live);
        let matched: Vec<_> = steppers
            .map(|(stepper, live)| live.as_ref().is_none_or(|live| stepper.settle(live, position.last, next)))
            .collect();
        self.work += self.steppers.iter().map(Stepper::visited).sum::<usize>();
        (!matched[self.wanted..].contains(&true)).then_some(matched)
    }

    fn take(&mut self, matched: &[bool], c: char) -> Position {
        self.work += self.steppers.iter().map(Stepper::visited).sum::<usize>();
        let live = self.steppers.iter().zip(matched).map(|(stepper, matched)| {
            (!matched).then(|| {
                let mut live: Vec<_> = stepper.take(c).collect();
                live.sort_unstable();
                live.dedup();
                live
            })
        });
        Position { last: Side::of(c), live: live.collect() }
    }

    /// One character for each way on, the most readable first.
    fn choices(&self, matched: &[bool], side: Side) -> Vec<char> {
        let open = self.steppers.iter().zip(matched).filter(|(_, matched)| !**matched);
        let mut blocks = vec![ascii_of_side(side)];
        let mut beyond_ascii = vec!['\u{80}'];
        for set in open.flat_map(|(stepper, _)| stepper.waiting()) {
            let inside = ascii_of_set(set);
            for index in 0..blocks.len() {
                if blocks[index] & inside != 0 && blocks[index] & !inside != 0 {
                    blocks.push(blocks[index] & inside);
                    blocks[index] &= !inside;
                }
            }
            add_borders(set, &mut beyond_ascii);
        }
        let mut choices: Vec<_> = blocks.into_iter().filter_map(most_readable).collect();
        choices.sort_unstable();
        beyond_ascii.retain(|c| !c.is_ascii() && side == Side::Other);
        beyond_ascii.sort_unstable();
        beyond_ascii.dedup();
        choices.into_iter().map(|(_, c)| c).chain(beyond_ascii).collect()
    }
}

/// A set of ASCII characters, a bit for each.
type Ascii = u128;

const fn ascii_between(first: char, last: char) -> Ascii {
    Ascii::MAX.unbounded_shl(first as u32) & !Ascii::MAX.unbounded_shl(last as u32 + 1)
}

const NEWLINE: Ascii = ascii_between('\n', '\n');
const WORD: Ascii =
    ascii_between('0', '9') | ascii_between('A', 'Z') | ascii_between('_', '_') | ascii_between('a', 'z');

fn ascii_of_side(side: Side) -> Ascii {
    match side {
        Side::Edge => 0,
        Side::Newline => NEWLINE,
        Side::Word => WORD,
        Side::Other => !(NEWLINE | WORD),
    }
}

fn ascii_of_set(set: &CharSet) -> Ascii {
    match set {
        CharSet::One(c) => ascii_between(*c, *c),
        CharSet::Dot { newline: true } => Ascii::MAX,
        CharSet::Dot { newline: false } => !NEWLINE,
        CharSet::Class(class) => class.iter().fold(0, |all, range| all | ascii_between(range.start(), range.end())),
    }
}

/// Adds each character at which being in the set begins or ends.
fn add_borders(set: &CharSet, borders: &mut Vec<char>) {
    let mut add = |first: char, last: char| {
        if !last.is_ascii() {
            borders.push(first);
            borders.extend((last..=char::MAX).nth(1));
        }
    };
    match set {
        CharSet::One(c) => add(*c, *c),
        CharSet::Dot { .. } => {}
        CharSet::Class(class) => class.iter().for_each(|range| add(range.start(), range.end())),
    }
}

/// The best character of a set for an example, after its rank.
fn most_readable(set: Ascii) -> Option<(usize, char)> {
    let ranked = READABLE.bytes().chain(b' '..=0x7f).chain(0..b' ');
    ranked.enumerate().find(|(_, byte)| set >> byte & 1 == 1).map(|(rank, byte)| (rank, byte.into()))
}

impl CharSet {
    /// The member that an example would show.
    pub fn example(&self) -> Option<char> {
        match self {
            Self::One(c) => Some(*c),
            _ => most_readable(ascii_of_set(self)).map(|(_, c)| c),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn outcome(all_of: &[&str], none_of: &[&str]) -> Outcome {
        let parse = |patterns: &[&str]| patterns.iter().map(|pattern| Regex::new(pattern).unwrap()).collect::<Vec<_>>();
        search(&Vec::from_iter(&parse(all_of)), &Vec::from_iter(&parse(none_of)))
    }

    #[test]
    fn finds_a_short_readable_example() {
        let example = |all_of, none_of| outcome(all_of, none_of).example().unwrap();
        assert_eq!(example(&["release-1.1", r"^release-\d+.\d\d$"], &[]), "release-1.11");
        assert_eq!(example(&["^docs/.+"], &[r"\.md$"]), "docs/x");
        assert_eq!(example(&["^caf[é-ë]$"], &["é"]), "cafê");
        assert_eq!(example(&["(?m)a$(?s).^b"], &[]), "a\nb");
    }

    #[test]
    fn proves_that_there_is_none() {
        assert_eq!(outcome(&["a^b"], &[]), Outcome::Impossible);
        assert_eq!(outcome(&[r"a\bb"], &[]), Outcome::Impossible);
        assert_eq!(outcome(&["^main$", "^release-"], &[]), Outcome::Impossible);
        assert_eq!(outcome(&[r"^release-2\.0$"], &[r"release-\d+"]), Outcome::Impossible);
    }

    #[test]
    fn gives_up_on_an_explosion_of_states() {
        assert_eq!(outcome(&["a.{40}$"], &["a.{40}$"]), Outcome::Undecided);
    }

    const PATTERN: &str = r"(\^|\$|\\b|\||([ab./é]|\[\^a\]|\(a\|b/\))[*+?]?){0,5}";

    proptest! {
        #[test]
        fn agrees_with_matching(wanted in PATTERN, unwanted in PATTERN, texts in prop::collection::vec("[ab/é]{0,4}", 40)) {
            let (wanted, unwanted) = (Regex::new(&wanted).unwrap(), Regex::new(&unwanted).unwrap());
            let fits = |text: &str| wanted.is_match(text) && !unwanted.is_match(text);
            let shortest = texts.iter().filter(|text| fits(text)).map(|text| text.chars().count()).min();
            match search(&[&wanted], &[&unwanted]).example() {
                Some(text) => prop_assert!(fits(&text) && shortest.is_none_or(|length| text.chars().count() <= length)),
                None => prop_assert_eq!(shortest, None),
            }
        }
    }
}
