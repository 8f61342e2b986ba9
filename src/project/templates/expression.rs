//! Evaluating parsed Handlebars.
//!
//! The library's own renderer gives only text, lets a misspelt name pass in a condition, and has no bound on its work.

use std::sync::Arc;

use handlebars::template::{BlockParam, HelperTemplate, Parameter, TemplateElement};
use handlebars::{Path, PathSeg, Template};
use serde_json::Value as Json;

use super::fill::{Filler, Scope};
use super::node::{Node, Value};
use super::syntax::{ESCAPE_HELP, find_name};
use super::{MAX_VALUE_DEPTH, Result, fault, fault_with_help, unknown};
use crate::base::sorting::Sort;
use crate::base::source::Span;
use crate::syntax::yaml::Place;

const BLOCKS: [&str; 4] = ["if", "unless", "each", "with"];

/// Of one string.
pub struct Evaluation<'e> {
    filler: &'e mut Filler,
    scope: &'e Scope,
    /// `this`, `@index` and the like, within blocks.
    locals: Scope,
    pub at: &'e Place,
}

impl<'e> Evaluation<'e> {
    pub fn new(filler: &'e mut Filler, scope: &'e Scope, at: &'e Place) -> Self {
        Self { filler, scope, locals: Scope::new(), at }
    }

    pub fn sole_expression(template: &Template) -> Option<&HelperTemplate> {
        match &template.elements[..] {
            [TemplateElement::Expression(call) | TemplateElement::HtmlExpression(call)] => Some(call),
            _ => None,
        }
    }

    /// A string that is one expression has that expression's type.
    pub fn value_of(&mut self, template: &Template) -> Result<Node> {
        if let Some(call) = Self::sole_expression(template) {
            return Ok(Node::new(self.expression(call)?.value, self.at));
        }
        let mut text = String::new();
        self.render(template, &mut text)?;
        Ok(self.node(Value::Text(text)))
    }

    pub fn node(&self, value: Value) -> Node {
        Node::new(value, self.at)
    }

    pub fn spend(&mut self, bytes: usize) -> Result<()> {
        self.filler.spend(bytes, self.at)
    }

    pub fn span_of(&self, name: &str) -> Span {
        let range = self.at.as_str().and_then(|text| find_name(text, name));
        range.map_or_else(|| self.at.span(), |range| self.at.span_within(range))
    }

    fn render(&mut self, template: &Template, out: &mut String) -> Result<()> {
        for element in &template.elements {
            match element {
                TemplateElement::RawString(text) => {
                    self.spend(text.len())?;
                    out.push_str(text);
                }
                TemplateElement::Expression(call) | TemplateElement::HtmlExpression(call) => {
                    let (value, name) = (self.expression(call)?, name_of(call));
                    let Some(text) = value.text() else {
                        let help = match value.value {
                            Value::Null => {
                                format!("guard it with `{{{{#if …}}}}`, or write `{{{{default {name} '…'}}}}`")
                            }
                            Value::List(_) => format!("write `{{{{join {name} ','}}}}`"),
                            _ => format!("name one of its keys, as in `{{{{{name}.KEY}}}}`"),
                        };
                        let message = format!("`{name}` is {}, and cannot be used inside a string", value.kind());
                        return Err(fault_with_help(self.span_of(name), message, help));
                    };
                    out.push_str(text);
                }
                TemplateElement::HelperBlock(block) => self.block(block, out)?,
                TemplateElement::Comment(_) => {}
                _ => {
                    return Err(fault_with_help(
                        self.at,
                        "there are no partials or decorators",
                        "share values with `vars`",
                    ));
                }
            }
        }
        Ok(())
    }

    fn block(&mut self, block: &HelperTemplate, out: &mut String) -> Result<()> {
        let name = name_of(block);
        if !BLOCKS.contains(&name) {
            return Err(unknown(self.span_of(name), format!("there is no block `{name}`"), name, "blocks", &BLOCKS));
        }
        let ([subject], true) = (&block.params[..], block.hash.is_empty()) else {
            let help = format!("put a helper call in parentheses: `{{{{#{name} (eq a b)}}}}`");
            return Err(fault_with_help(self.span_of(name), format!("`{name}` takes one value"), help));
        };
        let subject = self.parameter(subject)?;
        let taken = subject.is_true() != (name == "unless");
        let Some(body) = (if taken { &block.template } else { &block.inverse }) else { return Ok(()) };
        let turns: Vec<(String, Node)> = match (name, subject.value) {
            ("each", Value::List(items)) if taken => {
                items.into_iter().enumerate().map(|(at, item)| (at.to_string(), item)).collect()
            }
            ("each", Value::Map(entries)) if taken => entries,
            ("each", _) if taken => return Err(fault(self.span_of(name), "`each` needs a list or a map")),
            ("with", value) if taken => vec![(String::new(), self.node(value))],
            _ => return self.render(body, out),
        };
        let aliases = match &block.block_param {
            Some(BlockParam::Single(value)) => vec![value],
            Some(BlockParam::Pair((value, key))) => vec![value, key],
            _ => Vec::new(),
        };
        let (outer, count) = (self.locals.len(), turns.len());
        for (index, (key, item)) in turns.into_iter().enumerate() {
            let (item, key) = (Arc::new(item), Arc::new(self.node(Value::Text(key))));
            let named = aliases.iter().filter_map(|alias| alias.as_name()).zip([Arc::clone(&item), Arc::clone(&key)]);
            let position = [
                ("@index", Value::Typed(index.into(), index.to_string())),
                ("@first", (index == 0).into()),
                ("@last", (index + 1 == count).into()),
            ];
            let position = position.map(|(name, value)| (name, Arc::new(self.node(value))));
            // `with` keeps the position of the `each` around it.
            let is_own = name == "each" || self.variable("@index").is_none();
            let locals =
                named.chain(position.into_iter().chain([("@key", key)]).filter(|_| is_own)).chain([("this", item)]);
            self.locals.extend(locals.map(|(name, value)| (name.to_owned(), value)));
            self.render(body, out)?;
            self.locals.truncate(outer);
        }
        Ok(())
    }

