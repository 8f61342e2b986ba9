//! Manifests and files of nodes that cannot be read.

use crate::base::fault::FaultKind;
use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::node_files::NodeFile;

pub static FAMILY: Family =
    Family { rules: &[&INVALID_MANIFEST, &SKIPPED_TEMPLATE, &UNUSABLE_NODE_FILE], checks: &[Check::Project(check)] };

pub static INVALID_MANIFEST: Rule = Rule {
    name: "invalid-manifest",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A manifest or the cluster status file is missing, is not YAML, or has a value of the wrong type. \
        Until it is fixed, no object that it might contain is reported as missing.",
};

pub static SKIPPED_TEMPLATE: Rule = Rule {
    name: "skipped-template",
    level: Severity::Note,
    prow: Prow::Passes,
    explanation: "A file among the manifests is a Helm or Jinja template, a value in it is a placeholder, or a \
        kustomize patch changes it in a way that plimsoll does not follow. It is skipped, and no object that it might \
        contain is reported as missing. To have it checked, list the rendered file.",
};

pub static UNUSABLE_NODE_FILE: Rule = Rule {
    name: "unusable-node-file",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A cluster's `containerd_config`, `edgecore_config` or `edgecore_db` is missing or cannot be \
        read, so its link of the RuntimeClass chain is not checked. A store that is locked or damaged is only a \
        warning: take a fresh copy with `sqlite3 edgecore.db '.backup copy.db'`.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    for fault in &cx.infrastructure.faults {
        out.add_fault(if fault.kind == FaultKind::Unrendered { &SKIPPED_TEMPLATE } else { &INVALID_MANIFEST }, fault);
    }
    for cluster in cx.infrastructure.clusters.values() {
        check_node_file(cluster.containerd.as_ref(), out);
        check_node_file(cluster.edge_config.as_ref(), out);
        check_node_file(cluster.edge_store.as_ref(), out);
    }
}

fn check_node_file<T>(file: Option<&NodeFile<T>>, out: &mut Findings) {
    let Some(NodeFile { name, content: Err(why), .. }) = file else { return };
    let finding = out.add(&UNUSABLE_NODE_FILE, &why.span, format!("cannot use `{name}`: {}", why.message));
    if why.kind == FaultKind::BadCopy {
        finding
            .severity(Severity::Warning)
            .help("take a fresh copy on the node: `sqlite3 edgecore.db '.backup copy.db'`");
    }
}
