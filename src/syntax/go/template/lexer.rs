//! Splits a template into tokens. Comments and blank text give none.

use std::ops::Range;
use std::sync::LazyLock;

use regex_automata::meta::Regex;

use crate::base::fault::Problem;

const SPACE: [char; 4] = [' ', '\t', '\r', '\n'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Text,
    Open,
    Close,
    Word,
    Dot,
    Field,
    Variable,
    Number,
    Quoted,
    Declare,
    Assign,
    Comma,
    Pipe,
    LeftParen,
    RightParen,
    End,
}

#[derive(Clone, Debug)]
pub struct Token<'t> {
    pub kind: Kind,
    pub text: &'t str,
    pub range: Range<usize>,
    pub after_space: bool,
}

/// The last token is always `End`.
pub fn tokens(text: &str) -> Result<Vec<Token<'_>>, Problem> {
    let mut lexer = Lexer { text, at: 0, tokens: Vec::new() };
    loop {
        let plain = lexer.rest().split("{{").next().unwrap_or_default();
        match plain.trim().is_empty() {
            true => lexer.at += plain.len(),
            false => lexer.push(Kind::Text, plain.len(), false),
        }
        if lexer.rest().is_empty() {
            lexer.push(Kind::End, 0, false);
            return Ok(lexer.tokens);
        }
        lexer.action()?;
    }
}

struct Lexer<'t> {
    text: &'t str,
    at: usize,
    tokens: Vec<Token<'t>>,
}

impl<'t> Lexer<'t> {
    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    fn ahead(&self, length: usize) -> Range<usize> {
        self.at..self.at + length
    }

    fn push(&mut self, kind: Kind, length: usize, after_space: bool) {
        self.tokens.push(Token { kind, text: &self.rest()[..length], range: self.ahead(length), after_space });
        self.at += length;
    }

    fn action(&mut self) -> Result<(), Problem> {
        let trims = self.rest()[2..].strip_prefix('-').is_some_and(|rest| rest.starts_with(SPACE));
        let opener = if trims { 4 } else { 2 };
        let open = self.ahead(2);
        if self.rest()[opener..].starts_with("/*") {
            return self.comment(opener + 2);
        }
        self.push(Kind::Open, opener, false);
        let mut after_space = false;
        loop {
            if let Some(length) = closer(self.rest()) {
                self.push(Kind::Close, length, after_space);
                return Ok(());
            }
            let Some(first) = self.rest().chars().next() else {
                return Err(Problem::new(open, "this `{{` is never closed").help("end the action with `}}`"));
            };
            if SPACE.contains(&first) {
                self.at += 1;
            } else {
                let (kind, length) = self.measure(first)?;
                self.push(kind, length, after_space);
            }
            after_space = SPACE.contains(&first);
        }
    }

    fn comment(&mut self, opener: usize) -> Result<(), Problem> {
        let Some((_, rest)) = self.rest()[opener..].split_once("*/") else {
            return Err(Problem::new(self.ahead(opener), "this comment is never closed").help("end it with `*/}}`"));
        };
        self.at = self.text.len() - rest.len();
        let Some(length) = closer(rest) else {
            let problem = Problem::new(self.at - 2..self.at, "the comment ends before its action does");
            return Err(problem.help("write `*/}}` or `*/ -}}`"));
        };
        self.at += length;
        Ok(())
    }

    fn measure(&self, first: char) -> Result<(Kind, usize), Problem> {
        let rest = self.rest();
        let after = &rest[first.len_utf8()..];
        Ok(match first {
            '=' => (Kind::Assign, 1),
            ':' if after.starts_with('=') => (Kind::Declare, 2),
            ',' => (Kind::Comma, 1),
            '|' => (Kind::Pipe, 1),
            '(' => (Kind::LeftParen, 1),
            ')' => (Kind::RightParen, 1),
            '"' | '\'' | '`' => (Kind::Quoted, self.quoted(first)?),
            '$' => (Kind::Variable, self.name(1)?),
            '.' if !after.starts_with(|c: char| c.is_ascii_digit()) => match self.name(1)? {
                1 => (Kind::Dot, 1),
                length => (Kind::Field, length),
            },
            '.' | '+' | '-' | '0'..='9' => (Kind::Number, self.number()?),
            _ if is_name_character(first) => (Kind::Word, self.name(0)?),
            _ => return Err(self.stray(0)),
        })
    }

