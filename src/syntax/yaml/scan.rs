//! Searches eight bytes at a time. What they look for is a few bytes away, too near to be worth a call to memchr.

const ONES: u64 = u64::from_ne_bytes([1; 8]);

/// How many spaces `bytes` start with.
#[inline(always)]
pub fn spaces(bytes: &[u8]) -> usize {
    first(bytes, |word| word ^ (ONES * u64::from(b' ')), |byte| byte != b' ')
}

/// Where the first line break, `:` or `#` is, or else the length.
#[inline(always)]
pub fn to_punctuation(bytes: &[u8]) -> usize {
    to_any(bytes, [b'\n', b':', b'#'])
}

#[inline(always)]
pub fn to_any(bytes: &[u8], [a, b, c]: [u8; 3]) -> usize {
    // A byte's top bit is set if it was zero. The borrow may mark later bytes too, but never an earlier one.
    let zeros = |word: u64| word.wrapping_sub(ONES) & !word & (ONES << 7);
    let equal = |word: u64, byte: u8| zeros(word ^ (ONES * u64::from(byte)));
    first(bytes, |word| equal(word, a) | equal(word, b) | equal(word, c), |byte| byte == a || byte == b || byte == c)
}

/// `marks` gives a word whose first byte that is not zero is the first that is wanted.
#[inline(always)]
fn first(bytes: &[u8], marks: impl Fn(u64) -> u64, is_wanted: impl Fn(u8) -> bool) -> usize {
    let (words, tail) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        if let marked @ 1.. = marks(u64::from_le_bytes(*word)) {
            return 8 * index + marked.trailing_zeros() as usize / 8;
        }
    }
    8 * words.len() + tail.iter().take_while(|byte| !is_wanted(**byte)).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_at_every_position_is_told_as_a_plain_search_tells_it() {
        for (filler, length) in [(b' ', 19), (b';', 16), (0xff, 19)] {
            for (at, byte) in (0..length).flat_map(|at| (0..=u8::MAX).map(move |byte| (at, byte))) {
                let mut bytes = vec![filler; length];
                bytes[at] = byte;
                assert_eq!(spaces(&bytes), bytes.iter().take_while(|it| **it == b' ').count());
                assert_eq!(to_punctuation(&bytes), bytes.iter().take_while(|it| !b"\n:#".contains(it)).count());
            }
        }
    }
}
