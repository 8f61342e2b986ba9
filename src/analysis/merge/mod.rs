//! What it takes to merge into a branch: Tide's queries and context policy, and branch protection.
//!
//! [`Merging`] gives a [`Repo`], and that gives a [`Branch`]. Each value there has a [`Cause`], which finds its line.

mod account;
mod answer;
mod branch;
mod contexts;
mod layers;
mod meeting;
mod mentions;
mod names;
mod protection;
mod queries;
mod repo;
mod repo_names;

pub use account::{Account, Fact, PullRequest};
pub use answer::Answer;
pub use branch::Branch;
pub use contexts::{Claim, Contexts, Need, PolicyFlaw};
pub use layers::{Cause, Caused, Layers, Scope};
pub use mentions::{Form, Mention};
pub use names::{is_pattern, takes_all_of};
pub use protection::{BranchPolicy, Refusal, Skip, Verdict};
pub use queries::Queries;
pub use repo::{Merging, Repo};
pub use repo_names::RepoNames;

use crate::project::resolve::Project;
use crate::syntax::yaml::Place;

/// What shows that Tide runs as a GitHub App: the project file, or else a flag of its Deployment.
pub fn github_app(project: &Project) -> Option<Place> {
    if let Some(is_app) = project.settings.tide_github_app {
        return is_app.then(|| project.settings.at.get("tide_github_app"));
    }
    let tides = project.infrastructure.manifests.components("tide");
    tides.iter().filter_map(|tide| tide.flag("github-app-id")).find(|flag| !flag.value.is_empty()).map(|flag| flag.at)
}
