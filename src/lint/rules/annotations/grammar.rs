//! The annotations that TestGrid's configurator and config-forker read, and the values that they take.

pub use crate::project::model::testgrid::{ALERT_EMAIL, CREATE_GROUP, DASHBOARDS, TAB_NAME};
use crate::syntax::go::cron::Schedule;
use crate::syntax::go::duration::Duration;
use crate::syntax::go::template::{Dialect, Template};

pub const BASE_OPTIONS: &str = "testgrid-base-options";
pub const DAYS_OF_RESULTS: &str = "testgrid-days-of-results";
pub const RECENT_COLUMNS: &str = "testgrid-num-columns-recent";
pub const STALE_HOURS: &str = "testgrid-alert-stale-results-hours";
pub const FORK_INTERVAL: &str = "fork-per-release-periodic-interval";
pub const FORK_CRON: &str = "fork-per-release-cron";
pub const FORK_DELETIONS: &str = "fork-per-release-deletions";

pub const KEYS: &[(&str, Grammar)] = &[
    (DASHBOARDS, Grammar::Dashboards),
    (TAB_NAME, Grammar::Text),
    ("description", Grammar::Text),
    (ALERT_EMAIL, Grammar::Addresses),
    (CREATE_GROUP, Grammar::Switch),
    ("testgrid-num-failures-to-alert", Grammar::Integer),
    (RECENT_COLUMNS, Grammar::Integer),
    (DAYS_OF_RESULTS, Grammar::Integer),
    (STALE_HOURS, Grammar::Integer),
    ("testgrid-disable-prowjob-analysis", Grammar::Boolean),
    ("testgrid-broken-column-threshold", Grammar::Fraction),
    ("testgrid-in-cell-metric", Grammar::Text),
    (BASE_OPTIONS, Grammar::Text),
    ("fork-per-release", Grammar::Switch),
    ("fork-per-release-generic-suffix", Grammar::Switch),
    (FORK_INTERVAL, Grammar::Intervals),
    (FORK_CRON, Grammar::Crons),
    ("fork-per-release-replacements", Grammar::Replacements),
    (FORK_DELETIONS, Grammar::Labels),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grammar {
    Text,
    /// Compared with `true` and `false` as text.
    Switch,
    /// Parsed as Go parses a boolean.
    Boolean,
    Integer,
    Fraction,
    Dashboards,
    Addresses,
    Intervals,
    Crons,
    Replacements,
    Labels,
}

impl Grammar {
    pub fn of(key: &str) -> Option<Self> {
        KEYS.iter().find(|(known, _)| *known == key).map(|(_, grammar)| *grammar)
    }

    /// What is wrong with a value.
    pub fn fault(self, value: &str) -> Option<String> {
        const BOOLEANS: [&str; 12] = ["1", "t", "T", "true", "True", "TRUE", "0", "f", "F", "false", "False", "FALSE"];
        let unless = |valid: bool, what: &str| (!valid).then(|| format!("`{value}` is not {what}"));
        match self {
            Self::Text => None,
            Self::Switch => unless(matches!(value, "true" | "false" | ""), "`true` or `false`"),
            Self::Boolean => unless(BOOLEANS.contains(&value), "a boolean"),
            Self::Integer => unless(value.parse::<i32>().is_ok(), "a 32-bit integer"),
            Self::Fraction => {
                unless(value.parse::<f32>().is_ok_and(|share| (0.0..=1.0).contains(&share)), "a number from 0 to 1")
            }
            Self::Dashboards => {
                value.split(',').any(|name| name.trim().is_empty()).then(|| "a dashboard's name is empty".to_owned())
            }
            _ if value.is_empty() => None,
            Self::Addresses => value.split(',').map(str::trim).find_map(address_fault),
            Self::Intervals => value.split_whitespace().find_map(|interval| {
                Duration::parse(interval).err().map(|_| format!("`{interval}` is not a duration"))
            }),
            Self::Crons => value.split(", ").find_map(|cron| {
                Schedule::parse(cron).err().map(|cause| format!("`{cron}` is not a cron schedule: {cause}"))
            }),
            Self::Replacements => value.split(", ").find_map(replacement_fault),
            Self::Labels => {
                let joined = value.split(", ").find(|label| label.contains([',', ' ', '\n']))?;
                Some(format!("`{joined}` is read as a single label key"))
            }
        }
    }

    /// Whether TestGrid's configurator stops at a value with a fault, if it reads it. It lets some faults pass.
    pub fn stops_configurator(self, value: &str) -> bool {
        match self {
            Self::Boolean | Self::Integer | Self::Dashboards => true,
            // Go also reads hexadecimal fractions.
            Self::Fraction => value.parse::<f32>().is_err() && !value.contains(['x', 'X']),
            Self::Addresses => refused_address(value).is_some(),
            _ => false,
        }
    }

    pub fn help(self) -> &'static str {
        match self {
            Self::Text => "write any text",
            Self::Switch | Self::Boolean => "write `\"true\"` or `\"false\"`, in lower case",
            Self::Integer => "write a whole number without a unit",
            Self::Fraction => "write the fraction of failed tests, such as `\"0.5\"`",
            Self::Dashboards => "separate the names with single commas, with none at either end",
            Self::Addresses => "separate the addresses with single commas, with none at either end",
            Self::Intervals => "write Go durations separated by spaces, such as `2h 6h 24h`",
            Self::Crons => "separate the schedules with a comma and a space",
            Self::Replacements => "write `OLD -> NEW, OLD -> NEW`; NEW may contain `{{.Version}}` and `{{.GoVersion}}`",
            Self::Labels => "separate the keys with a comma and a space",
        }
    }
}

