//! Where a word ends: quotes, escapes, substitutions, arrays and patterns.

use std::ops::Range;

use super::parser::{Kind, Parsed, Parser, ends_word};
use super::{Error, EscapedBlank, Problem, Variable};
use crate::base::byte_set::ByteSet;

/// Where a word is, which decides what brackets mean in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Position {
    /// It is the program or an assignment.
    Start,
    Argument,
    /// An argument of `declare` or the like.
    Declaration,
    /// Within `name=(...)`.
    Element,
    /// After `==` in a condition.
    Pattern,
    /// After `=~` in a condition.
    Regex,
}

impl Parser<'_> {
    pub fn word(&mut self, position: Position) -> Parsed<Range<usize>> {
        let start = self.at;
        self.subscript(position)?;
        let (mut end, mut previous, mut has_array) = (self.at, 0, false);
        loop {
            self.at = self.past_continuations(self.at);
            let Some(byte) = self.byte(self.at) else { break };
            match byte {
                b'\\' | b'\'' | b'"' | b'`' | b'$' => self.special(false)?,
                b' ' | b'\n' => break,
                _ if !ends_word(byte) => self.skip_ordinary(),
                b'|' if position == Position::Regex => self.at += 1,
                b'(' if self.opens_pattern(position, previous) => {
                    self.at += 1;
                    self.parentheses(self.at - 1..self.at)?;
                }
                b'(' if matches!(position, Position::Start | Position::Declaration)
                    && previous == b'='
                    && !has_array
                    && is_assignment(&self.text[start..end].replace("\\\n", "")) =>
                {
                    self.nested(Self::array)?;
                    has_array = true;
                }
                _ => match self.process_substitution(self.at) {
                    Some(inside) => self.substitution(self.at..inside)?,
                    None => break,
                },
            }
            end = self.at;
            previous = if byte == b'\\' { byte } else { self.text.as_bytes()[end - 1] };
        }
        self.at = end;
        Ok(start..end)
    }

    fn skip_ordinary(&mut self) {
        static SPECIAL: ByteSet = ByteSet::of(b" \t\n;&|()<>\\'\"`$");
        self.at += SPECIAL.find(self.rest()).unwrap_or(self.rest().len());
    }

    fn opens_pattern(&self, position: Position, previous: u8) -> bool {
        position == Position::Regex
            || ((self.options.extglob || position == Position::Pattern) && b"?*+@!".contains(&previous))
    }

    /// The start of `name[a b]=c` or of the element `[a b]=c`, in which blanks end nothing.
    fn subscript(&mut self, position: Position) -> Parsed {
        let bracket = match position {
            Position::Start if let length @ 1.. = name_length(self.rest()) => self.at + length,
            Position::Element => self.at,
            _ => return Ok(()),
        };
        if self.byte(bracket) == Some(b'[') && !self.options.posix {
            self.at = bracket + 1;
            self.brackets(bracket..self.at, "]", false)?;
        }
        Ok(())
    }

    fn array(&mut self) -> Parsed {
        let opener = self.at..self.at + 1;
        self.at += 1;
        loop {
            self.skip_lines();
            if self.peek().kind != Kind::Word {
                return self.expect(")", opener);
            }
            self.word(Position::Element)?;
        }
    }

    /// Takes what a backslash, a quote or a `$` starts.
    fn special(&mut self, in_quotes: bool) -> Parsed {
        let start = self.at;
        self.at += 1;
        match self.text.as_bytes()[start] {
            b'\\' => {
                if matches!(self.byte(self.at), Some(b' ' | b'\t')) {
                    self.script.escaped_blanks.push(EscapedBlank { at: start, in_quotes });
                }
                self.at = self.text.ceil_char_boundary(self.at + 1);
            }
            b'\'' => self.skip_to(start, "'", false)?,
            b'"' => self.nested(|parser| parser.double_quoted(start))?,
            b'`' => {
                // The commands in it are parsed only when it is run.
                self.skip_to(start, "`", true)?;
                self.script.variables.extend(variables_in(self.text, start..self.at));
            }
            _ => self.dollar(start, in_quotes)?,
        }
        Ok(())
    }

    fn skip_to(&mut self, opener: usize, quote: &'static str, has_escapes: bool) -> Parsed {
        let inside = self.at;
        while let Some(byte) = self.byte(self.at) {
            self.at += 1 + usize::from(has_escapes && byte == b'\\');
            if byte == quote.as_bytes()[0] {
                self.doubt_quote(inside - 1);
                return Ok(());
            }
        }
        Err(Error { at: opener..inside, problem: Problem::Unclosed(quote) })
    }

    fn double_quoted(&mut self, opener: usize) -> Parsed {
        static SPECIAL: ByteSet = ByteSet::of(b"\"\\`$");
        while let Some(offset) = SPECIAL.find(self.rest()) {
            self.at += offset;
            if self.byte(self.at) == Some(b'"') {
                self.at += 1;
                self.doubt_quote(opener);
                return Ok(());
            }
            self.special(true)?;
        }
        Err(Error { at: opener..opener + 1, problem: Problem::Unclosed("\"") })
    }

    /// After one quote is lost, the others pair off wrongly, and the shell notices only at the last.
    fn doubt_quote(&mut self, opener: usize) {
        if self.script.doubtful_quote.is_none() && self.byte(self.at).is_some_and(|next| !ends_word(next)) {
            let inside = &self.text[opener + 1..self.at - 1];
            let is_joined = matches!(self.byte(self.at), Some(b'"' | b'\''));
            if !is_joined && (inside.contains('\n') || (inside.contains(' ') && inside.ends_with([' ', '=']))) {
                self.script.doubtful_quote = Some(opener);
            }
        }
    }

    fn dollar(&mut self, start: usize, in_quotes: bool) -> Parsed {
        let next = self.past_continuations(self.at);
        let opener = start..next + 1;
        self.script.variables.extend(variable(self.text, start));
        let is_bash = !self.options.posix;
        let Some(byte) = self.byte(next).filter(|byte| match byte {
            b'$' | b'(' | b'{' => true,
            b'[' => is_bash,
            b'\'' => is_bash && !in_quotes,
            _ => false,
        }) else {
            return Ok(());
        };
        self.at = opener.end;
        match byte {
            b'(' if self.end_of(self.at, "(").is_some() => self.parentheses(opener),
            b'(' => self.substitution(opener),
            b'{' => self.brackets(opener, "}", in_quotes),
            b'[' => self.brackets(opener, "]", in_quotes),
            b'\'' => self.skip_to(start, "'", true),
            _ => Ok(()),
        }
    }

    fn substitution(&mut self, opener: Range<usize>) -> Parsed {
        self.at = opener.end;
        let mut waiting = std::mem::take(&mut self.here_documents);
        let was_in_substitution = std::mem::replace(&mut self.in_substitution, true);
        self.nested(Self::list)?;
        self.in_substitution = was_in_substitution;
        waiting.append(&mut self.here_documents);
        self.here_documents = waiting;
        self.expect(")", opener)
    }

    /// The rest of an arithmetic expression or a pattern.
    pub fn parentheses(&mut self, opener: Range<usize>) -> Parsed {
        self.brackets(opener, ")", false)
    }

    /// Text that is not made of commands, up to the bracket that matches `opener`.
    fn brackets(&mut self, opener: Range<usize>, closer: &'static str, in_quotes: bool) -> Parsed {
        let mut open = 1;
        self.nested(|parser| {
            while let Some(byte) = parser.byte(parser.at) {
                match (byte, closer) {
                    (b'(', ")") | (b'[', "]") => open += 1,
                    (b')', ")") | (b']', "]") | (b'}', "}") => open -= 1,
                    // In an expression, bash does not look for the end of a `${`.
                    (b'$', ")" | "]") if matches!(parser.byte(parser.at + 1), Some(b'{' | b'[')) => {
                        parser.script.variables.extend(variable(parser.text, parser.at));
                    }
                    (b'\'', _) if in_quotes && parser.options.posix => {}
                    (b'\\' | b'\'' | b'"' | b'`' | b'$', _) => {
                        parser.special(in_quotes && (parser.options.posix || byte == b'\\'))?;
                        continue;
                    }
                    _ => {}
                }
                parser.at += 1;
                if open == 0 {
                    return Ok(());
                }
            }
            Err(Error { at: opener, problem: Problem::Unclosed(closer) })
        })
    }
}

