//! `render --out`: a file for each job.

use std::path::Path;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::select::fingerprint;
use crate::base::mark::Writer;
use crate::base::sorting::CollectMap;
use crate::output::emit::OutFolder;
use crate::project::resolve::{Job, Project, repo};

/// Gives a line that says what it did.
pub fn write(out: &Path, project: &Project, jobs: &[&Job], texts: Vec<String>) -> Result<String> {
    let folder = OutFolder::new(Writer::Render, out, project, file_names(jobs).into_iter().zip(texts).collect_map())?;
    let changed = folder.update()?;
    let (written, removed) = (changed.outdated.len(), changed.obsolete.len());
    Ok(format!("{}: {written} written, {} unchanged, {removed} removed", out.display(), jobs.len() - written))
}

/// `TYPE/ORG/REPO/NAME.yaml`. Names that would meet, even where case does not count, get a fingerprint.
fn file_names(jobs: &[&Job]) -> Vec<String> {
    let stem = |job: &&Job| {
        let components = repo::without_scheme(&job.repo).split('/').filter(|component| !component.is_empty());
        let components: Vec<_> = components.chain([job.name.as_str()]).map(safe).collect();
        format!("{}s/{}", job.kind, components.join("/"))
    };
    let stems: Vec<String> = jobs.iter().map(stem).collect();
    let mut uses: FxHashMap<String, usize> = FxHashMap::default();
    stems.iter().for_each(|stem| *uses.entry(stem.to_lowercase()).or_default() += 1);
    let name = |(stem, job): (&String, &&Job)| match uses[&stem.to_lowercase()] {
        1 => format!("{stem}.yaml"),
        _ => format!("{stem}@{}.yaml", fingerprint(job)),
    };
    stems.iter().zip(jobs).map(name).collect()
}

/// One component of a path, which cannot lead out of its folder.
fn safe(component: &str) -> String {
    let only_dots = component.chars().all(|c| c == '.');
    component
        .chars()
        .map(|c| if !only_dots && (c.is_ascii_alphanumeric() || "-_.".contains(c)) { c } else { '_' })
        .collect()
}
