//! Go's constants: numbers, characters and strings.

use super::lexer::skip_number;

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Nil,
    Bool(bool),
    Int(i64),
    /// Fits only an unsigned 64-bit integer: it parses, but cannot be used.
    Oversized,
    Float(f64),
    Complex {
        is_zero: bool,
    },
    /// Escapes can make it invalid UTF-8.
    Text(Vec<u8>),
}

pub fn number(text: &str) -> Option<Literal> {
    let (first, second) = text.split_at(text.len() - skip_number(text).len());
    if !second.is_empty() {
        let parts = [float(first)?, float(second.strip_suffix('i')?)?];
        return Some(Literal::Complex { is_zero: parts == [0.0; 2] });
    }
    if let Some(imaginary) = text.strip_suffix('i') {
        return Some(Literal::Complex { is_zero: float(imaginary)? == 0.0 });
    }
    let looks_real = text.contains(['.', 'e', 'E', 'p', 'P']);
    let Some(whole) = integer(text) else {
        return float(text).filter(|_| looks_real).map(Literal::Float);
    };
    let signed = text.starts_with(['+', '-']);
    match i64::try_from(whole) {
        // Go takes the `e` of `-0xe` for an exponent.
        Ok(whole) if signed && looks_real => Some(Literal::Float(whole as f64)),
        Ok(whole) => Some(Literal::Int(whole)),
        Err(_) => (!signed).then_some(Literal::Oversized),
    }
}

/// The sign, the radix that a `0x`, `0o` or `0b` gives, and the rest without underscores, which must part digits.
fn split_number(text: &str) -> Option<(i8, Option<u32>, String)> {
    let sign = if text.starts_with('-') { -1 } else { 1 };
    let text = text.strip_prefix(['+', '-']).unwrap_or(text).to_ascii_lowercase();
    let prefixed = [("0x", 16), ("0o", 8), ("0b", 2)]
        .into_iter()
        .find_map(|(prefix, radix)| Some((Some(radix), text.strip_prefix(prefix)?)));
    let (radix, digits) = prefixed.unwrap_or((None, &text));
    let is_digit = |c: char| c.is_digit(radix.unwrap_or(10).max(10));
    let well_separated = digits.match_indices('_').all(|(at, _)| {
        (digits[..at].ends_with(is_digit) || (at == 0 && radix.is_some())) && digits[at + 1..].starts_with(is_digit)
    });
    well_separated.then(|| (sign, radix, digits.replace('_', "")))
}

fn integer(text: &str) -> Option<i128> {
    let (sign, radix, digits) = split_number(text)?;
    let radix = radix.unwrap_or(if digits.starts_with('0') { 8 } else { 10 });
    Some(i128::from(sign) * i128::from(u64::from_str_radix(&digits, radix).ok()?))
}

fn float(text: &str) -> Option<f64> {
    let (sign, radix, digits) = split_number(text)?;
    let magnitude = match radix {
        None => digits.parse().ok()?,
        Some(16) => hexadecimal_float(&digits)?,
        Some(_) => return None,
    };
    Some(f64::from(sign) * magnitude).filter(|value| value.is_finite())
}

fn hexadecimal_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once('p')?;
    let fraction_bits = mantissa.split_once('.').map_or(0, |(_, fraction)| 4 * fraction.len());
    let whole =
        mantissa.chars().filter_map(|c| c.to_digit(16)).map(f64::from).reduce(|sum, digit| sum * 16.0 + digit)?;
    let scale = (exponent.parse::<f64>().ok()? - fraction_bits as f64).exp2();
    Some(if whole == 0.0 { 0.0 } else { whole * scale })
}

/// A character, string or raw string, with its quotes.
pub fn quoted(text: &str) -> Option<Literal> {
    let quote = text.chars().next()?;
    let mut rest = text.strip_prefix(quote)?.strip_suffix(quote)?;
    match quote {
        '`' => Some(Literal::Text(rest.replace('\r', "").into_bytes())),
        '\'' => {
            let code = match unit(&mut rest, quote)? {
                Unit::Byte(byte) => byte.into(),
                Unit::Character(character) => u32::from(character),
            };
            rest.is_empty().then_some(Literal::Int(code.into()))
        }
        _ => {
            let mut bytes = Vec::new();
            while !rest.is_empty() {
                match unit(&mut rest, quote)? {
                    Unit::Byte(byte) => bytes.push(byte),
                    Unit::Character(character) => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
                }
            }
            Some(Literal::Text(bytes))
        }
    }
}

enum Unit {
    Byte(u8),
    Character(char),
}

/// Takes one character or escape off `rest`.
fn unit(rest: &mut &str, quote: char) -> Option<Unit> {
    let Some(escape) = rest.strip_prefix('\\') else {
        let character = rest.chars().next()?;
        *rest = &rest[character.len_utf8()..];
        return Some(Unit::Character(character));
    };
    let letter = escape.chars().next()?;
    let (digits, radix) = match letter {
        'x' => (1..3, 16),
        'u' => (1..5, 16),
        'U' => (1..9, 16),
        '0'..='7' => (0..3, 8),
        _ => {
            *rest = escape.get(1..)?;
            let control = "abtnvfr".find(letter).map(|position| 7 + position as u8);
            return control.or((letter == '\\' || letter == quote).then_some(letter as u8)).map(Unit::Byte);
        }
    };
    *rest = escape.get(digits.end..)?;
    let code = u32::from_str_radix(escape.get(digits).filter(|digits| !digits.starts_with('+'))?, radix).ok()?;
    match letter {
        'u' | 'U' => char::from_u32(code).map(Unit::Character),
        _ => u8::try_from(code).ok().map(Unit::Byte),
    }
}
