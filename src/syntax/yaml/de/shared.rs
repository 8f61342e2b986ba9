//! One decoded value for all the places that spell it alike, in any file.
//!
//! Most jobs repeat the labels, resources or whole pods of others. Only a value that was decoded without a remark is
//! kept, so the result is the same whether or not it is found here.

use std::any::{Any, TypeId};
use std::cell::Cell;
use std::fmt;
use std::hash::BuildHasher;
use std::marker::PhantomData;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxBuildHasher;
use serde::de::{Deserialize, Deserializer, Visitor};

use super::value::{Mode, Value};
use crate::base::source::{Source, Span};
use crate::syntax::yaml::tree::Kind;

pub const SHARED: &str = "<shared>";
/// A new value replaces the one in its slot.
const SLOTS: usize = 1 << 14;

/// On the heap, whose huge pages make a random slot quicker to reach.
static TABLE: LazyLock<Vec<Mutex<Option<Box<Entry>>>>> =
    LazyLock::new(|| (0..SLOTS).map(|_| Mutex::new(None)).collect());

struct Entry {
    key: Key,
    /// What decoding it counted against the file's limit.
    cost: usize,
    value: Box<dyn Any + Send>,
}

struct Key {
    text: Span,
    /// False if an alias or a tag may give the text another meaning elsewhere.
    is_portable: bool,
    mode: Mode,
}

/// serde has no way to pass values of our own between a `Deserializer` and a visitor.
enum Message {
    Wanted(Key),
    Found { cost: usize },
    Decoded { slot: usize, key: Key, value: Box<dyn Any + Send> },
}

thread_local!(static MESSAGE: Cell<Option<Message>> = const { Cell::new(None) });

fn send(message: Option<Message>) {
    MESSAGE.with(|slot| slot.set(message));
}

fn receive() -> Option<Message> {
    MESSAGE.with(Cell::take)
}

/// For `#[serde(deserialize_with)]`. The value must be cheap to clone, and hold no `Place`.
pub fn shared<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Clone + Send + 'static,
{
    deserializer.deserialize_newtype_struct(SHARED, Sharing(PhantomData))
}

/// Lets go of the values last seen in a text that is out of use, and so of that text.
pub fn forget_shared(is_in_use: impl Fn(&Source) -> bool) {
    (0..SLOTS).for_each(|slot| drop(lock(slot).take_if(|entry| !is_in_use(entry.key.text.source()))));
}

fn lock(slot: usize) -> MutexGuard<'static, Option<Box<Entry>>> {
    TABLE[slot].lock().unwrap_or_else(PoisonError::into_inner)
}

impl Key {
    fn slot(&self, of: TypeId) -> usize {
        let hash = match self.is_portable {
            true => FxBuildHasher.hash_one((of, self.text.text())),
            false => FxBuildHasher.hash_one((of, self.text.text().as_ptr())),
        };
        hash as usize % SLOTS
    }

    fn matches(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.text.text(), other.text.text());
        self.mode == other.mode
            && (std::ptr::eq(ours, theirs) || self.is_portable && other.is_portable && ours == theirs)
    }
}

/// How the decoder stood before a shared value.
pub struct Start {
    spent: usize,
    remarks: usize,
}

impl Value<'_, '_> {
    pub(super) fn offer_to_share(&self) -> Start {
        let (document, decoder) = (self.run.document, &*self.run.decoder);
        // The text of a `|` string is without its header, and may be that of a map.
        let is_collection = matches!(document.kind(self.node), Kind::Map | Kind::List);
        let is_plain = is_collection && self.earlier.is_empty() && !self.mode.is_blank && decoder.left_out.is_empty();
        let key =
            || Key { text: document.defining_text(self.node), is_portable: document.is_portable, mode: self.mode };
        send(is_plain.then(key).map(Message::Wanted));
        Start { spent: decoder.spent, remarks: decoder.remarks }
    }
}

