//! Where in a YAML document a position is. Only indentation and the position's own line count, so it need not parse.

use std::ops::Range;

use crate::base::source::Source;
use crate::syntax::yaml::Step;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Key,
    /// What follows a key, or an item in `[…]`.
    Value,
    /// No colon follows yet, so it may become a key or stay an item.
    Undecided,
}

#[derive(Debug)]
pub struct Cursor {
    /// To the mapping or item that the word is in. For a value, with its key.
    pub path: Vec<Step>,
    /// The key whose `|` text the position is in. Then `path` starts in that text.
    pub text_key: Option<String>,
    /// The scalar at the position, without its quotes. It may be empty.
    pub word: Range<usize>,
    pub is_quoted: bool,
    pub part: Part,
    /// For a key, the scalar after it.
    pub value: String,
    /// The other keys of its block mapping.
    pub siblings: Vec<String>,
}

/// A dash or a key that later lines may be nested under.
#[derive(Clone, Copy)]
struct Opener<'a> {
    column: usize,
    /// With `column`, it tells one opener from all others.
    line: usize,
    key: Option<&'a str>,
    opens_text: bool,
}

impl Opener<'_> {
    fn holds(&self, inner: &Self) -> bool {
        // A list may be at the same depth as its key.
        self.column < inner.column || (self.column == inner.column && self.key.is_some() && inner.key.is_none())
    }

    fn step(&self) -> Step {
        self.key.map_or(Step::Item, |key| Step::Key(key.to_owned()))
    }
}

impl Cursor {
    /// Nothing in a comment, in a script, or after the end of a value.
    pub fn new(source: &Source, offset: usize) -> Option<Self> {
        let (own_line, mut keys, mut here) = (source.position(offset).line, Vec::new(), None);
        let mut open: Vec<Opener<'_>> = Vec::new();
        let parent = |open: &[Opener<'_>]| open.last().map(|it| (it.line, it.column));
        for number in 1..=source.position(source.text.len()).line {
            let line = source.line_range(number);
            let text = &source.text[line.start..if number == own_line { offset } else { line.end }];
            let (openers, rest) = split(text, number);
            for opener in &openers {
                open.truncate(open.iter().rposition(|outer| outer.holds(opener)).map_or(0, |index| index + 1));
                keys.extend(opener.key.map(|key| (parent(&open), key)));
                open.push(*opener);
            }
            if number == own_line {
                open.retain(|it| !openers.is_empty() || it.column < rest);
                let follows_key = openers.last().is_some_and(|it| it.key.is_some());
                here = Some((open.clone(), line.start + rest..line.end, follows_key));
            }
        }
        let (open, rest, follows_key) = here?;
        let mut texts = open.iter().enumerate().filter(|(_, it)| it.opens_text);
        let (text_key, inner) = match (texts.next(), texts.next()) {
            (None, _) => (None, &open[..]),
            (Some((index, opener)), None) => (Some(opener.key?.to_owned()), &open[index + 1..]),
            _ => return None,
        };
        let mut cursor = Self {
            path: inner.iter().map(Opener::step).collect(),
            text_key,
            word: offset..offset,
            is_quoted: false,
            part: if follows_key { Part::Value } else { Part::Undecided },
            value: String::new(),
            siblings: keys.iter().filter(|(of, _)| *of == parent(&open)).map(|(_, key)| key.to_string()).collect(),
        };
        cursor.follow_line(&source.text[..rest.end], rest.start, offset)?;
        Some(cursor)
    }

    /// Goes through what follows a line's dashes and key, up to the scalar at `offset`. `text` ends with the line.
    fn follow_line(&mut self, text: &str, mut at: usize, offset: usize) -> Option<()> {
        // For each open bracket, the length of the path outside it, and whether it is that of a list.
        let mut brackets: Vec<(usize, bool)> = Vec::new();
        loop {
            at = (at + blanks(&text[at..])).min(offset);
            match text[at..offset].chars().next() {
                Some('#' | '|' | '>') => return None,
                Some('&' | '!') => at += text[at..offset].find(' ')?,
                Some(bracket @ ('[' | '{')) => {
                    brackets.push((self.path.len(), bracket == '['));
                    self.start_entry(*brackets.last()?);
                    at += 1;
                }
                Some(',') if !brackets.is_empty() => {
                    self.start_entry(*brackets.last()?);
                    at += 1;
                }
                Some(']' | '}') => {
                    self.path.truncate(brackets.pop()?.0);
                    at += 1 + text[at + 1..offset].find([',', ']', '}'])?;
                }
                _ => {
                    let found = Scalar::at(text, at, !brackets.is_empty());
                    let after_colon = found.colon(text).filter(|_| self.part != Part::Value);
                    if found.reaches(text, offset) || after_colon.is_some_and(|after| offset < after) {
                        self.word = found.word.start.min(offset)..found.word.end.max(offset);
                        self.is_quoted = found.is_quoted;
                        if let Some(after) = after_colon {
                            let value = Scalar::at(text, after + blanks(&text[after..]), !brackets.is_empty());
                            (self.part, self.value) = (Part::Key, text[value.word].to_owned());
                        }
                        return Some(());
                    }
                    if let Some(after) = after_colon {
                        self.path.push(Step::Key(text[found.word].to_owned()));
                        (self.part, at) = (Part::Value, after);
                    } else {
                        at = found.end + text.get(found.end..offset)?.find([',', ']', '}', '#'])?;
                        brackets.last()?;
                    }
                }
            }
        }
    }

    fn start_entry(&mut self, (outside, is_list): (usize, bool)) {
        self.path.truncate(outside);
        self.path.extend(is_list.then_some(Step::Item));
        self.part = if is_list { Part::Value } else { Part::Undecided };
        self.siblings.clear();
    }
}

struct Scalar {
    word: Range<usize>,
    /// After its closing quote, if it has one.
    end: usize,
    is_quoted: bool,
}

impl Scalar {
    /// `text` ends with the line.
    fn at(text: &str, start: usize, is_in_brackets: bool) -> Self {
        let rest = &text[start..];
        if let Some(quote) = rest.chars().next().filter(|first| matches!(first, '"' | '\'')) {
            let closing = rest[1..].find(quote).map(|length| start + 1 + length);
            let (word, end) = (start + 1..closing.unwrap_or(text.len()), closing.map_or(text.len(), |at| at + 1));
            return Self { word, end, is_quoted: true };
        }
        let ends = |&(at, character): &(usize, char)| match character {
            ':' => rest[at + 1..].chars().next().is_none_or(|next| next == ' '),
            '#' => at == 0 || rest[..at].ends_with(' '),
            ',' | ']' | '}' => is_in_brackets,
            _ => false,
        };
        let end = start + rest[..rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at)].trim_end().len();
        Self { word: start..end, end, is_quoted: false }
    }

