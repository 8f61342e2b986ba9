//! The labels that Tide's queries look at, against the plugins that set them.

use std::collections::BTreeMap;

use super::enabled::settled;
use super::{list_at, named_scopes, org_of, widest};
use crate::analysis::merge::Queries;
use crate::base::finding::Severity;
use crate::base::source::Span;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::{Plugins, TideQuery};

pub static FAMILY: Family = Family {
    rules: &[&LABEL_WITHOUT_PLUGIN, &PLUGIN_IGNORED_BY_TIDE, &NEEDS_OK_TO_TEST_BLOCKS_MERGE],
    checks: &[Check::Project(check), Check::Project(ok_to_test)],
};

static LABEL_WITHOUT_PLUGIN: Rule = Rule {
    name: "label-without-plugin",
    level: Severity::Warning,
    prow: Prow::Warns("mismatched-tide"),
    explanation: "A Tide query requires or forbids a label where the plugin that sets it is not enabled, so the label \
        must be set by hand. Lists of forbidden labels are commonly shared by repositories with different plugins, and \
        do no harm: in such a list this is a note.",
};

static PLUGIN_IGNORED_BY_TIDE: Rule = Rule {
    name: "plugin-ignored-by-tide",
    level: Severity::Warning,
    prow: Prow::Warns("mismatched-tide"),
    explanation: "A plugin whose label should control merging is enabled, but no Tide query for that repository looks \
        at the label. With `hold`, for example, `/hold` holds nothing.",
};

static NEEDS_OK_TO_TEST_BLOCKS_MERGE: Rule = Rule {
    name: "needs-ok-to-test-blocks-merge",
    level: Severity::Warning,
    prow: Prow::Warns("needs-ok-to-test"),
    explanation: "A Tide query requires `lgtm` and forbids `needs-ok-to-test`. Anyone who can `/lgtm` is trusted, so \
        the second label only blocks reviewed pull requests.",
};

struct Gate {
    plugin: &'static str,
    label: &'static str,
    is_required: bool,
    /// Tide sees conflicts by itself, so it need not look at this one's label.
    is_external: bool,
}

const fn forbidden(plugin: &'static str, label: &'static str) -> Gate {
    Gate { plugin, label, is_required: false, is_external: false }
}

const GATES: [Gate; 10] = [
    Gate { plugin: "lgtm", label: "lgtm", is_required: true, is_external: false },
    Gate { plugin: "approve", label: "approved", is_required: true, is_external: false },
    Gate { plugin: "needs-rebase", label: "needs-rebase", is_required: false, is_external: true },
    forbidden("hold", "do-not-merge/hold"),
    forbidden("wip", "do-not-merge/work-in-progress"),
    forbidden("bugzilla", "bugzilla/invalid-bug"),
    forbidden("verify-owners", "do-not-merge/invalid-owners-file"),
    forbidden("release-note", "do-not-merge/release-note-label-needed"),
    forbidden("cherry-pick-unapproved", "do-not-merge/cherry-pick-not-approved"),
    forbidden("blockade", "do-not-merge/blocked-paths"),
];

impl Gate {
    fn field(&self) -> &'static str {
        if self.is_required { "labels" } else { "missingLabels" }
    }

    fn is_in(&self, query: &TideQuery) -> bool {
        let labels = if self.is_required { &query.labels } else { &query.missing_labels };
        labels.iter().any(|label| label == self.label)
    }

    fn is_enabled(&self, config: &Plugins, scope: &str) -> bool {
        if !self.is_external {
            return config.plugins.enabling(self.plugin, scope).is_some();
        }
        [scope, org_of(scope)]
            .iter()
            .filter_map(|key| config.external_plugins.get(*key))
            .flatten()
            .any(|it| it.name == self.plugin)
    }

    fn stance(&self, cx: &Context<'_>) -> Prow {
        let is_lenient = self.is_required && !cx.options.warnings.has("mismatched-tide");
        Prow::Warns(if is_lenient { "mismatched-tide-lenient" } else { "mismatched-tide" })
    }
}

