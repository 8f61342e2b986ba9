//! The owner references that decide when a BuildRun is deleted.

use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::objects::{Object, Objects, OwnerReference};
use crate::project::model::shipwright::BuildRun;

pub static FAMILY: Family = Family {
    rules: &[&INVALID_OWNER_REFERENCE, &DANGLING_OWNER_REFERENCE, &BUILD_OWNERSHIP_MISMATCH],
    checks: &[Check::Project(check)],
};

static INVALID_OWNER_REFERENCE: Rule = Rule {
    name: "invalid-owner-reference",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "An owner reference of a Build or a BuildRun is incomplete, so the API server refuses the \
        object; or its owner is in another namespace, so the garbage collector deletes the object at once. The \
        server assigns uids, so a manifest cannot name an owner in advance: set `spec.retention.atBuildDeletion` on \
        the Build, and Shipwright adds the reference.",
};

static DANGLING_OWNER_REFERENCE: Rule = Rule {
    name: "dangling-owner-reference",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A BuildRun's owner is a Build that is not among the manifests, or one that has another uid \
        there. The garbage collector deletes a BuildRun whose owners are gone.",
};

static BUILD_OWNERSHIP_MISMATCH: Rule = Rule {
    name: "build-ownership-mismatch",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A BuildRun's owner reference disagrees with its Build's deletion setting: it has one although the \
        Build keeps its runs, or, in exported objects, has none although the Build deletes them. Until Shipwright next \
        reconciles the Build, deleting it does the opposite of what the setting says.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    let objects = &cx.infrastructure.manifests;
    for owner in objects.builds.iter().flat_map(|build| &build.meta.owner_references) {
        check_complete(owner, out);
    }
    for run in objects.build_runs.iter() {
        let mut sound = true;
        for owner in &run.meta.owner_references {
            sound &= check_complete(owner, out) && check_owner_exists(objects, run, owner, out);
        }
        if sound {
            check_agreement(objects, run, out);
        }
    }
}

fn check_complete(owner: &OwnerReference, out: &mut Findings) -> bool {
    let fields =
        [("apiVersion", &owner.api_version), ("kind", &owner.kind), ("name", &owner.name), ("uid", &owner.uid)];
    let Some((field, _)) = fields.iter().find(|(_, value)| value.is_empty()) else { return true };
    out.add(
        &INVALID_OWNER_REFERENCE,
        &owner.at,
        format!("this owner reference has no `{field}`, so the API server refuses the object"),
    )
    .help(match owner.kind.as_str() {
        "Build" => "remove it, and set `spec.retention.atBuildDeletion: true` on the Build",
        _ => "complete it from the live owner, or remove it",
    });
    false
}

fn check_owner_exists(objects: &Objects, run: &Object<BuildRun>, owner: &OwnerReference, out: &mut Findings) -> bool {
    let mut same_name = objects.builds.find(&run.meta.namespace, &owner.name);
    if !owner.is_build() || same_name.clone().any(|build| build.is_named_by(owner)) {
        return true;
    }
    let name = &owner.name;
    if let Some(build) = objects.builds.named(name).find(|build| build.meta.uid == owner.uid) {
        out.add(
            &INVALID_OWNER_REFERENCE,
            owner.at.get("name"),
            format!("the owner `{name}` is in another namespace, so Kubernetes treats it as deleted"),
        )
        .label(build.at.path("metadata.namespace"), "the owner's namespace")
        .help("remove the reference, or the garbage collector deletes this BuildRun");
    } else if objects.builds.is_complete() {
        let message =
            format!("there is no Build `{name}` with this uid, so the garbage collector deletes this BuildRun");
        let finding = out.add(&DANGLING_OWNER_REFERENCE, owner.at.get("uid"), message);
        finding.help("remove the reference, or export the objects again");
        if let Some(build) = same_name.next() {
            finding.label(build.at.path("metadata.uid"), "the Build with that name has this uid");
        }
    }
    false
}

fn check_agreement(objects: &Objects, run: &Object<BuildRun>, out: &mut Findings) {
    let mut builds = objects.builds_of(run);
    let Some(build) =
        builds.next().filter(|first| builds.all(|copy| copy.deletes_its_runs() == first.deletes_its_runs()))
    else {
        return;
    };
    let name = build.name();
    let is_exported = !run.meta.uid.is_empty() && objects.builds_of(run).any(|build| !build.meta.uid.is_empty());
    let owner = run.meta.owner_references.iter().find(|owner| owner.is_build() && owner.name == name);
    let finding = match (owner, build.deletes_its_runs()) {
        (Some(owner), false) => out
            .add(
                &BUILD_OWNERSHIP_MISMATCH,
                &owner.at,
                format!("the Build `{name}` is set to keep its runs, but owns this one, so both would be deleted"),
            )
            .help("set `atBuildDeletion: true` on the Build, or remove the reference, as Shipwright will"),
        (None, true) if is_exported => out
            .add(
                &BUILD_OWNERSHIP_MISMATCH,
                &run.build_name_at,
                format!("the Build `{name}` is set to delete its runs, but does not own this one, so it would remain"),
            )
            .help("check that Shipwright's controller is running, and has registered the Build"),
        _ => return,
    };
    let setting = build.deletion_at();
    if setting.exists() {
        finding.label(setting, "the Build's setting")
    } else {
        finding.label(build.name_at(), "the Build")
    };
}
