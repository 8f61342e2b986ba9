//! Which of Prow's programs had which flags, and when.
//!
//! An entry of `programs.txt` is a program or an `@group`, and then its flags and groups, each as
//! `NAME[:KIND][(ADDED..DROPPED)]`. The book's page on Deployments says how it was made.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::Day;

/// The table knows what was added between these days.
pub const FIRST_KNOWN_DAY: Day = Day(20_210_701);
pub const LAST_KNOWN_DAY: Day = Day(20_260_821);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Text,
    Boolean,
    Integer,
    Duration,
}

/// A flag during one stretch of a program's history.
#[derive(Clone, Copy, Debug)]
pub struct Definition {
    pub name: &'static str,
    pub kind: ValueKind,
    pub added: Option<Day>,
    pub dropped: Option<Day>,
}

impl Definition {
    fn parse(word: &'static str) -> Self {
        let (head, days) = word.trim_end_matches(')').split_once('(').unwrap_or((word, ".."));
        let (added, dropped) = days.split_once("..").unwrap_or_default();
        let (name, kind) = match head.split_once(':') {
            Some((name, "bool")) => (name, ValueKind::Boolean),
            Some((name, "int")) => (name, ValueKind::Integer),
            Some((name, "duration")) => (name, ValueKind::Duration),
            _ => (head, ValueKind::Text),
        };
        Self { name, kind, added: Day::parse(added), dropped: Day::parse(dropped) }
    }

    /// A group's flag, for as long as a program used that group.
    fn during(self, usage: Self) -> Option<Self> {
        let (added, dropped) = (self.added.max(usage.added), self.dropped.into_iter().chain(usage.dropped).min());
        (dropped.is_none() || added < dropped).then_some(Self { added, dropped, ..self })
    }

    /// An image from the very day of a change may be from either side of it.
    pub fn may_hold_on(&self, day: Day) -> bool {
        self.added.is_none_or(|added| added <= day) && self.dropped.is_none_or(|dropped| day <= dropped)
    }
}

pub struct Program {
    pub name: &'static str,
    flags: Vec<Definition>,
}

static PROGRAMS: LazyLock<Vec<Program>> = LazyLock::new(|| {
    let mut entries = BTreeMap::<_, Vec<_>>::new();
    let mut name = "";
    for line in include_str!("programs.txt").lines() {
        let (first, words) = line.split_once(' ').unwrap_or_default();
        name = if first.is_empty() { name } else { first };
        entries.entry(name).or_default().extend(words.split_whitespace().map(Definition::parse));
    }
    let expand = |word: &Definition| match entries.get(word.name).filter(|_| word.name.starts_with('@')) {
        Some(group) => group.iter().filter_map(|flag| flag.during(*word)).collect(),
        None => vec![*word],
    };
    let programs = entries.iter().filter(|(name, _)| !name.starts_with('@'));
    programs.map(|(name, words)| Program { name, flags: words.iter().flat_map(expand).collect() }).collect()
});

/// These parse Go's global set of flags, to which any library that they link may add.
const WITH_GLOBAL_FLAGS: &[&str] = &["admission", "crier", "ghproxy", "peribolos", "pipeline", "tot"];
/// Those of klog, glog and controller-runtime.
const LIBRARY_FLAGS: &str = "add_dir_header alsologtostderr kubeconfig log_backtrace_at log_dir log_file \
    log_file_max_size log_link logbuflevel logtostderr master one_output skip_headers skip_log_headers \
    stderrthreshold v vmodule";

impl Program {
    pub fn named(name: &str) -> Option<&'static Self> {
        PROGRAMS.iter().find(|program| program.name == name)
    }

    pub fn history(&self, flag: &str) -> impl Iterator<Item = &Definition> {
        self.flags.iter().filter(move |it| it.name == flag)
    }

    /// The flag as it was on that day; else as it was last.
    pub fn definition(&self, flag: &str, day: Option<Day>) -> Option<&Definition> {
        self.history(flag).max_by_key(|it| (day.is_some_and(|day| it.may_hold_on(day)), it.added))
    }

    pub fn flags_on(&self, day: Day) -> impl Iterator<Item = &'static str> {
        self.flags.iter().filter(move |it| it.may_hold_on(day)).map(|it| it.name)
    }

    pub fn may_get_from_library(&self, flag: &str) -> bool {
        WITH_GLOBAL_FLAGS.contains(&self.name) && LIBRARY_FLAGS.split(' ').any(|name| name == flag)
    }

    /// The flag that names `config.yaml`. That of peribolos names another kind of file.
    pub fn config_flag(&self) -> Option<&'static str> {
        let has = |flag: &str| self.history(flag).next().is_some();
        ["config-path", "config"].into_iter().find(|flag| has(flag) && has("job-config-path"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_of_the_table_is_understood() {
        for word in include_str!("programs.txt").split_whitespace() {
            let parsed = Definition::parse(word);
            assert_eq!(word.contains('('), parsed.added.or(parsed.dropped).is_some(), "{word}");
        }
        assert!(PROGRAMS.iter().flat_map(|it| &it.flags).all(|flag| !flag.name.contains(['@', ':', '('])));
    }

    #[test]
    fn a_flag_of_a_group_is_there_while_the_program_uses_the_group() {
        let has = |flag, day| Program::named("pipeline").unwrap().flags_on(Day(day)).any(|name| name == flag);
        assert!(has("kubeconfig", 20_230_101) && has("kubeconfig", 20_250_101));
        assert!(!has("kubeconfig-dir", 20_230_101) && has("kubeconfig-dir", 20_250_101));
        assert!(!has("deck-url", 20_210_801));
    }
}
