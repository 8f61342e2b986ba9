//! The functions that templates can call.

use std::cmp::Ordering;
use std::ops::{Range, RangeInclusive};

use super::access::{Argument, Inputs};
use super::types::{Kind, Type};
use super::value::{Known, Value};
use super::walk::{Cause, Reach, Walk};
use crate::base::fault::Problem;

/// Of a longer string that a template builds, only that it is not empty is kept.
const MAX_TEXT: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    And,
    Or,
    Not,
    Equal,
    Unequal,
    /// True when the ordering is, or is not, this one.
    Order(Ordering, bool),
    Len,
    Index,
    Slice,
    Call,
    Print,
    Printf,
    Println,
    Escape,
    Replace,
}

impl Function {
    pub const ALL: [(&str, Self); 20] = [
        ("and", Self::And),
        ("or", Self::Or),
        ("not", Self::Not),
        ("eq", Self::Equal),
        ("ne", Self::Unequal),
        ("lt", Self::Order(Ordering::Less, true)),
        ("le", Self::Order(Ordering::Greater, false)),
        ("gt", Self::Order(Ordering::Greater, true)),
        ("ge", Self::Order(Ordering::Less, false)),
        ("len", Self::Len),
        ("index", Self::Index),
        ("slice", Self::Slice),
        ("call", Self::Call),
        ("print", Self::Print),
        ("printf", Self::Printf),
        ("println", Self::Println),
        ("html", Self::Escape),
        ("js", Self::Escape),
        ("urlquery", Self::Escape),
        ("replace", Self::Replace),
    ];

    fn arity(self) -> RangeInclusive<usize> {
        match self {
            Self::Print | Self::Println | Self::Escape => 0..=usize::MAX,
            Self::And | Self::Or | Self::Index | Self::Call | Self::Printf => 1..=usize::MAX,
            Self::Not | Self::Len => 1..=1,
            Self::Slice => 1..=4,
            Self::Equal => 2..=usize::MAX,
            Self::Unequal | Self::Order(..) => 2..=2,
            Self::Replace => 3..=3,
        }
    }
}

impl<'w> Walk<'w> {
    pub fn call_function(&mut self, function: Function, name: &Range<usize>, inputs: Inputs<'w>, dot: &Value) -> Value {
        if !self.has_count(name, &inputs, function.arity()) {
            return Value::unknown();
        }
        if let Function::And | Function::Or = function {
            return self.first_with_truth(function == Function::Or, inputs, dot);
        }
        let arguments = self.arguments(inputs, dot);
        match (function, arguments.as_slice()) {
            (Function::Not, [only]) => Value::bool(only.value.truth().map(|truth| !truth)),
            (Function::Equal, [left, others @ ..]) => Value::bool(self.equals_any(left, others)),
            (Function::Unequal, [left, other @ ..]) => Value::bool(self.equals_any(left, other).map(|equal| !equal)),
            (Function::Order(ordering, is), [left, right]) => {
                Value::bool(self.ordering(left, right).map(|found| (found == ordering) == is))
            }
            (Function::Len, [whole]) => Value::int(self.container(whole).length().map(|length| length as i64)),
            (Function::Index, [whole, keys @ ..]) => self.index(whole, keys),
            (Function::Slice, [whole, bounds @ ..]) => self.slice(whole, bounds),
            (Function::Call, [callee, ..]) if callee.value.ty != Type::UNKNOWN => self.wrong_type(callee, "a function"),
            (Function::Print, all) => Value::new(Type::STRING, print(all)),
            (Function::Println, _) => Value::new(Type::STRING, Known::Set),
            (Function::Printf, [format, values @ ..]) => Value::new(Type::STRING, self.printf(format, values)),
            (Function::Escape, all) => Value::new(Type::STRING, escaped(print(all))),
            (Function::Replace, all) => {
                all.iter().for_each(|argument| self.pass(argument, Type::STRING));
                Value::of(Type::STRING)
            }
            _ => Value::unknown(),
        }
    }

