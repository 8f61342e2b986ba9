//! What Tide's queries ask of a pull request, and what it lacks to meet one.

use super::account::{Fact, PullRequest, fact};
use super::{Branch, Queries};
use crate::project::model::TideQuery;
use crate::syntax::yaml::Place;

impl<'a> PullRequest<'a> {
    pub(super) fn outside_queries(&self, queries: &Queries<'a>) -> Vec<Fact> {
        let Branch { repo, name, .. } = &self.branch;
        if self.branch.is_merged_by_tide() {
            return Vec::new();
        }
        let reason = |(query, excluder): (&TideQuery, Option<&TideQuery>)| match excluder {
            Some(excluder) => fact(
                &repo.full_name,
                "a query excludes it, and no other finds it",
                excluder.at.get("excludedRepos").find(&repo.full_name),
            ),
            None if query.included_branches.is_empty() => {
                fact(*name, "a query excludes it, and no other finds it", query.at.get("excludedBranches").find(name))
            }
            None => {
                let begins_with =
                    |listed: &&String| name.strip_prefix(*listed).is_some_and(|rest| rest.starts_with(['-', '/', '.']));
                let caveat = query.included_branches.iter().find(begins_with);
                let caveat = caveat.map(|listed| format!(", though GitHub's search may take it for `{listed}`"));
                let says = format!("is not among the exact names in `includedBranches`{}", caveat.unwrap_or_default());
                fact(*name, says, query.at.get("includedBranches"))
            }
        };
        let reasons: Vec<Fact> = queries.naming(&repo.full_name).map(reason).collect();
        if reasons.is_empty() {
            let all = Some(repo.project.config_at("tide.queries")).filter(Place::exists);
            return vec![fact(&repo.full_name, "no Tide query lists it or its org", all)];
        }
        reasons
    }

    pub(super) fn demands(&self, query: &TideQuery) -> Vec<Fact> {
        let at = |field: &str| query.at.get(field);
        let author = (!query.author.is_empty()).then(|| fact(&query.author, "must be its author", at("author")));
        let labels = query
            .labels
            .iter()
            .map(|choice| fact(choice.replace(',', " or "), "must be among its labels", at("labels").find(choice)));
        let barred = query
            .missing_labels
            .iter()
            .map(|label| fact(label, "must not be among its labels", at("missingLabels").find(label)));
        let milestone =
            (!query.milestone.is_empty()).then(|| fact(&query.milestone, "must be its milestone", at("milestone")));
        let review = query
            .review_approved_required
            .then(|| fact("a review", "must approve it on GitHub", at("reviewApprovedRequired")));
        let facts: Vec<Fact> = author.into_iter().chain(labels).chain(barred).chain(milestone).chain(review).collect();
        if facts.is_empty() { vec![fact("any pull request", "meets this query", query.at.clone())] } else { facts }
    }

    /// The position of the query that Tide's status would speak of, and what is unmet in it.
    ///
    /// Tide weighs a wrong author most, then a wrong milestone, then each label.
    pub(super) fn nearest_query(&self) -> Option<(usize, Vec<Fact>)> {
        let weighed = self.branch.queries().enumerate().map(|(index, query)| {
            let (author, milestone, labels) =
                (self.wrong_author(query), self.wrong_milestone(query), self.wrong_labels(query));
            let is_for_others = author.is_some() || self.author.is_none() && !query.author.is_empty();
            let distance = (is_for_others, milestone.is_some(), labels.len());
            (distance, index, author.into_iter().chain(milestone).chain(labels).collect())
        });
        weighed.min_by_key(|(distance, ..)| *distance).map(|(_, index, unmet)| (index, unmet))
    }

    /// Whoever gives a pull request's labels or milestone, and no author, is not the one that a query names.
    fn wrong_author(&self, query: &TideQuery) -> Option<Fact> {
        let login = |name: &str| name.trim_start_matches('@').to_lowercase();
        let says = match self.author {
            _ if query.author.is_empty() => return None,
            Some(author) if login(author) == login(&query.author) => return None,
            Some(author) => format!("must be its author, not `{author}`"),
            None if self.labels.is_empty() && self.milestone.is_none() => return None,
            None => "must be its author: pass --author if that is so".to_owned(),
        };
        Some(fact(&query.author, says, query.at.get("author")))
    }

    /// Whoever gives its labels, and no milestone, has none.
    fn wrong_milestone(&self, query: &TideQuery) -> Option<Fact> {
        let says = match self.milestone {
            _ if query.milestone.is_empty() => return None,
            Some(milestone) if milestone == query.milestone => return None,
            Some(milestone) => format!("must be its milestone, not `{milestone}`"),
            None if self.labels.is_empty() => return None,
            None => "must be its milestone: pass --milestone if that is so".to_owned(),
        };
        Some(fact(&query.milestone, says, query.at.get("milestone")))
    }

    fn wrong_labels(&self, query: &TideQuery) -> Vec<Fact> {
        if self.labels.is_empty() {
            return Vec::new();
        }
        let lacking = query.labels.iter().filter(|choice| !choice.split(',').any(|label| self.has(label)));
        let lacking = lacking.map(|choice| {
            fact(choice.replace(',', " or "), "this label is missing", query.at.get("labels").find(choice))
        });
        let barring = query.missing_labels.iter().filter(|label| self.has(label));
        let barring = barring.map(|label| fact(label, "this label must go", query.at.get("missingLabels").find(label)));
        lacking.chain(barring).collect()
    }
}
