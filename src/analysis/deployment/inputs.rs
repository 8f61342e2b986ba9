//! The kinds of file that Prow's programs read, and the flags that name them.

use std::path::{Path, PathBuf};

use crate::base::paths::normalized;
use crate::project::load::Role;
use crate::project::model::Component;
use crate::project::model::components::{Flag, Program};
use crate::syntax::yaml::Place;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Input {
    Config,
    Jobs,
    Plugins,
    ConfigSupplements,
    PluginSupplements,
}

/// A path that a program reads.
pub struct PathFlag {
    /// Absent if it is relative, or filled in later.
    pub path: Option<PathBuf>,
    pub at: Place,
    pub is_default: bool,
}

impl Input {
    pub const ALL: [Self; 5] =
        [Self::Config, Self::Jobs, Self::Plugins, Self::ConfigSupplements, Self::PluginSupplements];

    pub fn role(self) -> Role {
        match self {
            Self::Config => Role::Config,
            Self::Jobs => Role::Jobs,
            Self::Plugins => Role::Plugins,
            Self::ConfigSupplements => Role::SupplementalConfig,
            Self::PluginSupplements => Role::SupplementalPlugins,
        }
    }

    /// Whether the path must be that of a file.
    pub fn is_one_file(self) -> bool {
        matches!(self, Self::Config | Self::Plugins)
    }

    pub fn flag(self, program: &Program) -> Option<&'static str> {
        let name = match self {
            Self::Config => program.config_flag()?,
            Self::Jobs => "job-config-path",
            Self::Plugins => "plugin-config",
            Self::ConfigSupplements => "supplemental-prow-config-dir",
            Self::PluginSupplements => "supplemental-plugin-config-dir",
        };
        program.history(name).next().map(|_| name)
    }

    /// How the names of the files must end, if a flag says so.
    pub fn suffix(self, component: &Component<'_>) -> Option<Flag> {
        match self {
            Self::ConfigSupplements => component
                .flag("supplemental-prow-configs-filename-suffix")
                .or_else(|| component.flag("supplemental-prow-configs-filename")),
            Self::PluginSupplements => component.flag("supplemental-plugin-configs-filename-suffix"),
            _ => None,
        }
    }

    pub fn default_path(self, program: &Program) -> Option<&'static str> {
        match (self, program.name) {
            (Self::Config, "jenkins-operator" | "refresh" | "status-reconciler") => Some("/etc/config/config.yaml"),
            (Self::Plugins, "hook" | "needs-rebase" | "status-reconciler") => Some("/etc/plugins/plugins.yaml"),
            _ => None,
        }
    }

    pub fn paths(self, component: &Component<'_>) -> Vec<PathFlag> {
        let Some(name) = self.flag(component.program) else { return Vec::new() };
        if let Some(path) = self.default_path(component.program).filter(|_| component.lacks(name)) {
            return vec![PathFlag { path: Some(path.into()), at: component.arguments_at.clone(), is_default: true }];
        }
        let flags = match self {
            Self::ConfigSupplements | Self::PluginSupplements => component.flags(name),
            _ => Vec::from_iter(component.flag(name)),
        };
        let given = |flag: Flag| {
            let path = flag.literal().filter(|path| path.starts_with('/')).map(|path| normalized(Path::new(path)));
            PathFlag { path, at: flag.at, is_default: false }
        };
        flags.into_iter().filter(|flag| !flag.value.is_empty()).map(given).collect()
    }
}