    /// `or` gives its first true argument and `and` its first false one, without evaluating the rest.
    fn first_with_truth(&mut self, wanted: bool, inputs: Inputs<'w>, dot: &Value) -> Value {
        let mut remaining = Reach::Always;
        let mut values = Vec::new();
        for operand in inputs.written {
            let declared = self.variables.len();
            let value = self.within(remaining, |walk| walk.argument(operand, dot)).value;
            if remaining == Reach::Never {
                self.variables.truncate(declared);
            }
            remaining = remaining.min(Reach::when(value.truth().map(|truth| truth != wanted)));
            values.push(value);
        }
        values.extend(inputs.piped.map(|piped| piped.value));
        let Some((last, before)) = values.split_last() else { return Value::unknown() };
        let type_varies = values.iter().any(|value| value.ty != last.ty || value.type_varies);
        match before.iter().find(|value| value.truth() != Some(!wanted)) {
            None => Value { type_varies, ..last.clone() },
            Some(value) if value.truth().is_some() => Value { type_varies, ..value.clone() },
            Some(_) if type_varies => Value::unknown(),
            Some(_) => Value { addressable: true, ..Value::of(last.ty) },
        }
    }

    /// The string, list or map that an argument is or points to.
    fn container(&mut self, whole: &Argument) -> Value {
        let target = whole.value.target();
        match target.ty.kind() {
            Kind::Text | Kind::List(_) | Kind::Map(_) | Kind::Unknown if whole.value.is_nil_pointer() => {
                self.absent(&whole.value, &whole.range, "is nil")
            }
            Kind::Text | Kind::List(_) | Kind::Map(_) | Kind::Unknown => target,
            _ => self.wrong_type(whole, "a list, a map or a string"),
        }
    }

    fn index(&mut self, whole: &Argument, keys: &[Argument]) -> Value {
        let Some((key, deeper)) = keys.split_first() else {
            return if whole.value.ty == Type::NOTHING { self.container(whole) } else { whole.value.clone() };
        };
        let container = self.container(whole);
        let range = whole.range.start.min(key.range.start)..whole.range.end.max(key.range.end);
        let element = match container.ty.kind() {
            Kind::Map(_) if ![Type::STRING, Type::UNKNOWN].contains(&key.value.ty) => {
                self.wrong_type(key, "a `string`")
            }
            Kind::Map(element) if container.length() == Some(0) => container.part(element, Known::Zero),
            Kind::Map(element) => container.part(element, Known::Nothing),
            Kind::List(element) => {
                self.position(&container, key, &range, 1);
                Value { addressable: true, ..container.part(element, Known::Nothing) }
            }
            Kind::Text => {
                let byte = self.position(&container, key, &range, 1).and_then(|at| container.as_text()?.get(at));
                container.part(Type("uint8"), Value::int(byte.map(|byte| i64::from(*byte))).known)
            }
            _ => return Value::unknown(),
        };
        self.index(&Argument::computed(element, range), deeper)
    }

    /// An index into `container` that must leave room for `width` elements.
    fn position(&mut self, container: &Value, index: &Argument, range: &Range<usize>, width: usize) -> Option<usize> {
        if !matches!(index.value.ty.kind(), Kind::Int | Kind::Unknown) {
            self.wrong_type(index, "an integer");
        }
        let Ok(position) = usize::try_from(index.value.as_int()?) else {
            self.invalid(&index.range, "an index cannot be negative".into());
            return None;
        };
        match container.length() {
            Some(0) if position + width > 0 => self.absent(container, range, "is empty"),
            Some(length) if position + width > length => {
                self.absent(container, range, &format!("has a length of {length}"))
            }
            _ => return Some(position),
        };
        None
    }

