//! Repository names: `org/repo` on GitHub, a URL on Gerrit.

use std::borrow::Cow;
use std::collections::BTreeMap;

pub fn is_gerrit(name: &str) -> bool {
    name.starts_with("https://") || name.starts_with("http://")
}

pub fn without_scheme(name: &str) -> &str {
    let name = name.strip_prefix("https://").unwrap_or(name);
    name.strip_prefix("http://").unwrap_or(name)
}

/// Whether `name` is `scope` or is below it, as a repository is in its org.
pub fn is_within(name: &str, scope: &str) -> bool {
    name.strip_prefix(scope.trim_end_matches('/')).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The entry for `org/repo`, else for its org, else for `*`.
pub fn scoped<'m, T>(entries: &'m BTreeMap<String, T>, repo: &str) -> Option<(&'m str, &'m T)> {
    let org = repo.bytes().rposition(|byte| byte == b'/').map_or(repo, |slash| &repo[..slash]);
    let (key, entry) = [repo, org, "*"].into_iter().find_map(|key| entries.get_key_value(key))?;
    Some((key, entry))
}

/// Whether an entry of defaults, for a `repo` and a `cluster` that may be empty or `*`, covers a job.
pub fn entry_applies(entry: (&str, &str), repo: &str, cluster: &str) -> bool {
    let (entry_repo, entry_cluster) = entry;
    let covers = |scope: &str, name: &str| matches!(scope, "" | "*") || scope == name;
    if !covers(entry_cluster, cluster) {
        return false;
    }
    let code_host = without_review_suffix(repo);
    let bare = without_scheme(&code_host);
    covers(entry_repo, repo) || entry_repo == bare || bare.split('/').next() == Some(entry_repo)
}

/// Gerrit serves reviews from `NAME-review.DOMAIN` and code from `NAME.DOMAIN`.
fn without_review_suffix(repo: &str) -> Cow<'_, str> {
    let code_url =
        repo.split_once('.').and_then(|(host, rest)| Some(format!("{}.{rest}", host.strip_suffix("-review")?)));
    code_url.map_or(Cow::Borrowed(repo), Cow::Owned)
}

#[cfg(test)]
mod tests {
    use super::entry_applies;

    #[test]
    fn entries_cover_orgs_repos_and_gerrit_hosts() {
        assert!(entry_applies(("org", "*"), "org/repo", "build"));
        assert!(entry_applies(("code.example", ""), "https://code-review.example/repo", "build"));
        assert!(!entry_applies(("org", "other"), "org/repo", "build"));
        assert!(!entry_applies(("org", ""), "", "build"));
    }
}
