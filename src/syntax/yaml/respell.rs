//! Fixes that change one scalar, and keep the way in which it is quoted.

use std::ops::Range;

use super::locate;
use super::place::Place;
use super::scalar::{self, Scalar};
use super::tree::{Kind, NO_NODE, Style};
use crate::base::fix::{Edit, Fix};

impl Place {
    /// Makes this scalar the string `text`. It gets quotes if it then needs them.
    pub fn rewritten(&self, text: &str) -> Option<Fix> {
        let (document, old) = (self.document(), self.text().filter(|_| !self.is_null())?);
        let node = document.node(self.node());
        let edit = if node.style == Style::Plain && !can_be_plain(text, self.is_in_flow()) {
            let span = document.span(node.range());
            (span.text() == old).then(|| Edit { span, text: quoted(text) })?
        } else {
            let (before, after) = difference(old, text);
            let span = document.span(locate::within(document, self.node(), before.clone())?);
            // Folded lines, and escapes other than ours, are not written as they read.
            let is_literal = span.text() == spelt(&old[before], node.style)?;
            is_literal.then_some(Edit { span, text: spelt(&text[after], node.style)? })?
        };
        Some(Fix::new(format!("Write `{text}`"), [edit]))
    }

    /// A fix for each text. A single one is certain.
    pub fn rewritten_as_one_of(&self, texts: &[impl AsRef<str>]) -> Vec<Fix> {
        texts.iter().filter_map(|text| Some(self.rewritten(text.as_ref())?.certain_if(texts.len() == 1))).collect()
    }

    /// Replaces some bytes of this string.
    pub fn spliced(&self, range: Range<usize>, with: &str) -> Option<Fix> {
        let old = self.text()?;
        self.rewritten(&[old.get(..range.start)?, with, old.get(range.end..)?].concat())
    }

    /// Makes a string of what is written here, if that is on one line.
    pub(super) fn put_in_quotes(&self) -> Option<Fix> {
        let span = self.document().span(self.document().node(self.node()).range());
        let text = (!span.text().contains(['\n', '\r'])).then(|| quoted(span.text()))?;
        Some(Fix::write(span, text).titled("Put it in quotes"))
    }

    pub(super) fn without_quotes(&self) -> Option<Fix> {
        let span = self.span();
        let text = self.text().filter(|text| span.text().len() == text.len() + 2)?;
        Some(Fix::write(span, text).titled("Remove the quotes"))
    }

    /// Makes this scalar the only item of a list.
    pub(super) fn put_in_list(&self) -> Option<Fix> {
        let (span, node) = (self.span(), self.document().node(self.node()));
        let text = self.as_str().filter(|_| span.range() == node.range())?;
        let item = if node.style == Style::Plain && !can_be_plain(text, true) { &quoted(text) } else { span.text() };
        // Several words may have been meant as several items.
        Some(Fix::write(span.clone(), format!("[{item}]")).certain_if(!text.contains([' ', ','])))
    }

    /// Whether it is between brackets or braces.
    pub(super) fn is_in_flow(&self) -> bool {
        let parent = self.document().node(self.node()).parent;
        parent != NO_NODE && self.at(parent).is_flow()
    }

    pub(super) fn is_flow(&self) -> bool {
        let node = self.document().node(self.node());
        let is_collection = matches!(node.kind, Kind::List | Kind::Map);
        is_collection && (self.source().text[node.range()].starts_with(['[', '{']) || self.is_in_flow())
    }
}

/// The part of each that is left without the start and the end that they share.
fn difference(old: &str, new: &str) -> (Range<usize>, Range<usize>) {
    fn shared(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
        a.zip(b).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
    }
    let start = shared(old.chars(), new.chars());
    let end = shared(old[start..].chars().rev(), new[start..].chars().rev());
    (start..old.len() - end, start..new.len() - end)
}

/// A part of a string, as a scalar of this style spells it.
fn spelt(text: &str, style: Style) -> Option<String> {
    (!text.contains(char::is_control)).then(|| match style {
        Style::SingleQuoted => text.replace('\'', "''"),
        Style::DoubleQuoted => text.replace('\\', r"\\").replace('"', "\\\""),
        Style::Plain | Style::Block => text.to_owned(),
    })
}

pub(super) fn quoted(text: &str) -> String {
    if text.contains(['"', '\\']) { format!("'{}'", text.replace('\'', "''")) } else { format!("\"{text}\"") }
}

/// Whether it is the same string without quotes.
pub(super) fn can_be_plain(text: &str, is_in_flow: bool) -> bool {
    let has_bad_start = text.starts_with(|c| "?:,[]{}#&*!|>'\"%@` ".contains(c)) || text.starts_with("- ");
    let has_sign = text == "-" || text.contains(": ") || text.contains(" #") || text.ends_with([':', ' ']);
    let has_flow_sign = is_in_flow && text.contains([',', '[', ']', '{', '}', '?']);
    scalar::resolve(text) == Scalar::String && !(has_bad_start || has_sign || has_flow_sign)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::parse;
    use crate::base::fix::edited;
    use crate::base::source::Source;

    fn rewritten(file: &str, path: &str, text: &str) -> Option<String> {
        let fix = parse(Source::new("a", file)).root.unwrap().path(path).rewritten(text)?;
        Some(edited(file, &fix.edits))
    }

    #[test]
    fn quotes_stay_and_are_added_only_where_needed() {
        assert_eq!(rewritten("a: 'x''y' # z", "a", "x'z'").unwrap(), "a: 'x''z''' # z");
        assert_eq!(rewritten("a: \"^b.c\"", "a", r"^b\.c").unwrap(), r#"a: "^b\\.c""#);
        assert_eq!(rewritten("a: b", "a", "b,c").unwrap(), "a: b,c");
        assert_eq!(rewritten("a: [b]", "a.0", "b,c").unwrap(), "a: [\"b,c\"]");
        assert_eq!(rewritten("a: b\n  c", "a", "bc"), None);
    }

    proptest! {
        #[test]
        fn the_file_then_has_the_new_string(text in r#"[ab1 :#'"\\*,\[.-]{0,5}"#, form in 0..6_usize) {
            let file = ["- a", "- 'a''b'", r#"- "a\\b""#, "[a, b]", "- &x a # c", "- 1"][form];
            let after = rewritten(file, "0", &text).unwrap();
            let item = parse(Source::new("a", &after)).root.map(|root| root.item(0));
            prop_assert_eq!(item.as_ref().and_then(|it| it.as_str()), Some(&*text), "{}", after);
        }
    }
}
