//! The variables that an expression can name, and their types.

use crate::project::model::Subjects;
use crate::project::model::shape::{self, Layout, Shape};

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

impl Global {
    pub fn named(name: &str) -> Option<Self> {
        GLOBALS.iter().find(|(known, _)| *known == name).map(|(_, global)| *global)
    }

    pub fn layout(self, constants: &Shape) -> Layout<'_> {
        match self {
            Self::Constants => constants.root(),
            Self::Config => shape::CONFIG.root(),
            Self::Plugins => shape::PLUGINS.root(),
            Self::Jobs => shape::JOBS_BY_NAME.root(),
            Self::Dashboards => shape::DASHBOARDS.root(),
            Self::DashboardGroups => shape::DASHBOARD_GROUPS.root(),
            Self::TestGroups => shape::TEST_GROUPS.root(),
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
        Subjects::Jobs => shape::JOBS_BY_NAME.root().values()?.items()?.field("job"),
        Subjects::Presets => Some(shape::PRESET.root()),
        Subjects::Config => None,
        Subjects::Dashboards => shape::DASHBOARDS.root().values(),
        Subjects::DashboardGroups => shape::DASHBOARD_GROUPS.root().values(),
        Subjects::Tabs => Some(shape::TAB.root()),
        Subjects::TestGroups => shape::TEST_GROUPS.root().values(),
    }
}