    /// The length of a name that follows `sigil` bytes.
    fn name(&self, sigil: usize) -> Result<usize, Problem> {
        let after = self.rest()[sigil..].trim_start_matches(is_name_character);
        let length = self.rest().len() - after.len();
        let ends = after.is_empty()
            || after.starts_with(SPACE)
            || after.starts_with(['.', ',', '|', ':', '(', ')'])
            || after.starts_with("}}");
        if ends { Ok(length) } else { Err(self.stray(length)) }
    }

    fn stray(&self, offset: usize) -> Problem {
        let rest = &self.rest()[offset..];
        let character = rest.chars().next().unwrap_or_default();
        let start = self.at + offset;
        let shown = if character.is_control() { character.escape_default().to_string() } else { character.into() };
        let problem = Problem::new(start..start + character.len_utf8(), format!("`{shown}` is not allowed here"));
        match character {
            '-' if rest.starts_with("-}}") => problem.help("a trim marker needs a space before it: ` -}}`"),
            '-' => problem.help("read a key with a dash in it through `index`, as in `index .Labels \"a-b\"`"),
            '}' => problem.help("an action ends with `}}`"),
            '/' if rest.starts_with("/*") => problem.help("a comment must directly follow the braces: `{{/* … */}}`"),
            '[' => problem.help("pick an element with `index`, as in `(index .List 0).Field`"),
            '=' => problem.help("put a space before `=`, or compare with `eq A B`"),
            '!' | '<' | '>' | '&' => {
                problem.help("there are no operators: call `eq`, `ne`, `lt`, `gt`, `and`, `or`, `not`")
            }
            _ => problem,
        }
    }

    fn quoted(&self, quote: char) -> Result<usize, Problem> {
        let raw = quote == '`';
        let mut escaped = false;
        for (at, character) in self.rest().char_indices().skip(1) {
            if character == '\n' && !raw {
                break;
            }
            if character == quote && !escaped {
                return Ok(at + 1);
            }
            escaped = !raw && !escaped && character == '\\';
        }
        Err(Problem::new(self.ahead(1), "this quote is never closed"))
    }

    /// Whether the digits make a number is for `literal` to say.
    fn number(&self) -> Result<usize, Problem> {
        let mut after = skip_number(self.rest());
        if after.starts_with(['+', '-']) {
            after = skip_number(after);
        }
        let word_end = after.trim_start_matches(is_name_character);
        let length = self.rest().len() - word_end.len();
        if word_end.len() == after.len() {
            return Ok(length);
        }
        let problem = Problem::new(self.ahead(length), format!("`{}` is not a number", &self.rest()[..length]));
        let trims = self.rest().starts_with('-') && self.text[..self.at].ends_with("{{");
        Err(if trims { problem.help("a trim marker needs a space after it: `{{- `") } else { problem })
    }
}

/// The length of the `}}` or ` -}}` that starts `text`.
fn closer(text: &str) -> Option<usize> {
    if text.starts_with("}}") {
        return Some(2);
    }
    text.strip_prefix(SPACE)?.starts_with("-}}").then_some(4)
}

/// What follows the signed real or imaginary number that starts `text`.
pub fn skip_number(text: &str) -> &str {
    fn optional<'a>(text: &'a str, set: &[char]) -> &'a str {
        text.strip_prefix(set).unwrap_or(text)
    }
    fn digits(text: &str, radix: u32) -> &str {
        text.trim_start_matches(|c: char| c == '_' || c.is_digit(radix))
    }
    let text = optional(text, &['+', '-']);
    let (radix, exponent, text): (_, &[char], _) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &['p', 'P'], &text[2..]),
        [b'0', b'o' | b'O', ..] => (8, &[], &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &[], &text[2..]),
        _ => (10, &['e', 'E'], text),
    };
    let text = digits(text, radix);
    let text = text.strip_prefix('.').map_or(text, |fraction| digits(fraction, radix));
    let text = text.strip_prefix(exponent).map_or(text, |power| digits(optional(power, &['+', '-']), 10));
    optional(text, &['i'])
}

fn is_name_character(character: char) -> bool {
    // Narrower than Rust's `is_alphanumeric`, which also takes marks and fractions.
    static LETTER_OR_DIGIT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\pL\p{Nd}]").expect("a valid class"));
    match character.is_ascii() {
        true => character == '_' || character.is_ascii_alphanumeric(),
        false => LETTER_OR_DIGIT.is_match(character.encode_utf8(&mut [0; 4]).as_bytes()),
    }
}