    fn expression(&mut self, call: &HelperTemplate) -> Result<Node> {
        match &call.name {
            _ if !call.hash.is_empty() => Err(fault(self.at, "helpers take no `name=value` arguments")),
            _ if !call.params.is_empty() => self.call(name_of(call), &call.params),
            name => self.parameter(name),
        }
    }

    pub fn parameter(&mut self, parameter: &Parameter) -> Result<Node> {
        self.spend(size_of::<Node>() + self.scope.len())?;
        match parameter {
            Parameter::Path(Path::Relative((segments, written))) => {
                let named = segments
                    .iter()
                    .filter_map(|step| if let PathSeg::Named(name) = step { Some(&**name) } else { None });
                let own = written.trim_start_matches("../");
                let levels_up = (written.len() - own.len()) / "../".len();
                let this = (own == "this" || own.starts_with("this.")).then_some("this");
                let steps: Vec<_> = this.into_iter().chain(named).collect();
                self.look_up(&steps, steps.len() + levels_up == segments.len(), levels_up)
            }
            Parameter::Path(Path::Local((levels_up, name, _))) => {
                self.look_up(&[&format!("@{name}")], false, *levels_up)
            }
            Parameter::Name(name) => self.look_up(&[name], true, 0),
            Parameter::Literal(literal) => {
                let constant = self.constant(literal);
                self.spend(constant.size()).map(|()| constant)
            }
            Parameter::Subexpression(inner) => match inner.as_element() {
                TemplateElement::Expression(call) => self.expression(call),
                _ => Err(fault(self.at, "only a helper call can be in parentheses")),
            },
            _ => Err(fault_with_help(self.at, "this expression is not supported", ESCAPE_HELP)),
        }
    }

    fn constant(&self, literal: &Json) -> Node {
        self.node(match literal {
            Json::Null => Value::Null,
            Json::String(text) => Value::Text(text.clone()),
            Json::Array(items) => Value::List(items.iter().map(|item| self.constant(item)).collect()),
            Json::Object(entries) => {
                Value::Map(entries.iter().map(|(key, value)| (key.clone(), self.constant(value))).collect())
            }
            typed => Value::Typed(typed.clone(), typed.to_string()),
        })
    }

    pub fn variable(&self, name: &str) -> Option<&Node> {
        self.outer_variable(name, 0)
    }

    /// `this` and `@index` of a block further out. Any other name is the same at every level.
    fn outer_variable(&self, name: &str, levels_up: usize) -> Option<&Node> {
        let skipped = if name == "this" || name.starts_with('@') { levels_up } else { 0 };
        let mut values = self.scope.iter().chain(&self.locals).filter(|(known, _)| known == name);
        values.nth_back(skipped).map(|(_, value)| &**value)
    }

    /// Within `each` and `with`, a plain name may be a key of `this`. Each `../` is one of `levels_up`.
    fn look_up(&mut self, steps: &[&str], may_be_key: bool, levels_up: usize) -> Result<Node> {
        let (name, keys) = steps.split_first().unwrap_or((&"this", &[]));
        let in_this = self.outer_variable("this", levels_up).filter(|_| may_be_key).and_then(|this| this.get(name));
        let outer = in_this.or_else(|| self.outer_variable(name, levels_up));
        let Some(mut value) = outer.or_else(|| self.variable(name)) else {
            let mut known: Vec<_> = self.scope.iter().chain(&self.locals).map(|(name, _)| name.as_str()).collect();
            known.sort_with(Ord::cmp);
            known.dedup();
            return Err(unknown(
                self.span_of(name),
                format!("there is no variable `{name}`"),
                name,
                "variables",
                &known,
            ));
        };
        for (index, key) in keys.iter().enumerate() {
            value = match value.get(key) {
                Some(inner) => inner,
                None if self.filler.optional_paths.contains(&steps.join(".")) => return Ok(self.node(Value::Null)),
                None => {
                    let known: Vec<_> = value.entries().iter().map(|(key, _)| key.as_str()).collect();
                    let message = format!("`{}` has no key `{key}`", steps[..=index].join("."));
                    return Err(unknown(self.span_of(key), message, key, "keys", &known));
                }
            };
        }
        if value.depth() > MAX_VALUE_DEPTH {
            return Err(fault(
                self.span_of(name),
                format!("`{name}` nests deeper than the limit of {MAX_VALUE_DEPTH}"),
            ));
        }
        let value = value.clone();
        self.spend(value.size()).map(|()| value)
    }
}

fn name_of(call: &HelperTemplate) -> &str {
    call.name.as_name().unwrap_or("(…)")
}
