//! Runs a template on partly known data.
//!
//! Every branch is walked, and each fault is noted with how surely execution gets there. On fully known data the
//! faults that are always reached are exactly Go's; on unknown data the walk is a type check.

use std::collections::BTreeMap;
use std::mem;
use std::ops::Range;

use super::ast::{Body, Name, Node, Pipeline, Template};
use super::types::{Kind, Type};
use super::value::{Data, Known, Value};
use crate::base::fault::Problem;
use crate::base::words::closest;

/// Past this many actions, loops are walked once and `template` calls are not followed.
const MAX_STEPS: usize = 20_000;
/// Bodies within each other, through `template` calls. Recursion that gets this deep is taken to be endless.
const MAX_DEPTH: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Never,
    Maybe,
    Always,
}

impl Reach {
    /// Of the code under a condition.
    pub(super) fn when(truth: Option<bool>) -> Self {
        truth.map_or(Self::Maybe, |truth| if truth { Self::Always } else { Self::Never })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Fails whatever the data holds.
    Invalid,
    /// Fails because the named part of this data is nil or too short.
    Absent(String),
    /// Runs, but cannot do what it seems to.
    Pointless,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub problem: Problem,
    pub cause: Cause,
    pub reach: Reach,
}

impl Failure {
    pub fn stops_execution(&self) -> bool {
        self.reach == Reach::Always && self.cause != Cause::Pointless
    }
}

impl Template<'_> {
    /// At most one fault for each place, in the order of the text.
    pub fn faults(&self, data: &Data) -> Vec<Failure> {
        let mut walk = Walk {
            template: self,
            data,
            reach: Reach::Always,
            variables: Vec::new(),
            calls: Vec::new(),
            depth: 0,
            steps: 0,
            faults: BTreeMap::new(),
        };
        walk.enter(self.name.as_bytes(), data.root());
        walk.faults.into_values().collect()
    }
}

/// How a body ends.
#[derive(Clone, Copy, PartialEq)]
enum Flow {
    Next,
    Break,
    Continue,
    /// It may or may not have left the turn of the loop.
    Unsure,
}

pub struct Walk<'w> {
    template: &'w Template<'w>,
    pub data: &'w Data,
    pub reach: Reach,
    pub variables: Vec<(&'w str, Value)>,
    calls: Vec<&'w [u8]>,
    depth: usize,
    steps: usize,
    faults: BTreeMap<(usize, usize), Failure>,
}