fn check(cx: &Context<'_>, out: &mut Findings) {
    let Some(config) = settled(cx).filter(|_| cx.knows_config()) else { return };
    let coverage = coverage(cx, config);
    for gate in &GATES {
        // By the place to edit, which queries may share through an anchor.
        let (mut unset, mut ignored) = (Groups::new(), Groups::new());
        for (scope, covering) in &coverage {
            let mut covering = covering.iter().copied();
            let looking = covering.clone().find(|query| gate.is_in(query));
            let (groups, query) = match (looking, covering.next(), gate.is_enabled(config, scope)) {
                (Some(query), _, false) => (&mut unset, query),
                (None, Some(query), true) if !gate.is_external => (&mut ignored, query),
                _ => continue,
            };
            let at = query.at.get(gate.field()).find(gate.label).span();
            groups.entry(at).or_insert((query, Vec::new())).1.push(scope);
        }
        for (query, scopes) in unset.values() {
            widest(scopes).into_iter().for_each(|scope| report_unset(cx, gate, query, scope, out));
        }
        for (query, scopes) in ignored.values() {
            widest(scopes).into_iter().for_each(|scope| report_ignored(cx, config, gate, query, scope, out));
        }
    }
}

type Groups<'a> = BTreeMap<Span, (&'a TideQuery, Vec<&'a str>)>;

fn report_unset(cx: &Context<'_>, gate: &Gate, query: &TideQuery, scope: &str, out: &mut Findings) {
    let Gate { plugin, label, .. } = gate;
    let verb = if gate.is_required { "requires" } else { "forbids" };
    let section = if gate.is_external { "external_plugins" } else { "plugins" };
    let message = format!("Tide {verb} `{label}` in `{scope}`, where the plugin `{plugin}` is not enabled to set it");
    let is_in_stock_list = !gate.is_required && query.missing_labels.len() > 1;
    let at = query.at.get(gate.field()).find(label).span();
    out.add_as(&LABEL_WITHOUT_PLUGIN, gate.stance(cx), &at, message)
        .about(scope)
        .group(format!("{label} {at:?}"))
        .help(format!("enable `{plugin}` there under `{section}`, or remove the label"))
        .severity(if is_in_stock_list { Severity::Note } else { Severity::Warning });
}

fn report_ignored(cx: &Context<'_>, config: &Plugins, gate: &Gate, query: &TideQuery, scope: &str, out: &mut Findings) {
    let Gate { plugin, label, .. } = gate;
    let how = if gate.is_required { "without" } else { "despite" };
    let message = format!("Tide merges in `{scope}` {how} `{label}`, which the plugin `{plugin}` sets there");
    let at = query.at.get(gate.field()).span();
    let finding = out.add_as(&PLUGIN_IGNORED_BY_TIDE, gate.stance(cx), &at, message);
    finding.about(format!("{plugin} in {scope}")).group(format!("{label} {at:?}"));
    finding.help(format!("add `{label}` to this query's `{}`, or disable the plugin", gate.field()));
    if let Some(key) = config.plugins.enabling(plugin, scope) {
        finding.label(list_at(cx, key).find(plugin), "the plugin is enabled here");
    }
}

/// The queries that checkconfig takes to cover each org and repository that is named somewhere.
fn coverage<'a>(cx: &'a Context<'_>, config: &Plugins) -> Vec<(String, Vec<&'a TideQuery>)> {
    let mut scopes = named_scopes(config);
    scopes.extend(config.external_plugins.keys().cloned());
    scopes.extend(
        cx.config
            .tide
            .queries
            .iter()
            .flat_map(|query| [&query.orgs, &query.repos, &query.excluded_repos])
            .flatten()
            .cloned(),
    );
    let queries = Queries::new(&cx.config);
    let covering = |scope: &String| {
        let naming =
            queries.naming(scope).filter(|(query, excluder)| excluder.is_none() || query.repos.contains(scope));
        naming.map(|(query, _)| query).collect()
    };
    scopes.into_iter().map(|scope| (scope.clone(), covering(&scope))).collect()
}

fn ok_to_test(cx: &Context<'_>, out: &mut Findings) {
    let has = |labels: &[String], wanted: &str| labels.iter().any(|label| label == wanted);
    for query in &cx.config.tide.queries {
        if has(&query.labels, "lgtm") && has(&query.missing_labels, "needs-ok-to-test") {
            let at = query.at.get("missingLabels").find("needs-ok-to-test");
            out.add(
                &NEEDS_OK_TO_TEST_BLOCKS_MERGE,
                at,
                "`needs-ok-to-test` blocks pull requests that a reviewer has accepted",
            )
            .label(query.at.get("labels").find("lgtm"), "the review")
            .help("remove it from `missingLabels`");
        }
    }
}
