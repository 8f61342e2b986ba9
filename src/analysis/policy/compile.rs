//! Checks the names and types of an expression, and rewrites it to call our built-ins.

use std::collections::BTreeSet;
use std::mem;

use cel::IdedExpr;
use cel::common::ast::{
    CallExpr, ComprehensionExpr, EntryExpr, Expr, LiteralValue, MapExpr, SelectExpr, operators as op,
};

use super::builtins::{self, GET, OVER, SPEND};
use super::names::{self, GLOBALS, Global};
use super::signatures::{self, Signature};
use super::syntax::Positions;
use super::types::Type;

use crate::base::fault::Problem;
use crate::base::words::{closest, quoted, some_of};
use crate::project::model::Subjects;
use crate::project::model::shape::Shape;

const MAX_DEPTH: usize = 128;

type Checked<'a> = Result<Type<'a>, Problem>;

struct Compiler<'a> {
    positions: &'a Positions,
    functions: Vec<Signature<'a>>,
    /// The innermost last.
    variables: Vec<(String, Type<'a>)>,
    depth: usize,
    constants: &'a Shape,
    globals_read: BTreeSet<Global>,
}

/// Returns the globals that it reads. A key may have any type; anything else must be a condition.
pub fn expression(
    tree: &mut IdedExpr,
    positions: &Positions,
    subjects: Subjects,
    constants: &Shape,
    is_key: bool,
) -> Result<BTreeSet<Global>, Problem> {
    let texts: &[&str] = if subjects == Subjects::Jobs { &["kind", "repo", "file"] } else { &["file"] };
    let mut variables = Vec::from_iter(texts.iter().map(|name| (name.to_string(), Type::Text)));
    variables.extend(names::layout(subjects).map(|layout| (names::variable(subjects).to_owned(), Type::of(layout))));
    let functions = signatures::functions(names::layout(Subjects::Jobs).map_or(Type::Any, Type::of));
    let mut compiler = Compiler { positions, functions, variables, depth: 0, constants, globals_read: BTreeSet::new() };
    match compiler.expression(tree)? {
        of if is_key || matches!(of, Type::Bool | Type::Any) => Ok(compiler.globals_read),
        other => Err(Problem::new(
            positions.whole(),
            format!("this evaluates to a value of type `{other}`, not `true` or `false`"),
        )
        .help("compare it with something, or test for a field with `has(...)`")),
    }
}

