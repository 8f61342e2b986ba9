//! The `policies` of `plimsoll.yaml`.

mod compiled;
mod exceptions;
mod unique;

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;

use crate::analysis::policy::{Culprit, Engine, EvaluationError, Globals, STACK_BYTES, Subject, Variables};
use crate::base::finding::{Finding, Severity};
use crate::base::parallel;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::{Policy, Subjects};
use crate::project::resolve::Job;
use compiled::Compiled;
use unique::Keys;

pub static FAMILY: Family =
    Family { rules: &[&POLICY_VIOLATION, &INVALID_POLICY, &UNUSED_POLICY_EXCEPTION], checks: &[Check::Project(check)] };

pub static POLICY_VIOLATION: Rule = Rule {
    name: "policy-violation",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A job, a preset or a setting violates one of the `policies` in `plimsoll.yaml`. The finding has \
        the policy's own `level` and `message`. Change it, or list it under the policy's `except`.",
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

/// What one policy makes of one subject that it selects.
struct Verdict {
    /// The subject's position.
    index: usize,
    found: Findings,
    keys: Option<Keys>,
}

fn enforce(cx: &Context<'_>) -> Findings {
    let (engine, mut out) = (Engine::new(&cx.settings.constants), Findings::default());
    let mut by_subjects: BTreeMap<Subjects, Vec<Compiled<'_>>> = BTreeMap::new();
    for policy in compiled::all(cx, &engine, &mut out) {
        by_subjects.entry(policy.subjects).or_default().push(policy);
    }
    let globals = Globals::new(cx, cx.analysis.test_groups());
    for (kind, policies) in by_subjects {
        let subjects = globals.subjects(kind);
        let judged = subjects.iter().enumerate().filter(|(_, it)| !it.job.is_some_and(|job| may_lack_preset(cx, job)));
        let by_subject: Vec<Vec<(usize, Verdict)>> = parallel::map(&Vec::from_iter(judged), |&(index, subject)| {
            let variables = Variables::new(subject, &globals);
            let verdict = |policy| judge(&engine, policy, index, subject, &variables);
            Vec::from_iter((0..).zip(&policies).filter_map(|(number, policy)| Some((number, verdict(policy)?))))
        });
        let mut by_policy: Vec<Vec<Verdict>> = policies.iter().map(|_| Vec::new()).collect();
        for (number, verdict) in by_subject.into_iter().flatten() {
            by_policy[number].push(verdict);
        }
        for (policy, verdicts) in policies.iter().zip(by_policy) {
            // Threads may have run ahead of that subject.
            let (first_overrun, mut keyed) = (policy.first_overrun.load(Relaxed), Vec::new());
            for Verdict { index, found, keys } in verdicts.into_iter().filter(|it| it.index <= first_overrun) {
                out.found.extend(found.found);
                keyed.extend(keys.map(|keys| (&subjects[index], keys)));
            }
            unique::check(&engine, &globals, policy, keyed, &mut out);
            if first_overrun == usize::MAX && cx.knows_jobs() {
                policy.exceptions.report_unused(&subjects, &mut out);
            }
        }
    }
    out
}

fn may_lack_preset(cx: &Context<'_>, job: &Job) -> bool {
    cx.inputs.config.is_some() && !cx.knows_presets() && job.idle_labels().any(|(key, _)| key.starts_with("preset-"))
}

fn judge(
    engine: &Engine,
    policy: &Compiled<'_>,
    index: usize,
    subject: &Subject<'_>,
    variables: &Variables<'_>,
) -> Option<Verdict> {
    if policy.first_overrun.load(Relaxed) < index {
        return None;
    }
    let mut verdict = Verdict { index, found: Findings::default(), keys: None };
    let outcome = (|| -> Result<(), (&str, EvaluationError)> {
        let holds = |key, condition: &Option<_>| {
            condition.as_ref().map_or(Ok(true), |it| engine.holds(it, variables)).map_err(|error| (key, error))
        };
        if !holds("when", &policy.when)? {
            return Ok(());
        }
        if !holds("require", &policy.require)?
            && !policy.exceptions.excuse(subject)
            && let Some(require) = &policy.require
        {
            violation(policy, subject, engine.culprit(require, variables), "require", &mut verdict.found);
        }
        verdict.keys = Keys::of(engine, policy, variables)?;
        Ok(())
    })();
    if let Err((key, error)) = outcome
        && !policy.exceptions.excuse(subject)
    {
        if error.is_costly {
            policy.first_overrun.fetch_min(index, Relaxed);
        }
        let message = format!("this cannot be evaluated: {}", error.cause);
        let label = if subject.job.is_some() { "a job for which it fails" } else { "it fails for this" };
        verdict.found.add(&INVALID_POLICY, policy.policy.at.get(key), message).label(subject.name_at(), label);
    }
    (verdict.keys.is_some() || !verdict.found.found.is_empty()).then_some(verdict)
}

/// `key` is that of the policy's demand.
fn violation<'f>(
    policy: &Compiled<'_>,
    subject: &Subject<'_>,
    culprit: Culprit,
    key: &str,
    out: &'f mut Findings,
) -> &'f mut Finding {
    let Policy { name, message, at, .. } = policy.policy;
    let mut text = format!("{} violates the policy `{name}`", subject.title());
    if !message.trim().is_empty() {
        text = format!("{text}: {}", message.split_whitespace().collect::<Vec<_>>().join(" "));
    }
    let finding = match subject.job {
        Some(job) => out.now_checking(job).add(&POLICY_VIOLATION, &culprit.at, text),
        None => out.add(&POLICY_VIOLATION, &culprit.at, text).about(&subject.name),
    };
    finding.group(name).label(at.get(key), "the policy");
    // A policy's level is the project's choice, like a rule's.
    (finding.severity, finding.subject.policy) = (policy.severity, Some(name.clone()));
    if let Some(inherited) = culprit.inherited {
        finding.label(inherited, "the job gets the value from here");
    }
    finding
}
