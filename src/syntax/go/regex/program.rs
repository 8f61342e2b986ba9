//! A pattern as a nondeterministic automaton over characters.
//!
//! Most patterns meet only a few short texts, so this is made to be built in a microsecond, not to scan quickly.

use super::syntax::{CharSet, Kind, Look, Node, Side};

pub type StateId = usize;

const ACCEPT: StateId = 0;
/// How wide and how deep the options of a choice are merged.
const MOST_FORKS: usize = 32;

#[derive(Debug)]
enum State {
    Accept,
    Take(CharSet, StateId),
    Look(Look, StateId),
    Fork(StateId, StateId),
}

#[derive(Debug)]
pub struct Program {
    states: Vec<State>,
    start: StateId,
    /// A match can begin only at the start of the text.
    is_anchored: bool,
    /// A bit for each ASCII character that a match can start with. None if it can be empty.
    openers: Option<u128>,
}

impl Program {
    pub fn new(syntax: &Node) -> Self {
        let mut program = Self { states: vec![State::Accept], start: ACCEPT, is_anchored: false, openers: None };
        program.start = program.compile(syntax, ACCEPT);
        program.is_anchored = program.starts_with_anchor();
        program.openers = program.find_openers();
        program
    }

    /// A loop of forks, or a long run of them, counts as unanchored.
    fn starts_with_anchor(&self) -> bool {
        let mut pending = vec![self.start];
        for _ in 0..self.states.len() {
            match pending.pop().map(|id| &self.states[id]) {
                None => return true,
                Some(State::Look(Look::TextStart, _)) => {}
                Some(State::Fork(left, right)) => pending.extend([*left, *right]),
                Some(_) => return false,
            }
        }
        false
    }

    /// As if every condition on a position held.
    fn find_openers(&self) -> Option<u128> {
        let (mut pending, mut is_seen, mut openers) = (vec![self.start], vec![false; self.states.len()], 0);
        while let Some(id) = pending.pop() {
            match &self.states[id] {
                _ if std::mem::replace(&mut is_seen[id], true) => {}
                State::Accept => return None,
                State::Take(CharSet::One(only), _) => openers |= 1_u128.checked_shl((*only).into()).unwrap_or(0),
                State::Take(..) => openers = u128::MAX,
                State::Look(_, next) => pending.push(*next),
                State::Fork(left, right) => pending.extend([*left, *right]),
            }
        }
        Some(openers)
    }

    fn may_open_with(&self, c: char) -> bool {
        self.openers.is_none_or(|openers| !c.is_ascii() || openers >> u32::from(c) & 1 == 1)
    }

    fn add(&mut self, state: State) -> StateId {
        self.states.push(state);
        self.states.len() - 1
    }

    /// Adds the states that match `node` and then go on to `next`.
    fn compile(&mut self, node: &Node, next: StateId) -> StateId {
        match &node.kind {
            Kind::Char(set) => self.add(State::Take(set.clone(), next)),
            Kind::Look(look) => self.add(State::Look(*look, next)),
            Kind::Sequence(items) => items.iter().rev().fold(next, |next, item| self.compile(item, next)),
            Kind::Choice(options) => self.choice(options.iter().map(Node::items).collect(), next, 0),
            Kind::Repeat { node, min, max: Some(max) } => {
                let optional = (*min..*max).fold(next, |more, _| {
                    let entry = self.compile(node, more);
                    self.add(State::Fork(entry, next))
                });
                (0..*min).fold(optional, |next, _| self.compile(node, next))
            }
            Kind::Repeat { node, min, max: None } => {
                let again = self.add(State::Accept);
                let entry = self.compile(node, again);
                self.states[again] = State::Fork(entry, next);
                if *min == 0 { again } else { (1..*min).fold(entry, |next, _| self.compile(node, next)) }
            }
        }
    }

