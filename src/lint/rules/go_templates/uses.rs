//! Where Prow's configuration holds Go templates, and for which jobs each is executed.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::run::{Kind, PROW_JOB, Run};
use crate::base::finding::Severity;
use crate::project::model::{Controller, JobKind, SlackReporterConfig};
use crate::project::resolve::repo::scoped;
use crate::project::resolve::{Job, Project};
use crate::syntax::go::template::Dialect;
use crate::syntax::kube::selector::Selector;
use crate::syntax::yaml::Place;

#[derive(Clone, Copy, PartialEq)]
pub enum AtLoad {
    Nothing,
    Parsed,
    Executed,
}

pub struct Purpose {
    pub name: &'static str,
    pub dialect: Dialect,
    pub at_load: AtLoad,
    /// What happens when it fails.
    pub loss: &'static str,
    pub severity: Severity,
}

impl Purpose {
    const fn new(name: &'static str, go_name: &'static str, at_load: AtLoad, loss: &'static str) -> Self {
        Self { name, dialect: Dialect::named(go_name), at_load, loss, severity: Severity::Error }
    }

    const fn dispensable(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }
}

const JOB_URL: Purpose =
    Purpose::new("job URL template", "JobURL", AtLoad::Parsed, "the job gets no link").dispensable();
const JENKINS_URL: Purpose =
    Purpose { name: "Jenkins URL template", dialect: Dialect { has_replace: true, ..JOB_URL.dialect }, ..JOB_URL };
const REPORT: Purpose =
    Purpose::new("report template", "Report", AtLoad::Parsed, "the comment on failed tests is not posted");
const SLACK: Purpose = Purpose::new("Slack template", "", AtLoad::Executed, "no Slack message is sent");
const JOB_SLACK: Purpose = Purpose { name: "job's Slack template", at_load: AtLoad::Nothing, ..SLACK };
const MUTED_SLACK: Purpose =
    Purpose { name: "muted Slack template", loss: "no Slack message could be sent", ..JOB_SLACK }.dispensable();
const AGENT_LOG: Purpose = Purpose::new("log URL template", "agent", AtLoad::Parsed, "Deck cannot show the job's log");
const COMMIT_TITLE: Purpose =
    Purpose::new("commit title template", "CommitTitle", AtLoad::Parsed, "Tide merges with the default title")
        .dispensable();
const COMMIT_BODY: Purpose =
    Purpose::new("commit body template", "CommitBody", AtLoad::Parsed, "Tide merges with the default message")
        .dispensable();
const WELCOME: Purpose = Purpose::new("welcome message", "welcome", AtLoad::Nothing, "no welcome comment is posted");
const ANNOUNCEMENT: Purpose =
    Purpose::new("announcement", "announcement", AtLoad::Nothing, "Spyglass cannot show any job's page");
const PR_HISTORY: Purpose =
    Purpose::new("history link template", "t", AtLoad::Nothing, "Spyglass cannot show any presubmit's page");
const POD_LINK: Purpose =
    Purpose::new("pod link template", "tmp", AtLoad::Nothing, "Spyglass shows no link to the pod").dispensable();

pub struct TemplateUse<'p> {
    pub purpose: &'static Purpose,
    pub text: &'p str,
    pub at: Place,
    /// Each way in which it is executed, with the first job for which that happens.
    pub runs: Vec<(Run, Option<&'p Job>)>,
}

impl<'p> TemplateUse<'p> {
    fn run_for(&mut self, job: &'p Job, run: Run) {
        if !self.runs.iter().any(|(known, _)| *known == run) {
            self.runs.push((run, Some(job)));
        }
    }
}

/// Every template with an action in it. Without `with_jobs`, only those that Prow looks at when it loads.
pub fn all(project: &Project, with_jobs: bool) -> Vec<TemplateUse<'_>> {
    let jobs = if with_jobs && project.knows_config() { &project.jobs[..] } else { &[] };
    let varied = Vec::from_iter(jobs.chunk_by(run_alike).map(|run| &run[0]));
    let mut uses = Uses { project, jobs, varied: &varied, found: Vec::new() };
    uses.controllers();
    uses.slack();
    uses.agent_logs();
    uses.merge_commits();
    if with_jobs {
        uses.slack_of_jobs();
        uses.welcome();
        uses.spyglass();
    }
    uses.found
}

/// Whether Prow's own templates and Slack's get the same data for both, as far as it is told apart.
fn run_alike(a: &Job, b: &Job) -> bool {
    fn data(job: &Job) -> impl PartialEq + '_ {
        let home = job.extra_refs.first().filter(|_| job.kind == JobKind::Periodic).map(|refs| (&refs.org, &refs.repo));
        let storage = job.decoration.as_ref().map(|it| it.gcs_configuration.as_ref().map(Arc::as_ptr));
        (job.kind, job.extra_refs.len(), job.spec.is_some(), job.when.skip_report, storage, &job.repo, home, &job.agent)
    }
    a.reporter_config.is_none() && b.reporter_config.is_none() && data(a) == data(b)
}