impl<'w> Walk<'w> {
    pub fn source(&self, range: &Range<usize>) -> &'w str {
        &self.template.text[range.clone()]
    }

    /// Returns a value that causes no further fault.
    pub fn note(&mut self, cause: Cause, problem: Problem) -> Value {
        let fault = Failure { problem, cause, reach: self.reach };
        let place = (fault.problem.range.start, fault.problem.range.end);
        let weight = |fault: &Failure| (fault.stops_execution(), fault.cause == Cause::Invalid, fault.reach);
        if self.faults.get(&place).is_none_or(|earlier| weight(earlier) < weight(&fault)) {
            self.faults.insert(place, fault);
        }
        Value::unknown()
    }

    pub fn invalid(&mut self, range: &Range<usize>, message: String) -> Value {
        self.note(Cause::Invalid, Problem::new(range.clone(), message))
    }

    /// Notes that `value` is in a `state`, such as "is nil", that makes the code at `range` fail.
    pub fn absent(&mut self, value: &Value, range: &Range<usize>, state: &str) -> Value {
        // Off the sure path, a guard may be what keeps execution away.
        if self.reach != Reach::Always {
            return Value::unknown();
        }
        let subject = value.path.as_deref().unwrap_or(self.source(range));
        self.note(Cause::Absent(subject.into()), Problem::new(range.clone(), format!("`{subject}` {state}")))
    }

    pub fn within<T>(&mut self, reach: Reach, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.reach;
        self.reach = outer.min(reach);
        let result = walk(self);
        self.reach = outer;
        result
    }

    /// Forgets a type that holds only on the sure path, once off it.
    pub fn settle(&self, value: Value) -> Value {
        if value.type_varies && self.reach != Reach::Always { Value::unknown() } else { value }
    }

    fn enter(&mut self, name: &'w [u8], dot: Value) {
        let Some(body) = self.template.bodies.get(name) else { return };
        let outer = mem::take(&mut self.variables);
        self.declare("$", dot.clone());
        self.calls.push(name);
        self.body(body, &dot);
        self.calls.pop();
        self.variables = outer;
    }

    fn body(&mut self, body: &'w Body, dot: &Value) -> Flow {
        let outer_variables = self.variables.len();
        let mut flow = Flow::Next;
        self.depth += 1;
        for node in &body.nodes {
            self.steps += 1;
            let reach = match flow {
                Flow::Next => Reach::Always,
                Flow::Unsure => Reach::Maybe,
                Flow::Break | Flow::Continue => Reach::Never,
            };
            let after = self.within(reach, |walk| walk.node(node, dot));
            if flow == Flow::Next {
                flow = after;
            }
        }
        self.depth -= 1;
        self.variables.truncate(outer_variables);
        flow
    }

    fn node(&mut self, node: &'w Node, dot: &Value) -> Flow {
        match node {
            Node::Action(pipeline) => drop(self.pipeline(pipeline, dot)),
            Node::Call { name, range, argument } => self.call_template(name, range, argument.as_ref(), dot),
            Node::Choice { moves_dot, arms, otherwise } => return self.choice(*moves_dot, arms, otherwise, dot),
            Node::Loop { over, body, otherwise } => return self.range(over, body, otherwise, dot),
            Node::Break => return Flow::Break,
            Node::Continue => return Flow::Continue,
        }
        Flow::Next
    }

    fn choice(&mut self, moves_dot: bool, arms: &'w [(Pipeline, Body)], otherwise: &'w Body, dot: &Value) -> Flow {
        let outer_variables = self.variables.len();
        let mut remaining = Reach::Always;
        let mut flows = Vec::new();
        for (condition, body) in arms {
            let value = self.within(remaining, |walk| walk.pipeline(condition, dot));
            let taken = remaining.min(Reach::when(value.truth()));
            remaining = remaining.min(Reach::when(value.truth().map(|truth| !truth)));
            flows.push((taken, self.within(taken, |walk| walk.body(body, if moves_dot { &value } else { dot }))));
        }
        flows.push((remaining, self.within(remaining, |walk| walk.body(otherwise, dot))));
        self.variables.truncate(outer_variables);
        let possible = flows.into_iter().filter(|(reach, _)| *reach != Reach::Never).map(|(_, flow)| flow);
        possible.reduce(|one, other| if one == other { one } else { Flow::Unsure }).unwrap_or(Flow::Next)
    }

    fn range(&mut self, over: &'w Pipeline, body: &'w Body, otherwise: &'w Body, dot: &Value) -> Flow {
        let outer_variables = self.variables.len();
        let whole = self.pipeline(over, dot);
        let whole = self.iterable(over, &whole);
        let count = match whole.ty.kind() {
            Kind::Int => whole.as_int().map(|count| usize::try_from(count).unwrap_or(0)),
            _ => whole.length(),
        };
        let sure_turns = count.unwrap_or(usize::from(whole.known == Known::Set && whole.ty.kind() != Kind::Int));
        let (mut done, mut flow) = (0, Flow::Next);
        while done < sure_turns && matches!(flow, Flow::Next | Flow::Continue) && self.is_thorough() {
            flow = self.turn(over, body, &whole, i64::try_from(done).ok());
            done += 1;
        }
        // One more turn represents all the rest, or type-checks a body that never runs.
        if flow != Flow::Break && count != Some(done) {
            self.within(Reach::Maybe, |walk| walk.turn(over, body, &whole, None));
        } else if done == 0 {
            self.within(Reach::Never, |walk| walk.turn(over, body, &whole, None));
        }
        let empty = Reach::when(if sure_turns > 0 { Some(false) } else { count.map(|_| true) });
        let flow = self.within(empty, |walk| walk.body(otherwise, dot));
        self.variables.truncate(outer_variables);
        match (empty, flow) {
            // In Go a `break` in the `else` of a loop ends only that loop.
            (Reach::Never, _) | (_, Flow::Next | Flow::Break) => Flow::Next,
            (Reach::Always, flow) => flow,
            (Reach::Maybe, _) => Flow::Unsure,
        }
    }

    fn is_thorough(&self) -> bool {
        self.reach == Reach::Always && self.steps < MAX_STEPS
    }

    fn iterable(&mut self, over: &Pipeline, value: &Value) -> Value {
        let target = value.target();
        let source = self.source(&over.range);
        match target.ty.kind() {
            Kind::Int if over.variables.len() > 1 => {
                self.invalid(&over.range, format!("`{source}` is a number, so `range` gives one variable"))
            }
            Kind::Bool | Kind::Float | Kind::Complex | Kind::Text | Kind::Struct => {
                self.invalid(&over.range, format!("`range` cannot loop over `{source}`, which is a {}", value.ty))
            }
            _ if value.is_nil_pointer() => self.absent(value, &over.range, "is nil"),
            _ => target,
        }
    }

    fn turn(&mut self, over: &'w Pipeline, body: &'w Body, whole: &Value, position: Option<i64>) -> Flow {
        self.steps += 1;
        let whole = self.settle(whole.clone());
        let (key, element) = match whole.ty.kind() {
            Kind::Int => (Value::unknown(), whole.part(whole.ty, Value::int(position).known)),
            Kind::List(element) => {
                (Value::int(position), Value { addressable: true, ..whole.part(element, Known::Nothing) })
            }
            Kind::Map(element) => (Value::of(Type::STRING), whole.part(element, Known::Nothing)),
            _ => (Value::unknown(), Value::unknown()),
        };
        let outer_variables = self.variables.len();
        let values = [key, element.clone()].into_iter().skip(2usize.saturating_sub(over.variables.len()));
        for (variable, value) in over.variables.iter().zip(values) {
            self.bind(variable, over.assigns, value);
        }
        let flow = self.body(body, &element);
        self.variables.truncate(outer_variables);
        flow
    }

    fn call_template(&mut self, name: &'w [u8], range: &Range<usize>, argument: Option<&'w Pipeline>, dot: &Value) {
        let argument = argument.map_or_else(Value::nothing, |pipeline| self.pipeline(pipeline, dot));
        let shown = String::from_utf8_lossy(name);
        let is_recursive = self.calls.contains(&name);
        if !self.template.bodies.contains_key(name) {
            let defined = self.template.bodies.keys().filter_map(|name| str::from_utf8(name).ok());
            let help = closest(&shown, defined).map(|name| format!("did you mean `{name}`?"));
            let message = format!("the template `{shown}` is not defined");
            self.note(Cause::Invalid, Problem { range: range.clone(), message, help });
        } else if is_recursive && self.reach == Reach::Always && self.depth >= MAX_DEPTH {
            self.invalid(range, format!("the template `{shown}` calls itself endlessly"));
            self.steps = MAX_STEPS;
        } else if self.steps < MAX_STEPS && self.depth < MAX_DEPTH && (!is_recursive || self.reach == Reach::Always) {
            self.enter(name, argument);
        }
    }

    pub fn bind(&mut self, variable: &'w Name, assigns: bool, value: Value) {
        if !assigns {
            return self.declare(variable.text, value);
        }
        let reach = self.reach;
        let Some(slot) = self.variable(variable) else { return };
        match reach {
            Reach::Always => *slot = Value { type_varies: true, ..value },
            Reach::Maybe => *slot = Value::unknown(),
            Reach::Never => {}
        }
    }

    fn declare(&mut self, name: &'w str, mut value: Value) {
        value.type_varies |= self.template.reassigned.contains(name);
        self.variables.push((name, value));
    }

    /// The parser is more lenient than this: it takes `$x = 1` for a declaration, and lets an `else` see into its `if`.
    pub fn variable(&mut self, variable: &Name) -> Option<&mut Value> {
        let position = self.variables.iter().rposition(|(name, _)| *name == variable.text);
        if position.is_none() {
            let problem = Problem::new(variable.range.clone(), format!("`{}` has no value here", variable.text));
            self.note(Cause::Invalid, problem.help("declare it with `:=` first, in this block or one around it"));
        }
        Some(&mut self.variables.get_mut(position?)?.1)
    }
}
