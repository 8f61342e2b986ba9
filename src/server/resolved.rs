//! The values that a job has after anchors, presets and defaults, and where each is written.

use serde_json::Value;

use super::spot::Spot;
use crate::base::sorting::Sort;
use crate::base::source::Span;
use crate::output::markdown::code;
use crate::project::model::ProwJobDefaultEntry;
use crate::project::resolve::repo::entry_applies;
use crate::project::resolve::{Job, Project};
use crate::syntax::yaml::Place;

const VALUES_SHOWN: usize = 30;
const UTILITIES: [[&str; 2]; 2] = [["decoration_config", "utility_images"], ["decoration_config", "resources"]];

/// Markdown, for the field at a position. At a job's name, for all that the job gets from elsewhere.
pub fn at(spot: &Spot<'_>) -> Option<String> {
    let project = spot.file.project();
    let job = project.jobs.iter().find(|job| job.file() == spot.file.name && job.at.extent().contains(&spot.point))?;
    let mut path = path_to(&job.at, &spot.point);
    let is_name = path == ["name"];
    path.retain(|_| !is_name);
    let (row, mut leaves) = (serde_json::to_value(job.row().job).ok()?, Vec::new());
    let start = path.iter().try_fold(&row, |at, step| at.get(step).or_else(|| at.get(step.parse::<usize>().ok()?)))?;
    flatten(start, &mut path, &mut leaves);
    // Kubernetes' types print some fields even when they are unset.
    leaves.retain(|(_, value)| *value != "");
    // Prow's own containers are the same in most jobs, and would crowd out the rest.
    leaves.sort_on(|(path, _)| UTILITIES.iter().any(|it| path.get(..2).is_some_and(|start| start == it)));

    let own = job.at.extent();
    let mut lines = Vec::from_iter(leaves.into_iter().map(|(path, value)| {
        let origin = origin(project, job, &Vec::from_iter(path.iter().map(String::as_str))).map(|at| at.span());
        let is_own = origin.as_ref().is_some_and(|at| own.contains(at));
        let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let is_secret = origin.as_ref().unwrap_or(&own).source().is_confidential();
        let entry = code(&if is_secret { path.join(".") } else { format!("{}: {value}", path.join(".")) });
        let from = match origin {
            _ if is_own => "set here".to_owned(),
            Some(at) => format!("from {}", code(&at.to_string())),
            None => "Prow's default".to_owned(),
        };
        (is_own, format!("\n- {entry}, {from}"))
    }));
    lines.retain(|(is_own, _)| !(is_name && *is_own));
    lines.sort_on(|(is_own, _)| *is_own);
    let more = lines.len().checked_sub(VALUES_SHOWN + 1).map(|more| format!("\n- and {} more", more + 1));
    let list: String = lines.into_iter().take(VALUES_SHOWN).map(|(_, line)| line).chain(more).collect();
    let heading = if is_name { "What this job gets from elsewhere" } else { "In this job" };
    let caveat = if project.knows_config_for(job) { "" } else { ", as far as is known without Prow's config" };
    (!list.is_empty()).then(|| format!("{heading}{caveat}:{list}"))
}

/// Keys and indexes.
fn path_to(job: &Place, point: &Span) -> Vec<String> {
    let (mut holder, mut path) = (job.clone(), Vec::new());
    for (key, at) in job.way_to(point) {
        let index = || holder.items().take_while(|item| item.extent() != at.extent()).count().to_string();
        path.push(key.map_or_else(index, str::to_owned));
        holder = at;
    }
    path
}

/// A variable, a volume or a list of words stays whole, since it is written in one place.
fn flatten<'a>(value: &'a Value, path: &mut Vec<String>, leaves: &mut Vec<(Vec<String>, &'a Value)>) {
    let is_small_item =
        matches!(&path[..], [.., list, index] if list != "containers" && index.parse::<usize>().is_ok());
    let children: Vec<(String, &Value)> = match value {
        Value::Object(fields) if !is_small_item => fields.iter().map(|(key, it)| (key.clone(), it)).collect(),
        Value::Array(items) if items.iter().any(Value::is_object) => {
            (0..).map(|it| it.to_string()).zip(items).collect()
        }
        _ => return leaves.push((path.clone(), value)),
    };
    for (step, child) in children {
        path.push(step);
        flatten(child, path, leaves);
        path.pop();
    }
}

fn origin(project: &Project, job: &Job, path: &[&str]) -> Option<Place> {
    let in_config = || match path {
        ["decorate"] => Some(project.config_at("decorate_all_jobs")),
        ["namespace"] => Some(project.config_at("pod_namespace")),
        ["prowjob_defaults", rest @ ..] => {
            let entries = project.config.prowjob_default_entries.iter().enumerate().rev();
            let applies =
                |it: &ProwJobDefaultEntry| entry_applies((&it.repo, &it.cluster), &job.home_repo(), &job.cluster);
            let at =
                |index| project.config_at("prowjob_default_entries").item(index).get("config").path(&rest.join("."));
            entries
                .filter(|(_, it)| it.as_ref().is_some_and(applies))
                .map(|(index, _)| at(index))
                .find(Place::has_value)
        }
        _ => None,
    };
    let own = Some(job.written_at(path)).filter(Place::has_value);
    let from_preset = || job.preset_part_at(path).map(|(_, at)| at);
    job.default_at(path).or(own).or_else(from_preset).or_else(in_config).filter(Place::exists)
}
