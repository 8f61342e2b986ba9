//! What only holds for a repository's own `.prow.yaml` or `.prow/`.

use crate::base::finding::Severity;
use crate::base::paths::relative_path;
use crate::base::sorting::Sort;
use crate::base::source::Span;
use crate::lint::rules::delivery::config_maps::UNKNOWN_REPOSITORY;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::load::{Found, InRepoInput};
use crate::project::resolve::Job;
use crate::project::resolve::repo::{is_gerrit, without_scheme};

pub static FAMILY: Family = Family {
    rules: &[&CLUSTER_NOT_ALLOWED, &HIDDEN_PROW_YAML, &IN_REPO_CONFIG_DISABLED],
    checks: &[Check::Job(cluster), Check::Project(repositories)],
};

static CLUSTER_NOT_ALLOWED: Rule = Rule {
    name: "cluster-not-allowed",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "An in-repo job runs in a cluster that `in_repo_config.allowed_clusters` does not list for its \
        repository, its org or `*`. Without a `*` entry, every repository may use `default`.",
};

static HIDDEN_PROW_YAML: Rule = Rule {
    name: "hidden-prow-yaml",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A repository has both `.prow.yaml` and a `.prow` folder. Prow then reads only the folder, even \
        if it is empty.",
};

static IN_REPO_CONFIG_DISABLED: Rule = Rule {
    name: "in-repo-config-disabled",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "This repository has jobs in `.prow.yaml` or `.prow/`, but `in_repo_config.enabled` does not cover it, \
        so they never run. They are checked by themselves, and not against the config.",
};

fn cluster(cx: &Context<'_>, job: &Job, out: &mut Findings) {
    if !job.in_repo || !cx.knows_config_for(job) {
        return;
    }
    let (lists, at) = (&cx.config.in_repo_config.allowed_clusters, cx.config_at("in_repo_config.allowed_clusters"));
    let keys = keys_for(&job.repo);
    let listed = keys.iter().filter_map(|key| lists.get(*key)).flatten().map(String::as_str);
    let allowed: Vec<&str> = listed.chain((!at.entry("*").is_list()).then_some("default")).collect();
    if allowed.contains(&job.cluster.as_str()) {
        return;
    }
    let message = format!("the in-repo jobs of `{}` may not use the cluster `{}`", job.repo, job.cluster);
    let finding = out.add(&CLUSTER_NOT_ALLOWED, job.field_at("cluster"), message);
    finding.help("use another, or list it in `in_repo_config.allowed_clusters`").suggest(&job.cluster, allowed);
    for list in keys.iter().map(|key| at.entry(key)).filter(|list| list.exists()) {
        finding.label(list, "allowed clusters");
    }
}

/// The keys whose settings apply to a repository. On Gerrit they may have a scheme or not.
fn keys_for(repo: &str) -> Vec<&str> {
    let full = if is_gerrit(repo) { repo.trim_end_matches('/') } else { repo };
    let bare = without_scheme(full);
    let mut keys = vec![full, bare.trim_end_matches('/'), "*"];
    if let Some((org, _)) = bare.split_once('/').filter(|(org, _)| !org.is_empty()) {
        keys.extend([org, &full[..full.len() - bare.len() + org.len()]]);
    }
    keys.sort_with(Ord::cmp);
    keys.dedup();
    keys
}

fn repositories(cx: &Context<'_>, out: &mut Findings) {
    for input in &cx.in_repos {
        hidden_file(cx, input, out);
        if let (Found::Here(name), true) = (&input.found, input.repo.is_empty() && cx.knows_config()) {
            unserved(cx, name.as_deref(), out);
        }
    }
}

fn unserved(cx: &Context<'_>, name: Option<&str>, out: &mut Findings) {
    let Some(job) = cx.all_jobs().find(|job| job.in_repo && job.repo.is_empty()) else { return };
    let at = cx
        .files
        .iter()
        .find(|file| file.name == job.file())
        .map(|file| file.root.get(&format!("{}s", job.kind)).key_span());
    let at = at.unwrap_or_default();
    if name.is_none() && cx.config.in_repo_config.is_enabled_anywhere() {
        let message = "these jobs are not checked against the config, because this repository's name is not known";
        out.add(&UNKNOWN_REPOSITORY, at, message).help("set `repository: ORG/REPO` in `plimsoll.yaml`");
    } else {
        let name = name.map_or("this repository".to_owned(), |name| format!("`{name}`"));
        out.add(
            &IN_REPO_CONFIG_DISABLED,
            at,
            format!("Prow does not read these jobs, because in-repo config is not enabled for {name}"),
        )
        .help("enable it in `in_repo_config.enabled`; if another Prow instance runs them, turn this rule off");
    }
}

fn hidden_file(cx: &Context<'_>, in_repo: &InRepoInput, out: &mut Findings) {
    let file = in_repo.folder.join(".prow.yaml");
    if cx.tree.exists(&file) && cx.tree.is_folder(&in_repo.folder.join(".prow")) {
        let at = Span::of_file(relative_path(&cx.inputs.root, &file));
        out.add(&HIDDEN_PROW_YAML, at, "Prow does not read this file, because there is a `.prow` folder beside it")
            .help("move it into the folder");
    }
}

#[cfg(test)]
mod tests {
    use super::keys_for;

    #[test]
    fn a_gerrit_repository_goes_by_four_names() {
        assert_eq!(keys_for("org/repo"), ["*", "org", "org/repo"]);
        assert_eq!(
            keys_for("https://h.example/a/b/"),
            ["*", "h.example", "h.example/a/b", "https://h.example", "https://h.example/a/b"]
        );
    }
}