/// Of the name of a variable at the start of `text`.
pub fn name_length(text: &[u8]) -> usize {
    static IN_NAME: ByteSet = ByteSet::of(b"_").with_letters_and_digits();
    match text {
        [b'0'..=b'9', ..] => 0,
        _ => text.iter().take_while(|byte| IN_NAME.has(**byte)).count(),
    }
}

pub fn is_assignment(word: &str) -> bool {
    let (name, rest) = word.split_at(name_length(word.as_bytes()));
    match rest.as_bytes() {
        _ if name.is_empty() => false,
        [b'=', ..] | [b'+', b'=', ..] => true,
        [b'[', ..] => rest.contains("]=") || rest.contains("]+="),
        _ => false,
    }
}

fn variable(text: &str, dollar: usize) -> Option<Variable> {
    let has_braces = text[dollar + 1..].starts_with('{');
    let start = dollar + 1 + usize::from(has_braces);
    let end = start + name_length(&text.as_bytes()[start..]);
    let operator = text[end..].strip_prefix(':').unwrap_or(&text[end..]);
    let has_fallback = has_braces && operator.starts_with(['-', '=', '+']);
    (end > start).then_some(Variable { name: start..end, has_fallback })
}

/// In text where quotes mean nothing.
pub fn variables_in(text: &str, range: Range<usize>) -> impl Iterator<Item = Variable> {
    let dollars = memchr::memchr_iter(b'$', &text.as_bytes()[range.clone()]).map(move |offset| range.start + offset);
    dollars.filter(|&at| !text[..at].ends_with(['\\', '$'])).filter_map(|at| variable(text, at))
}
