//! Resource quantities, such as `500m` and `1.5Gi`.

use std::cmp::Ordering;
use std::fmt;
use std::iter::Sum;
use std::ops::{Add, Mul};

const NANOS_PER_UNIT: i128 = 1_000_000_000;
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// An amount of a resource, exact to a billionth. Amounts beyond 10^29 saturate.
#[derive(Clone, Copy, Default)]
pub struct Quantity {
    nanos: i128,
    notation: Notation,
    spelling: Spelling,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Notation {
    #[default]
    Decimal,
    Binary,
    Exponent,
}

/// The text as written, kept where Kubernetes would print it back unchanged.
#[derive(Clone, Copy, Default)]
struct Spelling {
    bytes: [u8; 30],
    len: u8,
}

impl Spelling {
    fn new(text: &str) -> Option<Self> {
        let mut spelling = Self { len: text.len().try_into().ok()?, ..Self::default() };
        spelling.bytes.get_mut(..text.len())?.copy_from_slice(text.as_bytes());
        Some(spelling)
    }

    fn text(&self) -> Option<&str> {
        str::from_utf8(self.bytes.get(..self.len.into())?).ok().filter(|text| !text.is_empty())
    }
}

/// The parts of a quantity's text, without its sign.
struct Written<'a> {
    whole: &'a str,
    fraction: &'a str,
    notation: Notation,
    /// A power of two in binary notation, else of ten.
    power: i64,
}

impl<'a> Written<'a> {
    fn read(text: &'a str) -> Result<Self, String> {
        let split_digits = |text: &'a str| text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
        let (whole, rest) = split_digits(text);
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        let among = |suffixes: &[&str]| {
            suffixes.iter().position(|known| known.bytes().eq(suffix.bytes())).map(|index| index as i64)
        };
        let (notation, power) = if let Some(index) = among(&DECIMAL_SUFFIXES) {
            (Notation::Decimal, index * 3 - 9)
        } else if let Some(index) = among(&BINARY_SUFFIXES) {
            (Notation::Binary, index * 10)
        } else if let Some(power) = suffix.strip_prefix(['e', 'E']).and_then(|power| power.parse::<i64>().ok()) {
            (Notation::Exponent, (power as i32).into())
        } else if whole.is_empty() && fraction.is_empty() {
            return Err(NO_NUMBER.into());
        } else {
            return Err(format!(
                "`{suffix}` is not a valid suffix: use `m`, `k`, `M`, `G`, `T`, `Ki`, `Mi`, `Gi` or `Ti`"
            ));
        };
        Ok(Self { whole, fraction, notation, power })
    }

    fn digits(&self) -> impl DoubleEndedIterator<Item = u8> {
        self.whole.bytes().chain(self.fraction.bytes()).map(|digit| digit - b'0')
    }

    /// The amount, rounded up to a billionth.
    fn nanos(&self) -> i128 {
        let (factor, tens) = if self.notation == Notation::Binary { (1 << self.power, 0) } else { (1, self.power) };
        let last_place = tens + 9 - self.fraction.len() as i64;
        // Nearly all amounts are a few digits, which cannot overflow.
        if self.fraction.is_empty() && self.whole.len() <= 9 && (0..=18).contains(&last_place) && factor <= 1 << 40 {
            let count = self.digits().fold(0, |count, digit| count * 10 + i64::from(digit));
            return i128::from(count) * factor * i128::from(10_i64.pow(last_place as u32));
        }
        let (mut nanos, mut carry, mut inexact) = (0_i128, 0_i128, false);
        let scaled = |value: i128, place: i64| value.saturating_mul(10_i128.saturating_pow(place.min(40) as u32));
        for (place, digit) in (last_place..).zip(self.digits().rev()) {
            carry += i128::from(digit) * factor;
            if place < 0 {
                inexact |= carry % 10 != 0;
                carry /= 10;
            } else {
                nanos = nanos.saturating_add(scaled(std::mem::take(&mut carry), place));
            }
        }
        nanos.saturating_add(carry).saturating_add(inexact.into())
    }

    /// Whether Kubernetes reads it into 64 bits, the only way that it takes a missing number or keeps the text.
    fn is_small(&self) -> bool {
        let whole = self.whole.trim_start_matches('0').len().max(1) as i64;
        let fraction = self.fraction.len() as i64;
        match self.notation {
            Notation::Binary => fraction == 0 && whole + self.power * 3 / 10 <= 14,
            _ => whole + fraction <= 18 && self.power - fraction >= -9,
        }
    }

    /// Kubernetes' own guess, which also passes `+5` and `1.500`.
    fn looks_canonical(&self) -> bool {
        if self.notation == Notation::Binary {
            return self.whole.parse::<u64>().is_ok_and(|count| count % 8 != 0);
        }
        (self.power - self.fraction.len() as i64) % 3 == 0
            && self.whole.bytes().any(|digit| digit != b'0')
            && self.digits().rev().take(3).any(|digit| digit != 0)
    }
}

const NO_NUMBER: &str = "it must be a number with an optional suffix, such as `500m` or `4Gi`";

