//! The bytes that a ConfigMap holds, and how near they come to the limit.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::{Arc, OnceLock};

use flate2::Compression;
use flate2::write::GzEncoder;

use super::{ConfigMap, Entry, size_bound};
use crate::base::files::{Gzip, MAX_FILE_BYTES, decode};
use crate::base::parallel;
use crate::base::sorting::{CollectMap, Sort};
use crate::base::source::Source;

/// The API server's limit on the sum of a ConfigMap's values.
pub const MAX_CONFIG_MAP_BYTES: u64 = 1 << 20;
pub const NEARLY_FULL_BYTES: u64 = MAX_CONFIG_MAP_BYTES * 9 / 10;

/// A gzip header and trailer.
const GZIP_FRAME_BYTES: u64 = 18;
/// Files measured between two looks at the running total.
const FILES_PER_ROUND: usize = 128;
/// A map that needs to shrink more than this is unlikely to pass a rough measure, and gets the exact one at once.
const BEST_USUAL_RATIO: u64 = 20;

pub enum Fullness {
    Roomy,
    NearlyFull {
        bytes: u64,
    },
    /// Measuring stops at the limit, and the rest is estimated from what was measured.
    TooLarge {
        about_bytes: u64,
    },
}

/// A file's bytes, shared by all the maps that hold it. It is packed at most once.
pub struct Content {
    bytes: Bytes,
    packed: OnceLock<Vec<u8>>,
}

enum Bytes {
    OfInput(Arc<Source>),
    Read(io::Result<Vec<u8>>),
}

impl Content {
    pub fn of_source(source: &Arc<Source>) -> Arc<Self> {
        Arc::new(Self { bytes: Bytes::OfInput(Arc::clone(source)), packed: OnceLock::new() })
    }

    pub fn of_bytes(read: io::Result<Vec<u8>>) -> Arc<Self> {
        Arc::new(Self { bytes: Bytes::Read(read), packed: OnceLock::new() })
    }

    pub fn bytes(&self) -> Result<&[u8], &io::Error> {
        match &self.bytes {
            Bytes::OfInput(source) => Ok(source.bytes()),
            Bytes::Read(read) => read.as_deref(),
        }
    }

    /// As text, as far as it can be read as that.
    pub fn source(&self, name: &str) -> Option<Arc<Source>> {
        match &self.bytes {
            Bytes::OfInput(source) => Some(Arc::clone(source)),
            Bytes::Read(read) => {
                let decoded = decode(name, read.as_ref().ok()?.clone(), Gzip::Unpack);
                Some(decoded.unwrap_or_else(|fault| Arc::clone(fault.span.source())))
            }
        }
    }
}

impl Entry {
    /// The value of the entry's key.
    pub fn payload(&self) -> Result<&[u8], &io::Error> {
        let bytes = self.content.bytes()?;
        let pack = || {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
            encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("writing to memory does not fail")
        };
        Ok(if self.gzip { self.content.packed.get_or_init(pack) } else { bytes })
    }

    pub fn read_error(&self) -> Option<&io::Error> {
        self.content.bytes().err().filter(|error| error.kind() != io::ErrorKind::FileTooLarge)
    }

    /// Before gzip.
    fn size(&self) -> u64 {
        length(self.content.bytes())
    }

    fn stored_size(&self) -> u64 {
        length(self.payload())
    }

    /// The stored size if it is at hand, or else a high estimate.
    fn rough_size(&self) -> u64 {
        let unpacked = self.content.bytes().ok().filter(|_| self.gzip && self.content.packed.get().is_none());
        unpacked.map_or_else(|| self.stored_size(), size_bound::of_gzipped)
    }
}

/// What cannot be read is reported by whoever needs its content.
fn length(bytes: Result<&[u8], &io::Error>) -> u64 {
    match bytes {
        Ok(bytes) => bytes.len() as u64,
        Err(error) if error.kind() == io::ErrorKind::FileTooLarge => MAX_FILE_BYTES,
        Err(_) => 0,
    }
}

impl ConfigMap {
    pub fn size(&self) -> u64 {
        measure(self.entries.values(), u64::MAX)
    }

