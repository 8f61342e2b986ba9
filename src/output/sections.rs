//! Text in sections: a heading, and indented under it some lines and a table.

use super::{printable, table};

/// Whether long lists are cut.
#[derive(Clone, Copy, PartialEq)]
pub enum Listing {
    Short,
    Whole,
}

/// A list that is longer than this is cut to a sample.
const LONGEST_LIST: usize = 20;

impl Listing {
    pub fn whole_if(all: bool) -> Self {
        if all { Self::Whole } else { Self::Short }
    }

    pub fn has_room_for(self, rows: usize) -> bool {
        self == Self::Whole || rows <= LONGEST_LIST
    }

    pub fn table<const N: usize>(self, heading: [&str; N], mut rows: Vec<[String; N]>, sample: usize) -> String {
        if self.has_room_for(rows.len()) {
            return rows_if_any(heading, rows);
        }
        let left_out = rows.split_off(sample).len();
        format!("{}and {left_out} more, which --all lists\n", table(heading, rows))
    }
}

pub fn rows_if_any<const N: usize>(heading: [&str; N], rows: Vec<[String; N]>) -> String {
    if rows.is_empty() { String::new() } else { table(heading, rows) }
}

pub fn section(heading: &str, lines: &[String], rows: &str) -> String {
    let lines: String =
        lines.iter().filter(|line| !line.is_empty()).map(|line| format!("{}\n", printable(line))).collect();
    format!("{}\n{}", printable(heading), indented(&(lines + rows)))
}

pub fn indented(text: &str) -> String {
    text.lines().map(|line| if line.is_empty() { "\n".to_owned() } else { format!("  {line}\n") }).collect()
}
