//! `--only` and `--rule`, and the way in which they and comments name a rule.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};

use crate::analysis::Analysis;
use crate::analysis::coverage::files_read;
use crate::base::fault::Problem;
use crate::base::finding::Finding;
use crate::base::paths::{is_within, relative_path};
use crate::base::words::closest;
use crate::lint::Rule;
use crate::lint::rules::project::policies::POLICY_VIOLATION;
use crate::lint::rules::{self, leaves_things_unchecked};
use crate::project::load::Role;
use crate::project::model::Settings;
use crate::project::resolve::Project;

/// `RULE`, or `policy-violation:POLICY` for one policy.
pub struct RuleName {
    pub rule: &'static Rule,
    policy: Option<String>,
}

impl RuleName {
    pub fn parse(text: &str, settings: &Settings) -> Result<Self, Problem> {
        let policies = || settings.policies.iter().map(|policy| policy.name.as_str());
        let of_policy = |name: &str| format!("{}:{name}", POLICY_VIOLATION.name);
        let unknown = |what: String, meant: Option<String>| Problem {
            help: meant.map(|meant| format!("did you mean `{meant}`?")),
            ..Problem::new(0..text.len(), format!("there is no {what}"))
        };
        match text.strip_prefix(&of_policy("")).map(str::trim) {
            Some(name) if policies().any(|known| known == name) => {
                Ok(Self { rule: &POLICY_VIOLATION, policy: Some(name.into()) })
            }
            Some(name) => Err(unknown(format!("policy `{name}`"), closest(name, policies()).map(of_policy))),
            None => rules::find(text).map(|rule| Self { rule, policy: None }).ok_or_else(|| {
                let policy = policies().find(|known| *known == text).map(of_policy);
                let rule = || closest(text, rules::all().map(|rule| rule.name)).map(str::to_owned);
                unknown(format!("rule `{text}`"), policy.or_else(rule))
            }),
        }
    }

    /// The narrowest name that matches a finding.
    pub fn text_for(finding: &Finding) -> String {
        let policy = finding.subject.policy.as_ref().filter(|_| finding.rule == POLICY_VIOLATION.name);
        policy.map_or_else(|| finding.rule.to_owned(), |policy| format!("{}:{policy}", finding.rule))
    }

    pub fn matches(&self, finding: &Finding) -> bool {
        self.rule.name == finding.rule && (self.policy.is_none() || self.policy == finding.subject.policy)
    }
}

/// The findings that a run is to show and judge. An empty list does not narrow.
pub struct Narrowing<'a> {
    project: &'a Project,
    paths: Vec<PathBuf>,
    rules: Vec<RuleName>,
}

impl<'a> Narrowing<'a> {
    /// Fails on a path or a name that no finding could have, since a typo would let everything pass.
    pub fn new(analysis: &Analysis<'a>, paths: &[PathBuf], rules: &[String], findings: &[Finding]) -> Result<Self> {
        let project = analysis.project;
        let name = |text: &String| {
            RuleName::parse(text, &project.settings).map_err(|problem| {
                anyhow!("--rule: {problem}{}", problem.help.as_ref().map_or(String::new(), |it| format!("; {it}")))
            })
        };
        let mut narrowing = Self { project, paths: Vec::new(), rules: rules.iter().map(name).collect::<Result<_>>()? };
        let read = if paths.is_empty() { Vec::new() } else { files_read(analysis) };
        for named in paths {
            let absolute = std::path::absolute(named)?;
            // An input may itself be a link, or be reached through one.
            let spellings = [project.tree.destination(&absolute), absolute];
            let holds = |file: &str| spellings.iter().any(|path| narrowing.holds(path, file));
            ensure!(
                read.iter()
                    .flat_map(|(_, files)| files)
                    .map(String::as_str)
                    .chain(findings.iter().map(|finding| finding.span.path()))
                    .any(holds),
                "{} is not among the files that plimsoll reads for the project in {}",
                named.display(),
                relative_path(&std::env::current_dir()?, &project.inputs.root)
            );
            narrowing.paths.extend(spellings);
        }
        Ok(narrowing)
    }

    fn holds(&self, path: &Path, file: &str) -> bool {
        let file = self.project.inputs.root.join(file);
        is_within(&file, path) || (file.file_name() == path.file_name() && self.project.tree.destination(&file) == path)
    }

    /// Whatever kept the chosen files from being checked is kept too, except in other job files.
    pub fn keeps(&self, finding: &Finding) -> bool {
        let is_obstacle = leaves_things_unchecked(finding);
        let has_rule = self.rules.is_empty() || self.rules.iter().any(|rule| rule.matches(finding));
        // Either end of a conflict may be the one that was edited.
        let mut places = finding.labels.iter().map(|label| &label.span).chain([&finding.span]);
        let has_path =
            self.paths.is_empty() || places.any(|at| self.paths.iter().any(|path| self.holds(path, at.path())));
        let is_in_job_file =
            || self.project.files_of(Role::Jobs).any(|file| file.name == finding.span_for_prow().path());
        (has_path && (has_rule || is_obstacle)) || (is_obstacle && !is_in_job_file())
    }
}
