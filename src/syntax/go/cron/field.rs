//! One field of a cron schedule, such as `0,30` or `8-18/2`.

/// What a field counts.
#[derive(Debug, PartialEq)]
pub struct Unit {
    pub name: &'static str,
    pub first: u32,
    pub last: u32,
    words: &'static [&'static str],
}

pub const SECOND: Unit = Unit { name: "second", first: 0, last: 59, words: &[] };
pub const MINUTE: Unit = Unit { name: "minute", first: 0, last: 59, words: &[] };
pub const HOUR: Unit = Unit { name: "hour", first: 0, last: 23, words: &[] };
pub const DAY: Unit = Unit { name: "day", first: 1, last: 31, words: &[] };
pub const MONTH: Unit = Unit {
    name: "month",
    first: 1,
    last: 12,
    words: &["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"],
};
pub const WEEKDAY: Unit =
    Unit { name: "weekday", first: 0, last: 6, words: &["sun", "mon", "tue", "wed", "thu", "fri", "sat"] };

impl Unit {
    fn value(&self, text: &str) -> Result<u32, String> {
        let Self { name, first, last, words } = self;
        let by_word = || (*first..).zip(*words).find(|(_, word)| **word == text.to_lowercase()).map(|(value, _)| value);
        text.parse().ok().or_else(by_word).filter(|value| (first..=last).contains(&value)).ok_or_else(|| match words {
            [first_word, .., last_word] => {
                format!("`{text}` is not a valid {name}: use {first} to {last}, or `{first_word}` to `{last_word}`")
            }
            _ => format!("`{text}` is not a valid {name}: use {first} to {last}"),
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub unit: &'static Unit,
    bits: u64,
    /// Written with `*` or `?` and no step.
    pub is_star: bool,
    /// The largest step written, or 1.
    pub step: u64,
}

impl Field {
    pub(super) fn parse(text: &str, unit: &'static Unit) -> Result<Self, String> {
        let mut field = Self { unit, bits: 0, is_star: false, step: 1 };
        text.split(',').filter(|item| !item.is_empty()).try_for_each(|item| field.add(item))?;
        Ok(field)
    }

    fn add(&mut self, item: &str) -> Result<(), String> {
        let unit = self.unit;
        let (range, step) = item.split_once('/').map_or((item, None), |(range, step)| (range, Some(step)));
        let (from, to) = range.split_once('-').map_or((range, None), |(from, to)| (from, Some(to)));
        let is_star = matches!(from, "*" | "?");
        let first = if is_star { unit.first } else { unit.value(from)? };
        let last = match to {
            Some(to) if !is_star => unit.value(to)?,
            None if !is_star && step.is_none() => first,
            _ => unit.last,
        };
        if first > last {
            return Err(format!("the {} range `{range}` runs backwards", unit.name));
        }
        let step = step.map_or(Some(1), |step| step.parse::<i64>().ok().filter(|step| *step > 0));
        let step = step.ok_or_else(|| format!("the step in `{item}` must be a single number above 0"))?.unsigned_abs();
        for value in (first..last + 1).step_by(step.try_into().unwrap_or(usize::MAX)) {
            self.bits |= 1 << value;
        }
        self.is_star |= is_star && step == 1;
        self.step = self.step.max(step);
        Ok(())
    }

    pub fn contains(&self, value: u32) -> bool {
        self.bits.unbounded_shr(value) & 1 == 1
    }

    pub fn count(&self) -> u32 {
        self.bits.count_ones()
    }

    pub fn values(&self) -> impl Iterator<Item = u32> {
        (self.unit.first..=self.unit.last).filter(|value| self.contains(*value))
    }
}
