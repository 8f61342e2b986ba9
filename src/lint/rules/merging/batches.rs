//! Batches that GitHub can refuse in part.

use std::collections::{BTreeMap, BTreeSet};

use super::branches::VisitedBranch;
use crate::analysis::merge::github_app;
use crate::base::finding::Severity;
use crate::base::source::Span;
use crate::lint::{Findings, Prow, Rule};
use crate::project::resolve::Project;
use crate::syntax::yaml::Place;

pub static BATCH_BLOCKED_BY_PENDING_CONTEXT: Rule = Rule {
    name: "batch-blocked-by-pending-context",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "Tide runs as a GitHub App and merges batches into a protected branch, without \
        `overwrite-pending-contexts`. A batch can pass while the retest of one member is still pending. An App does \
        not bypass required checks as an admin's token does, so GitHub refuses that member and the batch is merged \
        in part. Tide counts as an App if its Deployment among `manifests` has `--github-app-id`, or if \
        `plimsoll.yaml` has `tide_github_app: true`.",
};

/// The branches at risk, by the line that would fix them.
pub struct Batches {
    app: Option<Place>,
    options: Span,
    at_risk: BTreeMap<Span, Risk>,
}

struct Risk {
    example: String,
    protect: Place,
    repos: BTreeSet<String>,
}

impl Batches {
    pub fn new(project: &Project) -> Self {
        Self {
            app: github_app(project),
            options: project.config_at("tide.context_options").key_span(),
            at_risk: BTreeMap::new(),
        }
    }

    pub fn visit(&mut self, visited: &VisitedBranch<'_>) {
        let Some(protect) = visited.protection.enforced().filter(|_| self.app.is_some()) else { return };
        let (overwrite, (limit, _)) = (visited.contexts.overwrite_pending, visited.repo.batch_size_limit());
        if overwrite.is_some_and(|overwrite| overwrite.value) || limit < 0 || limit == 1 {
            return;
        }
        let is_retested = |context: &str| {
            visited.contexts.claims_on(context).iter().any(|claim| claim.cause.job().is_some_and(|job| !job.optional))
        };
        if !visited.protection.required_contexts(&visited.jobs).iter().any(|context| is_retested(context.value)) {
            return;
        }
        let at = overwrite.map_or_else(|| self.options.clone(), |overwrite| overwrite.cause.at().span());
        let risk = self.at_risk.entry(at).or_insert_with(|| Risk {
            example: visited.to_string(),
            protect: protect.at(),
            repos: BTreeSet::new(),
        });
        risk.repos.insert(visited.repo.full_name.clone());
    }

    pub fn report(self, out: &mut Findings) {
        let Some(app) = self.app else { return };
        for (at, Risk { example, protect, repos }) in self.at_risk {
            let scale = if repos.len() > 1 {
                format!("protected here; {} repositories are affected", repos.len())
            } else {
                "protected here".to_owned()
            };
            out.add(
                &BATCH_BLOCKED_BY_PENDING_CONTEXT,
                at,
                format!("one member's pending check can block a batch that has passed, on {example}"),
            )
            .label(&app, "Tide runs as a GitHub App")
            .label(protect, scale)
            .help(
                "set `overwrite-pending-contexts: true` in `tide.context_options`, turn batches off with a \
                     `batch_size_limit` of -1, or let the App bypass the required checks on GitHub",
            );
        }
    }
}
