//! Label selectors, such as `tier in (web, db), !canary`.

use super::names;
use crate::base::sorted_map::SortedMap;

/// Requirements that must all hold. An empty selector matches everything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selector(Vec<Requirement>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Requirement {
    pub key: String,
    pub operator: Operator,
    pub values: Vec<String>,
}

/// `=` and `!=` are `In` and `NotIn` with one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
    Gt,
    Lt,
}

impl Operator {
    /// The `operator` of an item of `matchExpressions`.
    pub fn parse(name: &str) -> Result<Self, String> {
        Ok(match name {
            "In" => Self::In,
            "NotIn" => Self::NotIn,
            "Exists" => Self::Exists,
            "DoesNotExist" => Self::DoesNotExist,
            "Gt" => Self::Gt,
            "Lt" => Self::Lt,
            _ => return Err(format!("`{name}` is not `In`, `NotIn`, `Exists`, `DoesNotExist`, `Gt` or `Lt`")),
        })
    }
}

impl Requirement {
    pub fn new(key: &str, operator: Operator, values: Vec<String>) -> Result<Self, String> {
        names::qualified_name(key).map_err(|why| format!("`{key}` is not a valid label key: {why}"))?;
        let (fits, needed) = match operator {
            Operator::In | Operator::NotIn => (!values.is_empty(), "at least one value"),
            Operator::Exists | Operator::DoesNotExist => (values.is_empty(), "no values"),
            Operator::Gt | Operator::Lt => (matches!(&values[..], [one] if integer(one).is_some()), "one integer"),
        };
        if !fits {
            return Err(format!("`{operator:?}` on `{key}` takes {needed}"));
        }
        for value in &values {
            names::label_value(value).map_err(|why| format!("`{value}` is not a valid label value: {why}"))?;
        }
        Ok(Self { key: key.into(), operator, values })
    }

    /// `value` is that of the label with this key.
    pub fn admits(&self, value: Option<&String>) -> bool {
        let is_listed = || value.is_some_and(|value| self.values.contains(value));
        let numbers = || Some((integer(value?)?, integer(self.values.first()?)?));
        match self.operator {
            Operator::In => is_listed(),
            Operator::NotIn => !is_listed(),
            Operator::Exists => value.is_some(),
            Operator::DoesNotExist => value.is_none(),
            Operator::Gt => numbers().is_some_and(|(value, bound)| value > bound),
            Operator::Lt => numbers().is_some_and(|(value, bound)| value < bound),
        }
    }

    fn parse(text: &str) -> Result<Self, String> {
        let text = trim(text);
        if let Some(key) = text.strip_prefix('!') {
            return Self::new(trim(key), Operator::DoesNotExist, Vec::new());
        }
        let (key, rest) = text.split_at(text.find(|c| is_blank(c) || "=!<>".contains(c)).unwrap_or(text.len()));
        let rest = trim(rest);
        if rest.is_empty() {
            return Self::new(key, Operator::Exists, Vec::new());
        }
        use Operator::{Gt, In, Lt, NotIn};
        for (symbol, operator) in [("==", In), ("=", In), ("!=", NotIn), (">", Gt), ("<", Lt)] {
            if let Some(value) = rest.strip_prefix(symbol) {
                return Self::new(key, operator, vec![trim(value).into()]);
            }
        }
        let (word, list) = rest.strip_suffix(')').and_then(|rest| rest.split_once('(')).unwrap_or_default();
        let operator = match trim(word) {
            "in" => In,
            "notin" => NotIn,
            _ => return Err(format!("`{text}` must have a form such as `a=b`, `a!=b`, `a in (b, c)`, `a` or `!a`")),
        };
        Self::new(key, operator, list.split(',').map(|value| trim(value).into()).collect())
    }
}

impl Selector {
    /// Accepts what `labels.Parse` does.
    pub fn parse(text: &str) -> Result<Self, String> {
        if trim(text).is_empty() {
            return Ok(Self::default());
        }
        let mut in_list = false;
        let parts = text.split(|c| {
            in_list = c == '(' || (in_list && c != ')');
            c == ',' && !in_list
        });
        parts.map(Requirement::parse).collect::<Result<_, _>>().map(Self)
    }

    pub fn requirements(&self) -> &[Requirement] {
        &self.0
    }

    pub fn matches(&self, labels: &SortedMap<String>) -> bool {
        self.0.iter().all(|requirement| requirement.admits(labels.get(&requirement.key)))
    }
}

fn integer(text: &str) -> Option<i64> {
    text.parse().ok()
}

fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\r' | '\n')
}

fn trim(text: &str) -> &str {
    text.trim_matches(is_blank)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selects_as_kubernetes() {
        let labels = [("tier", "web"), ("size", "4"), ("blank", "")].map(|(k, v)| (k.into(), v.into()));
        let labels = SortedMap::from_iter(labels);
        let matches = |text| Selector::parse(text).unwrap().matches(&labels);
        for text in ["", "tier in (db, web), !canary", "tier==web,size>3", "zone!=a", "blank=", "blank in ()"] {
            assert!(matches(text), "{text}");
        }
        for text in ["zone", "tier notin(web)", "size<4", "tier>1", "tier=web,zone=a"] {
            assert!(!matches(text), "{text}");
        }
    }

    #[test]
    fn refuses_what_kubernetes_refuses() {
        for text in ["a,", "a b", "a=b c", "a in b", "a in (b", "!a=b", "a>b", "a===b", "a: b", "a In (b)"] {
            assert!(Selector::parse(text).is_err(), "{text}");
        }
    }
}
