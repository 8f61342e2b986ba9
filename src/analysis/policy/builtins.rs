//! The functions that compiled expressions call. No user can write their names, which start with `@`.

use std::cell::Cell;
use std::mem;
use std::sync::{Arc, LazyLock};

use cel::common::types::{CelBool, CelDouble, CelInt, CelList, CelMap, CelString};
use cel::common::value::{CowVal, Val};
use cel::{Context, Env, ExecutionError, FunctionContext};

use super::decimal;
use crate::base::sorting::Sort;
use crate::project::model::Conditions;
use crate::syntax::go::duration::Duration;
use crate::syntax::go::regex::{Regex, RegexCache};
use crate::syntax::kube::quantity::Quantity;

/// `@get(holder, key, empty)`: a field or an entry, which may be unset.
pub const GET: &str = "@get";
/// `@over(range)`: counts the work of a loop, and gives a map's keys in order.
pub const OVER: &str = "@over";
/// `@spend(value)`: counts the work of a copy.
pub const SPEND: &str = "@spend";
/// `@runsOn(job, branch)`
pub const RUNS_ON: &str = "@runsOn";

/// How many values one expression may go through or copy for one job, or other subject.
const BUDGET: usize = 100_000;
const BYTES_PER_VALUE: usize = 32;

thread_local!(static SPENT: Cell<usize> = const { Cell::new(0) });

pub static REGEXES: LazyLock<RegexCache> = LazyLock::new(RegexCache::default);

type Arguments<'b, 'v> = Vec<CowVal<'b, 'v>>;
type Outcome<'b, 'v> = Result<CowVal<'b, 'v>, String>;
type Builtin = for<'b, 'v> fn(Arguments<'b, 'v>) -> Outcome<'b, 'v>;
type Function =
    Box<dyn for<'b, 'v> Fn(&mut FunctionContext<'b, 'v>) -> Result<CowVal<'b, 'v>, ExecutionError> + Send + Sync>;

const BUILTINS: [(&str, Builtin); 13] = [
    (GET, get),
    (OVER, over),
    (SPEND, spend),
    (RUNS_ON, runs_on),
    ("@quantity", |arguments| Ok(CowVal::owned(CelDouble::from(quantity(text(&arguments, 0)?)?)))),
    ("@duration", |arguments| Ok(CowVal::owned(CelInt::from(duration(text(&arguments, 0)?)?)))),
    ("@commaList", comma_list),
    ("@sum", sum),
    ("@_+_", |arguments| arithmetic(&arguments, decimal::add)),
    ("@_-_", |arguments| arithmetic(&arguments, decimal::subtract)),
    ("@_*_", |arguments| arithmetic(&arguments, decimal::multiply)),
    ("@_/_", |arguments| arithmetic(&arguments, decimal::divide)),
    // The crate's own `matches` compiles its pattern at each call, and not in Go's dialect.
    ("@matches", |arguments| {
        Ok(CowVal::owned(CelBool::from(regex(text(&arguments, 1)?)?.is_match(text(&arguments, 0)?))))
    }),
];

pub fn context() -> Context<'static, 'static> {
    let mut env = Env::stdlib();
    env.add_extension(cel::extensions::strings).expect("the extension is added once");
    let mut context = Context::with_env(Arc::new(env));
    for (name, builtin) in BUILTINS {
        let function: Function =
            Box::new(move |call| builtin(mem::take(&mut call.args)).map_err(|cause| call.error(cause)));
        context.add_function(name, function).expect("no standard function starts with @");
    }
    context
}

/// Our name for a function that the crate does not evaluate, or for an operator on doubles.
pub fn own_name(function: &str) -> Option<&'static str> {
    BUILTINS.iter().map(|(name, _)| *name).find(|name| name.strip_prefix('@') == Some(function))
}

/// A function's last argument that is written out can be checked before any job reaches it.
pub fn check_literal(function: &str, text: &str) -> Result<(), String> {
    match function {
        "quantity" => quantity(text).map(drop),
        "duration" => duration(text).map(drop),
        "matches" => regex(text).map(drop),
        _ => Ok(()),
    }
}

/// CEL lets `||` and `exists` swallow errors, so an overrun is detected from the count and not from the result.
pub fn with_budget<T>(evaluate: impl FnOnce() -> T) -> Result<T, String> {
    SPENT.set(0);
    let result = evaluate();
    within_budget().map(|()| result)
}

fn within_budget() -> Result<(), String> {
    if SPENT.get() > BUDGET { Err(format!("it iterates over more than {BUDGET} values")) } else { Ok(()) }
}

fn weight(value: &dyn Val) -> usize {
    let inside = if let Some(text) = value.downcast_ref::<CelString>() {
        text.inner().len() / BYTES_PER_VALUE
    } else if let Some(list) = value.downcast_ref::<CelList>() {
        list.inner().iter().map(|item| weight(item.as_ref())).sum()
    } else if let Some(map) = value.downcast_ref::<CelMap>() {
        map.inner().iter().map(|(key, value)| weight(key.inner()) + weight(value.as_ref())).sum()
    } else {
        0
    };
    1 + inside
}

fn last<'b, 'v>(arguments: &mut Arguments<'b, 'v>) -> Outcome<'b, 'v> {
    arguments.pop().ok_or_else(|| "an argument is missing".to_owned())
}

