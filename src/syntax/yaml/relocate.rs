//! The fix that moves an entry to another map, with its comments.

use std::ops::Range;

use super::place::Place;
use super::respell::can_be_plain;
use super::tree::{Kind, NO_NODE, Style};
use crate::base::fix::{Edit, Fix};

const BLANKS: [char; 2] = [' ', '\t'];

/// An entry's text, without the indentation of its key.
struct Cutting {
    lines: Vec<String>,
    fits_in_flow: bool,
}

impl Place {
    /// Moves this entry into the field `key` of the map `owner`, which is added if it is missing.
    pub fn moved_under(&self, owner: &Place, key: &str) -> Option<Fix> {
        self.moved_to(owner, Some(key), format!("Move it under `{key}`"))
    }

    /// Moves this entry into the map `target`, or into that map's field `under`.
    pub fn moved_to(&self, target: &Place, under: Option<&str>, title: String) -> Option<Fix> {
        let home = under.map_or_else(|| target.clone(), |key| target.get(key));
        if home.entry(self.document().key(self.node())).exists() || !self.is_own_entry() || !target.is_written_map() {
            return None;
        }
        let (mut cutting, removal) = self.cut()?;
        let insertion = match under {
            Some(key) if !home.exists() => {
                cutting.nest_under(key, target.is_flow());
                target.appending(&cutting)?
            }
            _ if home.is_null() => home.filling(&cutting)?,
            _ => home.appending(&cutting)?,
        };
        let (removed, inserted) = (removal.span.range(), insertion.span.range());
        (removed.end <= inserted.start || inserted.end <= removed.start).then(|| Fix::new(title, [removal, insertion]))
    }

    /// The map or list in which it is written.
    pub fn holder(&self) -> Option<Place> {
        Some(self.document().written(self.node()).parent).filter(|&it| it != NO_NODE).map(|it| self.at(it))
    }

    fn is_own_entry(&self) -> bool {
        self.exists() && self.document().key_node(self.node()).is_some()
    }

    fn is_written_map(&self) -> bool {
        self.exists() && self.document().written(self.node()).kind == Kind::Map
    }

    fn edit(&self, range: Range<usize>, text: impl Into<String>) -> Edit {
        Edit { span: self.document().span(range), text: text.into() }
    }

    fn line_of(&self, offset: usize) -> Range<usize> {
        self.source().line_range(self.source().position(offset).line)
    }

    /// What is before this entry's key on its line.
    fn lead(&self) -> &str {
        let start = self.extent().range().start;
        &self.source().text[self.line_of(start).start..start]
    }

    fn line_break(&self) -> &str {
        if self.source().text[self.line_of(self.extent().range().start).end..].starts_with("\r\n") {
            "\r\n"
        } else {
            "\n"
        }
    }

    /// The entry's text, and the edit that takes it out.
    fn cut(&self) -> Option<(Cutting, Edit)> {
        let (text, own) = (&self.source().text, self.extent().range());
        let written = &text[own.clone()];
        // Such a string takes in the empty lines after it.
        if written.contains("|+") || written.contains(">+") {
            return None;
        }
        if self.is_in_flow() {
            let cutting = Cutting { lines: vec![written.to_owned()], fits_in_flow: true };
            let range =
                match (text[own.end..].strip_prefix(','), text[..own.start].trim_end_matches(BLANKS).strip_suffix(','))
                {
                    (Some(rest), _) => own.start..text.len() - rest.trim_start_matches(BLANKS).len(),
                    (None, before) => before.map_or(own.start, str::len)..own.end,
                };
            return (!written.contains('\n')).then(|| (cutting, self.edit(range, "")));
        }
        let (column, end, holder) = (self.lead().len(), self.line_of(own.end).end, self.holder()?);
        let (start, removed) = if self.lead().trim().is_empty() {
            let start = self.start_of_comments();
            (start, self.whole_lines(holder.emptied_by(self).unwrap_or(start), end))
        } else {
            // It shares its line with a dash, which the next entry takes over.
            let next = text.len() - text[end..].trim_start().len();
            let is_sibling = next < holder.extent().range().end && !text[next..].starts_with('#');
            is_sibling.then_some((own.start, own.start..next))?
        };
        let outdented = |line: &str| line[(line.len() - line.trim_start_matches(' ').len()).min(column)..].to_owned();
        let lines = Vec::from_iter(text[start..end].lines().map(outdented));
        let is_plain = self.document().written(self.node()).style == Style::Plain;
        let needs_block = self.as_str().is_some_and(|value| is_plain && !can_be_plain(value, true));
        let fits_in_flow = lines == [written] && !needs_block;
        Some((Cutting { lines, fits_in_flow }, self.edit(removed, "")))
    }

    /// The start of the comment lines that are directly above this entry and as deep, or else of its own line.
    fn start_of_comments(&self) -> usize {
        let (source, prefix) = (self.source(), format!("{}#", self.lead()));
        let above = (1..self.extent().position().line).rev().map(|number| source.line_range(number));
        let comments = above.take_while(|line| source.text[line.clone()].starts_with(&prefix));
        comments.last().unwrap_or_else(|| self.line_of(self.extent().range().start)).start
    }

