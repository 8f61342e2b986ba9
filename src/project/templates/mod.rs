//! Job templates: expanding them into plain Prow YAML, and tracing that YAML back to them.
//!
//! The format is described in `book/src/job-templates.md`. Users keep their templates, so what a template expands to
//! must never change.

mod expand;
mod expression;
mod files;
mod fill;
mod helpers;
mod layers;
mod matrix;
mod node;
#[cfg(test)]
mod outline;
mod output;
mod spread;
mod syntax;
mod trace;

use std::collections::BTreeMap;
use std::sync::Arc;

#[cfg(test)]
pub use outline::TemplateFile;
pub use output::Change;

use crate::base::fault::{Fault, FaultKind};
use crate::base::sorting::Sort;
use crate::base::source::{Source, Span};
use crate::project::load::Role;
use crate::project::resolve::Project;
use fill::Filler;
use output::Output;

/// Cells of a template's matrix, times those of a job's own.
const MAX_CELLS: usize = 10_000;
/// Roughly the memory that filling all templates may take.
const MAX_EXPANDED_BYTES: usize = 256 << 20;
/// Lists and maps within each other in one variable.
const MAX_VALUE_DEPTH: usize = 32;
/// The `{{…}}` of one string.
const MAX_EXPRESSIONS: usize = 1000;
/// Blocks and `else`s in one string, and brackets in one expression.
const MAX_NESTING: usize = 50;
/// Files that one template extends, directly or not.
const MAX_EXTENDED_FILES: usize = 32;

type Result<T> = std::result::Result<T, Fault>;

fn fault(at: impl Into<Span>, message: impl Into<String>) -> Fault {
    Fault::new(FaultKind::Value, at, message)
}

fn fault_with_help(at: impl Into<Span>, message: impl Into<String>, help: impl Into<String>) -> Fault {
    fault(at, message).with_help(help)
}

/// A name that is not one of the `known`, which are called `plural`.
fn unknown(at: impl Into<Span>, message: String, name: &str, plural: &str, known: &[&str]) -> Fault {
    let help = if known.is_empty() {
        format!("there are no {plural}")
    } else {
        format!("the {plural} are {}", known.join(", "))
    };
    fault_with_help(at, message, help).with_suggestion(name, known.iter().copied())
}

/// What a project's templates expand to, and how the files differ from that.
#[derive(Default)]
pub struct Generation {
    /// In the templates, and files in the way of their output.
    pub faults: Vec<Fault>,
    /// The entries of `exclude` that remove no cell.
    pub unused_exclusions: Vec<Span>,
    /// The templates, and the files that they extend.
    pub sources: Vec<Arc<Source>>,
    /// By path from the project's root. A template with an error has none.
    outputs: BTreeMap<String, Output>,
    /// Generated files that no template makes any more.
    orphans: Vec<(String, Span)>,
}

impl Generation {
    pub fn of(project: &Project) -> Self {
        let mut generation = Self::default();
        if project.settings.templates.is_empty() || !project.files_of(Role::Settings).all(|file| file.is_whole()) {
            return generation;
        }
        let mut filler = Filler::default();
        for template in files::read_all(project, &mut generation.faults) {
            generation.sources.extend(template.lineage.iter().map(|root| Arc::clone(root.source())));
            let documents = expand::expand(&template, &mut filler, &mut generation.faults);
            for (path, document) in documents {
                if let Err(fault) = generation.add_output(project, path, document) {
                    generation.faults.push(fault);
                    break;
                }
            }
            if filler.is_exhausted() {
                break;
            }
        }
        generation.unused_exclusions.extend(filler.unused_exclusions());
        generation.faults.sort_with(|a, b| a.span.cmp(&b.span));
        generation.faults.dedup_by(|a, b| a.span == b.span);
        if !generation.has_errors() {
            generation.find_orphans(project);
        }
        generation
    }

    pub fn has_errors(&self) -> bool {
        !self.faults.is_empty()
    }

    pub fn file_count(&self) -> usize {
        self.outputs.len()
    }
}
