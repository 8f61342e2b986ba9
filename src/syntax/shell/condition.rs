//! The expression within `[[ ]]`, which has a grammar of its own.

use std::ops::Range;

use super::parser::{Kind, Parsed, Parser, Token};
use super::word::Position;
use super::{Error, Problem};

const UNARY_LETTERS: &[u8] = b"abcdefghknoprstuvwxzGLNORS";
const COMPARISONS: [&str; 9] = ["-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-nt", "-ot", "-ef"];

/// The words so far, from the `[[` on.
type Words = Vec<Range<usize>>;

impl Parser<'_> {
    pub fn condition(&mut self, opener: Token) -> Parsed {
        let mut words = vec![opener.range()];
        self.expression(&mut words, "]]")?;
        self.add_head(words);
        Ok(())
    }

    fn expression(&mut self, words: &mut Words, closer: &str) -> Parsed {
        loop {
            while self.take(&["\n", "!"]).is_some() {}
            match self.take(&["("]) {
                Some(_) => self.nested(|parser| parser.expression(words, ")"))?,
                None => self.test(words)?,
            }
            self.skip_lines();
            if self.take(&["&&", "||"]).is_none() {
                return self.take(&[closer]).map(drop).ok_or_else(|| self.malformed(words));
            }
        }
    }

    fn test(&mut self, words: &mut Words) -> Parsed {
        let first = self.operand(words, Position::Argument)?;
        let is_unary = matches!(first.as_bytes(), [b'-', letter] if UNARY_LETTERS.contains(letter));
        let next = self.peek();
        let position = if is_unary || self.take(&["<", ">"]).is_some() {
            Position::Argument
        } else if next.text == "\n" {
            return Err(self.malformed(words));
        } else if next.kind != Kind::Word || next.text == "]]" {
            return Ok(());
        } else {
            match self.operand(words, Position::Argument)?.as_str() {
                "=~" => Position::Regex,
                "=" | "==" | "!=" => Position::Pattern,
                operator if COMPARISONS.contains(&operator) => Position::Argument,
                _ => return Err(Error { at: next.start..self.at, problem: Problem::Condition }),
            }
        };
        self.operand(words, position).map(drop)
    }

    fn operand(&mut self, words: &mut Words, position: Position) -> Parsed<String> {
        let next = self.peek();
        let starts_regex = position == Position::Regex && next.text.starts_with(['(', '|']);
        if !starts_regex && (next.kind != Kind::Word || next.text == "]]") {
            return Err(self.malformed(words));
        }
        let word = self.word(position)?;
        words.push(word.clone());
        Ok(self.text[word].replace("\\\n", ""))
    }

    fn malformed(&mut self, words: &Words) -> Error {
        let next = self.peek();
        let at = if next.kind == Kind::End || next.text == "\n" { words[0].clone() } else { self.unexpected(None).at };
        Error { at, problem: Problem::Condition }
    }
}