fn address_fault(address: &str) -> Option<String> {
    if address.is_empty() {
        return Some("an address is empty".to_owned());
    }
    refused_address(address).map(|_| format!("`{address}` is not a single email address"))
}

/// The first entry of a list of email addresses that TestGrid does not take for one.
pub fn refused_address(list: &str) -> Option<&str> {
    let is_one = |(user, host): (&str, &str)| !user.is_empty() && !host.is_empty() && !host.contains('@');
    list.split(',').find(|address| !list.is_empty() && !address.split_once('@').is_some_and(is_one))
}

fn replacement_fault(entry: &str) -> Option<String> {
    let Some((_, new)) = entry.split_once(" -> ").filter(|(_, new)| !new.contains(" -> ")) else {
        return Some(format!("`{entry}` is not of the form `OLD -> NEW`"));
    };
    if let Err(problem) = Template::parse(new, Dialect::named("t")) {
        return Some(format!("`{new}` is not a Go template: {}", problem.message));
    }
    let actions = new.split("{{").skip(1).filter_map(|rest| Some(rest.split_once("}}")?.0));
    let mut fields = actions.filter_map(|action| action.trim_matches([' ', '-']).strip_prefix('.'));
    let unknown =
        fields.find(|field| !matches!(*field, "Version" | "GoVersion" | "") && !field.contains([' ', '|']))?;
    Some(format!("there is no `.{unknown}` to fill in"))
}

#[cfg(test)]
mod tests {
    use super::Grammar::*;

    #[test]
    fn each_grammar_takes_its_values_and_refuses_near_misses() {
        let table: [(_, &[&str], &[&str]); 10] = [
            (Switch, &["true", "false"], &["True", "yes"]),
            (Boolean, &["True", "0"], &["yes", ""]),
            (Integer, &["0", "+12"], &["48h", " 1", "", "2147483648", "1.0"]),
            (Fraction, &["0.5", "1"], &["50%", "50"]),
            (Dashboards, &["a", "a, b,c"], &["", "a,", "a,,b"]),
            (Addresses, &["", "a@x.example, b@x.example"], &["team", "a@x.example b@x.example", "a@x.example,"]),
            (Intervals, &["", "1h 2h  24h"], &["1h, 2h", "1d"]),
            (Crons, &["0 1,13 * * *, 0 5 * * *"], &["0 1 * * *,0 5 * * *", "0 1, 13 * * *"]),
            (
                Replacements,
                &["a -> {{ .GoVersion }}, b -> "],
                &["a->b", "a -> b,c -> d", "a -> {{.version}}", "a -> {{"],
            ),
            (Labels, &["", "a, b"], &["a,b", "a b"]),
        ];
        for (grammar, valid, invalid) in table {
            valid.iter().for_each(|value| assert_eq!(grammar.fault(value), None, "{grammar:?} {value}"));
            invalid.iter().for_each(|value| assert!(grammar.fault(value).is_some(), "{grammar:?} {value}"));
        }
    }
}
