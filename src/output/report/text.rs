//! The report for a terminal: an overview, or the answer to `--job` or `--uses`.

use std::collections::{BTreeMap, BTreeSet};

use super::details::{Details, JobCounts};
use super::job::{Container, Variable};
use super::wording::{command_line, facts, jobs, listed, words};
use super::{ConfigMap, Edge, Location, Node, Overview, Report};
use crate::analysis::graph::{EdgeKind, NodeKind};
use crate::base::finding::Severity;
use crate::base::sorting::Sort;
use crate::base::words::counted;
use crate::output::sections::{Listing, indented, rows_if_any, section};
use crate::output::units::bytes;
use crate::output::{Paths, table};

/// The rows that are left of a long list.
const SAMPLE: usize = 5;

struct Printer<'a> {
    report: &'a Report,
    paths: &'a Paths,
    listing: Listing,
    /// For each node, the edges that lead to it.
    arriving: Vec<Vec<&'a Edge>>,
}

impl Report {
    pub fn text(&self, paths: &Paths, listing: Listing) -> String {
        let mut arriving = vec![Vec::new(); self.nodes.len()];
        self.edges.iter().for_each(|edge| arriving[edge.to].push(edge));
        let printer = Printer { report: self, paths, listing, arriving };
        let sections: Vec<String> = match &self.overview.focus {
            None => printer.overview(),
            Some(focus) if focus.jobs.is_empty() => printer.uses(self.with_ids(&focus.uses).collect()),
            Some(focus) => self.with_ids(&focus.jobs).map(|node| printer.dependencies(node)).collect(),
        };
        sections.join("\n")
    }

    fn with_ids(&self, ids: &[String]) -> impl Iterator<Item = usize> {
        let ids: BTreeSet<&String> = ids.iter().collect();
        (0..self.nodes.len()).filter(move |node| ids.contains(&self.nodes[*node].id))
    }

    fn leaving(&self, node: usize) -> impl Iterator<Item = &Edge> {
        let edges = self.edges[self.edges.partition_point(|edge| edge.from < node)..].iter();
        edges.take_while(move |edge| edge.from == node).filter(|edge| edge.kind != EdgeKind::DefinedIn)
    }
}

