//! `plimsoll runtime`

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::console::Console;
use super::locate::PathFlags;
use super::{Status, TextOrJson};
use crate::analysis::Analysis;
use crate::analysis::cluster::runtime::{Chain, classes_in_use, node_agent};
use crate::base::words::quoted;
use crate::output::{printable, table};

#[derive(clap::Args)]
pub struct Args {
    /// An alias under `clusters` in plimsoll.yaml
    cluster: String,
    /// A folder in the repository [default: .]
    dir: Option<PathBuf>,
    /// Trace this RuntimeClass (repeatable) [default: those that the cluster's jobs use]
    #[arg(long, value_name = "NAME")]
    class: Vec<String>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
}

pub fn run(args: &Args, console: &Console) -> Result<Status> {
    let Some(project) = PathFlags::default().open_loadable(args.dir.as_deref(), console)? else {
        return Ok(Status::Failed);
    };
    let clusters = &project.infrastructure.clusters;
    let Some(cluster) = clusters.get(&args.cluster) else {
        if clusters.is_empty() {
            bail!("no clusters are configured: add `{}` under `clusters` in plimsoll.yaml", args.cluster);
        }

        bail!("plimsoll.yaml has no cluster `{}`; it has {}", args.cluster, quoted(clusters.keys()));
    };
    let analysis = Analysis::new(&project);
    let classes = match args.class.as_slice() {
        [] => classes_in_use(&analysis, &args.cluster).into_keys().collect(),
        named => named.iter().map(String::as_str).collect(),
    };
    if !cluster.objects.runtime_classes.whole {
        console.say("warning: some manifests of this cluster cannot be read; `plimsoll check` shows which");
    }
    let chain = Chain::new(&args.cluster, cluster, node_agent(&project, &args.cluster), classes);
    match args.format {
        TextOrJson::Text => console.print(text(&chain))?,
        TextOrJson::Json => console.print_json(&chain)?,
    }
    Ok(Status::failed_if(chain.root_cause.is_some()))
}

fn text(chain: &Chain) -> String {
    let classes = if chain.classes.is_empty() { "none".to_owned() } else { chain.classes.join(", ") };
    let heading = format!("Cluster {}, RuntimeClasses: {classes}", chain.cluster);
    let rows = chain.checks.iter().map(|link| [link.name.to_owned(), link.status.to_string(), link.detail.clone()]);
    let conclusion = match (chain.root_cause, &chain.remedy) {
        (Some(link), Some(remedy)) => format!("Root cause: {link} ({remedy})"),
        _ => "The files show no broken link.".to_owned(),
    };
    let unproven: String = chain.unproven.iter().map(|claim| format!("- {claim}\n")).collect();
    let checks = table(["CHECK", "STATUS", "DETAIL"], rows);
    format!("{}\n\n{checks}\n{}\n\nFiles cannot prove:\n{unproven}", printable(&heading), printable(&conclusion))
}
