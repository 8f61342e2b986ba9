//! JSON Schemas of the files that plimsoll reads and of what it prints.
//!
//! A test generates them from the Rust types. Compiling that code into the program would slow each install.

#[cfg(test)]
mod by_hand;
#[cfg(test)]
mod generate;
#[cfg(test)]
mod shapes;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Name {
    /// A job file
    Jobs,
    /// Prow's config.yaml
    Config,
    /// Prow's plugins.yaml
    Plugins,
    /// A repository's own .prow.yaml
    ProwYaml,
    /// plimsoll.yaml
    Plimsoll,
    /// A job template
    Template,
    /// A baseline
    Baseline,
    /// check --format json
    CheckOutput,
    /// A line of jobs --format jsonl
    JobsOutput,
    /// report --format json
    ReportOutput,
    /// capacity --format json
    CapacityOutput,
    /// tide --format json
    TideOutput,
    /// runtime --format json
    RuntimeOutput,
    /// diff --format json
    DiffOutput,
}

impl Name {
    pub fn text(self) -> &'static str {
        match self {
            Self::Jobs => include_str!("../../../schemas/jobs.json"),
            Self::Config => include_str!("../../../schemas/config.json"),
            Self::Plugins => include_str!("../../../schemas/plugins.json"),
            Self::ProwYaml => include_str!("../../../schemas/prow-yaml.json"),
            Self::Plimsoll => include_str!("../../../schemas/plimsoll.json"),
            Self::Template => include_str!("../../../schemas/template.json"),
            Self::Baseline => include_str!("../../../schemas/baseline.json"),
            Self::CheckOutput => include_str!("../../../schemas/check-output.json"),
            Self::JobsOutput => include_str!("../../../schemas/jobs-output.json"),
            Self::ReportOutput => include_str!("../../../schemas/report-output.json"),
            Self::CapacityOutput => include_str!("../../../schemas/capacity-output.json"),
            Self::TideOutput => include_str!("../../../schemas/tide-output.json"),
            Self::RuntimeOutput => include_str!("../../../schemas/runtime-output.json"),
            Self::DiffOutput => include_str!("../../../schemas/diff-output.json"),
        }
    }
}
