//! Here-documents, whose text starts on the line after their `<<`.

use std::ops::Range;

use super::parser::Parser;
use super::word::variables_in;

pub struct HereDocument {
    delimiter: String,
    /// Nothing in the text is then special.
    is_quoted: bool,
    strips_tabs: bool,
}

impl<'a> Parser<'a> {
    pub fn await_here_document(&mut self, delimiter: Range<usize>, strips_tabs: bool) {
        let written = self.text[delimiter].replace("\\\n", "");
        let is_quoted = written.contains(['\'', '"', '\\']);
        self.here_documents.push(HereDocument { delimiter: unquoted(&written), is_quoted, strips_tabs });
    }

    pub fn read_here_documents(&mut self) {
        for document in std::mem::take(&mut self.here_documents) {
            let start = self.at;
            let end = self.skip_here_document(&document);
            if !document.is_quoted {
                self.script.variables.extend(variables_in(self.text, start..end));
            }
        }
    }

    /// Gives the end of its text. Shells accept one that runs to the end of the script.
    fn skip_here_document(&mut self, document: &HereDocument) -> usize {
        let mut padded = None;
        while self.at < self.text.len() {
            let start = self.at;
            let written = self.take_line(!document.is_quoted);
            let stripped = if document.strips_tabs { written.trim_start_matches('\t') } else { written };
            if stripped.split("\\\n").flat_map(str::bytes).eq(document.delimiter.bytes()) {
                return start;
            }
            // Bash also takes `EOF)` for the end.
            let after = stripped.strip_prefix(&document.delimiter);
            if let Some(after) = after.filter(|after| self.in_substitution && after.contains(')')) {
                self.at = start + written.len() - after.len();
                return start;
            }
            if written.trim() == document.delimiter {
                padded.get_or_insert(start + written.len() - written.trim_start().len());
            }
        }
        if let Some(start) = padded {
            self.script.padded_delimiter = Some(start..start + document.delimiter.len());
        }
        self.at
    }

    /// Without its line break.
    fn take_line(&mut self, has_continuations: bool) -> &'a str {
        let (start, mut end) = (self.at, self.at);
        while let Some(byte) = self.byte(end).filter(|byte| *byte != b'\n') {
            end += 1 + usize::from(has_continuations && byte == b'\\');
        }
        self.at = self.text.len().min(end + 1);
        &self.text[start..self.text.len().min(end)]
    }
}

fn unquoted(word: &str) -> String {
    let (mut text, mut quote, mut characters) = (String::new(), None, word.chars().peekable());
    while let Some(character) = characters.next() {
        match (quote, character) {
            (None, '$') if matches!(characters.peek(), Some('\'' | '"')) => {}
            (None, '\'' | '"') => quote = Some(character),
            (None, '\\') => text.extend(characters.next()),
            (Some('"'), '\\') => text.push(characters.next_if(|next| "$`\"\\".contains(*next)).unwrap_or('\\')),
            _ if quote == Some(character) => quote = None,
            _ => text.push(character),
        }
    }
    text
}
