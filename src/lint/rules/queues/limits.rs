//! A job's queue, `max_concurrency` and timeout, against plank's settings.

use crate::analysis::graph::NodeKind;
use crate::base::finding::Severity;
use crate::base::words::closest;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::resolve::Job;
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family {
    rules: &[
        &UNDEFINED_QUEUE,
        &NEGATIVE_CONCURRENCY,
        &UNUSED_QUEUE,
        &CLOSED_QUEUE,
        &UNREACHABLE_LIMIT,
        &IGNORED_QUEUE,
        &TIMEOUT_CUT_SHORT,
    ],
    checks: &[
        Check::Project(capacities),
        Check::JobAsWritten(queue),
        Check::JobAsWritten(concurrency),
        Check::Job(timeout),
    ],
};

static UNDEFINED_QUEUE: Rule = Rule {
    name: "undefined-queue",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A job's `job_queue_name` is not a key of `plank.job_queue_capacities`.",
};

static NEGATIVE_CONCURRENCY: Rule = Rule {
    name: "negative-concurrency",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A job's `max_concurrency` is below 0. For a job, 0 means no limit; only a queue's capacity \
        uses a negative number for that.",
};

static UNUSED_QUEUE: Rule = Rule {
    name: "unused-queue",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A queue is not used by any job, so its capacity limits nothing. Not reported when in-repo \
        configuration is on, since those jobs cannot be seen.",
};

static CLOSED_QUEUE: Rule = Rule {
    name: "closed-queue",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A queue's capacity is 0 or empty, so its jobs wait forever. A negative capacity means no limit.",
};

static UNREACHABLE_LIMIT: Rule = Rule {
    name: "unreachable-limit",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A queue's capacity or a job's `max_concurrency` is never reached, because a lower limit applies to \
        the same runs: the job's queue, or `plank.max_concurrency`.",
};

static IGNORED_QUEUE: Rule = Rule {
    name: "ignored-queue",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A job names a queue, but does not run in a pod. Only plank enforces queues, so the job is neither \
        counted nor held back.",
};

static TIMEOUT_CUT_SHORT: Rule = Rule {
    name: "timeout-cut-short",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A job's `timeout` is longer than `pod_running_timeout`, after which plank aborts the job and \
        deletes its pod. Raise `pod_running_timeout` in the job's `decoration_config`.",
};

fn capacity_at(cx: &Context<'_>, queue: &str) -> Place {
    cx.config_at("plank.job_queue_capacities").entry(queue)
}

/// Gives the queues that the jobs were probably meant for.
fn undefined<'a>(cx: &'a Context<'_>, out: &mut Findings) -> Vec<&'a str> {
    let (graph, mut meant) = (cx.graph(), Vec::new());
    let names = || cx.config.plank.job_queue_capacities.keys().map(String::as_str);
    for (node, queue) in graph.nodes_of(NodeKind::Queue).filter(|(node, _)| !graph.node(*node).is_defined()) {
        let uses = graph.users(node).into_iter().map(|(job, edge)| (job, graph.edge_place(edge)));
        out.add_each(&UNDEFINED_QUEUE, queue, uses, format!("there is no queue `{queue}`"))
            .help("define it in `plank.job_queue_capacities`")
            .suggest(queue, names());
        meant.extend(closest(queue, names()));
    }
    meant
}