    /// The offset after the colon that makes it a key.
    fn colon(&self, text: &str) -> Option<usize> {
        let at = self.end + blanks(&text[self.end..]);
        text[at..].starts_with(':').then_some(at + 1)
    }

    /// Whether what is typed at `offset` is a part of it, as it also is after `a, `.
    fn reaches(&self, text: &str, offset: usize) -> bool {
        offset <= self.word.end || (!self.is_quoted && text[self.end..offset].trim().is_empty())
    }
}

fn blanks(text: &str) -> usize {
    text.len() - text.trim_start_matches([' ', '\t', '\u{feff}']).len()
}

/// The dashes and the key that start a line, and where the rest begins.
fn split(line: &str, number: usize) -> (Vec<Opener<'_>>, usize) {
    let (mut openers, mut at) = (Vec::new(), blanks(line));
    let mark = if line.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
    let opener = |at: usize, key| Opener { column: at - mark, line: number, key, opens_text: false };
    while line[at..] == *"-" || line[at..].starts_with("- ") {
        openers.push(opener(at, None));
        at += 1 + blanks(&line[at + 1..]);
    }
    if !line[at..].starts_with(['[', '{', '#', '|', '>', '&', '*']) {
        let key = Scalar::at(line, at, false);
        if let Some(after) = key.colon(line) {
            openers.push(opener(at, Some(&line[key.word])));
            at = after + blanks(&line[after..]);
        }
    }
    let first_word = line[at..].split(' ').find(|word| !word.starts_with(['&', '!']));
    if let Some(last) = openers.last_mut() {
        last.opens_text = first_word.is_some_and(|word| word.starts_with(['|', '>']));
    }
    (openers, at)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The position is at `@`.
    fn described(text: &str) -> Option<String> {
        let source = Source::new("", text.replace('@', ""));
        let Cursor { path, text_key, word, part, value, siblings, .. } = Cursor::new(&source, text.find('@')?)?;
        let path = path.iter().map(|step| if let Step::Key(key) = step { key } else { "#" });
        let path = Vec::from_iter(text_key.iter().map(|_| "TEXT").chain(path)).join(".");
        Some(format!("{path} {part:?} <{}> {value} {}", &source.text[word], siblings.join(",")).trim().to_owned())
    }

    #[test]
    fn the_path_follows_from_indentation_and_brackets() {
        for (text, expected) in [
            ("a:\n- b: 1\n  c@\n  d: [\n- e: 2", "a.# Undecided <c>  b,d"),
            ("a:\n  - b:\n      x: 1\n  - @", "a.# Undecided <>"),
            ("a:\r\n  # b:\r\n  é@x: 'v' # c\r\n", "a Key <éx> v"),
            ("a:\n  b: |\n    c: d\n  e: f@g # h", "a.e Value <fg>"),
            ("a:\n  b:\n    c: 1\n@", "Undecided <>  a"),
            ("a: \"b, c@", "a Value <b, c>"),
            ("a: b, @", "a Value <b, >"),
            ("a: &x {b: [1, 2], \"c\": {d@: e}}", "a.c Key <d> e"),
            ("- {a: b, c: [d, '@']}", "#.c.# Value <>"),
            ("a: [{b: c}, {@", "a.# Undecided <>"),
            ("data:\n  a.yaml: |\n    b:\n      c: @", "TEXT.b.c Value <>"),
            ("\u{feff}a:\n b: i:v@1", "a.b Value <i:v1>"),
        ] {
            assert_eq!(described(text).as_deref(), Some(expected), "{text}");
        }
    }

    #[test]
    fn comments_and_scripts_are_nowhere() {
        for text in ["# a@", "a: b # c@", "a:\n- |\n  b@", "a: [b] @", "a: 'b' @", "a: |\n  b: |\n    c@"] {
            assert_eq!(described(text), None, "{text}");
        }
    }

    proptest! {
        #[test]
        fn the_word_holds_the_position_in_any_text(text in "[-a:é \u{feff}\n\r#'\"\\[\\]{},&|]{0,24}") {
            let source = Source::new("", text);
            for line in (1..=source.position(source.text.len()).line).map(|line| source.line_range(line)) {
                for offset in (line.start..=line.end).filter(|at| source.text.is_char_boundary(*at)) {
                    let Some(Cursor { word, .. }) = Cursor::new(&source, offset) else { continue };
                    prop_assert!(word.start <= offset && offset <= word.end && word.end <= line.end);
                    prop_assert!(source.text.get(word).is_some());
                }
            }
        }
    }
}
