//! Orgs and repositories that one place writes differently from the others.

use super::keys::MALFORMED_REPO_NAME;
use crate::analysis::merge::{Form, Mention, RepoNames};
use crate::base::finding::Severity;
use crate::base::words::some_of;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};

pub static FAMILY: Family =
    Family { rules: &[&REPO_NAME_CASE, &MALFORMED_REPO_NAME], checks: &[Check::Project(check)] };

pub static REPO_NAME_CASE: Rule = Rule {
    name: "repo-name-case",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "An org or a repository is written in two ways that differ only in case. Prow compares names exactly \
        with those that GitHub sends, so the jobs or settings under one of them are not found. The rarer spelling is \
        reported.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    let names = cx.analysis.repo_names();
    let has_variants = names.has_variants();
    for mention in &names.mentions {
        let is_reported = mention.repo.is_empty() && lone_name(names, mention, out);
        if has_variants && !is_reported {
            other_case(names, mention, out);
        }
    }
}

/// Whether the name is wrong without a `/`.
fn lone_name(names: &RepoNames, mention: &Mention, out: &mut Findings) -> bool {
    let name = &mention.org;
    match (names.without_org.get(name), mention.form) {
        (_, Form::CheckedRepo) => {}
        (Some(repos), form) => {
            let message = format!("`{name}` is read as an org, but elsewhere it is a repository: {}", some_of(repos));
            let finding = out.add(&MALFORMED_REPO_NAME, mention.span(), message);
            match repos.as_slice() {
                _ if form == Form::Org => finding.help("name its org here, and list it as a repository"),
                [only] => finding.help(format!("write `{only}`")).replace_if(form == Form::Repo, name, only),
                _ => finding.help("write `org/repo`"),
            };
        }
        (None, Form::Repo) => {
            let message = format!("this section is looked up only by `org/repo`, so `{name}` matches nothing");
            out.add(&MALFORMED_REPO_NAME, mention.span(), message).help("write an entry for each repository");
        }
        (None, _) => return false,
    }
    true
}

fn other_case(names: &RepoNames, mention: &Mention, out: &mut Findings) {
    let Mention { org, repo, form, .. } = mention;
    let of_org = names.usual(org, "").filter(|(usual, _)| *form != Form::Nested && usual.org != *org);
    let of_repo = names.usual(org, repo).filter(|(usual, _)| !repo.is_empty() && usual.repo != *repo);
    let Some((other, _)) = of_repo.or(of_org) else { return };
    let written = mention.spelling(org, repo);
    let meant = mention.spelling(of_org.map_or(org, |(it, _)| &it.org), of_repo.map_or(repo, |(it, _)| &it.repo));
    let message = format!("`{written}` is written `{meant}` elsewhere, and Prow finds only one of the two");
    let finding = out.add(&REPO_NAME_CASE, mention.span(), message);
    finding
        .label(other.span(), "the other spelling")
        .help("use the case that GitHub shows, everywhere")
        .about(&written);
    // Only GitHub knows which is right.
    finding.replace_if(false, &written, &meant);
}