impl Printer<'_> {
    fn overview(&self) -> Vec<String> {
        let pools = self.report.nodes_of(NodeKind::Cluster).chain(self.report.nodes_of(NodeKind::Queue));
        let sections = [self.totals()].into_iter().chain(pools.map(|(node, _)| self.pool(node)));
        sections.chain(self.builds()).chain(self.config_maps()).chain(self.unused()).collect()
    }

    fn totals(&self) -> String {
        let Report { nodes, overview, .. } = self.report;
        let count = |kind: NodeKind| (self.report.nodes_of(kind).count(), kind);
        let kinds =
            [NodeKind::Repo, NodeKind::Preset, NodeKind::Secret, NodeKind::Image, NodeKind::Build, NodeKind::Dashboard];
        let mut lines = vec![listed(kinds.map(count))];
        lines.extend(overview.max_concurrency.map(|limit| format!("plank runs at most {limit} at once")));
        let found = |severity| overview.findings.iter().filter(|finding| finding.severity == severity).count();
        if !overview.findings.is_empty() {
            let findings = listed([Severity::Error, Severity::Warning].map(|severity| (found(severity), severity)));
            lines.push(format!("{findings}: see `plimsoll check`"));
        }
        section(&jobs(&nodes.iter().filter_map(Node::job).map(|job| job.kind).collect()), &lines, "")
    }

    fn pool(&self, node: usize) -> String {
        let edges = &self.arriving[node];
        let row = |edge: &&Edge| {
            let node = &self.report.nodes[edge.from];
            let job = node.job()?;
            let limit = if job.max_concurrency > 0 { job.max_concurrency.to_string() } else { String::new() };
            Some([node.name.clone(), job.kind.to_string(), limit, self.at(node.at.as_ref())])
        };
        let rows =
            self.listing.table(["JOB", "TYPE", "LIMIT", "DEFINED AT"], edges.iter().filter_map(row).collect(), SAMPLE);
        let pool = &self.report.nodes[node];
        let counts = edges.iter().filter_map(|edge| self.report.nodes[edge.from].job()).map(|job| job.kind).collect();
        section(&pool.id, &[vec![jobs(&counts)], facts(pool)].concat(), &rows)
    }

    fn builds(&self) -> Option<String> {
        let mut rows = Vec::new();
        for (_, build) in self.report.nodes_of(NodeKind::Build) {
            let Some(Details::Build(deletion)) = &build.details else { continue };
            for (runs, fate) in [(&deletion.deleted_with_it, "deleted with it"), (&deletion.left_behind, "left behind")]
            {
                rows.extend(runs.iter().map(|run| [build.id.clone(), run.clone(), fate.to_owned()]));
            }
        }
        let rows = self.listing.table(["BUILD", "RUN", "FATE"], rows, SAMPLE);
        (!rows.is_empty()).then(|| section("when a Build is deleted", &[], &rows))
    }

    fn config_maps(&self) -> Option<String> {
        let Overview { config_maps, config_map_limit, .. } = &self.report.overview;
        let mut maps: Vec<&ConfigMap> = config_maps.iter().collect();
        maps.sort_on(|map| std::cmp::Reverse(map.bytes));
        let row = |map: &ConfigMap| {
            let size = format!("{} ({}%)", bytes(map.bytes as f64), 100 * map.bytes / config_map_limit);
            [map.name.clone(), map.cluster.clone(), map.namespace.clone(), map.files.to_string(), size]
        };
        let rows = maps.into_iter().map(row).collect();
        let rows = self.listing.table(["NAME", "CLUSTER", "NAMESPACE", "FILES", "SIZE"], rows, SAMPLE);
        let heading = format!("ConfigMaps (limit: {} each)", bytes(*config_map_limit as f64));
        (!rows.is_empty()).then(|| section(&heading, &[], &rows))
    }

    fn unused(&self) -> Option<String> {
        let unused = &self.report.overview.unused;
        let nodes = self.report.with_ids(&unused.nodes).map(|node| &self.report.nodes[node]);
        let rows: Vec<_> = nodes.map(|node| [node.id.clone(), self.at(node.at.as_ref())]).collect();
        let (heading, lines) = match (rows.is_empty(), unused.certain) {
            (true, _) => return None,
            (false, true) => ("unused", vec![]),
            (false, false) => {
                ("not used here", vec!["jobs that plimsoll cannot see, such as in-repo ones, may use these".into()])
            }
        };
        Some(section(heading, &lines, &table(["NAME", "AT"], rows)))
    }

    fn dependencies(&self, job: usize) -> String {
        let Report { nodes, overview, .. } = self.report;
        let row = |edge: &Edge, indent: &str| {
            [format!("{indent}{}", words(edge.kind)), nodes[edge.to].id.clone(), self.at(Some(&edge.at))]
        };
        let mut rows = Vec::new();
        for edge in self.report.leaving(job) {
            rows.push(row(edge, ""));
            rows.extend(self.report.leaving(edge.to).map(|further| row(further, "  ")));
        }
        let mut lines = facts(&nodes[job]);
        if let Some(focus) = overview.focus.as_ref().filter(|_| rows.is_empty()) {
            lines.extend(focus.uses.iter().map(|id| format!("does not use {id}")));
        }
        let containers = nodes[job].job().into_iter().flat_map(|job| &job.containers).map(|it| self.container(it));
        let rows = rows_if_any(["HOW", "DEPENDS ON", "WRITTEN AT"], rows);
        section(&self.heading(job), &lines, &[rows].into_iter().chain(containers).collect::<Vec<_>>().join("\n"))
    }

    fn container(&self, container: &Container) -> String {
        let command = match container.command.as_slice() {
            [] => "command: that of the image".to_owned(),
            words => format!("command: {}", command_line(words).replace('\n', "\n  ")),
        };
        let mut lines: Vec<String> = command.lines().map(str::to_owned).collect();
        for (side, amounts) in [("requests", &container.requests), ("limits", &container.limits)] {
            let amounts: Vec<_> = amounts.iter().map(|(name, amount)| format!("{name} {amount}")).collect();
            lines.extend((!amounts.is_empty()).then(|| format!("{side}: {}", amounts.join(", "))));
        }
        let row = |Variable { name, value, from, at }: &Variable| {
            [name.clone(), from.as_ref().map_or_else(|| value.clone(), |from| format!("({from})")), self.at(Some(at))]
        };
        let variables = rows_if_any(["VARIABLE", "VALUE", "WRITTEN AT"], container.variables.iter().map(row).collect());
        section(&format!("container of {}", container.image), &lines, &variables)
    }

    /// Several images are summed up by tag, and their users are listed only if they are few.
    fn uses(&self, mut used: Vec<usize>) -> Vec<String> {
        let is_image = |node: &usize| self.report.nodes[*node].kind == NodeKind::Image;
        let images: Vec<usize> = used.iter().copied().filter(is_image).collect();
        let mut sections = Vec::new();
        if images.len() > 1 {
            sections = self.report.by_tag(&images, &self.arriving, |at| self.at(at));
            if !self.listing.has_room_for(images.iter().map(|image| self.arriving[*image].len()).sum()) {
                used.retain(|node| !is_image(node));
                sections.push("--all lists the jobs, and so does --uses with one tag\n".to_owned());
            }
        }
        sections.into_iter().chain(used.into_iter().map(|node| self.users(node))).collect()
    }

    /// The direct users, then those of each user that has some, such as a preset.
    fn users(&self, used: usize) -> String {
        let Report { nodes, overview, .. } = self.report;
        let mut middles: BTreeMap<usize, &Edge> = BTreeMap::new();
        for edge in self.arriving[used].iter().filter(|edge| !self.arriving[edge.from].is_empty()) {
            middles.entry(edge.from).or_insert(edge);
        }
        let all_edges = middles.keys().chain([&used]).flat_map(|node| &self.arriving[*node]);
        let users: BTreeSet<usize> = all_edges.map(|edge| edge.from).collect();
        let counts: JobCounts = users.iter().filter_map(|user| nodes[*user].job()).map(|job| job.kind).collect();

        let mut lines = Vec::new();
        if counts.total() > 0 {
            lines.push(format!("used by {}", jobs(&counts)));
        } else if nodes[used].kind.serves_jobs() {
            lines.push(
                if overview.unused.certain { "no job uses it" } else { "no job that plimsoll can see uses it" }.into(),
            );
        }
        lines.extend(facts(&nodes[used]));
        if lines.is_empty() && users.is_empty() {
            lines.push("nothing depends on it".into());
        }
        let mut text = section(&self.heading(used), &lines, &self.user_rows(used));
        for (middle, edge) in middles {
            let count = counted(self.arriving[middle].len(), "user");
            let heading = format!("{count} through {} ({})", nodes[middle].id, self.at(Some(&edge.at)));
            text += &format!("\n{}", indented(&section(&heading, &[], &self.user_rows(middle))));
        }
        text
    }

    fn user_rows(&self, used: usize) -> String {
        let row = |edge: &&Edge| {
            let user = &self.report.nodes[edge.from];
            let (kind, cluster) = match user.job() {
                Some(job) => (job.kind.to_string(), job.cluster.clone()),
                None => (user.kind.to_string(), String::new()),
            };
            [user.name.clone(), kind, cluster, words(edge.kind), self.at(Some(&edge.at))]
        };
        rows_if_any(["NAME", "TYPE", "CLUSTER", "HOW", "WRITTEN AT"], self.arriving[used].iter().map(row).collect())
    }

    fn heading(&self, node: usize) -> String {
        let Node { id, at, .. } = &self.report.nodes[node];
        if at.is_some() { format!("{id} ({})", self.at(at.as_ref())) } else { id.clone() }
    }

    fn at(&self, at: Option<&Location>) -> String {
        at.map(|at| format!("{}:{}", self.paths.show(&at.file), at.line)).unwrap_or_default()
    }
}
