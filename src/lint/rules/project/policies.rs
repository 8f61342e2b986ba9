//! The `policies` of `plimsoll.yaml`.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::analysis::policy::{Condition, Engine, EvaluationError, STACK_BYTES, Variables};
use crate::base::fault::Problem;
use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::load::Role;
use crate::project::model::{Exception, Level, Policy};
use crate::project::resolve::{Job, repo};

pub static FAMILY: Family =
    Family { rules: &[&POLICY_VIOLATION, &INVALID_POLICY, &UNUSED_POLICY_EXCEPTION], checks: &[Check::Project(check)] };

pub static POLICY_VIOLATION: Rule = Rule {
    name: "policy-violation",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A job violates one of the `policies` in `plimsoll.yaml`. The finding has the policy's own `level` \
        and `message`. Change the job, or list it under the policy's `except`.",
};

pub static INVALID_POLICY: Rule = Rule {
    name: "invalid-policy",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A policy in `plimsoll.yaml` is incomplete, cannot be compiled, or cannot be evaluated for some job. \
        It then protects nothing, so this is an error regardless of the policy's own level.",
};

static UNUSED_POLICY_EXCEPTION: Rule = Rule {
    name: "unused-policy-exception",
    level: Severity::Note,
    prow: Prow::Passes,
    explanation: "A policy exception is no longer needed: the job is gone, or now complies. Remove it, so that it \
        cannot hide a later violation.",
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
    /// The index of the first job on which it used up its budget. Later jobs are not tried.
    first_overrun: AtomicUsize,
}

enum Verdict {
    Keeps,
    Breaks,
    Fails { key: &'static str, error: EvaluationError },
}

fn enforce(cx: &Context<'_>) -> Findings {
    let (engine, mut out) = (Engine::new(), Findings::default());
    names(&cx.settings.policies, &mut out);
    let mut compiled: Vec<_> =
        cx.settings.policies.iter().filter_map(|policy| compile(&engine, policy, &mut out)).collect();
    // With a misspelt `when` or `except`, a policy would blame jobs that it is not meant for.
    let unknown = || cx.files_of(Role::Settings).flat_map(|file| &file.unknown_fields);
    compiled.retain(|it| !unknown().any(|field| it.policy.at.extent().contains(&field.at.key_span())));
    // While the defaults cannot be read, no row is what its author means. A project of only jobs has none to read.
    let has_config = cx.inputs.config.is_some();
    if has_config && !cx.knows_config() {
        return out;
    }
    let may_lack_preset =
        |job: &Job| has_config && !cx.knows_presets() && job.idle_labels().any(|(key, _)| key.starts_with("preset-"));
    let jobs = cx.jobs.par_iter().enumerate().filter(|(_, job)| !may_lack_preset(job));
    let by_job: Vec<_> = jobs.map(|(index, job)| judge_job(&engine, &compiled, index, job)).collect();
    let mut by_policy: Vec<Vec<_>> = compiled.iter().map(|_| Vec::new()).collect();
    for (policy, job, found) in by_job.into_iter().flatten() {
        by_policy[policy].push((job, found));
    }
    for (policy, found) in compiled.iter().zip(by_policy) {
        // Threads may have run ahead of that job.
        let first_overrun = policy.first_overrun.load(Relaxed);
        out.found.extend(found.into_iter().filter(|(job, _)| *job <= first_overrun).flat_map(|(_, found)| found.found));
        if first_overrun == usize::MAX && cx.knows_jobs() {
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
            out.add(&INVALID_POLICY, at, "this policy has no name")
                .lacks(["name"])
                .help("add `name`, which its findings show");
        } else if let Some(first) = seen.insert(name, at.clone()) {
            out.add(&INVALID_POLICY, at, format!("another policy is already called `{name}`"))
                .label(first, "the other policy");
        }
    }
}

/// A policy that is off is still compiled, so that it cannot rot.
fn compile<'a>(engine: &Engine, policy: &'a Policy, out: &mut Findings) -> Option<Compiled<'a>> {
    for exception in policy.except.iter().filter(|exception| exception.is_empty()) {
        out.add(&INVALID_POLICY, &exception.at, "this exception does not say which jobs it covers")
            .lacks(["job", "repo", "file"])
            .help("give it a `job`, a `repo` or a `file`");
    }
    if !policy.at.get("require").exists() {
        out.add(&INVALID_POLICY, policy.at.get("name"), "this policy requires nothing")
            .lacks(["require"])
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
        first_overrun: AtomicUsize::new(usize::MAX),
    })
}

/// The findings on one job, each with the indexes of its policy and of the job.
fn judge_job(engine: &Engine, policies: &[Compiled<'_>], index: usize, job: &Job) -> Vec<(usize, usize, Findings)> {
    let variables = Variables::new(job);
    let judge = |(number, compiled): (usize, &Compiled<'_>)| {
        if compiled.first_overrun.load(Relaxed) < index {
            return None;
        }
        let mut out = Findings::default();
        match compiled.verdict(engine, &variables) {
            Verdict::Keeps => return None,
            _ if compiled.excuses(job) => return None,
            Verdict::Breaks => violation(engine, compiled, &variables, job, &mut out),
            Verdict::Fails { key, error } => {
                if error.is_costly {
                    compiled.first_overrun.fetch_min(index, Relaxed);
                }
                out.add(
                    &INVALID_POLICY,
                    compiled.policy.at.get(key),
                    format!("this cannot be evaluated: {}", error.cause),
                )
                .label(job.name_at(), "a job for which it fails");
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
            Err(error) => return Verdict::Fails { key: "when", error },
        }
        match engine.holds(&self.require, variables) {
            Ok(true) => Verdict::Keeps,
            Ok(false) => Verdict::Breaks,
            Err(error) => Verdict::Fails { key: "require", error },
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
    let mut text = format!("`{}` violates the policy `{name}`", job.name);
    if !message.trim().is_empty() {
        text = format!("{text}: {}", message.split_whitespace().collect::<Vec<_>>().join(" "));
    }
    let finding = out.now_checking(job).add(&POLICY_VIOLATION, &culprit.at, text);
    finding.group(name).label(at.get("require"), "the policy");
    // A policy's level is the project's choice, like a rule's.
    (finding.severity, finding.subject.policy) = (compiled.severity, Some(name.clone()));
    if let Some(inherited) = culprit.inherited {
        finding.label(inherited, "the job gets the value from here");
    }
}

fn unused_exceptions(cx: &Context<'_>, compiled: &Compiled<'_>, out: &mut Findings) {
    for (exception, used) in compiled.policy.except.iter().zip(&compiled.used_exceptions) {
        if used.load(Relaxed) || exception.is_empty() {
            continue;
        }
        let matches_some = cx.jobs.iter().any(|job| covers(exception, job));
        let message = if matches_some {
            "no job that this exception covers violates the policy"
        } else {
            "this exception matches no job"
        };
        let finding = out.add(&UNUSED_POLICY_EXCEPTION, &exception.at, message).help("remove it");
        if !exception.reason.is_empty() {
            finding.label(exception.at.get("reason"), "its reason");
        }
        if !matches_some {
            finding.suggest(&exception.job, cx.jobs.iter().map(|job| job.name.as_str()));
        }
    }
}
