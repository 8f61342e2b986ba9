//! The report as one page. The page's script draws it from the data, and sets users' text only as text.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use rustc_hash::FxHashMap;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::{Edge, Node, Overview, Report};
use crate::analysis::capacity::{Capacity, JobLoad, Pool, Source};
use crate::analysis::graph::EdgeKind;
use crate::output::capacity::{method, omissions};

const PAGE: &str = include_str!("page/page.html");
const STYLE: &str =
    concat!(include_str!("page/base.css"), include_str!("page/list.css"), include_str!("page/views.css"));
const SCRIPT: &str = concat!(
    include_str!("page/data.js"),
    include_str!("page/address.js"),
    include_str!("page/words.js"),
    include_str!("page/elements.js"),
    include_str!("page/export.js"),
    include_str!("page/list.js"),
    include_str!("page/columns.js"),
    include_str!("page/plot.js"),
    include_str!("page/load.js"),
    include_str!("page/findings.js"),
    include_str!("page/overview.js"),
    include_str!("page/search.js"),
    include_str!("page/drawing.js"),
    include_str!("page/merging.js"),
    include_str!("page/job.js"),
    include_str!("page/node.js"),
    include_str!("page/main.js"),
);

/// `PageData` in `page/data.js`.
#[derive(Serialize)]
struct PageData<'a> {
    #[serde(flatten)]
    overview: &'a Overview,
    nodes: &'a [Node],
    files: Vec<&'a str>,
    /// From, to, kind, file and line: a tenth of the size of the JSON format's edges.
    edges: Vec<(usize, usize, EdgeKind, usize, usize)>,
    load: Result<Load<'a>, &'a str>,
}

/// `Simulation` in `page/data.js`.
#[derive(Serialize)]
struct Load<'a> {
    source: Source,
    method: String,
    from: i64,
    until: i64,
    step: i64,
    total: &'a Pool,
    clusters: &'a BTreeMap<String, Pool>,
    queues: &'a BTreeMap<String, Pool>,
    jobs: Vec<PackedLoad<'a>>,
    left_out: Vec<String>,
}

/// A job's node, its cluster, the runs that were due and that started, its longest wait, CPU-hours and GiB-hours.
type PackedLoad<'a> = (usize, &'a str, usize, usize, i64, f64, f64);

impl Report {
    /// The page plots the capacity, or says why there is none.
    pub fn html(&self, capacity: &Result<Capacity, String>) -> Result<String> {
        let files = Vec::from_iter(self.edges.iter().map(|edge| edge.at.file.as_str()).collect::<BTreeSet<_>>());
        let packed = |edge: &Edge| {
            (edge.from, edge.to, edge.kind, files.partition_point(|file| *file < edge.at.file.as_str()), edge.at.line)
        };
        let edges = self.edges.iter().map(packed).collect();
        let load = capacity.as_ref().map(|capacity| self.load(capacity)).map_err(String::as_str);
        let data =
            serde_json::to_string(&PageData { overview: &self.overview, nodes: &self.nodes, files, edges, load })?;
        // A browser hashes the text after it has made all line ends alike.
        let [style, script] = [STYLE, SCRIPT].map(|text| text.replace('\r', ""));
        let page = PAGE.replace("{{style-hash}}", &hash(&style)).replace("{{script-hash}}", &hash(&script));
        let page = page.replace("{{style}}", &style).replace("{{script}}", &script);
        // Without a `<`, no text can end the element that holds the data. It goes in last, so it is never searched.
        Ok(page.replace("{{data}}", &data.replace('<', "\\u003c")))
    }

    fn load<'a>(&self, capacity: &'a Capacity) -> Load<'a> {
        let positions = self.nodes.iter().zip(0..).filter_map(|(node, index)| Some((node.job()?.position?, index)));
        let nodes: FxHashMap<usize, usize> = positions.collect();
        let packed = |job: &'a JobLoad| {
            let JobLoad { due, runs, longest_wait, cpu_hours, memory_gib_hours, .. } = *job;
            Some((*nodes.get(&job.position?)?, &*job.cluster, due, runs, longest_wait, cpu_hours, memory_gib_hours))
        };
        let Capacity { source, from, until, step, ref total, ref clusters, ref queues, .. } = *capacity;
        let jobs = capacity.jobs.iter().filter_map(packed).collect();
        let left_out = omissions(capacity).map(|(why, _)| why).collect();
        Load { source, method: method(capacity), from, until, step, total, clusters, queues, jobs, left_out }
    }
}

/// How a Content Security Policy names the one script or style that it allows.
fn hash(text: &str) -> String {
    format!("sha256-{}", BASE64_STANDARD.encode(Sha256::digest(text)))
}
