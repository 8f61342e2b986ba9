//! The project boards that the `project-manager` plugin fills.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::plugins::ManagedColumn;
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family { rules: &[&INVALID_PROJECT_BOARD], checks: &[Check::Project(check)] };

static INVALID_PROJECT_BOARD: Rule = Rule {
    name: "invalid-project-board",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "An entry of `project_manager` is incomplete. It needs projects, each project needs columns, \
        and each column needs a name or an id, an org, and a set of labels of its own.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    for (scope, entry) in cx.known_plugins().into_iter().flat_map(|config| &config.project_manager.orgs_repos) {
        let at = cx.plugins_at("project_manager.orgsRepos").entry(scope).get("projects");
        if entry.projects.is_empty() {
            out.add(&INVALID_PROJECT_BOARD, &at, format!("`{scope}` has no projects"))
                .lacks(["projects"])
                .help("add one, or remove the entry");
        }
        for (name, project) in &entry.projects {
            let at = at.entry(name).get("columns");
            if project.columns.is_empty() {
                out.add(&INVALID_PROJECT_BOARD, &at, format!("the project `{name}` has no columns"))
                    .lacks(["columns"])
                    .help("add one, or remove the project");
            }
            columns(&project.columns, &at, out);
        }
    }
}

fn columns(columns: &[ManagedColumn], list: &Place, out: &mut Findings) {
    let mut by_labels = BTreeMap::new();
    for (index, column) in columns.iter().enumerate() {
        let at = list.item(index);
        let needs = [
            (&["name", "id"][..], column.id.is_none() && column.name.is_empty()),
            (&["labels"], column.labels.is_empty()),
            (&["org"], column.org.is_empty()),
        ];
        for (fields, _) in needs.iter().filter(|(_, is_missing)| *is_missing) {
            out.add(&INVALID_PROJECT_BOARD, &at, format!("this column has no `{}`", fields.join("` or `")))
                .lacks(fields.iter().copied());
        }
        let labels: BTreeSet<_> = column.labels.iter().collect();
        if let Some(other) = by_labels.insert(labels, index).filter(|_| !column.labels.is_empty()) {
            out.add(&INVALID_PROJECT_BOARD, at.get("labels"), "two columns of this project have the same labels")
                .label(list.item(other).get("labels"), "the other column");
        }
    }
}
