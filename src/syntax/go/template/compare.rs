//! `eq`, `ne`, `lt`, `le`, `gt` and `ge`.

use std::cmp::Ordering;
use std::mem::discriminant;

use super::access::Argument;
use super::types::Kind;
use super::value::{Known, Value};
use super::walk::{Cause, Reach, Walk};
use crate::base::fault::Problem;
use crate::base::words::closest;

impl Walk<'_> {
    /// Whether `left` equals any of the others. Go stops at the first that it does.
    pub fn equals_any(&mut self, left: &Argument, others: &[Argument]) -> Option<bool> {
        let mut found = Some(false);
        for right in others {
            let equal = self.within(Reach::when(found.map(|found| !found)), |walk| walk.equals(left, right));
            if found != Some(true) && equal != Some(false) {
                found = equal;
            }
        }
        found
    }

    fn equals(&mut self, left: &Argument, right: &Argument) -> Option<bool> {
        let (a, b) = (&left.value, &right.value);
        self.check_enumeration(left, right);
        self.check_enumeration(right, left);
        match (a.ty.kind(), b.ty.kind()) {
            (Kind::Unknown, _) | (_, Kind::Unknown) => None,
            (Kind::Nothing, _) => is_nil(b),
            (_, Kind::Nothing) => is_nil(a),
            (one, other) if discriminant(&one) != discriminant(&other) => self.mismatch(left, right),
            (Kind::Struct, _) if !b.ty.is_comparable() => self.wrong_type(right, "something comparable").truth(),
            (Kind::Struct, _) => (a.known == Known::Zero && b.known == Known::Zero).then_some(a.ty == b.ty),
            _ => order(a, b).map(Ordering::is_eq).or(match (a.truth()?, b.truth()?) {
                (true, true) if a.ty.kind() != Kind::Bool => None,
                (one, other) => Some(one == other),
            }),
        }
    }

    pub fn ordering(&mut self, left: &Argument, right: &Argument) -> Option<Ordering> {
        let has_order =
            |side: &Argument| matches!(side.value.ty.kind(), Kind::Int | Kind::Float | Kind::Text | Kind::Unknown);
        if let Some(unordered) = [left, right].into_iter().find(|side| !has_order(side)) {
            self.wrong_type(unordered, "a number or a string");
            return None;
        }
        match (left.value.ty.kind(), right.value.ty.kind()) {
            (Kind::Unknown, _) | (_, Kind::Unknown) => None,
            (one, other) if one != other => self.mismatch(left, right),
            _ => order(&left.value, &right.value),
        }
    }

    fn mismatch<T>(&mut self, left: &Argument, right: &Argument) -> Option<T> {
        let describe = |side: &Argument| format!("`{}` (`{}`)", self.source(&side.range), side.value.ty.0);
        let message = format!("{} cannot be compared with {}", describe(left), describe(right));
        self.invalid(&right.range, message);
        None
    }

    fn check_enumeration(&mut self, subject: &Argument, constant: &Argument) {
        let Some(text) = constant.value.as_text().filter(|text| !text.is_empty()) else { return };
        let values: Vec<_> = subject.value.ty.values().collect();
        if values.is_empty() || values.iter().any(|value| value.as_bytes() == text) {
            return;
        }
        let text = String::from_utf8_lossy(text);
        let help = match closest(&text, values.iter().copied()) {
            Some(value) => format!("did you mean `{value}`?"),
            None => format!("its values are {}", values.join(", ")),
        };
        let message = format!("`{}` is never `{text}`", self.source(&subject.range));
        self.note(Cause::Pointless, Problem::new(constant.range.clone(), message).help(help));
    }
}

fn is_nil(value: &Value) -> Option<bool> {
    match value.ty.kind() {
        Kind::Nothing | Kind::Pointer(_) | Kind::List(_) | Kind::Map(_) => value.truth().map(|truth| !truth),
        _ => Some(false),
    }
}

fn order(a: &Value, b: &Value) -> Option<Ordering> {
    match a.ty.kind() {
        Kind::Int => Some(a.as_int()?.cmp(&b.as_int()?)),
        Kind::Float => a.as_float()?.partial_cmp(&b.as_float()?),
        _ => Some(a.as_text()?.cmp(b.as_text()?)),
    }
}
