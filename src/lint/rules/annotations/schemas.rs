//! The JSON Schemas that `plimsoll.yaml` gives for annotations.

use jsonschema::error::ValidationErrorKind;
use jsonschema::{ValidationError, Validator};
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::syntax::yaml::Place;

pub static FAMILY: Family =
    Family { rules: &[&ANNOTATION_SCHEMA_VIOLATION, &INVALID_ANNOTATION_SCHEMA], checks: &[Check::Project(check)] };

static ANNOTATION_SCHEMA_VIOLATION: Rule = Rule {
    name: "annotation-schema-violation",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "An annotation's value does not match the JSON Schema that `plimsoll.yaml` gives for its key. The \
        value is checked as text, and read as JSON where the schema asks for another type.",
};

pub static INVALID_ANNOTATION_SCHEMA: Rule = Rule {
    name: "invalid-annotation-schema",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A JSON Schema under `annotations` in `plimsoll.yaml` cannot be used, so it checks nothing. It is not \
        valid JSON Schema, has an unknown keyword or format, or refers to something outside itself, which plimsoll \
        never fetches.",
};

/// Keywords that hold a schema or a list of them.
const APPLICATORS: &str = "additionalItems additionalProperties allOf anyOf contains contentSchema else if items not \
    oneOf prefixItems propertyNames then unevaluatedItems unevaluatedProperties";
/// Keywords that hold schemas by name.
const SCHEMA_MAPS: &str = "$defs definitions dependencies dependentSchemas patternProperties properties";
const REFERENCES: &str = "$ref $dynamicRef $recursiveRef";
const OTHER_KEYWORDS: &str = "$anchor $comment $dynamicAnchor $id $recursiveAnchor $schema $vocabulary const \
    contentEncoding contentMediaType default dependentRequired deprecated description enum examples exclusiveMaximum \
    exclusiveMinimum format id maxContains maxItems maxLength maxProperties maximum minContains minItems minLength \
    minProperties minimum multipleOf pattern readOnly required title type uniqueItems writeOnly";

fn check(cx: &Context<'_>, out: &mut Findings) {
    for (key, schema) in &cx.settings.annotations {
        let schema_at = cx.settings.at.get("annotations").entry(key);
        let Some(validator) = compile(schema, &schema_at, out) else { continue };
        let mut faults = FxHashMap::default();
        for job in &cx.jobs {
            out.now_checking(job);
            let Some(value) = job.annotations.get(key) else { continue };
            let Some(fault) = faults.entry(value).or_insert_with(|| fault(&validator, value)) else { continue };
            let message = format!("`{key}` does not match its schema: {}", fault.message);
            let finding = out.add(&ANNOTATION_SCHEMA_VIOLATION, job.at.get("annotations").entry(key), message);
            let keyword = follow(&schema_at, &fault.keyword);
            finding.label(keyword.key_span(), "required here");
            finding.help = schema["description"].as_str().map(|text| text.trim().to_owned());
            if fault.keyword.ends_with("/enum") {
                let choices: Vec<Place> = keyword.items().collect();
                finding.suggest(value, choices.iter().filter_map(Place::as_str));
            }
        }
    }
}

fn compile(schema: &Value, at: &Place, out: &mut Findings) -> Option<Validator> {
    if !check_keywords(at, out) {
        return None;
    }
    let options = jsonschema::options().offline().should_validate_formats(true).should_ignore_unknown_formats(false);
    let report = |error: ValidationError<'_>| {
        let place = match error.kind() {
            ValidationErrorKind::Referencing(_) => unresolved(at, at).unwrap_or_else(|| at.entry("$schema")),
            _ => follow(at, error.instance_path().as_str()),
        };
        out.add(&INVALID_ANNOTATION_SCHEMA, place, format!("this is not a valid JSON Schema: {error}"));
    };
    options.build(schema).map_err(report).ok()
}

fn is_in(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|listed| listed == word)
}

fn subschemas(schema: &Place) -> Vec<Place> {
    let inner = schema.entries().flat_map(|(keyword, value)| -> Vec<Place> {
        match (is_in(APPLICATORS, keyword), is_in(SCHEMA_MAPS, keyword)) {
            (true, _) if value.is_list() => value.items().collect(),
            (true, _) => vec![value],
            (_, true) => value.entries().map(|(_, inner)| inner).collect(),
            _ => Vec::new(),
        }
    });
    inner.collect()
}

