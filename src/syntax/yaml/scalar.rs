//! What the text of a plain scalar means in Prow's dialect of YAML 1.1.

use serde_json::Number;

use super::tree::Kind;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Null,
    Bool(bool),
    Int(i128),
    Float(f64),
    String,
}

#[inline(always)]
pub fn resolve(text: &str) -> Scalar {
    match text.as_bytes().first() {
        None => Scalar::Null,
        // A flag.
        Some(b'-') if text.as_bytes().get(1) == Some(&b'-') => Scalar::String,
        Some(b'0'..=b'9' | b'+' | b'-' | b'.') => number(text).unwrap_or(Scalar::String),
        Some(b'y' | b'Y' | b't' | b'T' | b'o' | b'O' | b'n' | b'N' | b'f' | b'F' | b'~') if text.len() <= 5 => {
            word(text)
        }
        Some(_) => Scalar::String,
    }
}

fn word(text: &str) -> Scalar {
    match text {
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => Scalar::Bool(true),
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => Scalar::Bool(false),
        "~" | "null" | "Null" | "NULL" => Scalar::Null,
        _ => Scalar::String,
    }
}

fn number(text: &str) -> Option<Scalar> {
    match text {
        ".nan" | ".NaN" | ".NAN" => return Some(Scalar::Float(f64::NAN)),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => return Some(Scalar::Float(f64::INFINITY)),
        "-.inf" | "-.Inf" | "-.INF" => return Some(Scalar::Float(f64::NEG_INFINITY)),
        _ => {}
    }
    if !text
        .bytes()
        .all(|byte| byte.is_ascii_hexdigit() || matches!(byte, b'+' | b'-' | b'.' | b'_' | b'x' | b'X' | b'o' | b'O'))
    {
        return None;
    }
    if !text.contains('_') {
        return bare_number(text);
    }
    // After a leading point, and only there, an underscore must be between digits.
    let separates_digits = |(at, _): (usize, &str)| {
        text[..at].ends_with(|c: char| c.is_ascii_digit()) && text[at + 1..].starts_with(|c: char| c.is_ascii_digit())
    };
    if text.starts_with('.') && !text.match_indices('_').all(separates_digits) {
        return None;
    }
    bare_number(&text.replace('_', ""))
}

fn bare_number(text: &str) -> Option<Scalar> {
    integer(text).map(Scalar::Int).or_else(|| text.parse().ok().filter(|it: &f64| it.is_finite()).map(Scalar::Float))
}

fn integer(text: &str) -> Option<i128> {
    if let Some(signed) = text.strip_prefix("0b").filter(|rest| rest.starts_with(['+', '-'])) {
        return i64::from_str_radix(signed, 2).ok().map(i128::from);
    }
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    if digits.starts_with('+') {
        return None;
    }
    let size = i128::from(u64::from_str_radix(digits, radix).ok()?);
    let value = if text.starts_with('-') { -size } else { size };
    (unsigned.len() == text.len() || i64::try_from(value).is_ok()).then_some(value)
}

impl Scalar {
    #[inline]
    pub fn kind(self) -> Kind {
        match self {
            Self::Null => Kind::Null,
            Self::Bool(_) => Kind::Bool,
            Self::Int(_) => Kind::Int,
            Self::Float(_) => Kind::Float,
            Self::String => Kind::String,
        }
    }

    pub fn into_float(self) -> Self {
        match self {
            Self::Int(value) => Self::Float(value as f64),
            other => other,
        }
    }

    #[inline]
    pub fn is_non_finite(self) -> bool {
        matches!(self, Self::Float(value) if !value.is_finite())
    }

    /// Prow goes through JSON, where a whole float is written as an integer.
    pub fn whole(self) -> Option<i128> {
        match self {
            Self::Int(value) => Some(value),
            Self::Float(value) if value.fract() == 0.0 && value.abs() < 1e21 => value.to_string().parse().ok(),
            _ => None,
        }
    }

    pub fn to_json(self) -> Option<Number> {
        self.whole().and_then(Number::from_i128).or_else(|| match self {
            Self::Float(value) => Number::from_f64(value),
            _ => None,
        })
    }

    /// A number as Go writes it in JSON.
    pub fn json_text(self) -> Option<String> {
        match self {
            Self::Int(value) => Some(value.to_string()),
            Self::Float(value) if value == 0.0 || (1e-6..1e21).contains(&value.abs()) => Some(value.to_string()),
            Self::Float(value) if value.abs() < 1.0 => Some(format!("{value:e}")),
            Self::Float(value) if value.is_finite() => Some(format!("{value:e}").replace('e', "e+")),
            _ => None,
        }
    }

    /// The string that Prow makes of a number or boolean.
    pub fn coerced(self) -> Option<String> {
        match self {
            Self::Bool(value) => Some(value.to_string()),
            Self::Int(value) => Some(value.to_string()),
            Self::Float(value) => Some(short_float(value as f32)),
            Self::Null | Self::String => None,
        }
    }

    /// The same for a key, where Prow takes fewer integers and spells infinity as YAML does.
    pub fn coerced_key(self) -> Option<String> {
        if matches!(self, Self::Int(value) if i64::try_from(value).is_err()) {
            return None;
        }
        self.coerced().map(|text| match text.as_str() {
            "+Inf" => ".inf".into(),
            "-Inf" => "-.inf".into(),
            "NaN" => ".nan".into(),
            _ => text,
        })
    }
}

/// Go's `%g`.
fn short_float(value: f32) -> String {
    if value.is_infinite() {
        return if value > 0.0 { "+Inf" } else { "-Inf" }.into();
    }
    let scientific = format!("{value:e}");
    match scientific.split_once('e').map(|(digits, exponent)| (digits, exponent.parse::<i32>())) {
        Some((digits, Ok(exponent))) if !(-4..6).contains(&exponent) => format!("{digits}e{exponent:+03}"),
        _ => value.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_booleans_are_coerced_to_their_canonical_text() {
        let pairs = "yes=true N=false 0755=493 0o17=15 0X1f=31 0b11=3 -0b11=-3 1__0=10 +4=4 089=89 1.20=1.2 .5=0.5 1.=1 \
                     1000000.0=1e+06 100000.0=100000 3.14159265358979=3.1415927 1234e56=+Inf 0.00001=1e-05 .nan=NaN \
                     1_0.5=10.5 18446744073709551615=18446744073709551615 18446744073709551616=1.8446744e+19";
        for (written, canonical) in pairs.split_whitespace().filter_map(|pair| pair.split_once('=')) {
            assert_eq!(resolve(written).coerced().as_deref(), Some(canonical), "{written}");
        }
    }

    #[test]
    fn lookalikes_are_strings() {
        for text in "tRue 1:30 1.2.3 1e999 0x 0x+1 _1 inf +inf = 2024-01-02 . - + ._5 1e --1 1f".split(' ') {
            assert_eq!(resolve(text), Scalar::String, "{text}");
        }
    }
}
