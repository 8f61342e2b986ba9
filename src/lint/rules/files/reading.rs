//! Files that Prow cannot read, or reads differently from how they look.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::homes;
use super::unknown_fields::shape;
use crate::base::fault::{Fault, FaultKind};
use crate::base::finding::{Finding, Severity};
use crate::base::paths::relative_path;
use crate::base::source::Span;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::load::{InputFile, Role};
use crate::project::resolve::Project;

pub static FAMILY: Family = Family {
    rules: &[
        &UNREADABLE_FILE,
        &YAML_SYNTAX,
        &INVALID_VALUE,
        &DUPLICATE_KEY,
        &OVERRIDDEN_BY_MERGE,
        &IGNORED_DOCUMENT,
        &ALTERED_SCALAR,
        &DUPLICATE_FILE_NAME,
        &GZIPPED_CONFIG,
    ],
    checks: &[Check::File(faults), Check::Project(file_names), Check::File(gzipped_config)],
};

pub static UNREADABLE_FILE: Rule = Rule {
    name: "unreadable-file",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "An input is missing, cannot be opened, is too large, or is not text. Correct the path, or save the \
        file as UTF-8.",
};

pub static YAML_SYNTAX: Rule = Rule {
    name: "yaml-syntax",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A file is not YAML that Prow can parse. Nothing in it is checked until that is fixed.",
};

pub static INVALID_VALUE: Rule = Rule {
    name: "invalid-value",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A value does not have the type or the syntax that its field needs. Prow reads YAML 1.1, where a bare \
        `yes`, `on` or `1.20` is not a string: quote such values. A quoted value is never accepted as a number or a \
        boolean.",
};

pub static DUPLICATE_KEY: Rule = Rule {
    name: "duplicate-key",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A key appears twice in one mapping. Prow keeps one value and silently drops the other, even if that \
        is all of a repository's jobs. Merge the two.",
};

static OVERRIDDEN_BY_MERGE: Rule = Rule {
    name: "overridden-by-merge",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A key comes before a `<<` that also sets it. Prow applies keys and merges in order, so the merged \
        value wins, unlike in other YAML parsers. Put `<<` first.",
};

static IGNORED_DOCUMENT: Rule = Rule {
    name: "ignored-document",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A file has more than one YAML document. Prow reads only the first. Remove the `---`, or move the \
        rest to a file of its own.",
};

static ALTERED_SCALAR: Rule = Rule {
    name: "altered-scalar",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "An unquoted number or boolean in a string field reaches Prow as a different string: `1.20` as `1.2`, \
        `0755` as `493`, `yes` as `true`. Quote it.",
};

static DUPLICATE_FILE_NAME: Rule = Rule {
    name: "duplicate-file-name",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "Two job files have the same name, in different folders. The name is the file's key in the job \
        ConfigMap, so Prow needs it to be unique.",
};

static GZIPPED_CONFIG: Rule = Rule {
    name: "gzipped-config",
    level: Severity::Warning,
    prow: Prow::Warns("unknown-fields"),
    explanation: "The main configuration file is gzipped. Prow loads it, but checkconfig does not decompress it when \
        it looks for unknown fields, and warns. Store it as text, and let the config updater compress it.",
};

/// For an input of a command that is not part of the project.
pub fn unreadable(project: &Project, path: &Path, message: String) -> Finding {
    let span = Span::of_file(relative_path(&project.inputs.root, &std::path::absolute(path).unwrap_or_default()));
    Finding::new(UNREADABLE_FILE.name, UNREADABLE_FILE.level, span, message)
}

fn rule_for(kind: FaultKind) -> &'static Rule {
    match kind {
        FaultKind::Unreadable | FaultKind::BadCopy => &UNREADABLE_FILE,
        FaultKind::Syntax | FaultKind::Unrendered => &YAML_SYNTAX,
        FaultKind::Value => &INVALID_VALUE,
        FaultKind::DuplicateKey => &DUPLICATE_KEY,
        FaultKind::OverriddenByMerge => &OVERRIDDEN_BY_MERGE,
        FaultKind::IgnoredDocument => &IGNORED_DOCUMENT,
        FaultKind::Coerced => &ALTERED_SCALAR,
    }
}

fn faults(cx: &Context<'_>, file: &InputFile, out: &mut Findings) {
    if file.role == Role::SupplementalPlugins && !cx.merges_plugin_supplements() {
        return;
    }
    for fault in file.faults.iter().filter(|fault| file.role != Role::Settings || !fault.kind.drops_content()) {
        let named_at = (fault.kind == FaultKind::Unreadable).then(|| where_named(cx, file)).flatten();
        let mut fault = Fault { span: named_at.unwrap_or_else(|| fault.span.clone()), ..fault.clone() };
        // Quotes would turn a misplaced field into a harmless label, and so hide the mistake.
        if !fault.fixes.is_empty()
            && let Some(moved) = homes::out_of_free_map(shape(file.role), &file.root, &fault.span)
        {
            fault.fixes = [moved].into_iter().chain(fault.fixes).map(|fix| fix.certain_if(false)).collect();
        }
        out.add_fault(rule_for(fault.kind), &fault);
    }
}

/// The line of the project file that names a file which is not there.
fn where_named(cx: &Context<'_>, file: &InputFile) -> Option<Span> {
    let key = match file.role {
        Role::Config => "config",
        Role::Plugins => "plugins",
        Role::Jobs if cx.inputs.jobs.as_ref() == Some(&file.path) => "jobs",
        Role::SupplementalConfig | Role::SupplementalPlugins => "supplemental",
        Role::Settings | Role::Jobs | Role::InRepo | Role::Manifest => return None,
    };
    let at = cx.settings.at.get(key);
    (at.exists() && !cx.tree.exists(&file.path)).then(|| at.span())
}

fn file_names(cx: &Context<'_>, out: &mut Findings) {
    let start = |file: &InputFile| match file.root.exists() {
        true => Span::new(file.root.source(), file.root.source().line_range(1)),
        false => Span::of_file(&file.name),
    };
    let mut first_named = FxHashMap::default();
    // Where Prow gets a file under a key that is set elsewhere, its name does not count.
    let is_generated = cx.has_generated_job_map();
    for file in cx.files_of(Role::Jobs).filter(|file| !is_generated && !file.is_only_in_map && file.wrapper.is_none()) {
        let first: &InputFile = first_named.entry(file.path.file_name()).or_insert(file);
        if first.path != file.path {
            out.add(&DUPLICATE_FILE_NAME, start(file), format!("this job file has the same name as `{}`", first.name))
                .label(start(first), "the other file")
                .help("rename one: names must be unique across all job folders");
        }
    }
}

fn gzipped_config(cx: &Context<'_>, file: &InputFile, out: &mut Findings) {
    // `unknown-fields-all` replaces the search that stumbles over gzip.
    if file.role == Role::Config && file.is_gzipped() && !cx.options.warnings.has("unknown-fields-all") {
        out.add(&GZIPPED_CONFIG, Span::of_file(&file.name), "the config is gzipped, which checkconfig warns about")
            .help("store it as text, and set `gzip: true` in the config updater instead");
    }
}