    fn slice(&mut self, whole: &Argument, bounds: &[Argument]) -> Value {
        let container = self.container(whole);
        match container.ty.kind() {
            Kind::Unknown => return container,
            Kind::Map(_) => return self.wrong_type(whole, "a list or a string"),
            Kind::Text if bounds.len() == 3 => return self.wrong_type(whole, "a list, for three bounds,"),
            _ => {}
        }
        let mut limits = vec![Some(0), container.length()];
        limits.resize(bounds.len().max(2), None);
        for (limit, bound) in limits.iter_mut().zip(bounds) {
            *limit = self.position(&container, bound, &bound.range, 0);
        }
        if let Some(last) = bounds.last().filter(|_| !limits.iter().flatten().is_sorted()) {
            return self.invalid(&last.range, "the bounds of the slice are out of order".into());
        }
        let known = match (&limits[..], container.as_text()) {
            ([Some(from), Some(to), ..], Some(text)) => text.get(*from..*to).map(Known::text).unwrap_or_default(),
            ([Some(from), Some(to), ..], None) if container.ty.kind() != Kind::Text => Known::Length(to - from),
            _ => Known::Nothing,
        };
        container.part(container.ty, known)
    }

    fn printf(&mut self, format: &Argument, values: &[Argument]) -> Known {
        self.pass(format, Type::STRING);
        let Some(text) = format.value.as_text().and_then(|text| str::from_utf8(text).ok()) else {
            return Known::Nothing;
        };
        let (mut pieces, mut verbs, mut rest) = (Vec::new(), 0, text);
        while let Some((before, after)) = rest.split_once('%') {
            let unflagged = after.trim_start_matches(|c: char| c.is_ascii_digit() || "+-# .".contains(c));
            // `*` and `[n]` break the pairing of verbs and values.
            let Some(verb) = unflagged.chars().next().filter(|verb| !"*[".contains(*verb)) else {
                return Known::Nothing;
            };
            let value = values.get(verbs).map(|argument| &argument.value).filter(|_| unflagged.len() == after.len());
            pieces.push(Known::text(before));
            pieces.push(match (verb, value) {
                ('%', _) => Known::text("%"),
                ('v', Some(value)) => printed(value),
                ('s', Some(value)) if value.ty.kind() == Kind::Text => printed(value),
                ('d', Some(value)) if value.ty == Type::INT => printed(value),
                (_, Some(value)) if !"sxX".contains(verb) && value.ty != Type::UNKNOWN => Known::Set,
                _ => Known::Nothing,
            });
            verbs += usize::from(verb != '%');
            rest = &unflagged[verb.len_utf8()..];
        }
        if verbs != values.len() {
            let message = format!("the format expects {verbs} values but gets {}, so it prints `%!`", values.len());
            self.note(Cause::Pointless, Problem::new(format.range.clone(), message));
            return Known::Set;
        }
        pieces.push(Known::text(rest));
        joined(&pieces)
    }
}

fn printed(value: &Value) -> Known {
    match (value.ty.kind(), value.as_text(), value.as_int(), value.truth()) {
        (Kind::Text, Some(text), ..) => Known::text(text),
        (Kind::Text, ..) => value.known.clone(),
        (_, _, Some(number), _) if value.ty == Type::INT => Known::text(number.to_string()),
        (Kind::Bool, .., Some(truth)) => Known::text(truth.to_string()),
        (Kind::Unknown, ..) | (Kind::Pointer(Type::STRING), .., Some(true) | None) => Known::Nothing,
        _ => Known::Set,
    }
}

fn print(arguments: &[Argument]) -> Known {
    let is_text = |argument: &Argument| matches!(argument.value.ty.kind(), Kind::Text | Kind::Unknown);
    let mut pieces = Vec::new();
    let mut after_text = true;
    for argument in arguments {
        if !after_text && !is_text(argument) {
            pieces.push(Known::text(" "));
        }
        pieces.push(printed(&argument.value));
        after_text = is_text(argument);
    }
    joined(&pieces)
}

fn joined(pieces: &[Known]) -> Known {
    let texts = pieces.iter().map(|piece| if let Known::Text(text) = piece { Some(&text[..]) } else { None });
    match texts.collect::<Option<Vec<_>>>().map(|texts| texts.concat()) {
        Some(text) if text.len() <= MAX_TEXT => Known::text(text),
        _ if pieces.iter().any(|piece| *piece != Known::Nothing && *piece != Known::text("")) => Known::Set,
        _ => Known::Nothing,
    }
}

fn escaped(known: Known) -> Known {
    match known {
        Known::Text(text) if !text.iter().all(u8::is_ascii_alphanumeric) => Known::Set,
        plain => plain,
    }
}
