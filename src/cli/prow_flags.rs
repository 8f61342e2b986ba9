//! checkconfig's flags other than paths, and Go's way of writing flags.

use std::ffi::OsString;

use anyhow::{Result, bail};

use crate::diagnostic::closest;
use crate::rules::{Options, ProwWarnings, Scope};

#[derive(clap::Args)]
#[command(next_help_heading = "Prow's warnings")]
pub struct WarningFlags {
    /// Fail on warnings too
    #[arg(long, num_args = 0..=1, require_equals = true, default_value_t = false, default_missing_value = "true", action = clap::ArgAction::Set)]
    pub strict: bool,
    /// A warning of checkconfig to turn on instead of the default ones (repeats)
    #[arg(long, value_name = "NAME")]
    warnings: Vec<String>,
    /// A warning of checkconfig to turn off (repeats)
    #[arg(long, value_name = "NAME")]
    exclude_warning: Vec<String>,
    /// Keep the default warnings beside those of --warnings
    #[arg(long)]
    include_default_warnings: bool,
    /// Make all warnings the default ones
    #[arg(long)]
    expensive_checks: bool,
    /// An annotation that every job must have (repeats)
    #[arg(long, value_name = "KEY")]
    required_job_annotations: Vec<String>,
}

impl WarningFlags {
    pub fn options(&self, scope: Scope) -> Result<Options> {
        if let Some(unknown) = self.warnings.iter().find(|name| !ProwWarnings::names().any(|known| known == *name)) {
            match closest(unknown, ProwWarnings::names()) {
                Some(meant) => bail!("checkconfig has no warning `{unknown}`: did you mean `{meant}`?"),
                None => bail!(
                    "checkconfig has no warning `{unknown}`; give one of these for each flag: {}",
                    ProwWarnings::names().collect::<Vec<_>>().join(", ")
                ),
            }
        }
        let with_defaults = self.warnings.is_empty() || self.include_default_warnings;
        let is_default = |name| with_defaults && (self.expensive_checks || ProwWarnings::DEFAULT.contains(&name));
        let listed = |list: &[String], name: &str| list.iter().any(|listed| listed == name);
        let chosen = ProwWarnings::names().filter(|name| is_default(name) || listed(&self.warnings, name));
        Ok(Options {
            scope,
            warnings: chosen.filter(|name| !listed(&self.exclude_warning, name)).collect(),
            required_annotations: self.required_job_annotations.clone(),
        })
    }
}

/// Go takes a long flag with one dash or two.
pub fn normalize(mut arguments: Vec<OsString>) -> Vec<OsString> {
    for argument in arguments.iter_mut().skip(2) {
        if let Some(text) =
            argument.to_str().filter(|text| text.len() > 2 && text.starts_with('-') && !text.starts_with("--"))
        {
            *argument = format!("-{text}").into();
        }
    }
    arguments
}