    /// Options that start alike share their states, so a list of hundreds of branches is matched like a tree.
    fn choice(&mut self, options: Vec<&[Node]>, next: StateId, depth: usize) -> StateId {
        let is_same = |a: &Node, b: &Node| matches!(a.kind, Kind::Char(_) | Kind::Look(_)) && a.kind == b.kind;
        let common = |a: &[Node], b: &[Node]| a.iter().zip(b).take_while(|(a, b)| is_same(a, b)).count();
        let mut groups: Vec<(usize, Vec<&[Node]>)> = Vec::new();
        for option in options {
            let mut open = groups.iter_mut().take(if depth < MOST_FORKS { MOST_FORKS } else { 0 });
            match open.find(|(_, group)| common(&group[0][..group[0].len().min(1)], option) > 0) {
                Some((shared, group)) => {
                    *shared = common(&group[0][..*shared], option);
                    group.push(option);
                }
                None => groups.push((option.len(), vec![option])),
            }
        }
        let mut entries = Vec::new();
        for (shared, group) in groups {
            let rests = Vec::from_iter(group.iter().map(|option| &option[shared..]));
            let after = if rests.len() == 1 { next } else { self.choice(rests, next, depth + 1) };
            entries.push(group[0][..shared].iter().rev().fold(after, |next, item| self.compile(item, next)));
        }
        entries.into_iter().reduce(|left, right| self.add(State::Fork(left, right))).unwrap_or(next)
    }

    pub fn is_match(&self, text: &str) -> bool {
        let mut starts = text.chars().take(if self.is_anchored { 1 } else { usize::MAX });
        if self.openers.is_some() && !starts.any(|c| self.may_open_with(c)) {
            return false;
        }
        let mut stepper = Stepper::new(self);
        let (mut live, mut before) = (Vec::new(), Side::Edge);
        for c in text.chars() {
            if live.is_empty() && !self.may_open_with(c) {
                before = Side::of(c);
                continue;
            }
            if stepper.settle(&live, before, Side::of(c)) {
                return true;
            }
            live.clear();
            live.extend(stepper.take(c));
            if live.is_empty() && self.is_anchored {
                return false;
            }
            before = Side::of(c);
        }
        stepper.settle(&live, before, Side::Edge)
    }
}

/// Moves a set of live states over one position of a text at a time.
pub struct Stepper<'a> {
    program: &'a Program,
    visited_in_round: Vec<usize>,
    round: usize,
    visited: usize,
    pending: Vec<StateId>,
    waiting: Vec<(&'a CharSet, StateId)>,
}

impl<'a> Stepper<'a> {
    pub fn new(program: &'a Program) -> Self {
        let visited_in_round = vec![0; program.states.len()];
        Self { program, visited_in_round, round: 0, visited: 0, pending: Vec::new(), waiting: Vec::new() }
    }

    /// Makes every move that takes no character, and says whether a match ends here. One may start anywhere.
    pub fn settle(&mut self, live: &[StateId], before: Side, after: Side) -> bool {
        self.round += 1;
        self.visited = 0;
        self.waiting.clear();
        self.pending.clear();
        self.pending.push(self.program.start);
        self.pending.extend_from_slice(live);
        while let Some(id) = self.pending.pop() {
            if std::mem::replace(&mut self.visited_in_round[id], self.round) == self.round {
                continue;
            }
            self.visited += 1;
            match &self.program.states[id] {
                State::Accept => return true,
                State::Take(set, next) => self.waiting.push((set, *next)),
                State::Look(look, next) => self.pending.extend(look.holds(before, after).then_some(*next)),
                State::Fork(left, right) => self.pending.extend([*left, *right]),
            }
        }
        false
    }

    /// How many states the last settling went through.
    pub fn visited(&self) -> usize {
        self.visited
    }

    /// What the settled states can take.
    pub fn waiting(&self) -> impl Iterator<Item = &CharSet> {
        self.waiting.iter().map(|(set, _)| *set)
    }

    /// The states that are live after the settled ones take `c`.
    pub fn take(&self, c: char) -> impl Iterator<Item = StateId> {
        self.waiting.iter().filter(move |(set, _)| set.contains(c)).map(|(_, next)| *next)
    }
}
