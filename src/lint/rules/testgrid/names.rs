//! The names of dashboards, tabs and groups. TestGrid compares only their letters and digits, in lower case.

use std::collections::hash_map::Entry;
use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::level;
use crate::analysis::test_groups::{TestGroups, central_jobs, insists_on_group};
use crate::base::byte_set::ByteSet;
use crate::base::finding::Severity;
use crate::lint::rules::annotations::grammar::{CREATE_GROUP, DASHBOARDS, TAB_NAME};
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::testgrid::dashboard_names;
use crate::project::resolve::Job;
use crate::syntax::kube::names::has_only_word_characters;
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family {
    rules: &[&DUPLICATE_TAB, &DUPLICATE_TESTGRID_NAME, &INVALID_TESTGRID_NAME],
    checks: &[Check::Project(check)],
};

static DUPLICATE_TAB: Rule = Rule {
    name: "duplicate-tab",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "Two tabs of one TestGrid dashboard have the same name, apart from case and punctuation. A tab is \
        named by `testgrid-tab-name`, or else after its job. The configurator then updates no dashboard. With \
        `testgrid` in `plimsoll.yaml`, this is an error.",
};

static DUPLICATE_TESTGRID_NAME: Rule = Rule {
    name: "duplicate-testgrid-name",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "Two test groups, or two dashboards or groups of dashboards, have the same name, apart from case and \
        punctuation. A job's test group has the job's name, and `testgrid-create-test-group: \"true\"` is refused if \
        that group exists already. Without `testgrid` in `plimsoll.yaml`, this is a warning.",
};

static INVALID_TESTGRID_NAME: Rule = Rule {
    name: "invalid-testgrid-name",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "TestGrid refuses the name of a dashboard, a tab or a group. A name needs at least three letters or \
        digits, and must not start with `dashboard`, `alerter`, `summary` or `bugs`. Without `testgrid` in \
        `plimsoll.yaml`, this is a warning. A character that only newer versions of TestGrid refuse is a note.",
};

const RESERVED_PREFIXES: [&str; 4] = ["dashboard", "alerter", "summary", "bugs"];
const PUNCTUATION: &str = "_.~<>()|[]\",@/ –-";
const LENGTHS: std::ops::RangeInclusive<usize> = 3..=2048;

/// Where a name is written. Few are ever looked up.
#[derive(Clone, Copy)]
enum Origin<'a> {
    Entry(&'a Place),
    JobName(&'a Job),
    TabOf(&'a Job),
}

#[derive(Clone, Copy)]
struct Name<'a> {
    noun: &'static str,
    text: &'a str,
    origin: Origin<'a>,
}

/// A name that equals those that TestGrid takes for the same.
#[derive(Clone, Copy)]
struct Compared<'a> {
    name: Name<'a>,
    hash_of_essence: u64,
}

impl PartialEq for Compared<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.hash_of_essence == other.hash_of_essence
            && (self.name.text == other.name.text || self.name.essence() == other.name.essence())
    }
}

impl Eq for Compared<'_> {}

impl Hash for Compared<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash_of_essence);
    }
}

/// Names that must differ.
type Namespace<'a> = FxHashMap<Compared<'a>, ()>;

impl<'a> Name<'a> {
    fn written(noun: &'static str, text: &'a str, entry: &'a Place) -> Self {
        Self { noun, text, origin: Origin::Entry(entry) }
    }

    fn at(&self) -> Place {
        match self.origin {
            Origin::Entry(entry) => entry.get("name"),
            Origin::TabOf(job) => job.at.get("annotations").entry(TAB_NAME),
            Origin::JobName(job) => job.name_at(),
        }
    }

    fn essence(&self) -> Vec<u8> {
        static KEPT: ByteSet = ByteSet::of(b"").with_letters_and_digits();
        let (mut essence, mut length) = (self.text.as_bytes().to_vec(), 0);
        for byte in self.text.bytes() {
            // The bit of lower case, which digits have too.
            essence[length] = byte | 0x20;
            length += usize::from(KEPT.has(byte));
        }
        essence.truncate(length);
        essence
    }

