//! Choosing among the instances that a search finds, or telling the user how to.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::locate::working_directory;
use crate::base::files::Disk;
use crate::base::paths::relative_path;
use crate::project::load::{Layout, Survey};

#[derive(Debug)]
pub struct NothingFound(String);

impl fmt::Display for NothingFound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for NothingFound {}

/// The instance in `folder`, which is in the repository at `top`. `command` is the one to suggest.
pub fn one_instance(folder: &Path, top: &Path, command: &str) -> Result<Layout> {
    let (survey, here) = (Survey::of(&Disk, folder), working_directory()?);
    let mut instances = survey.instances_in(top);
    if instances.len() > 1 {
        let commands: String =
            instances.iter().map(|layout| format!("\n  {}", command_for(layout, command, &here))).collect();
        bail!("found several Prow instances under {}; choose one:{commands}", folder.display());
    }
    match (instances.pop(), survey.chart()) {
        (Some(layout), _) => Ok(layout),
        (None, Some(chart)) => bail!(NothingFound(format!(
            "found only a Helm chart, whose values and templates are not Prow's config; render it first:\n  \
             helm template {} > prow.yaml && plimsoll {command} --config-path prow.yaml",
            shell_word(&here, chart)
        ))),
        (None, None) => bail!(NothingFound(format!(
            "found no plimsoll.yaml, Prow config, job file or .prow.yaml under {}\n\
             name them with --config-path, --job-config-path and --plugin-config",
            folder.display()
        ))),
    }
}

fn command_for(layout: &Layout, command: &str, here: &Path) -> String {
    // Each instance needs a folder for a project file of its own.
    let folder = layout.config.as_deref().and_then(Path::parent).filter(|_| command == "init");
    let supplemental = layout.supplemental.iter().flat_map(|folder| {
        [("--supplemental-prow-config-dir", Some(folder)), ("--supplemental-plugin-config-dir", Some(folder))]
    });
    let named = [
        ("--config-path", layout.config.as_ref()),
        ("--job-config-path", layout.jobs.as_ref()),
        ("--plugin-config", layout.plugins.as_ref()),
    ];
    let flag = |(flag, path): (&str, Option<&PathBuf>)| Some(format!(" {flag} {}", shell_word(here, path?)));
    let flags: String = named.into_iter().chain(supplemental).filter_map(flag).collect();
    format!(
        "plimsoll {command}{}{flags}",
        folder.map_or(String::new(), |folder| format!(" {}", shell_word(here, folder)))
    )
}

fn shell_word(here: &Path, path: &Path) -> String {
    let path = relative_path(here, path);
    let path = if path.starts_with('-') { format!("./{path}") } else { path };
    let is_plain = path.chars().all(|c| c.is_ascii_alphanumeric() || "-_./+@".contains(c));
    if is_plain { path } else { format!("'{}'", path.replace('\'', r"'\''")) }
}
