//! Cuts a pattern into tokens: characters, classes, anchors and operators.

use std::sync::Arc;

use regex_syntax::hir::ClassUnicode;

use super::class;
use super::syntax::{CharSet, Look};
use crate::base::fault::Problem;

#[derive(Clone, Copy, Default)]
pub struct Flags {
    ignore_case: bool,
    multi_line: bool,
    dot_takes_newline: bool,
}

pub enum Token {
    Char(CharSet),
    Look(Look),
    Repeat {
        min: usize,
        max: Option<usize>,
    },
    Open {
        captures: bool,
        outer_flags: Flags,
    },
    Close,
    Bar,
    /// Changes only how the rest is read: `(?i)`, `\Q` or `\E`.
    Mode,
}

pub struct Scanner<'a> {
    pattern: &'a str,
    rest: &'a str,
    quoting: bool,
    pub flags: Flags,
}

impl<'a> Scanner<'a> {
    pub fn new(pattern: &'a str) -> Self {
        Self { pattern, rest: pattern, quoting: false, flags: Flags::default() }
    }

    pub fn offset(&self) -> usize {
        self.pattern.len() - self.rest.len()
    }

    /// An error that quotes the pattern from `start` up to here.
    pub fn error(&self, start: usize, problem: &str) -> Problem {
        let range = start..self.offset();
        Problem::new(range.clone(), format!("`{}` {problem}", &self.pattern[range]))
    }

    fn bump(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let c = chars.next()?;
        self.rest = chars.as_str();
        Some(c)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    /// Takes the text up to `end`, and `end` too.
    fn until(&mut self, end: &str) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(taken)
    }

    pub fn token(&mut self) -> Result<Option<Token>, Problem> {
        let start = self.offset();
        if self.quoting && self.eat(r"\E") {
            self.quoting = false;
            return Ok(Some(Token::Mode));
        }
        let Some(c) = self.bump() else { return Ok(None) };
        Ok(Some(match c {
            _ if self.quoting => self.literal(c.into()),
            '(' => self.group(start)?,
            ')' => Token::Close,
            '|' => Token::Bar,
            '^' => Token::Look(if self.flags.multi_line { Look::LineStart } else { Look::TextStart }),
            '$' => Token::Look(if self.flags.multi_line { Look::LineEnd } else { Look::TextEnd }),
            '.' => Token::Char(CharSet::Dot { newline: self.flags.dot_takes_newline }),
            '[' => class_token(self.bracketed(start)?),
            '*' => self.repeat(0, None),
            '+' => self.repeat(1, None),
            '?' => self.repeat(0, Some(1)),
            '{' => self.counted_repeat().unwrap_or_else(|| self.literal(c.into())),
            '\\' => self.escape(start)?,
            _ => self.literal(c.into()),
        }))
    }

    fn literal(&self, code: u32) -> Token {
        match char::from_u32(code) {
            Some(c) if !self.flags.ignore_case || (c.is_ascii() && !c.is_ascii_alphabetic()) => {
                Token::Char(CharSet::One(c))
            }
            _ => class_token(self.finish_class(ClassUnicode::new(class::between(code, code)), false)),
        }
    }

    fn repeat(&mut self, min: usize, max: Option<usize>) -> Token {
        // Greed decides where a match ends, never whether there is one.
        self.eat("?");
        Token::Repeat { min, max }
    }

    /// `{2}`, `{2,}` or `{2,5}`. Any other brace is plain text.
    fn counted_repeat(&mut self) -> Option<Token> {
        let count = |digits: &str| {
            let well_formed = digits == "0" || digits.starts_with(|c| matches!(c, '1'..='9'));
            (well_formed && !digits.contains(',')).then(|| digits.parse().unwrap_or(usize::MAX))
        };
        let (counts, rest) = self.rest.split_at(self.rest.find(|c: char| c != ',' && !c.is_ascii_digit())?);
        let (min, max) = counts.split_once(',').unwrap_or((counts, counts));
        let (min, max) = (count(min)?, if max.is_empty() { None } else { Some(count(max)?) });
        self.rest = rest.strip_prefix('}')?;
        Some(self.repeat(min, max))
    }

    fn group(&mut self, start: usize) -> Result<Token, Problem> {
        let outer_flags = self.flags;
        if ["?=", "?!", "?<=", "?<!"].into_iter().any(|opening| self.eat(opening)) {
            return Err(self.error(start, "starts a lookaround, which Go does not support"));
        }
        if self.eat("?P<") || self.eat("?<") {
            let is_word = |name: &str| !name.is_empty() && name.bytes().all(|b| b == b'_' || b.is_ascii_alphanumeric());
            if !self.until(">").is_some_and(is_word) {
                return Err(self.error(start, "needs a group name of letters, digits and `_`, and then `>`"));
            }
        } else if self.eat("?") {
            return self.set_flags(start);
        }
        Ok(Token::Open { captures: true, outer_flags })
    }

    fn set_flags(&mut self, start: usize) -> Result<Token, Problem> {
        let outer_flags = self.flags;
        let (mut on, mut previous) = (true, None);
        loop {
            let c = self.bump();
            match c {
                Some('i') => self.flags.ignore_case = on,
                Some('m') => self.flags.multi_line = on,
                Some('s') => self.flags.dot_takes_newline = on,
                Some('U') => {}
                Some('-') if on => on = false,
                Some(':') if previous != Some('-') => return Ok(Token::Open { captures: false, outer_flags }),
                Some(')') if previous != Some('-') => return Ok(Token::Mode),
                _ => return Err(self.error(start, "is not a valid group in Go: the flags are `i`, `m`, `s` and `U`")),
            }
            previous = c;
        }
    }

