//! How a baseline names a finding. Users store this, so what a finding gives here must not change.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::finding::{Finding, JobSubject, Severity};
use crate::base::sorting::Sort;
use crate::base::source::Span;
use crate::lint::engine::attribution::JobIndex;
use crate::project::load::{InputFile, Role};
use crate::project::model::is_unset;
use crate::project::resolve::Project;
use crate::syntax::yaml::{self, Place};

const MAX_TEXT_CHARS: usize = 200;

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Entry {
    /// For a generated job, the generated file.
    pub file: String,
    #[serde(flatten)]
    pub identity: Identity,
    /// The level that the rule gives the finding, before the project's overrides.
    pub level: Severity,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Identity {
    /// The job's type, its repository if it has one, and its name.
    #[serde(default, skip_serializing_if = "is_unset")]
    job: Option<String>,
    rule: String,
    #[serde(default, skip_serializing_if = "is_unset")]
    policy: Option<String>,
    /// What is missing, or the repository or key concerned.
    #[serde(default, skip_serializing_if = "is_unset")]
    name: Option<String>,
    #[serde(default, skip_serializing_if = "is_unset")]
    cluster: Option<String>,
    /// The keys from the top of the job, or else of the file, with each list item under its name if it has one.
    path: String,
    /// The first line of what the finding points at. Empty in a file that holds a Secret.
    text: String,
}

impl Identity {
    /// For a job's finding about a name, such as a missing preset's: the job, and the rest without it.
    pub fn apart_from_job(&self) -> Option<(&str, Self)> {
        let job = self.job.as_deref().filter(|_| self.name.is_some() && self.policy.is_none())?;
        Some((job, Self { job: None, ..self.clone() }))
    }
}

pub struct Describer<'a> {
    jobs: JobIndex<'a>,
    documents: Documents,
    /// With the in-repo jobs of the repository itself.
    own_files: BTreeSet<&'a str>,
}

impl<'a> Describer<'a> {
    pub fn new(project: &'a Project) -> Self {
        let is_own =
            |file: &&InputFile| project.inputs.others.in_repo.is_none() && !project.foreign.contains_key(&file.name);
        let own_files = project.files_of(Role::InRepo).filter(is_own).map(|file| file.name.as_str()).collect();
        Self { jobs: JobIndex::new(project), documents: Documents::new(project), own_files }
    }

    /// With whether the entry names a job, a preset or an object, and so can follow it to another file.
    pub fn entry(&mut self, finding: &Finding) -> (Entry, bool) {
        let (span, subject) = (finding.span_for_prow(), finding.subject.clone());
        let start = self.jobs.holder(span).map_or_else(|| self.documents.around(span), |job| job.at.clone());
        let mut path = object_name(&start).unwrap_or_default();
        let mut is_named = subject.job.is_some() || !path.is_empty();
        for (key, at) in start.way_to(span) {
            let name = if key.is_some() { None } else { item_name(&at) };
            is_named |= name.is_some();
            path += &key.map_or_else(|| format!("[{}]", name.unwrap_or_default()), |key| format!(".{key}"));
        }
        let job = subject.job.map(|job| self.job(&job));
        let text = if span.source().is_confidential() { String::new() } else { first_line(span) };
        let (rule, policy, name, cluster) = (finding.rule.to_owned(), subject.policy, subject.name, subject.cluster);
        let identity = Identity { job, rule, policy, name, cluster, path, text };
        (Entry { file: span.path().to_owned(), identity, level: finding.own_severity }, is_named)
    }

    pub fn job(&self, job: &JobSubject) -> String {
        // The name of the project's own repository may come from git, and differ from clone to clone.
        let repo = if self.own_files.contains(job.heading.path()) { "" } else { &job.repo };
        [job.kind, repo, &job.name].join(" ").replacen("  ", " ", 1)
    }
}

/// `KIND/NAMESPACE/NAME` of a Kubernetes object.
fn object_name(at: &Place) -> Option<String> {
    let [kind, namespace, name] = ["kind", "metadata.namespace", "metadata.name"].map(|path| at.path(path));
    Some([kind.text()?, namespace.text().unwrap_or(""), name.text()?].join("/"))
}

/// A preset goes by its labels.
fn item_name(at: &Place) -> Option<String> {
    let labels = || {
        let labels = at.get("labels");
        let pairs = labels.entries().map(|(key, value)| format!("{key}={}", value.text().unwrap_or("")));
        Some(pairs.collect::<Vec<_>>().join(",")).filter(|joined| !joined.is_empty())
    };
    let written = || at.get("name").text().map(str::to_owned).or_else(labels);
    object_name(at).or_else(|| written().filter(|_| !at.source().is_confidential()))
}

pub fn first_line(span: &Span) -> String {
    span.text().lines().next().unwrap_or("").trim().trim_matches(['"', '\'']).chars().take(MAX_TEXT_CHARS).collect()
}

/// The YAML documents of each file. Those that the project has not kept are parsed when they are asked for.
pub struct Documents(BTreeMap<String, Vec<Place>>);

impl Documents {
    pub fn new(project: &Project) -> Self {
        let mut documents: BTreeMap<String, Vec<Place>> = BTreeMap::new();
        project.files.iter().for_each(|file| documents.entry(file.name.clone()).or_default().push(file.root.clone()));
        // A manifest may hold several of Prow's files.
        documents.values_mut().for_each(|roots| roots.sort_on(Place::extent));
        Self(documents)
    }

    /// The one in which `span` starts.
    pub fn around(&mut self, span: &Span) -> Place {
        let roots =
            self.0.entry(span.path().to_owned()).or_insert_with(|| yaml::parse_all(Arc::clone(span.source())).0);
        let begun = roots.partition_point(|root| root.extent().range().start <= span.range().start);
        roots[..begun].last().cloned().unwrap_or_default()
    }
}
