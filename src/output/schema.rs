//! JSON Schemas of the files that plimsoll reads and of what it prints, made from the Rust types.

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};

use crate::analysis::{cluster, merge};
use crate::lint::engine::baseline;
use crate::output::{diff, findings, report};
use crate::project::{model, resolve, templates};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Name {
    /// A job file
    Jobs,
    /// Prow's config.yaml
    Config,
    /// Prow's plugins.yaml
    Plugins,
    /// A repository's own .prow.yaml
    ProwYaml,
    /// plimsoll.yaml
    Plimsoll,
    /// A job template
    Template,
    /// A baseline
    Baseline,
    /// check --format json
    CheckOutput,
    /// A line of jobs --format jsonl
    JobsOutput,
    /// report --format json
    ReportOutput,
    /// tide --format json
    TideOutput,
    /// runtime --format json
    RuntimeOutput,
    /// diff --format json
    DiffOutput,
}

impl Name {
    pub fn generate(self) -> Schema {
        match self {
            Self::Jobs => job_file::<model::JobFile>(),
            Self::Config => input::<model::ConfigFile>(),
            Self::Plugins => coercing(input::<model::Plugins>()),
            Self::ProwYaml => job_file::<model::InRepoFile>(),
            Self::Plimsoll => input::<model::Settings>(),
            Self::Template => input::<templates::TemplateFile>(),
            Self::Baseline => printed::<baseline::BaselineFile>(),
            Self::CheckOutput => printed::<findings::json::Findings<'_>>(),
            Self::JobsOutput => printed::<resolve::JobRow<'_>>(),
            Self::ReportOutput => printed::<report::Document<'_>>(),
            Self::TideOutput => printed::<merge::Answer<'_>>(),
            Self::RuntimeOutput => printed::<cluster::runtime::Chain<'_>>(),
            Self::DiffOutput => printed::<diff::Diff<'_>>(),
        }
    }
}

/// Draft 7 is the latest that every editor understands.
fn generate<T: JsonSchema>(settings: SchemaSettings) -> Schema {
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    let definitions = schema.get_mut("definitions").and_then(Value::as_object_mut).into_iter().flatten();
    for (name, definition) in definitions.filter(|(name, _)| name.starts_with("io.k8s.")) {
        if name.ends_with(".Quantity") || name.ends_with(".IntOrString") {
            *definition = json!({"type": ["string", "number"]});
        } else if let Ok(definition) = <&mut Schema>::try_from(definition) {
            // Kubernetes' own manual would be nine tenths of the file.
            Transform::transform(
                &mut RecursiveTransform(|schema: &mut Schema| drop(schema.remove("description"))),
                definition,
            );
        }
    }
    schema
}

fn printed<T: JsonSchema>() -> Schema {
    generate::<T>(SchemaSettings::draft07().for_serialize())
}

/// As Go decodes: nothing is required, and anything may be left empty. Unknown keys are flagged.
fn input<T: JsonSchema>() -> Schema {
    let as_go_decodes = RecursiveTransform(|schema: &mut Schema| {
        for keyword in ["required", "default", "format"] {
            schema.remove(keyword);
        }
        if schema.get("properties").is_some() {
            schema.ensure_object().entry("additionalProperties").or_insert(false.into());
            // Prow takes a field's name in any case, which a schema cannot say.
            schema.insert("patternProperties".to_owned(), json!({"^[A-Z]": true}));
        }
        if let Some(kind) = schema.get_mut("type").filter(|kind| kind.is_string() && *kind != "null") {
            *kind = json!([kind.take(), "null"]);
        }
    });
    generate::<T>(SchemaSettings::draft07().with_transform(as_go_decodes))
}

/// Prow turns numbers and booleans into strings in presets. Keys at the top often only hold anchors.
fn job_file<T: JsonSchema>() -> Schema {
    let mut schema = input::<T>().to_value();
    let definitions = &mut schema["definitions"];
    let coerced = |schema: &Value| coercing(Schema::try_from(schema.clone()).unwrap_or_default()).to_value();
    let variable = coerced(&definitions["io.k8s.api.core.v1.EnvVar"]);
    let preset = &mut definitions["Preset"]["properties"];
    preset["env"]["items"] = variable;
    preset["labels"] = coerced(&preset["labels"]);
    schema["additionalProperties"] = true.into();
    Schema::try_from(schema).unwrap_or_default()
}

/// Allows a number or a boolean wherever a string is allowed.
fn coercing(mut schema: Schema) -> Schema {
    let mut widen = RecursiveTransform(|schema: &mut Schema| {
        if let Some(kinds) = schema.get_mut("type").filter(|kinds| **kinds == json!(["string", "null"])) {
            *kinds = json!(["string", "number", "boolean", "null"]);
        }
    });
    widen.transform(&mut schema);
    schema
}

#[cfg(test)]
mod tests {
    use std::path::Path;
    use std::sync::Arc;

    use super::*;
    use crate::base::files::Disk;
    use crate::project::load::{Role, Start};
    use crate::project::resolve::Project;

    fn assert_accepted(project_file: &Path) {
        let validator = |name: Name| jsonschema::validator_for(name.generate().as_value()).unwrap();
        let validators = [
            (Role::Settings, Name::Plimsoll),
            (Role::Config, Name::Config),
            (Role::Plugins, Name::Plugins),
            (Role::Jobs, Name::Jobs),
        ];
        let files =
            Project::open(Arc::new(Disk), &Start::ProjectFile(project_file.into(), Default::default())).files.clone();
        assert!(files.len() > 1);
        for (role, name) in validators {
            let validator = validator(name);
            for file in files.iter().filter(|file| file.role == role) {
                let content = file.root.to_json();
                if let Err(error) = validator.validate(&content) {
                    panic!("{}: {} at {}", file.name, error.masked(), error.instance_path());
                }
            }
        }
    }

    #[test]
    fn the_example_is_valid() {
        assert_accepted(&Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/acme/plimsoll.yaml"));
    }

    #[test]
    fn mistakes_are_not() {
        let jobs = jsonschema::validator_for(Name::Jobs.generate().as_value()).unwrap();
        assert!(jobs.is_valid(&json!({"periodics": [{"name": "a", "spec": {"containers": [{"image": "a"}]}}]})));
        assert!(!jobs.is_valid(&json!({"periodics": [{"name": "a", "always_run": true}]})));
        assert!(!jobs.is_valid(&json!({"periodics": [{"decoration_config": {"timeout": "1d"}}]})));
    }

    #[test]
    #[ignore = "needs PLIMSOLL_CORPORA, a folder of real Prow repositories"]
    #[expect(clippy::disallowed_methods, reason = "it lists the corpora")]
    fn real_configurations_are_valid() {
        for corpus in std::fs::read_dir(std::env::var("PLIMSOLL_CORPORA").unwrap()).unwrap() {
            assert_accepted(&corpus.unwrap().path().join("plimsoll.yaml"));
        }
    }
}