struct Uses<'p, 'v> {
    project: &'p Project,
    jobs: &'p [Job],
    /// Without those that run like the one before them.
    varied: &'v [&'p Job],
    found: Vec<TemplateUse<'p>>,
}

impl<'p> Uses<'p, '_> {
    /// `run` holds for jobs that cannot be seen, such as those in repositories.
    fn add(&mut self, purpose: &'static Purpose, text: &'p str, at: Place, run: Run) -> Option<&mut TemplateUse<'p>> {
        text.contains("{{").then(|| self.found.push_mut(TemplateUse { purpose, text, at, runs: vec![(run, None)] }))
    }

    fn controllers(&mut self) {
        let (project, jobs) = (self.project, self.jobs);
        let of_plank = self.varied.iter().copied().filter(|job| job.agent != "jenkins");
        let linked = of_plank.clone().filter(|job| !has_url_prefix(project, job));
        let plank = (&project.config.plank.controller, project.config_at("plank"));
        self.job_url(&JOB_URL, &plank.0.job_url_template, &plank.1, linked);
        self.reports(plank.0, &plank.1, of_plank);
        for (index, operator) in project.config.jenkins_operators.iter().enumerate() {
            let at = project.config_at("jenkins_operators").item(index);
            let operated = selected(jobs, "jenkins", &operator.label_selector);
            self.job_url(&JENKINS_URL, &operator.controller.job_url_template, &at, operated.iter().copied());
            self.reports(&operator.controller, &at, operated.iter().copied());
        }
    }

    fn job_url(
        &mut self,
        purpose: &'static Purpose,
        text: &'p str,
        controller: &Place,
        jobs: impl Iterator<Item = &'p Job>,
    ) {
        let Some(used) = self.add(purpose, text, controller.get("job_url_template"), Run::Any(PROW_JOB)) else {
            return;
        };
        for job in jobs {
            Kind::all_of(job).for_each(|kind| used.run_for(job, Run::of(job, kind, Some("pending"))));
        }
    }

    /// The comment is written only for a presubmit on one pull request.
    fn reports(&mut self, controller: &'p Controller, at: &Place, jobs: impl Iterator<Item = &'p Job>) {
        let kind = Kind::Of(JobKind::Presubmit);
        let mut users: BTreeMap<&str, Vec<&Job>> = BTreeMap::new();
        for job in jobs.filter(|job| job.kind == JobKind::Presubmit && !job.when.skip_report) {
            let key = scoped(&controller.report_templates, &job.repo).map_or("*", |(key, _)| key);
            users.entry(key).or_default().push(job);
        }
        let by_scope = controller.report_templates.iter();
        let by_scope = by_scope.map(|(key, text)| (key.as_str(), text, at.get("report_templates").entry(key)));
        for (key, text, at) in by_scope.chain([("*", &controller.report_template, at.get("report_template"))]) {
            let Some(used) = self.add(&REPORT, text, at, Run::Job { kind, shape: None, state: None }) else { continue };
            for job in users.get(key).into_iter().flatten() {
                used.run_for(job, Run::of(job, kind, Some("failure")));
            }
        }
    }

    fn slack(&mut self) {
        let (project, reporters) = (self.project, &self.project.config.slack_reporter_configs);
        let mut positions = BTreeMap::new();
        for (key, reporter) in reporters {
            let at =
                project.find_in_config(|root| root.get("slack_reporter_configs").entry(key)).get("report_template");
            if self.add(&SLACK, &reporter.slack.report_template, at, Run::Any(PROW_JOB)).is_some() {
                positions.insert(key.as_str(), self.found.len() - 1);
            }
        }
        if positions.is_empty() {
            return;
        }
        for job in self.varied.iter().filter(|job| own_slack(job).is_none_or(|own| own.report_template.is_empty())) {
            let Some(position) = scoped(reporters, &job.home_repo()).and_then(|(key, _)| positions.get(key)) else {
                continue;
            };
            slack_runs(project, job).into_iter().for_each(|run| self.found[*position].run_for(job, run));
        }
    }

    fn slack_of_jobs(&mut self) {
        for job in &self.project.jobs {
            let Some(own) = own_slack(job).filter(|own| own.report_template.contains("{{")) else { continue };
            let mut used = TemplateUse {
                purpose: if own.is_muted() { &MUTED_SLACK } else { &JOB_SLACK },
                text: &own.report_template,
                at: job.at.path("reporter_config.slack.report_template"),
                runs: Vec::new(),
            };
            slack_runs(self.project, job).into_iter().for_each(|run| used.run_for(job, run));
            if used.runs.is_empty() {
                used.run_for(job, Run::Any(PROW_JOB));
            }
            self.found.push(used);
        }
    }

    fn agent_logs(&mut self) {
        let (project, jobs) = (self.project, self.jobs);
        for (index, log) in project.config.deck.external_agent_logs.iter().enumerate() {
            let at = project.config_at("deck.external_agent_logs").item(index).get("url_template");
            let Some(used) = self.add(&AGENT_LOG, &log.url_template, at, Run::Any(PROW_JOB)) else { continue };
            for job in selected(jobs, &log.agent, &log.selector).into_iter().filter(|job| !job.runs_in_pod()) {
                Kind::all_of(job).for_each(|kind| used.run_for(job, Run::of(job, kind, None)));
            }
        }
    }

    fn merge_commits(&mut self) {
        let tide = &self.project.config.tide;
        let asks_for_milestone = tide.queries.iter().any(|query| !query.milestone.is_empty());
        for (key, commit) in &tide.merge_commit_template {
            let at = self.project.config_at("tide.merge_commit_template").entry(key);
            for (purpose, text, field) in
                [(&COMMIT_TITLE, &commit.title, "title"), (&COMMIT_BODY, &commit.body, "body")]
            {
                if let Some(used) = self.add(purpose, text, at.get(field), Run::Merge { has_milestone: true }) {
                    used.runs.push((Run::Merge { has_milestone: asks_for_milestone }, None));
                }
            }
        }
    }

    fn welcome(&mut self) {
        for welcome in self.project.plugins.iter().flat_map(|plugins| &plugins.welcome) {
            let at = welcome.at.get("message_template");
            self.add(&WELCOME, &welcome.message_template, at, Run::Any("PRInfo"));
        }
    }

    fn spyglass(&mut self) {
        let (spyglass, at) = (&self.project.config.deck.spyglass, self.project.config_at("deck.spyglass"));
        self.add(&ANNOUNCEMENT, &spyglass.announcement, at.get("announcement"), Run::Any("Announcement"));
        if !spyglass.hide_pr_history_link {
            let at = at.get("pr_history_link_template");
            self.add(&PR_HISTORY, &spyglass.pr_history_link_template, at, Run::Any("PRHistoryLink"));
        }
        for (index, lens) in spyglass.lenses.iter().enumerate().filter(|(_, lens)| lens.lens.name == "podinfo") {
            let runners = lens.lens.config["runner_configs"].as_object();
            for (cluster, runner) in runners.into_iter().flatten() {
                let at = at.get("lenses").item(index).path("lens.config.runner_configs").entry(cluster);
                let text = runner["pod_link_template"].as_str().unwrap_or_default();
                self.add(&POD_LINK, text, at.get("pod_link_template"), Run::Any("Pod"));
            }
        }
    }
}

