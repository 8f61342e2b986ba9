//! A template's keys as a type, for its JSON Schema. Templates themselves are read from the tree, in its order.

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

use super::layers::KINDS;
use crate::project::model::choices::AGENTS;
use crate::project::model::{Periodic, Presubmit};

/// A job template for `plimsoll generate`.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only the schema is used")]
pub struct TemplateFile {
    /// The file to write, within the job folder.
    output: String,
    /// One file or several, whose matrix, variables, defaults and mixins come before this one's.
    extends: Value,
    /// Axes, each a variable with a list of values. Every combination of values is a cell.
    matrix: BTreeMap<String, Value>,
    /// Cells to leave out. An entry names some axes, and removes each cell that has those values.
    exclude: Vec<Map<String, Value>>,
    /// Additional cells, each with a value for every axis. `exclude` does not apply to them.
    include: Vec<Map<String, Value>>,
    /// Additional variables, evaluated for each cell.
    vars: BTreeMap<String, Value>,
    /// Default fields for every job.
    defaults: TemplateJob,
    /// Named sets of fields, for jobs to `use`.
    mixins: BTreeMap<String, TemplateJob>,
    /// Jobs that test pull requests, for each `org/repo`. Each is generated once for each cell.
    presubmits: BTreeMap<String, Vec<TemplateJob>>,
    /// Jobs that run after a push, for each `org/repo`. Each is generated once for each cell.
    postsubmits: BTreeMap<String, Vec<TemplateJob>>,
    /// Jobs that run on a schedule. Each is generated once for each cell.
    periodics: Vec<TemplateJob>,
    /// Entries that generate jobs of several types.
    jobs: Vec<TemplateJob>,
    /// Presets to write into the output, as in a job file. They may have expressions, a `when` and a `matrix`.
    presets: Vec<Map<String, Value>>,
    /// A place for YAML anchors.
    prow_ignored: Value,
}

/// Any key or value may be an expression, so the schema offers names and demands no types.
struct TemplateJob;

const OWN_KEYS: [(&str, &str); 11] = [
    ("types", "The jobs to make from an entry of `jobs`: any of `presubmit`, `postsubmit` and `periodic`."),
    ("repo", "The `org/repo` of the presubmit and the postsubmit."),
    ("presubmit", "Fields for the presubmit only."),
    ("postsubmit", "Fields for the postsubmit only."),
    ("periodic", "Fields for the periodic only."),
    ("use", "Names of mixins, whose fields this gets. Later ones override earlier ones."),
    ("when", "An expression. If it is false, this is left out."),
    ("matrix", "Axes for this job only."),
    ("exclude", "Cells of this job to leave out."),
    ("include", "Additional cells for this job."),
    ("vars", "Variables for this job only."),
];

impl JsonSchema for TemplateJob {
    fn schema_name() -> Cow<'static, str> {
        "TemplateJob".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let jobs = [schemars::schema_for!(Presubmit), schemars::schema_for!(Periodic)];
        let fields = jobs.iter().filter_map(|job| job.get("properties")?.as_object()).flatten();
        let fields = fields.map(|(name, field)| (name.as_str(), field["description"].as_str().unwrap_or("")));
        let mut properties: Map<String, Value> = fields
            .chain(OWN_KEYS)
            .map(|(name, description)| (name.to_owned(), json!({"description": description})))
            .collect();
        properties["agent"]["examples"] = json!(AGENTS);
        properties["types"]["items"] = json!({"examples": KINDS});
        json_schema!({"type": "object", "properties": properties, "additionalProperties": true})
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::super::files::{SECTIONS, SHARED_KEYS};

    #[test]
    fn the_schema_has_the_keys_that_are_read() {
        let schema = schemars::schema_for!(super::TemplateFile);
        let offered: BTreeSet<&str> =
            schema.as_value()["properties"].as_object().unwrap().keys().map(String::as_str).collect();
        assert_eq!(offered, SECTIONS.into_iter().chain(SHARED_KEYS).chain(["output"]).collect());
    }
}
