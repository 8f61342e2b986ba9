//! What the name of an image tells of the Prow in it.

use std::fmt;

/// A date as the number `YYYYMMDD`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Day(pub u32);

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

impl Day {
    pub fn parse(text: &str) -> Option<Self> {
        let day = Self(text.parse().ok().filter(|_| text.len() == 8 && text.starts_with("20"))?);
        ((1..=12).contains(&(day.0 / 100 % 100)) && (1..=31).contains(&(day.0 % 100))).then_some(day)
    }

    /// Such as `August 2026`.
    pub fn month(self) -> String {
        format!("{} {}", MONTHS[(self.0 / 100 % 100 - 1) as usize], self.0 / 10_000)
    }
}

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.0 % 100, self.month())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Image<'a> {
    pub repository: &'a str,
    pub tag: &'a str,
}

impl<'a> Image<'a> {
    pub fn parse(text: &'a str) -> Self {
        let name = text.split_once('@').map_or(text, |(name, _)| name);
        let (repository, tag) = name.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((name, ""));
        Self { repository, tag }
    }

    pub fn name(self) -> &'a str {
        self.repository.rsplit('/').next().unwrap_or_default()
    }

    fn folders(self) -> impl Iterator<Item = &'a str> {
        self.repository.rsplit('/').skip(1)
    }

    /// The day of a tag `vYYYYMMDD-COMMIT`. Older tags have a part of `git describe` between the two.
    pub fn built(self) -> Option<Day> {
        let (day, rest) = self.tag.strip_prefix('v')?.split_once('-')?;
        let is_commit = |word: &str| word.len() >= 6 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
        Day::parse(day).filter(|_| rest.split('-').any(|word| is_commit(word.trim_start_matches('g'))))
    }

    /// Whether the Prow project built it, so that it is not a fork and holds no files of the user's.
    pub fn is_stock(self) -> bool {
        self.folders().any(|folder| ["k8s-prow", "k8s-infra-prow"].contains(&folder))
    }

    pub fn mentions_prow(self) -> bool {
        self.folders().flat_map(|folder| folder.split(['-', '_', '.'])).any(|word| word == "prow")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_day_with_a_commit_dates_an_image() {
        let built = |tag: &str| Image::parse(&format!("r.example:5000/prow/hook{tag}")).built();
        for tag in [":v20250301-0a1b2c3d4", ":v20250301-0a1b2c3d4@sha256:00", ":v20250301-v1.0-3-g0a1b2c3-arm64"] {
            assert_eq!(built(tag), Some(Day(20_250_301)), "{tag}");
        }
        for tag in ["", ":latest", ":v20250301", ":v20251301-0a1b2c3d4", ":v20250301-patched", "@sha256:00"] {
            assert_eq!(built(tag), None, "{tag}");
        }
    }
}
