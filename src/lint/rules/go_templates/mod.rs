//! Go templates: those that Prow refuses at load, and those that fail only once they are used.

mod run;
mod uses;

use rustc_hash::FxHashSet;

use crate::base::fault::Problem;
use crate::base::finding::{Finding, Severity};
use crate::base::sorting::Sort;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule, Scope};
use crate::syntax::go::template::{Cause, Data, Failure, Reach, Template};
use run::Run;
use uses::{AtLoad, TemplateUse};

pub static FAMILY: Family = Family {
    rules: &[&GO_TEMPLATE_SYNTAX, &FAILS_AT_LOAD, &GO_TEMPLATE_FAILS, &GO_TEMPLATE_MISTAKE],
    checks: &[Check::Project(check)],
};

static GO_TEMPLATE_SYNTAX: Rule = Rule {
    name: "go-template-syntax",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A Go template does not parse. Prow refuses most of them at load. A job's own Slack template, a \
        welcome message and Spyglass' templates are only parsed when they are used, so an error there loses their \
        output.",
};

static FAILS_AT_LOAD: Rule = Rule {
    name: "go-template-fails-at-load",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A template in `slack_reporter_configs` fails on an empty ProwJob. Prow tests it on one at load, so \
        it must not read refs, pulls or times without a guard such as `{{with .Spec.Refs}}`, even if every real job \
        has them.",
};

static GO_TEMPLATE_FAILS: Rule = Rule {
    name: "go-template-fails",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A Go template fails when it is executed: it names a field that does not exist, makes an invalid \
        call, or reads a value that is nil or empty for a job that uses it. This is an error where a message or a page \
        is lost. It is a warning where Prow continues without the result, as for a job's URL or a merge commit, and in \
        a branch that no job takes.",
};

static GO_TEMPLATE_MISTAKE: Rule = Rule {
    name: "go-template-slip",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A Go template runs, but not as intended: it compares a job's type or state with a value that does \
        not exist, or gives `printf` more or fewer values than its format expects.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    let finds_more = cx.options.scope == Scope::Everything;
    // Generated jobs repeat one template many times.
    let mut sound = FxHashSet::default();
    for used in uses::all(cx, finds_more) {
        let runs: Vec<_> = used.runs.iter().map(|(run, _)| *run).collect();
        let key = (used.text, used.purpose.name, runs);
        if sound.contains(&key) {
            continue;
        }
        let known = out.found.len();
        check_use(&used, out);
        if out.found.len() == known {
            sound.insert(key);
        }
    }
}

fn check_use(used: &TemplateUse<'_>, out: &mut Findings) {
    let purpose = used.purpose;
    let template = match Template::parse(used.text, purpose.dialect) {
        Ok(template) => template,
        Err(problem) if purpose.at_load == AtLoad::Nothing => {
            let message = format!("the {} does not parse, so {}: {}", purpose.name, purpose.loss, problem.message);
            add(out, &GO_TEMPLATE_SYNTAX, Prow::Passes, used, &problem, message).severity(purpose.severity);
            return;
        }
        Err(problem) => {
            let message = format!("the {} does not parse: {}", purpose.name, problem.message);
            add(out, &GO_TEMPLATE_SYNTAX, Prow::Refuses, used, &problem, message);
            return;
        }
    };

    let mut reported = Reported::default();
    if purpose.at_load == AtLoad::Executed {
        let faults = template.faults(&Data::blank(run::PROW_JOB));
        for fault in faults.iter().filter(|fault| fault.stops_execution() && reported.is_new(fault)) {
            let context = if fault.cause == Cause::Invalid { "" } else { " in the empty job that Prow tests it on" };
            let message = format!("the {} fails at load: {}{context}", purpose.name, fault.problem.message);
            suggest_guard(add(out, &FAILS_AT_LOAD, Prow::Refuses, used, &fault.problem, message), fault);
        }
    }

    let mut faults = Vec::new();
    for (run, job) in &used.runs {
        faults.extend(template.faults(&run.data()).into_iter().map(|fault| (fault, run, job)));
    }
    faults.sort_on(|(fault, ..)| std::cmp::Reverse(fault.reach));
    for (fault, run, job) in faults.iter().filter(|(fault, ..)| reported.is_new(fault)) {
        let finding = report(out, used, fault, run);
        if let (Cause::Absent(_), Some(job)) = (&fault.cause, job) {
            finding.label(job.name_at(), format!("it fails for this {}", job.kind));
        }
    }
}

fn report<'o>(out: &'o mut Findings, used: &TemplateUse<'_>, fault: &Failure, run: &Run) -> &'o mut Finding {
    let (problem, purpose) = (&fault.problem, used.purpose);
    let (rule, severity, effect) = match &fault.cause {
        Cause::Pointless => (&GO_TEMPLATE_MISTAKE, Severity::Warning, String::new()),
        Cause::Invalid if fault.reach == Reach::Never => {
            (&GO_TEMPLATE_FAILS, Severity::Warning, ", in a branch that is currently never taken".into())
        }
        Cause::Invalid => (&GO_TEMPLATE_FAILS, purpose.severity, format!(", so {}", purpose.loss)),
        Cause::Absent(path) => {
            (&GO_TEMPLATE_FAILS, purpose.severity, format!("{}, so {}", run.when(path), purpose.loss))
        }
    };
    let finding =
        add(out, rule, Prow::Passes, used, problem, format!("{}{effect}", problem.message)).severity(severity);
    suggest_guard(finding, fault);
    finding
}

fn add<'o>(
    out: &'o mut Findings,
    rule: &Rule,
    prow: Prow,
    used: &TemplateUse<'_>,
    problem: &Problem,
    message: String,
) -> &'o mut Finding {
    let finding = out.add_as(rule, prow, used.at.span_within(problem.range.clone()), message);
    finding.help.clone_from(&problem.help);
    finding
}

fn suggest_guard(finding: &mut Finding, fault: &Failure) {
    if let Cause::Absent(path) = &fault.cause {
        finding.help(format!("read it only when it is set, as in `{{{{with {path}}}}}…{{{{end}}}}`"));
    }
}

/// Gives each place, and each part of the data that is missing, one finding.
#[derive(Default)]
struct Reported {
    ends: FxHashSet<usize>,
    absent: FxHashSet<String>,
}

impl Reported {
    fn is_new(&mut self, fault: &Failure) -> bool {
        let is_new_place = self.ends.insert(fault.problem.range.end);
        match &fault.cause {
            Cause::Absent(path) => self.absent.insert(path.clone()) && is_new_place,
            Cause::Invalid | Cause::Pointless => is_new_place,
        }
    }
}
