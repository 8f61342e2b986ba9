//! TestGrid's dashboards in the graph. A job's annotation is among its own references.

use rustc_hash::FxHashMap;

use super::references::References;
use super::{EdgeKind, Graph, NodeIndex, NodeKind};
use crate::project::model::testgrid::Tab;
use crate::syntax::yaml::Place;

impl<'a> Graph<'a> {
    pub(super) fn add_testgrid(&mut self) {
        let config = &self.project.infrastructure.testgrid;
        let mut tabs: FxHashMap<&str, Vec<(NodeIndex, &Tab)>> = FxHashMap::default();
        for dashboard in config.dashboards.iter().filter(|dashboard| !dashboard.name.is_empty()) {
            let node = self.add_defined(NodeKind::Dashboard, &dashboard.name, &dashboard.at);
            for tab in &dashboard.dashboard_tab {
                tabs.entry(&tab.test_group_name).or_default().push((node, tab));
            }
        }
        for group in &config.dashboard_groups {
            let node = self.add_defined(NodeKind::DashboardGroup, &group.name, &group.at);
            for (name, at) in group.dashboard_names.iter().zip(group.at.get("dashboard_names").items()) {
                let dashboard = self.named(NodeKind::Dashboard, name.into());
                self.link(node, EdgeKind::Groups, dashboard, at);
            }
        }
        if tabs.is_empty() {
            return;
        }
        // A job's test group has the job's name.
        for node in self.nodes() {
            let shown = self.node(node).job.and_then(|job| tabs.get(job.name.as_str()));
            for (dashboard, tab) in shown.into_iter().flatten() {
                self.link(node, EdgeKind::ShownOn, *dashboard, tab.at.get("test_group_name"));
            }
        }
    }

    fn add_defined(&mut self, kind: NodeKind, name: &'a str, at: &'a Place) -> NodeIndex {
        let node = self.define(kind, name.into(), at.clone());
        self.link_all(node, &mut References::default(), at);
        node
    }
}
