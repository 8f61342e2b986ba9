//! The named character classes that Go knows.

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

/// General categories, each short name before its long one.
const CATEGORIES: &str = "c other cc control cntrl cf format cn unassigned co privateuse l letter lc casedletter \
    ll lowercaseletter lm modifierletter lo otherletter lt titlecaseletter lu uppercaseletter m mark combiningmark \
    mc spacingmark me enclosingmark mn nonspacingmark n number nd decimalnumber digit nl letternumber no othernumber \
    p punctuation punct pc connectorpunctuation pd dashpunctuation pe closepunctuation pf finalpunctuation \
    pi initialpunctuation po otherpunctuation ps openpunctuation s symbol sc currencysymbol sk modifiersymbol \
    sm mathsymbol so othersymbol z separator zl lineseparator zp paragraphseparator zs spaceseparator \
    any assigned ascii";

/// The scripts of Unicode 15 with a name of one word: Go 1.26 finds no others.
const SCRIPTS: &str = "adlam ahom arabic armenian avestan balinese bamum batak bengali bhaiksuki bopomofo brahmi \
    braille buginese buhid carian chakma cham cherokee chorasmian common coptic cuneiform cypriot cyrillic deseret \
    devanagari dogra duployan elbasan elymaic ethiopic georgian glagolitic gothic grantha greek gujarati gurmukhi han \
    hangul hanunoo hatran hebrew hiragana inherited javanese kaithi kannada katakana kawi kharoshthi khmer khojki \
    khudawadi lao latin lepcha limbu lisu lycian lydian mahajani makasar malayalam mandaic manichaean marchen \
    medefaidrin miao modi mongolian mro multani myanmar nabataean nandinagari newa nko nushu ogham oriya osage osmanya \
    palmyrene phoenician rejang runic samaritan saurashtra sharada shavian siddham sinhala sogdian soyombo sundanese \
    syriac tagalog tagbanwa takri tamil tangsa tangut telugu thaana thai tibetan tifinagh tirhuta toto ugaritic vai \
    vithkuqi wancho yezidi yi";

/// A class from the first and last byte of each range.
fn ascii(bounds: &[u8]) -> ClassUnicode {
    let (ranges, _) = bounds.as_chunks();
    ClassUnicode::new(ranges.iter().map(|&[first, last]| ClassUnicodeRange::new(first.into(), last.into())))
}

/// `\d`, `\s` or `\w`, by its letter in either case.
pub fn perl(letter: char) -> Option<ClassUnicode> {
    match letter.to_ascii_lowercase() {
        'd' => posix("digit"),
        's' => Some(ascii(b"\t\n\x0c\r  ")),
        'w' => posix("word"),
        _ => None,
    }
}

/// `[:name:]`.
pub fn posix(name: &str) -> Option<ClassUnicode> {
    Some(ascii(match name {
        "alnum" => b"09AZaz",
        "alpha" => b"AZaz",
        "ascii" => b"\0\x7f",
        "blank" => b"\t\t  ",
        "cntrl" => b"\0\x1f\x7f\x7f",
        "digit" => b"09",
        "graph" => b"!~",
        "lower" => b"az",
        "print" => b" ~",
        "punct" => b"!/:@[`{~",
        "space" => b"\t\r  ",
        "upper" => b"AZ",
        "word" => b"09AZ__az",
        "xdigit" => b"09AFaf",
        _ => return None,
    }))
}

/// `\p{name}`.
pub fn unicode(name: &str) -> Option<ClassUnicode> {
    let name = name.replace(['_', '-', ' '], "").to_ascii_lowercase();
    if matches!(name.as_str(), "cs" | "surrogate") {
        return Some(ClassUnicode::empty());
    }
    let (property, _) = [("gc", CATEGORIES), ("sc", SCRIPTS)]
        .into_iter()
        .find(|(_, names)| names.split(' ').any(|known| known == name))?;
    match regex_syntax::parse(&format!(r"\p{{{property}={name}}}")).ok()?.into_kind() {
        HirKind::Class(Class::Unicode(class)) => Some(class),
        HirKind::Literal(only) => {
            Some(ClassUnicode::new(str::from_utf8(&only.0).ok()?.chars().map(|c| ClassUnicodeRange::new(c, c))))
        }
        _ => None,
    }
}

/// The characters between two code points. Go lets a pattern name surrogates, which no text holds.
pub fn between(first: u32, last: u32) -> Option<ClassUnicodeRange> {
    let first = char::from_u32(first).unwrap_or('\u{e000}');
    let last = char::from_u32(last).unwrap_or('\u{d7ff}');
    (first <= last).then(|| ClassUnicodeRange::new(first, last))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_name_has_characters() {
        for name in CATEGORIES.split(' ').chain(SCRIPTS.split(' ')) {
            assert!(unicode(name).is_some_and(|class| !class.ranges().is_empty()), "{name}");
        }
    }
}
