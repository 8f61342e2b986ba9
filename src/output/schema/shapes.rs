//! Makes `shapes.json` from the Rust types.

use std::collections::BTreeMap;

use schemars::JsonSchema;

use serde_json::Value;

use crate::project::model::shape::{self, Shape};
use crate::project::model::testgrid::{Dashboard, DashboardGroup, Tab, TestGridFile, TestGroup};
use crate::project::model::{Config, ConfigFile, InRepoFile, JobFile, Periodic, Plugins, Preset, Presubmit, Settings};
use crate::project::resolve::ResolvedJob;
use crate::project::templates::TemplateFile;

#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct JobVariables<'a> {
    kind: String,
    repo: String,
    file: String,
    job: ResolvedJob<'a>,
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct DashboardRow {
    #[serde(flatten)]
    dashboard: Dashboard,
    groups: Vec<String>,
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct TabRow {
    #[serde(flatten)]
    tab: Tab,
    dashboard: String,
}

#[test]
fn shapes_are_current() {
    let mut generator = shape::generator();
    let shapes = [
        (&shape::CONFIG_FILE, <ConfigFile>::json_schema(&mut generator)),
        (&shape::CONFIG, <Config>::json_schema(&mut generator)),
        (&shape::PLUGINS, <Plugins>::json_schema(&mut generator)),
        (&shape::SETTINGS, <Settings>::json_schema(&mut generator)),
        (&shape::JOB_FILE, <JobFile>::json_schema(&mut generator)),
        (&shape::IN_REPO_FILE, <InRepoFile>::json_schema(&mut generator)),
        (&shape::PRESUBMIT, <Presubmit>::json_schema(&mut generator)),
        (&shape::PERIODIC, <Periodic>::json_schema(&mut generator)),
        (&shape::PRESET, <Preset>::json_schema(&mut generator)),
        (&shape::TEMPLATE_FILE, <TemplateFile>::json_schema(&mut generator)),
        (&shape::TESTGRID_FILE, <TestGridFile>::json_schema(&mut generator)),
        (&shape::JOBS_BY_NAME, <BTreeMap<String, Vec<JobVariables<'_>>>>::json_schema(&mut generator)),
        (&shape::TAB, <TabRow>::json_schema(&mut generator)),
        (&shape::DASHBOARDS, <BTreeMap<String, DashboardRow>>::json_schema(&mut generator)),
        (&shape::DASHBOARD_GROUPS, <BTreeMap<String, DashboardGroup>>::json_schema(&mut generator)),
        (&shape::TEST_GROUPS, <BTreeMap<String, TestGroup>>::json_schema(&mut generator)),
    ];
    let mut all = generator.take_definitions(true);
    all.retain(|name, schema| shape::KUBERNETES.get(name) != Some(schema));
    assert_eq!(all.keys().find(|name| name.starts_with("io.k8s.")), None, "it must be among `KUBERNETES`");
    for (shape, schema) in shapes {
        let Shape::Stored(name) = shape else { unreachable!() };
        assert_eq!(all.insert((*name).to_owned(), schema.to_value()), None);
    }
    let lines = Vec::from_iter(all.iter().map(|(name, schema)| format!("{}: {schema}", Value::from(name.as_str()))));
    super::generate::assert_current("src/project/model/shapes.json", &format!("{{\n{}\n}}\n", lines.join(",\n")));
}
