//! What a pull request runs and needs, for a terminal.

use super::sections::{Listing, indented};
use super::{Paths, printable, table};
use crate::analysis::merge::{Account, Fact, PullRequest};
use crate::base::words::counted;

/// More facts than this that say the same are joined.
const LONGEST_LIST: usize = 14;

/// The answer comes first.
pub fn text(pull: &PullRequest<'_>, account: &Account, paths: &Paths, listing: Listing) -> String {
    let mut printer = Printer { paths, listing, text: String::new(), is_shortened: false };
    let target = format!("A pull request to `{}` of {}", pull.branch.name, pull.branch.repo.full_name);
    let verdict = match account.obstacles.as_slice() {
        [] => "merges once it has no conflict, meets a query and has the contexts below",
        _ => "does not merge as it is",
    };
    printer.text = format!("{} {verdict}.\n", printable(&target));
    printer.whole("In its way", &account.obstacles);
    match account.nearest_query.filter(|_| listing == Listing::Short && account.queries.len() > 1) {
        Some(nearest) => {
            printer.is_shortened = true;
            printer
                .joined(&format!("The nearest of Tide's {} queries", account.queries.len()), &account.queries[nearest]);
        }
        None => {
            for (index, demands) in account.queries.iter().enumerate() {
                printer.joined(if index == 0 { "Tide's query" } else { "Or this query" }, demands);
            }
        }
    }
    printer.joined("Jobs that start", &account.started_jobs);
    printer.joined("Contexts, for Tide", &account.contexts);
    printer.joined("Branch protection, on GitHub", &account.protection);
    printer.whole("The merge", &account.merging);
    let (title, others) = ("Jobs that do not start by themselves", &account.other_jobs);
    if printer.has_room_for(others) {
        printer.whole(title, others);
    } else {
        printer.is_shortened = true;
        printer.text += &format!("\n{title}\n  {}\n", counted(others.len(), "job"));
    }
    printer.text
        + if printer.is_shortened { "\n--all lists every query, job and context, each with its line.\n" } else { "" }
}

struct Printer<'a> {
    paths: &'a Paths,
    listing: Listing,
    text: String,
    is_shortened: bool,
}

impl Printer<'_> {
    fn has_room_for(&self, facts: &[Fact]) -> bool {
        self.listing == Listing::Whole || facts.len() <= LONGEST_LIST
    }

    fn row(&self, fact: &Fact) -> [String; 3] {
        let at = fact.at.as_ref().map(|at| self.paths.line(&at.span()));
        [fact.subject.clone(), fact.says.clone(), at.unwrap_or_default()]
    }

    fn whole(&mut self, title: &str, facts: &[Fact]) {
        self.section(title, facts.iter().map(|fact| self.row(fact)).collect());
    }

    fn joined(&mut self, title: &str, facts: &[Fact]) {
        if self.has_room_for(facts) {
            return self.whole(title, facts);
        }
        let mut groups: Vec<(&Fact, usize)> = Vec::new();
        for fact in facts {
            match groups.iter_mut().find(|(first, _)| first.says == fact.says) {
                Some((_, more)) => *more += 1,
                None => groups.push((fact, 0)),
            }
        }
        let mut rows = Vec::new();
        for (first, more) in groups {
            if more < LONGEST_LIST {
                rows.extend(facts.iter().filter(|fact| fact.says == first.says).map(|fact| self.row(fact)));
            } else {
                let [subject, says, at] = self.row(first);
                rows.push([format!("{subject} and {more} more"), says, at]);
                self.is_shortened = true;
            }
        }
        self.section(title, rows);
    }

    fn section(&mut self, title: &str, rows: Vec<[String; 3]>) {
        let rows = table([""; 3], rows);
        if let Some((_, rows)) = rows.split_once('\n').filter(|(_, rows)| !rows.is_empty()) {
            self.text += &format!("\n{title}\n{}", indented(rows));
        }
    }
}
