//! Go's `time.Duration` and its text, such as `1h30m`.

use std::fmt;

const MICROSECOND: i64 = 1_000;
const MILLISECOND: i64 = 1_000_000;
const SECOND: i64 = 1_000_000_000;
const MINUTE: i64 = 60 * SECOND;
const HOUR: i64 = 60 * MINUTE;

/// A length of time in nanoseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Duration(pub i64);

impl Duration {
    pub const fn seconds(count: i64) -> Self {
        Self(count.saturating_mul(SECOND))
    }

    pub const fn minutes(count: i64) -> Self {
        Self(count.saturating_mul(MINUTE))
    }

    pub const fn hours(count: i64) -> Self {
        Self(count.saturating_mul(HOUR))
    }

    pub const fn whole_seconds(self) -> i64 {
        self.0 / Self::seconds(1).0
    }

    /// Accepts exactly what `time.ParseDuration` does.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
        if rest == "0" {
            return Ok(Self(0));
        }
        let mut total = 0_i128;
        loop {
            let (number, tail) = split_number(rest);
            let (unit, tail) = tail.split_at(tail.find(starts_number).unwrap_or(tail.len()));
            total = total.saturating_add(term(number, unit)?);
            rest = tail;
            if rest.is_empty() {
                break;
            }
        }
        let signed = if text.starts_with('-') { -total } else { total };
        i64::try_from(signed).map(Self).map_err(|_| "it is longer than 292 years, the most that Go can hold".into())
    }

    /// The duration that `2d`, `1H` or `1 hour 30 min` means, as Go takes it. `1M` may be a month, and has no answer.
    pub fn meant_by(text: &str) -> Option<String> {
        let (mut rest, mut meant) = (text.trim(), String::new());
        while !rest.is_empty() {
            let (number, tail) = split_number(rest);
            let (unit, tail) = tail.split_at(tail.find(starts_number).unwrap_or(tail.len()));
            let in_hours = |hours: f64| Some(format!("{}h", number.parse::<f64>().ok()? * hours));
            meant += &match unit.trim().to_lowercase().as_str() {
                "w" | "week" | "weeks" => in_hours(168.0)?,
                "d" | "day" | "days" => in_hours(24.0)?,
                "h" | "hr" | "hrs" | "hour" | "hours" => format!("{number}h"),
                "m" | "min" | "mins" | "minute" | "minutes" if unit.trim() != "M" => format!("{number}m"),
                "s" | "sec" | "secs" | "second" | "seconds" => format!("{number}s"),
                _ => return None,
            };
            rest = tail;
        }
        Self::parse(&meant).is_ok().then_some(meant)
    }
}

fn starts_number(c: char) -> bool {
    c == '.' || c.is_ascii_digit()
}

/// Splits off leading digits with at most one point among them.
fn split_number(text: &str) -> (&str, &str) {
    let is_digit = |c: char| c.is_ascii_digit();
    let rest = text.trim_start_matches(is_digit);
    let rest = rest.strip_prefix('.').map_or(rest, |fraction| fraction.trim_start_matches(is_digit));
    text.split_at(text.len() - rest.len())
}

/// The nanoseconds in one number with its unit.
fn term(number: &str, unit: &str) -> Result<i128, String> {
    if matches!(number, "" | ".") {
        return Err("it must be numbers with units, such as `1h30m`".into());
    }
    let unit = match unit {
        "ns" => 1,
        "us" | "\u{b5}s" | "\u{3bc}s" => MICROSECOND,
        "ms" => MILLISECOND,
        "s" => SECOND,
        "m" => MINUTE,
        "h" => HOUR,
        "" => return Err(format!("`{number}` has no unit, such as `s`, `m` or `h`")),
        _ => return Err(format!("`{unit}` is not a unit: the units are `ns`, `us`, `ms`, `s`, `m` and `h`")),
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let whole = if whole.is_empty() { 0 } else { whole.parse().unwrap_or(i128::MAX) };

    // Go scales the fraction in floating point, which decides the last nanosecond.
    let (mut digits, mut scale) = (0_i64, 1.0);
    for digit in fraction.bytes() {
        let Some(more) = digits.checked_mul(10).and_then(|d| d.checked_add(i64::from(digit - b'0'))) else { break };
        (digits, scale) = (more, scale * 10.0);
    }
    let fraction = (digits as f64 * (unit as f64 / scale)) as i128;
    Ok(whole.saturating_mul(unit.into()).saturating_add(fraction))
}

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let nanos = i128::from(self.0).abs();
        if self.0 < 0 {
            f.write_str("-")?;
        }
        let (hour, minute) = (i128::from(HOUR), i128::from(MINUTE));
        if nanos >= hour {
            write!(f, "{}h", nanos / hour)?;
        }
        if nanos >= minute {
            write!(f, "{}m", nanos % hour / minute)?;
        }
        let (places, unit) = match nanos {
            1..1_000 => (0, "ns"),
            1_000..1_000_000 => (3, "\u{b5}s"),
            1_000_000..1_000_000_000 => (6, "ms"),
            _ => (9, "s"),
        };
        let scale = 10_i128.pow(places);
        write!(f, "{}", nanos % minute / scale)?;
        if nanos % scale != 0 {
            let fraction = format!(".{:01$}", nanos % scale, places as usize);
            f.write_str(fraction.trim_end_matches('0'))?;
        }
        f.write_str(unit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_and_prints_as_go() {
        for (text, printed) in [
            ("0", "0s"),
            ("30m1h", "1h30m0s"),
            (".5h", "30m0s"),
            ("2.h", "2h0m0s"),
            ("+45m", "45m0s"),
            ("-1.5s", "-1.5s"),
            ("1500us", "1.5ms"),
            ("1001ns", "1.001µs"),
            ("-9223372036854775808ns", "-2562047h47m16.854775808s"),
        ] {
            assert_eq!(Duration::parse(text).unwrap().to_string(), printed, "{text}");
        }
    }

    #[test]
    fn other_units_are_converted_if_they_have_one_meaning() {
        let meant = ["2d", "1.5 days", "1H 30min", "1M", "3600", "d", "-1d"].map(Duration::meant_by);
        assert_eq!(
            meant.each_ref().map(Option::as_deref),
            [Some("48h"), Some("36h"), Some("1h30m"), None, None, None, None]
        );
    }

    #[test]
    fn refuses_what_go_refuses() {
        for text in ["", "-", "3600", "1d", "1H", "1h 30m", "1e3s", ".s", "1.2.3s", "2562048h", "00"] {
            assert!(Duration::parse(text).is_err(), "{text}");
        }
    }
}
