//! The helpers that expressions can call.

use std::cmp::Ordering;

use handlebars::template::Parameter;

use super::expression::Evaluation;
use super::fill::JOB;
use super::node::{Node, Value};
use super::spread::spread;
use super::syntax::ESCAPE_HELP;
use super::{Result, fault, fault_with_help, unknown};
use crate::syntax::go::regex::quote_meta;

/// Each helper as it is called.
const USAGES: [&str; 21] = [
    "eq A B",
    "ne A B",
    "lt A B",
    "lte A B",
    "gt A B",
    "gte A B",
    "and A B…",
    "or A B…",
    "not A",
    "contains LIST_OR_TEXT PART",
    "choose CONDITION THEN [ELSE]",
    "default VALUE FALLBACK",
    "lookup MAP KEY",
    "concat TEXT…",
    "join LIST SEPARATOR",
    "replace TEXT OLD NEW",
    "lower TEXT",
    "upper TEXT",
    "slug TEXT",
    "escape_regex TEXT",
    "spread CRON",
];

fn name_in(usage: &str) -> &str {
    usage.split(' ').next().unwrap_or(usage)
}

impl Evaluation<'_> {
    pub fn call(&mut self, name: &str, parameters: &[Parameter]) -> Result<Node> {
        let Some(usage) = USAGES.into_iter().find(|usage| name_in(usage) == name) else {
            let message = format!("there is no helper `{name}`");
            return Err(match name {
                "if" | "with" | "range" | "index" | "printf" => {
                    fault_with_help(self.span_of(name), message, ESCAPE_HELP)
                }
                _ => unknown(self.span_of(name), message, name, "helpers", &USAGES.map(name_in)),
            });
        };
        if let Some(value) = self.call_lazily(name, parameters)? {
            return Ok(value);
        }
        let arguments = parameters.iter().map(|parameter| self.parameter(parameter)).collect::<Result<Vec<_>>>()?;
        match self.apply(name, &arguments)? {
            Some(value) => Ok(self.node(value)),
            None => {
                let given: Vec<_> = arguments.iter().map(Node::kind).collect();
                let message = format!("`{name}` does not take these arguments: {}", given.join(", "));
                Err(fault_with_help(self.span_of(name), message, format!("call it as `{{{{{usage}}}}}`")))
            }
        }
    }

    /// The helpers that leave some arguments alone, so that a condition can guard them.
    fn call_lazily(&mut self, name: &str, parameters: &[Parameter]) -> Result<Option<Node>> {
        Ok(Some(match (name, parameters) {
            ("and" | "or", [_, _, ..]) => {
                let mut truth = name == "and";
                for parameter in parameters {
                    truth = self.parameter(parameter)?.is_true();
                    if truth == (name == "or") {
                        break;
                    }
                }
                self.node(truth.into())
            }
            ("choose", [condition, choices @ ..]) if matches!(choices.len(), 1 | 2) => {
                let chosen = choices.get(usize::from(!self.parameter(condition)?.is_true()));
                chosen.map_or_else(|| Ok(Node::default()), |chosen| self.parameter(chosen))?
            }
            ("default", [value, fallback]) => match self.parameter(value)? {
                value if value.is_null() => self.parameter(fallback)?,
                value => value,
            },
            _ => return Ok(None),
        }))
    }

    /// None if the arguments do not fit.
    fn apply(&mut self, name: &str, arguments: &[Node]) -> Result<Option<Value>> {
        Ok(Some(match (name, arguments) {
            ("eq", [a, b]) => a.equals(b).into(),
            ("ne", [a, b]) => (!a.equals(b)).into(),
            ("not", [a]) => (!a.is_true()).into(),
            ("contains", [Node { value: Value::List(_) | Value::Null, .. }, item]) => {
                arguments[0].items().iter().any(|listed| listed.equals(item)).into()
            }
            ("lookup", [whole, key]) if whole.text().is_none() => {
                let Some(key) = key.text() else { return Ok(None) };
                whole.get(key).map(|found| found.value.clone()).unwrap_or_default()
            }
            ("join", [Node { value: Value::List(items), .. }, separator]) => {
                let (Some(parts), Some(separator)) = (texts(items), separator.text()) else { return Ok(None) };
                self.spend(parts.len().saturating_mul(separator.len()))?;
                Value::Text(parts.join(separator))
            }
            _ => return texts(arguments).map_or(Ok(None), |texts| self.apply_to_text(name, &texts)),
        }))
    }

    fn apply_to_text(&mut self, name: &str, arguments: &[&str]) -> Result<Option<Value>> {
        Ok(Some(match (name, arguments) {
            ("lt", [a, b]) => self.version_order(name, a, b)?.is_lt().into(),
            ("lte", [a, b]) => self.version_order(name, a, b)?.is_le().into(),
            ("gt", [a, b]) => self.version_order(name, a, b)?.is_gt().into(),
            ("gte", [a, b]) => self.version_order(name, a, b)?.is_ge().into(),
            ("contains", [text, part]) => text.contains(part).into(),
            ("concat", parts) => Value::Text(parts.concat()),
            ("replace", [text, old, new]) => {
                self.spend(text.matches(old).count().saturating_mul(new.len()))?;
                Value::Text(text.replace(old, new))
            }
            ("lower", [text]) => Value::Text(text.to_lowercase()),
            ("upper", [text]) => Value::Text(text.to_uppercase()),
            ("slug", [text]) => Value::Text(slug(text)),
            ("escape_regex", [text]) => {
                self.spend(text.len())?;
                Value::Text(quote_meta(text))
            }
            ("spread", [pattern]) => {
                let job = self.variable(JOB).and_then(|job| job.get("name")?.text());
                let job = job
                    .ok_or_else(|| fault(self.span_of(name), "`spread` needs a job's name, which is not known here"))?;
                Value::Text(spread(pattern, job).map_err(|message| fault(self.at, message))?)
            }
            _ => return Ok(None),
        }))
    }

    /// By the numbers in each text, so that `release-1.9` is below `1.10`.
    fn version_order(&self, helper: &str, a: &str, b: &str) -> Result<Ordering> {
        let numbers = |text: &str| {
            let runs = text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty());
            let mut numbers: Vec<u64> = runs.map(|run| run.parse().unwrap_or(u64::MAX)).collect();
            if numbers.is_empty() {
                return Err(fault(self.span_of(helper), format!("`{text}` has no number for `{helper}` to compare")));
            }
            while numbers.pop_if(|last| *last == 0).is_some() {}
            Ok(numbers)
        };
        Ok(numbers(a)?.cmp(&numbers(b)?))
    }
}

fn texts(nodes: &[Node]) -> Option<Vec<&str>> {
    nodes.iter().map(Node::text).collect()
}

fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_ascii_lowercase()
}
