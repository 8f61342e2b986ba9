//! The part in which two versions of a text differ.

use std::ops::Range;

/// The bytes of each version between the whole lines that both start and end with.
pub struct Difference {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

impl Difference {
    pub fn of(old: &str, new: &str) -> Self {
        let start = shared(old.split_inclusive('\n'), new.split_inclusive('\n'));
        let end = shared(old[start..].split_inclusive('\n').rev(), new[start..].split_inclusive('\n').rev());
        Self { old: start..old.len() - end, new: start..new.len() - end }
    }

    /// Where some bytes of the old version are in the new one, unless they are in the part that differs.
    pub fn follow(&self, bytes: Range<usize>) -> Option<Range<usize>> {
        let shifted = |offset: usize| offset - self.old.end + self.new.end;
        match bytes {
            _ if bytes.end <= self.old.start => Some(bytes),
            _ => (bytes.start >= self.old.end).then(|| shifted(bytes.start)..shifted(bytes.end)),
        }
    }
}

fn shared<'a>(old: impl Iterator<Item = &'a str>, new: impl Iterator<Item = &'a str>) -> usize {
    old.zip(new).take_while(|(a, b)| a == b).map(|(line, _)| line.len()).sum()
}
