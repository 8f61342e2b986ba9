//! What a pull request runs and needs, for programs.

use serde::Serialize;

use super::{Account, Need, PullRequest};

/// The output of `plimsoll tide --format json`.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Answer<'a> {
    repo: &'a str,
    branch: &'a str,
    triggered: Vec<&'a str>,
    required_contexts: Vec<&'a str>,
    required_if_present_contexts: Vec<&'a str>,
    optional_contexts: Vec<&'a str>,
    skip_unknown_contexts: bool,
    overwrite_pending_contexts: bool,
    merge_method: &'a str,
    batch_size_limit: i64,
    #[serde(flatten)]
    account: &'a Account,
}

impl<'a> Answer<'a> {
    pub fn new(pull: &'a PullRequest<'a>, account: &'a Account) -> Self {
        let (branch, contexts) = (&pull.branch, &pull.branch.contexts);
        let with_need = |need| contexts.with_need(need).map(|claim| claim.context).collect();
        Self {
            repo: &branch.repo.full_name,
            branch: branch.name,
            triggered: account.started_jobs.iter().map(|job| job.subject.as_str()).collect(),
            required_contexts: with_need(Need::Required),
            required_if_present_contexts: with_need(Need::RequiredIfPresent),
            optional_contexts: with_need(Need::Optional),
            skip_unknown_contexts: contexts.skip_unknown.is_some_and(|skip| skip.value),
            overwrite_pending_contexts: contexts.overwrite_pending.is_some_and(|overwrite| overwrite.value),
            merge_method: pull.merge_method().0,
            batch_size_limit: branch.repo.batch_size_limit().0,
            account,
        }
    }
}
