//! plank and the Jenkins operators.

use super::general::{report_both_forms, report_negative};
use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::Controller;
use crate::syntax::kube::selector::Selector;
use crate::syntax::yaml::Place;

pub static FAMILY: Family =
    Family { rules: &[&INVALID_LABEL_SELECTOR, &AMBIGUOUS_JENKINS_OPERATOR], checks: &[Check::Project(check)] };

static INVALID_LABEL_SELECTOR: Rule = Rule {
    name: "invalid-label-selector",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "The selector of a Jenkins operator or of an external agent's logs is not a valid Kubernetes label \
        selector, such as `master=a,tier in (b, c)`.",
};

static AMBIGUOUS_JENKINS_OPERATOR: Rule = Rule {
    name: "ambiguous-jenkins-operator",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "One of several Jenkins operators has no `label_selector`, or a single operator has one. Selectors \
        divide the jobs among operators.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    controller(&cx.config.plank.controller, &cx.config_at("plank"), out);
    let operators = &cx.config.jenkins_operators;
    for (index, operator) in operators.iter().enumerate() {
        let at = cx.config_at("jenkins_operators").item(index);
        controller(&operator.controller, &at, out);
        let at = at.get("label_selector");
        match (operators.len(), operator.label_selector.as_str()) {
            (1, "") => {}
            (1, _) => {
                out.add(&AMBIGUOUS_JENKINS_OPERATOR, at, "a single Jenkins operator cannot have a selector")
                    .help("remove it");
            }
            (_, "") => {
                out.add(
                    &AMBIGUOUS_JENKINS_OPERATOR,
                    at,
                    "this Jenkins operator would also take the other operators' jobs",
                )
                .lacks(["label_selector"])
                .help("give it a `label_selector`");
            }
            (_, text) => selector(text, at, out),
        }
    }
    for (index, log) in cx.config.deck.external_agent_logs.iter().enumerate() {
        selector(&log.selector, cx.config_at("deck.external_agent_logs").item(index).get("selector"), out);
    }
}

fn controller(controller: &Controller, at: &Place, out: &mut Findings) {
    report_negative(controller.max_concurrency, at, "max_concurrency", "no limit", out);
    report_negative(controller.max_goroutines, at, "max_goroutines", "20", out);
    if !controller.report_template.is_empty() && !controller.report_templates.is_empty() {
        report_both_forms(at, "report_template", "report_templates", out);
    }
}

fn selector(text: &str, at: Place, out: &mut Findings) {
    if let Err(problem) = Selector::parse(text) {
        out.add(&INVALID_LABEL_SELECTOR, at, format!("`{text}` is not a valid label selector: {problem}"));
    }
}
