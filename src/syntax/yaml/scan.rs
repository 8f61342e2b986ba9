//! Searches 16 bytes at a time. What they look for is a few bytes away, too near to be worth a call to memchr.

const BLOCK: usize = 16;

/// How many spaces `bytes` start with.
#[inline(always)]
pub fn spaces(bytes: &[u8]) -> usize {
    first(bytes, |byte| byte != b' ')
}

/// Where the first line break, `:` or `#` is, or else the length.
#[inline(always)]
pub fn to_punctuation(bytes: &[u8]) -> usize {
    to_any(bytes, [b'\n', b':', b'#'])
}

#[inline(always)]
pub fn to_any(bytes: &[u8], [a, b, c]: [u8; 3]) -> usize {
    first(bytes, |byte| (byte == a) | (byte == b) | (byte == c))
}

/// `is_wanted` must not branch, so that a block becomes a few vector instructions.
#[inline(always)]
fn first(bytes: &[u8], is_wanted: impl Fn(u8) -> bool) -> usize {
    let mut passed = 0;
    while let Some(block) = bytes[passed..].first_chunk::<BLOCK>() {
        let mut marks = *block;
        for mark in &mut marks {
            *mark = if is_wanted(*mark) { u8::MAX } else { 0 };
        }
        if let marked @ 1.. = u128::from_le_bytes(marks) {
            return passed + marked.trailing_zeros() as usize / 8;
        }
        passed += BLOCK;
    }
    while bytes.get(passed).is_some_and(|byte| !is_wanted(*byte)) {
        passed += 1;
    }
    passed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_at_every_position_is_told_as_a_plain_search_tells_it() {
        for (filler, length) in [(b' ', 35), (b';', 16), (0xff, 19)] {
            for (at, byte) in (0..length).flat_map(|at| (0..=u8::MAX).map(move |byte| (at, byte))) {
                let mut bytes = vec![filler; length];
                bytes[at] = byte;
                assert_eq!(spaces(&bytes), bytes.iter().take_while(|it| **it == b' ').count());
                assert_eq!(to_punctuation(&bytes), bytes.iter().take_while(|it| !b"\n:#".contains(it)).count());
            }
        }
    }
}
