//! Making half-typed YAML parse, so that the rest of its file can still be asked about.

use std::sync::Arc;

use crate::base::fault::FaultKind;
use crate::base::paths::is_yaml;
use crate::base::source::Source;
use crate::project::load::Wrapper;
use crate::syntax::yaml::{self, Parsed, Place};

const MAX_BROKEN_LINES: usize = 4;
/// How many lines a parser may read past a mistake before it stops.
const SUSPECTS: usize = 6;

/// The text with its broken lines turned into spaces, so that all else stays where it is.
/// Nothing if it parses as it is, or if that does not help.
pub fn blanked(text: &str) -> Option<String> {
    let mut source = Source::new("", text);
    let mut error = first_error(&source)?;
    for _ in 0..MAX_BROKEN_LINES {
        let above = (1..=source.position(error).line).rev().map(|line| source.line_range(line));
        let suspects = above.filter(|line| !source.text[line.clone()].trim().is_empty()).take(SUSPECTS);
        let mut furthest = None;
        for line in suspects {
            let mut text = source.text.clone();
            text.replace_range(line.clone(), &" ".repeat(line.len()));
            let candidate = Source::new("", text);
            match first_error(&candidate) {
                None => return Some(candidate.text.clone()),
                Some(next) if next > error => (error, furthest) = (next, Some(candidate)),
                Some(_) => {}
            }
        }
        source = furthest?;
    }
    None
}

fn first_error(source: &Arc<Source>) -> Option<usize> {
    let (roots, faults) = yaml::parse_all(Arc::clone(source));
    let faults = faults.into_iter().chain(embedded(&roots).flat_map(|parsed| parsed.faults));
    faults.filter(|fault| fault.kind == FaultKind::Syntax).map(|fault| fault.span.range().start).min()
}

/// The YAML files in the ConfigMaps among these documents.
pub fn embedded(roots: &[Place]) -> impl Iterator<Item = Parsed> {
    let objects = roots.iter().flat_map(|root| Vec::from_iter(root.get("items").items().chain([root.clone()])));
    let keys = objects.flat_map(|object| Wrapper::all_of(&object));
    keys.filter(|it| !it.is_binary && is_yaml(it.key.as_ref())).map(|it| yaml::parse_embedded(&it.value))
}

#[cfg(test)]
mod tests {
    use super::blanked;

    #[test]
    fn only_the_broken_lines_go() {
        assert_eq!(blanked("a: 1\n"), None);
        assert_eq!(blanked("a: 1\né\nb: 2\n").unwrap(), "a: 1\n  \nb: 2\n");
        assert_eq!(blanked("a: [1\nb: 2\nc: 3\nd\ne: 4\n").unwrap(), "     \nb: 2\nc: 3\n \ne: 4\n");
        assert_eq!(blanked("data:\n  a.yaml: |\n    b: 1\n    c\n").unwrap(), "data:\n  a.yaml: |\n    b: 1\n     \n");
    }
}
