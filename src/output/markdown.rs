//! Users' text within Markdown, where it must stay text.

use super::printable;

const MAX_LINE_CHARS: usize = 300;

fn shortened(line: &str) -> String {
    let line = printable(line);
    line.char_indices().nth(MAX_LINE_CHARS).map_or_else(|| line.to_string(), |(end, _)| format!("{}…", &line[..end]))
}

pub fn fenced(language: &str, lines: impl Iterator<Item = String>) -> String {
    let body: String = lines.map(|line| shortened(&line) + "\n").collect();
    let fence = "`".repeat(longest_backtick_run(&body).max(2) + 1);
    format!("\n{fence}{language}\n{body}{fence}\n")
}

pub fn code(text: &str) -> String {
    let text = shortened(text);
    let ticks = "`".repeat(longest_backtick_run(&text) + 1);
    let pad = if ticks.len() > 1 { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}
