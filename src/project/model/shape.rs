//! Which fields belong where, read from the model's JSON Schema: for editors, `diff` and the advice on unknown fields.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use k8s_openapi::api::core::v1::PodSpec;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value, json};

use crate::syntax::yaml::Step;

/// Generated from the types, as the files in `schemas` are.
static STORED: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("shapes.json")).expect("it is generated as JSON"));

/// The types of a pod, which come with Kubernetes' own descriptions.
pub static KUBERNETES: LazyLock<Map<String, Value>> = LazyLock::new(|| {
    let mut generator = generator();
    let pod = PodSpec::json_schema(&mut generator).to_value();
    generator.take_definitions(true).into_iter().chain([(PodSpec::schema_name().into_owned(), pod)]).collect()
});

/// Does now what the first look at a layout would.
pub fn load_all() {
    LazyLock::force(&STORED);
    LazyLock::force(&KUBERNETES);
}

/// It refers to a type as `#/NAME`.
pub fn generator() -> SchemaGenerator {
    SchemaSettings::default().with(|settings| settings.definitions_path = "".into()).into_generator()
}

pub static CONFIG_FILE: Shape = Shape::Stored("config_file");
/// Without jobs and presets.
pub static CONFIG: Shape = Shape::Stored("config");
pub static PLUGINS: Shape = Shape::Stored("plugins");
pub static SETTINGS: Shape = Shape::Stored("settings");
pub static JOB_FILE: Shape = Shape::Stored("job_file");
pub static IN_REPO_FILE: Shape = Shape::Stored("in_repo_file");
pub static PRESUBMIT: Shape = Shape::Stored("presubmit");
pub static PERIODIC: Shape = Shape::Stored("periodic");
pub static PRESET: Shape = Shape::Stored("preset");
pub static TEMPLATE_FILE: Shape = Shape::Stored("template_file");
pub static TESTGRID_FILE: Shape = Shape::Stored("testgrid_file");
// The variables of policies.
pub static JOBS_BY_NAME: Shape = Shape::Stored("jobs_by_name");
pub static TAB: Shape = Shape::Stored("tab");
pub static DASHBOARDS: Shape = Shape::Stored("dashboards");
pub static DASHBOARD_GROUPS: Shape = Shape::Stored("dashboard_groups");
pub static TEST_GROUPS: Shape = Shape::Stored("test_groups");

/// The layout of one kind of file or variable.
pub enum Shape {
    /// By its name in `shapes.json`.
    Stored(&'static str),
    Inferred(Value),
}

/// The layout of one value in a file.
#[derive(Clone, Copy)]
pub struct Layout<'a> {
    root: &'a Value,
    schema: &'a Value,
}

impl Shape {
    /// An object with these fields. A list or a map within it has a type only if all its values have the same.
    pub fn of_values(fields: &BTreeMap<String, Value>) -> Self {
        fn shared<'a>(values: impl Iterator<Item = &'a Value>) -> Value {
            let schemas = Vec::from_iter(values.map(schema));
            schemas.first().filter(|first| schemas.iter().all(|it| it == *first)).cloned().unwrap_or(json!({}))
        }
        fn schema(value: &Value) -> Value {
            match value {
                Value::Array(items) => json!({"items": shared(items.iter())}),
                Value::Object(entries) => json!({"additionalProperties": shared(entries.values())}),
                Value::Number(number) => json!({"type": if number.is_i64() { "integer" } else { "number" }}),
                Value::String(_) => json!({"type": "string"}),
                Value::Bool(_) => json!({"type": "boolean"}),
                Value::Null => json!({}),
            }
        }
        let properties: Value = fields.iter().map(|(name, value)| (name, schema(value))).collect();
        Self::Inferred(json!({"properties": properties}))
    }

    pub fn root(&self) -> Layout<'_> {
        match self {
            Self::Stored(name) => Layout { root: &STORED, schema: STORED.get(name).expect("each shape is generated") },
            Self::Inferred(schema) => Layout { root: schema, schema },
        }
    }

    pub fn at(&self, path: &[Step]) -> Option<Layout<'_>> {
        path.iter().try_fold(self.root(), |layout, step| match step {
            Step::Key(key) => layout.field(key).or_else(|| layout.keyword("additionalProperties")),
            Step::Item => layout.keyword("items"),
        })
    }
}

impl<'a> Layout<'a> {
    pub fn fields(self) -> impl Iterator<Item = (&'a str, Layout<'a>)> {
        let properties = self.keyword("properties").and_then(|found| found.schema.as_object());
        properties.into_iter().flatten().map(move |(name, schema)| (name.as_str(), Self { schema, ..self }))
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.fields().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, layout)| layout)
    }

    /// Equal for the same place in the same shape.
    pub fn identity(self) -> usize {
        std::ptr::from_ref(self.schema).addr()
    }

    /// The layout of the items, if this is a list.
    pub fn items(self) -> Option<Self> {
        self.keyword("items")
    }

    /// Whether the model has an `Option` here, as Go has a pointer.
    pub fn is_optional(self) -> bool {
        let listed = |keyword: &str| self.schema[keyword].as_array().into_iter().flatten();
        listed("type").any(|name| name == "null") || listed("anyOf").any(|other| other["type"] == "null")
    }

    /// The layout of the values, if this is a map.
    pub fn values(self) -> Option<Self> {
        self.keyword("additionalProperties")
    }

    /// The name of the model's type, or nothing for a plain value, a list or a map.
    pub fn type_name(self) -> Option<&'a str> {
        self.keyword("$ref")?.schema.as_str()?.rsplit('/').next()
    }

    /// The name of the JSON type, apart from `null`. Of alternatives, the first.
    pub fn json_type(self) -> Option<&'a str> {
        // A quantity may be written as a number, but is kept and printed as a string.
        if self.type_name().is_some_and(|name| name.ends_with("Quantity")) {
            return Some("string");
        }
        let named = self.keyword("type")?.schema;
        named.as_str().or_else(|| named[0].as_str()).filter(|name| *name != "null")
    }

    /// The doc comment of the field, or else of its type.
    pub fn description(self) -> Option<&'a str> {
        self.keyword("description")?.schema.as_str()
    }

    /// The strings that are allowed here, or usual.
    pub fn choices(self) -> impl Iterator<Item = &'a str> {
        let listed = self.keyword("enum").or_else(|| self.keyword("examples")).and_then(|it| it.schema.as_array());
        listed.into_iter().flatten().filter_map(Value::as_str)
    }

    /// Looks through references and alternatives.
    fn keyword(self, keyword: &str) -> Option<Self> {
        if let Some(schema) = self.schema.get(keyword) {
            return Some(Self { schema, ..self });
        }
        let name = self.schema["$ref"].as_str().and_then(|target| target.strip_prefix("#/"));
        let referred = name.and_then(|name| self.root.get(name).or_else(|| KUBERNETES.get(name)));
        let alternatives = self.schema["anyOf"].as_array().into_iter().flatten();
        referred.into_iter().chain(alternatives).find_map(|schema| Self { schema, ..self }.keyword(keyword))
    }
}
