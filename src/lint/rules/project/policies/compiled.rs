//! From the policies as written to those that can be enforced.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicUsize;

use rustc_hash::FxHashMap;

use super::INVALID_POLICY;
use super::exceptions::Exceptions;
use crate::analysis::policy::{Engine, Expression, Global};
use crate::base::fault::Problem;
use crate::base::finding::Severity;
use crate::lint::{Context, Findings};
use crate::project::load::Role;
use crate::project::model::{Level, Policy, Subjects};

pub struct Compiled<'a> {
    pub policy: &'a Policy,
    pub subjects: Subjects,
    pub severity: Severity,
    pub when: Option<Expression>,
    pub require: Option<Expression>,
    pub unique: Option<Expression>,
    pub unless_same: Option<Expression>,
    pub exceptions: Exceptions<'a>,
    /// The index of the first subject on which it used up its budget. Later ones are not tried.
    pub first_overrun: AtomicUsize,
}

/// Reports what is wrong with the others. A file that cannot be read has its own error.
pub fn all<'a>(cx: &'a Context<'_>, engine: &Engine, out: &mut Findings) -> Vec<Compiled<'a>> {
    names(&cx.settings.policies, out);
    let mut all = Vec::from_iter(cx.settings.policies.iter().filter_map(|policy| compile(engine, policy, out)));
    // With a misspelt `when`, `for` or `except`, a policy would blame what it is not meant for.
    let settings = || cx.files_of(Role::Settings);
    let unknown = || settings().flat_map(|file| &file.unknown_fields).map(|field| field.at.key_span());
    all.retain(|it| !unknown().any(|key| it.policy.at.extent().contains(&key)) && has_its_inputs(cx, it, out));
    // While the defaults cannot be read, no row is what its author means. A project of only jobs has none to read.
    all.retain(|_| cx.inputs.config.is_none() || cx.knows_config());
    all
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
    let is_written = |key| policy.at.get(key).exists();
    // A `for` that cannot be decoded has its own error.
    let subjects = if policy.at.get("for").has_value() { policy.subjects? } else { Subjects::Jobs };
    let exceptions = Exceptions::new(&policy.except, subjects, out);
    if !is_written("require") && !is_written("unique") {
        out.add(&INVALID_POLICY, policy.at.get("name"), "this policy requires nothing")
            .lacks(["require", "unique"])
            .help("add `require`, with what must be true of each job");
        return None;
    }
    if is_written("unless_same") && !is_written("unique") {
        out.add(
            &INVALID_POLICY,
            policy.at.get("unless_same").key_span(),
            "`unless_same` does nothing without `unique`",
        )
        .lacks(["unique"]);
    }
    let mut expression = |key, text: &str, is_key| {
        let report = |problem: Problem| {
            out.add(&INVALID_POLICY, policy.at.get(key).span_within(problem.range), problem.message).help =
                problem.help;
        };
        is_written(key).then(|| engine.compile(text, subjects, is_key).map_err(report)).transpose().ok()
    };
    let [when, require] =
        [("when", &policy.when), ("require", &policy.require)].map(|(key, it)| expression(key, it, false));
    let [unique, unless_same] =
        [("unique", &policy.unique), ("unless_same", &policy.unless_same)].map(|(key, it)| expression(key, it, true));
    Some(Compiled {
        policy,
        subjects,
        severity: policy.level.unwrap_or(Level::Error).severity()?,
        when: when?,
        require: require?,
        unique: unique?,
        unless_same: unless_same?,
        exceptions,
        first_overrun: AtomicUsize::new(usize::MAX),
    })
}

/// What a project lacks would read as empty, and the policy might pass for that reason alone.
fn has_its_inputs(cx: &Context<'_>, compiled: &Compiled<'_>, out: &mut Findings) -> bool {
    let Compiled { when, require, unique, unless_same, subjects, .. } = compiled;
    let expressions = [when, require, unique, unless_same].into_iter().flatten();
    let mut read = BTreeSet::from_iter(expressions.flat_map(|it| &it.globals).copied());
    read.extend(match subjects {
        Subjects::Jobs | Subjects::Presets => None,
        Subjects::Config => read.is_empty().then_some(Global::Config),
        Subjects::Dashboards | Subjects::DashboardGroups | Subjects::Tabs | Subjects::TestGroups => {
            Some(Global::Dashboards)
        }
    });
    let testgrid = &cx.infrastructure.testgrid;
    let has_presets = *subjects != Subjects::Presets || cx.inputs.config.is_none() || cx.knows_presets();
    has_presets
        && read.into_iter().all(|global| {
            let (key, is_given, is_known) = match global {
                Global::Constants => return true,
                Global::Jobs => return cx.knows_jobs(),
                Global::Config => ("config", cx.inputs.config.is_some(), cx.knows_config()),
                Global::Plugins => ("plugins", cx.plugins.is_some(), cx.known_plugins().is_some()),
                Global::Dashboards | Global::DashboardGroups | Global::TestGroups => {
                    ("testgrid", testgrid.is_given(), testgrid.is_known() && cx.knows_jobs())
                }
            };
            if !is_given {
                let message = format!("this policy cannot be checked, since the project file has no `{key}`");
                out.add(&INVALID_POLICY, compiled.policy.at.get("name"), message)
                    .help(format!("add `{key}`, with its path"));
            }
            is_known
        })
}
