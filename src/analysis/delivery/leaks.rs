//! What must never be copied into a ConfigMap: a Secret, or a file that is not the repository's.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use memchr::memmem;

use crate::base::fault::FaultKind;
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
        self.0.iter().any(|folder| real.strip_prefix(folder).is_ok_and(|rest| rest.iter().all(|name| name != ".git")))
    }
}

/// The first Secret in any document of a file. Marks the file, so that none of it is printed.
pub fn find_secret(source: &Arc<Source>) -> Option<Span> {
    let text = &source.text;
    let is_word = |&at: &usize| {
        let after = text[at + "Secret".len()..].trim_start_matches("List");
        !text[..at].ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric)
    };
    let words: Vec<usize> = memmem::find_iter(text.as_bytes(), "Secret").filter(is_word).collect();
    if words.is_empty() {
        return None;
    }
    let (roots, faults) = yaml::parse_all(Arc::clone(source));
    let is_broken = faults.iter().any(|fault| fault.kind == FaultKind::Syntax);
    // A template of a manifest does not parse, and a lost `---` hides a kind under the next.
    let is_meant_as_yaml = [".yaml", ".yml", ".json"].iter().any(|extension| source.path.contains(extension));
    let as_text = |&at: &usize| {
        let line = source.line_range(source.position(at).line);
        let before = text[line.start..at].trim_end_matches([' ', ':', '"', '\'']);
        let is_kind = before == "kind" || (is_broken && before.ends_with("kind"));
        (is_meant_as_yaml && is_kind).then(|| Span::new(source, at..at + "Secret".len()))
    };
    let found = roots.iter().find_map(|root| secret_in(root, true)).or_else(|| words.iter().find_map(as_text))?;
    source.mark_confidential();
    Some(found)
}

/// Within another object, a kind without values only refers to a Secret.
fn secret_in(at: &Place, is_document: bool) -> Option<Span> {
    let has_values = || is_document || ["data", "stringData", "items"].iter().any(|key| at.get(key).exists());
    if matches!(at.get("kind").text(), Some("Secret" | "SecretList")) && has_values() {
        return Some(at.get("kind").span());
    }
    at.items().chain(at.entries().map(|(_, value)| value)).find_map(|inner| secret_in(&inner, false))
}