fn capacities(cx: &Context<'_>, out: &mut Findings) {
    let plank = &cx.config.plank;
    // A project without queues does not need the graph.
    if plank.job_queue_capacities.is_empty() && cx.all_jobs().all(|job| job.job_queue_name.is_empty()) {
        return;
    }
    let meant = if cx.knows_config() { undefined(cx, out) } else { Vec::new() };
    for (queue, &capacity) in &plank.job_queue_capacities {
        let at = capacity_at(cx, queue);
        let graph = cx.graph();
        let user = graph.find(NodeKind::Queue, queue).and_then(|node| graph.dependents(node).next());
        if user.is_none() && cx.knows_every_job() && !meant.contains(&queue.as_str()) {
            out.add(&UNUSED_QUEUE, at.key_span(), format!("no job is in the queue `{queue}`"))
                .help(format!("set `job_queue_name: {queue}` on its jobs, or remove it"));
        } else if capacity == 0 {
            let has = if at.is_null() { "no capacity" } else { "a capacity of 0" };
            let finding = out.add(&CLOSED_QUEUE, at, format!("the queue `{queue}` has {has}, so its jobs never start"));
            finding.help("set it to 1 or more, or to -1 for no limit");
            if let Some(user) = user {
                finding.label(graph.edge_place(user.edge), "a job that waits");
            }
        } else if let Some(limit) = plank.concurrency_limit().filter(|limit| capacity > *limit) {
            out.add(
                &UNREACHABLE_LIMIT,
                at,
                format!("the queue `{queue}` never fills: plank runs at most {limit} jobs in total"),
            )
            .label(cx.config_at("plank.max_concurrency"), "plank's limit")
            .help("lower the capacity, or raise plank's limit");
        }
    }
}

fn queue(cx: &Context<'_>, job: &Job, out: &mut Findings) {
    if !job.runs_in_pod() && cx.config.plank.job_queue_capacities.contains_key(&job.job_queue_name) {
        let at = job.at.get("job_queue_name");
        out.add(&IGNORED_QUEUE, at, format!("jobs with agent `{}` do not wait in queues", job.agent))
            .label(job.at.get("agent"), "the agent")
            .help("limit it with `max_concurrency` instead");
    }
}

fn concurrency(cx: &Context<'_>, job: &Job, out: &mut Findings) {
    let (wanted, plank) = (job.max_concurrency, &cx.config.plank);
    let at = || job.at.get("max_concurrency");
    if wanted < 0 {
        out.add(&NEGATIVE_CONCURRENCY, at(), "`max_concurrency` cannot be negative").help("omit it for no limit");
    }
    if wanted <= 0 || !job.runs_in_pod() {
        return;
    }
    let queue = &job.job_queue_name;
    if let Some(capacity) = plank.job_queue_capacities.get(queue).filter(|capacity| (1..wanted).contains(capacity)) {
        out.add(
            &UNREACHABLE_LIMIT,
            at(),
            format!("this limit of {wanted} is never reached: the queue `{queue}` has a capacity of {capacity}"),
        )
        .label(capacity_at(cx, queue), "the queue's capacity")
        .help("lower this, or raise the capacity");
    } else if let Some(limit) = plank.concurrency_limit().filter(|limit| wanted > *limit) {
        out.add(
            &UNREACHABLE_LIMIT,
            at(),
            format!("this limit of {wanted} is never reached: plank runs at most {limit} jobs in total"),
        )
        .label(cx.config_at("plank.max_concurrency"), "plank's limit")
        .help("lower this, or raise plank's limit");
    }
}

fn timeout(cx: &Context<'_>, job: &Job, out: &mut Findings) {
    let Some(decoration) = job.decoration.as_ref().filter(|_| job.runs_in_pod() && cx.knows_config_for(job)) else {
        return;
    };
    let limit = decoration.pod_running_timeout.unwrap_or_else(|| cx.config.plank.pod_running_timeout());
    let Some(timeout) = decoration.timeout.map(|timeout| timeout.0).filter(|timeout| *timeout > limit) else { return };
    let at = job.decoration_at("timeout").unwrap_or_else(|| job.name_at());
    let finding = out.add(
        &TIMEOUT_CUT_SHORT,
        at,
        format!("this timeout of {timeout} is never reached: plank deletes the pod after {limit}"),
    );
    finding.help("lower it, or set a longer `pod_running_timeout` next to it");
    let limit_at =
        job.decoration_at("pod_running_timeout").unwrap_or_else(|| cx.config_at("plank.pod_running_timeout"));
    if limit_at.exists() {
        finding.label(limit_at, "the limit");
    }
}
