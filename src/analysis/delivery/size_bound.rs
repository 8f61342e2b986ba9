//! A high estimate of the size of a gzipped file, in a tenth of the time that it takes to gzip it.
//!
//! It counts the bits of a lazier compressor than gzip, one that tries a single candidate for each repeat. That is no
//! proof: in long repeats of noise from three or four letters, gzip may give up before it finds the same candidate.

/// How far back gzip looks: it keeps the rest of its 32 KiB for what comes next.
const WINDOW: usize = (32 << 10) - 262;
const LONGEST_REPEAT: usize = 256;
const WORD: usize = 8;
const SLOT_BITS: u32 = 12;
/// gzip's header and trailer, and the headers of its blocks.
const FRAME_BYTES: u64 = 48;
/// For codes that take whole bits.
const MARGIN: f64 = 1.02;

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
    let (symbol_bits, count) = (coded_bits(&symbols), f64::from(symbols.iter().sum::<u32>().max(1)));
    // In noise from a small alphabet, such as digests, gzip takes short repeats that do not pay.
    let loss_per_symbol = ((6.2 - symbol_bits / count) * 0.4).clamp(0.0, 0.8);
    let bits = symbol_bits + loss_per_symbol * count + coded_bits(&distances) + plain_bits as f64;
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

    use super::*;

    fn gzipped(bytes: &[u8]) -> u64 {
        let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::default());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap().len() as u64
    }

    /// Each is below the number that is given.
    fn random_numbers() -> impl FnMut(usize) -> usize {
        let mut state = 1_u64;
        move |end| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) as usize % end
        }
    }

    #[test]
    fn it_is_near_the_size_of_ordinary_text() {
        let text = include_bytes!("../../../schemas/jobs.json");
        assert!((gzipped(text)..gzipped(text) * 3 / 2).contains(&of_gzipped(text)));
    }

    #[test]
    fn a_repeat_beyond_the_reach_of_gzip_does_not_count() {
        let mut below = random_numbers();
        let noise = Vec::from_iter((0..33_000).map(|_| below(64) as u8));
        for period in [32_506, 32_507, 32_600, 32_768, 32_769] {
            let text = noise[..period].repeat(20);
            assert!(of_gzipped(&text) >= gzipped(&text), "{period}");
        }
    }

    /// Random words of one alphabet: from noise and digests to a few long lines over and over.
    #[test]
    fn it_is_never_too_low() {
        let mut below = random_numbers();
        for letters in [2, 4, 10, 16, 26, 32, 64, 95, 256] {
            for (count, longest, picks) in
                [(1, 1, 0), (5, 80, 3), (5, 80, 2000), (300, 9, 5000), (300, 80, 300), (9000, 80, 1500)]
            {
                let words = Vec::from_iter(
                    (0..count).map(|_| Vec::from_iter((0..=below(longest)).map(|_| below(letters) as u8))),
                );
                let text = Vec::from_iter((0..picks).flat_map(|_| words[below(count)].clone()));
                let (bound, size) = (of_gzipped(&text), gzipped(&text));
                assert!(bound >= size, "{bound} < {size} with {letters} letters and {picks} of {count} words");
            }
        }
    }
}
