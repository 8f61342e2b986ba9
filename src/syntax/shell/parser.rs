//! The parser's state, and its tokens: operators, reserved words, and the start of any other word.

use std::ops::Range;

use super::here_document::HereDocument;
use super::{Error, MAX_DEPTH, Options, Problem, Script};
use crate::base::byte_set::ByteSet;
use crate::base::words::is_among;

pub type Parsed<T = ()> = Result<T, Error>;

/// The longer ones first.
const OPERATORS: [&str; 23] = [
    ";;&", ";;", ";&", ";", "&&", "&>>", "&>", "&", "||", "|&", "|", "(", ")", "<<<", "<<-", "<<", "<&", "<>", "<",
    ">>", ">&", ">|", ">",
];
const RESERVED: [&str; 16] =
    ["!", "{", "}", "case", "do", "done", "elif", "else", "esac", "fi", "for", "if", "in", "then", "until", "while"];
const RESERVED_BY_BASH: [&str; 6] = ["[[", "]]", "coproc", "function", "select", "time"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    End,
    Operator,
    /// With the number or `{name}` of its descriptor.
    Redirection,
    Word,
}

#[derive(Clone, Copy)]
pub struct Token {
    pub kind: Kind,
    /// Empty for a word that is not reserved. Such a word has not been scanned, so its end is not known.
    pub text: &'static str,
    pub start: usize,
    pub end: usize,
}

impl Token {
    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }
}

pub struct Parser<'a> {
    pub text: &'a str,
    pub at: usize,
    pub options: Options,
    pub script: Script,
    pub depth: usize,
    pub in_substitution: bool,
    /// Those whose text starts on the next line.
    pub here_documents: Vec<HereDocument>,
    /// How often `((` has turned out to be two subshells, so that its text was read twice.
    pub rereadings: usize,
    /// Each rule of the grammar asks for the next token again.
    last_peeked: Option<Token>,
}

