//! Settings and flags that do nothing, or stop a program, without some other flag.

use std::collections::BTreeMap;

use super::{fatal, is_ancient};
use crate::analysis::deployment::Input;
use crate::base::finding::Severity;
use crate::base::sorting::CollectMap;
use crate::base::source::Span;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::components::LAST_KNOWN_DAY;
use crate::project::model::{Component, JobKind, Protection};
use crate::project::resolve::Job;
use crate::project::resolve::repo::is_gerrit;
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family { rules: &[&MISSING_FLAG], checks: &[Check::Project(check)] };

static MISSING_FLAG: Rule = Rule {
    name: "missing-flag",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A setting or a flag needs a flag that no Deployment of the program has. Crier, for one, reports to \
        Slack only with `--slack-workers`, and to GitHub only with `--github-workers`. It is an error where the \
        program is certain to exit at start.",
};

struct Need {
    program: &'static str,
    /// With an example of its value, unless it is a switch.
    flag: &'static str,
    /// The setting that needs the flag.
    cause: fn(&Context<'_>) -> Option<Span>,
    otherwise: &'static str,
}

const fn need(
    program: &'static str,
    flag: &'static str,
    cause: fn(&Context<'_>) -> Option<Span>,
    otherwise: &'static str,
) -> Need {
    Need { program, flag, cause, otherwise }
}

const NEEDS: &[Need] = &[
    need("crier", "slack-workers=1", slack, "nothing is reported to Slack"),
    need("crier", "github-workers=1", github, "no job's result is reported to GitHub"),
    need("crier", "gerrit-workers=1", gerrit, "no job's result is reported to Gerrit"),
    need("crier", "pubsub-workers=1", pubsub, "nothing is reported to Pub/Sub"),
    need("crier", "resultstore-workers=1", result_store, "nothing is reported to ResultStore"),
    need("hook", "slack-token-file=PATH", |cx| plugin(cx, "slackevents"), "`slackevents` sends nothing"),
    need("hook", "jira-endpoint=URL", |cx| plugin(cx, "jira"), "it exits at start"),
    need("hook", "bugzilla-endpoint=URL", |cx| plugin(cx, "bugzilla"), "it exits at start"),
    need("deck", "spyglass", lenses, "it shows no lenses"),
    need("branchprotector", "enable-apps-restrictions", restricted_apps, "it fails on the branches that list `apps`"),
    need("prow-controller-manager", "enable-controller=scheduler", scheduler, "new jobs wait for ever"),
    need("prow-controller-manager", "enable-controller=plank", pod_job, "no job gets a pod"),
];

fn check(cx: &Context<'_>, out: &mut Findings) {
    let deployment = cx.analysis.deployment();
    for component in deployment.all().filter(|it| !is_ancient(it)) {
        required(component, out);
    }
    if !cx.infrastructure.manifests.workloads.whole {
        return;
    }
    for need in NEEDS {
        let mut components = deployment.running(need.program);
        let all_lack = components.clone().all(|it| !is_ancient(it) && is_without(it, need.flag));
        let Some(component) = components.next().filter(|_| all_lack) else { continue };
        let Some(cause) = (need.cause)(cx) else { continue };
        let name = need.flag.strip_prefix("enable-controller=").map_or(name_of(need.flag), |_| need.flag);
        let at = component.flag(name_of(need.flag)).map_or_else(|| component.arguments_at.clone(), |flag| flag.at);
        out.add(&MISSING_FLAG, at, format!("{} runs without `--{name}`, so {}", need.program, need.otherwise))
            .about(name)
            .label(cause, "this needs it")
            .help(format!("pass `--{}`", need.flag));
    }
    slack_reporter(cx, out);
}

fn name_of(flag: &str) -> &str {
    flag.split('=').next().unwrap_or(flag)
}

fn is_without(component: &Component<'_>, flag: &str) -> bool {
    let (name, given) = (name_of(flag), component.flags(name_of(flag)));
    let Some(last) = given.last() else {
        // Plank is the default controller.
        return component.lacks(name) && flag != "enable-controller=plank";
    };
    component.shows_all_flags()
        && match flag.strip_prefix("enable-controller=") {
            Some(wanted) => given.iter().all(|it| it.literal().is_some_and(|value| value != wanted)),
            None => last.value.is_empty() || last.boolean() == Some(false),
        }
}

fn reports_to_slack(crier: &Component<'_>) -> Option<Place> {
    crier.flag("slack-workers").filter(|flag| flag.value.parse().is_ok_and(|count: i64| count > 0)).map(|flag| flag.at)
}

/// What a program needs whatever the configuration is.
fn required(component: &Component<'_>, out: &mut Findings) {
    let program = component.program;
    let mut report = |at: &Place, flag: &str| {
        out.add(&MISSING_FLAG, at, format!("{} runs without `--{flag}`, so it exits at start", program.name))
            .severity(fatal(component))
            .about(flag)
            .help(format!("pass `--{flag}=PATH`"));
    };
    // Some versions of these two do without a config.
    let needs_config =
        Input::Config.default_path(program).is_none() && !["tot", "webhook-server"].contains(&program.name);
    let is_absent = |flag: &&str| needs_config && component.lacks(flag) && !component.mounts().is_empty();
    if let Some(flag) = program.config_flag().filter(is_absent) {
        report(&component.arguments_at, flag);
    }
    let lacks_token = component.lacks("slack-token-file") && component.lacks("additional-slack-token-files");
    if let Some(workers) = reports_to_slack(component).filter(|_| program.name == "crier" && lacks_token) {
        report(&workers, "slack-token-file");
    }
    let mut reporters =
        program.flags_on(component.built().unwrap_or(LAST_KNOWN_DAY)).filter(|it| it.ends_with("-workers"));
    let has_none = component.arguments.flags.iter().all(|flag| !flag.name.ends_with("-workers"));
    if program.name == "crier"
        && has_none
        && reporters.all(|flag| component.lacks(flag))
        && !component.mounts().is_empty()
    {
        out.add(&MISSING_FLAG, &component.arguments_at, "crier has no workers for any reporter, so it exits at start")
            .severity(fatal(component))
            .help("pass `--github-workers=1`, or the like for another reporter");
    }
}

fn slack_reporter(cx: &Context<'_>, out: &mut Findings) {
    let criers: Vec<_> =
        cx.analysis.deployment().running("crier").filter_map(|it| Some((it, reports_to_slack(it)?))).collect();
    let Some((crier, _)) = criers.first() else { return };
    if cx.knows_config() && !cx.config_at("slack_reporter_configs").has_value() {
        for (_, workers) in &criers {
            out.add(&MISSING_FLAG, workers, "the config has no `slack_reporter_configs`, so this crier exits at start")
                .help("add an entry for `*` to Prow's config, or remove the flag");
        }
        return;
    }
    let may_have_token = |crier: &Component<'_>, host: &str| {
        let tokens = crier.flags("additional-slack-token-files");
        let names_host = |text: &str| text.split('=').next() == Some(host);
        (tokens.is_empty() && !crier.lacks("additional-slack-token-files"))
            || !crier.shows_all_flags()
            || tokens.iter().any(|flag| flag.literal().is_none_or(names_host))
    };
    for (host, at) in slack_hosts(cx) {
        if !criers.iter().any(|(crier, _)| may_have_token(crier, host)) {
            let message = format!("crier has no token for the Slack host `{host}`, so nothing is reported there");
            out.add(&MISSING_FLAG, &crier.arguments_at, message)
                .about(host)
                .label(at, "this needs it")
                .help(format!("pass `--additional-slack-token-files={host}=PATH`"));
        }
    }
}

/// Each but the default one, with a place that names it.
fn slack_hosts<'a>(cx: &'a Context<'_>) -> BTreeMap<&'a str, Place> {
    let of_entries =
        cx.config.slack_reporter_configs.iter().map(|(key, entry)| {
            (&entry.slack, cx.find_in_config(|root| root.get("slack_reporter_configs").entry(key)))
        });
    let of_jobs = cx
        .jobs
        .iter()
        .filter_map(|job| Some((job.reporter_config.as_ref()?.slack.as_ref()?, job.at.path("reporter_config.slack"))));
    let named = of_jobs.chain(of_entries).filter(|(slack, _)| !slack.is_muted() && !["", "*"].contains(&&*slack.host));
    named.map(|(slack, at)| (slack.host.as_str(), at.get("host"))).collect_map()
}

fn job_where(cx: &Context<'_>, test: impl Fn(&Job) -> bool) -> Option<Span> {
    cx.jobs.iter().find(|job| test(job)).map(|job| job.name_at().span())
}

fn slack(cx: &Context<'_>) -> Option<Span> {
    let entries = &cx.config.slack_reporter_configs;
    let is_on = |job: &Job| {
        job.reporter_config.as_ref().and_then(|it| it.slack.as_ref()).is_some_and(|it| it.report == Some(true))
    };
    let is_used =
        entries.values().any(|entry| !entry.slack.is_muted()) || (!entries.is_empty() && cx.jobs.iter().any(is_on));
    is_used.then(|| cx.config_at("slack_reporter_configs").key_span())
}

/// The Jenkins operator reports its own jobs.
fn reports_on_changes(job: &Job) -> bool {
    job.kind == JobKind::Presubmit && !job.when.skip_report && job.agent != "jenkins"
}

/// Gerrit's repositories are also written without a scheme, and no org on GitHub has a dot in its name.
fn is_on_gerrit(job: &Job) -> bool {
    is_gerrit(&job.repo) || job.repo.split('/').next().is_some_and(|org| org.contains('.'))
}

fn github(cx: &Context<'_>) -> Option<Span> {
    let is_asked_for = !cx.config.github_reporter.job_types_to_report.is_empty() && gerrit(cx).is_none();
    let by_setting = is_asked_for.then(|| cx.config_at("github_reporter").key_span());
    by_setting.or_else(|| job_where(cx, |job| reports_on_changes(job) && !is_on_gerrit(job)))
}

fn gerrit(cx: &Context<'_>) -> Option<Span> {
    let is_watched = cx.config.gerrit.org_repos_config.as_ref().is_some_and(|list| !list.is_empty());
    let by_setting = is_watched.then(|| cx.config_at("gerrit.org_repos_config").key_span());
    by_setting.or_else(|| job_where(cx, |job| reports_on_changes(job) && is_on_gerrit(job)))
}

fn pubsub(cx: &Context<'_>) -> Option<Span> {
    let has = |job: &Job, key: &str| job.annotations.get(key).or(job.labels.get(key)).is_some_and(|it| !it.is_empty());
    job_where(cx, |job| has(job, "prow.k8s.io/pubsub.project") && has(job, "prow.k8s.io/pubsub.topic"))
}

fn result_store(cx: &Context<'_>) -> Option<Span> {
    job_where(cx, |job| job.prowjob_defaults.resultstore_config.as_ref().is_some_and(|it| !it.project_id.is_empty()))
}

fn plugin(cx: &Context<'_>, name: &str) -> Option<Span> {
    super::plugins::enabled_at(cx, name).next().map(|at| at.span())
}

fn lenses(cx: &Context<'_>) -> Option<Span> {
    (!cx.config.deck.spyglass.lenses.is_empty()).then(|| cx.config_at("deck.spyglass.lenses").key_span())
}

fn restricted_apps(cx: &Context<'_>) -> Option<Span> {
    let all = &cx.config.branch_protection;
    let repos = || all.orgs.values().flat_map(|org| org.repos.values());
    let mut policies = std::iter::once(&all.policy)
        .chain(all.orgs.values().map(|org| &org.policy))
        .chain(repos().flat_map(|repo| std::iter::once(&repo.policy).chain(repo.branches.values())));
    let lists_apps = |policy: &Protection| policy.restrictions.as_ref().is_some_and(|it| !it.apps.is_empty());
    policies.any(lists_apps).then(|| cx.config_at("branch-protection").key_span())
}

fn scheduler(cx: &Context<'_>) -> Option<Span> {
    cx.config.scheduler.enabled.then(|| cx.config_at("scheduler.enabled").span())
}

fn pod_job(cx: &Context<'_>) -> Option<Span> {
    job_where(cx, Job::runs_in_pod)
}