impl super::Decoder {
    pub(super) fn finish_sharing(&mut self, start: Start) {
        match receive() {
            Some(Message::Found { cost }) => self.spent = self.spent.saturating_add(cost),
            Some(Message::Decoded { slot, key, value }) if self.remarks == start.remarks && !self.is_exhausted() => {
                *lock(slot) = Some(Box::new(Entry { key, cost: self.spent - start.spent, value }));
            }
            _ => {}
        }
    }
}

struct Sharing<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de> + Clone + Send + 'static> Visitor<'de> for Sharing<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        let mut found = None;
        let vacancy = look_up(TypeId::of::<T>(), &mut |value| {
            found = value.downcast_ref::<T>().cloned();
            found.is_some()
        });
        if let Some(value) = found {
            return Ok(value);
        }
        let value = T::deserialize(deserializer)?;
        send(vacancy.map(|(slot, key)| Message::Decoded { slot, key, value: Box::new(value.clone()) }));
        Ok(value)
    }
}

/// Offers a known value to `take`. Otherwise gives the place for one, if it is to be shared.
fn look_up(of: TypeId, take: &mut dyn FnMut(&dyn Any) -> bool) -> Option<(usize, Key)> {
    let Some(Message::Wanted(key)) = receive() else { return None };
    let slot = key.slot(of);
    let mut known = lock(slot);
    let Some(entry) = known.as_mut().filter(|entry| entry.key.matches(&key) && take(&*entry.value)) else {
        return Some((slot, key));
    };
    send(Some(Message::Found { cost: entry.cost }));
    // The newer text outlives the older.
    entry.key = key;
    None
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::sync::Arc;

    use super::super::{Coercion, Decoder};
    use crate::base::source::Source;
    use crate::syntax::yaml::parse;

    #[derive(Default, serde::Deserialize)]
    struct Holder {
        #[serde(deserialize_with = "super::shared")]
        map: Arc<BTreeMap<String, String>>,
    }

    fn decode(text: &str, coercion: Coercion) -> (Arc<BTreeMap<String, String>>, usize) {
        let mut decoder = Decoder::default();
        let holder: Holder = decoder.decode(&parse(Source::new("a", text)).root.unwrap(), coercion);
        (holder.map, decoder.faults.len())
    }

    #[test]
    fn equal_text_gives_one_value() {
        // Another test may take the slot in between.
        let is_shared = |_| {
            let [a, b] = ["map:\n  a: one\nb: 1\n", "c: 2\nmap:\n  a: one\n"].map(|it| decode(it, Coercion::On).0);
            Arc::ptr_eq(&a, &b)
        };
        assert!((0..10).any(is_shared));
    }

    #[test]
    fn what_surrounds_the_text_still_counts() {
        let pairs = [
            ["x: &x one\nmap: {a: *x}\n", "x: &x two\nmap: {a: *x}\n"],
            ["map:\n  a: |+\n    one\n\nb: 1\n", "map:\n  a: |+\n    one\nb: 1\n"],
            ["map:\n  a: |\n    one\n", "map:\n  a: |\n    one"],
            ["map:\n  a: |1\n    one\n", "map:\n a: |1\n    one\n"],
        ];
        for [first, second] in pairs {
            assert_ne!(decode(first, Coercion::On).0, decode(second, Coercion::On).0, "{first:?}");
        }
    }

    #[test]
    fn a_fault_is_reported_at_every_copy() {
        let faults = |text, coercion| decode(text, coercion).1;
        assert_eq!([(); 2].map(|()| faults("map: {a: [b]}", Coercion::On)), [1, 1]);
        assert_eq!([Coercion::On, Coercion::Off].map(|coercion| faults("map: {a: 1}", coercion)), [0, 1]);
        assert_eq!(["map:\n  a: b\n", "map: |\n  a: b\n"].map(|text| faults(text, Coercion::On)), [0, 1]);
    }
}
