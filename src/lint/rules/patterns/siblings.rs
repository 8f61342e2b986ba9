//! A branch that is written unlike the other branches of its repository, wherever it is named.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::alternative::{Alternative, Sample};
use super::spelling::{Correction, before_version, odd_names};
use super::target::BRANCH;
use crate::analysis::merge::{Layers, Scope, is_pattern};
use crate::base::finding::Severity;
use crate::base::sorting::Sort;
use crate::base::source::Span;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::{Conditions, TideQuery};
use crate::project::resolve::Job;
use crate::syntax::go::regex::quote_meta;

pub static FAMILY: Family = Family { rules: &[&MISSPELT_BRANCH], checks: &[Check::Project(check)] };

static MISSPELT_BRANCH: Rule = Rule {
    name: "misspelt-branch",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A branch is written unlike the other branches of its repository, such as `release-1-26` among \
        `release-1.25` and `release-1.26`. Most likely there is no such branch, so a job never runs or cannot clone, \
        or a setting never applies. If the branch does exist, silence the finding.",
};

/// An org, and a repository's name.
type Repo<'a> = (&'a str, &'a str);

/// A field that lists branches, by its name.
struct ListField<T: 'static>(&'static str, fn(&T) -> &[String]);

static JOB_LISTS: [ListField<Conditions>; 2] =
    [ListField("branches", |it| &it.branches), ListField("skip_branches", |it| &it.skip_branches)];
static QUERY_LISTS: [ListField<TideQuery>; 2] = [
    ListField("includedBranches", |it| &it.included_branches),
    ListField("excludedBranches", |it| &it.excluded_branches),
];

/// It is kept small, since most jobs have several.
enum Origin<'a> {
    /// An entry of `branches` or `skip_branches`, which is a regex.
    Pattern(&'a Job, &'static ListField<Conditions>, u32),
    BaseRef(&'a Job, usize),
    Query(&'a TideQuery, &'static ListField<TideQuery>, u32),
    Policy(Box<Scope<'a>>),
    /// The key `org/repo@branch`.
    MergeMethod(&'a str),
    /// Under this `org/repo` in `milestone_applier`.
    Milestone(&'a str),
}

struct Mention<'a> {
    text: &'a str,
    origin: Origin<'a>,
}

impl Mention<'_> {
    fn is_regex(&self) -> bool {
        matches!(self.origin, Origin::Pattern(..))
    }

    /// Where it spells out a name, and the text there.
    fn locate(&self, cx: &Context<'_>, name: &str) -> (Span, String) {
        let span = match self.origin {
            Origin::Pattern(job, field, index) => {
                let at = job.at.get(field.0).item(index as usize);
                let mut ways = [name.to_owned(), quote_meta(name)].into_iter();
                match ways.find_map(|way| Some((self.text.find(&way)?, way))) {
                    Some((start, way)) => return (at.span_within(start..start + way.len()), way),
                    None => at.span(),
                }
            }
            Origin::BaseRef(job, index) => job.at.get("extra_refs").item(index).get("base_ref").span(),
            Origin::Query(query, field, index) => query.at.get(field.0).item(index as usize).span(),
            Origin::Policy(ref scope) => scope.at().key_span(),
            Origin::MergeMethod(key) => cx.find_in_config(|root| root.path("tide.merge_method").entry(key)).key_span(),
            Origin::Milestone(repo) => cx.plugins_at("milestone_applier").entry(repo).entry(self.text).key_span(),
        };
        (span, name.to_owned())
    }

    /// Whether its list takes a branch as well. A bare `.` in a regex also takes a `-`.
    fn covers(&self, cx: &Context<'_>, branch: &str) -> bool {
        let matches = |entry: &String| cx.regexes.get(entry).is_ok_and(|regex| regex.is_match(branch));
        match self.origin {
            Origin::Pattern(job, ListField(_, list), _) => list(&job.when).iter().any(matches),
            Origin::Query(query, ListField(_, list), _) => list(query).iter().any(|entry| entry == branch),
            _ => false,
        }
    }
}

#[derive(Default)]
struct Mentions<'a> {
    by_repo: FxHashMap<Repo<'a>, Vec<Mention<'a>>>,
    /// Those of Tide's queries that are for more than one repository, by their targets.
    shared: BTreeMap<Vec<&'a str>, Vec<Mention<'a>>>,
    /// The names that each text spells out, as a regex or as it is.
    names: FxHashMap<(&'a str, bool), Vec<String>>,
}

fn split(repo: &str) -> Repo<'_> {
    repo.rsplit_once('/').unwrap_or((repo, ""))
}

impl<'a> Mentions<'a> {
    fn new(cx: &'a Context<'_>) -> Self {
        let mut all = Self::default();
        all.add_jobs(cx);
        all.add_settings(cx);
        for mention in all.by_repo.values().chain(all.shared.values()).flatten() {
            let text = mention.text;
            all.names.entry((text, mention.is_regex())).or_insert_with(|| {
                let mut names: Vec<String> = if mention.is_regex() {
                    let samples = cx.regexes.get(text).map(|regex| Alternative::samples(&regex));
                    samples.into_iter().flatten().filter(Sample::is_name).map(|sample| sample.text).collect()
                } else {
                    Vec::from_iter((!is_pattern(text)).then(|| text.to_owned()))
                };
                // Some projects list prefixes such as `release-` in a Tide query.
                names.retain(|name| BRANCH.flaw(name).is_none() && name.ends_with(char::is_alphanumeric));
                names.sort_with(Ord::cmp);
                names.dedup();
                names
            });
        }
        all
    }

