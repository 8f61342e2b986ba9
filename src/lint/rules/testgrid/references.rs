//! Dashboards and test groups that are named but not defined, or defined but not used. TestGrid refuses both.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::graph::{EdgeKind, NodeKind};
use crate::analysis::test_groups::{TestGroups, central_jobs, stray_dashboards};
use crate::base::finding::Severity;
use crate::base::source::Span;
use crate::base::words::near;
use crate::lint::rules::annotations::grammar::{CREATE_GROUP, DASHBOARDS};
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::testgrid::dashboard_names;
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family {
    rules: &[&UNDEFINED_DASHBOARD, &UNDEFINED_TEST_GROUP, &EMPTY_DASHBOARD, &TEST_GROUP_WITHOUT_TAB],
    checks: &[Check::Project(check)],
};

static UNDEFINED_DASHBOARD: Rule = Rule {
    name: "undefined-dashboard",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A job or a group of dashboards names a dashboard that TestGrid's files do not define. The \
        configurator stops there, and updates no dashboard. This needs `testgrid` in `plimsoll.yaml`.",
};

static UNDEFINED_TEST_GROUP: Rule = Rule {
    name: "undefined-test-group",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A tab in TestGrid's files shows a test group that neither those files nor a job creates. The job \
        was usually renamed or deleted. The configurator then updates no dashboard.",
};

static EMPTY_DASHBOARD: Rule = Rule {
    name: "empty-dashboard",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A TestGrid dashboard has no tab, and no job adds one. The configurator refuses that, so remove a \
        dashboard together with its last job.",
};

static TEST_GROUP_WITHOUT_TAB: Rule = Rule {
    name: "test-group-without-tab",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "No tab shows a test group, which TestGrid's configurator refuses. It creates a group for every \
        periodic and postsubmit, so each needs `testgrid-dashboards` or `testgrid-create-test-group: \"false\"`. This \
        needs `testgrid` in `plimsoll.yaml`.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    if !cx.infrastructure.testgrid.is_known() {
        return;
    }
    let groups = cx.analysis.test_groups();
    let meant = undefined_dashboards(cx, groups, out);
    if groups.is_complete {
        empty_dashboards(cx, groups, meant, out);
        test_groups(cx, groups, out);
    }
}

/// Gives the dashboards that jobs were probably meant for.
fn undefined_dashboards<'a>(cx: &'a Context<'_>, groups: &TestGroups<'_>, out: &mut Findings) -> FxHashSet<&'a str> {
    let (graph, config, mut all_meant) = (cx.graph(), &cx.infrastructure.testgrid, FxHashSet::default());
    for (node, name) in graph.nodes_of(NodeKind::Dashboard).filter(|(node, _)| !graph.node(*node).is_defined()) {
        let near = near(name, config.dashboards.iter().map(|dashboard| dashboard.name.as_str()));
        let help = match graph.find(NodeKind::DashboardGroup, name) {
            Some(_) => "this is a group of dashboards: name one of its dashboards",
            None => "define it under `dashboards` in TestGrid's files",
        };
        let message = || format!("there is no dashboard `{name}`");
        // The configurator does not look at the dashboards of a job that has no test group.
        let jobs = graph.users(node).into_iter().filter(|(job, _)| groups.has_group(job) == Some(true));
        let uses: Vec<_> = jobs.map(|(job, edge)| (job, name_in(&graph.edge_place(edge), name))).collect();
        if !uses.is_empty() {
            out.add_each(&UNDEFINED_DASHBOARD, name, uses, message()).help(help).suggest(name, near.iter().copied());
            all_meant.extend(near.first());
        }
        for link in graph.dependents(node).filter(|link| link.kind == EdgeKind::Groups) {
            let finding = out.add(&UNDEFINED_DASHBOARD, graph.edge_place(link.edge), message());
            finding.about(name).group(name).help(help).suggest(name, near.iter().copied());
        }
    }
    all_meant
}

/// One name of an annotation's list.
fn name_in(list: &Place, name: &str) -> Span {
    let text = list.text().unwrap_or_default();
    let start = dashboard_names(text).find(|it| *it == name).map(|it| it.as_ptr().addr() - text.as_ptr().addr());
    start.map_or_else(|| list.span(), |start| list.span_within(start..start + name.len()))
}

fn empty_dashboards<'a>(
    cx: &'a Context<'_>,
    groups: &TestGroups<'_>,
    mut meant: FxHashSet<&'a str>,
    out: &mut Findings,
) {
    let (graph, config) = (cx.graph(), &cx.infrastructure.testgrid);
    let has_job = |name: &str| {
        let links = graph.find(NodeKind::Dashboard, name).into_iter().flat_map(|node| graph.dependents(node));
        links.filter_map(|link| graph.node(link.node).job).any(|job| !job.in_repo)
    };
    let without_tabs = config.dashboards.iter().filter(|it| it.dashboard_tab.is_empty() && !it.name.is_empty());
    // A misplaced annotation is an error of its own, if the job gets a test group.
    let refused = central_jobs(cx).filter(|job| groups.creates_one_without_tab(job));
    meant.extend(refused.filter_map(stray_dashboards).flat_map(|(.., value)| dashboard_names(value)));
    for dashboard in without_tabs.filter(|it| !has_job(&it.name) && !meant.contains(it.name.as_str())) {
        out.add(&EMPTY_DASHBOARD, dashboard.at.get("name"), format!("the dashboard `{}` has no tab", dashboard.name))
            .help(format!("remove it, or name it in a job's `{DASHBOARDS}`"));
    }
}

fn test_groups(cx: &Context<'_>, groups: &TestGroups<'_>, out: &mut Findings) {
    let config = &cx.infrastructure.testgrid;
    let jobs: FxHashMap<&str, _> = central_jobs(cx).map(|job| (job.name.as_str(), job)).collect();
    for (_, tab) in config.tabs() {
        let name = tab.test_group_name.as_str();
        let Some(meant) = groups.undefined.get(name) else { continue };
        let message = format!("there is no test group `{name}`");
        let finding = out.add(&UNDEFINED_TEST_GROUP, tab.at.get("test_group_name"), message);
        match jobs.get(name) {
            Some(job) => finding
                .label(job.name_at(), "this job does not get one")
                .help(format!("set `{CREATE_GROUP}: \"true\"` on the job")),
            None => finding.help("remove the tab, or define the group under `test_groups`").suggest(name, *meant),
        };
    }
    for group in config.test_groups.iter().filter(|group| !group.name.is_empty() && groups.lacks_tab(&group.name)) {
        let message = format!("no tab shows the test group `{}`", group.name);
        out.add(&TEST_GROUP_WITHOUT_TAB, group.at.get("name"), message).help("add a tab for it, or remove it");
    }
    for job in central_jobs(cx).filter(|job| groups.creates_one_without_tab(job)) {
        let stray = stray_dashboards(job);
        let at = stray.map_or_else(|| job.name_at().span(), |(field, key, _)| job.at.get(field).entry(key).key_span());
        let message = "this job is not on a dashboard, so TestGrid's configurator refuses its test group";
        let finding = out.now_checking(job).add(&TEST_GROUP_WITHOUT_TAB, at, message);
        match stray {
            Some((field @ "labels", key, _)) => finding
                .help("move this under `annotations`")
                .fix(job.at.get(field).entry(key).moved_under(&job.at, "annotations")),
            Some((_, key, _)) => finding.suggest(key, [DASHBOARDS]),
            None => finding.help(format!("add the annotation `{DASHBOARDS}`, or `{CREATE_GROUP}: \"false\"`")),
        };
    }
}
