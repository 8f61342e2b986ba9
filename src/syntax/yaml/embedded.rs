//! YAML within a string of another document, as in a ConfigMap. It is read as a file of its own would be, and its
//! places are then moved to where the outer file spells them.

use std::ops::Range;
use std::sync::Arc;

use super::locate::spellings;
use super::nodes::Nodes;
use super::parse::{Parsed, comments, parse, parse_all};
use super::place::Place;
use super::tree::{Document, Kind};
use crate::base::source::{Source, Span};

pub fn parse_embedded(holder: &Place) -> Parsed {
    let (inner, offsets) = (source_of(holder), Offsets::of(holder));
    let Parsed { root, mut faults } = parse(inner);
    for fault in &mut faults {
        fault.span = offsets.span(&fault.span);
        fault.fixes.iter_mut().flat_map(|fix| &mut fix.edits).for_each(|edit| edit.span = offsets.span(&edit.span));
        fault.labels.iter_mut().for_each(|label| label.span = offsets.span(&label.span));
    }
    Parsed { root: root.map(|root| offsets.root(&root)), faults }
}

/// Every document up to the first syntax error.
pub fn embedded_documents(holder: &Place) -> Vec<Place> {
    let offsets = Offsets::of(holder);
    parse_all(source_of(holder)).0.iter().map(|root| offsets.root(root)).collect()
}

pub fn embedded_comments(holder: &Place) -> Vec<Span> {
    let offsets = Offsets::of(holder);
    comments(&source_of(holder)).iter().map(|comment| offsets.span(comment)).collect()
}

fn source_of(holder: &Place) -> Arc<Source> {
    Source::new(&holder.source().path, holder.text().unwrap_or_default())
}

/// For each byte of the inner text, where its character is written.
struct Offsets<'a> {
    holder: &'a Place,
    written: Vec<Range<u32>>,
}

impl<'a> Offsets<'a> {
    fn of(holder: &'a Place) -> Self {
        let characters = spellings(holder.document(), holder.node());
        let bytes = characters.flat_map(|(bytes, at)| std::iter::repeat_n(at.start as u32..at.end as u32, bytes.len()));
        Self { holder, written: bytes.collect() }
    }

    fn range(&self, inner: Range<usize>) -> Range<usize> {
        let last = self.written[..inner.end.min(self.written.len())].last().or(self.written.first());
        let end = last.map_or_else(|| self.holder.extent().range().end, |last| last.end as usize);
        let first = self.written.get(inner.start).filter(|_| !inner.is_empty());
        first.map_or(end, |first| first.start as usize)..end
    }

    fn span(&self, inner: &Span) -> Span {
        // An empty value belongs to the text before it, but an empty span points at the text after it.
        let next = self.written.get(inner.range().start).filter(|_| inner.range().is_empty());
        let range = next.map_or_else(|| self.range(inner.range()), |next| next.start as usize..next.start as usize);
        Span::new(self.holder.source(), range)
    }

    fn root(&self, inner: &Place) -> Place {
        Place::new(&Arc::new(self.document(inner.document())), inner.node())
    }

    fn document(&self, inner: &Document) -> Document {
        let (source, mut nodes, mut strings) =
            (self.holder.source(), Vec::from_iter(inner.nodes.iter()), inner.strings.clone());
        for node in &mut nodes {
            let range = self.range(node.range());
            (node.start, node.end) = (range.start as u32, range.end as u32);
            if node.decoded || matches!(node.kind, Kind::Null | Kind::List | Kind::Map | Kind::Alias) {
                continue;
            }
            let (text, written) = (&inner.source.text[node.content()], self.range(node.content()));
            node.decoded = source.text.get(written.clone()) != Some(text);
            node.first = if node.decoded { strings.len() } else { written.start } as u32;
            strings.extend(node.decoded.then_some(text));
        }
        let (source, children) = (Arc::clone(source), inner.children.clone());
        Document { source, nodes: Nodes::from_iter(nodes), children, strings, is_portable: false, ..*inner }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_write_the_string_gives_the_same_values_at_their_own_text() {
        let inner = "---\nä: &a {b: 'x''y', c: \"1\\t2\"}\nd:\n- *a\n- |\n  one\n  two\ne:\nf: last\n";
        let block: String = inner.lines().map(|line| format!("  {line}\n")).collect();
        let expected = parse(Source::new("a", inner)).root.unwrap().to_json();
        for written in [format!("|\n{block}"), format!("|\n{block}").replace('\n', "\r\n"), format!("{inner:?}")] {
            let holder = parse(Source::new("a", format!("é: 1\nkey: {written}"))).root.unwrap().get("key");
            let root = parse_embedded(&holder).root.unwrap();
            assert_eq!(root.to_json(), expected, "{written}");
            assert_eq!([root.get("f").span().text(), root.entry("ä").key_span().text()], ["last", "ä"], "{written}");
        }
    }
}
