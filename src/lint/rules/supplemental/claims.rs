//! What one file sets among the sections that can be split over files.

use crate::project::load::{InputFile, Role};
use crate::syntax::yaml::Place;

pub struct Claim {
    /// An org or a repository. `None` means all.
    pub scope: Option<String>,
    /// What no second file may set, in words. `None` where Prow adds up the files' parts.
    pub exclusive: Option<String>,
    pub at: Place,
}

const PROTECTION_SWITCHES: [&str; 4] = [
    "protect-tested-repos",
    "allow_disabled_policies",
    "allow_disabled_job_policies",
    "protect_repos_with_optional_jobs",
];
const POLICY_FIELDS: [&str; 13] = [
    "unmanaged",
    "protect",
    "required_status_checks",
    "enforce_admins",
    "restrictions",
    "require_manually_triggered_jobs",
    "required_pull_request_reviews",
    "required_linear_history",
    "allow_force_pushes",
    "allow_deletions",
    "require_signed_commits",
    "exclude",
    "include",
];

pub fn of(file: &InputFile) -> Vec<Claim> {
    let mut claims = Claims(Vec::new());
    match file.role {
        Role::Config | Role::SupplementalConfig => claims.config(&file.root),
        _ => claims.plugins(&file.root),
    }
    claims.0
}

/// In some maps, `*` means every repository.
fn unless_all(key: &str) -> Option<&str> {
    (key != "*").then_some(key)
}

struct Claims(Vec<Claim>);

impl Claims {
    fn add(&mut self, scope: Option<&str>, exclusive: Option<String>, at: &Place) {
        self.0.push(Claim { scope: scope.map(str::to_owned), exclusive, at: at.clone() });
    }

    fn each_key(&mut self, root: &Place, section: &str, scope_of: fn(&str) -> Option<&str>) {
        for (key, at) in root.path(section).entries() {
            self.add(scope_of(key), Some(format!("`{section}` for `{key}`")), &at);
        }
    }

    fn each_listed(&mut self, entries: &Place, field: &str) {
        for entry in entries.items() {
            entry.get(field).items().for_each(|at| self.add(Some(at.text().unwrap_or("")), None, &at));
        }
    }

    fn config(&mut self, root: &Place) {
        self.each_key(root, "tide.merge_method", |key| Some(key));
        self.each_key(root, "slack_reporter_configs", unless_all);
        self.each_listed(&root.path("tide.queries"), "orgs");
        self.each_listed(&root.path("tide.queries"), "repos");

        let protection = root.get("branch-protection");
        for switch in PROTECTION_SWITCHES.iter().filter(|switch| protection.get(switch).has_value()) {
            self.add(None, Some(format!("`{switch}`")), &protection.get(switch));
        }
        self.policy(None, "all orgs", &protection);
        for (org, at) in protection.get("orgs").entries() {
            self.policy(Some(org), &format!("`{org}`"), &at);
            for (name, at) in at.get("repos").entries() {
                let repo = format!("{org}/{name}");
                self.add(Some(&repo), None, &at);
                self.policy(Some(&repo), &format!("`{repo}`"), &at);
                for (branch, at) in at.get("branches").entries() {
                    self.policy(Some(&repo), &format!("`{branch}` in `{repo}`"), &at);
                }
            }
        }
    }

    fn policy(&mut self, scope: Option<&str>, subject: &str, at: &Place) {
        let is_set = |field: &Place| field.has_value() && (!field.is_list() || field.items().next().is_some());
        if let Some(field) = POLICY_FIELDS.iter().map(|field| at.get(field)).find(is_set) {
            self.add(scope, Some(format!("the protection of {subject}")), &field);
        }
    }

    fn plugins(&mut self, root: &Place) {
        self.each_key(root, "plugins", |key| Some(key));
        self.each_key(root, "external_plugins", |key| Some(key));
        for section in ["approve", "lgtm", "triggers", "welcome"] {
            self.each_listed(&root.get(section), "repos");
        }
        for (key, labels) in root.path("label.restricted_labels").entries() {
            self.add(unless_all(key), None, &labels);
            for at in labels.items().map(|entry| entry.get("label")) {
                self.add(
                    unless_all(key),
                    Some(format!("the restricted label `{}` for `{key}`", at.text().unwrap_or(""))),
                    &at,
                );
            }
        }

        let bugzilla = root.get("bugzilla");
        if bugzilla.get("default").has_value() {
            self.add(None, Some("`bugzilla.default`".to_owned()), &bugzilla.get("default"));
        }
        for (org, at) in bugzilla.get("orgs").entries() {
            if at.get("default").has_value() {
                self.add(Some(org), Some(format!("`bugzilla` for `{org}`")), &at.get("default"));
            }
            for (name, at) in at.get("repos").entries() {
                let repo = format!("{org}/{name}");
                self.add(Some(&repo), Some(format!("`bugzilla` for `{repo}`")), &at);
            }
        }
    }
}
