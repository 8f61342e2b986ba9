//! Files in the job folder that look like job files, and that Prow skips.

use crate::base::files::Gzip;
use crate::base::finding::Severity;
use crate::base::paths::{is_yaml, relative_path};
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::load::Role;

pub static FAMILY: Family = Family { rules: &[&UNLOADED_JOB_FILE], checks: &[Check::Project(unloaded_files)] };

static UNLOADED_JOB_FILE: Rule = Rule {
    name: "unloaded-job-file",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A file in the job folder holds jobs or presets, but its name does not end in `.yaml` or \
        `.yml`, so Prow skips it. Names that mark a file as disabled, such as `.disabled` or `.bak`, and \
        templates are left alone.",
};

const JOB_KEYS: [&str; 4] = ["presubmits", "postsubmits", "periodics", "presets"];

fn unloaded_files(cx: &Context<'_>, out: &mut Findings) {
    let keys = cx.files_of(Role::Jobs).filter_map(|file| file.wrapper.as_ref());
    for key in keys.filter(|wrapper| !is_yaml(wrapper.key.as_ref())) {
        let message = "Prow does not load this key from a mounted folder, because it does not end in `.yaml` or `.yml`";
        out.add(&UNLOADED_JOB_FILE, key.value.key_span(), message).help("rename it");
    }
    for path in &cx.unloaded_files {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let looks_meant = extension.is_empty()
            || extension == "json"
            || strsim::osa_distance(extension.trim(), "yaml") <= 1
            || strsim::osa_distance(&extension, "yml") <= 1;
        if !looks_meant || path.ends_with("OWNERS") {
            continue;
        }
        let Ok(source) = cx.tree.read_source(path, &relative_path(&cx.inputs.root, path), Gzip::Unpack) else {
            continue;
        };
        let Some(root) = crate::syntax::yaml::parse(source).root else { continue };
        if let Some(section) =
            JOB_KEYS.iter().map(|key| root.get(key)).find(|section| section.is_list() || section.is_map())
        {
            out.add(
                &UNLOADED_JOB_FILE,
                section.key_span(),
                "Prow does not load this file, because its name does not end in `.yaml` or `.yml`",
            )
            .help("rename it; or list it in a `.prowignore`, if that is intended");
        }
    }
}