/// With a prefix, a decorated job's URL is made from its place in the bucket, and the template is not used.
fn has_url_prefix(project: &Project, job: &Job) -> bool {
    let Some(decoration) = &job.decoration else { return false };
    decoration.gcs_configuration.as_ref().is_some_and(|storage| !storage.job_url_prefix.is_empty())
        || scoped(&project.config.plank.job_url_prefix_config, &job.home_repo()).is_some()
}

/// None where the selector asks for labels that Prow adds, since those are not in the job.
fn selected<'p>(jobs: &'p [Job], agent: &str, selector: &str) -> Vec<&'p Job> {
    let Some(selector) = Selector::parse(selector).ok().filter(|_| !selector.contains("prow")) else {
        return Vec::new();
    };
    jobs.iter().filter(|job| job.agent == agent && selector.matches(&job.labels)).collect()
}

fn own_slack(job: &Job) -> Option<&SlackReporterConfig> {
    job.reporter_config.as_ref()?.slack.as_ref()
}

/// The types and states in which crier tells Slack of a job.
fn slack_runs(project: &Project, job: &Job) -> Vec<Run> {
    let shared = scoped(&project.config.slack_reporter_configs, &job.home_repo()).map(|(_, reporter)| reporter);
    let own = own_slack(job);
    if own.map_or(shared.is_some_and(|shared| shared.slack.report == Some(false)), SlackReporterConfig::is_muted) {
        return Vec::new();
    }
    let layers = own.into_iter().chain(shared.map(|shared| &shared.slack));
    let states = layers.filter_map(|slack| slack.job_states_to_report.as_ref()).find(|states| !states.is_empty());
    let is_reported = |kind: &Kind| {
        own.is_some_and(|own| !own.channel.is_empty())
            || shared.is_some_and(|shared| shared.job_types_to_report.iter().any(|listed| listed == kind.as_str()))
    };
    let in_each_state = |kind| states.into_iter().flatten().map(move |state| Run::of(job, kind, Some(state)));
    Kind::all_of(job).filter(is_reported).flat_map(in_each_state).collect()
}
