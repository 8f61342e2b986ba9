//! What a pull request runs and needs, in words, each statement with its line.

use serde::{Serialize, Serializer};

use super::{Branch, Cause, Claim, Need, PolicyFlaw, Queries, Refusal, Skip, Verdict, github_app};
use crate::base::sorting::Sort;
use crate::project::model::TIDE_CONTEXT;
use crate::project::resolve::Job;
use crate::syntax::yaml::Place;

pub struct PullRequest<'a> {
    pub branch: Branch<'a>,
    pub changed: &'a [String],
    /// Empty if they are not known.
    pub labels: &'a [String],
    pub milestone: Option<&'a str>,
    pub author: Option<&'a str>,
}

#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(with = "LocatedFact<'static>"))]
pub struct Fact {
    pub subject: String,
    pub says: String,
    /// A default is written nowhere.
    pub at: Option<Place>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "Fact"))]
struct LocatedFact<'a> {
    subject: &'a str,
    says: &'a str,
    file: Option<&'a str>,
    line: Option<usize>,
}

impl Serialize for Fact {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let span = self.at.as_ref().map(Place::span);
        let (file, line) = (span.as_ref().map(|span| span.path()), span.as_ref().map(|span| span.position().line));
        LocatedFact { subject: &self.subject, says: &self.says, file, line }.serialize(serializer)
    }
}

