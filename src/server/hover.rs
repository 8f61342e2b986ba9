//! What the word at a position means, in Prow and in this project.

use std::collections::BTreeSet;
use std::time::UNIX_EPOCH;

use k8s_openapi::jiff::Timestamp;

use serde_json::{Value, json};

use super::cursor::Part;
use super::markdown;
use super::names::nodes_at;
use super::protocol::Range;
use super::resolved;
use super::shapes::Kind;
use super::spot::Spot;
use crate::analysis::Analysis;
use crate::analysis::graph::{Graph, NodeIndex, NodeKind};
use crate::base::words::counted;
use crate::lint::rules;
use crate::output::markdown::code;
use crate::project::load::Role;
use crate::syntax::go::cron::{Schedule, Timing};

const RUNS_SHOWN: usize = 5;

pub fn at(spot: &Spot<'_>) -> Option<Value> {
    if spot.word().is_empty() {
        return None;
    }
    let analysis = Analysis::new(spot.file.project());
    let graph = analysis.graph();
    let named = nodes_at(spot, graph).into_iter().filter_map(|node| thing(graph, node));
    let parts = meaning(spot).into_iter().chain(next_runs(spot)).chain(named).chain(resolved::at(spot));
    let text = Vec::from_iter(parts).join("\n\n");
    let range = Range::of(&spot.file.document.source, spot.cursor.word.clone());
    (!text.is_empty()).then(|| json!({"contents": markdown::content(text), "range": range}))
}

fn meaning(spot: &Spot<'_>) -> Option<String> {
    if spot.kind == Kind::Input(Role::Settings) && spot.is_key_in("rules") {
        return rules::find(spot.word()).map(|rule| rule.explanation.to_owned());
    }
    spot.kind.field(&spot.path())?.description().map(str::to_owned)
}

fn next_runs(spot: &Spot<'_>) -> Option<String> {
    let written = if spot.cursor.part == Part::Key { &spot.cursor.value } else { spot.word() };
    let schedule = Schedule::parse(written).ok().filter(|_| spot.kind.path_ends(&spot.path(), "cron"))?;
    // Prow cannot schedule one with a time zone, which a finding says.
    match schedule.time_zone.is_none().then_some(schedule.timing)? {
        Timing::Every(period) => Some(format!("Runs when Horologium first sees it, and then every {period}.")),
        Timing::Calendar(calendar) => {
            let now = Timestamp::from_second(UNIX_EPOCH.elapsed().ok()?.as_secs() as i64).ok()?;
            let runs = calendar.starts_after(now.as_second()).take(RUNS_SHOWN).flat_map(Timestamp::from_second);
            let runs: String = runs.map(|run| format!("\n- {}", run.strftime("%a %Y-%m-%d %H:%M UTC"))).collect();
            Some(if runs.is_empty() { "This time never comes.".to_owned() } else { format!("Next runs:{runs}") })
        }
    }
}

/// Nothing for a job, whose resolved values say more.
fn thing(graph: &Graph<'_>, index: NodeIndex) -> Option<String> {
    let node = Some(graph.node(index)).filter(|node| node.job.is_none())?;
    let users = BTreeSet::from_iter(graph.users(index).into_iter().map(|(job, _)| std::ptr::from_ref(job)));
    let mut text = format!("The {} {}", node.kind.to_string().replace('-', " "), code(&node.name));
    text.extend(graph.definitions(index).first().map(|at| format!(", defined in {}", code(&at.to_string()))));
    text.extend(
        (node.kind.serves_jobs() || !users.is_empty()).then(|| format!(", used by {}", counted(users.len(), "job"))),
    );
    let extent = graph.node_extent(index).filter(|_| matches!(node.kind, NodeKind::Preset | NodeKind::Queue));
    Some(format!("{text}.{}", extent.map(|extent| markdown::excerpt(&extent)).unwrap_or_default()))
}
