//! A list that many pods have alike, such as a container's arguments.

use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// Its clones share the items.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct List<T>(Arc<[T]>);

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T: PartialEq> PartialEq for List<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

impl<T> From<Vec<T>> for List<T> {
    fn from(items: Vec<T>) -> Self {
        Self(items.into())
    }
}

impl<'a, T> IntoIterator for &'a List<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

#[inline]
pub fn items<T>(list: &Option<impl Deref<Target = [T]>>) -> &[T] {
    list.as_deref().unwrap_or_default()
}

/// With nothing to add, an absent or empty list stays as it is.
pub fn append<T: Clone, L: Deref<Target = [T]> + From<Vec<T>>>(list: &mut Option<L>, more: Vec<T>) {
    if !more.is_empty() {
        *list = Some([items(list), &more].concat().into());
    }
}
