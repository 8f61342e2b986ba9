//! Each place that names an org or a repository for Prow to look up.
//!
//! Extra refs are not among them: GitHub serves a clone under any case of its name.

use crate::base::source::Span;
use crate::project::load::Role;
use crate::project::resolve::Project;
use crate::syntax::yaml::Place;

/// What a place takes.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Org,
    OrgOrRepo,
    /// `org/repo`, where nothing else reports another form.
    Repo,
    /// `org/repo`, where another rule reports any other form.
    CheckedRepo,
    /// A repository's name alone, below its org.
    Nested,
}

/// Dotted paths. `*` is each item of a list. `@` is each key or item, as a name; `@field` is the name in that field.
/// A second name is that of a repository in the first.
const IN_CONFIG: &[(&str, Form)] = &[
    ("tide.queries.*.orgs.@", Form::Org),
    ("tide.queries.*.repos.@", Form::CheckedRepo),
    ("tide.queries.*.excludedRepos.@", Form::CheckedRepo),
    ("tide.context_options.orgs.@.repos.@", Form::Org),
    ("tide.merge_method.@.@", Form::OrgOrRepo),
    ("tide.batch_size_limit.@", Form::OrgOrRepo),
    ("tide.github_merge_blocks_policy.@", Form::OrgOrRepo),
    ("tide.merge_commit_template.@", Form::OrgOrRepo),
    ("tide.pr_status_base_urls.@", Form::OrgOrRepo),
    ("tide.prioritize_existing_batches.@", Form::OrgOrRepo),
    ("tide.target_urls.@", Form::OrgOrRepo),
    ("branch-protection.orgs.@.repos.@", Form::Org),
    ("in_repo_config.enabled.@", Form::OrgOrRepo),
    ("in_repo_config.allowed_clusters.@", Form::OrgOrRepo),
    ("plank.default_decoration_configs.@", Form::OrgOrRepo),
    ("plank.default_decoration_config_entries.*.@repo", Form::OrgOrRepo),
    ("plank.job_url_prefix_config.@", Form::OrgOrRepo),
    ("plank.report_templates.@", Form::OrgOrRepo),
    ("prowjob_default_entries.*.@repo", Form::OrgOrRepo),
    ("slack_reporter_configs.@", Form::OrgOrRepo),
    ("deck.rerun_auth_configs.@", Form::OrgOrRepo),
    ("deck.default_rerun_auth_configs.*.@repo", Form::OrgOrRepo),
    ("deck.hidden_repos.@", Form::OrgOrRepo),
    ("github_reporter.no_comment_repos.@", Form::OrgOrRepo),
    ("github_reporter.summary_comment_repos.@", Form::OrgOrRepo),
    ("managed_webhooks.org_repo_config.@", Form::OrgOrRepo),
    ("owners_dir_denylist.repos.@", Form::OrgOrRepo),
];

const IN_PLUGINS: &[(&str, Form)] = &[
    ("plugins.@.excluded_repos.@", Form::OrgOrRepo),
    ("external_plugins.@", Form::OrgOrRepo),
    ("approve.*.repos.@", Form::OrgOrRepo),
    ("blockades.*.repos.@", Form::OrgOrRepo),
    ("invalid_commit_msg.*.repos.@", Form::OrgOrRepo),
    ("lgtm.*.repos.@", Form::OrgOrRepo),
    ("slack.mergewarnings.*.repos.@", Form::OrgOrRepo),
    ("triggers.*.repos.@", Form::OrgOrRepo),
    ("welcome.*.repos.@", Form::OrgOrRepo),
    ("branch_cleaner.preserved_branches.@", Form::OrgOrRepo),
    ("dco.@", Form::OrgOrRepo),
    ("label.restricted_labels.@", Form::OrgOrRepo),
    ("override.allowed_github_teams.@", Form::OrgOrRepo),
    ("owners.filenames.@", Form::OrgOrRepo),
    ("owners.mdyamlrepos.@", Form::OrgOrRepo),
    ("owners.skip_collaborators.@", Form::OrgOrRepo),
    ("milestone_applier.@", Form::Repo),
    ("repo_milestone.@", Form::Repo),
    ("cherry_pick_approved.*.@org.@repo", Form::Org),
    ("require_matching_label.*.@org.@repo", Form::Org),
];

pub struct Mention {
    pub org: String,
    /// Empty for a whole org.
    pub repo: String,
    pub form: Form,
    at: Place,
    is_key: bool,
}

impl Mention {
    pub fn span(&self) -> Span {
        if self.is_key { self.at.key_span() } else { self.at.span() }
    }

    /// What this place would hold for another org and repository.
    pub fn spelling(&self, org: &str, repo: &str) -> String {
        match self.form {
            Form::Nested => repo.to_owned(),
            _ if repo.is_empty() => org.to_owned(),
            _ => format!("{org}/{repo}"),
        }
    }
}

/// The plugins come first. Patterns, `*` and Gerrit's hosts are left out.
pub fn all(project: &Project) -> Vec<Mention> {
    let mut found = Mentions(Vec::new());
    let sections = [
        ([Role::Plugins, Role::SupplementalPlugins], IN_PLUGINS),
        ([Role::Config, Role::SupplementalConfig], IN_CONFIG),
    ];
    for (roles, paths) in sections {
        for file in roles.into_iter().flat_map(|role| project.files_of(role)) {
            paths.iter().for_each(|(path, form)| found.follow(&file.root, path, *form, None));
        }
    }
    for key in &project.repo_keys {
        found.add(&key.repo, &key.at, true, Form::CheckedRepo, None);
    }
    found.0
}

struct Mentions(Vec<Mention>);

impl Mentions {
    fn follow(&mut self, at: &Place, path: &str, form: Form, org: Option<&str>) {
        if path.is_empty() || !at.exists() {
            return;
        }
        let (step, rest) = path.split_once('.').unwrap_or((path, ""));
        let mut named = |text: &str, written_at: &Place, is_key: bool, next: &Place| {
            if self.add(text, written_at, is_key, form, org) && !text.contains('/') {
                self.follow(next, rest, form, Some(text));
            }
        };
        match step.strip_prefix('@') {
            Some("") => {
                // A key of `merge_method` may end in `@branch`.
                at.entries().for_each(|(key, value)| named(key.split('@').next().unwrap_or(key), &value, true, &value));
                at.items().for_each(|item| named(item.text().unwrap_or_default(), &item, false, &item));
            }
            Some(field) => {
                let value = at.get(field);
                named(value.text().unwrap_or_default(), &value, false, at);
            }
            None if step == "*" => at.items().for_each(|item| self.follow(&item, rest, form, org)),
            None => self.follow(&at.get(step), rest, form, org),
        }
    }

    /// Whether the text is a name that GitHub could have.
    fn add(&mut self, text: &str, at: &Place, is_key: bool, form: Form, parent: Option<&str>) -> bool {
        let (org, repo, form) = match (parent, text.split_once('/')) {
            (Some(org), _) => (org, text, Form::Nested),
            (None, Some((org, repo))) => (org, repo, form),
            (None, None) => (text, "", form),
        };
        let is_made_of =
            |name: &str, signs: &[u8]| name.bytes().all(|it| it.is_ascii_alphanumeric() || signs.contains(&it));
        let is_name = !text.is_empty() && !org.is_empty() && is_made_of(org, b"-_") && is_made_of(repo, b"-_.");
        if is_name {
            self.0.push(Mention { org: org.to_owned(), repo: repo.to_owned(), form, at: at.clone(), is_key });
        }
        is_name
    }
}
