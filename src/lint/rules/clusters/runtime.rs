//! Breaks on the way from a job's `runtimeClassName` to a handler of containerd.

use crate::analysis::cluster::runtime::{self, Availability, NodeAgent, content};
use crate::base::finding::{Finding, Severity};
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::Cluster;
use crate::project::resolve::Job;
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family {
    rules: &[
        &MISSING_RUNTIME_CLASS,
        &RUNTIME_CLASS_CONFLICT,
        &MISSING_RUNTIME_HANDLER,
        &CLASS_NOT_ON_EDGE_NODE,
        &UNPATCHED_EDGED,
        &STALE_EDGE_CLASS,
        &EDGE_EVENTS_OFF,
    ],
    checks: &[Check::Project(check)],
};

static MISSING_RUNTIME_CLASS: Rule = Rule {
    name: "missing-runtime-class",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A job names a RuntimeClass that its cluster does not have. The API server refuses the pod, and \
        the job ends in error. `runtimeClassName` takes the name of the class, not that of its handler.",
};

static RUNTIME_CLASS_CONFLICT: Rule = Rule {
    name: "runtime-class-conflict",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A job's `nodeSelector` and that of its RuntimeClass require different values for the same label. The \
        API server refuses the pod, and the job ends in error.",
};

static MISSING_RUNTIME_HANDLER: Rule = Rule {
    name: "missing-runtime-handler",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "containerd's config has no runtime that matches a RuntimeClass's `handler`, so no sandbox starts and \
        the pod stays Pending. It is a warning where that depends on the containerd version, or on an import that is \
        not in the project.",
};

static CLASS_NOT_ON_EDGE_NODE: Rule = Rule {
    name: "class-not-on-edge-node",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A job's RuntimeClass is not in the store of the cluster's KubeEdge node. The node reads only its \
        store, so the pod stays Pending. KubeEdge does not send RuntimeClasses by itself. `plimsoll runtime` shows the \
        whole chain.",
};

static UNPATCHED_EDGED: Rule = Rule {
    name: "unpatched-edged",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A job uses a RuntimeClass on a KubeEdge node. KubeEdge's own edged resolves no RuntimeClass, even \
        one in its store, so the pod does not start in that runtime. If your build is patched, set \
        `edged_resolves_runtime_classes: true` for the cluster in `plimsoll.yaml`.",
};

static STALE_EDGE_CLASS: Rule = Rule {
    name: "stale-edge-class",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "The store of a KubeEdge node has a RuntimeClass whose handler differs from the cluster's manifest. \
        The node uses its store, so the pod runs in the wrong runtime.",
};

static EDGE_EVENTS_OFF: Rule = Rule {
    name: "edge-events-off",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "Jobs use a RuntimeClass on a KubeEdge node whose `modules.edged.reportEvent` is not true. A \
        sandbox that fails to start then leaves no event in the cluster, and the pod seems to hang for no reason.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    for (alias, cluster) in &cx.infrastructure.clusters {
        let classes = runtime::classes_in_use(cx.analysis, alias);
        for (class, jobs) in &classes {
            check_class(&Usage { alias, cluster, class, jobs }, runtime::node_agent(cx, alias), out);
        }
        if let Some(config) =
            content(&cluster.edge_config).filter(|it| !classes.is_empty() && !runtime::reports_events(it))
        {
            out.add(
                &EDGE_EVENTS_OFF,
                &config.report_event,
                "`reportEvent` is not true, so a sandbox that fails to start leaves no event",
            )
            .help("set `modules.edged.reportEvent: true`");
        }
    }
}

struct Usage<'a> {
    alias: &'a str,
    cluster: &'a Cluster,
    class: &'a str,
    jobs: &'a [&'a Job],
}

impl Usage<'_> {
    fn places(&self) -> impl Iterator<Item = (&Job, Place)> {
        self.jobs.iter().map(|job| (*job, job.field_at("spec.runtimeClassName")))
    }

    fn report<'o, 'j>(
        &self,
        out: &'o mut Findings,
        rule: &Rule,
        places: impl Iterator<Item = (&'j Job, Place)>,
        message: String,
    ) -> &'o mut Finding {
        out.add_each(rule, self.class, places, message)
            .in_cluster(self.alias)
            .group(format!("{} {}", self.alias, self.class))
    }

    fn handler_at(&self) -> Option<Place> {
        Some(self.cluster.objects.runtime_classes.named(self.class).next()?.at.get("handler"))
    }
}