/// JSON Schema ignores keywords that it does not know, so a misspelt one would accept every value.
fn check_keywords(schema: &Place, out: &mut Findings) -> bool {
    let known = || [APPLICATORS, SCHEMA_MAPS, REFERENCES, OTHER_KEYWORDS].into_iter().flat_map(str::split_whitespace);
    let mut usable = true;
    for (keyword, value) in schema.entries() {
        if let Some(target) = value.as_str().filter(|target| is_in(REFERENCES, keyword) && !target.starts_with('#')) {
            out.add(
                &INVALID_ANNOTATION_SCHEMA,
                &value,
                format!("`{target}` is outside this schema, and is never fetched"),
            )
            .help("copy it under `$defs` and refer to `#/$defs/NAME`, or share it with a YAML anchor");
            usable = false;
        } else if !keyword.starts_with("x-") && !known().any(|known| known == keyword) {
            out.add(&INVALID_ANNOTATION_SCHEMA, value.key_span(), format!("JSON Schema has no keyword `{keyword}`"))
                .help("prefix custom keywords with `x-`")
                .suggest(keyword, known());
            usable = false;
        }
    }
    for inner in subschemas(schema) {
        usable &= check_keywords(&inner, out);
    }
    usable
}

/// The first `$ref` that leads to no part of `root`.
fn unresolved(schema: &Place, root: &Place) -> Option<Place> {
    let reference = schema.entry("$ref");
    let pointer = reference.as_str().and_then(|target| target.strip_prefix('#'));
    if pointer
        .is_some_and(|pointer| !pointer.is_empty() && (!pointer.starts_with('/') || !follow(root, pointer).exists()))
    {
        return Some(reference);
    }
    subschemas(schema).iter().find_map(|inner| unresolved(inner, root))
}

/// Follows a JSON Pointer as far as it leads.
fn follow(root: &Place, pointer: &str) -> Place {
    pointer.split('/').skip(1).fold(root.clone(), |at, step| match step.parse() {
        Ok(index) if at.is_list() => at.item(index),
        _ => at.entry(&step.replace("~1", "/").replace("~0", "~")),
    })
}

struct Mismatch {
    message: String,
    /// A JSON Pointer into the schema.
    keyword: String,
}

fn fault(validator: &Validator, text: &str) -> Option<Mismatch> {
    let describe = |error: &ValidationError<'_>| Mismatch {
        message: error.to_string(),
        keyword: error.schema_path().as_str().to_owned(),
    };
    let as_text = Value::from(text);
    let errors: Vec<_> = validator.iter_errors(&as_text).collect();
    match serde_json::from_str::<Value>(text) {
        Ok(decoded) if !decoded.is_string() && errors.iter().any(wants_other_type) => {
            validator.validate(&decoded).err().as_ref().map(describe)
        }
        _ => errors.first().map(describe),
    }
}

fn wants_other_type(error: &ValidationError<'_>) -> bool {
    match error.kind() {
        ValidationErrorKind::Type { .. } => true,
        ValidationErrorKind::Constant { expected_value } => !expected_value.is_string(),
        ValidationErrorKind::Enum { options } => {
            options.as_array().is_some_and(|all| !all.iter().all(Value::is_string))
        }
        ValidationErrorKind::AnyOf { context } | ValidationErrorKind::OneOfNotValid { context } => {
            context.iter().flatten().any(wants_other_type)
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::fault;

    #[test]
    fn text_is_read_as_json_only_where_the_schema_asks_for_another_type() {
        let table = [
            (json!({"type": "integer", "maximum": 5}), "5", "6"),
            (json!({"type": "integer"}), "-1", "1h"),
            (json!({"type": "boolean"}), "true", "True"),
            (json!({"enum": [1, "many"]}), "1", "\"many\""),
            (json!({"maxLength": 2}), "12", "123"),
            (json!({"anyOf": [{"enum": ["a"]}, {"pattern": "^b"}]}), "b1", "1"),
            (json!({"anyOf": [{"const": "none"}, {"type": "number"}]}), "0.5", "null"),
            (json!({"type": "array", "items": {"type": "string"}}), "[\"a\"]", "[1]"),
        ];
        for (schema, valid, invalid) in table {
            let validator = jsonschema::validator_for(&schema).unwrap();
            assert!(fault(&validator, valid).is_none(), "{schema} {valid}");
            assert!(fault(&validator, invalid).is_some(), "{schema} {invalid}");
        }
    }
}
