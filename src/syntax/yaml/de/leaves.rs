//! Reads scalars. A bad one is reported, and gives its type's zero value.

use std::borrow::Cow;

use k8s_openapi::jiff;

use super::error::{BOOLEAN, INTEGER, NUMBER, STRING};
use super::value::Value;
use crate::syntax::go::duration::Duration;
use crate::syntax::kube::quantity::Quantity;
use crate::syntax::yaml::scalar::Scalar;
use crate::syntax::yaml::tree::Kind;

const DURATION: &str = "a duration with a unit, such as `90s` or `1h30m`";
const ZERO_TIME: &str = "0001-01-01T00:00:00Z";

impl<'a> Value<'_, 'a> {
    pub fn boolean(self) -> bool {
        self.read(|value| {
            if value.kind() != Kind::Bool {
                value.mismatch(BOOLEAN);
            }
            value.scalar() == Scalar::Bool(true)
        })
    }

    pub fn integer(self, min: i128, max: i128) -> i128 {
        self.read(|value| {
            match value.scalar().whole() {
                Some(whole) if (min..=max).contains(&whole) => return whole,
                Some(_) => value.mismatch(&format!("from {min} to {max}")),
                None => value.mismatch(INTEGER),
            }
            0
        })
    }

    pub fn float(self) -> f64 {
        self.read(|value| {
            match value.scalar().into_float() {
                Scalar::Float(number) if number.is_finite() => return number,
                Scalar::Float(_) => value.run.refuse_non_finite(value.node),
                _ => value.mismatch(NUMBER),
            }
            0.0
        })
    }

    #[inline]
    pub fn string(self) -> Cow<'a, str> {
        if self.earlier.is_empty() && self.kind() == Kind::String { self.text().into() } else { self.any_string() }
    }

    fn any_string(self) -> Cow<'a, str> {
        self.read(|value| {
            if value.kind() == Kind::String {
                return value.text().into();
            }
            let Some(coerced) = value.scalar().coerced().filter(|_| value.mode.coerces) else {
                value.mismatch(STRING);
                return "".into();
            };
            value.run.report_coercion(value.node, &coerced);
            coerced.into()
        })
    }

    /// In canonical form.
    pub fn quantity(self) -> String {
        self.read(|value| {
            // Prow trims the JSON text, in which control characters are escaped.
            let trimmed = value.text().trim_matches(|c: char| c.is_whitespace() && !c.is_control());
            let number = value.scalar().json_text();
            match number.as_deref().or((value.kind() == Kind::String).then_some(trimmed)).map(Quantity::parse) {
                Some(Ok(quantity)) => return quantity.to_string(),
                Some(Err(reason)) => {
                    value.run.invalid(value.node, "is not a valid quantity", &reason, &Quantity::meant_by(trimmed))
                }
                None => value.mismatch("a quantity, such as `500m` or `4Gi`"),
            }
            "0".into()
        })
    }

    /// Kubernetes' duration, in nanoseconds.
    pub fn duration(self) -> i64 {
        self.read(|value| value.duration_from_text())
    }

    /// Prow's own duration, which may also be a number of nanoseconds.
    pub fn prow_duration(self) -> i64 {
        self.read(|value| match value.scalar() {
            Scalar::Null => 0,
            other => other.whole().and_then(|it| it.try_into().ok()).unwrap_or_else(|| value.duration_from_text()),
        })
    }

    fn duration_from_text(&mut self) -> i64 {
        match (self.kind() == Kind::String).then(|| Duration::parse(self.text())) {
            Some(Ok(duration)) => return duration.0,
            Some(Err(reason)) => self.run.invalid(
                self.node,
                "is not a valid duration",
                &reason,
                Duration::meant_by(self.text()).as_slice(),
            ),
            None if self.mode.is_blank => {}
            None => self.run.mismatch(self.node, DURATION),
        }
        0
    }

    pub fn time(self) -> String {
        self.read(|value| {
            if value.kind() == Kind::String && is_rfc_3339(value.text()) {
                return value.text().into();
            }
            value.mismatch("a time such as `2030-01-31T09:00:00Z`");
            ZERO_TIME.into()
        })
    }
}

fn is_rfc_3339(text: &str) -> bool {
    let shape: String = text.chars().map(|c| if c.is_ascii_digit() { '0' } else { c }).collect();
    let Some(rest) = shape.strip_prefix("0000-00-00T00:00:00") else { return false };
    let fraction = rest.strip_prefix(".0").or_else(|| rest.strip_prefix(",0"));
    let zone = fraction.map_or(rest, |digits| digits.trim_start_matches('0'));
    matches!(zone, "Z" | "+00:00" | "-00:00") && &text[17..19] != "60" && text.parse::<jiff::Timestamp>().is_ok()
}
