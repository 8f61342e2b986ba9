//! The selector of prow-controller-manager, which filters the pod events that plank sees.

use super::{INVALID_SELECTOR_FLAG, Labels, Written, labels_at, selector_flag};
use crate::analysis::pod::CREATED_BY_PROW;
use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::Component;
use crate::project::resolve::Job;
use crate::syntax::kube::selector::Selector;

pub static FAMILY: Family = Family {
    rules: &[&INVALID_SELECTOR_FLAG, &OUTSIDE_PLANK_SELECTOR, &SHARDED_PLANK],
    checks: &[Check::Project(check)],
};

static OUTSIDE_PLANK_SELECTOR: Rule = Rule {
    name: "outside-plank-selector",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A job's pod does not match the `--label-selector` of prow-controller-manager. Despite its help \
        text, the flag filters pod events and not ProwJobs: plank starts the pod, but does not learn of its end \
        until a resync, so the job stays pending meanwhile.",
};

static SHARDED_PLANK: Rule = Rule {
    name: "sharded-plank",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "Two Deployments of prow-controller-manager in one namespace have different selectors. They \
        share one leader lock, so only one works at a time, and it misses the pod events of the other's jobs. Run \
        one, with no selector.",
};

/// With more jobs left out than this, the mistake is taken to be in the selector.
const FEW_JOBS: usize = 3;

fn check(cx: &Context<'_>, out: &mut Findings) {
    // Any copy may be the one that is applied.
    cx.infrastructure.manifests.copies_of("prow-controller-manager").for_each(|it| drop(plank_selector(&it, out)));
    let components = cx.infrastructure.manifests.components("prow-controller-manager");
    let planks: Vec<_> = components.iter().filter_map(|it| Some((it, plank_selector(it, out)?))).collect();
    for (index, (component, written)) in planks.iter().enumerate() {
        let namespace = &component.workload.meta.namespace;
        let rival = planks[..index]
            .iter()
            .find(|(other, its)| other.workload.meta.namespace == *namespace && its.selector != written.selector);
        if let Some((other, its)) = rival {
            let message = format!(
                "this plank and `{}` have different selectors but one leader lock, so only one runs",
                other.workload.name()
            );
            out.add(&SHARDED_PLANK, &written.at, message)
                .label(&its.at, "the other")
                .help("run one plank: the flag cannot shard it");
        }
    }
    let is_everything = |(_, written): &(_, Written)| written.selector.requirements().is_empty();
    if let Some((_, first)) = planks.first().filter(|_| !planks.iter().any(is_everything)) {
        let is_left_out = |job: &&Job| {
            let labels = Labels::of(job);
            planks.iter().all(|(_, written)| labels.match_of(&written.selector) == Some(false))
        };
        report_left_out(
            first,
            &cx.jobs.iter().filter(|job| job.runs_in_pod()).filter(is_left_out).collect::<Vec<_>>(),
            out,
        );
    }
}

fn plank_selector(component: &Component, out: &mut Findings) -> Option<Written> {
    let written = selector_flag(component, out)?;
    let controllers = component.flags("enable-controller");
    if !controllers.is_empty() && controllers.iter().all(|controller| controller.value != "plank") {
        return None;
    }
    let joined = format!("{CREATED_BY_PROW}=true,{}", written.text);
    if !written.text.is_empty() && Selector::parse(&joined).is_err() {
        let message =
            format!("`{}` exits at start, because plank parses this selector as `{joined}`", component.workload.name());
        out.add(&INVALID_SELECTOR_FLAG, &written.at, message).help("remove the flag to select every pod");
        return None;
    }
    Some(written)
}

fn report_left_out(Written { text, at, .. }: &Written, jobs: &[&Job], out: &mut Findings) {
    if jobs.len() > FEW_JOBS {
        for job in jobs {
            let message = format!("`{text}` leaves out jobs, and plank is not told when their pods end");
            let finding = out.add(&OUTSIDE_PLANK_SELECTOR, at, message).label(job.name_at(), "left out");
            finding.help(format!("widen the selector, or label the {} jobs that it leaves out", jobs.len()));
            finding.subject.job = Some(job.subject(None));
        }
        return;
    }
    for job in jobs {
        let message = format!("the pod of `{}` does not match `{text}`, so plank is not told when it ends", job.name);
        out.now_checking(job)
            .add(&OUTSIDE_PLANK_SELECTOR, labels_at(job), message)
            .label(at, "plank's selector")
            .help("label the job, or widen the selector");
    }
}
