//! Whether containerd has a runtime handler. Its file does not tell its release, and releases read it differently.

use crate::project::model::node_files::{Containerd, ContainerdFile};

#[derive(Debug, PartialEq)]
pub enum Availability {
    Present,
    /// With the reason.
    Doubtful(String),
    Absent,
}

pub fn availability(config: &Containerd, handler: &str) -> Availability {
    let version = config.files.first().and_then(|file| file.version).unwrap_or(1).clamp(1, 3);
    let tables_of = |file: &'_ ContainerdFile| -> Vec<i64> {
        file.handlers.iter().filter(|(_, names)| names.contains(handler)).map(|(table, _)| *table).collect()
    };
    let is_read =
        |file: &ContainerdFile, table: i64| table == version || file.version.is_some_and(|own| table == own.min(3));
    let mut doubt = None;
    for (index, file) in config.files.iter().enumerate() {
        for table in tables_of(file) {
            let replaces =
                |later: &&ContainerdFile| later.handlers.get(&table).is_some_and(|names| !names.contains(handler));
            doubt = Some(match config.files[index + 1..].iter().find(replaces) {
                _ if !is_read(file, table) => {
                    format!(
                        "`{}` has it under the plugin name of version {table}, but the config is version {version}",
                        file.name
                    )
                }
                Some(later) if version < 3 => {
                    format!(
                        "in containerd 1.x, the imported `{}` replaces the whole plugin table that has it",
                        later.name
                    )
                }
                _ => return Availability::Present,
            });
        }
    }
    if handler == "runc" {
        if version == 3 || declared(config).next().is_none() {
            return Availability::Present;
        }
        doubt.get_or_insert_with(|| {
            "containerd 1.6 drops the built-in `runc` once other runtimes are declared".to_owned()
        });
    }
    let unseen = || {
        config
            .unseen_imports
            .first()
            .map(|import| format!("the config imports `{import}`, which is not in the project"))
    };
    doubt.or_else(unseen).map_or(Availability::Absent, Availability::Doubtful)
}

pub fn declared(config: &Containerd) -> impl Iterator<Item = &str> {
    config.files.iter().flat_map(|file| file.handlers.values().flatten()).map(String::as_str)
}