fn text<'a>(arguments: &'a [CowVal<'_, '_>], index: usize) -> Result<&'a str, String> {
    let text = arguments.get(index).and_then(|argument| argument.downcast_ref::<CelString>());
    text.map(CelString::inner).ok_or_else(|| "it needs a string".to_owned())
}

fn strings<'a>(texts: impl IntoIterator<Item = &'a str>) -> CelList<'static> {
    let boxed = |text: &str| -> Box<dyn Val> { Box::new(CelString::from(text.to_owned())) };
    texts.into_iter().map(boxed).collect::<Vec<_>>().into()
}

fn get<'b, 'v>(mut arguments: Arguments<'b, 'v>) -> Outcome<'b, 'v> {
    let (empty, key) = (last(&mut arguments)?, last(&mut arguments)?);
    let found = match last(&mut arguments)? {
        CowVal::Borrowed(holder) => holder.as_indexer().and_then(|holder| holder.get(key.as_ref()).ok()),
        CowVal::Owned(holder) => {
            holder.into_indexer().and_then(|holder| holder.steal(key.as_ref()).ok()).map(CowVal::Owned)
        }
    };
    Ok(found.unwrap_or(empty))
}

fn spend<'b, 'v>(mut arguments: Arguments<'b, 'v>) -> Outcome<'b, 'v> {
    within_budget()?;
    let value = last(&mut arguments)?;
    SPENT.set(SPENT.get() + weight(value.as_ref()));
    within_budget().map(|()| value)
}

fn over<'b, 'v>(arguments: Arguments<'b, 'v>) -> Outcome<'b, 'v> {
    let Some(map) = arguments.first().and_then(|range| range.downcast_ref::<CelMap>()) else { return spend(arguments) };
    let keys = map.inner().keys().filter_map(|key| key.inner().downcast_ref::<CelString>());
    let mut keys: Vec<&str> = keys.map(CelString::inner).collect();
    keys.sort_with(Ord::cmp);
    spend(vec![CowVal::owned(strings(keys))])
}

fn double(value: &dyn Val) -> Result<f64, String> {
    value.downcast_ref::<CelDouble>().map(|it| *it.inner()).ok_or_else(|| "it needs doubles".to_owned())
}

fn arithmetic<'b, 'v>(arguments: &Arguments<'b, 'v>, operation: fn(f64, f64) -> f64) -> Outcome<'b, 'v> {
    let [a, b] = arguments.as_slice() else { return Err("it needs two numbers".to_owned()) };
    Ok(CowVal::owned(CelDouble::from(operation(double(a.as_ref())?, double(b.as_ref())?))))
}

/// `@sum(list, zero)`, where the zero has the type of the items.
fn sum<'b, 'v>(mut arguments: Arguments<'b, 'v>) -> Outcome<'b, 'v> {
    let (zero, list) = (last(&mut arguments)?, spend(arguments)?);
    let mut items = list.downcast_ref::<CelList>().ok_or("it needs a list")?.inner().iter();
    if zero.downcast_ref::<CelDouble>().is_some() {
        let sum = items.try_fold(0.0, |sum, item| double(item.as_ref()).map(|item| decimal::add(sum, item)))?;
        return Ok(CowVal::owned(CelDouble::from(sum)));
    }
    let sum = items.try_fold(0_i64, |sum, item| sum.checked_add(*item.downcast_ref::<CelInt>()?.inner()));
    Ok(CowVal::owned(CelInt::from(sum.ok_or("it needs whole numbers whose sum does not overflow")?)))
}

fn comma_list<'b, 'v>(arguments: Arguments<'b, 'v>) -> Outcome<'b, 'v> {
    Ok(CowVal::owned(strings(text(&arguments, 0)?.split(',').map(str::trim).filter(|item| !item.is_empty()))))
}

fn runs_on<'b, 'v>(arguments: Arguments<'b, 'v>) -> Outcome<'b, 'v> {
    let field = |name: &'static str| arguments.first()?.as_indexer()?.get(&CelString::from(name)).ok();
    let patterns = |name| -> Option<Vec<String>> {
        let list = field(name)?;
        let texts = list.downcast_ref::<CelList>()?.inner().iter().filter_map(|item| item.downcast_ref::<CelString>());
        Some(texts.map(|text| text.inner().to_owned()).collect())
    };
    let when = Conditions {
        branches: patterns("branches").unwrap_or_default(),
        skip_branches: patterns("skip_branches").unwrap_or_default(),
        ..Conditions::default()
    };
    let is_periodic = ["cron", "interval", "minimum_interval"].into_iter().any(|name| field(name).is_some());
    let runs = !is_periodic && when.branch_filter(&REGEXES).admits(text(&arguments, 1)?);
    Ok(CowVal::owned(CelBool::from(runs)))
}

fn quantity(text: &str) -> Result<f64, String> {
    if text.is_empty() {
        return Ok(0.0);
    }
    Quantity::parse(text)
        .map(|it| decimal::from_nanos(it.nanos()))
        .map_err(|_| format!("`{text}` is not a quantity such as `500m` or `2Gi`"))
}

fn duration(text: &str) -> Result<i64, String> {
    if text.is_empty() {
        return Ok(0);
    }
    Duration::parse(text).map(|it| it.0).map_err(|_| format!("`{text}` is not a duration such as `2h30m`"))
}

fn regex(pattern: &str) -> Result<Arc<Regex>, String> {
    REGEXES.get(pattern).map_err(|error| format!("`{pattern}` is not a regex: {}", error.message))
}
