//! Triggers that fire on the command of another job.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::branches::{Filter, Lists, lists};
use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::JobKind;
use crate::project::resolve::Job;
use crate::syntax::go::regex::Regex;
use crate::syntax::go::regex::syntax::Node;

pub static FAMILY: Family = Family { rules: &[&GREEDY_TRIGGER], checks: &[Check::Project(check)] };

static GREEDY_TRIGGER: Rule = Rule {
    name: "greedy-trigger",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A presubmit's trigger also matches the different `rerun_command` of another job on the same branch, \
        so asking for that job starts both. Usually the trigger is not anchored at the end, so `/test unit` also \
        matches `/test unit-race`. Jobs that share a command are assumed to belong together.",
};

type ByCommand<'a> = BTreeMap<&'a str, Vec<&'a Job>>;

/// Finds the commands that may hold a text, by each of their runs of a few bytes.
struct CommandIndex<'a> {
    commands: Vec<&'a str>,
    by_run: FxHashMap<&'a [u8], Vec<&'a str>>,
}

const RUN_BYTES: usize = 4;
/// So few are simply all tried.
const FEW_COMMANDS: usize = 64;

impl<'a> CommandIndex<'a> {
    fn new(commands: Vec<&'a str>) -> Self {
        let mut by_run: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for command in commands.iter().filter(|_| commands.len() > FEW_COMMANDS) {
            command.as_bytes().windows(RUN_BYTES).for_each(|run| by_run.entry(run).or_default().push(*command));
        }
        Self { commands, by_run }
    }

    fn candidates(&self, text: &str) -> &[&'a str] {
        let runs = text.as_bytes().windows(RUN_BYTES).filter(|_| self.commands.len() > FEW_COMMANDS);
        let having = runs.map(|run| self.by_run.get(run).map_or(&[][..], Vec::as_slice));
        having.min_by_key(|commands| commands.len()).unwrap_or(&self.commands)
    }
}

fn check(cx: &Context<'_>, out: &mut Findings) {
    let mut meetings: FxHashMap<(Lists<'_>, Lists<'_>), bool> = FxHashMap::default();
    for jobs in cx.jobs_by_repo(JobKind::Presubmit).into_values() {
        // A default trigger is exact, but for the dots in the job's name.
        let mut suspects = jobs.iter().filter(|job| !job.has_default_trigger || job.name.contains('.')).peekable();
        if suspects.peek().is_none() {
            continue;
        }
        let mut commands = ByCommand::new();
        jobs.iter().for_each(|job| commands.entry(&job.rerun_command).or_default().push(job));
        let (index, mut caught) = (CommandIndex::new(commands.keys().copied().collect()), FxHashMap::default());
        for job in suspects.filter(|job| !job.trigger.is_empty()) {
            let caught = caught.entry(&job.trigger).or_insert_with(|| commands_caught(cx, job, &index));
            let others = caught.iter().filter(|command| **command != job.rerun_command);
            let met = others
                .flat_map(|command| &commands[command])
                .find(|other| *meetings.entry((lists(job), lists(other))).or_insert_with(|| meet(cx, job, other)));
            if let Some(other) = met {
                report(job, other, out);
            }
        }
    }
}

fn commands_caught<'a>(cx: &Context<'_>, job: &Job, index: &CommandIndex<'a>) -> Vec<&'a str> {
    if job.has_default_trigger {
        let own = &job.rerun_command;
        let fits = |command: &str| own.bytes().zip(command.bytes()).all(|(own, other)| own == other || own == b'.');
        let candidates = own.split('.').map(|part| index.candidates(part)).min_by_key(|commands| commands.len());
        return candidates.into_iter().flatten().copied().filter(|it| it.len() == own.len() && fits(it)).collect();
    }
    let Ok(trigger) = cx.regexes.get(&job.trigger) else { return Vec::new() };
    let clues = clues(&trigger);
    let holding = clues.iter().flat_map(|clue| index.candidates(clue).iter().filter(move |it| it.contains(clue)));
    BTreeSet::from_iter(holding.copied()).into_iter().filter(|command| trigger.is_match(command)).collect()
}

/// Texts of which every match holds one: the longest plain run of each alternative.
fn clues(regex: &Regex) -> Vec<String> {
    let longest_run = |option: &Node| {
        let run = option.items().split(|item| item.as_char().is_none()).max_by_key(|run| run.len());
        run.into_iter().flatten().filter_map(Node::as_char).collect()
    };
    regex.syntax().options().iter().map(longest_run).collect()
}

/// Whether both jobs run on a branch that one of them has in mind.
fn meet(cx: &Context<'_>, a: &Job, b: &Job) -> bool {
    let filter = |job| Filter::new(lists(job), &cx.regexes);
    let (Some(a), Some(b)) = (filter(a), filter(b)) else { return false };
    let mut branches: Vec<_> = a.samples().into_iter().chain(b.samples()).map(|sample| sample.text).collect();
    if branches.is_empty() {
        branches.push("x".into());
    }
    branches.iter().any(|branch| a.takes(branch) && b.takes(branch))
}

fn report(job: &Job, other: &Job, out: &mut Findings) {
    let message = format!("`{}`, the command of `{}`, also starts `{}`", other.rerun_command, other.name, job.name);
    let help = if job.has_default_trigger {
        "a `.` in a name matches any character: rename the job, or set its `trigger` and `rerun_command`"
    } else {
        r"narrow the trigger; Prow's default triggers end in `,?($|\s.*)`"
    };
    out.now_checking(job)
        .add(&GREEDY_TRIGGER, job.field_at("trigger"), message)
        .label(other.field_at("rerun_command"), "the other job")
        .help(help);
}
