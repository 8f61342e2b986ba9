//! The four checks of the RuntimeClass chain, in the order in which one depends on another.

use serde::Serialize;

use super::{Availability, NodeAgent, availability, content, handler, lacks_class, manifest_handler, reports_events};
use crate::base::words::quoted;
use crate::project::model::Cluster;
use crate::project::model::node_files::NodeFile;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Chain<'a> {
    pub cluster: &'a str,
    pub classes: Vec<&'a str>,
    pub checks: [Link; 4],
    /// The first check that fails, or `class` if the cluster itself lacks a class.
    pub root_cause: Option<&'static str>,
    pub remedy: Option<String>,
    /// What cannot be checked from the files.
    pub unproven: Vec<&'static str>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Link {
    pub name: &'static str,
    pub status: Verdict,
    pub detail: String,
    #[serde(skip)]
    remedy: &'static str,
}

/// From the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Skip,
    Pass,
    Warn,
    Fail,
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

type Outcome = (Verdict, String);

impl<'a> Chain<'a> {
    /// Without `classes`, looks at those in the edge store.
    pub fn new(alias: &'a str, cluster: &'a Cluster, agent: NodeAgent, mut classes: Vec<&'a str>) -> Self {
        if classes.is_empty() {
            classes
                .extend(content(&cluster.edge_store).iter().flat_map(|store| store.classes.keys()).map(String::as_str));
        }
        let link = |name, outcome: Result<Outcome, Outcome>, remedy| {
            let (Ok((status, detail)) | Err((status, detail))) = outcome;
            Link { name, status, detail, remedy }
        };
        let checks = [
            link(
                "transport",
                transport(cluster),
                "no RuntimeClass reaches the node, and KubeEdge does not send them by itself: sync them to the node",
            ),
            link(
                "bridge",
                bridge(cluster, agent, &classes),
                match agent {
                    NodeAgent::Edged => {
                        "run an edged that is patched to resolve RuntimeClasses from the node's store, \
                        and set `edged_resolves_runtime_classes: true` for the cluster"
                    }
                    _ => "edged reads only the node's store: sync the class to it",
                },
            ),
            link(
                "cri",
                cri(cluster, &classes),
                "declare the handler in containerd's config, or correct the class's `handler` and sync it",
            ),
            link("events", events(cluster), ""),
        ];
        let undefined = classes.iter().find(|class| lacks_class(cluster, class)).map(|class| {
            (
                "class",
                format!("the cluster has no RuntimeClass `{class}`, so the API server refuses the pod: define it"),
            )
        });
        let broken =
            || checks.iter().find(|link| link.status == Verdict::Fail).map(|link| (link.name, link.remedy.to_owned()));
        let (root_cause, remedy) = undefined.or_else(broken).unzip();
        Self { cluster: alias, classes, checks, root_cause, remedy, unproven: unproven(agent) }
    }
}

fn unproven(agent: NodeAgent) -> Vec<&'static str> {
    let patch = "that edged resolves a stored class: only the project file says that it is patched";
    let server = "that MetaServer is up and responding: only its table in the store is checked";
    let of_edge: &[&str] = match agent {
        NodeAgent::Kubelet => &[],
        NodeAgent::Edged => &[server],
        NodeAgent::PatchedEdged => &[patch, server],
    };
    let of_any = ["that the handler's program is installed", "that every node runs with these files as they are now"];
    [of_edge, &of_any].concat()
}

/// A check that cannot have its file ends there.
fn need<'a, T>(file: &'a Option<NodeFile<T>>, setting: &str) -> Result<(&'a str, &'a T), Outcome> {
    let file =
        file.as_ref().ok_or_else(|| (Verdict::Skip, format!("the cluster has no `{setting}` in the project file")))?;
    let content =
        file.content.as_ref().map_err(|why| (Verdict::Warn, format!("cannot use `{}`: {}", file.name, why.message)))?;
    Ok((&file.name, content))
}

