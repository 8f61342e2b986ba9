//! What is known of the data when Prow executes a template.

use crate::project::model::JobKind;
use crate::project::resolve::{Job, repo};
use crate::syntax::go::template::{Data, Known};

pub const PROW_JOB: &str = "*ProwJob";

const UNFINISHED_STATES: [&str; 3] = ["scheduling", "triggered", "pending"];
const FINAL_STATES: [&str; 4] = ["success", "failure", "aborted", "error"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Run {
    /// On any value of this Go type.
    Any(&'static str),
    /// On the pull request that Tide merges.
    Merge { has_milestone: bool },
    /// On a ProwJob of this type. Without a shape, it is that of any job; without a state, in any state.
    Job { kind: Kind, shape: Option<Shape>, state: Option<&'static str> },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Of(JobKind),
    /// A presubmit on several pull requests at once.
    Batch,
}

impl Kind {
    pub fn all_of(job: &Job) -> impl Iterator<Item = Self> + use<> {
        std::iter::once(Self::Of(job.kind)).chain((job.kind == JobKind::Presubmit).then_some(Self::Batch))
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Of(kind) => kind.as_str(),
            Self::Batch => "batch",
        }
    }
}

/// The optional parts that a job's ProwJobs have. Thousands of jobs have a handful of shapes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Shape {
    extra_refs: usize,
    on_gerrit: bool,
    pod: bool,
    decoration: bool,
    reporter: bool,
}

impl Run {
    pub fn of(job: &Job, kind: Kind, state: Option<&str>) -> Self {
        let shape = Shape {
            extra_refs: job.extra_refs.len(),
            on_gerrit: repo::is_gerrit(&job.repo),
            pod: job.spec.is_some(),
            decoration: job.decoration.is_some(),
            reporter: job.reporter_config.is_some(),
        };
        let state = UNFINISHED_STATES.into_iter().chain(FINAL_STATES).find(|known| Some(*known) == state);
        Self::Job { kind, shape: Some(shape), state }
    }

    pub fn data(&self) -> Data {
        match *self {
            Self::Any(type_name) => Data::any(type_name),
            Self::Merge { has_milestone } => Data::any("CodeReviewCommon")
                .with(".Gerrit", Known::Zero)
                .with(".GitHub", Known::Set)
                .with(".GitHub.Milestone", Known::set_if(has_milestone)),
            Self::Job { kind, shape, state } => prow_job(kind, shape, state),
        }
    }

    /// Completes "`path` is nil".
    pub fn when(&self, path: &str) -> String {
        match *self {
            Self::Merge { .. } if path.ends_with("Milestone") => " for a pull request without one".into(),
            Self::Job { kind, .. } if path.starts_with(".Spec.Refs") => format!(" in a {}", kind.as_str()),
            Self::Job { state: Some(state), .. } if path.starts_with(".Status") => format!(" while a job is {state}"),
            Self::Job { shape: Some(_), .. } => " for a job that uses this template".into(),
            _ => String::new(),
        }
    }
}

fn prow_job(kind: Kind, shape: Option<Shape>, state: Option<&str>) -> Data {
    let pulls = match kind {
        Kind::Of(JobKind::Presubmit) => Known::Length(1),
        Kind::Batch => Known::Set,
        // On Gerrit a postsubmit gets the change that was merged.
        Kind::Of(_) if shape.is_some_and(|shape| shape.on_gerrit) => Known::Nothing,
        Kind::Of(_) => Known::Zero,
    };
    let always_set = [
        ".Name",
        ".Spec.Job",
        ".Spec.Agent",
        ".Spec.Cluster",
        ".Spec.Refs.Org",
        ".Spec.Refs.Repo",
        ".Spec.Refs.BaseRef",
    ];
    let mut data = always_set
        .into_iter()
        .fold(Data::any(PROW_JOB), |data, path| data.with(path, Known::Set))
        .with(".Spec.Type", Known::text(kind.as_str()))
        .with(".Spec.Refs", Known::set_if(kind != Kind::Of(JobKind::Periodic)))
        .with(".Spec.Refs.Pulls", pulls);
    if let Some(shape) = shape {
        data = data
            .with(".Spec.ExtraRefs", Known::Length(shape.extra_refs))
            .with(".Spec.PodSpec", Known::set_if(shape.pod))
            .with(".Spec.DecorationConfig", Known::set_if(shape.decoration))
            .with(".Spec.ReporterConfig", Known::set_if(shape.reporter));
    }
    let Some(state) = state else { return data };
    let is_final = FINAL_STATES.contains(&state);
    data = data.with(".Status.State", Known::text(state)).with(".Status.CompletionTime", Known::set_if(is_final));
    if is_final { data.with(".Status.URL", Known::Set).with(".Status.BuildID", Known::Set) } else { data }
}
