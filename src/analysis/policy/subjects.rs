//! What policies judge, one at a time. TestGrid's things are as its configurator makes them of its files and the jobs.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::names;
use crate::analysis::effective;
use crate::analysis::test_groups::{TestGroups, central_jobs};
use crate::project::model::Subjects;
use crate::project::model::testgrid::{ALERT_EMAIL, DASHBOARDS, TAB_NAME, dashboard_names};
use crate::project::resolve::{Job, Project};
use crate::syntax::yaml::Place;

pub struct Subject<'a> {
    pub kind: Subjects,
    pub name: String,
    /// Only for a job itself.
    pub job: Option<&'a Job>,
    /// Its definition, or what in a job gives rise to it.
    pub at: Place,
    /// Null for a job and for the config, whose rows are made on demand.
    pub(super) row: Value,
}

impl<'a> Subject<'a> {
    pub(super) fn all(project: &'a Project, test_groups: &TestGroups<'_>, kind: Subjects) -> Vec<Self> {
        let testgrid = &project.infrastructure.testgrid;
        match kind {
            Subjects::Jobs => project.jobs.iter().map(Self::job).collect(),
            Subjects::Presets => project.presets.iter().map(|it| Self::written(kind, it.name(), &it.at)).collect(),
            Subjects::Config => vec![Self::written(kind, "config".to_owned(), &project.find_in_config(Place::clone))],
            Subjects::Dashboards => dashboards(project),
            Subjects::DashboardGroups => {
                testgrid.dashboard_groups.iter().map(|it| Self::written(kind, it.name.clone(), &it.at)).collect()
            }
            Subjects::Tabs => tabs(project),
            Subjects::TestGroups => {
                let written = testgrid.test_groups.iter().map(|it| Self::written(kind, it.name.clone(), &it.at));
                let creators = central_jobs(project).filter(|job| test_groups.is_created_by(job));
                let created =
                    creators.map(|job| Self::made(kind, job.name.clone(), job.name_at(), json!({"name": job.name})));
                written.chain(created).collect()
            }
        }
    }

    fn job(job: &'a Job) -> Self {
        Self { job: Some(job), ..Self::made(Subjects::Jobs, job.name.clone(), job.at.clone(), Value::Null) }
    }

    fn written(kind: Subjects, name: String, at: &Place) -> Self {
        let row = names::layout(kind).map(|layout| effective::value(at, layout));
        Self::made(kind, name, at.clone(), row.unwrap_or_default())
    }

    fn made(kind: Subjects, name: String, at: Place, row: Value) -> Self {
        Self { kind, name, job: None, at, row }
    }

    /// Where to point at it as a whole.
    pub fn name_at(&self) -> Place {
        let label = || self.at.get("labels").entries().next().map(|(_, value)| value);
        let name = Some(self.at.get("name")).filter(|name| name.exists() || self.job.is_some());
        name.or_else(label).unwrap_or_else(|| self.at.clone())
    }

    /// For a message.
    pub fn title(&self) -> String {
        match self.kind {
            Subjects::Jobs => format!("`{}`", self.name),
            Subjects::Config => "the config".to_owned(),
            kind => format!("the {} `{}`", names::variable(kind).replace('_', " "), self.name),
        }
    }
}

/// Each is named `DASHBOARD/TAB`.
fn tabs<'a>(project: &Project) -> Vec<Subject<'a>> {
    let mut tabs = Vec::new();
    for (dashboard, tab) in project.infrastructure.testgrid.tabs() {
        let mut tab = Subject::written(Subjects::Tabs, format!("{}/{}", dashboard.name, tab.name), &tab.at);
        effective::merge(&mut tab.row, json!({"dashboard": dashboard.name}));
        tabs.push(tab);
    }
    for job in central_jobs(project) {
        let annotation = |key| job.annotations.get(key).filter(|value| !value.is_empty());
        let name = annotation(TAB_NAME).unwrap_or(&job.name);
        for (index, dashboard) in annotation(DASHBOARDS).into_iter().flat_map(|list| dashboard_names(list)).enumerate()
        {
            let row = json!({
                "dashboard": dashboard,
                "name": name,
                "test_group_name": job.name,
                "description": annotation("description"),
                // Only the first dashboard sends mail.
                "alert_options": {"alert_mail_to_addresses": annotation(ALERT_EMAIL).filter(|_| index == 0)},
            });
            let at = job.at.get("annotations").entry(DASHBOARDS);
            tabs.push(Subject::made(Subjects::Tabs, format!("{dashboard}/{name}"), at, row));
        }
    }
    tabs
}

fn dashboards<'a>(project: &Project) -> Vec<Subject<'a>> {
    let testgrid = &project.infrastructure.testgrid;
    let (mut tabs_on, mut groups_of) = (BTreeMap::<String, Vec<Value>>::new(), BTreeMap::<&str, Vec<&str>>::new());
    for Subject { row, .. } in tabs(project) {
        tabs_on.entry(row["dashboard"].as_str().unwrap_or_default().to_owned()).or_default().push(row);
    }
    for group in &testgrid.dashboard_groups {
        group.dashboard_names.iter().for_each(|name| groups_of.entry(name).or_default().push(&group.name));
    }
    let each = testgrid.dashboards.iter().map(|it| {
        let mut dashboard = Subject::written(Subjects::Dashboards, it.name.clone(), &it.at);
        dashboard.row["dashboard_tab"] = json!(tabs_on.get(&it.name));
        dashboard.row["groups"] = json!(groups_of.get(&*it.name));
        dashboard
    });
    each.collect()
}