    /// Gives the name that was there first, if there is one.
    fn enter(self, essence: &[u8], namespace: &mut Namespace<'a>) -> Option<Self> {
        match namespace.entry(Compared { name: self, hash_of_essence: FxBuildHasher.hash_one(essence) }) {
            Entry::Occupied(first) => Some(first.key().name).filter(|_| !self.text.is_empty()),
            Entry::Vacant(free) => {
                free.insert(());
                None
            }
        }
    }

    fn sameness(&self, first: &Self) -> &'static str {
        if self.text == first.text { "" } else { ": TestGrid ignores case and punctuation" }
    }
}

fn check(cx: &Context<'_>, out: &mut Findings) {
    let config = &cx.infrastructure.testgrid;
    if !config.is_given() && !cx.jobs.iter().any(|job| job.annotations.contains_key(DASHBOARDS)) {
        return;
    }
    let (mut dashboards, mut test_groups) = (Namespace::default(), Namespace::default());
    let mut tabs: FxHashMap<&str, Namespace<'_>> = FxHashMap::default();
    for dashboard in &config.dashboards {
        define(cx, Name::written("dashboard", &dashboard.name, &dashboard.at), &mut dashboards, out);
        // A repeated dashboard has tabs of its own, and jobs add to the first.
        let mut own = Namespace::default();
        for tab in &dashboard.dashboard_tab {
            let name = Name::written("tab", &tab.name, &tab.at);
            validate(cx, &name, &name.essence(), out);
            if let Some(first) = name.enter(&name.essence(), &mut own) {
                repeated_tab(cx, &dashboard.name, &name, &first, out);
            }
        }
        tabs.entry(&dashboard.name).or_insert(own);
    }
    for group in &config.dashboard_groups {
        define(cx, Name::written("dashboard group", &group.name, &group.at), &mut dashboards, out);
    }
    for group in &config.test_groups {
        define(cx, Name::written("test group", &group.name, &group.at), &mut test_groups, out);
    }
    let groups = cx.analysis.test_groups();
    test_groups.reserve(groups.created());
    for job in central_jobs(cx) {
        let dashboards = job.annotations.get(DASHBOARDS);
        if dashboards.is_none() && !config.is_given() {
            continue;
        }
        out.now_checking(job);
        let mut is_name_refused = false;
        if groups.is_created_by(job) {
            let name = Name { noun: "test group", text: &job.name, origin: Origin::JobName(job) };
            is_name_refused = !define(cx, name, &mut test_groups, out);
        } else if insists_on_group(job) {
            existing_group(cx, job, groups, out);
        }
        // Without TestGrid's files, a job on a dashboard is taken to have its group there.
        let has_tabs = groups.has_group(job).unwrap_or(!config.is_given());
        if let Some(dashboards) = dashboards.filter(|_| has_tabs)
            && (!is_name_refused || job.annotations.contains_key(TAB_NAME))
        {
            add_tabs(cx, job, dashboards, &mut tabs, out);
        }
    }
}

/// Whether TestGrid accepts the name.
fn define<'a>(cx: &Context<'_>, name: Name<'a>, namespace: &mut Namespace<'a>, out: &mut Findings) -> bool {
    let essence = name.essence();
    if !validate(cx, &name, &essence, out) {
        return false;
    }
    let Some(first) = name.enter(&essence, namespace) else { return true };
    let message = format!("there is already a {} `{}`{}", first.noun, first.text, name.sameness(&first));
    out.add(&DUPLICATE_TESTGRID_NAME, name.at(), message)
        .severity(level(cx))
        .label(first.at(), "first named here")
        .help("rename or remove one of the two");
    false
}

