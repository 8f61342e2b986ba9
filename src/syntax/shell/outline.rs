//! What parsing tells about a script. Ranges are in bytes.

use std::ops::Range;

#[derive(Debug, Default)]
pub struct Script {
    /// In the order in which they end, so a substitution comes before the command that has it.
    pub commands: Vec<Command>,
    pub variables: Vec<Variable>,
    pub escaped_blanks: Vec<EscapedBlank>,
    pub comments: Vec<Range<usize>>,
    /// The names of the functions that it defines.
    pub functions: Vec<Range<usize>>,
    /// The end of the first line that is sure to `exit` or `exec`. The shell reads no further.
    pub exit: Option<usize>,
    /// The first quote that seems to be paired with the opening quote of another string.
    pub doubtful_quote: Option<usize>,
    /// A line that would have ended an endless here-document, but for the blanks around it.
    pub padded_delimiter: Option<Range<usize>>,
    pub error: Option<Error>,
}

impl Script {
    pub fn reaches(&self, offset: usize) -> bool {
        self.exit.is_none_or(|exit| offset < exit)
    }
}

/// A simple command, a `[[` condition, or the head of a `for` or a `case`.
#[derive(Debug, Default)]
pub struct Command {
    /// With its redirections.
    pub range: Range<usize>,
    pub words: Vec<Range<usize>>,
    /// How many of the words are assignments before the program.
    pub assignments: usize,
    /// Its output may go to a file, a pipe or a substitution.
    pub is_captured: bool,
}

impl Command {
    /// As written, with any quotes. Empty if there is none.
    pub fn program<'a>(&self, text: &'a str) -> &'a str {
        self.words.get(self.assignments).map_or("", |word| &text[word.clone()])
    }

    pub fn arguments<'a>(&self, text: &'a str) -> impl Iterator<Item = &'a str> {
        self.words.iter().skip(self.assignments + 1).map(move |word| &text[word.clone()])
    }

    /// Whether it runs text that is not in the script, and that can change the shell's variables and options.
    pub fn runs_unknown_code(&self, text: &str) -> bool {
        matches!(self.program(text), "source" | "." | "eval")
    }
}

/// `$NAME` or `${NAME...}`, where the shell expands it.
#[derive(Debug)]
pub struct Variable {
    pub name: Range<usize>,
    /// It says what to do if the variable is not set, as `${NAME:-a}` and `${NAME+a}` do.
    pub has_fallback: bool,
}

/// A backslash before a space or a tab, outside single quotes.
#[derive(Debug)]
pub struct EscapedBlank {
    pub at: usize,
    pub in_quotes: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Error {
    pub at: Range<usize>,
    pub problem: Problem,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Problem {
    /// The script ends, and what starts here still lacks this.
    Unclosed(&'static str),
    /// The script or the line ends, and something must follow this.
    Unfinished,
    /// This cannot come here. Perhaps it comes in place of the token that an earlier one waits for.
    Unexpected(Option<(Range<usize>, &'static str)>),
    /// The `(` of a pattern that needs `extglob`.
    ExtendedPattern,
    /// This cannot come here within `[[ ]]` or `for (( ))`. Bash gives up, but may exit with 0.
    Condition,
    /// Our limit, and no fault of the script.
    TooComplex,
}