    fn escape(&mut self, start: usize) -> Result<Token, Problem> {
        let looks =
            [("A", Look::TextStart), ("z", Look::TextEnd), ("b", Look::WordBoundary), ("B", Look::NoWordBoundary)];
        if let Some((_, look)) = looks.into_iter().find(|(letter, _)| self.eat(letter)) {
            return Ok(Token::Look(look));
        }
        if self.eat("Q") {
            self.quoting = true;
            return Ok(Token::Mode);
        }
        if let Some(class) = self.class_escape(start)? {
            return Ok(class_token(class));
        }
        self.char_escape(start).map(|code| self.literal(code))
    }

    /// After a backslash: `\d` or `\p{Greek}` and their kin.
    fn class_escape(&mut self, start: usize) -> Result<Option<ClassUnicode>, Problem> {
        let Some(letter) = self.rest.chars().next().filter(|c| "dswpDSWP".contains(*c)) else { return Ok(None) };
        self.bump();
        let negated = letter.is_ascii_uppercase();
        if let Some(class) = class::perl(letter) {
            return Ok(Some(self.finish_class(class, negated)));
        }
        let name = if self.eat("{") { self.until("}").map(String::from) } else { self.bump().map(String::from) };
        let name = name.unwrap_or_default();
        let class = class::unicode(name.strip_prefix('^').unwrap_or(&name))
            .ok_or_else(|| self.error(start, "is not a Unicode category or script that Go knows"))?;
        Ok(Some(self.finish_class(class, negated != name.starts_with('^'))))
    }

    /// After a backslash: the code point of one character.
    fn char_escape(&mut self, start: usize) -> Result<u32, Problem> {
        let octal_digits = self.rest.bytes().take(3).take_while(|b| matches!(b, b'0'..=b'7')).count();
        let code = if octal_digits > 1 || self.rest.starts_with('0') {
            self.digits(octal_digits, 8)
        } else {
            match self.bump() {
                None => return Err(self.error(start, "ends the pattern, with nothing to escape")),
                Some('1'..='9') => return Err(self.error(start, "is a backreference, which Go does not support")),
                Some('x') if self.eat("{") => self.until("}").and_then(|digits| code_point(digits, 16)),
                Some('x') => self.digits(2, 16),
                Some('a') => Some(0x07),
                Some('t') => Some(0x09),
                Some('n') => Some(0x0a),
                Some('v') => Some(0x0b),
                Some('f') => Some(0x0c),
                Some('r') => Some(0x0d),
                Some(c) => (c.is_ascii() && !c.is_ascii_alphanumeric()).then_some(c.into()),
            }
        };
        code.ok_or_else(|| self.error(start, "is not a valid escape in Go"))
    }

    fn digits(&mut self, count: usize, radix: u32) -> Option<u32> {
        let (digits, rest) = self.rest.split_at_checked(count)?;
        self.rest = rest;
        code_point(digits, radix)
    }

    fn bracketed(&mut self, start: usize) -> Result<ClassUnicode, Problem> {
        let negated = self.eat("^");
        let first_item = self.offset();
        let (mut named, mut ranges) = (ClassUnicode::empty(), Vec::new());
        while self.offset() == first_item || !self.eat("]") {
            let item = self.offset();
            if let Some(class) = self.named_class()? {
                named.union(&class);
                continue;
            }
            let first = self.class_char(start)?;
            let last = if !self.rest.starts_with("-]") && self.eat("-") { self.class_char(start)? } else { first };
            if last < first {
                return Err(self.error(item, "is a range that runs backwards"));
            }
            ranges.extend(class::between(first, last));
        }
        named.union(&ClassUnicode::new(ranges));
        Ok(self.finish_class(named, negated))
    }

    /// Within brackets: `[:alpha:]`, or a class escape.
    fn named_class(&mut self) -> Result<Option<ClassUnicode>, Problem> {
        let (start, rest) = (self.offset(), self.rest);
        if self.eat("[:") {
            if let Some(name) = self.until(":]") {
                let class = class::posix(name.strip_prefix('^').unwrap_or(name))
                    .ok_or_else(|| self.error(start, "is not a valid character class in Go"))?;
                return Ok(Some(self.finish_class(class, name.starts_with('^'))));
            }
        } else if self.eat("\\")
            && let Some(class) = self.class_escape(start)?
        {
            return Ok(Some(class));
        }
        self.rest = rest;
        Ok(None)
    }

    fn class_char(&mut self, bracket: usize) -> Result<u32, Problem> {
        let start = self.offset();
        match self.bump() {
            None => Err(Problem::new(bracket..bracket + 1, "`[` is never closed")),
            Some('\\') => self.char_escape(start),
            Some(c) => Ok(c.into()),
        }
    }

    fn finish_class(&self, mut class: ClassUnicode, negated: bool) -> ClassUnicode {
        if self.flags.ignore_case {
            class.case_fold_simple();
        }
        if negated {
            class.negate();
        }
        class
    }
}

fn class_token(class: ClassUnicode) -> Token {
    Token::Char(CharSet::Class(Arc::new(class)))
}

fn code_point(digits: &str, radix: u32) -> Option<u32> {
    u32::from_str_radix(digits, radix).ok().filter(|&code| code <= char::MAX.into() && !digits.starts_with('+'))
}
