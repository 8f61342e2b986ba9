//! What the kubelet does to a command, an argument or the value of a variable: `$(NAME)` and `$$`.

use std::borrow::Cow;
use std::ops::Range;

/// Each `$$`, and each `$(...)` with the text between its brackets, which end at the first `)`.
pub fn references(text: &str) -> impl Iterator<Item = (Range<usize>, Option<&str>)> {
    let (mut at, mut has_closer) = (0, true);
    std::iter::from_fn(move || {
        loop {
            let start = at + memchr::memchr(b'$', &text.as_bytes()[at..])?;
            at = start + 1;
            if text[at..].starts_with('$') {
                at += 1;
                return Some((start..at, None));
            } else if has_closer && text[at..].starts_with('(') {
                if let Some(length) = text[at..].find(')') {
                    at += length + 1;
                    return Some((start..at, Some(&text[start + 2..at - 1])));
                }
                has_closer = false;
            }
        }
    })
}

pub struct Expanded<'a> {
    pub text: Cow<'a, str>,
    /// Each part of `text` that was put in, with the part of the written text that it stands for.
    replacements: Vec<(Range<usize>, Range<usize>)>,
}

impl<'a> Expanded<'a> {
    /// A reference without a value stays as it is. Gives nothing if the result is longer than `limit`.
    pub fn new<'v>(written: &'a str, limit: usize, value: impl Fn(&str) -> Option<&'v str>) -> Option<Self> {
        let (mut text, mut replacements, mut copied) = (String::new(), Vec::new(), 0);
        for (range, name) in references(written) {
            let Some(value) = name.map_or(Some("$"), &value) else { continue };
            text.extend([&written[copied..range.start], value]);
            copied = range.end;
            replacements.push((text.len() - value.len()..text.len(), range));
            if text.len() > limit {
                return None;
            }
        }
        let text = if replacements.is_empty() { Cow::Borrowed(written) } else { Cow::Owned(text + &written[copied..]) };
        (text.len() <= limit).then_some(Self { text, replacements })
    }

    /// The part of the written text that these bytes come from.
    pub fn as_written(&self, range: Range<usize>) -> Range<usize> {
        let origin = |offset: usize| {
            let begun = self.replacements.partition_point(|(put, _)| put.start <= offset);
            let start = match self.replacements[..begun].last() {
                Some((put, written)) if offset < put.end => return written.clone(),
                Some((put, written)) => written.end + (offset - put.end),
                None => offset,
            };
            start..start + 1
        };
        let start = origin(range.start).start;
        start..if range.is_empty() { start } else { origin(range.end - 1).end }
    }
}

#[cfg(test)]
mod tests {
    use super::Expanded;

    fn expand(written: &str) -> Option<Expanded<'_>> {
        Expanded::new(written, 20, |name| (name == "A").then_some("value"))
    }

    #[test]
    fn only_known_names_and_doubled_dollars_change() {
        for (written, expanded) in [
            ("$(A) $(B) $A", "value $(B) $A"),
            ("$$(A) $$$(A) $$", "$(A) $value $"),
            ("$(b $(A)) $(b $$)", "$(b $(A)) $(b $$)"),
            ("$(A $$ $", "$(A $ $"),
        ] {
            assert_eq!(expand(written).unwrap().text, expanded);
        }
        assert!(expand(&"$(A)".repeat(5)).is_none());
    }

    #[test]
    fn ranges_lead_back_to_the_written_text() {
        let expanded = expand("a $$b $(A) c").unwrap();
        assert_eq!([0..1, 2..4, 6..8, 11..12].map(|range| expanded.as_written(range)), [0..1, 2..5, 6..10, 11..12]);
    }
}
