//! Cron schedules as Prow reads them: robfig/cron v3, with optional seconds and `@` descriptors.

mod field;

use std::ops::Range;

use k8s_openapi::jiff::Timestamp;
use k8s_openapi::jiff::tz::Offset;

pub use field::Field;

use super::duration::Duration;

/// The names in the IANA time zone database.
const TIME_ZONES: &str = include_str!("time_zones.txt");
const DAY: i64 = 24 * 3600;
const DAYS_IN_MONTH: [u32; 12] = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

#[derive(Clone, Debug, PartialEq)]
pub struct Schedule {
    /// From a `TZ=` or `CRON_TZ=` prefix.
    pub time_zone: Option<String>,
    pub timing: Timing,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Timing {
    /// `@every`, with the duration as written.
    Every(Duration),
    Calendar(Calendar),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Calendar {
    /// Present when six fields are written.
    pub second: Option<Field>,
    pub minute: Field,
    pub hour: Field,
    pub day: Field,
    pub month: Field,
    pub weekday: Field,
}

impl Schedule {
    pub fn parse(text: &str) -> Result<Self, String> {
        let Some(zoned) = text.strip_prefix("TZ=").or_else(|| text.strip_prefix("CRON_TZ=")) else {
            return Ok(Self { time_zone: None, timing: Timing::parse(text)? });
        };
        let (zone, rest) = zoned.split_once(' ').ok_or("no schedule follows the time zone")?;
        if !matches!(zone, "" | "Local") && !TIME_ZONES.split_whitespace().any(|known| known == zone) {
            return Err(format!("`{zone}` is not a known time zone"));
        }
        Ok(Self { time_zone: Some(zone.into()), timing: Timing::parse(rest.trim())? })
    }

    /// The five fields that are left without a stray space, as in `0 6, 18 * * *`, or with Sunday as 0 and not 7.
    pub fn meant_by(text: &str) -> Option<String> {
        let mut meant = Vec::from_iter(text.split_whitespace()).join(" ");
        for sign in [",", "/", "-"] {
            meant = meant.replace(&format!(" {sign}"), sign).replace(&format!("{sign} "), sign);
        }
        meant = meant.strip_suffix(" 7").map(|rest| format!("{rest} 0")).unwrap_or(meant);
        let is_plain = meant.split(' ').count() == 5 || meant.starts_with('@');
        (meant != text && is_plain && Self::parse(&meant).is_ok()).then_some(meant)
    }

    /// How many starts fall in each hour (UTC) of an average day. Prow starts a job at most once a minute.
    pub fn starts_by_hour(&self) -> [f64; 24] {
        match &self.timing {
            Timing::Every(period) => [Duration::hours(1).0 as f64 / period.0.max(Duration::minutes(1).0) as f64; 24],
            Timing::Calendar(calendar) => {
                let starts =
                    if calendar.fires() { calendar.minute.count() as f64 * calendar.share_of_days() } else { 0.0 };
                std::array::from_fn(|hour| if calendar.hour.contains(hour as u32) { starts } else { 0.0 })
            }
        }
    }
}

impl Timing {
    fn parse(text: &str) -> Result<Self, String> {
        if let Some(period) = text.strip_prefix("@every ") {
            return Duration::parse(period).map(Self::Every).map_err(|why| format!("`@every` needs a duration: {why}"));
        }
        let fields = match text {
            "@yearly" | "@annually" => "0 0 1 1 *",
            "@monthly" => "0 0 1 * *",
            "@weekly" => "0 0 * * 0",
            "@daily" | "@midnight" => "0 0 * * *",
            "@hourly" => "0 * * * *",
            _ if text.starts_with('@') => {
                return Err(
                    "it must be `@hourly`, `@daily`, `@weekly`, `@monthly`, `@yearly` or like `@every 2h`".into()
                );
            }
            _ => text,
        };
        Calendar::parse(fields).map(Self::Calendar)
    }
}

impl Calendar {
    fn parse(text: &str) -> Result<Self, String> {
        let fields: Vec<_> = text.split_whitespace().collect();
        let Some((second @ ([] | [_]), [minute, hour, day, month, weekday])) = fields.split_last_chunk() else {
            return Err(format!("it needs 5 fields, or 6 with seconds first, but has {}", fields.len()));
        };
        Ok(Self {
            second: second.first().map(|second| Field::parse(second, &field::SECOND)).transpose()?,
            minute: Field::parse(minute, &field::MINUTE)?,
            hour: Field::parse(hour, &field::HOUR)?,
            day: Field::parse(day, &field::DAY)?,
            month: Field::parse(month, &field::MONTH)?,
            weekday: Field::parse(weekday, &field::WEEKDAY)?,
        })
    }

    /// When both the day and the weekday are restricted, either one is enough.
    pub fn either_day_counts(&self) -> bool {
        !self.day.is_star && !self.weekday.is_star
    }

    /// Whether the time ever comes.
    pub fn fires(&self) -> bool {
        self.second.iter().chain([&self.minute, &self.hour]).all(|field| field.count() > 0)
            && self.share_of_days() > 0.0
    }

    /// Each minute after this Unix time in which the time comes. Prow starts a job at most once a minute.
    pub fn starts_after(&self, now: i64) -> impl Iterator<Item = i64> {
        /// The longest wait for a 29 February.
        const HORIZON: i64 = 9 * 365 * DAY;
        let next = |after: &i64| {
            let from = after - after.rem_euclid(60) + 60;
            self.first_firing(from..from + HORIZON)
        };
        std::iter::successors(next(&now), next)
    }

    /// The first of these Unix times that it names, in UTC.
    pub fn first_firing(&self, times: Range<i64>) -> Option<i64> {
        // The parts of a day, an hour or a minute that a field names, but for those that are over.
        let parts = |whole: i64, field: &Field, length: i64| {
            field
                .values()
                .map(|value| whole + i64::from(value) * length)
                .filter(|part| part + length > times.start)
                .collect::<Vec<_>>()
        };
        let days = (times.start - times.start.rem_euclid(DAY)..times.end).step_by(DAY as usize);
        let hours = days.filter(|day| self.takes_day(*day)).flat_map(|day| parts(day, &self.hour, 3600));
        let minutes = hours.flat_map(|hour| parts(hour, &self.minute, 60));
        let mut seconds =
            minutes.flat_map(|minute| self.second.as_ref().map_or(vec![minute], |field| parts(minute, field, 1)));
        seconds.find(|time| *time >= times.start).filter(|time| *time < times.end)
    }

    fn takes_day(&self, time: i64) -> bool {
        let Ok(date) = Timestamp::from_second(time).map(|time| Offset::UTC.to_datetime(time)) else { return false };
        let day = self.day.contains(date.day() as u32);
        let weekday = self.weekday.contains(date.weekday().to_sunday_zero_offset() as u32);
        self.month.contains(date.month() as u32)
            && if self.either_day_counts() { day || weekday } else { day && weekday }
    }

    fn share_of_days(&self) -> f64 {
        let weekdays = self.weekday.count() as f64 / 7.0;
        let (listed, unlisted) = if self.either_day_counts() { (1.0, weekdays) } else { (weekdays, 0.0) };
        let months = (1..).zip(DAYS_IN_MONTH).filter(|(month, _)| self.month.contains(*month));
        let days = months.flat_map(|(_, days)| 1..=days);
        days.map(|day| if self.day.contains(day) { listed } else { unlisted }).sum::<f64>() / 366.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accepts_what_prow_accepts() {
        let schedules = "5/15 * * * *|0,,30, 3 * * *|+5 003 ? JAN-mar Mon-FRI|*-5 3 * * *|30 0 3 * * *|, * * * *|\
            @midnight|@every -1h|CRON_TZ=Europe/Berlin @daily ";
        for text in schedules.split('|') {
            assert!(Schedule::parse(text).is_ok(), "{text}");
        }
    }

    #[test]
    fn refuses_what_prow_refuses() {
        let schedules = "|0 3 * *|0 0 3 * * * 2030|60 * * * *|0 3 0 * *|0 3 * * 7|0 3 * * FRI-MON|0 3 * * monday|\
            */0 * * * *|*/5/2 * * * *|1-2-3 * * * *|@Daily|@daily |@every 1d|TZ=UTC|TZ=Europe/Bonn 0 3 * * *";
        for text in schedules.split('|') {
            assert!(Schedule::parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn lists_the_next_starts() {
        let next = |text| {
            let calendar = Calendar::parse(text).unwrap();
            let starts = calendar.starts_after("2026-12-31T08:30Z".parse::<Timestamp>().unwrap().as_second()).take(2);
            let starts = starts.map(|start| Timestamp::from_second(start).unwrap());
            Vec::from_iter(starts.map(|start| start.strftime("%a %F %R").to_string())).join(", ")
        };
        assert_eq!(next("0,30 8-9 * * *"), "Thu 2026-12-31 09:00, Thu 2026-12-31 09:30");
        assert_eq!(next("0 0 2 * sun"), "Sat 2027-01-02 00:00, Sun 2027-01-03 00:00");
        assert_eq!(next("5 0 29 2 *"), "Tue 2028-02-29 00:05, Sun 2032-02-29 00:05");
        assert_eq!(next("0 0 31 4 *"), "");
    }

    #[test]
    fn finds_the_next_firing() {
        let unix = |time: &str| format!("2024-{time}Z").parse::<Timestamp>().unwrap().as_second();
        let first = |text, from| match Schedule::parse(text).unwrap().timing {
            Timing::Calendar(calendar) => calendar.first_firing(unix(from)..unix("03-01T00:00:00")),
            Timing::Every(_) => None,
        };
        assert_eq!(first("30 3 * * *", "01-01T03:30:00"), Some(unix("01-01T03:30:00")));
        assert_eq!(first("30 3 * * *", "01-01T03:30:01"), Some(unix("01-02T03:30:00")));
        assert_eq!(first("10,50 30 3 * * *", "01-01T03:30:11"), Some(unix("01-01T03:30:50")));
        assert_eq!(first("0 0 20 * SUN", "01-01T00:00:00"), Some(unix("01-07T00:00:00")));
        assert_eq!(first("0 0 29 2 *", "01-01T00:00:00"), Some(unix("02-29T00:00:00")));
        assert_eq!(first("0 0 1 3 *", "01-01T00:00:00"), None);
    }

    #[test]
    fn counts_starts_by_hour() {
        let starts = |text, hour: usize| Schedule::parse(text).unwrap().starts_by_hour()[hour];
        assert_eq!((starts("0,30 8-18/2 * * *", 10), starts("0,30 8-18/2 * * *", 11)), (2.0, 0.0));
        assert_eq!(starts("@every 2h", 5), 0.5);
        assert_eq!(starts("0 0 31 2 *", 0), 0.0);
        assert!(starts("0 0 31 2 1", 0) > 0.0);
        assert!((starts("@weekly", 0) - 1.0 / 7.0).abs() < 1e-9);
    }
}
