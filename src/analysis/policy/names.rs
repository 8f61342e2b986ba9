//! The variables that an expression can name, and their types.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use schemars::JsonSchema;

use crate::analysis::effective;
use crate::project::model::shape::{Layout, Shape};
use crate::project::model::testgrid::{Dashboard, DashboardGroup, Tab, TestGroup};
use crate::project::model::{Preset, Subjects};
use crate::project::resolve::ResolvedJob;

/// What every policy can read, beside its subject.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Global {
    Constants,
    Config,
    Plugins,
    Jobs,
    Dashboards,
    DashboardGroups,
    TestGroups,
}

pub const GLOBALS: [(&str, Global); 7] = [
    ("constants", Global::Constants),
    ("config", Global::Config),
    ("plugins", Global::Plugins),
    ("jobs", Global::Jobs),
    ("dashboards", Global::Dashboards),
    ("dashboard_groups", Global::DashboardGroups),
    ("test_groups", Global::TestGroups),
];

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

static JOB: LazyLock<Shape> = LazyLock::new(Shape::of::<JobVariables<'_>>);
static JOBS: LazyLock<Shape> = LazyLock::new(Shape::of::<BTreeMap<String, Vec<JobVariables<'_>>>>);
static PRESET: LazyLock<Shape> = LazyLock::new(Shape::of::<Preset>);
static TAB: LazyLock<Shape> = LazyLock::new(Shape::of::<TabRow>);
static DASHBOARDS: LazyLock<Shape> = LazyLock::new(Shape::of::<BTreeMap<String, DashboardRow>>);
static DASHBOARD_GROUPS: LazyLock<Shape> = LazyLock::new(Shape::of::<BTreeMap<String, DashboardGroup>>);
static TEST_GROUPS: LazyLock<Shape> = LazyLock::new(Shape::of::<BTreeMap<String, TestGroup>>);

impl Global {
    pub fn named(name: &str) -> Option<Self> {
        GLOBALS.iter().find(|(known, _)| *known == name).map(|(_, global)| *global)
    }

    pub fn layout(self, constants: &Shape) -> Layout<'_> {
        match self {
            Self::Constants => constants.root(),
            Self::Config => effective::CONFIG.root(),
            Self::Plugins => effective::PLUGINS.root(),
            Self::Jobs => JOBS.root(),
            Self::Dashboards => DASHBOARDS.root(),
            Self::DashboardGroups => DASHBOARD_GROUPS.root(),
            Self::TestGroups => TEST_GROUPS.root(),
        }
    }
}

/// The variable that holds one subject.
pub fn variable(subjects: Subjects) -> &'static str {
    match subjects {
        Subjects::Jobs => "job",
        Subjects::Presets => "preset",
        Subjects::Config => "config",
        Subjects::Dashboards => "dashboard",
        Subjects::DashboardGroups => "dashboard_group",
        Subjects::Tabs => "tab",
        Subjects::TestGroups => "test_group",
    }
}

/// The type of that variable. The config has none of its own: it is a global.
pub fn layout(subjects: Subjects) -> Option<Layout<'static>> {
    match subjects {
        Subjects::Jobs => JOB.root().field("job"),
        Subjects::Presets => Some(PRESET.root()),
        Subjects::Config => None,
        Subjects::Dashboards => DASHBOARDS.root().values(),
        Subjects::DashboardGroups => DASHBOARD_GROUPS.root().values(),
        Subjects::Tabs => Some(TAB.root()),
        Subjects::TestGroups => TEST_GROUPS.root().values(),
    }
}
