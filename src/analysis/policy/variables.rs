//! The values of the variables of a policy.

use std::collections::{BTreeMap, HashMap};
use std::sync::OnceLock;

use cel::common::types::{CelBool, CelDouble, CelInt, CelList, CelMap, CelMapKey, CelNull, CelString};
use cel::common::value::{CowVal, Val};
use cel::context::VariableResolver;
use serde_json::{Value, json};

use super::names::{self, GLOBALS, Global};
use super::subjects::Subject;
use crate::analysis::effective;
use crate::analysis::test_groups::TestGroups;
use crate::project::model::Subjects;
use crate::project::resolve::{Job, Project};

/// Each is built when an expression first reads it.
pub struct Globals<'a> {
    pub(super) project: &'a Project,
    test_groups: &'a TestGroups<'a>,
    values: [OnceLock<Box<dyn Val>>; GLOBALS.len()],
}

impl<'a> Globals<'a> {
    pub fn new(project: &'a Project, test_groups: &'a TestGroups<'a>) -> Self {
        Self { project, test_groups, values: Default::default() }
    }

    pub fn subjects(&self, kind: Subjects) -> Vec<Subject<'a>> {
        Subject::all(self.project, self.test_groups, kind)
    }

    fn get(&self, global: Global) -> &dyn Val {
        self.values[global as usize].get_or_init(|| convert(self.build(global))).as_ref()
    }

    fn build(&self, global: Global) -> Value {
        let project = self.project;
        let by_name = |kind| self.subjects(kind).into_iter().rev().map(|it| (it.name, it.row)).collect();
        match global {
            Global::Constants => json!(project.settings.constants),
            Global::Config => effective::config(project),
            Global::Plugins => {
                let (mut config, scopes) = (effective::plugin_config(project), project.plugins.iter());
                let scopes = scopes.flat_map(|it| &it.plugins.0);
                config["plugins"] = scopes
                    .map(|(scope, it)| (scope, json!({"plugins": it.plugins, "excluded_repos": it.excluded_repos})))
                    .collect();
                config
            }
            Global::Jobs => {
                let mut jobs: BTreeMap<&str, Vec<Value>> = BTreeMap::new();
                for job in &project.jobs {
                    let mut variables = json!({"kind": job.kind, "repo": job.repo, "file": job.file()});
                    variables["job"] = row(job);
                    jobs.entry(&job.name).or_default().push(variables);
                }
                jobs.into_iter().collect()
            }
            Global::Dashboards => by_name(Subjects::Dashboards),
            Global::DashboardGroups => by_name(Subjects::DashboardGroups),
            Global::TestGroups => by_name(Subjects::TestGroups),
        }
    }
}

/// The subject's row is built when an expression first reads it, and is shared by all policies.
pub struct Variables<'a> {
    pub(super) subject: &'a Subject<'a>,
    pub(super) globals: &'a Globals<'a>,
    row: OnceLock<Box<dyn Val>>,
}

impl<'a> Variables<'a> {
    pub fn new(subject: &'a Subject<'a>, globals: &'a Globals<'a>) -> Self {
        Self { subject, globals, row: OnceLock::new() }
    }

    fn row(&self) -> &dyn Val {
        self.row.get_or_init(|| convert(self.subject.job.map_or_else(|| self.subject.row.clone(), row))).as_ref()
    }
}

fn row(job: &Job) -> Value {
    serde_json::to_value(job.row().job).expect("a row has only strings as keys")
}

impl VariableResolver for Variables<'_> {
    fn resolve<'b>(&'b self, variable: &str) -> Option<CowVal<'b, 'b>> {
        if let Some(global) = Global::named(variable) {
            return Some(CowVal::Borrowed(self.globals.get(global)));
        }
        let text = match variable {
            _ if variable == names::variable(self.subject.kind) => return Some(CowVal::Borrowed(self.row())),
            "kind" => self.subject.job?.kind.as_str(),
            "repo" => &self.subject.job?.repo,
            "file" => &self.subject.at.source().path,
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