fn validate(cx: &Context<'_>, name: &Name<'_>, essence: &[u8], out: &mut Findings) -> bool {
    let Name { noun, text, .. } = name;
    let (message, help) = if text.is_empty() {
        (format!("this {noun} has no name"), "give it one")
    } else if !LENGTHS.contains(&essence.len()) {
        (format!("TestGrid refuses the {noun} `{text}`: a name needs 3 to 2048 letters or digits"), "rename it")
    } else if let Some(prefix) = RESERVED_PREFIXES
        .iter()
        .find(|prefix| essence[0] == prefix.as_bytes()[0] && essence.starts_with(prefix.as_bytes()))
    {
        (format!("TestGrid refuses the {noun} `{text}`: a name must not start with `{prefix}`"), "add a prefix")
    } else {
        if !has_only_word_characters(text)
            && let Some(odd) =
                text.chars().find(|c| !c.is_ascii_alphanumeric() && *c != '-' && !PUNCTUATION.contains(*c))
        {
            let message = format!("newer versions of TestGrid refuse `{}` in a name", odd.escape_debug());
            out.add(&INVALID_TESTGRID_NAME, name.at(), message).severity(Severity::Note).help("remove it");
        }
        return true;
    };
    out.add(&INVALID_TESTGRID_NAME, name.at(), message).severity(level(cx)).help(help);
    false
}

fn existing_group(cx: &Context<'_>, job: &Job, groups: &TestGroups<'_>, out: &mut Findings) {
    let written = groups.written.get(job.name.as_str()).map(|group| group.at.get("name"));
    let Some(first) = written.or_else(|| groups.creator(&job.name).map(Job::name_at)) else { return };
    let message = format!("TestGrid's configurator cannot create the test group `{}`: it exists already", job.name);
    out.add(&DUPLICATE_TESTGRID_NAME, job.at.get("annotations").entry(CREATE_GROUP), message)
        .severity(level(cx))
        .label(first, "this creates it first")
        .help("remove the annotation: the job then uses the group that exists");
}

fn add_tabs<'a>(
    cx: &Context<'_>,
    job: &'a Job,
    dashboards: &'a str,
    tabs: &mut FxHashMap<&'a str, Namespace<'a>>,
    out: &mut Findings,
) {
    let name = match job.annotations.get(TAB_NAME) {
        Some(text) => Name { noun: "tab", text, origin: Origin::TabOf(job) },
        None => Name { noun: "tab", text: &job.name, origin: Origin::JobName(job) },
    };
    let essence = name.essence();
    if !validate(cx, &name, &essence, out) {
        return;
    }
    let (mut listed, mut clash) = (FxHashSet::default(), None);
    for dashboard in dashboard_names(dashboards) {
        if dashboard.len() < dashboards.len() && !listed.insert(dashboard) {
            let at = job.at.get("annotations").entry(DASHBOARDS);
            out.add(&DUPLICATE_TAB, at, format!("`{dashboard}` is listed twice, so it gets the job's tab twice"))
                .severity(level(cx))
                .about(dashboard)
                .help("remove one");
        } else if let Some(first) = name.enter(&essence, tabs.entry(dashboard).or_default()) {
            // One new name settles it for all of the job's dashboards.
            clash.get_or_insert((dashboard, first));
        }
    }
    if let Some((dashboard, first)) = clash {
        repeated_tab(cx, dashboard, &name, &first, out);
    }
}

fn repeated_tab(cx: &Context<'_>, dashboard: &str, name: &Name<'_>, first: &Name<'_>, out: &mut Findings) {
    let message = format!("the dashboard `{dashboard}` already has a tab `{}`{}", first.text, name.sameness(first));
    let help = match name.origin {
        Origin::Entry(_) => "rename or remove one of the two".to_owned(),
        _ => format!("give each job a `{TAB_NAME}` of its own"),
    };
    out.add(&DUPLICATE_TAB, name.at(), message)
        .severity(level(cx))
        .about(dashboard)
        .label(first.at(), "the other tab")
        .help(help);
}
