//! A diff for a terminal, and for a pull request comment.

use super::Diff;
use super::outline::Item;
use crate::output::markdown::{code, fenced};
use crate::output::printable;

/// GitHub refuses a comment of more than 65,536 characters. The rest is room for a bot's own words.
const MAX_COMMENT_BYTES: usize = 60_000;

#[derive(Clone, Copy)]
pub struct ListLengths {
    members: usize,
    changes: usize,
}

impl ListLengths {
    pub const WHOLE: Self = Self { members: usize::MAX, changes: usize::MAX };
    const IN_COMMENT: Self = Self { members: 25, changes: 40 };
    pub const SHORT: Self = Self { members: 10, changes: 40 };
}

impl Diff<'_> {
    pub fn text(&self, revision: &str, listing: ListLengths) -> String {
        let sections = self.outline();
        let mut text = format!("{} since {}\n", self.headline(&sections), printable(revision));
        for section in sections {
            text += &format!("\n{}\n", section.title);
            for item in &section.items {
                text += &format!("  {}\n", format!("{} {}", item.lead, printable(&item.subject)).trim_end());
                text.extend(first(&item.changes, listing.changes).map(|line| format!("    {}\n", printable(&line))));
                text.extend(first(&item.members, listing.members).map(|line| format!("      {}\n", printable(&line))));
            }
        }
        text
    }

    pub fn markdown(&self, revision: &str) -> String {
        let sections = self.outline();
        let mut text = format!("### {} since {}\n", self.headline(&sections), code(revision));
        let mut left_out = 0;
        for section in sections {
            text += &format!("\n#### {}\n", section.title);
            // No section may take the room of those after it. The sizes, which follow the jobs, need little.
            let free = MAX_COMMENT_BYTES.saturating_sub(text.len());
            let room = text.len() + if section.title == "Jobs" { free - free / 30 } else { free / 2 };
            for item in section.items.iter().map(markdown_item) {
                if text.len() + item.len() > room {
                    left_out += 1;
                } else {
                    text += &item;
                }
            }
        }
        if left_out > 0 {
            text += &format!("\n{left_out} more do not fit here: `plimsoll diff --all` lists everything.\n");
        }
        text
    }
}

/// Users' text goes only into code spans and fences, where neither markup nor a mention takes effect.
fn markdown_item(item: &Item) -> String {
    let subject = if item.subject.is_empty() { String::new() } else { format!(" {}", code(&item.subject)) };
    let mut text = format!("\n**{}**{subject}\n", item.lead);
    if !item.changes.is_empty() {
        text += &fenced("diff", first(&item.changes, ListLengths::IN_COMMENT.changes));
    }
    let members = fenced("text", first(&item.members, ListLengths::IN_COMMENT.members));
    match item.members.len() {
        0 => text,
        1..=3 => text + &members,
        _ => format!("{text}\n<details><summary>Which</summary>\n{members}\n</details>\n"),
    }
}

fn first(lines: &[String], most: usize) -> impl Iterator<Item = String> + '_ {
    let more = lines.len().checked_sub(most).filter(|more| *more > 0).map(|more| format!("and {more} more"));
    lines.iter().take(most).cloned().chain(more)
}
