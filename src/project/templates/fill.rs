//! Filling the strings of a YAML value. What is filled in is never read as YAML or as Handlebars again.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use handlebars::Template;
use rustc_hash::{FxHashMap, FxHashSet};

use super::expression::Evaluation;
use super::files::expect_map;
use super::node::{Node, Value};
use super::{MAX_EXPANDED_BYTES, Result, fault, fault_with_help, syntax};
use crate::base::source::Span;
use crate::syntax::yaml::Place;

/// The variable that describes the job being made.
pub const JOB: &str = "job";

/// Variables. A later one hides an earlier one of its name.
pub type Scope = Vec<(String, Arc<Node>)>;

#[derive(Default)]
pub struct Filler {
    parsed: FxHashMap<String, Rc<Template>>,
    spent: usize,
    /// Paths such as `target.gpu` that some value of an axis has, so that it is not a typo where another lacks it.
    pub optional_paths: FxHashSet<String>,
    /// Each `exclude` entry, and whether it has matched a cell.
    pub exclusions: BTreeMap<Span, bool>,
}

impl Filler {
    pub fn spend(&mut self, bytes: usize, at: &Place) -> Result<()> {
        self.spent = self.spent.saturating_add(bytes);
        if !self.is_exhausted() {
            return Ok(());
        }
        let message = format!("the templates expand past the limit of {} MiB", MAX_EXPANDED_BYTES >> 20);
        Err(fault_with_help(
            at,
            message,
            "make the matrix smaller, or look for variables and loops that multiply each other",
        ))
    }

    pub fn is_exhausted(&self) -> bool {
        self.spent > MAX_EXPANDED_BYTES
    }

    pub fn fill(&mut self, at: &Place, scope: &Scope) -> Result<Node> {
        if at.is_map() {
            return self.fill_map(at, scope, &[]);
        }
        self.spend(size_of::<Node>() + at.text().map_or(0, str::len), at)?;
        if let Some(text) = at.as_str() {
            return self.fill_text(text, at, scope);
        }
        if !at.is_list() {
            return Ok(Node::literal(at));
        }
        let mut items = Vec::new();
        for item in at.items() {
            let filled = self.fill(&item, scope)?;
            // Prow has no lists of lists, so a variable's list joins the one that contains it.
            if item.as_str().is_some() { items.extend(filled.into_items()) } else { items.push(filled) }
        }
        Ok(Node::new(Value::List(items), at))
    }

    pub fn fill_map(&mut self, at: &Place, scope: &Scope, skipped: &[&str]) -> Result<Node> {
        let mut entries: Vec<(String, Node)> = Vec::new();
        let mut keys = FxHashSet::default();
        for (key, value) in at.entries().filter(|(key, _)| !skipped.contains(key)) {
            let filled = match key.eq_ignore_ascii_case("report_template") {
                true => Node::literal(&value),
                false => self.fill(&value, scope)?,
            };
            self.spend(size_of::<Node>() + key.len() + filled.text().map_or(0, str::len), &value)?;
            // A null that is written removes a default; an expression that gives nothing leaves it.
            if filled.is_null() && !value.is_null() {
                continue;
            }
            let key = self.fill_key(key, &value, scope)?;
            if !keys.insert(key.clone()) {
                return Err(fault(
                    value.key_span(),
                    format!("this key expands to `{key}`, the same as another key in its map"),
                ));
            }
            entries.push((key, filled));
        }
        Ok(Node::new(Value::Map(entries), at))
    }

    /// The key that `value` is under.
    pub fn fill_key(&mut self, key: &str, value: &Place, scope: &Scope) -> Result<String> {
        let filled = self.fill_text(key, value, scope).map_err(|mut fault| {
            fault.span = value.key_span();
            fault
        })?;
        let text = filled
            .text()
            .ok_or_else(|| fault(value.key_span(), format!("this key is {}, not a string", filled.kind())))?;
        Ok(text.to_owned())
    }

    /// A value that must come out as text; `what` names it.
    pub fn fill_as_text(&mut self, at: &Place, scope: &Scope, what: &str) -> Result<String> {
        let filled = self.fill(at, scope)?;
        filled.text().map(str::to_owned).ok_or_else(|| fault(at, format!("{what} is {}, not a string", filled.kind())))
    }

    fn fill_text(&mut self, text: &str, at: &Place, scope: &Scope) -> Result<Node> {
        if !text.contains("{{") {
            return Ok(Node::new(Value::Text(text.into()), at));
        }
        let template = self.parse(text, at)?;
        Evaluation::new(self, scope, at).value_of(&template)
    }

    fn parse(&mut self, text: &str, at: &Place) -> Result<Rc<Template>> {
        if !self.parsed.contains_key(text) {
            self.parsed.insert(text.into(), Rc::new(syntax::parse(text, at)?));
        }
        Ok(Rc::clone(&self.parsed[text]))
    }

    /// Whether the `when` of a job or a layer holds.
    pub fn holds(&mut self, layer: &Place, scope: &Scope) -> Result<bool> {
        let at = layer.entry("when");
        if !at.exists() {
            return Ok(true);
        }
        let is_condition = match at.as_str() {
            Some(text) => Evaluation::sole_expression(&*self.parse(text, &at)?).is_some(),
            None => at.to_json().is_boolean(),
        };
        if !is_condition {
            return Err(fault_with_help(
                at,
                "`when` must be one expression",
                r#"write it as `when: "{{eq branch 'main'}}"`"#,
            ));
        }
        Ok(self.fill(&at, scope)?.is_true())
    }

    /// Adds `vars` to the scope. Each sees those before it.
    pub fn define(&mut self, vars: &Place, scope: &mut Scope) -> Result<()> {
        expect_map(vars, "`vars`")?;
        for (name, value) in vars.entries() {
            check_variable_name(name, &value)?;
            let filled = self.fill(&value, scope)?;
            scope.push((name.to_owned(), Arc::new(filled)));
        }
        Ok(())
    }
}

pub fn check_variable_name(name: &str, value: &Place) -> Result<()> {
    let is_word = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-');
    let help = match name {
        "true" | "false" => {
            "YAML reads `y`, `n`, `on`, `off`, `yes` and `no` as booleans: quote the name, or choose another"
        }
        JOB | "this" | "null" | "else" | "as" => "the name is reserved: choose another",
        _ if is_word => return Ok(()),
        _ => "use letters, digits, `_` and `-`, starting with a letter",
    };
    Err(fault_with_help(value.key_span(), format!("`{name}` is not a valid variable name"), help))
}
