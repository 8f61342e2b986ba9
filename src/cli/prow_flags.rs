//! checkconfig's flags other than paths.

use anyhow::{Result, bail};
use clap::{Arg, ArgAction};

use super::console::Console;
use super::go_syntax;
use crate::base::words::closest;
use crate::lint::{Options, ProwWarnings, Scope};
use crate::syntax::go::duration::Duration;

#[derive(clap::Args)]
#[command(next_help_heading = "Prow's warnings", args = unused_flags())]
pub struct WarningFlags {
    /// Fail on warnings too
    #[arg(long, go_switch = ())]
    pub strict: bool,
    /// A checkconfig warning to enable instead of the defaults (repeatable)
    #[arg(long, value_name = "NAME")]
    warnings: Vec<String>,
    /// A checkconfig warning to disable (repeatable)
    #[arg(long, value_name = "NAME")]
    exclude_warning: Vec<String>,
    /// Enable the default warnings in addition to --warnings
    #[arg(long, go_switch = ())]
    include_default_warnings: bool,
    /// Enable all warnings by default
    #[arg(long, go_switch = ())]
    expensive_checks: bool,
    /// An annotation that every job must have (repeatable)
    #[arg(long, value_name = "KEY")]
    required_job_annotations: Vec<String>,
    #[arg(long, hide = true, default_value = "")]
    github_token_path: String,
    #[arg(long, hide = true, default_value = "")]
    github_app_id: String,
    #[arg(long, hide = true, default_value = "")]
    github_app_private_key_path: String,
}

trait GoSwitch {
    /// Makes a flag that is on when named, and also takes `=true` and `=false`.
    fn go_switch(self, _: ()) -> Self;
}

impl GoSwitch for Arg {
    fn go_switch(self, _: ()) -> Self {
        let switch =
            self.action(ArgAction::Set).num_args(0..=1).require_equals(true).value_name("BOOL").required(false);
        switch
            .value_parser(go_syntax::boolean)
            .default_value("false")
            .default_missing_value("true")
            .hide_default_value(true)
    }
}

/// checkconfig's flags for GitHub, storage and caches. Only their syntax is checked.
fn unused_flags() -> impl Iterator<Item = Arg> {
    let texts = [
        "cache-dir-base",
        "gcs-credentials-file",
        "git-signing-key-path",
        "github-endpoint",
        "github-graphql-endpoint",
        "github-host",
        "github-throttle-org",
        "kubeconfig",
        "moonraker-address",
        "s3-credentials-file",
    ];
    let integers = [
        "github-allowed-burst",
        "github-client.max-404-retries",
        "github-client.max-retries",
        "github-hourly-tokens",
        "in-repo-config-cache-size",
    ];
    let durations = ["github-client.backoff-timeout", "github-client.initial-delay", "github-client.request-timeout"];
    let flag = |name| Arg::new(name).long(name).hide(true);
    let integers = integers.map(|name| flag(name).value_parser(go_syntax::integer));
    texts.map(flag).into_iter().chain(integers).chain(durations.map(|name| flag(name).value_parser(Duration::parse)))
}

const APP_INSTALLATION: &str = "validate-github-app-installation";
pub const OWNERS_PRESENCE: &str = "verify-owners-presence";

impl WarningFlags {
    pub fn has_github_token(&self) -> bool {
        !self.github_token_path.is_empty()
    }

    pub fn options(&self, scope: Scope) -> Result<Options> {
        if let Some(unknown) = self.warnings.iter().find(|name| !ProwWarnings::names().any(|known| known == *name)) {
            match closest(unknown, ProwWarnings::names()) {
                Some(meant) => bail!("checkconfig has no warning `{unknown}`: did you mean `{meant}`?"),
                None => bail!(
                    "checkconfig has no warning `{unknown}`; pass one of these per flag: {}",
                    ProwWarnings::names().collect::<Vec<_>>().join(", ")
                ),
            }
        }
        let with_defaults = self.warnings.is_empty() || self.include_default_warnings;
        let is_default = |name| with_defaults && (self.expensive_checks || ProwWarnings::DEFAULT.contains(&name));
        let listed = |list: &[String], name: &str| list.iter().any(|listed| listed == name);
        let is_app = !self.github_app_id.is_empty() && !self.github_app_private_key_path.is_empty();
        let is_implied = |name| is_app && name == APP_INSTALLATION;
        let chosen =
            ProwWarnings::names().filter(|name| is_default(name) || is_implied(*name) || listed(&self.warnings, name));
        Ok(Options {
            scope,
            warnings: chosen.filter(|name| !listed(&self.exclude_warning, name)).collect(),
            required_annotations: self.required_job_annotations.clone(),
            only_file: None,
        })
    }
}

/// Names the chosen warnings that would have to ask GitHub.
pub fn say_skipped(options: &Options, console: &Console) {
    for name in [OWNERS_PRESENCE, APP_INSTALLATION].into_iter().filter(|name| options.warnings.has(name)) {
        console.say(&format!("skipped {name}: it needs GitHub, and plimsoll opens no network connection"));
    }
}
