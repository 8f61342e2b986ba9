//! Works out which entries of a map take effect, given repeated keys and `<<`.

use super::locate;
use super::tree::{Document, Kind, NodeId, SMALL_MAP, Style};
use crate::base::fault::{Fault, FaultKind, Problem};
use crate::base::sorting::Sort;

/// An entry in the order in which Prow applies it.
#[derive(Clone, Copy)]
struct Applied {
    value: NodeId,
    /// The value of the `<<` that brought it.
    merge: Option<NodeId>,
    position: usize,
}

/// A bit for each key, by its length and its ends. Keys that set different bits differ.
#[derive(Clone, Copy, Default)]
pub struct Keys {
    bits: [u64; 4],
    count: usize,
}

impl Keys {
    /// Tells whether the key is sure to be new.
    #[inline(always)]
    pub fn add(&mut self, key: &str) -> bool {
        let ends = match key.as_bytes() {
            [first, .., last] => usize::from(*first) * 11 + usize::from(*last),
            _ => 0,
        };
        let bit = (key.len() * 53 + ends) % 256;
        let is_new = self.bits[bit / 64] & 1 << (bit % 64) == 0;
        self.bits[bit / 64] |= 1 << (bit % 64);
        self.count += usize::from(is_new);
        is_new
    }

    /// Whether a map with this many entries needs no settling. A key that was not added makes that false.
    #[inline]
    pub fn are_distinct(self, entries: usize) -> bool {
        entries <= SMALL_MAP && self.count == entries
    }
}

pub fn is_merge_key(document: &Document, key: NodeId) -> bool {
    document.written(key).style == Style::Plain && document.text(key) == "<<"
}

/// Appends to `document.children` those of the `written` values and of their merges that take effect,
/// and returns how many they are.
pub fn settle(document: &mut Document, written: &[NodeId], faults: &mut Vec<Fault>) -> Result<usize, Problem> {
    if is_simple(document, written) {
        document.children.extend_from_slice(written);
        return Ok(written.len());
    }
    let mut applied = expand(document, written)?;
    applied.sort_on(|entry| document.key(entry.value));
    let mut winners = Vec::with_capacity(applied.len());
    for rivals in applied.chunk_by(|a, b| document.key(a.value) == document.key(b.value)) {
        report_losers(document, rivals, faults);
        winners.extend(rivals.last().copied());
    }
    let mut in_order = winners.clone();
    in_order.sort_on(|entry| entry.position);
    document.children.extend(in_order.iter().map(|entry| entry.value));
    if winners.len() > SMALL_MAP {
        document.children.extend(winners.iter().map(|entry| entry.value));
    }
    Ok(winners.len())
}

fn is_simple(document: &Document, written: &[NodeId]) -> bool {
    let mut seen = Keys::default();
    written.len() <= SMALL_MAP
        && written.iter().enumerate().all(|(index, &value)| {
            let key = document.key(value);
            key != "<<" && (seen.add(key) || written[..index].iter().all(|&other| document.key(other) != key))
        })
}

fn expand(document: &Document, written: &[NodeId]) -> Result<Vec<Applied>, Problem> {
    let mut applied = Vec::with_capacity(written.len());
    for value in written {
        if !is_merge_key(document, value - 1) {
            applied.push(Applied { value: *value, merge: None, position: applied.len() });
            continue;
        }
        let is_list = document.written(*value).kind == Kind::List;
        let maps = if is_list { document.items(*value) } else { std::slice::from_ref(value) };
        // The first map of a list wins, so it is applied last.
        for &map in maps.iter().rev() {
            if document.kind(map) != Kind::Map {
                return Err(Problem::with_remedy(
                    locate::key(document, *value).range(),
                    "`<<` can merge only maps",
                    "give it a map, the alias of a map, or a list of those written here, as in `<<: [*a, *b]`",
                ));
            }
            for &merged in document.values(map) {
                applied.push(Applied { value: merged, merge: Some(*value), position: applied.len() });
            }
        }
    }
    Ok(applied)
}

/// Reports the keys written in the map itself that lose among `rivals`, which share a key.
fn report_losers(document: &Document, rivals: &[Applied], faults: &mut Vec<Fault>) {
    let [.., _, winner] = rivals else { return };
    let key = document.key(winner.value);
    let key_span = |value| locate::key(document, value);
    let mut own = rivals.iter().filter(|entry| entry.merge.is_none());
    let Some(mut last) = own.next() else { return };
    for repeat in own {
        let message = format!("the key `{key}` is repeated, and only its last value counts");
        faults.push(
            Fault::new(FaultKind::DuplicateKey, key_span(repeat.value), message)
                .with_label(key_span(last.value), "this value is dropped")
                .with_help("remove one of the two, or merge their values"),
        );
        last = repeat;
    }
    if let Some(merge) = winner.merge.filter(|_| !document.same_value(last.value, winner.value)) {
        let message = format!("`{key}` has no effect, because the `<<` below it overrides it");
        faults.push(
            Fault::new(FaultKind::OverriddenByMerge, key_span(last.value), message)
                .with_label(key_span(merge), "Prow applies this merge over the keys above it")
                .with_label(key_span(winner.value), "this value is used")
                .with_help(format!("move `<<` above `{key}`")),
        );
    }
}