    /// The start of the line of this map's key, if nothing but that key would be left without `entry`.
    fn emptied_by(&self, entry: &Place) -> Option<usize> {
        let line = self.line_of(self.extent().range().start);
        let rest = self.source().text.get(line.start..entry.start_of_comments())?.trim();
        let is_bare = self.is_own_entry() && rest.strip_suffix(':') == Some(self.key_span().text());
        (is_bare && self.extent().range().end == entry.extent().range().end).then_some(line.start)
    }

    /// With the line break before them, or at the top of the file with the one after them.
    fn whole_lines(&self, start: usize, end: usize) -> Range<usize> {
        match start.checked_sub(1) {
            Some(_) => self.source().line_range(self.source().position(start).line - 1).end..end,
            None => 0..end + self.line_break().len(),
        }
    }

    /// Adds an entry at the end of this map.
    fn appending(&self, cutting: &Cutting) -> Option<Edit> {
        let range = self.is_written_map().then(|| self.document().written(self.node()).range())?;
        let text = &self.source().text;
        if !self.is_flow() {
            return Some(self.lines_after(range.end, range.start - self.line_of(range.start).start, cutting));
        }
        let filled = text[..range.end].strip_suffix('}').filter(|_| cutting.fits_in_flow)?.trim_end();
        let comma = if filled.ends_with('{') {
            ""
        } else if filled.ends_with(',') {
            " "
        } else {
            ", "
        };
        let is_in_comment = text[self.line_of(filled.len()).start..filled.len()].contains('#');
        (!is_in_comment).then(|| self.edit(filled.len()..filled.len(), format!("{comma}{}", cutting.lines[0])))
    }

    /// Adds an entry below a key that has no value.
    fn filling(&self, cutting: &Cutting) -> Option<Edit> {
        let is_bare = !self.is_in_flow() && self.extent().text().ends_with(':');
        is_bare.then(|| self.lines_after(self.key_span().range().end, self.lead().len() + 2, cutting))
    }

    fn lines_after(&self, offset: usize, column: usize, cutting: &Cutting) -> Edit {
        let (end, line_break) = (self.line_of(offset).end, self.line_break());
        let indented = |line: &String| format!("{line_break}{:1$}{line}", "", if line.is_empty() { 0 } else { column });
        self.edit(end..end, String::from_iter(cutting.lines.iter().map(indented)))
    }
}

impl Cutting {
    fn nest_under(&mut self, key: &str, is_in_flow: bool) {
        if is_in_flow {
            self.lines[0] = format!("{key}: {{{}}}", self.lines[0]);
        } else {
            self.lines.iter_mut().filter(|line| !line.is_empty()).for_each(|line| line.insert_str(0, "  "));
            self.lines.insert(0, format!("{key}:"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::parse;
    use crate::base::fix::edited;
    use crate::base::source::Source;

    fn moved(file: &str, from: &str, target: &str, under: Option<&str>) -> Option<String> {
        let root = parse(Source::new("a", file)).root.unwrap();
        let target = if target.is_empty() { root.clone() } else { root.path(target) };
        Some(edited(file, &root.path(from).moved_to(&target, under, String::new())?.edits))
    }

    #[test]
    fn an_entry_takes_its_comments_and_its_lines_along() {
        for (file, from, target, under, wanted) in [
            ("a:\n  b: 1\n# why\nx: 2 # two\n", "x", "a", None, "a:\n  b: 1\n  # why\n  x: 2 # two\n"),
            ("x:\n- |\n  p\n\n  q\na:\n  b: 1", "x", "a", None, "a:\n  b: 1\n  x:\n  - |\n    p\n\n    q"),
            ("a:\n  x: 1\n  b: 2\nc: 3\n", "a.x", "", None, "a:\n  b: 2\nc: 3\nx: 1\n"),
            ("c: 3\na:\n  x: 1\n", "a.x", "", Some("b"), "c: 3\nb:\n  x: 1\n"),
            ("a: # stays\n  x: 1\nb:\n", "a.x", "", Some("b"), "a: # stays\nb:\n  x: 1\n"),
            ("- x: 1\n  a:\n    b: 2\n", "0.x", "0", Some("a"), "- a:\n    b: 2\n    x: 1\n"),
            ("a: {b: 1}\nx: 'y'\n", "x", "a", None, "a: {b: 1, x: 'y'}\n"),
            ("- {a: {x: 1, y: 2}}\n", "0.a.x", "0", Some("b"), "- {a: {y: 2}, b: {x: 1}}\n"),
            ("a: {y: 2, x: 1}\nb: {}\n", "a.x", "b", None, "a: {y: 2}\nb: {x: 1}\n"),
        ] {
            for line_break in ["\n", "\r\n"] {
                let [file, wanted] = [file, wanted].map(|text| text.replace('\n', line_break));
                assert_eq!(moved(&file, from, target, under), Some(wanted));
            }
        }
    }

    #[test]
    fn nothing_is_moved_where_it_would_be_lost_or_misread() {
        for file in ["a: {x: 1}\nx: 2", "a: {}\nx: 2 # two", "a: {}\nx: b,c", "b: &b {}\na: *b\nx: 2", "a: []\nx: 2"] {
            assert_eq!(moved(file, "x", "a", None), None, "{file}");
        }
    }
}
