//! The `policies` of `plimsoll.yaml`.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::analysis::policy::{Condition, Engine, STACK_BYTES, Variables};
use crate::base::fault::Problem;
use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::load::Role;
use crate::project::model::{Exception, Level, Policy};
use crate::project::resolve::{Job, repo};

pub static FAMILY: Family =
    Family { rules: &[&POLICY_VIOLATION, &INVALID_POLICY, &UNUSED_POLICY_EXCEPTION], checks: &[Check::Project(check)] };

static POLICY_VIOLATION: Rule = Rule {
    name: "policy-violation",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A job breaks one of the `policies` in `plimsoll.yaml`. The finding has the policy's own \
        `level` and `message`. Change the job, or list it under the policy's `except`.",
};

static INVALID_POLICY: Rule = Rule {
    name: "invalid-policy",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A policy in `plimsoll.yaml` is incomplete, cannot be compiled, or cannot be evaluated for some \
        job. It then protects nothing, so this is an error whatever the policy's own level.",
};

static UNUSED_POLICY_EXCEPTION: Rule = Rule {
    name: "unused-policy-exception",
    level: Severity::Note,
    prow: Prow::Passes,
    explanation: "An exception to a policy excuses no job: the job is gone, or now keeps the policy. Remove it, \
        so that it cannot hide a later violation.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    if cx.settings.policies.is_empty() {
        return;
    }
    match rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).stack_size(STACK_BYTES).build() {
        Ok(pool) => out.found.append(&mut pool.install(|| enforce(cx)).found),
        Err(cause) => {
            out.add(
                &INVALID_POLICY,
                cx.settings.at.get("policies"),
                format!("cannot start threads for the policies: {cause}"),
            );
        }
    }
}

struct Compiled<'a> {
    policy: &'a Policy,
    severity: Severity,
    when: Option<Condition>,
    require: Condition,
    used_exceptions: Vec<AtomicBool>,
    /// The index of the first job for which it cannot be evaluated. Later jobs are not tried.
    first_failure: AtomicUsize,
}

enum Verdict {
    Keeps,
    Breaks,
    Fails { key: &'static str, cause: String },
}

fn enforce(cx: &Context<'_>) -> Findings {
    let (engine, mut out) = (Engine::new(), Findings::default());
    names(&cx.settings.policies, &mut out);
    let mut compiled: Vec<_> =
        cx.settings.policies.iter().filter_map(|policy| compile(&engine, policy, &mut out)).collect();
    // With a misspelt `when` or `except`, a policy would blame jobs that it is not meant for.
    let unknown = || cx.files_of(Role::Settings).flat_map(|file| &file.unknown_fields);
    compiled.retain(|it| !unknown().any(|field| it.policy.at.extent().contains(&field.at.key_span())));
    // Without the defaults, no row is what Prow would run.
    if !cx.knows_config() {
        return out;
    }
    let may_lack_preset =
        |job: &Job| !cx.knows_presets() && job.idle_labels().any(|(key, _)| key.starts_with("preset-"));
    let jobs = cx.jobs.par_iter().enumerate().filter(|(_, job)| !may_lack_preset(job));
    let by_job: Vec<_> = jobs.map(|(index, job)| judge_job(&engine, &compiled, index, job)).collect();
    let mut by_policy: Vec<Vec<_>> = compiled.iter().map(|_| Vec::new()).collect();
    for (policy, job, found) in by_job.into_iter().flatten() {
        by_policy[policy].push((job, found));
    }
    for (policy, found) in compiled.iter().zip(by_policy) {
        // Threads may have run ahead of the first failure.
        let first_failure = policy.first_failure.load(Relaxed);
        out.found.extend(found.into_iter().filter(|(job, _)| *job <= first_failure).flat_map(|(_, found)| found.found));
        if first_failure == usize::MAX && cx.knows_jobs() {
            unused_exceptions(cx, policy, &mut out);
        }
    }
    out
}

fn names(policies: &[Policy], out: &mut Findings) {
    let mut seen = FxHashMap::default();
    for policy in policies {
        let (name, at) = (&policy.name, policy.at.get("name"));
        if name.is_empty() {
            out.add(&INVALID_POLICY, at, "this policy has no name").help("add `name`, which its findings show");
        } else if let Some(first) = seen.insert(name, at.clone()) {
            out.add(&INVALID_POLICY, at, format!("another policy is already called `{name}`"))
                .label(first, "the other policy");
        }
    }
}

/// A policy that is off is still compiled, so that it cannot rot.
fn compile<'a>(engine: &Engine, policy: &'a Policy, out: &mut Findings) -> Option<Compiled<'a>> {
    for exception in policy.except.iter().filter(|exception| exception.is_empty()) {
        out.add(&INVALID_POLICY, &exception.at, "this exception names no job")
            .help("give it a `job`, a `repo` or a `file`");
    }
    if !policy.at.get("require").exists() {
        out.add(&INVALID_POLICY, policy.at.get("name"), "this policy requires nothing")
            .help("add `require`, with what must be true of each job");
        return None;
    }
    let mut condition = |key: &str, text: &str| {
        let report = |problem: Problem| {
            out.add(&INVALID_POLICY, policy.at.get(key).span_within(problem.range), problem.message).help =
                problem.help;
        };
        engine.compile(text).map_err(report).ok()
    };
    let when = policy.at.get("when").exists().then(|| condition("when", &policy.when));
    let require = condition("require", &policy.require)?;
    Some(Compiled {
        policy,
        severity: policy.level.unwrap_or(Level::Error).severity()?,
        when: if let Some(compiled) = when { Some(compiled?) } else { None },
        require,
        used_exceptions: policy.except.iter().map(|_| AtomicBool::new(false)).collect(),
        first_failure: AtomicUsize::new(usize::MAX),
    })
}

