//! Builds a pattern's tree from its tokens, within Go's limits.

use std::mem;

use super::scan::{Flags, Scanner, Token};
use super::syntax::{CharSet, Kind, Node};
use crate::base::fault::Problem;

/// Repeat counts, multiplied where they nest.
const MAX_REPEAT: usize = 1000;
/// Levels of the tree, which bounds every recursion over it.
const MAX_HEIGHT: usize = 1000;
/// States of the automaton.
const MAX_STATES: usize = (128 << 20) / 40;
/// Ranges of all character classes together.
const MAX_RANGES: usize = (128 << 20) / 8;

/// What a node uses of the limits.
#[derive(Clone, Copy, Default)]
struct Cost {
    repeat: usize,
    height: usize,
    states: usize,
}

type Costed = (Node, Cost);

/// An open parenthesis, or the whole pattern.
#[derive(Default)]
struct Group {
    start: usize,
    captures: bool,
    outer_flags: Flags,
    options: Vec<Costed>,
    items: Vec<Costed>,
}

impl Group {
    fn end_option(&mut self, end: usize) {
        let items = mem::take(&mut self.items);
        self.options.push(join(items, Kind::Sequence, end));
    }

    fn finish(mut self, end: usize) -> Costed {
        self.end_option(end);
        let forks = self.options.len() - 1;
        let (node, mut cost) = join(self.options, Kind::Choice, end);
        cost.states += forks + 2 * usize::from(self.captures);
        cost.height += usize::from(self.captures);
        (node, cost)
    }
}

fn join(parts: Vec<Costed>, kind: fn(Vec<Node>) -> Kind, end: usize) -> Costed {
    let parts = match <[Costed; 1]>::try_from(parts) {
        Ok([only]) => return only,
        Err(parts) => parts,
    };
    let start = parts.first().map_or(end, |(node, _)| node.range.start);
    let cost = parts.iter().fold(Cost::default(), |all, (_, part)| Cost {
        repeat: all.repeat.max(part.repeat),
        height: all.height.max(part.height),
        states: all.states + part.states,
    });
    // Collecting would keep the larger buffer of the parts.
    let mut nodes = Vec::with_capacity(parts.len());
    nodes.extend(parts.into_iter().map(|(node, _)| node));
    let node = Node { kind: kind(nodes), range: start..end };
    (node, Cost { repeat: cost.repeat.max(1), height: cost.height + 1, states: cost.states.max(1) })
}

pub fn parse(pattern: &str) -> Result<Node, Problem> {
    let mut scanner = Scanner::new(pattern);
    let (mut group, mut outer_groups) = (Group::default(), Vec::new());
    let (mut last_repeat, mut ranges) = (None, 0);
    let within_limits = |(node, cost): Costed, ranges: usize| {
        let message = match cost {
            Cost { height, .. } if height > MAX_HEIGHT => "it is nested too deeply for Go",
            Cost { states, .. } if states > MAX_STATES || ranges > MAX_RANGES => "it is too large for Go",
            _ => return Ok((node, cost)),
        };
        Err(Problem::new(0..pattern.len(), message))
    };
    loop {
        let start = scanner.offset();
        let Some(token) = scanner.token()? else { break };
        let range = start..scanner.offset();
        let leaf = |kind| (Node { kind, range: range.clone() }, Cost { repeat: 1, height: 1, states: 1 });
        let repeat_before = mem::replace(&mut last_repeat, matches!(token, Token::Repeat { .. }).then_some(start));
        let part = match token {
            Token::Char(set) => {
                if let CharSet::Class(class) = &set {
                    ranges += class.ranges().len();
                }
                leaf(Kind::Char(set))
            }
            Token::Look(look) => leaf(Kind::Look(look)),
            Token::Repeat { min, max } => {
                if let Some(before) = repeat_before {
                    return Err(scanner.error(before, "repeats something that is already repeated"));
                }
                repeat(group.items.pop(), min, max, range.end).map_err(|problem| scanner.error(start, problem))?
            }
            Token::Close => {
                let outer = outer_groups.pop().ok_or_else(|| scanner.error(start, "has no matching `(`"))?;
                let inner = mem::replace(&mut group, outer);
                scanner.flags = inner.outer_flags;
                let range = inner.start..range.end;
                let (node, cost) = inner.finish(start);
                (Node { range, ..node }, cost)
            }
            Token::Open { captures, outer_flags } => {
                outer_groups.push(mem::replace(&mut group, Group { start, captures, outer_flags, ..Group::default() }));
                continue;
            }
            Token::Bar => {
                group.end_option(start);
                continue;
            }
            Token::Mode => continue,
        };
        group.items.push(within_limits(part, ranges)?);
    }
    if !outer_groups.is_empty() {
        return Err(Problem::new(group.start..group.start + 1, "`(` is never closed"));
    }
    within_limits(group.finish(pattern.len()), ranges).map(|(node, _)| node)
}

fn repeat(operand: Option<Costed>, min: usize, max: Option<usize>, end: usize) -> Result<Costed, &'static str> {
    let (node, cost) = operand.ok_or("has nothing before it to repeat")?;
    let copies = max.unwrap_or(min.max(1));
    if copies < min {
        return Err("has a minimum above its maximum");
    }
    let repeat = cost.repeat.saturating_mul(copies).max(1);
    if repeat > MAX_REPEAT {
        return Err("makes more than 1000 repeats, the most that Go allows");
    }
    let forks = max.map_or(1, |max| max - min);
    let cost = Cost { repeat, height: cost.height + 1, states: (cost.states * copies + forks).max(1) };
    let range = node.range.start..end;
    Ok((Node { kind: Kind::Repeat { node: Box::new(node), min, max }, range }, cost))
}
