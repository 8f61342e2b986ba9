//! One finding for each place, from those for each subject that silencing has left.

use std::collections::BTreeSet;

use crate::base::finding::Finding;
use crate::base::words::some_of;

/// `findings` must be in the engine's order. Those of a policy stay apart, since each is about one job.
pub fn join_by_place(mut findings: Vec<Finding>) -> Vec<Finding> {
    let is_same = |a: &Finding, b: &Finding| (&a.span, a.cause()) == (&b.span, b.cause()) && a.subject.policy.is_none();
    findings.chunk_by_mut(is_same).for_each(join_into_first);
    findings.dedup_by(|later, first| is_same(first, later));
    findings
}

fn join_into_first(all: &mut [Finding]) {
    let [finding, others @ ..] = all else { return };
    finding.other_subjects = others.iter().map(|other| other.subject.clone()).collect();
    if let Some(job) = finding.subject.job.clone()
        && let Some(alias) = &job.alias
    {
        finding.label(alias, format!("`{}` gets it through this alias", job.name));
    }
    let unsaid =
        others.iter().filter(|other| other.message != finding.message).filter_map(|it| it.subject.name.as_ref());
    let unsaid = Vec::from_iter(unsaid.collect::<BTreeSet<_>>());
    let cell = finding.generated.as_ref().and_then(|generated| generated.cell.as_ref());
    let remark = match (cell, others.len()) {
        _ if !unsaid.is_empty() => format!(" (also for {})", some_of(&unsaid)),
        (Some(cell), 0) => format!(" (for {cell})"),
        (Some(cell), more) => format!(" (for {cell}, and {more} more)"),
        (None, more @ 1..) if finding.generated.is_some() => format!(" (and {more} more)"),
        (None, _) => return,
    };
    finding.group = Some(finding.cause().1.to_owned());
    finding.message += &remark;
}
