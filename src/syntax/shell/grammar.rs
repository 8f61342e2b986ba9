//! Lists, pipelines and commands.

use std::ops::Range;

use super::parser::{Kind, Parsed, Parser, Token};
use super::word::{Position, is_assignment};
use super::{Command, Error, MAX_DEPTH, Problem};
use crate::base::words::is_among;

const AFTER_LIST: [&str; 12] = [")", ";;", ";&", ";;&", "}", "do", "done", "elif", "else", "esac", "fi", "then"];
const COMPOUND: [&str; 9] = ["(", "{", "[[", "case", "for", "if", "select", "until", "while"];
/// The commands whose arguments may be `name=(a b)`.
const DECLARATIONS: [&str; 8] = ["alias", "declare", "eval", "export", "let", "local", "readonly", "typeset"];

impl Parser<'_> {
    /// A shell parses a whole line, runs it, and only then reads the next.
    pub fn program(&mut self) -> Parsed {
        loop {
            self.skip_lines();
            if self.peek().kind == Kind::End {
                return Ok(());
            }
            let first = self.script.commands.len();
            if self.line()? {
                self.script.exit.get_or_insert(self.at);
            }
            let may_set_extglob = |command: &Command| {
                command.runs_unknown_code(self.text)
                    || (command.program(self.text) == "shopt" && self.text[command.range.clone()].contains("extglob"))
            };
            self.options.extglob |= self.script.commands[first..].iter().any(may_set_extglob);
        }
    }

    /// Tells whether the line is sure to end the script.
    fn line(&mut self) -> Parsed<bool> {
        let mut exits = false;
        loop {
            let start = self.peek();
            self.and_or(start.range())?;
            let separator = self.take(&[";", "&"]);
            let is_background = separator.is_some_and(|token| token.text == "&");
            let last = self.script.commands.last().filter(|last| last.range.start == start.start && !is_background);
            exits |= last.is_some_and(|last| match last.program(self.text) {
                "exit" => true,
                "exec" => last.arguments(self.text).next().is_some(),
                _ => false,
            });
            if self.peek().kind == Kind::End || self.take(&["\n"]).is_some() {
                return Ok(exits);
            } else if separator.is_none() {
                return Err(self.unexpected(None));
            }
        }
    }

    /// Commands up to a token that starts none. Tells whether there were any.
    pub fn list(&mut self) -> Parsed<bool> {
        let mut has_commands = false;
        loop {
            self.skip_lines();
            let token = self.peek();
            if token.kind == Kind::End || is_among(&AFTER_LIST, token.text) {
                return Ok(has_commands);
            }
            self.and_or(token.range())?;
            has_commands = true;
            if self.take(&[";", "&", "\n"]).is_none() {
                return Ok(true);
            }
        }
    }

    /// A list that must not be empty.
    fn body(&mut self) -> Parsed {
        if self.list()? || self.peek().kind == Kind::End { Ok(()) } else { Err(self.unexpected(None)) }
    }

    fn block(&mut self, opener: Token, closer: &'static str) -> Parsed {
        self.body()?;
        self.expect(closer, opener.range())
    }

    fn and_or(&mut self, mut previous: Range<usize>) -> Parsed {
        loop {
            self.pipeline(previous)?;
            let Some(operator) = self.take(&["&&", "||"]) else { return Ok(()) };
            self.skip_lines();
            previous = operator.range();
        }
    }

    fn pipeline(&mut self, mut previous: Range<usize>) -> Parsed {
        while let Some(prefix) = self.take(&["!", "time"]) {
            for option in ["-p ", "-- "] {
                let start = self.peek().start;
                self.at = self.end_of(start, option).filter(|_| prefix.text == "time").unwrap_or(start);
            }
            let next = self.peek();
            if next.kind == Kind::End || matches!(next.text, ";" | "\n" | ")") {
                return Ok(());
            }
        }
        loop {
            let first = self.script.commands.len();
            self.nested(|parser| parser.command(previous))?;
            let Some(pipe) = self.take(&["|", "|&"]) else { return Ok(()) };
            self.capture(first);
            self.skip_lines();
            previous = pipe.range();
        }
    }

    fn capture(&mut self, first: usize) {
        self.script.commands[first..].iter_mut().for_each(|command| command.is_captured = true);
    }

    fn command(&mut self, previous: Range<usize>) -> Parsed {
        let token = self.peek();
        match (token.kind, token.text) {
            (Kind::Redirection, _) | (Kind::Word, "" | "time") => self.simple_command(),
            (_, "function") => self.function(token),
            (_, "coproc") => self.coprocess(token),
            _ => self.compound_command(previous),
        }
    }

    fn simple_command(&mut self) -> Parsed {
        let words = Vec::with_capacity(8);
        let mut command = Command { range: self.at..self.at, words, assignments: 0, is_captured: self.in_substitution };
        let mut of_arguments = Position::Argument;
        loop {
            let token = self.peek();
            let has_program = command.words.len() > command.assignments;
            match token.kind {
                Kind::Redirection => {
                    self.redirection(token)?;
                    command.is_captured = true;
                }
                Kind::Word if has_program => command.words.push(self.word(of_arguments)?),
                Kind::Word => {
                    let word = self.word(Position::Start)?;
                    command.assignments += usize::from(is_assignment(&self.text[word.clone()]));
                    if is_among(&DECLARATIONS, &self.text[word.clone()]) {
                        of_arguments = Position::Declaration;
                    }
                    command.words.push(word);
                }
                _ if token.text == "(" && has_program && command.words == [command.range.clone()] => {
                    return match self.empty_parentheses() {
                        true => self.function_body(command.range),
                        false => Err(self.unexpected(None)),
                    };
                }
                _ => break,
            }
            command.range.end = self.at;
        }
        self.script.commands.push(command);
        Ok(())
    }

    fn redirection(&mut self, operator: Token) -> Parsed {
        self.at = operator.end;
        // In `>&2>a`, the 2 is the target.
        let next = self.peek();
        if next.kind != Kind::Word && !self.byte(next.start).is_some_and(|byte| byte.is_ascii_digit()) {
            return Err(self.cannot_follow(operator.range()));
        }
        let target = self.word(Position::Argument)?;
        if matches!(operator.text, "<<" | "<<-") {
            self.await_here_document(target, operator.text == "<<-");
        }
        Ok(())
    }

    fn word_after(&mut self, previous: Token) -> Parsed<Range<usize>> {
        match self.peek().kind {
            Kind::Word => self.word(Position::Argument),
            _ => Err(self.cannot_follow(previous.range())),
        }
    }

    fn empty_parentheses(&mut self) -> bool {
        let start = self.peek().start;
        let found = self.take(&["("]).is_some() && self.take(&[")"]).is_some();
        if !found {
            self.at = start;
        }
        found
    }

    fn function(&mut self, keyword: Token) -> Parsed {
        self.at = keyword.end;
        let name = self.word_after(keyword)?;
        self.empty_parentheses();
        self.function_body(name)
    }

    fn function_body(&mut self, name: Range<usize>) -> Parsed {
        self.script.functions.push(name.clone());
        self.skip_lines();
        let first = self.script.commands.len();
        self.compound_command(name)?;
        self.capture(first);
        Ok(())
    }

    fn coprocess(&mut self, keyword: Token) -> Parsed {
        self.at = keyword.end;
        // Either the name of the coprocess, or the first word of its command.
        let has_word = matches!(self.peek(), Token { kind: Kind::Word, text: "" | "time", .. });
        if has_word {
            self.word(Position::Start)?;
        }
        match self.peek() {
            token if COMPOUND.contains(&token.text) => self.compound_command(keyword.range()),
            token if has_word || token.kind == Kind::Redirection => self.simple_command(),
            _ => Err(self.cannot_follow(keyword.range())),
        }
    }

    fn compound_command(&mut self, previous: Range<usize>) -> Parsed {
        let first = self.script.commands.len();
        let Some(opener) = self.take(&COMPOUND) else { return Err(self.cannot_follow(previous)) };
        match opener.text {
            "(" if self.arithmetic(opener)? => {}
            "(" => self.block(opener, ")")?,
            "{" => self.block(opener, "}")?,
            "[[" => self.condition(opener)?,
            "case" => self.case(opener)?,
            "for" | "select" => self.for_loop(opener)?,
            "if" => self.if_clause(opener)?,
            _ => {
                self.block(opener, "do")?;
                self.block(opener, "done")?;
            }
        }
        if self.peek().kind != Kind::Redirection {
            return Ok(());
        }
        self.capture(first);
        while let operator @ Token { kind: Kind::Redirection, .. } = self.peek() {
            self.redirection(operator)?;
        }
        // No word is reserved here, so not even `fi` may follow.
        if self.peek().kind == Kind::Word { Err(self.unexpected(None)) } else { Ok(()) }
    }

    /// After a `(`, takes the rest of `((...))` if that is what it opens.
    fn arithmetic(&mut self, opener: Token) -> Parsed<bool> {
        let Some(inside) = self.end_of(opener.end, "(").filter(|_| !self.options.posix) else { return Ok(false) };
        let script = &self.script;
        let lengths = (script.commands.len(), script.variables.len(), script.escaped_blanks.len());
        self.at = inside;
        self.parentheses(opener.start..inside)?;
        if let Some(end) = self.end_of(self.at, ")") {
            self.at = end;
            return Ok(true);
        }
        self.rereadings += 1;
        if self.rereadings > MAX_DEPTH {
            return Err(self.too_complex());
        }
        self.script.commands.truncate(lengths.0);
        self.script.variables.truncate(lengths.1);
        self.script.escaped_blanks.truncate(lengths.2);
        self.at = opener.end;
        Ok(false)
    }

    fn if_clause(&mut self, opener: Token) -> Parsed {
        let mut branch = Some(opener);
        while let Some(keyword) = branch {
            self.block(keyword, "then")?;
            self.body()?;
            branch = self.take(&["elif"]);
        }
        if self.take(&["else"]).is_some() {
            self.body()?;
        }
        self.expect("fi", opener.range())
    }

    fn for_loop(&mut self, opener: Token) -> Parsed {
        if let Some(parenthesis) = self.take(&["("]) {
            if !self.arithmetic(parenthesis)? {
                let is_double = self.end_of(parenthesis.end, "(").is_some();
                let problem = if is_double { Problem::Condition } else { Problem::Unexpected(None) };
                return Err(Error { at: parenthesis.range(), problem });
            }
        } else {
            let mut words = vec![opener.range(), self.word_after(opener)?];
            self.skip_lines();
            if self.take(&["in"]).is_some() {
                while self.peek().kind == Kind::Word {
                    words.push(self.word(Position::Argument)?);
                }
            }
            self.add_head(words);
        }
        self.take(&[";"]);
        self.skip_lines();
        if let Some(brace) = self.take(&["{"]) {
            return self.block(brace, "}");
        }
        self.expect("do", opener.range())?;
        self.block(opener, "done")
    }

    fn case(&mut self, opener: Token) -> Parsed {
        let subject = self.word_after(opener)?;
        self.add_head(vec![opener.range(), subject]);
        self.skip_lines();
        self.expect("in", opener.range())?;
        loop {
            self.skip_lines();
            if matches!(self.peek(), Token { kind: Kind::End, .. } | Token { text: "esac", .. }) {
                break;
            }
            let before = self.take(&["("]).unwrap_or(opener);
            let mut pattern = self.word_after(before)?;
            while let Some(bar) = self.take(&["|"]) {
                pattern = self.word_after(bar)?;
            }
            self.expect(")", pattern)?;
            self.list()?;
            if self.take(&[";;", ";&", ";;&"]).is_none() {
                break;
            }
        }
        self.expect("esac", opener.range())
    }

    /// `words` starts with a reserved word.
    pub fn add_head(&mut self, words: Vec<Range<usize>>) {
        let range = words[0].start..words[words.len() - 1].end;
        self.script.commands.push(Command { range, words, ..Command::default() });
    }
}
