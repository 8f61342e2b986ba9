//! The values that string fields take. Rules check against these lists, and the schemas offer them to editors.

use super::{KUBERNETES_AGENT, TEKTON_AGENT};

pub const AGENTS: [&str; 3] = [KUBERNETES_AGENT, "jenkins", TEKTON_AGENT];
pub const JOB_STATES: &[&str] = &["scheduling", "triggered", "pending", "success", "failure", "aborted", "error"];
pub const JOB_TYPES: &[&str] = &["presubmit", "postsubmit", "periodic", "batch"];
pub const GITHUB_JOB_TYPES: [&str; 2] = ["presubmit", "postsubmit"];

pub const LOG_LEVELS: [&str; 8] = ["trace", "debug", "info", "warn", "warning", "error", "fatal", "panic"];
pub const MERGE_METHODS: [&str; 3] = ["merge", "rebase", "squash"];
pub const MERGE_BLOCKS_POLICIES: [&str; 3] = ["block", "ignore", "permit"];
/// The one kind of client that Gangway knows.
pub const CONSUMER_TYPE: &str = "PROJECT";

pub const COMMIT_CHECKS: [&str; 2] = ["fixupPrefix", "issueClosingKeywords"];

#[rustfmt::skip]
pub const BUILT_IN_PLUGINS: &[&str] = &[
    "approve", "assign", "blockade", "blunderbuss", "branchcleaner", "bugzilla", "buildifier", "cat",
    "cherry-pick-approved", "cherry-pick-unapproved", "cla", "config-updater", "dco", "dog", "golint", "goose", "heart",
    "help", "hold", "invalidcommitmsg", "issue-management", "jira", "label", "lgtm", "lifecycle",
    "merge-method-comment", "mergecommitblocker", "milestone", "milestoneapplier", "milestonestatus", "override",
    "owners-label", "pony", "project", "project-manager", "release-note", "require-matching-label", "retitle", "rifle",
    "shrug", "sigmention", "size", "skip", "slackevents", "stage", "testfreeze", "trick-or-treat", "trigger",
    "verify-owners", "welcome", "wip", "yuks",
];
/// The plugins that come with Prow, but run as separate services.
pub const EXTERNAL_PLUGINS: [&str; 3] = ["cherrypicker", "needs-rebase", "refresh"];

/// The values of the `X-GitHub-Event` header, with those of GitHub Enterprise Server.
#[rustfmt::skip]
pub const EVENTS: &[&str] = &[
    "branch_protection_configuration", "branch_protection_rule", "bypass_request_push_ruleset",
    "bypass_request_secret_scanning", "cache_sync", "check_run", "check_suite", "code_scanning_alert", "commit_comment",
    "create", "custom_property", "custom_property_values", "delete", "dependabot_alert", "deploy_key", "deployment",
    "deployment_protection_rule", "deployment_review", "deployment_status", "discussion", "discussion_comment",
    "enterprise", "fork", "github_app_authorization", "gollum", "installation", "installation_repositories",
    "installation_target", "issue_comment", "issue_dependencies", "issues", "label", "marketplace_purchase", "member",
    "membership", "merge_group", "meta", "milestone", "org_block", "organization", "package", "page_build",
    "personal_access_token_request", "ping", "project", "project_card", "project_column", "projects_v2",
    "projects_v2_item", "projects_v2_status_update", "public", "pull_request", "pull_request_review",
    "pull_request_review_comment", "pull_request_review_thread", "push", "registry_package", "release", "repository",
    "repository_advisory", "repository_dispatch", "repository_import", "repository_ruleset",
    "repository_vulnerability_alert", "secret_scanning_alert", "secret_scanning_alert_location", "secret_scanning_scan",
    "security_advisory", "security_and_analysis", "sponsorship", "star", "status", "sub_issues", "team", "team_add",
    "user", "watch", "workflow_dispatch", "workflow_job", "workflow_run",
];
