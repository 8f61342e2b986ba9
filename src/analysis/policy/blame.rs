//! Which field of a subject makes a condition false, and where that field is written.

use cel::common::ast::{CallExpr, ComprehensionExpr, Expr, operators as op};
use cel::common::types::CelList;
use cel::{Context, IdedExpr, Value};

use super::builtins::{GET, OVER, RUNS_ON, SPEND};
use super::names;
use super::subjects::Subject;
use crate::project::model::Subjects;
use crate::project::resolve::{Job, Project, descend};
use crate::syntax::yaml::Place;

/// A variable, and the keys and indexes from it down.
type Path = Vec<String>;
/// The variables of the enclosing loops, the innermost last, and the parts that they represent.
type Items<'a> = [(&'a str, Option<Path>)];

/// The fields to which an expression owes its `value`, the likeliest first.
pub fn suspects<'a>(node: &'a IdedExpr, value: bool, scope: &Context<'_, '_>, items: &Items<'a>) -> Vec<Path> {
    let gives = |node: &IdedExpr, value| scope.resolve(node) == Ok(Value::Bool(value));
    let decisive = match &node.expr {
        Expr::Comprehension(parts) => decisive_item(parts, value, scope, items),
        Expr::Call(call) => match (call.func_name.as_str(), call.args.as_slice(), value) {
            (op::LOGICAL_NOT, [operand], _) => Some(suspects(operand, !value, scope, items)),
            (op::CONDITIONAL, [test, yes, no], _) => {
                Some(suspects(if gives(test, true) { yes } else { no }, value, scope, items))
            }
            (op::LOGICAL_AND, [a, b], false) | (op::LOGICAL_OR, [a, b], true) => {
                Some(suspects(if gives(a, value) { a } else { b }, value, scope, items))
            }
            // In `!a || b`, the demand comes last.
            (op::LOGICAL_AND | op::LOGICAL_OR, [a, b], _) => {
                Some([suspects(b, value, scope, items), suspects(a, value, scope, items)].concat())
            }
            _ => None,
        },
        _ => None,
    };
    decisive.unwrap_or_else(|| mentioned(node, scope, items))
}

/// Looks into the item that makes `all` false or `exists` true.
fn decisive_item<'a>(
    parts: &'a ComprehensionExpr,
    value: bool,
    scope: &Context<'_, '_>,
    items: &Items<'a>,
) -> Option<Vec<Path>> {
    let Expr::Call(step) = &parts.loop_step.expr else { return None };
    let body = step.args.get(1).filter(|_| step.func_name == if value { op::LOGICAL_OR } else { op::LOGICAL_AND })?;
    let Expr::Call(over) = &parts.iter_range.expr else { return None };
    let is_map = matches!(scope.resolve(over.args.first()?), Ok(Value::Map(_)));
    let range = Value::resolve_val(&parts.iter_range, scope).ok()?;
    let mut inner = scope.new_inner_scope();
    let (index, item) = range.downcast_ref::<CelList>()?.inner().iter().enumerate().find(|(_, item)| {
        inner.add_variable_as_val(&parts.iter_var, item.clone_as_boxed());
        inner.resolve(body) == Ok(Value::Bool(value))
    })?;
    let step = if is_map { step_of(item.as_ref().try_into().ok()?)? } else { index.to_string() };
    let item_path = path(&parts.iter_range, scope, items).map(|range| then(range, step));
    let mut found = suspects(body, value, &inner, &[items, &[(&parts.iter_var, item_path.clone())]].concat());
    if found.is_empty() {
        found = item_path.map_or_else(|| mentioned(&parts.iter_range, scope, items), |item| vec![item]);
    }
    Some(found)
}

pub fn mentioned(node: &IdedExpr, scope: &Context<'_, '_>, items: &Items<'_>) -> Vec<Path> {
    if let Some(path) = path(node, scope, items) {
        return if path.len() == 1 { Vec::new() } else { vec![path] };
    }
    let within = |node| mentioned(node, scope, items);
    match &node.expr {
        Expr::Call(call) if call.func_name == RUNS_ON => {
            let job = call.args.first().and_then(|job| path(job, scope, items));
            job.iter()
                .flat_map(|job| ["branches", "skip_branches"].map(|it| then(job.clone(), it.to_owned())))
                .collect()
        }
        Expr::Call(call) => {
            let operands = call.target.as_deref().into_iter().chain(&call.args).flat_map(within);
            entry_asked_for(call, scope, items).into_iter().chain(operands).collect()
        }
        Expr::Comprehension(parts) => within(&parts.iter_range),
        Expr::List(list) => list.elements.iter().flat_map(within).collect(),
        _ => Vec::new(),
    }
}

