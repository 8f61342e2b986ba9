//! Work on all threads.
//!
//! Each use of rayon's iterators compiles its whole scheduler again, so the program has just this one.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

/// Threads take the items one at a time, in order. For items that each take some microseconds or more.
pub fn map<'a, T: Sync, R: Send>(items: &'a [T], work: impl Fn(&'a T) -> R + Sync) -> Vec<R> {
    let results = Vec::from_iter(items.iter().map(|_| Mutex::new(None)));
    each_index(items.len(), &|index| {
        let result = work(&items[index]);
        *results[index].lock().unwrap_or_else(PoisonError::into_inner) = Some(result);
    });
    results.into_iter().filter_map(|result| result.into_inner().unwrap_or_else(PoisonError::into_inner)).collect()
}

/// The same, for `work` that uses its item up.
pub fn into_map<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    let items = Vec::from_iter(items.into_iter().map(|item| Mutex::new(Some(item))));
    map(&items, |item| work(item.lock().unwrap_or_else(PoisonError::into_inner).take().expect("each is taken once")))
}

/// The results of `work` on each run of `length` items, joined.
pub fn flat_map_runs<'a, T: Sync, R: Send>(
    items: &'a [T],
    length: usize,
    work: impl Fn(&'a [T]) -> Vec<R> + Sync,
) -> Vec<R> {
    let runs = map(&Vec::from_iter(items.chunks(length)), |run| work(run));
    let mut joined = Vec::with_capacity(runs.iter().map(Vec::len).sum());
    for mut run in runs {
        joined.append(&mut run);
    }
    joined
}

/// Threads take `length` items at a time. `work` gets each with its index.
pub fn for_each<T: Send>(items: &mut [T], length: usize, work: impl Fn(usize, &mut T) + Sync) {
    for_each_run(items, length, |start, run| (start..).zip(run).for_each(|(index, item)| work(index, item)));
}

/// `work` gets each run of `length` items with the index of its first.
pub fn for_each_run<T: Send>(items: &mut [T], length: usize, work: impl Fn(usize, &mut [T]) + Sync) {
    let runs = Vec::from_iter(items.chunks_mut(length).map(Mutex::new));
    each_index(runs.len(), &|number| {
        work(number * length, &mut runs[number].lock().unwrap_or_else(PoisonError::into_inner))
    });
}

pub fn join<A: Send, B: Send>(a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
    let (mut tasks, mut results) = ((Some(a), Some(b)), (None, None));
    both(&mut || results.0 = tasks.0.take().map(|a| a()), &mut || results.1 = tasks.1.take().map(|b| b()));
    results.0.zip(results.1).expect("both have run")
}

fn both(a: &mut (dyn FnMut() + Send), b: &mut (dyn FnMut() + Send)) {
    rayon::join(a, b);
}

fn each_index(count: usize, work: &(dyn Fn(usize) + Sync)) {
    let next = AtomicUsize::new(0);
    let take_turns =
        || std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|it| *it < count).for_each(work);
    on_threads(count.min(rayon::current_num_threads()), &take_turns);
}

fn on_threads(count: usize, work: &(dyn Fn() + Sync)) {
    match count {
        0 | 1 => work(),
        _ => both(&mut || on_threads(count / 2, work), &mut || on_threads(count - count / 2, work)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_item_is_done_once_and_keeps_its_place() {
        for count in [0, 1, 2, 7, 1000] {
            let mut items = Vec::from_iter(0..count);
            let doubled = Vec::from_iter((0..count).map(|it| 2 * it));
            assert_eq!(map(&items, |it| 2 * it), doubled);
            assert_eq!(flat_map_runs(&items, 3, |run| run.iter().map(|it| 2 * it).collect()), doubled);
            assert_eq!(into_map(items.clone(), |it| 2 * it), doubled);
            for_each(&mut items, 3, |index, it| *it += index);
            assert_eq!(items, doubled);
        }
    }
}