pub(super) fn fact(subject: impl Into<String>, says: impl Into<String>, at: impl Into<Option<Place>>) -> Fact {
    Fact { subject: subject.into(), says: says.into(), at: at.into() }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Account {
    /// What keeps this pull request from merging, even if all the jobs that start pass.
    pub obstacles: Vec<Fact>,
    /// The demands of each query that finds it.
    pub queries: Vec<Vec<Fact>>,
    /// Which of them it comes nearest to meeting.
    #[serde(skip)]
    pub nearest_query: Option<usize>,
    pub started_jobs: Vec<Fact>,
    pub other_jobs: Vec<Fact>,
    pub contexts: Vec<Fact>,
    pub protection: Vec<Fact>,
    pub merging: Vec<Fact>,
}

impl<'a> PullRequest<'a> {
    pub fn account(&self, queries: &Queries<'a>) -> Account {
        let (started, others): (Vec<&Job>, Vec<&Job>) = self.branch.jobs.iter().partition(|job| self.starts(job));
        let describe = |jobs: Vec<&Job>| {
            let mut facts: Vec<Fact> = jobs.into_iter().map(|job| self.job(job)).collect();
            facts.sort_with(|a, b| a.subject.cmp(&b.subject));
            facts
        };
        let (nearest_query, unmet) = self.nearest_query().unzip();
        let obstacles = [
            self.outside_queries(queries),
            unmet.unwrap_or_default(),
            self.competing_methods(),
            self.policy_faults(),
            self.no_trigger(),
            self.absent_contexts(),
        ];
        Account {
            obstacles: obstacles.into_iter().flatten().collect(),
            queries: self.branch.queries().map(|query| self.demands(query)).collect(),
            nearest_query,
            started_jobs: describe(started),
            other_jobs: describe(others),
            contexts: self.contexts(),
            protection: self.protection(),
            merging: self.merging(),
        }
    }

    pub fn starts(&self, job: &Job) -> bool {
        job.starts_for(self.changed, &self.branch.repo.project.regexes)
    }

    /// The method that the pull request's label asks for, or else the branch's.
    pub fn merge_method(&self) -> (&'a str, Option<Place>) {
        let asked = self.method_labels().find(|(label, ..)| self.has(label));
        asked.map_or_else(|| self.branch.merge_method(), |(_, method, at)| (method, Some(at)))
    }

    fn method_labels(&self) -> impl Iterator<Item = (&'a str, &'static str, Place)> {
        let project = self.branch.repo.project;
        let tide = &project.config.tide;
        let labels = [(&tide.squash_label, "squash"), (&tide.rebase_label, "rebase"), (&tide.merge_label, "merge")];
        let set = labels.into_iter().filter(|(label, _)| !label.is_empty());
        set.map(|(label, method)| (label.as_str(), method, project.config_at(&format!("tide.{method}_label"))))
    }

    pub(super) fn has(&self, label: &str) -> bool {
        self.labels.iter().any(|own| own == label)
    }

    fn competing_methods(&self) -> Vec<Fact> {
        let asked = Vec::from_iter(self.method_labels().filter(|(label, ..)| self.has(label)));
        let competing = if asked.len() > 1 { asked } else { Vec::new() };
        competing.into_iter().map(|(label, _, at)| fact(label, "only one label may set the merge method", at)).collect()
    }

    fn policy_faults(&self) -> Vec<Fact> {
        let describe = |fault: PolicyFlaw<'_>| match fault {
            PolicyFlaw::InvalidPattern(cause, error) => {
                vec![fact("optional-regex-contexts", format!("Tide drops the branch: {error}"), cause.at())]
            }
            PolicyFlaw::Contradiction(strong, weak) => vec![
                fact(strong.context, format!("is {} here", strong.need), strong.cause.at()),
                fact(weak.context, format!("and {} here, so Tide drops the whole branch", weak.need), weak.cause.at()),
            ],
        };
        self.branch.contexts.faults().into_iter().flat_map(describe).collect()
    }

    fn no_trigger(&self) -> Vec<Fact> {
        let Branch { repo, contexts, .. } = &self.branch;
        let is_off = repo
            .project
            .known_plugins()
            .is_some_and(|config| config.plugins.enabling("trigger", &repo.full_name).is_none());
        if !is_off || !contexts.with_need(Need::Required).any(|claim| claim.cause.job().is_some()) {
            return Vec::new();
        }
        vec![fact(
            "trigger",
            "this plugin is off here, so nothing starts the required jobs",
            repo.project.plugins_at("plugins"),
        )]
    }

    /// Contexts that Tide or GitHub waits for, of jobs that do not report them for this pull request.
    fn absent_contexts(&self) -> Vec<Fact> {
        let Branch { repo, jobs, protection, contexts, .. } = &self.branch;
        let of_tide = contexts.with_need(Need::Required).map(|claim| (claim.context, claim.cause));
        let of_github = protection.enforced().map(|_| protection.required_contexts(jobs)).unwrap_or_default();
        let mut waited: Vec<(&str, Cause)> =
            of_tide.chain(of_github.iter().map(|entry| (entry.value, entry.cause))).collect();
        waited.sort_on(|(context, _)| *context);
        waited.dedup_by_key(|(context, _)| *context);
        let absent = |(context, cause): (&str, Cause)| {
            let here: Vec<&Job> = contexts.claims_on(context).iter().filter_map(|claim| claim.cause.job()).collect();
            let says = match here.iter().find(|job| !job.when.skip_report) {
                Some(_) if here.iter().any(|job| self.starts(job)) => return None,
                Some(job) => format!("is required, but does not start: comment `{}`", job.rerun_command),
                None if !here.is_empty() => "is required, but its job does not report".to_owned(),
                None if repo.presubmits().any(|job| job.when.context == context) => {
                    "is required, but its job does not run on this branch".to_owned()
                }
                None => return None,
            };
            Some(fact(context, says, cause.at()))
        };
        waited.into_iter().filter_map(absent).collect()
    }

    fn job(&self, job: &Job) -> Fact {
        let regexes = &self.branch.repo.project.regexes;
        let starter = self.changed.iter().find(|file| job.starts_for(std::slice::from_ref(file), regexes));
        let says = match starter {
            _ if job.always_run == Some(true) => "always runs".to_owned(),
            Some(file) => format!("`{file}` changed"),
            None if job.run_before_merge => {
                return fact(&job.name, "Tide runs it before it merges", job.at.get("run_before_merge"));
            }
            None if !job.depends_on_changes() => format!("starts on `{}`", job.rerun_command),
            None if self.changed.is_empty() => "depends on the files: pass --changed".to_owned(),
            None if job.when.run_if_changed.is_empty() => {
                "every changed file matches `skip_if_only_changed`".to_owned()
            }
            None => "no changed file matches `run_if_changed`".to_owned(),
        };
        fact(&job.name, says, job.start_condition_at())
    }

    fn contexts(&self) -> Vec<Fact> {
        let contexts = &self.branch.contexts;
        let describe = |claim: &Claim<'_>| {
            let jobs = || contexts.claims_on(claim.context).iter().filter_map(|claim| claim.cause.job());
            let says = match claim.need {
                _ if claim.context == TIDE_CONTEXT => "is reported by Tide itself",
                Need::Required if jobs().next().is_none() => "must pass; no job here reports it",
                Need::Required => "must pass",
                Need::RequiredIfPresent if jobs().any(|job| self.starts(job)) => "must pass, since its job starts",
                Need::RequiredIfPresent => "must pass if it is reported",
                Need::Optional if jobs().any(|job| job.run_before_merge) => {
                    "may fail, but Tide's own run of its job must pass"
                }
                Need::Optional => "may fail",
            };
            fact(claim.context, says, claim.cause.at())
        };
        let needs = [Need::Required, Need::RequiredIfPresent, Need::Optional];
        let known = needs.into_iter().flat_map(|need| contexts.with_need(need)).map(describe);
        let patterns = contexts
            .optional_patterns
            .iter()
            .map(|pattern| fact(pattern.value, "what matches this may fail", pattern.cause.at()));
        let unknown = if contexts.skip_unknown.is_some_and(|skip| skip.value) {
            "may fail too"
        } else {
            "must also pass if it is reported"
        };
        known
            .chain(patterns)
            .chain([fact("any other", unknown, contexts.skip_unknown.map(|skip| skip.cause.at()))])
            .collect()
    }

    fn protection(&self) -> Vec<Fact> {
        let Branch { name, protection, .. } = &self.branch;
        let untouched =
            |why: &str, at: Option<Place>| vec![fact(*name, format!("keeps what is set on GitHub: {why}"), at)];
        match (protection.skip, protection.verdict) {
            (Some(Skip::NotListed), _) => untouched("`branch-protection` does not cover it", None),
            (Some(Skip::Unmanaged(cause)), _) => untouched("it is unmanaged", Some(cause.at())),
            (Some(Skip::NotIncluded(cause)), _) => untouched("`include` does not match it", Some(cause.at())),
            (Some(Skip::Excluded(cause)), _) => untouched("`exclude` matches it", Some(cause.at())),
            (Some(Skip::InvalidPattern(cause)), _) => {
                untouched("branchprotector fails on this regex", Some(cause.at()))
            }
            (None, Verdict::Undecided) => untouched("`protect` is not set", None),
            (None, Verdict::OptedOut(cause)) => {
                untouched("`protect` is false, and it has required jobs", Some(cause.at()))
            }
            (None, Verdict::Refused(Refusal::ProtectUnset(scope))) => {
                untouched("branchprotector fails without `protect`", Some(scope.at()))
            }
            (
                None,
                Verdict::Refused(
                    Refusal::DisabledWithJob { protect, .. } | Refusal::DisabledWithSetting { protect, .. },
                ),
            ) => untouched("branchprotector fails on `protect: false` here", Some(protect.at())),
            (None, Verdict::Unprotected(cause)) => vec![fact(*name, "is not protected", cause.at())],
            (None, Verdict::Protected(cause)) => {
                std::iter::once(fact(*name, "is protected", cause.at())).chain(self.github_demands()).collect()
            }
        }
    }

    fn github_demands(&self) -> Vec<Fact> {
        let Branch { protection, contexts, jobs, .. } = &self.branch;
        let layers = &protection.layers;
        let mut facts = Vec::new();
        for entry in protection.listed_contexts() {
            let ignored = entry.value != TIDE_CONTEXT && contexts.ignores(entry.value).is_some();
            facts.push(fact(
                entry.value,
                if ignored { "must pass, though Tide does not wait for it" } else { "must pass" },
                entry.cause.at(),
            ));
        }
        if protection.required_contexts(jobs).iter().any(|entry| entry.cause.job().is_some()) {
            facts.push(fact("required jobs", "must pass", None));
        }
        if let Some(approvals) = protection.approvals() {
            facts.push(fact("approving reviews", format!("at least {}", approvals.value), approvals.cause.at()));
            facts.extend(protection.code_owner_reviews().map(|cause| fact("code owners", "must approve", cause.at())));
        }
        let flags = [
            (layers.strict(), "the pull request", "must be up to date with the branch"),
            (protection.linear_history(), "merge commits", "are refused"),
            (
                layers.flag("require_signed_commits", |policy| policy.require_signed_commits),
                "commits",
                "must be signed",
            ),
            (
                layers.flag("restrictions", |policy| policy.restrictions.as_ref().map(|_| true)),
                "pushing",
                "is restricted, and Tide must be allowed",
            ),
            (layers.flag("enforce_admins", |policy| policy.enforce_admins), "admins", "may bypass none of this"),
        ];
        facts.extend(flags.into_iter().filter_map(|(cause, subject, says)| Some(fact(subject, says, cause?.at()))));
        facts
    }

    fn merging(&self) -> Vec<Fact> {
        let Branch { repo, contexts, .. } = &self.branch;
        let (method, method_at) = self.merge_method();
        let mut facts = vec![fact("method", method, method_at)];
        let others = self.method_labels().filter(|(_, other, _)| *other != method);
        facts.extend(others.map(|(label, other, at)| fact(label, format!("this label makes it {other}"), at)));
        let (limit, limit_at) = repo.batch_size_limit();
        let size = match limit {
            0 => "of any size".to_owned(),
            ..=1 => "none".to_owned(),
            _ => format!("of up to {limit} pull requests"),
        };
        facts.push(fact("batches", size, limit_at));
        if limit == 0 || limit > 1 {
            let overwrite = contexts.overwrite_pending;
            let says = match overwrite {
                Some(overwrite) if overwrite.value => "is set to success when the batch passes",
                _ => "stays pending when the batch passes, and can block it on GitHub",
            };
            facts.push(fact("a member's pending job", says, overwrite.map(|overwrite| overwrite.cause.at())));
        }
        facts.extend(github_app(repo.project).map(|at| fact("Tide", "runs as a GitHub App", at)));
        let (policy, policy_at) = repo.merge_blocks_policy();
        facts.push(fact(
            "if GitHub blocks it",
            if policy == "block" { "Tide waits" } else { "Tide tries to merge all the same" },
            policy_at,
        ));
        let blocker = &repo.project.config.tide.blocker_label;
        if !blocker.is_empty() {
            facts.push(fact(
                blocker,
                "an open issue with this label stops merges",
                repo.project.config_at("tide.blocker_label"),
            ));
        }
        facts
    }
}
