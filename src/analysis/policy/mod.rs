//! House rules: CEL expressions over the row of a job, a preset or another subject.
//!
//! The `cel` crate parses and evaluates. In between, an expression is checked against the row's types and rewritten,
//! so that unset fields read as empty, maps iterate in order and all work is counted.

mod blame;
mod builtins;
mod compile;
mod decimal;
mod names;
mod signatures;
mod subjects;
mod syntax;
#[cfg(test)]
mod tests;
mod types;
mod variables;

use std::collections::{BTreeMap, BTreeSet};

use cel::{ExecutionError, IdedExpr, Value};

pub use blame::Culprit;
pub use names::Global;
pub use subjects::Subject;
pub use variables::{Globals, Variables};

use crate::base::fault::Problem;
use crate::project::model::Subjects;
use crate::project::model::shape::Shape;

/// The stack that a thread needs to compile and evaluate the deepest expression allowed, in an unoptimised build.
pub const STACK_BYTES: usize = 64 << 20;

pub struct Expression {
    tree: IdedExpr,
    /// A value by which subjects are compared, and not a condition.
    is_key: bool,
    pub globals: BTreeSet<Global>,
}

#[derive(Debug, PartialEq)]
pub struct EvaluationError {
    pub cause: String,
    /// It used up its budget, and may do so for every subject.
    pub is_costly: bool,
}

pub struct Engine {
    constants: Shape,
    functions: cel::Context<'static, 'static>,
}

impl Engine {
    pub fn new(constants: &BTreeMap<String, serde_json::Value>) -> Self {
        // A server would otherwise keep every pattern that was ever typed.
        builtins::REGEXES.clear();
        Self { constants: Shape::of_values(constants), functions: builtins::context() }
    }

    pub fn compile(&self, text: &str, subjects: Subjects, is_key: bool) -> Result<Expression, Problem> {
        let (mut tree, positions) = syntax::parse(text)?;
        let globals = compile::expression(&mut tree, &positions, subjects, &self.constants, is_key)?;
        Ok(Expression { tree, is_key, globals })
    }

    pub fn holds(&self, condition: &Expression, variables: &Variables<'_>) -> Result<bool, EvaluationError> {
        match self.evaluate(condition, variables)? {
            Value::Bool(holds) => Ok(holds),
            _ => Err(EvaluationError { cause: "its value is not `true` or `false`".to_owned(), is_costly: false }),
        }
    }

    /// The value as text, which is the same for equal values.
    pub fn key(&self, key: &Expression, variables: &Variables<'_>) -> Result<String, EvaluationError> {
        self.evaluate(key, variables).map(|value| spelling(&value))
    }

    fn evaluate(&self, expression: &Expression, variables: &Variables<'_>) -> Result<Value, EvaluationError> {
        let result = builtins::with_budget(|| self.scope(variables).resolve(&expression.tree));
        let result = result.map_err(|cause| EvaluationError { cause, is_costly: true })?;
        result.map_err(|error| EvaluationError { cause: describe(error), is_costly: false })
    }

    /// The part of the subject that makes a condition false, or that is the last in a key.
    pub fn culprit(&self, expression: &Expression, variables: &Variables<'_>) -> Culprit {
        let (tree, scope) = (&expression.tree, self.scope(variables));
        let suspects = builtins::with_budget(|| match expression.is_key {
            true => blame::mentioned(tree, &scope, &[]).into_iter().rev().collect(),
            false => blame::suspects(tree, false, &scope, &[]),
        });
        Culprit::among(&suspects.unwrap_or_default(), variables.subject, variables.globals.project)
    }

    fn scope<'a>(&'a self, variables: &'a Variables<'_>) -> cel::Context<'a, 'a> {
        let functions: &cel::Context<'a, 'a> = &self.functions;
        let mut scope = functions.new_inner_scope();
        scope.set_variable_resolver(variables);
        scope
    }
}

fn describe(error: ExecutionError) -> String {
    match error {
        ExecutionError::FunctionError { function, message } => {
            format!("`{}` fails: {message}", function.trim_start_matches('@'))
        }
        ExecutionError::IndexOutOfBounds(_) => "a list has no item at this index".to_owned(),
        ExecutionError::DivisionByZero(_) | ExecutionError::RemainderByZero(_) => "it divides by zero".to_owned(),
        ExecutionError::Overflow(..) => "a number overflows".to_owned(),
        ExecutionError::DuplicateKey(_) => "a map has a duplicate key".to_owned(),
        ExecutionError::NoSuchOverload(error) => error.to_string(),
        // The crate's other messages print whole values, maps in no fixed order.
        _ => "a value has the wrong type".to_owned(),
    }
}

fn spelling(value: &Value) -> String {
    match value {
        Value::List(items) => format!("[{}]", Vec::from_iter(items.iter().map(spelling)).join(", ")),
        Value::Map(map) => {
            let entries = BTreeSet::from_iter(map.map.iter().map(|(key, value)| format!("{key}: {}", spelling(value))));
            format!("{{{}}}", Vec::from_iter(entries).join(", "))
        }
        Value::String(text) => format!("{text:?}"),
        Value::Int(number) => number.to_string(),
        Value::Float(number) => number.to_string(),
        Value::Bool(value) => value.to_string(),
        other => format!("{other:?}"),
    }
}
