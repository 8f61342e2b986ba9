//! Whether `make` would say "No rule to make target". Nothing is run, so whatever could make a rule counts as one.

use super::Tree;
use crate::syntax::go::glob::clean;

const NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
const MAX_INCLUDES: usize = 64;

/// For `make -C FOLDER TARGET`.
pub fn lacks_target(tree: &Tree, folder: &str, target: &str) -> bool {
    let within = |path: &str| clean(&format!("{folder}/{path}"));
    // A built-in rule makes a program from a source file of its name.
    let stem = format!("{}.", within(target));
    if !tree.lacks(&within(target)) || tree.paths().any(|path| path.starts_with(&stem)) {
        return false;
    }
    let mut files = Vec::from_iter(NAMES.map(within).into_iter().find(|path| !tree.lacks(path)));
    for index in 0..MAX_INCLUDES {
        let Some(path) = files.get(index) else { return true };
        match tree.text(path).map(|text| search(text, target)) {
            Some(Search::NoRule { includes }) => files.extend(includes.iter().map(|path| within(path))),
            Some(Search::MayHaveRule) | None => return false,
        }
    }
    false
}

#[derive(Debug, PartialEq)]
enum Search {
    MayHaveRule,
    NoRule { includes: Vec<String> },
}

fn search(makefile: &str, target: &str) -> Search {
    let mut includes = Vec::new();
    for line in makefile.replace("\\\r\n", " ").replace("\\\n", " ").lines().filter(|line| !line.starts_with('\t')) {
        let line = without_references(line.split('#').next().unwrap_or(line));
        let mut words = line.split_whitespace();
        let makes_rules = match words.next() {
            Some("include" | "-include" | "sinclude") => {
                includes.extend(words.map(str::to_owned));
                line.contains([ANY, '*', '?'])
            }
            // A line of nothing but a call may expand to rules.
            _ if line.trim() == ANY.to_string() => true,
            _ => targets_of(&line).split_whitespace().any(|pattern| pattern == ".DEFAULT" || may_be(pattern, target)),
        };
        if makes_rules {
            return Search::MayHaveRule;
        }
    }
    Search::NoRule { includes }
}

/// Stands for any text, as in a pattern rule.
const ANY: char = '%';

/// With [`ANY`] for each `$(...)`. Those that only print are dropped.
fn without_references(line: &str) -> String {
    let (mut plain, mut depth, mut characters) = (String::new(), 0, line.char_indices());
    while let Some((at, character)) = characters.next() {
        match character {
            '(' | '{' if depth > 0 => depth += 1,
            ')' | '}' if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            '$' => {
                depth += usize::from(matches!(characters.next(), Some((_, '(' | '{'))));
                plain.extend(
                    (!["$(error", "$(warning", "$(info"].iter().any(|call| line[at..].starts_with(call)))
                        .then_some(ANY),
                );
            }
            _ => plain.push(character),
        }
    }
    plain
}

/// Empty unless the line starts a rule. A phony target needs no rule of its own.
fn targets_of(line: &str) -> &str {
    match line
        .split_once(':')
        .filter(|(before, after)| !before.contains('=') && !after.trim_start_matches(':').starts_with('='))
    {
        Some((before, after)) if before.trim() == ".PHONY" => after,
        Some((before, _)) => before.trim_end_matches('&'),
        None => "",
    }
}

fn may_be(pattern: &str, target: &str) -> bool {
    match (pattern.split_once(ANY), pattern.rsplit_once(ANY)) {
        (Some((start, _)), Some((_, end))) => target.starts_with(start) && target.ends_with(end),
        _ => clean(pattern) == clean(target),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whatever_may_be_a_rule_counts() {
        let has = [
            "a check: b",
            "a \\\n check::",
            "che%:",
            "$(NAMES):",
            ".PHONY: check",
            ".DEFAULT:",
            "$(eval $(call a,b))",
            "include $(A)/b.mk",
        ];
        has.iter().for_each(|text| assert_eq!(search(text, "check"), Search::MayHaveRule, "{text}"));
        let lacks = [
            "a: check",
            "check := 1",
            "A = check: b",
            "\tcheck:",
            "# check:",
            "$(BIN)/check:",
            "test-%:",
            "$(error a: b)",
            "A ?= $(shell a:b)",
        ];
        lacks
            .iter()
            .for_each(|text| assert_eq!(search(text, "check"), Search::NoRule { includes: Vec::new() }, "{text}"));
        assert_eq!(
            search("-include a.mk b.mk", "check"),
            Search::NoRule { includes: vec!["a.mk".into(), "b.mk".into()] }
        );
    }
}
