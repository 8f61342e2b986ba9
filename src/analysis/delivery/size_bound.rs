//! An upper bound on the size of a gzipped file, in a tenth of the time that it takes to gzip it.
//!
//! It counts the bits of a lazier compressor than gzip, one that tries a single candidate for each repeat.

/// How far back gzip looks.
const WINDOW: usize = 32 << 10;
const LONGEST_REPEAT: usize = 256;
const WORD: usize = 8;
const SLOT_BITS: u32 = 12;
/// gzip's header and trailer, and the headers of its blocks.
const FRAME_BYTES: u64 = 48;
/// For codes that take whole bits, and for the short repeats that gzip takes even where they do not pay.
const MARGIN: f64 = 1.05;

pub fn of_gzipped(bytes: &[u8]) -> u64 {
    let word = |at: usize| bytes.get(at..).and_then(<[u8]>::first_chunk).map(|word| u64::from_le_bytes(*word));
    // The low 16 bits of a position are enough to find it within the window.
    let mut last_seen = [0_u16; 1 << SLOT_BITS];
    // Bytes, then the lengths of repeats by their magnitude.
    let (mut symbols, mut distances) = ([0_u32; 256 + 16], [0_u32; 16]);
    let (mut at, mut plain_bits) = (0, 0);
    while let Some(here) = word(at) {
        let slot = &mut last_seen[(here.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS)) as usize];
        let distance = usize::from((at as u16).wrapping_sub(std::mem::replace(slot, at as u16)));
        if word(at.wrapping_sub(distance)) != Some(here) || !(1..=WINDOW).contains(&distance) {
            symbols[usize::from(here as u8)] += 1;
            at += 1;
            continue;
        }
        let length = common_start(&bytes[at - distance..], &bytes[at..bytes.len().min(at + LONGEST_REPEAT)]);
        symbols[256 + length.ilog2() as usize] += 1;
        distances[distance.ilog2() as usize] += 1;
        plain_bits += u64::from(length.ilog2() + distance.ilog2());
        at += length;
    }
    let bits = coded_bits(&symbols) + coded_bits(&distances) + plain_bits as f64;
    (bits * MARGIN / 8.0) as u64 + (bytes.len() - at) as u64 + FRAME_BYTES
}

/// It may miss the last few bytes.
fn common_start(a: &[u8], b: &[u8]) -> usize {
    let (a, b, mut words) = (a.as_chunks::<WORD>().0, b.as_chunks::<WORD>().0, 0);
    while let (Some(a), Some(b)) = (a.get(words), b.get(words)) {
        match u64::from_le_bytes(*a) ^ u64::from_le_bytes(*b) {
            0 => words += 1,
            different => return words * WORD + different.trailing_zeros() as usize / 8,
        }
    }
    words * WORD
}

/// With a Huffman code, and its table.
fn coded_bits(counts: &[u32]) -> f64 {
    const TABLE_BITS: f32 = 6.0;
    let total = counts.iter().sum::<u32>() as f32;
    let used = counts.iter().filter(|count| **count > 0).map(|count| *count as f32);
    used.map(|count| f64::from(count * (total / count).log2().max(1.0) + TABLE_BITS)).sum()
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::write::GzEncoder;
    use proptest::prelude::*;

    use super::*;

    fn gzipped(bytes: &[u8]) -> u64 {
        let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::default());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap().len() as u64
    }

    #[test]
    fn it_is_near_the_size_of_ordinary_text() {
        let text = include_bytes!("../../../schemas/jobs.json");
        assert!((gzipped(text)..gzipped(text) * 3 / 2).contains(&of_gzipped(text)));
    }

    proptest! {
        /// Words of one random alphabet: from noise and hexadecimal to a few long lines over and over.
        #[test]
        fn it_is_never_too_low(
            letters in prop::sample::select(vec![10_u16, 16, 26, 64, 95, 256]),
            words in prop::collection::vec(prop::collection::vec(any::<u16>(), 1..80), 1..300),
            picks in prop::collection::vec(any::<prop::sample::Index>(), 0..3000),
        ) {
            let text = Vec::from_iter(picks.iter().flat_map(|pick| pick.get(&words)).map(|it| (it % letters) as u8));
            prop_assert!(of_gzipped(&text) >= gzipped(&text), "{} < {}", of_gzipped(&text), gzipped(&text));
        }
    }
}
