//! checkconfig's requirement that a supplemental file is in the folder of its org or repository.

use std::path::Path;

use super::claims;
use crate::base::finding::Severity;
use crate::base::paths::relative_path;
use crate::base::source::Span;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::load::{InputFile, Role, Supplemental};

pub static FAMILY: Family =
    Family { rules: &[&MISPLACED_SUPPLEMENT, &UNWALKABLE_SUPPLEMENT_FOLDER], checks: &[Check::Project(check)] };

static MISPLACED_SUPPLEMENT: Rule = Rule {
    name: "misplaced-supplement",
    level: Severity::Warning,
    prow: Prow::Warns("validate-supplemental-prow-config-hierarchy"),
    explanation: "A supplemental file in a folder `ORG` or `ORG/REPO` configures something else or nothing, or the \
        file is nested deeper. The layout lets OWNERS files decide who may change what. A file at the top level may \
        configure anything.",
};

static UNWALKABLE_SUPPLEMENT_FOLDER: Rule = Rule {
    name: "unwalkable-supplement-folder",
    level: Severity::Warning,
    prow: Prow::Warns("validate-supplemental-prow-config-hierarchy"),
    explanation: "checkconfig cannot check the layout of a supplemental folder, and warns. The folder must exist, and \
        be named by a plain relative path, with no `.`, `..` or trailing slash.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    let inputs = [
        (&cx.inputs.supplemental_config, Role::SupplementalConfig),
        (&cx.inputs.supplemental_plugins, Role::SupplementalPlugins),
    ];
    for (input, role) in inputs {
        // Otherwise what cannot be read is an error already.
        let is_only_reader = role == Role::SupplementalPlugins && !cx.merges_plugin_supplements();
        spellings(cx, input, is_only_reader, out);
        for folder in &input.folders {
            cx.files_of(role).for_each(|file| place(file, folder, is_only_reader, out));
        }
    }
}

fn spellings(cx: &Context<'_>, input: &Supplemental, is_only_reader: bool, out: &mut Findings) {
    for (spelling, folder) in input.spellings.iter().zip(&input.folders) {
        let at = || Span::of_file(relative_path(&cx.inputs.root, folder));
        if spelling != "." && spelling.split('/').any(|step| matches!(step, "" | "." | "..")) {
            out.add(
                &UNWALKABLE_SUPPLEMENT_FOLDER,
                at(),
                "checkconfig cannot check the layout of this folder with the path as given",
            )
            .help("give a relative path from a parent folder, with no `./`, `..` or trailing slash");
        } else if is_only_reader && !cx.tree.exists(folder) {
            out.add(&UNWALKABLE_SUPPLEMENT_FOLDER, at(), format!("there is no folder `{spelling}`"));
        }
    }
}

fn place(file: &InputFile, folder: &Path, is_only_reader: bool, out: &mut Findings) {
    let Some(way) = file.path.strip_prefix(folder).ok().and_then(Path::parent) else { return };
    let steps: Vec<_> = way.iter().map(|step| step.to_string_lossy()).collect();
    let (home, whole_file) = (steps.join("/"), || Span::of_file(&file.name));
    if steps.is_empty() {
        return;
    }
    if steps.len() > 2 {
        out.add(&MISPLACED_SUPPLEMENT, whole_file(), format!("`{home}` is not an org or repository folder"))
            .help("move the file to `ORG` or `ORG/REPO` in the supplemental folder");
        return;
    }
    if !file.is_whole() {
        if let Some(fault) = file.faults.first().filter(|_| is_only_reader) {
            out.add(
                &MISPLACED_SUPPLEMENT,
                fault.span.clone(),
                format!("cannot tell what this file is for: {}", fault.message),
            );
        }
        return;
    }
    let claims = claims::of(file);
    if claims.is_empty() {
        out.add(&MISPLACED_SUPPLEMENT, whole_file(), format!("this file configures nothing for `{home}`"))
            .help("remove it");
    }
    let mut reported = Vec::new();
    for claim in claims.iter().filter(|claim| claim.scope.as_ref() != Some(&home)) {
        if reported.contains(&&claim.scope) {
            continue;
        }
        reported.push(&claim.scope);
        let (subject, help) = match &claim.scope {
            Some(scope) => (
                format!("`{scope}`"),
                format!("move it to a file in `{scope}`, or at the top of the supplemental folder"),
            ),
            None => (
                "every repository".to_owned(),
                "move it to the main file, or to one at the top of the supplemental folder".to_owned(),
            ),
        };
        out.add(
            &MISPLACED_SUPPLEMENT,
            claim.at.key_span(),
            format!("this is for {subject}, but is in the folder for `{home}`"),
        )
        .help(help);
    }
}
