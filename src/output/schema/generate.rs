//! Makes the files in `schemas` from the Rust types.

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};

use super::Name;
use crate::analysis::{capacity, cluster, merge};
use crate::lint::engine::baseline;
use crate::output::{diff, findings, report};
use crate::project::{model, resolve, templates};

impl Name {
    fn generate(self) -> Schema {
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
            Self::CapacityOutput => printed::<capacity::Capacity>(),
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

/// `UPDATE=1` rewrites the file.
#[expect(clippy::disallowed_methods, reason = "it writes the project's own files")]
pub fn assert_current(file: &str, current: &str) {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
    let is_current = std::fs::read_to_string(&path).is_ok_and(|stored| stored == current);
    if !is_current && std::env::var_os("UPDATE").is_some() {
        return std::fs::write(path, current).unwrap();
    }
    assert!(is_current, "{file} is stale: run `UPDATE=1 cargo test --lib are_current`");
}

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
    fn schemas_are_current() {
        for name in <Name as clap::ValueEnum>::value_variants() {
            let file = format!("schemas/{}.json", clap::ValueEnum::to_possible_value(name).unwrap().get_name());
            assert_current(&file, &format!("{}\n", serde_json::to_string_pretty(&name.generate()).unwrap()));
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

    /// The properties at or below `path` that have no description, apart from Kubernetes' own.
    fn undescribed(schema: &Value, path: &str) -> Vec<String> {
        if path.starts_with("/definitions/io.k8s.") || path == "/definitions/Preset/properties/env/items" {
            return Vec::new();
        }
        let properties = schema["properties"].as_object().into_iter().flatten();
        let own = properties.filter(|(_, property)| property["description"].as_str().is_none_or(str::is_empty));
        let keys = schema.as_object().into_iter().flatten().map(|(key, inner)| (format!("{path}/{key}"), inner));
        let items = schema.as_array().into_iter().flatten().map(|inner| (path.to_owned(), inner));
        let below = keys.chain(items).flat_map(|(path, inner)| undescribed(inner, &path));
        own.map(|(name, _)| format!("{path}/{name}")).chain(below).collect()
    }

    #[test]
    fn every_field_that_users_write_is_described() {
        let sample =
            json!({"anyOf": [{"properties": {"a": {"description": "A."}, "b": {"description": ""}, "c": true}}]});
        assert_eq!(undescribed(&sample, ""), ["/anyOf/b", "/anyOf/c"]);
        for name in [Name::Jobs, Name::Config, Name::Plugins, Name::ProwYaml, Name::Template] {
            assert_eq!(undescribed(name.generate().as_value(), ""), [""; 0], "each needs a doc comment");
        }
    }

    #[test]
    fn choices_are_listed_where_the_string_is() {
        let org = "Tide/properties/merge_method/additionalProperties/anyOf/0";
        let branch = "Tide/properties/merge_method/additionalProperties/anyOf/1/additionalProperties/anyOf/1/\
            additionalProperties";
        let offers = [
            (Name::Jobs, "Periodic/properties/agent", "jenkins"),
            (Name::Jobs, "SlackReporterConfig/properties/job_states_to_report/items", "failure"),
            (Name::Config, org, "squash"),
            (Name::Config, branch, "squash"),
            (Name::Plugins, "OrgPlugins/properties/plugins/items", "lgtm"),
            (Name::Plugins, "EnabledPlugins/anyOf/1/additionalProperties/items", "lgtm"),
            (Name::Template, "TemplateJob/properties/types/items", "periodic"),
        ];
        for (name, path, value) in offers {
            let schema = name.generate();
            let listed = schema.pointer(&format!("/definitions/{path}/examples")).and_then(Value::as_array);
            assert!(listed.is_some_and(|values| values.contains(&value.into())), "{path}");
        }
    }

    #[test]
    fn only_closed_choices_refuse_other_values() {
        let config = jsonschema::validator_for(Name::Config.generate().as_value()).unwrap();
        let policy = |policy: &str| json!({"tide": {"github_merge_blocks_policy": {"*": policy}}});
        assert!(config.is_valid(&policy("block")));
        assert!(!config.is_valid(&policy("blocked")));
        assert!(config.is_valid(&json!({"log_level": "INFO", "periodics": [{"agent": "our-own"}]})));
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
