//! Stable sorts that share one compiled algorithm.
//!
//! Each use of std's sorts compiles them again. These order positions, and then move each item once.

use std::cmp::Ordering;
use std::collections::BTreeMap;

pub trait Sort<T> {
    fn sort_with(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn sort_on<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.sort_with(|a, b| key(a).cmp(&key(b)));
    }
}

impl<T> Sort<T> for [T] {
    fn sort_with(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        for (a, b) in swaps(self.len(), &|a, b| compare(&self[a], &self[b])) {
            self.swap(a, b);
        }
    }
}

pub trait CollectMap<K: Ord, V>: Iterator<Item = (K, V)> + Sized {
    /// As `collect`, which would compile a sort for this one iterator.
    fn collect_map(self) -> BTreeMap<K, V> {
        let mut map = BTreeMap::new();
        for (key, value) in self {
            map.insert(key, value);
        }
        map
    }
}

impl<K: Ord, V, I: Iterator<Item = (K, V)>> CollectMap<K, V> for I {}

fn swaps(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    if (1..count).all(|index| compare(index - 1, index).is_le()) {
        return Vec::new();
    }
    let (mut sources, mut swaps) = (Vec::from_iter(0..count), Vec::with_capacity(count));
    sources.sort_by(|a, b| compare(*a, *b));
    for start in 0..count {
        let mut place = start;
        while let source = std::mem::replace(&mut sources[place], place)
            && source != start
        {
            swaps.push((place, source));
            place = source;
        }
    }
    swaps
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn it_agrees_with_std(keys in proptest::collection::vec(0..20_u8, 0..100)) {
            let mut ours = Vec::from_iter(keys.into_iter().zip(0..));
            let mut theirs = ours.clone();
            ours.sort_on(|(key, _)| *key);
            theirs.sort_by_key(|(key, _)| *key);
            assert_eq!(ours, theirs);
        }
    }
}
