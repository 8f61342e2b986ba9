//! `plimsoll explain`

use anyhow::{Result, bail};

use super::Status;
use super::console::Console;
use crate::base::words::closest;
use crate::lint::{Prow, ProwWarnings, Rule, rules};
use crate::output::table;

#[derive(clap::Args)]
pub struct Args {
    /// A rule, or a warning of checkconfig. Without one, all rules are listed
    rule: Option<String>,
    /// Print the reference of all rules, as the book has it
    #[arg(long, conflicts_with = "rule")]
    markdown: bool,
}

pub fn run(args: &Args, console: &Console) -> Result<Status> {
    let mut all: Vec<&Rule> = rules::all().collect();
    all.sort_by_key(|rule| rule.name);
    console.print(match &args.rule {
        Some(name) => named(name, &all)?,
        None if args.markdown => reference(&all),
        None => table(
            ["RULE", "LEVEL", "FINDS"],
            all.iter().map(|rule| [rule.name.into(), rule.level.to_string(), rule.summary().into()]),
        ),
    })?;
    Ok(Status::Fine)
}

fn named(name: &str, all: &[&Rule]) -> Result<String> {
    let matching =
        all.iter().filter(|rule| rule.name == name || matches!(rule.prow, Prow::Warns(warning) if warning == name));
    let texts: Vec<String> = matching
        .map(|rule| format!("{}\n{}\n\n{}\n", rule.name, facts(rule), textwrap::fill(rule.explanation, 100)))
        .collect();
    match closest(name, all.iter().map(|rule| rule.name)) {
        _ if !texts.is_empty() => Ok(texts.join("\n")),
        _ if ProwWarnings::names().any(|warning| warning == name) => {
            bail!("`{name}` is a warning of checkconfig with no rule of its own: see the book's page on checkconfig")
        }
        Some(meant) => bail!("there is no rule `{name}`: did you mean `{meant}`?"),
        None => bail!("there is no rule `{name}`; `plimsoll explain` lists them"),
    }
}

fn facts(rule: &Rule) -> String {
    let prow = match rule.prow {
        Prow::Refuses => "Prow refuses this, so it cannot be silenced.".to_owned(),
        Prow::Warns(warning) => format!("checkconfig warns of this under `{warning}`."),
        Prow::AlwaysWarns => "checkconfig always warns of this.".to_owned(),
        Prow::Passes => "checkconfig does not find this.".to_owned(),
    };
    let is_firm = rule.prow != Prow::Refuses && !rules::admits_baseline(rule.name);
    format!("Level: {}. {prow}{}", rule.level, if is_firm { " A baseline cannot accept it." } else { "" })
}

fn reference(all: &[&Rule]) -> String {
    let sections: String =
        all.iter().map(|rule| format!("\n## {}\n\n*{}*\n\n{}\n", rule.name, facts(rule), rule.explanation)).collect();
    format!(
        "# Rules\n\n<!-- Made by `plimsoll explain --markdown`. Edit the rule's source. -->\n\n\
         `plimsoll explain RULE` prints any of these. [Levels, suppressions and baselines](adopting.md) change what is reported.\n{sections}"
    )
}