/// The findings on one job, each with the indexes of its policy and of the job.
fn judge_job(engine: &Engine, policies: &[Compiled<'_>], index: usize, job: &Job) -> Vec<(usize, usize, Findings)> {
    let variables = Variables::new(job);
    let judge = |(number, compiled): (usize, &Compiled<'_>)| {
        if compiled.first_failure.load(Relaxed) < index {
            return None;
        }
        let mut out = Findings::default();
        match compiled.verdict(engine, &variables) {
            Verdict::Keeps => return None,
            _ if compiled.excuses(job) => return None,
            Verdict::Breaks => violation(engine, compiled, &variables, job, &mut out),
            Verdict::Fails { key, cause } => {
                compiled.first_failure.fetch_min(index, Relaxed);
                out.add(&INVALID_POLICY, compiled.policy.at.get(key), format!("this cannot be evaluated: {cause}"))
                    .label(job.name_at(), "the first job for which it fails");
            }
        }
        Some((number, index, out))
    };
    policies.iter().enumerate().filter_map(judge).collect()
}

impl Compiled<'_> {
    fn verdict(&self, engine: &Engine, variables: &Variables<'_>) -> Verdict {
        match self.when.as_ref().map_or(Ok(true), |when| engine.holds(when, variables)) {
            Ok(true) => {}
            Ok(false) => return Verdict::Keeps,
            Err(cause) => return Verdict::Fails { key: "when", cause },
        }
        match engine.holds(&self.require, variables) {
            Ok(true) => Verdict::Keeps,
            Ok(false) => Verdict::Breaks,
            Err(cause) => Verdict::Fails { key: "require", cause },
        }
    }

    /// Marks the exceptions that cover the job as used.
    fn excuses(&self, job: &Job) -> bool {
        let covering =
            self.policy.except.iter().zip(&self.used_exceptions).filter(|(exception, _)| covers(exception, job));
        covering.fold(false, |_, (_, used)| {
            used.store(true, Relaxed);
            true
        })
    }
}

fn covers(exception: &Exception, job: &Job) -> bool {
    let is_within = |name, scope: &str| scope.is_empty() || repo::is_within(name, scope.trim_start_matches("./"));
    !exception.is_empty()
        && (exception.job.is_empty() || exception.job == job.name)
        && (exception.repo.is_empty() || !job.repo.is_empty() && is_within(&job.repo, &exception.repo))
        && is_within(job.file(), &exception.file)
}

fn violation(engine: &Engine, compiled: &Compiled<'_>, variables: &Variables<'_>, job: &Job, out: &mut Findings) {
    let Policy { name, message, at, .. } = compiled.policy;
    let culprit = engine.culprit(&compiled.require, variables);
    let finding = out.add(
        &POLICY_VIOLATION,
        &culprit.at,
        match message.trim() {
            "" => format!("this breaks the policy `{name}`"),
            message => {
                format!("this breaks the policy `{name}`: {}", message.split_whitespace().collect::<Vec<_>>().join(" "))
            }
        },
    );
    finding.severity(compiled.severity).label(at.get("require"), "the policy");
    if let Some(inherited) = culprit.inherited {
        finding.label(inherited, "the job has the value from here");
    }
    if !job.at.extent().contains(&finding.span) {
        finding.label(job.name_at(), "a job that uses this");
    }
}

fn unused_exceptions(cx: &Context<'_>, compiled: &Compiled<'_>, out: &mut Findings) {
    for (exception, used) in compiled.policy.except.iter().zip(&compiled.used_exceptions) {
        if used.load(Relaxed) || exception.is_empty() {
            continue;
        }
        let matches_some = cx.jobs.iter().any(|job| covers(exception, job));
        let message = if matches_some {
            "no job that this exception covers breaks the policy"
        } else {
            "this exception matches no job"
        };
        let finding = out.add(&UNUSED_POLICY_EXCEPTION, &exception.at, message).help("remove it");
        if !exception.reason.is_empty() {
            finding.label(exception.at.get("reason"), "why it was made");
        }
        if !matches_some {
            finding.suggest(&exception.job, cx.jobs.iter().map(|job| job.name.as_str()));
        }
    }
}