fn transport(cluster: &Cluster) -> Result<Outcome, Outcome> {
    let (name, store) = need(&cluster.edge_store, "edgecore_db")?;
    if store.served.is_empty() {
        return Ok((Verdict::Fail, format!("`{name}` has no RuntimeClass for MetaServer to list")));
    }
    Ok((
        Verdict::Pass,
        format!("`{name}` has {} for MetaServer to list", quoted(store.served.iter().map(String::as_str))),
    ))
}

fn bridge(cluster: &Cluster, agent: NodeAgent, classes: &[&str]) -> Result<Outcome, Outcome> {
    let stored = stored(cluster, classes);
    if agent != NodeAgent::Edged || classes.is_empty() {
        return stored;
    }
    let gap = "KubeEdge's own edged resolves no RuntimeClass";
    Ok(match stored {
        Ok((Verdict::Fail, detail)) => (Verdict::Fail, format!("{detail}, and {gap}")),
        _ => (Verdict::Fail, format!("{gap}, even a stored one")),
    })
}

fn stored(cluster: &Cluster, classes: &[&str]) -> Result<Outcome, Outcome> {
    let (_, store) = need(&cluster.edge_store, "edgecore_db")?;
    let absent = quoted(classes.iter().copied().filter(|class| !store.classes.contains_key(*class)));
    Ok(match classes {
        [] => (Verdict::Skip, "there is no class to look up".to_owned()),
        _ if absent.is_empty() => {
            (Verdict::Pass, format!("the store has {} for edged to look up", quoted(classes.iter().copied())))
        }
        _ => (Verdict::Fail, format!("the store is missing {absent}")),
    })
}

fn cri(cluster: &Cluster, classes: &[&str]) -> Result<Outcome, Outcome> {
    let (name, config) = need(&cluster.containerd, "containerd_config")?;
    if cluster.edge_store.is_some() {
        need(&cluster.edge_store, "edgecore_db")
            .map_err(|(status, _)| (status, "the store, which names the handler, cannot be read".to_owned()))?;
    }
    let judge = |class: &&str| {
        let known = handler(cluster, class);
        let wanted = known.unwrap_or(class);
        let subject = match known {
            Some(handler) if manifest_handler(cluster, class).is_some_and(|written| written != handler) => {
                format!(
                    "the handler `{handler}` of `{class}` (according to the store, which differs from the manifest)"
                )
            }
            Some(handler) => format!("the handler `{handler}` of `{class}`"),
            None => format!("the handler `{class}` (assumed from the class's name)"),
        };
        match availability(config, wanted) {
            Availability::Present => (Verdict::Pass, format!("containerd has {subject}")),
            Availability::Doubtful(why) => (Verdict::Warn, format!("containerd may be missing {subject}: {why}")),
            Availability::Absent => {
                let is_guess = known.is_none() && cluster.edge_store.is_none();
                (if is_guess { Verdict::Warn } else { Verdict::Fail }, format!("`{name}` is missing {subject}"))
            }
        }
    };
    let outcomes: Vec<Outcome> = classes.iter().map(judge).collect();
    let Some(worst) = outcomes.iter().map(|(status, _)| *status).max() else {
        return Ok((Verdict::Pass, "no class needs a handler".to_owned()));
    };
    let details: Vec<String> =
        outcomes.into_iter().filter(|(status, _)| *status == worst).map(|(_, detail)| detail).collect();
    Ok((worst, details.join("; ")))
}

fn events(cluster: &Cluster) -> Result<Outcome, Outcome> {
    let (name, config) = need(&cluster.edge_config, "edgecore_config")?;
    Ok(match reports_events(config) {
        true => (Verdict::Pass, format!("`{name}` sets `reportEvent`")),
        false => {
            (Verdict::Warn, format!("`reportEvent` is not true in `{name}`, so a sandbox that fails leaves no event"))
        }
    })
}