impl<'a> Compiler<'a> {
    fn expression(&mut self, node: &mut IdedExpr) -> Checked<'a> {
        if self.depth == MAX_DEPTH {
            return Err(Problem::new(self.positions.whole(), "the expression is nested too deeply"));
        }
        self.depth += 1;
        let checked = self.part(node);
        self.depth -= 1;
        checked
    }

    fn part(&mut self, node: &mut IdedExpr) -> Checked<'a> {
        let id = node.id;
        match &mut node.expr {
            Expr::Literal(LiteralValue::Boolean(_)) => Ok(Type::Bool),
            Expr::Literal(LiteralValue::Int(_)) => Ok(Type::Int),
            Expr::Literal(LiteralValue::Double(_)) => Ok(Type::Double),
            Expr::Literal(LiteralValue::String(_)) => Ok(Type::Text),
            Expr::Literal(LiteralValue::Null) => Err(self
                .problem(id, "no field is ever `null`")
                .help("an unset field is empty; test for it with `has(...)`")),
            Expr::Literal(_) | Expr::Struct(_) | Expr::Unspecified => {
                Err(self.problem(id, "policies have no bytes, unsigned integers or messages"))
            }
            Expr::Ident(name) => self.variable(id, name),
            Expr::List(list) => self.elements(&mut list.elements).map(Type::list),
            Expr::Map(map) => self.map(map),
            Expr::Comprehension(comprehension) => self.comprehension(id, comprehension),
            Expr::Select(select) => {
                let of = self.field(select)?;
                if select.test {
                    unset_as_container(&mut select.operand);
                    return Ok(Type::Bool);
                }
                let SelectExpr { operand, field, .. } = mem::take(select);
                let key = Expr::Literal(LiteralValue::String(field.into()));
                node.expr = call(GET, vec![*operand, bare(key), bare(of.empty())]);
                Ok(of)
            }
            Expr::Call(call) if symbol(&call.func_name).is_some() => {
                let of = self.operator(id, call)?;
                if let (Type::Double, Some(own)) = (&of, builtins::own_name(&call.func_name)) {
                    call.func_name = own.to_owned();
                }
                // The crate appends to a macro's result in place, if it still finds the shape that it made.
                if call.func_name == op::ADD && !call.args.first().is_some_and(is_accumulator) {
                    wrap(SPEND, node);
                }
                Ok(of)
            }
            Expr::Call(call) => self.function(id, call),
        }
    }

    fn problem(&self, id: u64, message: impl Into<String>) -> Problem {
        Problem::new(self.positions.token(id), message)
    }

    fn variable(&mut self, id: u64, name: &str) -> Checked<'a> {
        let find = |name: &str| self.variables.iter().rev().find(|(known, _)| known == name).map(|(_, of)| of);
        if let Some(of) = find(name) {
            return Ok(of.clone());
        }
        if let Some(global) = Global::named(name) {
            self.globals_read.insert(global);
            return match Type::of(global.layout(self.constants)) {
                Type::Any => Err(self.problem(id, "the project file has no `constants`")),
                of => Ok(of),
            };
        }
        let own = || self.variables.iter().map(|(known, _)| known.as_str()).filter(|known| !known.starts_with('@'));
        let holders = self.variables.iter().filter_map(|(known, of)| match of {
            Type::Object(layout) => Some((known.as_str(), *layout)),
            _ => None,
        });
        let holder = holders.chain([("constants", self.constants.root())]).find(|(_, it)| it.field(name).is_some());
        let help = match (holder, closest(name, own().chain(GLOBALS.map(|(known, _)| known)))) {
            (Some((holder, _)), _) => format!("did you mean `{holder}.{name}`?"),
            (_, Some(meant)) if !matches!(name, "job" | "dashboard" | "dashboard_group" | "test_group") => {
                format!("did you mean `{meant}`?")
            }
            _ => format!("with this `for`, a policy has {}; a string needs quotes", quoted(own())),
        };
        Err(self.problem(id, format!("there is no variable `{name}`")).help(help))
    }

    fn field(&mut self, select: &mut SelectExpr) -> Checked<'a> {
        let (name, operand_id) = (select.field.as_str(), select.operand.id);
        let holder = self.expression(&mut select.operand)?;
        let problem = |message: String| Problem::new(self.positions.field(operand_id, name), message);
        match holder {
            Type::Any => Ok(Type::Any),
            Type::Map(values) => Ok(*values),
            Type::Object(layout) => {
                if let Some((_, field)) = layout.fields().find(|(known, _)| *known == name) {
                    return Ok(Type::of(field));
                }
                let help = match closest(name, layout.fields().map(|(known, _)| known)) {
                    Some(meant) => format!("did you mean `{meant}`?"),
                    None => format!("it has {}", some_of(&Vec::from_iter(layout.fields().map(|(known, _)| known)))),
                };
                Err(problem(format!("there is no field `{name}` here")).help(help))
            }
            Type::List(_) => Err(problem(format!("a list has no field `{name}`"))
                .help(format!("iterate over its items, as in `.all(item, item.{name} ...)`"))),
            other => Err(problem(format!("a value of type `{other}` has no field `{name}`"))),
        }
    }

    /// The one type of the values in a literal.
    fn elements<'e>(&mut self, elements: impl IntoIterator<Item = &'e mut IdedExpr>) -> Checked<'a> {
        elements.into_iter().try_fold(Type::Any, |so_far, element| {
            let of = self.expression(element)?;
            let mixed =
                || self.problem(element.id, format!("a value of type `{of}` is mixed with values of type `{so_far}`"));
            let shared = so_far.shared(&of).ok_or_else(mixed)?;
            if !matches!(element.expr, Expr::Literal(_)) {
                wrap(SPEND, element);
            }
            Ok(shared)
        })
    }

    fn map(&mut self, map: &mut MapExpr) -> Checked<'a> {
        let mut values = Vec::new();
        for entry in &mut map.entries {
            let EntryExpr::MapEntry(entry) = &mut entry.expr else { continue };
            if !matches!(self.elements([&mut entry.key])?, Type::Text) {
                return Err(self.problem(entry.key.id, "the keys of a map must be strings"));
            }
            values.push(&mut entry.value);
        }
        self.elements(values).map(|values| Type::Map(Box::new(values)))
    }

    /// What `all`, `exists`, `exists_one`, `map` and `filter` expand to.
    fn comprehension(&mut self, id: u64, parts: &mut ComprehensionExpr) -> Checked<'a> {
        let item = match self.expression(&mut parts.iter_range)? {
            Type::List(items) => *items,
            Type::Map(_) => Type::Text,
            Type::Any => {
                unset_as_container(&mut parts.iter_range);
                Type::Any
            }
            other => return Err(self.problem(id, format!("a value of type `{other}` has no items to iterate over"))),
        };
        wrap(OVER, &mut parts.iter_range);
        let outer = self.variables.len();
        let start = self.expression(&mut parts.accu_init)?;
        self.variables.extend([(parts.accu_var.clone(), start), (parts.iter_var.clone(), item)]);
        let accumulated = self.expression(&mut parts.loop_step)?;
        self.variables.push((parts.accu_var.clone(), accumulated));
        let result = self.expression(&mut parts.result);
        self.variables.truncate(outer);
        result
    }

    fn arguments(&mut self, arguments: &mut [IdedExpr]) -> Result<Vec<Type<'a>>, Problem> {
        arguments.iter_mut().map(|argument| self.expression(argument)).collect()
    }

    fn operator(&mut self, id: u64, call: &mut CallExpr) -> Checked<'a> {
        let types = self.arguments(&mut call.args)?;
        let name = call.func_name.as_str();
        let Some(of) = signatures::operator(name, &types) else {
            let message = match (call.args.iter().any(is_accumulator), types.as_slice()) {
                (true, [Type::Bool, body] | [body, _, _]) => {
                    format!("the condition has type `{body}`, not `true` or `false`")
                }
                _ => format!("`{}` does not apply to {}", symbol(name).unwrap_or(name), listed(&types)),
            };
            let help = signatures::operator_advice(name, &types).map(str::to_owned);
            return Err(Problem { help, ..self.problem(id, message) });
        };
        if let (op::IN, [_, holder], [_, Type::Any]) = (name, call.args.as_mut_slice(), types.as_slice()) {
            unset_as_container(holder);
        }
        match (name, call.args.as_slice(), types.as_slice()) {
            (op::EQUALS | op::NOT_EQUALS | op::IN, [a, b], _) => self.job_types(a, b).and(self.job_types(b, a))?,
            (op::INDEX, _, [Type::Map(_), _] | [Type::Any, Type::Text]) => {
                call.func_name = GET.to_owned();
                call.args.push(bare(of.empty()));
            }
            _ => {}
        }
        Ok(of)
    }

    /// A misspelt type would select no job, and so pass them all.
    fn job_types(&self, variable: &IdedExpr, compared: &IdedExpr) -> Result<(), Problem> {
        let is_shadowed = self.variables.iter().filter(|(name, _)| name == "kind").count() > 1;
        if is_shadowed || !matches!(&variable.expr, Expr::Ident(name) if name == "kind") {
            return Ok(());
        }
        match &compared.expr {
            Expr::List(list) => list.elements.iter().try_for_each(|element| self.job_types(variable, element)),
            Expr::Literal(LiteralValue::String(kind))
                if !matches!(kind.inner(), "presubmit" | "postsubmit" | "periodic") =>
            {
                Err(self
                    .problem(compared.id, format!("`kind` is never `{}`", kind.inner()))
                    .help("it is `presubmit`, `postsubmit` or `periodic`"))
            }
            _ => Ok(()),
        }
    }

    fn function(&mut self, id: u64, call: &mut CallExpr) -> Checked<'a> {
        let name = call.func_name.clone();
        let at = self.positions.function(id, &name);
        if !self.functions.iter().any(|known| known.name == name) {
            let help = match closest(&name, self.functions.iter().map(|known| known.name)) {
                _ if matches!(&*name, "all" | "exists" | "exists_one" | "map" | "filter") => {
                    Some(format!("write `LIST.{name}(item, EXPRESSION)`"))
                }
                meant => meant.map(|meant| format!("did you mean `{meant}`?")),
            };
            return Err(Problem { help, ..Problem::new(at, format!("policies have no function `{name}`")) });
        }
        let is_method = call.target.is_some();
        call.args.splice(..0, call.target.take().map(|target| *target));
        let types = self.arguments(&mut call.args)?;
        let overloads = || self.functions.iter().filter(|known| known.name == name);
        let fits = |known: &&Signature<'a>| {
            known.is_method == is_method
                && known.parameters.len() == types.len()
                && known.parameters.iter().zip(&types).all(|(wanted, given)| wanted.shared(given).is_some())
        };
        let Some(signature) = overloads().find(fits) else {
            let usages: Vec<String> = overloads().map(Signature::usage).collect();
            return Err(Problem::new(at, format!("`{name}` cannot be called like this, with {}", listed(&types)))
                .help(format!("write {}", usages.join(" or "))));
        };
        if let Some(IdedExpr { id, expr: Expr::Literal(LiteralValue::String(text)) }) = call.args.last() {
            builtins::check_literal(&name, text.inner()).map_err(|cause| self.problem(*id, cause))?;
        }
        if name == "sum" {
            call.args.push(bare(signature.result.empty()));
        }
        match builtins::own_name(&name) {
            Some(own) => call.func_name = own.to_owned(),
            None if is_method => call.target = Some(Box::new(call.args.remove(0))),
            None => {}
        }
        Ok(signature.result.clone())
    }
}

