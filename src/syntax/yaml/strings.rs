//! Quoted and block strings for the quick reader. Each function gives up on the rarer forms.

use std::ops::Range;

use super::scan;

/// Decodes the string whose quote is at `start`, and gives its end. Later lines must be deeper than `parent`.
pub fn quoted(text: &str, start: usize, parent: usize, decoded: &mut String) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), start + 1);
    let quote = bytes[start];
    let escape = if quote == b'"' { b'\\' } else { quote };
    decoded.clear();
    loop {
        let stop = at + memchr::memchr3(quote, escape, b'\n', &bytes[at..])?;
        let part = &text[at..stop];
        decoded.push_str(if bytes[stop] == b'\n' { part.trim_end_matches(' ') } else { part });
        at = stop + 2;
        match bytes[stop..] {
            [b'\n', ..] => {
                let gap = &text[stop..text.len() - text[stop..].trim_start_matches([' ', '\n']).len()];
                (gap.len() - gap.trim_end_matches(' ').len() > parent).then_some(())?;
                match gap.matches('\n').count() {
                    1 => decoded.push(' '),
                    breaks => decoded.extend(std::iter::repeat_n('\n', breaks - 1)),
                }
                at = stop + gap.len();
            }
            [b'\'', b'\'', ..] => decoded.push('\''),
            [b'\\', b'n', ..] => decoded.push('\n'),
            [b'\\', b't', ..] => decoded.push('\t'),
            [b'\\', literal @ (b'"' | b'\\' | b' '), ..] => decoded.push(char::from(literal)),
            [b'\\', letter @ (b'x' | b'u'), ..] => {
                let digits = text.get(at..at + if letter == b'x' { 2 } else { 4 }).filter(|it| !it.starts_with('+'))?;
                decoded.push(char::from_u32(u32::from_str_radix(digits, 16).ok()?)?);
                at += digits.len();
            }
            [b'\\', b'\n', ..] => {
                let indent = scan::spaces(&bytes[at..]);
                (indent > parent && *bytes.get(at + indent)? != b'\n').then_some(())?;
                at += indent;
            }
            [b'\\', ..] => return None,
            _ => return Some(stop + 1),
        }
    }
}

/// Decodes the block whose `|` or `>` is at `header`. The range is from its text to the start of the next line.
pub fn block_scalar(text: &str, header: usize, parent: usize, decoded: &mut String) -> Option<Range<usize>> {
    let (indicators, body) = text[header..].split_once('\n')?;
    let (folds, keeps_last_break) = match indicators.trim_end_matches(' ') {
        "|" => (false, true),
        "|-" => (false, false),
        ">" => (true, true),
        ">-" => (true, false),
        _ => return None,
    };
    let depth = |line: &str| scan::spaces(line.as_bytes());
    let (start, indent) = (text.len() - body.len(), depth(body));
    if indent <= parent || body[indent..].starts_with('\n') {
        return None;
    }
    decoded.clear();
    let (mut end, mut breaks, mut last_was_flush) = (start, 0, false);
    for line_end in memchr::memchr_iter(b'\n', body.as_bytes()) {
        let line = &text[end..start + line_end];
        let spaces = depth(line);
        if spaces < indent && spaces < line.len() {
            break;
        }
        end += line.len() + 1;
        if line.len() > indent {
            let is_flush = spaces == indent;
            match breaks {
                1 if folds && is_flush && last_was_flush => decoded.push(' '),
                _ => (usize::from(folds && is_flush && last_was_flush)..breaks).for_each(|_| decoded.push('\n')),
            }
            decoded.push_str(&line[indent..]);
            (breaks, last_was_flush) = (0, is_flush);
        }
        breaks += 1;
    }
    decoded.extend(keeps_last_break.then_some('\n'));
    Some(start + indent..end)
}
