//! The `unique` of a policy, which compares its subjects with one another.

use std::collections::BTreeMap;

use super::{Compiled, violation};
use crate::analysis::policy::{Engine, EvaluationError, Globals, Subject, Variables};
use crate::lint::Findings;

pub struct Keys {
    unique: String,
    unless_same: Option<String>,
}

impl Keys {
    /// An error comes with the name of the expression that failed.
    pub fn of(
        engine: &Engine,
        policy: &Compiled<'_>,
        variables: &Variables<'_>,
    ) -> Result<Option<Self>, (&'static str, EvaluationError)> {
        let value = |name, key: &Option<_>| {
            key.as_ref().map(|it| engine.key(it, variables).map_err(|error| (name, error))).transpose()
        };
        let Some(unique) = value("unique", &policy.unique)? else { return Ok(None) };
        Ok(Some(Self { unique, unless_same: value("unless_same", &policy.unless_same)? }))
    }

    fn clashes_with(&self, other: &Self) -> bool {
        self.unless_same.is_none() || self.unless_same != other.unless_same
    }
}

/// Of those with one key, the first is taken to be right.
pub fn check<'a>(
    engine: &Engine,
    globals: &'a Globals<'a>,
    policy: &Compiled<'_>,
    keyed: Vec<(&'a Subject<'a>, Keys)>,
    out: &mut Findings,
) {
    let Some(compared) = policy.unless_same.as_ref().or(policy.unique.as_ref()) else { return };
    let mut by_key: BTreeMap<&str, Vec<(&Subject<'_>, &Keys)>> = BTreeMap::new();
    keyed.iter().for_each(|(subject, keys)| by_key.entry(&keys.unique).or_default().push((subject, keys)));
    let culprit = |subject| engine.culprit(compared, &Variables::new(subject, globals));
    for (key, mut sharing) in by_key {
        if !sharing[1..].iter().any(|(_, keys)| keys.clashes_with(sharing[0].1)) {
            continue;
        }
        sharing.retain(|(subject, _)| !policy.exceptions.excuse(subject));
        let Some(((first, its_keys), others)) = sharing.split_first() else { continue };
        let mut label = format!("{} also has {key}", first.title());
        label.extend(its_keys.unless_same.as_ref().map(|value| format!(", but with {value}")));
        let first_at = culprit(first).at;
        for (subject, _) in others.iter().filter(|(_, keys)| keys.clashes_with(its_keys)) {
            // Each has its own list, since a finding about no job may follow one about a job.
            let mut found = Findings::default();
            violation(policy, subject, culprit(subject), "unique", &mut found).label(&first_at, &label);
            out.found.append(&mut found.found);
        }
    }
}
