//! TestGrid's configuration, as its configurator decodes it. Enums are numbers there.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use crate::base::fault::Fault;
use crate::base::source::Source;
use crate::syntax::yaml::{Place, UnknownField};

/// The annotation that puts a job on dashboards.
pub const DASHBOARDS: &str = "testgrid-dashboards";

/// The annotation that says whether a job gets a test group.
pub const CREATE_GROUP: &str = "testgrid-create-test-group";

/// The annotation that names a job's tabs.
pub const TAB_NAME: &str = "testgrid-tab-name";

/// The annotation that says who gets the alerts of a job's first tab.
pub const ALERT_EMAIL: &str = "testgrid-alert-email";

/// The names in the value of `DASHBOARDS`. They are slices of it.
pub fn dashboard_names(value: &str) -> impl Iterator<Item = &str> {
    value.split(',').map(str::trim).filter(|name| !name.is_empty())
}

/// What the files under `testgrid` in the project file define. A file that was not read whole defines nothing.
#[derive(Default)]
pub struct TestGrid {
    /// By their printed names. A file that is not text has no source.
    pub files: BTreeMap<String, Option<Arc<Source>>>,
    pub dashboards: Vec<Dashboard>,
    pub dashboard_groups: Vec<DashboardGroup>,
    pub test_groups: Vec<TestGroup>,
    pub faults: Vec<Fault>,
    pub unknown_fields: Vec<UnknownField>,
}

impl TestGrid {
    /// Whether the project says that the configurator runs on its jobs.
    pub fn is_given(&self) -> bool {
        !self.files.is_empty() || !self.faults.is_empty()
    }

    /// Whether what is absent here does not exist.
    pub fn is_known(&self) -> bool {
        self.is_given() && !self.faults.iter().any(|fault| fault.kind.is_fatal())
    }

    pub fn tabs(&self) -> impl Iterator<Item = (&Dashboard, &Tab)> {
        self.dashboards.iter().flat_map(|dashboard| dashboard.dashboard_tab.iter().map(move |tab| (dashboard, tab)))
    }
}

/// A file of definitions, or one of defaults.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct TestGridFile {
    pub dashboard_groups: Vec<DashboardGroup>,
    pub dashboards: Vec<Dashboard>,
    pub default_dashboard_tab: Option<Tab>,
    pub default_test_group: Option<TestGroup>,
    pub test_groups: Vec<TestGroup>,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct DashboardGroup {
    #[serde(skip)]
    pub at: Place,
    pub dashboard_names: Vec<String>,
    pub description: String,
    pub name: String,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Dashboard {
    #[serde(skip)]
    pub at: Place,
    pub dashboard_tab: Vec<Tab>,
    pub default_tab: String,
    pub description: String,
    pub downplay_failing_tabs: bool,
    pub highlight_failing_tabs: bool,
    pub highlight_today: bool,
    pub name: String,
    pub notifications: Vec<Notification>,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Tab {
    #[serde(skip)]
    pub at: Place,
    pub about_dashboard_url: String,
    pub alert_options: AlertOptions,
    pub attach_bug_template: Link,
    pub auto_file_bugs: bool,
    pub base_options: String,
    pub beta_autobug_options: Value,
    pub broken_column_threshold: f64,
    pub bug_component: i32,
    pub code_search_path: String,
    pub code_search_url_template: Link,
    pub column_diff_link_templates: Vec<Link>,
    pub context_menu_template: Link,
    pub description: String,
    pub display_local_time: bool,
    pub file_bug_template: Link,
    pub flakiness_alert_options: Value,
    pub health_analysis_options: Value,
    pub name: String,
    pub num_columns_recent: i32,
    pub open_bug_template: Link,
    pub open_test_template: Link,
    pub results_text: String,
    pub results_url_template: Link,
    pub status_customization_options: Value,
    pub tabular_names_regex: String,
    pub test_group_name: String,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct AlertOptions {
    pub alert_mail_failure_message: String,
    pub alert_mail_to_addresses: String,
    pub alert_stale_results_hours: i32,
    pub debug_message: String,
    pub debug_url: String,
    pub num_failures_to_alert: i32,
    pub num_passes_to_disable_alert: i32,
    pub subject: String,
    pub wait_minutes_between_emails: i32,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Link {
    pub name: String,
    pub options: Vec<KeyValue>,
    pub url: String,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct KeyValue {
    pub key: String,
    pub value: String,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Notification {
    pub context_link: String,
    pub summary: String,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct TestGroup {
    #[serde(skip)]
    pub at: Place,
    pub alert_mail_debug_url: String,
    pub alert_mail_failure_message: String,
    pub alert_mail_subject: String,
    pub alert_mail_to_addresses: String,
    pub alert_stale_results_hours: i32,
    pub auto_bug_options: Value,
    pub bug_component: i32,
    pub build_override_configuration_value: String,
    pub build_override_strftime: String,
    pub code_search_path: String,
    pub column_header: Vec<ColumnHeader>,
    pub custom_evaluator_rule_set: Value,
    pub days_of_results: i32,
    pub disable_merged_status: bool,
    pub disable_prowjob_analysis: bool,
    pub enable_flaky_status: bool,
    pub enable_test_methods: bool,
    pub fallback_grouping: i32,
    pub fallback_grouping_configuration_value: String,
    pub gather_bugs: bool,
    pub gcs_prefix: String,
    pub ignore_built: bool,
    pub ignore_old_results: bool,
    pub ignore_pending: bool,
    pub ignore_skip: bool,
    pub ignore_test_substring: Vec<String>,
    pub is_external: bool,
    pub issue_gather_options: Value,
    pub link_bugs_by_group: bool,
    pub link_bugs_by_test_methods: bool,
    pub max_test_methods_per_test: i32,
    pub max_test_runtime_hours: i32,
    pub min_elapsed_minutes_between_mails: i32,
    pub name: String,
    pub notifications: Vec<Notification>,
    pub num_columns_recent: i32,
    pub num_failures_to_alert: i32,
    pub num_passes_to_disable_alert: i32,
    pub primary_grouping: i32,
    pub read_state_from_storage: bool,
    pub result_source: Value,
    pub short_text_metric: String,
    pub test_annotations: Value,
    pub test_metadata_options: Vec<MetadataOptions>,
    pub test_method_match_regex: String,
    pub test_method_properties: Vec<KeyValue>,
    pub test_method_unmatch_regex: String,
    pub test_name_config: Option<TestNameConfig>,
    pub test_tag_pattern: String,
    pub tests_name_policy: i32,
    pub use_full_method_names: bool,
    pub use_kubernetes_client: bool,
    pub use_test_metadata: bool,
    pub user_property: String,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ColumnHeader {
    pub configuration_value: String,
    pub label: String,
    pub list_all_values: bool,
    pub property: String,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct MetadataOptions {
    pub bug_component: i32,
    pub cc: Vec<String>,
    pub message_regex: String,
    pub owner: String,
    pub test_name_regex: String,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct TestNameConfig {
    pub name_elements: Vec<NameElement>,
    pub name_format: String,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct NameElement {
    pub build_target: bool,
    pub labels: String,
    pub tags: String,
    pub target_config: String,
    pub test_property: String,
}