    fn add(&mut self, repo: Repo<'a>, text: &'a str, origin: Origin<'a>) {
        self.by_repo.entry(repo).or_default().push(Mention { text, origin });
    }

    fn add_jobs(&mut self, cx: &'a Context<'_>) {
        for job in &cx.jobs {
            for field @ ListField(_, list) in &JOB_LISTS {
                for (index, text) in (0..).zip(list(&job.when)) {
                    self.add(split(&job.repo), text, Origin::Pattern(job, field, index));
                }
            }
            for (index, refs) in job.extra_refs.iter().enumerate() {
                self.add((&refs.org, &refs.repo), &refs.base_ref, Origin::BaseRef(job, index));
            }
        }
    }

    fn add_settings(&mut self, cx: &'a Context<'_>) {
        let protection = Layers::every_protection(cx).into_iter().map(|(scope, _)| scope);
        for scope in protection.chain(Layers::every_context_option(cx).into_iter().map(|(scope, _)| scope)) {
            if let [org, repo, branch] = *scope.names() {
                self.add((org, repo), branch, Origin::Policy(Box::new(scope)));
            }
        }
        for key in cx.config.tide.merge_method.keys() {
            if let Some((repo, branch)) = key.split_once('@') {
                self.add(split(repo), branch, Origin::MergeMethod(key));
            }
        }
        for (repo, milestones) in cx.plugins.iter().flat_map(|plugins| &plugins.milestone_applier) {
            milestones.keys().for_each(|branch| self.add(split(repo), branch, Origin::Milestone(repo)));
        }
        for query in &cx.config.tide.queries {
            for field @ ListField(_, list) in QUERY_LISTS.iter().filter(|ListField(_, list)| !list(query).is_empty()) {
                let mentions = match (query.orgs.as_slice(), query.repos.as_slice()) {
                    ([], [repo]) => self.by_repo.entry(split(repo)).or_default(),
                    _ => self.shared.entry(query.targets().collect()).or_default(),
                };
                for (index, text) in (0..).zip(list(query)) {
                    mentions.push(Mention { text, origin: Origin::Query(query, field, index) });
                }
            }
        }
    }

    fn names_in(&self, mention: &Mention<'a>) -> impl Iterator<Item = &str> {
        self.names[&(mention.text, mention.is_regex())].iter().map(String::as_str)
    }

    /// Each name, with its first mention and the number of all.
    fn tally<'s>(&'s self, mentions: &'s [Mention<'a>]) -> Tally<'s> {
        let mut tally = Tally::default();
        for mention in mentions {
            self.names_in(mention).for_each(|name| tally.entry(name).or_insert((mention, 0)).1 += 1);
        }
        tally
    }
}

type Tally<'a> = FxHashMap<&'a str, (&'a Mention<'a>, usize)>;

fn odd_in<'a>(tally: &Tally<'a>) -> FxHashMap<&'a str, Correction<'a>> {
    if tally.len() < 2 {
        FxHashMap::default()
    } else {
        odd_names(tally.iter().map(|(name, (_, count))| (*name, *count)))
    }
}

fn check(cx: &Context<'_>, out: &mut Findings) {
    let all = Mentions::new(cx);
    // For each org and each repository, the names that are not odd in their own repository.
    let mut accepted: FxHashMap<Repo<'_>, Tally<'_>> = FxHashMap::default();
    let mut repos = Vec::from_iter(&all.by_repo);
    repos.sort_on(|(repo, _)| **repo);
    for (&(org, name), mentions) in repos {
        let mut tally = all.tally(mentions);
        let odd = odd_in(&tally);
        report(cx, &all, mentions, &odd, &tally, out);
        if !all.shared.is_empty() {
            tally.retain(|name, _| !odd.contains_key(name));
            accepted.entry((org, "")).or_default().extend(&tally);
            accepted.insert((org, name), tally);
        }
    }
    for (targets, mentions) in &all.shared {
        let known = || targets.iter().filter_map(|target| accepted.get(&split(target)));
        let mut tally = all.tally(mentions);
        tally.extend(known().flatten());
        let mut odd = odd_in(&tally);
        // Repositories differ in style, so here only the way to write a version counts.
        odd.retain(|name, correction| {
            before_version(name) == before_version(&correction.meant) && !known().any(|names| names.contains_key(name))
        });
        report(cx, &all, mentions, &odd, &tally, out);
    }
}

fn report<'a>(
    cx: &Context<'_>,
    all: &Mentions<'a>,
    mentions: &[Mention<'a>],
    odd: &FxHashMap<&str, Correction<'_>>,
    tally: &Tally<'_>,
    out: &mut Findings,
) {
    if odd.is_empty() {
        return;
    }
    for mention in mentions {
        for (name, correction) in all.names_in(mention).filter_map(|name| Some((name, odd.get(name)?))) {
            let Correction { meant, sibling, is_clear } = correction;
            if mention.covers(cx, meant) {
                continue;
            }
            let ((at, written), (sibling_at, _)) = (mention.locate(cx, name), tally[sibling].0.locate(cx, sibling));
            let finding = out.add(&MISSPELT_BRANCH, at, format!("the branch `{name}` is written unlike `{sibling}`"));
            finding.label(sibling_at, "the usual spelling").help(format!("did you mean `{meant}`?")).about(name);
            // A name that is escaped stays so.
            let meant = if written == name { meant.clone() } else { quote_meta(meant) };
            finding.replace_if(*is_clear, &written, &meant);
        }
    }
}
