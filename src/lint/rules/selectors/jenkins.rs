//! The selectors that divide Jenkins jobs among operators.

use super::{INVALID_SELECTOR_FLAG, Labels, Written, labels_at, selector_flag};
use crate::base::finding::Severity;
use crate::base::words::quoted;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::resolve::Job;
use crate::syntax::kube::selector::Selector;
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family {
    rules: &[&UNCONFIGURED_JENKINS_OPERATOR, &NO_JENKINS_OPERATOR, &SEVERAL_JENKINS_OPERATORS, &INVALID_SELECTOR_FLAG],
    checks: &[Check::Project(check)],
};

static UNCONFIGURED_JENKINS_OPERATOR: Rule = Rule {
    name: "unconfigured-jenkins-operator",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A jenkins-operator finds no settings of its own under `jenkins_operators`, and panics. Unless \
        there is exactly one entry, its `--label-selector` must equal one `label_selector` character for \
        character.",
};

static NO_JENKINS_OPERATOR: Rule = Rule {
    name: "no-jenkins-operator",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A Jenkins job matches the selector of no operator, so nothing ever starts it. It is a warning \
        where `jenkins_operators` has a matching entry, but no Deployment among the manifests uses that entry.",
};

static SEVERAL_JENKINS_OPERATORS: Rule = Rule {
    name: "several-jenkins-operators",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A Jenkins job matches the selectors of two operators. They do not coordinate, so both try to \
        start it, each on its own server.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    let manifests = &cx.infrastructure.manifests;
    let deployed: Vec<Option<Written>> =
        manifests.components("jenkins-operator").iter().map(|it| selector_flag(it, out)).collect();
    // Any copy may be the one that is applied.
    let of_copies = manifests.copies_of("jenkins-operator").filter_map(|it| Some((selector_flag(&it, out)?, it)));
    let of_copies = Vec::from_iter(of_copies);
    if !cx.knows_config() {
        return;
    }
    let entries = &cx.config.jenkins_operators;
    let has_settings =
        |flag: &Written| entries.len() == 1 || entries.iter().any(|entry| entry.label_selector == flag.text);
    for (flag, component) in of_copies.iter().filter(|(flag, _)| !has_settings(flag)) {
        report_unconfigured(cx, flag, component.patched_by.as_ref(), out);
    }
    let deployed: Option<Vec<Written>> = deployed.into_iter().map(|flag| flag.filter(has_settings)).collect();
    let deployed = deployed.filter(|all| !all.is_empty() && manifests.workloads.whole);
    let configured = configured(cx);
    let Some(operators) = deployed.as_ref().or(configured.as_ref()) else { return };
    for job in cx.jobs.iter().filter(|job| job.agent == "jenkins") {
        check_job(job, operators, configured.as_deref().unwrap_or_default(), out.now_checking(job));
    }
}

/// The selectors of `jenkins_operators`, if there are several and Prow loads them.
fn configured(cx: &Context<'_>) -> Option<Vec<Written>> {
    let entries = Some(&cx.config.jenkins_operators).filter(|entries| entries.len() > 1)?;
    let written = |(index, text): (usize, &String)| {
        let selector = Selector::parse(text).ok().filter(|_| !text.is_empty())?;
        Some(Written {
            text: text.clone(),
            selector,
            at: cx.config_at("jenkins_operators").item(index).get("label_selector"),
        })
    };
    entries.iter().map(|entry| &entry.label_selector).enumerate().map(written).collect()
}

fn report_unconfigured(cx: &Context<'_>, flag: &Written, patch: Option<&Place>, out: &mut Findings) {
    let entries = &cx.config.jenkins_operators;
    let message = match flag.text.as_str() {
        _ if entries.is_empty() => "the config has no `jenkins_operators`, so this operator panics".to_owned(),
        "" => "this operator has no `--label-selector` to choose among `jenkins_operators`, so it panics".to_owned(),
        text => format!("no entry of `jenkins_operators` has exactly the selector `{text}`, so this operator panics"),
    };
    let finding = out.add(&UNCONFIGURED_JENKINS_OPERATOR, &flag.at, message);
    if let Some(patch) = patch.filter(|_| !entries.is_empty()) {
        finding.severity(Severity::Warning).label(patch, "unless this patch changes the selector");
    }
    match entries.iter().position(|entry| Selector::parse(&entry.label_selector).as_ref() == Ok(&flag.selector)) {
        Some(index) => finding
            .label(cx.config_at("jenkins_operators").item(index).get("label_selector"), "this means the same")
            .help("spell the two alike"),
        None => finding.help("give the operator an entry, and the flag the text of that entry's `label_selector`"),
    };
}

fn check_job(job: &Job, operators: &[Written], configured: &[Written], out: &mut Findings) {
    let labels = Labels::of(job);
    let matches = |operator: &&Written| labels.match_of(&operator.selector) == Some(true);
    if let [first, second, ..] = operators.iter().filter(matches).collect::<Vec<_>>()[..] {
        out.add(
            &SEVERAL_JENKINS_OPERATORS,
            labels_at(job),
            format!("two Jenkins operators select `{}`, and both start it", job.name),
        )
        .label(&first.at, "one")
        .label(&second.at, "the other")
        .help("change the job's labels, or make the selectors exclude each other");
    }
    if operators.iter().any(|operator| labels.match_of(&operator.selector) != Some(false)) {
        return;
    }
    if let Some(entry) = configured.iter().find(|entry| labels.match_of(&entry.selector) != Some(false)) {
        let message =
            format!("no jenkins-operator is deployed with the selector `{}`, so its jobs never start", entry.text);
        out.add(&NO_JENKINS_OPERATOR, &entry.at, message)
            .severity(Severity::Warning)
            .label(job.name_at(), "such as this one")
            .help("add its Deployment to the manifests");
        return;
    }

    out.add(
        &NO_JENKINS_OPERATOR,
        labels_at(job),
        format!("no Jenkins operator selects `{}`, so it never starts", job.name),
    )
    .help(format!("label the job so that it matches one of {}", quoted(operators.iter().map(|it| &it.text))));
}
