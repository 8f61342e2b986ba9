//! The report as one page. The page's script draws it from the data, and sets users' text only as text.

use std::collections::BTreeSet;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::{Edge, Node, Overview, Report};
use crate::analysis::graph::EdgeKind;

const PAGE: &str = include_str!("page/page.html");
const STYLE: &str = concat!(include_str!("page/base.css"), include_str!("page/views.css"));
const SCRIPT: &str = concat!(
    include_str!("page/data.js"),
    include_str!("page/elements.js"),
    include_str!("page/overview.js"),
    include_str!("page/search.js"),
    include_str!("page/drawing.js"),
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
}

impl Report {
    pub fn html(&self) -> Result<String> {
        let files = Vec::from_iter(self.edges.iter().map(|edge| edge.at.file.as_str()).collect::<BTreeSet<_>>());
        let packed = |edge: &Edge| {
            (edge.from, edge.to, edge.kind, files.partition_point(|file| *file < edge.at.file.as_str()), edge.at.line)
        };
        let edges = self.edges.iter().map(packed).collect();
        let data = serde_json::to_string(&PageData { overview: &self.overview, nodes: &self.nodes, files, edges })?;
        // A browser hashes the text after it has made all line ends alike.
        let [style, script] = [STYLE, SCRIPT].map(|text| text.replace('\r', ""));
        let page = PAGE.replace("{{style-hash}}", &hash(&style)).replace("{{script-hash}}", &hash(&script));
        let page = page.replace("{{style}}", &style).replace("{{script}}", &script);
        // Without a `<`, no text can end the element that holds the data. It goes in last, so it is never searched.
        Ok(page.replace("{{data}}", &data.replace('<', "\\u003c")))
    }
}

/// How a Content Security Policy names the one script or style that it allows.
fn hash(text: &str) -> String {
    format!("sha256-{}", BASE64_STANDARD.encode(Sha256::digest(text)))
}