/// The entry that `KEY in MAP` is about.
fn entry_asked_for(call: &CallExpr, scope: &Context<'_, '_>, items: &Items<'_>) -> Option<Path> {
    let (op::IN, [key, holder]) = (call.func_name.as_str(), call.args.as_slice()) else { return None };
    Some(then(path(holder, scope, items)?, step_of(scope.resolve(key).ok()?)?))
}

/// The part of a variable that an expression names.
fn path(node: &IdedExpr, scope: &Context<'_, '_>, items: &Items<'_>) -> Option<Path> {
    match &node.expr {
        Expr::Ident(name) => match items.iter().rev().find(|(variable, _)| variable == name) {
            Some((_, item)) => item.clone(),
            None => Some(vec![name.clone()]),
        },
        Expr::Select(test) => Some(then(path(&test.operand, scope, items)?, test.field.clone())),
        Expr::Call(call) => match (call.func_name.as_str(), call.args.as_slice()) {
            (OVER | SPEND, [value]) => path(value, scope, items),
            (GET | op::INDEX, [holder, key, ..]) => {
                Some(then(path(holder, scope, items)?, step_of(scope.resolve(key).ok()?)?))
            }
            _ => None,
        },
        _ => None,
    }
}

fn step_of(key: Value) -> Option<String> {
    match key {
        Value::String(key) => Some(key.to_string()),
        Value::Int(index) => Some(index.to_string()),
        _ => None,
    }
}

fn then(mut path: Path, step: String) -> Path {
    path.push(step);
    path
}

pub struct Culprit {
    /// In the subject.
    pub at: Place,
    /// The value in a preset or in plank's defaults, if the job has it from there.
    pub inherited: Option<Place>,
}

impl Culprit {
    /// The first suspect that is written; else where the first would go.
    pub(super) fn among(suspects: &[Path], subject: &Subject<'_>, project: &Project) -> Self {
        let found = || suspects.iter().filter_map(|path| Self::locate(path, subject, project));
        let written = found().find(|culprit| culprit.at.exists()).or_else(|| found().next());
        written.unwrap_or_else(|| Self { at: subject.name_at(), inherited: None })
    }

    /// Nothing for what is not part of the subject.
    fn locate(path: &[String], subject: &Subject<'_>, project: &Project) -> Option<Self> {
        let path: Vec<&str> = path.iter().map(String::as_str).collect();
        let (variable, steps) = path.split_first()?;
        let from = |root: &Place| descend(root.clone(), steps);
        let at = match (*variable, subject.kind, subject.job) {
            ("job", _, Some(job)) => return Some(Self::in_job(steps, job)),
            ("config", Subjects::Config, _) => project.find_in_config(from),
            ("plugins", Subjects::Config, _) => project.find_in_plugins(from),
            _ if *variable != names::variable(subject.kind) => return None,
            _ if subject.at.get(steps.first()?).exists() => from(&subject.at),
            _ => subject.name_at().item(0),
        };
        Some(Self { at, inherited: None })
    }

    fn in_job(steps: &[&str], job: &Job) -> Self {
        let own = job.written_at(steps);
        if own.exists() {
            return Self { at: own, inherited: None };
        }
        if let Some((preset, value)) = job.preset_part_at(steps) {
            return Self { at: job.preset_label_at(preset), inherited: Some(value) };
        }
        match (job.default_at(steps), steps.first()) {
            (Some(default), _) => Self { at: job.name_at(), inherited: Some(default) },
            (None, Some(first)) if job.at.get(first).exists() => Self { at: own, inherited: None },
            // A step from the name stays on the name, and tells that nothing is written.
            (None, _) => Self { at: job.name_at().item(0), inherited: None },
        }
    }
}
