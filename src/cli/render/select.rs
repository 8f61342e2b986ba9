//! Which jobs to render, and placeholders for what the flags leave open.

use anyhow::{Result, bail};

use super::{Args, Object};
use crate::base::words::closest;
use crate::output::table;
use crate::project::resolve::repo::is_within;
use crate::project::resolve::{Job, Project};

pub fn all<'a>(project: &'a Project, args: &Args) -> Result<Vec<&'a Job>> {
    let has_object = |job: &Job| args.object == Object::Prowjob || job.runs_in_pod();
    let jobs: Vec<_> = project.jobs.iter().filter(|job| passes_filters(job, args) && has_object(job)).collect();
    if jobs.is_empty() {
        bail!("there is no job to render");
    }
    Ok(jobs)
}

pub fn one<'a>(project: &'a Project, name: &str, args: &Args) -> Result<&'a Job> {
    let named: Vec<&Job> = project.jobs.iter().filter(|job| job.name == name).collect();
    if named.is_empty() {
        match closest(name, project.jobs.iter().map(|job| job.name.as_str())) {
            Some(near) => bail!("no job is named `{name}`; did you mean `{near}`?"),
            None => bail!("no job is named `{name}`; `plimsoll jobs` lists them"),
        }
    }
    let mut left: Vec<&Job> = named.iter().copied().filter(|job| passes_filters(job, args)).collect();
    // A lone job is rendered for any branch, as mkpj does it.
    if let Some(branch) = args.run.base_ref.as_deref().filter(|_| left.len() > 1) {
        left.retain(|job| job.runs_on_branch(branch, &project.regexes));
    }
    match left[..] {
        [job] => Ok(job),
        [] => bail!("no job named `{name}` matches the flags; the candidates are:\n{}", candidates(&named)),
        _ => bail!("several jobs are named `{name}`; choose with --repo, --base-ref or --type:\n{}", candidates(&left)),
    }
}

fn passes_filters(job: &Job, args: &Args) -> bool {
    let is_in = |scope: &String| is_within(&job.home_repo(), scope);
    args.kind.is_none_or(|kind| kind == job.kind) && args.repo.as_ref().is_none_or(is_in)
}

fn candidates(jobs: &[&Job]) -> String {
    let rows = jobs.iter().map(|job| {
        let skipped = job.when.skip_branches.iter().map(|pattern| format!("not {pattern}"));
        let branches: Vec<_> = job.when.branches.iter().cloned().chain(skipped).collect();
        [job.kind.to_string(), job.home_repo().into_owned(), branches.join(", "), job.name_at().span().to_string()]
    });
    table(["TYPE", "REPO", "BRANCHES", "DEFINED AT"], rows)
}

/// The first branch that the job names plainly and runs on, else a usual default branch.
pub fn likely_branch(job: &Job, project: &Project) -> String {
    let named = job.when.branches.iter().map(|pattern| pattern.trim_matches(['^', '$']).replace("\\.", "."));
    let plain =
        named.filter(|name| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c)));
    let mut branches = plain.chain(["main", "master"].map(String::from));
    branches.find(|branch| job.runs_on_branch(branch, &project.regexes)).unwrap_or_else(|| "main".into())
}

/// Fit for an object's name and a label's value, the same on every run, and distinct for jobs of one name.
pub fn object_name(job: &Job) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' };
    let start: String = job.name.chars().map(plain).take(54).collect();
    format!("{}-{}", start.trim_matches('-'), fingerprint(job)).trim_start_matches('-').to_owned()
}

/// Of all that tells one job from another.
pub fn fingerprint(job: &Job) -> String {
    let (branches, skipped) = (job.when.branches.join("\n"), job.when.skip_branches.join("\n"));
    let mut sum = flate2::Crc::new();
    sum.update([job.kind.as_str(), &job.repo, &job.name, &branches, &skipped].join("\0").as_bytes());
    format!("{:08x}", sum.sum())
}
