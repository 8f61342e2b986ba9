//! A changed field as lines that show only what differs.

use std::collections::BTreeSet;

use serde_json::Value;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

use super::fields::FieldChange;
use crate::base::sorting::Sort;

/// Two values are shown whole if together they are no longer.
const SHORT_CHARS: usize = 100;
/// How much is kept on each side of a difference.
const CONTEXT_CHARS: usize = 24;
/// Matching takes up to the square of this.
const MAX_PARTS: usize = 4000;

/// Each starts with `+`, `-` or `~`. A list or a script is compared entry by entry, or line by line.
pub fn of(FieldChange { field, before, after }: &FieldChange) -> Vec<String> {
    let changed = |old: &str, new: &str| format!("~ {field}: {}", excerpt(old, new));
    let (old, new) = (parts(before), parts(after));
    if sorted(&old) == sorted(&new) {
        return vec![changed(&before.to_string(), &after.to_string())];
    }
    let (mut lines, is_single) = (Vec::new(), old.len() == 1 && new.len() == 1);
    for (_, old_range, new_range) in steps(&old, &new).filter(|(tag, ..)| *tag != DiffTag::Equal) {
        let (old, new) = (&old[old_range], &new[new_range]);
        if is_single || old.len() == new.len() && old.iter().zip(new).all(|(old, new)| are_alike(old, new)) {
            lines.extend(old.iter().zip(new).map(|(old, new)| changed(old, new)));
        } else {
            lines.extend(old.iter().map(|part| format!("- {field}: {part}")));
            lines.extend(new.iter().map(|part| format!("+ {field}: {part}")));
        }
    }
    lines
}

fn parts(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::String(text) if !text.is_empty() => text.lines().map(str::to_owned).collect(),
        Value::Array(items) if !items.is_empty() => items.iter().flat_map(parts).collect(),
        other => vec![other.to_string()],
    }
}

fn sorted(parts: &[String]) -> Vec<&String> {
    let mut parts = Vec::from_iter(parts);
    parts.sort_with(Ord::cmp);
    parts
}

type Range = std::ops::Range<usize>;

fn steps<T: Ord + std::hash::Hash>(old: &[T], new: &[T]) -> impl Iterator<Item = (DiffTag, Range, Range)> + use<T> {
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let (old_end, new_end) = (old.len() - end, new.len() - end);
    let steps = if (old_end - start).max(new_end - start) <= MAX_PARTS {
        capture_diff_slices(Algorithm::Myers, old, new).iter().map(DiffOp::as_tag_tuple).collect()
    } else {
        vec![
            (DiffTag::Equal, 0..start, 0..start),
            (DiffTag::Replace, start..old_end, start..new_end),
            (DiffTag::Equal, old_end..old.len(), new_end..new.len()),
        ]
    };
    steps.into_iter()
}

/// Each ends with the first character that is no letter or digit.
fn words(text: &str) -> Vec<&str> {
    text.split_inclusive(|c: char| !c.is_alphanumeric()).collect()
}

/// Whether one is the other with an edit: half of the shorter one's words are in both.
fn are_alike(old: &str, new: &str) -> bool {
    let [old, new] = [old, new].map(|text| BTreeSet::from_iter(words(text)));
    2 * old.intersection(&new).count() >= old.len().min(new.len())
}

/// `OLD → NEW`, with `…` for each long stretch that the two share.
fn excerpt(old: &str, new: &str) -> String {
    if old.chars().count() + new.chars().count() <= SHORT_CHARS {
        return format!("{old} → {new}");
    }
    let (old, new, mut shown) = (words(old), words(new), [String::new(), String::new()]);
    for (tag, old_range, new_range) in steps(&old, &new) {
        let (is_first, is_last) =
            (shown.iter().all(String::is_empty), old_range.end == old.len() && new_range.end == new.len());
        for (text, part) in shown.iter_mut().zip([&old[old_range], &new[new_range]]) {
            *text += &if tag == DiffTag::Equal { shortened(part, is_first, is_last) } else { part.concat() };
        }
    }
    shown.join(" → ")
}

/// Keeps the whole words that are next to a difference.
fn shortened(words: &[&str], is_first: bool, is_last: bool) -> String {
    let context = |words: &mut dyn Iterator<Item = &&str>| {
        let lengths = words.scan(0, |length, word| {
            *length += word.len();
            Some(*length - word.len())
        });
        lengths.take_while(|before| *before < CONTEXT_CHARS).count()
    };
    let head = if is_first { 0 } else { context(&mut words.iter()) };
    let tail = words.len() - if is_last { 0 } else { context(&mut words.iter().rev()) };
    match words.get(head..tail).filter(|hidden| hidden.concat().len() > CONTEXT_CHARS) {
        Some(_) => format!("{}…{}", words[..head].concat(), words[tail..].concat()),
        None => words.concat(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn lines(before: Value, after: Value) -> Vec<String> {
        of(&FieldChange { field: "f".to_owned(), before, after })
    }

    #[test]
    fn a_long_value_shows_each_difference_and_little_else() {
        let command = |a, b| json!(["sh", format!("{0}--one={a} {0}--two={b} {0}", "--verbose=true ".repeat(20))]);
        let shown = "…true --verbose=true --one=A --verbose=true --verbose=…true --verbose=true --two=B \
                     --verbose=true --verbose=…";
        let [old, new] = [("1", "2"), ("é", "4")].map(|(a, b)| shown.replace('A', a).replace('B', b));
        assert_eq!(lines(command("1", "2"), command("é", "4")), [format!("~ f: {old} → {new}")]);
    }

    #[test]
    fn no_change_is_left_without_a_line() {
        assert_eq!(lines(json!(["a", "b"]), json!(["b", "a"])), [r#"~ f: ["a","b"] → ["b","a"]"#]);
        assert_eq!(lines(json!(["a", "a"]), json!(["a"])), ["- f: a"]);
        assert_eq!(lines(json!("a\n"), json!("a")), [r#"~ f: "a\n" → "a""#]);
        assert_eq!(lines(json!(null), json!([])), ["+ f: []"]);
        assert_eq!(lines(json!(["a", "b"]), json!(["a", "c"])), ["- f: b", "+ f: c"]);
        let numbers = |from: usize| json!(Vec::from_iter(from..from + 2 * MAX_PARTS));
        assert_eq!(lines(numbers(0), numbers(2 * MAX_PARTS)).len(), 4 * MAX_PARTS);
    }
}