fn check_class(usage: &Usage, agent: NodeAgent, out: &mut Findings) {
    let Usage { alias, cluster, class, .. } = *usage;
    let defined = &cluster.objects.runtime_classes;
    if defined.lacks("", class) {
        let message = format!("the cluster `{alias}` has no RuntimeClass `{class}`, so the API server refuses the pod");
        let finding = usage.report(out, &MISSING_RUNTIME_CLASS, usage.places(), message);
        finding
            .help("correct the name, or add the class to the cluster's manifests")
            .suggest(class, defined.names_in(""));
        if let Some(meant) = defined.iter().find(|it| it.handler == class) {
            finding.help(format!("`{class}` is a handler; its class is `{}`", meant.name()));
        }
        return;
    }
    check_selectors(usage, out);
    if let Some(file) = &cluster.edge_store
        && file.content.as_ref().is_ok_and(|store| !store.classes.contains_key(class))
    {
        let message =
            format!("the edge node of `{alias}` has no RuntimeClass `{class}` in its store, so the pod stays Pending");
        usage
            .report(out, &CLASS_NOT_ON_EDGE_NODE, usage.places(), message)
            .label(&file.named_at, "the store")
            .help(format!("sync the class to the node; `plimsoll runtime {alias}` shows the whole chain"));
    } else if agent == NodeAgent::Edged {
        let message = format!("KubeEdge's own edged cannot resolve the RuntimeClass `{class}` in `{alias}`");
        usage.report(out, &UNPATCHED_EDGED, usage.places(), message).help(
            "if your edged is patched to do so, set `edged_resolves_runtime_classes: true` for the cluster in \
             plimsoll.yaml",
        );
    }
    check_handler(usage, out);
}

fn check_selectors(usage: &Usage, out: &mut Findings) {
    let Some(class) = usage.cluster.objects.runtime_classes.named(usage.class).next() else { return };
    for job in usage.jobs {
        for (key, own) in job.spec.iter().flat_map(|spec| spec.node_selector.iter().flatten()) {
            let Some(wanted) = class.node_selector.get(key).filter(|wanted| *wanted != own) else { continue };
            let message = format!(
                "the RuntimeClass `{}` selects `{key}={wanted}`, so the API server refuses a pod with `{own}`",
                usage.class
            );
            out.now_checking(job)
                .add(&RUNTIME_CLASS_CONFLICT, job.at.path("spec.nodeSelector").entry(key), message)
                .label(class.at.path("scheduling.nodeSelector").entry(key), "the class's selector")
                .help("remove this label: the class adds its own");
        }
    }
}

fn check_handler(usage: &Usage, out: &mut Findings) {
    let Usage { alias, cluster, class, .. } = *usage;
    let Some(handler) = runtime::handler(cluster, class) else { return };
    let outdated = runtime::manifest_handler(cluster, class).filter(|written| *written != handler);
    let places = || usage.places().map(|(job, at)| (job, usage.handler_at().unwrap_or(at)));
    let config = content(&cluster.containerd);
    let subject = format!("the handler `{handler}` of the RuntimeClass `{class}`");
    let finding = match config.map(|config| runtime::availability(config, handler)) {
        Some(Availability::Absent) => {
            let message = format!("containerd in `{alias}` is missing {subject}, so the pod stays Pending");
            let finding = usage.report(out, &MISSING_RUNTIME_HANDLER, places(), message);
            // A store that cannot be read may name another handler.
            if cluster.edge_store.as_ref().is_some_and(|store| store.content.is_err()) {
                finding.severity(Severity::Warning);
            }
            finding
        }
        Some(Availability::Doubtful(why)) => {
            let message = format!("containerd in `{alias}` may be missing {subject}: {why}");
            usage.report(out, &MISSING_RUNTIME_HANDLER, places(), message).severity(Severity::Warning)
        }
        _ if outdated.is_some() => usage.report(
            out,
            &STALE_EDGE_CLASS,
            places(),
            format!("the edge node of `{alias}` runs `{class}` with the handler `{handler}`"),
        ),
        _ => return,
    };
    if let Some(at) = usage.handler_at().and(usage.places().next().map(|(_, at)| at)) {
        finding.label(at, "used here");
    }
    match outdated {
        Some(written) => finding.help(format!(
            "the node's store says `{handler}` where the manifest says `{written}`: sync the class again"
        )),
        None => finding
            .help(format!("declare `containerd.runtimes.{handler}` under containerd's CRI plugin"))
            .suggest(handler, config.into_iter().flat_map(runtime::declared)),
    };
}