impl Quantity {
    /// What an invalid amount such as `4 GiB` may mean. People write `GB` for both `Gi` and `G`.
    pub fn meant_by(text: &str) -> Vec<String> {
        let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(0));
        let is_valid = |amount: &String| !number.is_empty() && Self::parse(amount).is_ok();
        let units = match unit.trim().to_uppercase().trim_end_matches('B') {
            _ if is_valid(&format!("{number}{}", unit.trim())) => vec![unit.trim().to_owned()],
            binary @ ("KI" | "MI" | "GI" | "TI") => vec![binary.replace('I', "i")],
            decimal @ ("K" | "M" | "G" | "T") => vec![format!("{decimal}i"), decimal.replace('K', "k")],
            _ => Vec::new(),
        };
        units.iter().map(|unit| format!("{number}{unit}")).filter(is_valid).collect()
    }

    /// Accepts what Kubernetes accepts in a manifest.
    pub fn parse(text: &str) -> Result<Self, String> {
        // Tabs and line breaks reach Kubernetes as JSON escapes, so they are not trimmed.
        let text = text.trim_matches(|c: char| c.is_whitespace() && c >= ' ' && !matches!(c, '\u{2028}' | '\u{2029}'));
        let written = Written::read(text.strip_prefix(['-', '+']).unwrap_or(text))?;
        let small = written.is_small();
        if text.is_empty() || (!small && written.digits().next().is_none()) {
            return Err(NO_NUMBER.into());
        }
        let (mut nanos, mut notation) = (written.nanos(), written.notation);
        if notation == Notation::Binary {
            nanos = nanos.min(i128::from(i64::MAX) * NANOS_PER_UNIT);
            if (1..NANOS_PER_UNIT).contains(&nanos) {
                notation = Notation::Decimal;
            }
        }
        let keeps_text = (small && written.looks_canonical()) || nanos == i128::MAX;
        let spelling = Spelling::new(text).filter(|_| keeps_text).unwrap_or_default();
        Ok(Self { nanos: if text.starts_with('-') { -nanos } else { nanos }, notation, spelling })
    }

    /// Thousandths, rounded away from zero.
    pub fn millis(&self) -> i128 {
        self.nanos / 1_000_000 + (self.nanos % 1_000_000).signum()
    }

    pub fn as_f64(&self) -> f64 {
        (self.nanos / NANOS_PER_UNIT) as f64 + (self.nanos % NANOS_PER_UNIT) as f64 / 1e9
    }

    /// Billionths.
    pub fn nanos(&self) -> i128 {
        self.nanos
    }

    pub fn is_zero(&self) -> bool {
        self.nanos == 0
    }
}

/// Divides by `base` as often as that is exact, and says how often.
fn factor_out(mut value: i128, base: i128) -> (i128, usize) {
    let mut times = 0;
    while value != 0 && value % base == 0 {
        value /= base;
        times += 1;
    }
    (value, times)
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(text) = self.spelling.text() {
            return f.write_str(text);
        }
        if self.is_zero() {
            return f.write_str("0");
        }
        let units = self.nanos / NANOS_PER_UNIT;
        if self.notation == Notation::Binary && units.abs() >= 1024 && self.nanos % NANOS_PER_UNIT == 0 {
            let (number, step) = factor_out(units, 1024);
            return write!(f, "{number}{}", BINARY_SUFFIXES.get(step).unwrap_or(&""));
        }
        let (number, step) = factor_out(self.nanos, 1000);
        match step as i32 * 3 - 9 {
            power if power != 0 && self.notation == Notation::Exponent => write!(f, "{number}e{power}"),
            _ => write!(f, "{number}{}", DECIMAL_SUFFIXES.get(step).unwrap_or(&"")),
        }
    }
}

impl fmt::Debug for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.nanos == other.nanos
    }
}

impl Eq for Quantity {}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Quantity {
    fn cmp(&self, other: &Self) -> Ordering {
        self.nanos.cmp(&other.nanos)
    }
}

impl Add for Quantity {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let notation = if self.is_zero() { other.notation } else { self.notation };
        Self { nanos: self.nanos.saturating_add(other.nanos), notation, ..Self::default() }
    }
}

impl Sum for Quantity {
    fn sum<I: Iterator<Item = Self>>(quantities: I) -> Self {
        quantities.fold(Self::default(), Add::add)
    }
}

impl Mul<i64> for Quantity {
    type Output = Self;

    fn mul(self, times: i64) -> Self {
        Self { nanos: self.nanos.saturating_mul(times.into()), notation: self.notation, ..Self::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn quantity(text: &str) -> Quantity {
        Quantity::parse(text).unwrap()
    }

    #[test]
    fn prints_as_kubernetes_does() {
        for (text, printed) in [
            ("1000m", "1"),
            ("0.5", "500m"),
            ("1.5Gi", "1536Mi"),
            ("1.2Gi", "1288490188800m"),
            ("1024Mi", "1Gi"),
            ("1e3", "1e3"),
            ("1e4", "10e3"),
            ("+5", "+5"),
            ("1.500", "1.500"),
            (" 1Gi ", "1Gi"),
            ("Gi", "0"),
            ("0.1n", "1n"),
            ("9Ei", "9223372036854775807"),
        ] {
            assert_eq!(quantity(text).to_string(), printed, "{text}");
        }
    }

    #[test]
    fn refuses_what_kubernetes_refuses() {
        for text in ["", "4GB", "512K", "1ki", "4 Gi", "1e3Mi", "Ei", "1.2.3", "1Gi\n"] {
            assert!(Quantity::parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn computes_by_value() {
        assert_eq!(quantity("1Ki"), quantity("1024000m"));
        assert!(quantity("1G") < quantity("1Gi"));
        assert_eq!((quantity("512Mi") * 3 + quantity("512Mi")).to_string(), "2Gi");
        assert_eq!(quantity("1100u").millis(), 2);
        assert_eq!((quantity("1e99") + quantity("1")).nanos, i128::MAX);
    }
}