    /// The sizes of this map and of a later version of it. What they share is compressed once, or not at all.
    pub fn sizes_if_different(&self, later: &Self) -> Option<(u64, u64)> {
        let is_same =
            |old: &Entry, new: &Entry| old.gzip == new.gzip && old.content.bytes().ok() == new.content.bytes().ok();
        let shared =
            self.entries.iter().filter(|(key, old)| later.entries.get(*key).is_some_and(|new| is_same(old, new)));
        let shared: BTreeMap<&String, &Entry> = shared.collect_map();
        let size_of = |entries: Vec<&Entry>| measure(entries, u64::MAX);
        let own = |map: &Self| {
            size_of(map.entries.iter().filter(|(key, _)| !shared.contains_key(key)).map(|(_, entry)| entry).collect())
        };
        let (old, new) = (own(self), own(later));
        (old != new).then(|| size_of(shared.values().copied().collect())).map(|common| (common + old, common + new))
    }

    /// Does no more work than it takes to tell.
    pub fn fullness(&self) -> Fullness {
        let unpacked: u64 = self.entries.values().map(|entry| entry.size() + 2 * GZIP_FRAME_BYTES).sum();
        let may_fit = unpacked < BEST_USUAL_RATIO * MAX_CONFIG_MAP_BYTES;
        if unpacked <= NEARLY_FULL_BYTES || (may_fit && is_roomy_by_estimate(self.entries.values().collect())) {
            return Fullness::Roomy;
        }
        let size = size_if_far_too_large(self.entries.values().collect());
        match size.unwrap_or_else(|| measure(self.entries.values(), MAX_CONFIG_MAP_BYTES)) {
            ..=NEARLY_FULL_BYTES => Fullness::Roomy,
            bytes @ ..=MAX_CONFIG_MAP_BYTES => Fullness::NearlyFull { bytes },
            about_bytes => Fullness::TooLarge { about_bytes },
        }
    }
}

/// Exact up to `enough`, and an estimate above it.
fn measure<'a>(entries: impl IntoIterator<Item = &'a Entry>, enough: u64) -> u64 {
    let entries: Vec<&Entry> = entries.into_iter().collect();
    let (mut stored, mut measured) = (0, 0);
    for round in entries.chunks(FILES_PER_ROUND) {
        stored += stored_size(round);
        measured += round.iter().map(|entry| entry.size()).sum::<u64>();
        if stored > enough {
            let total: u64 = entries.iter().map(|entry| entry.size()).sum();
            return (u128::from(stored) * u128::from(total.max(1)) / u128::from(measured.max(1))) as u64;
        }
    }
    stored
}

/// From a sample, for a map of very many files. Each run of files of about one size is judged by its smallest. Even
/// without the heaviest eighth of the runs, which a few odd files might inflate, the map must be twice too large.
fn size_if_far_too_large(mut entries: Vec<&Entry>) -> Option<u64> {
    let length = Some(entries.len() / FILES_PER_ROUND).filter(|length| *length >= 8)?;
    entries.sort_on(|entry| entry.size());
    let mut runs = parallel::map(&Vec::from_iter(entries.chunks(length)), |run| {
        let (stored, size) = (run[0].stored_size(), run.iter().map(|entry| entry.size()).sum::<u64>());
        (stored * run.len() as u64, stored * size / run[0].size().max(1))
    });
    runs.sort_on(|(least, _)| *least);
    let least: u64 = runs[..runs.len() * 7 / 8].iter().map(|(least, _)| least).sum();
    (least > 2 * MAX_CONFIG_MAP_BYTES).then(|| runs.iter().map(|(least, likely)| least.max(likely)).sum())
}

/// If the sum of the estimates is a little too high, the largest files are measured until that settles it.
fn is_roomy_by_estimate(entries: Vec<&Entry>) -> bool {
    let mut sized = parallel::map(&entries, |entry| (entry.rough_size(), *entry));
    let mut bound: u64 = sized.iter().map(|(size, _)| size).sum();
    if bound > 2 * MAX_CONFIG_MAP_BYTES {
        return false;
    }
    sized.sort_on(|(size, _)| Reverse(*size));
    for (rough, entry) in sized {
        if bound <= NEARLY_FULL_BYTES {
            break;
        }
        bound = bound - rough + entry.stored_size();
    }
    bound <= NEARLY_FULL_BYTES
}

fn stored_size(entries: &[&Entry]) -> u64 {
    parallel::map(entries, |entry| entry.stored_size()).iter().sum()
}
