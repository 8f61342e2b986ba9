//! Crons in which `H` represents a number that follows from the job's name, so that jobs do not all start at once.

use sha2::{Digest, Sha256};

/// What `H` can be in each field. Every month has a 28th.
const RANGES: [(u32, u32); 5] = [(0, 59), (0, 23), (1, 28), (1, 12), (0, 6)];

pub fn spread(pattern: &str, job: &str) -> Result<String, String> {
    let fields: Vec<_> = pattern.split_whitespace().collect();
    if fields.len() != RANGES.len() {
        return Err(format!("`spread` takes a cron of five fields, and `{pattern}` has {}", fields.len()));
    }
    let digest = Sha256::digest(job);
    let hashes = digest.as_chunks().0.iter().map(|bytes| u32::from_be_bytes(*bytes));
    let mut spread = Vec::new();
    for ((field, (low, high)), hash) in fields.into_iter().zip(RANGES).zip(hashes) {
        let parts: Option<Vec<_>> = field.split(',').map(|part| spread_part(part, low, high, hash)).collect();
        let refusal = || format!("`{field}` is not `H`, `H(a-b)`, `H/n` or `H(a-b)/n` within {low} to {high}");
        spread.push(parts.ok_or_else(refusal)?.join(","));
    }
    Ok(spread.join(" "))
}

fn spread_part(part: &str, low: u32, high: u32, hash: u32) -> Option<String> {
    let Some(rest) = part.strip_prefix('H') else { return Some(part.to_owned()) };
    let (range, step) = rest.split_once('/').map_or((rest, None), |(range, step)| (range, Some(step)));
    let (first, last) = match range {
        "" => (low, high),
        _ => {
            let (first, last) = range.strip_prefix('(')?.strip_suffix(')')?.split_once('-')?;
            (first.parse().ok()?, last.parse().ok()?)
        }
    };
    let width = (low <= first && first <= last && last <= high).then(|| last - first + 1)?;
    let Some(step) = step else { return Some((first + hash % width).to_string()) };
    let step = step.parse().ok().filter(|step| (1..=width).contains(step))?;
    Some(format!("{}-{last}/{step}", first + hash % step))
}

#[cfg(test)]
mod tests {
    use super::spread;

    /// SHA-256 of `abc` starts ba7816bf 8f01cfea 414140de 5dae2223 b00361a3.
    #[test]
    fn the_hash_never_changes() {
        let expected = format!("{} {}-23/6 * * {}", 0xba78_16bf_u32 % 60, 0x8f01_cfea_u32 % 6, 1 + 0xb003_61a3_u32 % 5);
        assert_eq!(spread("H H/6 * * H(1-5)", "abc"), Ok(expected));
    }

    #[test]
    fn impossible_fields_are_refused() {
        for pattern in ["H/0 * * * *", "H(5-2) * * * *", "* H(0-24) * * *", "* H/25 * * *", "Hx * * * *", "H * * *"] {
            assert!(spread(pattern, "a").is_err(), "{pattern}");
        }
    }
}