/// An operator as it is written. The parser calls them `_==_`, `!_` and `@in`.
fn symbol(function: &str) -> Option<&str> {
    match function {
        op::INDEX => Some("[]"),
        op::CONDITIONAL => Some("? :"),
        _ if function.starts_with('@') => function.get(1..),
        _ => function.contains(|c| "=<>!&|+-*/%".contains(c)).then(|| function.trim_matches('_')),
    }
}

fn listed(types: &[Type<'_>]) -> String {
    let names: Vec<String> = types.iter().map(|of| format!("`{of}`")).collect();
    if names.is_empty() { "nothing".to_owned() } else { names.join(" and ") }
}

fn is_accumulator(node: &IdedExpr) -> bool {
    matches!(&node.expr, Expr::Ident(name) if name == "@result")
}

/// An unset field of unknown type reads as `''`, unless its use shows that it holds others.
fn unset_as_container(node: &mut IdedExpr) {
    if let Expr::Call(call) = &mut node.expr
        && let (GET, Some(empty)) = (call.func_name.as_str(), call.args.last_mut())
    {
        empty.expr = Expr::Map(MapExpr::default());
    }
}

fn bare(expr: Expr) -> IdedExpr {
    IdedExpr { id: 0, expr }
}

fn call(function: &str, args: Vec<IdedExpr>) -> Expr {
    Expr::Call(CallExpr { func_name: function.to_owned(), target: None, args })
}

fn wrap(function: &str, node: &mut IdedExpr) {
    node.expr = call(function, vec![bare(mem::take(&mut node.expr))]);
}
