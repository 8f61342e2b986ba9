//! House rules: CEL expressions over the row of a job.
//!
//! The `cel` crate parses and evaluates. In between, an expression is checked against the row's types and rewritten,
//! so that unset fields read as empty, maps iterate in order and all work is counted.

mod blame;
mod builtins;
mod compile;
mod signatures;
mod syntax;
#[cfg(test)]
mod tests;
mod types;
mod variables;

use cel::{ExecutionError, IdedExpr, Value};

pub use blame::Culprit;
pub use variables::Variables;

use crate::base::fault::Problem;
use crate::project::model::shape::Shape;
use crate::project::resolve::JobRow;

/// The stack that a thread needs to compile and evaluate the deepest expression allowed, in an unoptimised build.
pub const STACK_BYTES: usize = 64 << 20;

/// A compiled expression that is true or false of a job.
pub struct Condition(IdedExpr);

#[derive(Debug, PartialEq)]
pub struct EvaluationError {
    pub cause: String,
    /// It used up its budget, and may do so for every job.
    pub is_costly: bool,
}

pub struct Engine {
    row: Shape,
    functions: cel::Context<'static, 'static>,
}

impl Engine {
    pub fn new() -> Self {
        // A server would otherwise keep every pattern that was ever typed.
        builtins::REGEXES.clear();
        Self { row: Shape::of::<JobRow<'_>>(), functions: builtins::context() }
    }

    pub fn compile(&self, text: &str) -> Result<Condition, Problem> {
        let (mut tree, positions) = syntax::parse(text)?;
        compile::condition(&mut tree, &positions, &self.row)?;
        Ok(Condition(tree))
    }

    pub fn holds(&self, condition: &Condition, variables: &Variables<'_>) -> Result<bool, EvaluationError> {
        let failure = |cause| EvaluationError { cause, is_costly: false };
        match builtins::with_budget(|| self.scope(variables).resolve(&condition.0)) {
            Ok(Ok(Value::Bool(holds))) => Ok(holds),
            Ok(Ok(_)) => Err(failure("its value is not `true` or `false`".to_owned())),
            Ok(Err(error)) => Err(failure(describe(error))),
            Err(cause) => Err(EvaluationError { cause, is_costly: true }),
        }
    }

    /// The part of the job that makes a condition false.
    pub fn culprit(&self, condition: &Condition, variables: &Variables<'_>) -> Culprit {
        let suspects = builtins::with_budget(|| blame::suspects(&condition.0, false, &self.scope(variables), &[]));
        Culprit::among(&suspects.unwrap_or_default(), variables.job)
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
