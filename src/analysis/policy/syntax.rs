//! The crate's parser, with limits on its input, and its failures as problems.

use std::cell::Cell;
use std::ops::Range;
use std::panic;
use std::sync::Once;

use cel::common::ast::SourceInfo;
use cel::parser::Parser;
use cel::{IdedExpr, ParseError};

use crate::base::fault::Problem;

const MAX_BYTES: usize = 8192;
const MAX_NESTING: u16 = 48;

/// Where the parts of an expression are written.
pub struct Positions(SourceInfo);

impl Positions {
    pub fn whole(&self) -> Range<usize> {
        0..self.0.source.trim_end().len()
    }

    /// The token of a part: its operator, its dot, or its opening bracket.
    pub fn token(&self, id: u64) -> Range<usize> {
        let range = self.0.offset_for(id).map(|(first, last)| first as usize..last as usize + 1);
        range.filter(|range| self.0.source.get(range.clone()).is_some()).unwrap_or_else(|| self.whole())
    }

    /// The name of a field, which follows its token.
    pub fn field(&self, id: u64, name: &str) -> Range<usize> {
        let token = self.token(id);
        let found = self.0.source[token.start..].find(&format!(".{name}")).map(|offset| token.start + offset + 1);
        found.map_or(token, |start| start..start + name.len())
    }

    /// The name of a function, which precedes its token.
    pub fn function(&self, id: u64, name: &str) -> Range<usize> {
        let token = self.token(id);
        self.0.source[..token.end].rfind(name).map_or(token, |start| start..start + name.len())
    }
}

pub fn parse(text: &str) -> Result<(IdedExpr, Positions), Problem> {
    let whole = 0..text.trim_end().len();
    if whole.is_empty() {
        return Err(Problem::new(whole, "the expression is empty")
            .help("put quotes around an expression that starts with `!`, or YAML reads it as a tag"));
    }
    if text.len() > MAX_BYTES {
        return Err(Problem::new(whole, format!("the expression is longer than {MAX_BYTES} bytes"))
            .help("split it into several policies"));
    }
    let parsed = without_panic(|| Parser::new().max_recursion_depth(MAX_NESTING).parse_with_source_info(text));
    match parsed.map(|result| result.map_err(|failure| failure.errors.into_iter().next())) {
        Some(Ok((tree, positions))) => Ok((tree, Positions(positions))),
        Some(Err(Some(error))) => Err(problem(text, &error)),
        Some(Err(None)) | None => Err(Problem::new(whole, "this is not a CEL expression")),
    }
}

fn problem(text: &str, error: &ParseError) -> Problem {
    let (line, column) = (error.pos.0.unsigned_abs().saturating_sub(1), error.pos.1.unsigned_abs().saturating_sub(1));
    let line_start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let end = text.trim_end().len();
    let start = text[line_start..].char_indices().nth(column).map_or(end, |(offset, _)| (line_start + offset).min(end));
    let word = text[start..].split_whitespace().next().unwrap_or_default();
    let cause = error.msg.to_lowercase();
    if cause.contains("recursion") || cause == "unknown" {
        return Problem::new(0..end, "the expression is nested too deeply");
    }
    if word.is_empty() {
        return Problem::new(0..end, "the expression ends too early")
            .help("close each bracket, and give each operator its second operand");
    }
    let range = start..text.ceil_char_boundary(start + word.len());
    if !cause.starts_with("syntax error") {
        return Problem::new(range, error.msg.trim_end_matches('.'));
    }
    let problem = Problem::new(range, format!("CEL does not expect `{word}` here"));
    match word {
        "and" | "or" | "not" | "=" | "&" | "|" => problem.help("CEL uses `&&`, `||`, `!` and `==`"),
        _ if word.starts_with(['\'', '"']) && word.contains('\\') => {
            problem.help("write a regex as a raw string: `r'\\d+'`")
        }
        _ => problem,
    }
}

/// The parser is generated code that asserts much about its input, even while it recovers from an error.
fn without_panic<T>(parse: impl FnOnce() -> T + panic::UnwindSafe) -> Option<T> {
    thread_local!(static PARSING: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !PARSING.get() {
                usual(info);
            }
        }));
    });
    PARSING.set(true);
    let result = panic::catch_unwind(parse);
    PARSING.set(false);
    result.ok()
}
