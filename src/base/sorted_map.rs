//! A map that is only read, such as a job's labels or a section of the config.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::base::sorting::Sort;

/// Up to here, comparing lengths one by one is quicker than a binary search.
const FEW: usize = 16;

/// Reads and prints as a `BTreeMap` does, which takes room for eleven entries as soon as it has one, and much code for
/// each type of value. Its clones share the entries.
#[derive(Clone, Debug)]
pub struct SortedMap<V>(Arc<[(String, V)]>);

pub struct Iter<'a, V>(std::slice::Iter<'a, (String, V)>);

impl<V> Clone for Iter<'_, V> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<'a, V> Iterator for Iter<'a, V> {
    type Item = (&'a String, &'a V);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(|(key, value)| (key, value))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<V> SortedMap<V> {
    /// Of two entries with one key, the later stays.
    fn new(mut entries: Vec<(String, V)>) -> Self {
        entries.sort_with(|a, b| a.0.cmp(&b.0));
        entries.dedup_by(|later, earlier| {
            let is_repeat = later.0 == earlier.0;
            if is_repeat {
                std::mem::swap(later, earlier);
            }
            is_repeat
        });
        Self(entries.into())
    }

    #[inline]
    pub fn get(&self, key: &str) -> Option<&V> {
        let index = match self.0.len() {
            ..=FEW => self.0.iter().position(|(own, _)| own == key),
            _ => self.0.binary_search_by(|(own, _)| own.as_str().cmp(key)).ok(),
        };
        index.map(|index| &self.0[index].1)
    }

    pub fn contains_key(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub fn values(&self) -> impl Iterator<Item = &V> + Clone {
        self.0.iter().map(|(_, value)| value)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn iter(&self) -> Iter<'_, V> {
        Iter(self.0.iter())
    }

    #[inline]
    pub fn keys(&self) -> impl Iterator<Item = &String> + Clone {
        self.0.iter().map(|(key, _)| key)
    }
}

impl SortedMap<String> {
    pub fn has(&self, key: &str, value: &str) -> bool {
        self.get(key).is_some_and(|own| own == value)
    }
}

impl<V: PartialEq> PartialEq for SortedMap<V> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

impl<V> Default for SortedMap<V> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<V> FromIterator<(String, V)> for SortedMap<V> {
    fn from_iter<I: IntoIterator<Item = (String, V)>>(entries: I) -> Self {
        Self::new(Vec::from_iter(entries))
    }
}

impl<'a, V> IntoIterator for &'a SortedMap<V> {
    type Item = (&'a String, &'a V);
    type IntoIter = Iter<'a, V>;

    #[inline]
    fn into_iter(self) -> Iter<'a, V> {
        self.iter()
    }
}

impl<V: Serialize> Serialize for SortedMap<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self)
    }
}

impl<'de, V: Deserialize<'de>> Deserialize<'de> for SortedMap<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Entries(PhantomData))
    }
}

struct Entries<V>(PhantomData<V>);

impl<'de, V: Deserialize<'de>> Visitor<'de> for Entries<V> {
    type Value = SortedMap<V>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut entries = Vec::with_capacity(map.size_hint().unwrap_or(0).min(FEW));
        while let Some(entry) = map.next_entry()? {
            entries.push(entry);
        }
        Ok(SortedMap::new(entries))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn holds_and_prints_what_a_btree_map_does() {
        for count in [0, 3, 10 * FEW] {
            let entries = (0..count).rev().map(|number| (format!("key-{}", number / 2), number));
            let (ours, theirs) = (SortedMap::from_iter(entries.clone()), BTreeMap::from_iter(entries));
            let text = serde_json::to_string(&ours).unwrap();
            assert_eq!(text, serde_json::to_string(&theirs).unwrap());
            assert_eq!(serde_json::from_str::<SortedMap<usize>>(&text).unwrap(), ours);
            assert!(theirs.iter().all(|(key, value)| ours.get(key) == Some(value)) && !ours.contains_key("key"));
        }
    }
}
