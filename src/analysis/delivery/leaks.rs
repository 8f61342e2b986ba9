//! What must never be copied into a ConfigMap: a Secret, or a file that is not the repository's.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use memchr::memmem;

use crate::base::paths::is_within;
use crate::base::source::{Source, Span};
use crate::project::load::{Role, git_top_level};
use crate::project::resolve::Project;
use crate::syntax::yaml::{self, Place};

#[derive(Clone)]
pub enum Leak {
    /// Where its kind is written.
    Secret(Span),
    Outside,
}

/// The real paths within which files are the user's to publish.
pub struct Boundary(Vec<PathBuf>);

impl Boundary {
    pub fn of(project: &Project) -> Self {
        let (tree, inputs) = (&*project.tree, &project.inputs);
        let top = git_top_level(tree, &inputs.top).unwrap_or(&inputs.top);
        let folders = inputs.supplemental_config.folders.iter().chain(&inputs.supplemental_plugins.folders);
        let named = [&inputs.config, &inputs.plugins, &inputs.jobs].into_iter().flatten().chain(folders);
        // A flag is the choice of whoever runs plimsoll. A project file or a link may come with a pull request.
        let from_flags = project.files_of(Role::Settings).next().is_none();
        let elsewhere = named.filter(|path| from_flags && !is_within(path, top)).map(PathBuf::as_path);
        Self(elsewhere.chain([top]).map(|path| tree.destination(path)).collect())
    }

    /// Git's own folder does not count: in CI it often holds a token.
    pub fn holds(&self, real: &Path) -> bool {
        // Both are resolved, so nearly always their text tells.
        let is_plainly_in = |folder: &Path| {
            let rest = real.to_str().zip(folder.to_str()).and_then(|(real, folder)| real.strip_prefix(folder));
            rest.is_some_and(|rest| rest.starts_with('/') && !rest.contains(".git"))
        };
        self.0.iter().any(|folder| {
            is_plainly_in(folder) || real.strip_prefix(folder).is_ok_and(|rest| rest.iter().all(|name| name != ".git"))
        })
    }
}

/// The first Secret in any document of a file. Marks the file, so that none of it is printed.
///
/// In one of Prow's own files, text that only looks like a Secret is a job's script.
pub fn find_secret(source: &Arc<Source>, is_prows: bool) -> Option<Span> {
    let text = source.mentions_secret().then_some(&source.text)?;
    let is_word = |&at: &usize| {
        let after = text[at + KIND.len()..].trim_start_matches("List");
        !text[..at].ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric)
    };
    let words: Vec<usize> = memmem::find_iter(text.as_bytes(), KIND).filter(is_word).collect();
    if words.is_empty() && (is_prows || !text.contains("secretGenerator")) {
        return None;
    }
    let is_prose_or_code = PROSE_AND_CODE.iter().any(|extension| source.path.ends_with(extension));
    let as_text = || words.iter().filter(|_| !is_prose_or_code).find(|at| is_written_out(source, **at, is_prows));
    let parsed = yaml::parse_all(Arc::clone(source)).0.iter().find_map(|root| secret_in(root, true));
    let found = parsed.or_else(|| as_text().map(|at| Span::new(source, *at..at + KIND.len())))?;
    source.mark_confidential();
    Some(found)
}

const KIND: &str = "Secret";
/// These may show or make a Secret without being one.
const PROSE_AND_CODE: [&str; 6] = [".md", ".html", ".sh", ".bash", ".py", ".go"];
/// How far from its kind a Secret's values are looked for.
const NEARBY_LINES: usize = 100;

/// Goes by the lines alone: a template does not parse, a lost `---` hides a kind, and a string may hold a manifest.
fn is_written_out(source: &Source, kind_at: usize, only_at_top: bool) -> bool {
    let number = source.position(kind_at).line;
    let before = &source.text[source.line_range(number).start..kind_at];
    let Some(start) = before.trim_end_matches([' ', '\t', ':', '"', '\'']).strip_suffix("kind") else { return false };
    let indent = start.trim_end_matches(['"', '\'']).len();
    let line = |number: usize| &source.text[source.line_range(number)];
    let depth = |line: &str| line.len() - line.trim_start_matches([' ', '-']).len();
    let is_within = |line: &&str| {
        !line.starts_with("---")
            && (depth(line) >= indent || line.trim().is_empty() || line.trim_start().starts_with('{'))
    };
    let above = (1..number).rev().take(NEARBY_LINES).map(line).take_while(is_within);
    let below = (number + 1..).take(NEARBY_LINES).map(line).take_while(is_within);
    let has_values = |line: &str| {
        depth(line) == indent
            && ["data", "stringData"].contains(&line[indent..].split(':').next().unwrap_or("").trim_matches('"'))
    };
    start.chars().all(|c| " -\"'".contains(c)) && (indent == 0 || !only_at_top) && above.chain(below).any(has_values)
}

/// Within another object, a kind without values only refers to a Secret.
fn secret_in(at: &Place, is_document: bool) -> Option<Span> {
    let has_values = || is_document || ["data", "stringData", "items"].iter().any(|key| at.get(key).exists());
    if matches!(at.get("kind").text(), Some("Secret" | "SecretList")) && has_values() {
        return Some(at.get("kind").span());
    }
    let literals = at.get("secretGenerator").items().map(|generator| generator.get("literals")).find(Place::exists);
    if let Some(literals) = literals {
        return Some(literals.key_span());
    }
    at.items().chain(at.entries().map(|(_, value)| value)).find_map(|inner| secret_in(&inner, false))
}
