//! Names and numbers in messages.

use std::fmt;

/// Nobody types a longer one, and a distance takes the square of the length.
const LONGEST_NAME: usize = 512;

/// The candidate that `written` is most likely a typo of. Case and separators do not count as distance.
pub fn closest<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if written.len() > LONGEST_NAME {
        return None;
    }
    let letters = |text: &str| text.to_lowercase().replace(['-', '_'], "");
    let wanted = letters(written);
    let tolerance = match wanted.len() {
        0..=2 => 0,
        3..=6 => 1,
        7..=15 => 2,
        _ => 3,
    };
    candidates
        .into_iter()
        .filter(|candidate| *candidate != written && candidate.len().abs_diff(written.len()) <= 8)
        .map(|candidate| (strsim::osa_distance(&wanted, &letters(candidate)), candidate))
        .filter(|(distance, _)| *distance <= tolerance)
        .min()
        .map(|(_, candidate)| candidate)
}

/// Each in backticks, with commas between them.
pub fn quoted(names: impl IntoIterator<Item = impl fmt::Display>) -> String {
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

/// The first few in backticks, and how many more there are.
pub fn some_of(names: &[impl fmt::Display]) -> String {
    const SHOWN: usize = 3;
    let shown = quoted(names.iter().take(SHOWN));
    match names.len().saturating_sub(SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// `1 job`, `2 jobs`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::closest;

    #[test]
    fn closest_finds_typos_and_nothing_else() {
        let fields = ["always_run", "cluster", "cron"];
        assert_eq!(closest("alwaysRun", fields), Some("always_run"));
        assert_eq!(closest("clsuter", fields), Some("cluster"));
        assert_eq!(closest("colour", fields), None);
    }
}
