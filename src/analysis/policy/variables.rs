//! A job as the variables of a policy.

use std::collections::HashMap;
use std::sync::OnceLock;

use cel::common::types::{CelBool, CelDouble, CelInt, CelList, CelMap, CelMapKey, CelNull, CelString};
use cel::common::value::{CowVal, Val};
use cel::context::VariableResolver;
use serde_json::Value;

use crate::project::resolve::Job;

/// `kind`, under a name that no loop's variable can hide.
pub const KIND: &str = "@kind";

/// The row is built when an expression first reads `job`, and is shared by all policies.
pub struct Variables<'a> {
    pub(super) job: &'a Job,
    row: OnceLock<Box<dyn Val>>,
}

impl<'a> Variables<'a> {
    pub fn new(job: &'a Job) -> Self {
        Self { job, row: OnceLock::new() }
    }

    fn row(&self) -> &dyn Val {
        let build = || convert(serde_json::to_value(self.job.row().job).expect("a row has only strings as keys"));
        self.row.get_or_init(build).as_ref()
    }
}

impl VariableResolver for Variables<'_> {
    fn resolve<'b>(&'b self, variable: &str) -> Option<CowVal<'b, 'b>> {
        let text = match variable {
            "job" => return Some(CowVal::Borrowed(self.row())),
            "kind" | KIND => self.job.kind.as_str(),
            "repo" => &self.job.repo,
            "file" => self.job.file(),
            _ => return None,
        };
        Some(CowVal::owned(CelString::from(text)))
    }
}

fn convert(value: Value) -> Box<dyn Val> {
    match value {
        Value::Null => Box::new(CelNull),
        Value::Bool(value) => Box::new(CelBool::from(value)),
        Value::Number(number) => match number.as_i64() {
            Some(whole) => Box::new(CelInt::from(whole)),
            None => Box::new(CelDouble::from(number.as_f64().unwrap_or_default())),
        },
        Value::String(text) => Box::new(CelString::from(text)),
        Value::Array(items) => Box::new(CelList::from(items.into_iter().map(convert).collect::<Vec<_>>())),
        Value::Object(entries) => {
            let set = entries.into_iter().filter(|(_, value)| !value.is_null());
            Box::new(CelMap::from(
                set.map(|(key, value)| (CelMapKey::from(key), convert(value))).collect::<HashMap<_, _>>(),
            ))
        }
    }
}
