//! The operators and functions that policies may use. Project files keep them, so none is ever removed.

use cel::common::ast::operators as op;

use super::types::Type::{self, Any, Bool, Double, Duration, Int, List, Map, Object, Text};

pub struct Signature<'a> {
    pub name: &'static str,
    /// A method's first parameter is its receiver.
    pub is_method: bool,
    pub parameters: Vec<Type<'a>>,
    pub result: Type<'a>,
}

impl Signature<'_> {
    pub fn usage(&self) -> String {
        let parameters: Vec<String> = self.parameters.iter().map(Type::to_string).collect();
        match parameters.split_first().filter(|_| self.is_method) {
            Some((receiver, rest)) => format!("`{receiver}.{}({})`", self.name, rest.join(", ")),
            None => format!("`{}({})`", self.name, parameters.join(", ")),
        }
    }
}

pub fn functions(job: Type<'_>) -> Vec<Signature<'_>> {
    let function = |name, parameter, result| Signature { name, is_method: false, parameters: vec![parameter], result };
    let method = |name, parameters, result| Signature { name, is_method: true, parameters, result };
    let mut all = vec![
        function("quantity", Text, Double),
        function("duration", Text, Duration),
        function("commaList", Text, Type::list(Text)),
        method("runsOn", vec![job, Text], Bool),
        method("split", vec![Text, Text], Type::list(Text)),
        method("substring", vec![Text, Int], Text),
        method("substring", vec![Text, Int, Int], Text),
    ];
    all.extend(["contains", "startsWith", "endsWith", "matches"].map(|name| method(name, vec![Text, Text], Bool)));
    all.extend(["trim", "lowerAscii", "upperAscii"].map(|name| method(name, vec![Text], Text)));
    for sized in [Text, Type::list(Any), Map(Box::new(Any))] {
        all.extend([function("size", sized.clone(), Int), method("size", vec![sized], Int)]);
    }
    for from in [Text, Int, Double] {
        all.extend(
            [("int", Int), ("double", Double), ("string", Text)].map(|(name, to)| function(name, from.clone(), to)),
        );
    }
    all.extend([Double, Int, Duration].map(|number| method("sum", vec![Type::list(number.clone())], number)));
    all.push(function("string", Bool, Text));
    all
}

/// The type of an operator's value, if it applies to these operands.
pub fn operator<'a>(name: &str, operands: &[Type<'a>]) -> Option<Type<'a>> {
    match (name, operands) {
        (op::LOGICAL_NOT | op::NOT_STRICTLY_FALSE, [Bool | Any]) => Some(Bool),
        (op::LOGICAL_AND | op::LOGICAL_OR, [Bool | Any, Bool | Any]) => Some(Bool),
        (op::CONDITIONAL, [Bool | Any, a, b]) => a.shared(b),
        (op::EQUALS | op::NOT_EQUALS, [a, b]) => a.can_equal(b).then_some(Bool),
        (op::LESS | op::LESS_EQUALS | op::GREATER | op::GREATER_EQUALS, [a, b]) => {
            (a.can_equal(b) && !matches!(a, List(_) | Map(_) | Object(_))).then_some(Bool)
        }
        (op::IN, [item, List(items)]) => item.can_equal(items).then_some(Bool),
        (op::IN, [Text | Any, Map(_)] | [_, Any]) => Some(Bool),
        (op::INDEX, [List(items), Int | Any]) => Some(Type::clone(items)),
        (op::INDEX, [Map(values), Text | Any]) => Some(Type::clone(values)),
        (op::INDEX, [Any, _]) => Some(Any),
        (op::NEGATE, [number @ (Int | Double | Duration | Any)]) => Some(number.clone()),
        (op::ADD, [a @ (Int | Double | Duration | Text | List(_) | Any), b])
        | (op::SUBSTRACT, [a @ (Int | Double | Duration | Any), b])
        | (op::MULTIPLY | op::DIVIDE, [a @ (Int | Double | Any), b])
        | (op::MODULO, [a @ (Int | Any), b]) => a.shared(b),
        _ => None,
    }
}

pub fn operator_advice(name: &str, operands: &[Type<'_>]) -> Option<&'static str> {
    match (name, operands) {
        (op::IN, [Text, Text]) => Some("use `contains` to find a substring, or `commaList` to find an item"),
        (op::IN | op::INDEX, [Object(_), _] | [_, Object(_)]) => {
            Some("write a field as `a.b`, and test for it with `has(a.b)`")
        }
        (op::LOGICAL_AND | op::LOGICAL_OR | op::LOGICAL_NOT, _) => {
            Some("a condition must be a `bool`: compare the value, or use `has`")
        }
        (_, [Duration, _] | [_, Duration]) => Some("put `duration(...)` around both sides"),
        (_, [Text, Int | Double] | [Int | Double, Text]) => Some("read the string with `quantity(...)` or `int(...)`"),
        (_, [Text, Bool] | [Bool, Text]) => {
            Some("labels and annotations are strings, as in `'true'`; boolean fields are not")
        }
        (_, [Int, Double] | [Double, Int]) => Some("write `2.0` for `2`, or convert with `double(...)`"),
        _ => None,
    }
}