pub fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, options: Options) -> Self {
        let (script, here_documents) = Default::default();
        Self {
            text,
            at: 0,
            options,
            script,
            depth: 0,
            in_substitution: false,
            here_documents,
            rereadings: 0,
            last_peeked: None,
        }
    }

    pub fn byte(&self, at: usize) -> Option<u8> {
        self.text.as_bytes().get(at).copied()
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// A backslash and a line break count for nothing, even in the middle of a token.
    pub fn past_continuations(&self, mut at: usize) -> usize {
        while self.byte(at) == Some(b'\\') && self.byte(at + 1) == Some(b'\n') {
            at += 2;
        }
        at
    }

    /// Where `wanted` ends, if it is next.
    pub fn end_of(&self, from: usize, wanted: &str) -> Option<usize> {
        wanted.bytes().try_fold(from, |at, byte| {
            let at = self.past_continuations(at);
            (self.byte(at) == Some(byte)).then_some(at + 1)
        })
    }

    /// Where the `<(` or `>(` ends, if one is here.
    pub fn process_substitution(&self, at: usize) -> Option<usize> {
        self.end_of(at, "<(").or_else(|| self.end_of(at, ">("))
    }

    /// Skips blanks and a comment, but not the token.
    #[inline]
    pub fn peek(&mut self) -> Token {
        match self.last_peeked {
            Some(token) if token.start == self.at => token,
            _ => {
                let token = self.scan_token();
                *self.last_peeked.insert(token)
            }
        }
    }

    fn scan_token(&mut self) -> Token {
        self.skip_blanks();
        let start = self.at;
        let token = |kind, text, end| Token { kind, text, start, end };
        let Some(first) = self.byte(start) else { return token(Kind::End, "", start) };
        // Most tokens start so that they can only be ordinary words.
        static ORDINARY: ByteSet = ByteSet::of(b"-\"'$/.abghjklmnopqrvxyz").with_range(b'A', b'Z');
        if ORDINARY.has(first) {
            return token(Kind::Word, "", start);
        } else if first == b'\n' {
            return token(Kind::Operator, "\n", start + 1);
        }
        let after_descriptor = self.after_descriptor();
        if let Some(byte) = self.byte(after_descriptor).filter(|byte| ends_word(*byte))
            && self.process_substitution(after_descriptor).is_none()
            && let Some((text, end)) = self.those_at(&OPERATORS, byte, after_descriptor).next()
        {
            return token(if text.contains(['<', '>']) { Kind::Redirection } else { Kind::Operator }, text, end);
        }
        let of_bash = if self.options.posix { &[][..] } else { &RESERVED_BY_BASH };
        let is_whole = |end: usize| {
            let next = self.past_continuations(end);
            self.byte(next).is_none_or(ends_word) && self.process_substitution(next).is_none()
        };
        let mut reserved = self.those_at(&RESERVED, first, start).chain(self.those_at(of_bash, first, start));
        match reserved.find(|(_, end)| is_whole(*end)) {
            Some((text, end)) => token(Kind::Word, text, end),
            None => token(Kind::Word, "", start),
        }
    }

    /// Those of `texts` that are at `at`, whose byte is `first`, each with its end.
    fn those_at(&self, texts: &[&'static str], first: u8, at: usize) -> impl Iterator<Item = (&'static str, usize)> {
        let candidates = texts.iter().filter(move |text| text.as_bytes()[0] == first);
        candidates.filter_map(move |&text| Some((text, self.end_of(at, text)?)))
    }

    /// Past the `2` of `2>` or the `{name}` of `{name}<`.
    fn after_descriptor(&self) -> usize {
        let rest = self.rest();
        let length = match rest {
            [b'{', name @ ..] => match super::word::name_length(name) {
                length @ 1.. if name.get(length) == Some(&b'}') => length + 2,
                _ => 0,
            },
            _ => rest.iter().take_while(|byte| byte.is_ascii_digit()).count(),
        };
        let end = self.past_continuations(self.at + length);
        if matches!(self.byte(end), Some(b'<' | b'>')) { end } else { self.at }
    }

    fn skip_blanks(&mut self) {
        loop {
            match self.rest() {
                [b' ' | b'\t', ..] => self.at += 1,
                [b'\\', b'\n', ..] => self.at += 2,
                rest @ [b'#', ..] => {
                    let end = self.at + memchr::memchr(b'\n', rest).unwrap_or(rest.len());
                    self.script.comments.push(self.at..end);
                    self.at = end;
                }
                _ => return,
            }
        }
    }

    /// Takes the next token if it is one of these operators or reserved words.
    #[inline]
    pub fn take(&mut self, wanted: &[&str]) -> Option<Token> {
        let token = self.peek();
        (!token.text.is_empty() && is_among(wanted, token.text)).then(|| {
            self.at = token.end;
            if token.text == "\n" {
                self.read_here_documents();
            }
            token
        })
    }

    pub fn skip_lines(&mut self) {
        while self.take(&["\n"]).is_some() {}
    }

    /// Takes the token that `opener` waits for.
    pub fn expect(&mut self, wanted: &'static str, opener: Range<usize>) -> Parsed {
        if self.take(&[wanted]).is_some() {
            Ok(())
        } else if self.peek().kind == Kind::End {
            Err(Error { at: opener, problem: Problem::Unclosed(wanted) })
        } else {
            Err(self.unexpected(Some((opener, wanted))))
        }
    }

    /// The error for a next token that cannot follow `previous`.
    pub fn cannot_follow(&mut self, previous: Range<usize>) -> Error {
        match self.peek() {
            Token { kind: Kind::End, .. } | Token { text: "\n", .. } => {
                Error { at: previous, problem: Problem::Unfinished }
            }
            _ => self.unexpected(None),
        }
    }

    pub fn unexpected(&mut self, waiting: Option<(Range<usize>, &'static str)>) -> Error {
        let token = self.peek();
        if token.text == "(" && self.text[..token.start].ends_with(['?', '*', '+', '@', '!']) {
            return Error { at: token.start - 1..token.end, problem: Problem::ExtendedPattern };
        }
        let length = self.rest().iter().position(|byte| ends_word(*byte)).unwrap_or(self.rest().len());
        let end = if token.kind == Kind::Word { token.start + length.max(1) } else { token.end };
        Error { at: token.start..end, problem: Problem::Unexpected(waiting) }
    }

    /// Every circle of calls goes through here.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return Err(self.too_complex());
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    pub fn too_complex(&self) -> Error {
        Error { at: self.at..self.at, problem: Problem::TooComplex }
    }
}
