//! Reading the files that the inputs name.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::folders::JobPath;
use super::input_file::Started;
use super::{InputFile, Inputs, Mode, Role, manifests, signs, wrapped};
use crate::base::fault::{Fault, FaultKind};
use crate::base::files::Files;
use crate::base::paths::{is_within, relative_path};
use crate::base::sorting::Sort;

#[derive(Clone, Copy)]
pub struct Loader<'a> {
    pub tree: &'a dyn Files,
    pub root: &'a Path,
    pub mode: Mode,
    /// That of the in-repo files.
    pub repo: &'a str,
    pub earlier: &'a FxHashMap<(Role, &'a Path), &'a Arc<InputFile>>,
}

impl Loader<'_> {
    /// All but the project's own job folder.
    pub fn shared_files(&self, inputs: &Inputs) -> Vec<Arc<InputFile>> {
        let mut files = inputs.config.as_ref().map(|path| self.main_file(path, Role::Config)).unwrap_or_default();
        // The config's manifest may hold the rest too, and is read once: it may be a pipe.
        let is_elsewhere = |path: &Option<PathBuf>| path.is_some() && *path != inputs.config;
        files.retain(|file| file.role != Role::Plugins || !is_elsewhere(&inputs.plugins));
        let mut jobs: Vec<_> = files.extract_if(.., |file| file.role == Role::Jobs).collect();
        files.extend(self.supplements(&inputs.supplemental_config, Role::SupplementalConfig));
        if let Some(path) = inputs.plugins.as_ref().filter(|_| files.iter().all(|file| file.role != Role::Plugins)) {
            let of_plugins = |file: &Arc<InputFile>| matches!(file.role, Role::Plugins | Role::SupplementalPlugins);
            files.extend(self.main_file(path, Role::Plugins).into_iter().filter(of_plugins));
        }
        files.extend(self.supplements(&inputs.supplemental_plugins, Role::SupplementalPlugins));
        if let Some((folder, Some(path))) = &inputs.central {
            jobs.extend(self.job_path(path, is_within(folder, path)).files);
        }
        // A manifest may have the supplements before their main file.
        files.sort_on(|file| file.role);
        files.into_iter().chain(jobs).collect()
    }

    pub fn own_jobs(&self, inputs: &Inputs) -> JobPath {
        let Some(path) =
            inputs.jobs.as_ref().filter(|path| self.mode == Mode::Checkconfig || inputs.config.as_ref() != Some(path))
        else {
            return Default::default();
        };
        let mut found = self.job_path(path, inputs.config.iter().chain([&inputs.top]).any(|it| is_within(it, path)));
        found.files.retain(|file| file.wrapper.is_none() || inputs.config.as_ref() != Some(&file.path));
        found
    }

    /// The config or the plugins. If that is a manifest, all of Prow's files in it.
    fn main_file(&self, path: &Path, role: Role) -> Vec<Arc<InputFile>> {
        if self.mode != Mode::Checkconfig && signs::is_of_chart(self.tree, path) {
            let cause = "it is part of a Helm chart. Render the chart with `helm template`, and name the result";
            return vec![self.unreadable(path, role, cause)];
        }
        let file = self.file(path, role);
        let Some(found) = self.keys_of(&file) else { return vec![file] };
        let kind = if role == Role::Config { "config" } else { "plugin config" };
        let refusal =
            match Vec::from_iter(found.iter().filter(|it| it.role == role).filter_map(|it| it.wrapper.as_ref()))[..] {
                [_] => return found,
                [] => Fault::new(
                    FaultKind::Unreadable,
                    file.root.get("kind"),
                    format!("these are Kubernetes objects, and none is a ConfigMap with Prow's {kind}"),
                ),
                [first, second, ..] => Fault::new(
                    FaultKind::Unreadable,
                    second.value.key_span(),
                    format!("this file has more than one Prow {kind}"),
                )
                .with_label(first.value.key_span(), "the first")
                .with_help("put those of each instance into a file of their own"),
            };
        vec![Arc::new(InputFile { faults: vec![refusal], ..InputFile::unreadable(role, path, self.name(path), "") })]
    }

    /// The job files in a manifest, or else the file itself.
    pub fn unwrapped(&self, file: Arc<InputFile>) -> Vec<Arc<InputFile>> {
        let mut jobs = self.keys_of(&file).unwrap_or_default();
        jobs.retain(|inner| inner.role == Role::Jobs);
        if jobs.is_empty() { vec![file] } else { jobs }
    }

    /// Nothing, unless the file is a manifest.
    fn keys_of(&self, file: &InputFile) -> Option<Vec<Arc<InputFile>>> {
        let source = file.source.as_ref().filter(|_| self.mode != Mode::Checkconfig && wrapped::is_manifest(file))?;
        let mut found: Vec<_> =
            wrapped::find(source).into_iter().map(|(role, key)| InputFile::wrapped(role, file, key)).collect();
        // Whatever follows a syntax error may be more of them.
        if let Some(fault) = manifests::parse(source).1 {
            found.push(InputFile {
                faults: vec![fault],
                ..InputFile::unreadable(Role::Jobs, &file.path, file.name.clone(), "")
            });
        }
        Some(found.into_iter().map(Arc::new).collect())
    }

    pub fn file(&self, path: &Path, role: Role) -> Arc<InputFile> {
        self.file_unless_inflated(path, role, self.tree.read(path)).unwrap_or_else(|started| Arc::new(started.finish()))
    }

    /// A file that aliases inflate is left for the caller to finish.
    pub(super) fn file_unless_inflated(
        &self,
        path: &Path,
        role: Role,
        read: io::Result<Vec<u8>>,
    ) -> Result<Arc<InputFile>, Box<Started>> {
        let bytes = match read {
            Ok(bytes) => bytes,
            Err(error) => return Ok(self.unreadable(path, role, &error.to_string())),
        };
        let is_unchanged = |file: &InputFile| {
            file.repo == self.repo && file.source.as_ref().is_some_and(|source| source.bytes() == bytes)
        };
        if let Some(file) = self.earlier.get(&(role, path)).filter(|file| is_unchanged(file)) {
            return Ok(Arc::clone(file));
        }
        let started = InputFile::start(role, path, self.name(path), bytes, self.repo);
        if started.alias_excess() == 0 { Ok(Arc::new(started.finish())) } else { Err(Box::new(started)) }
    }

    pub fn unreadable(&self, path: &Path, role: Role, cause: &str) -> Arc<InputFile> {
        Arc::new(InputFile::unreadable(role, path, self.name(path), cause))
    }

    /// The path as it is printed.
    pub fn name(&self, path: &Path) -> String {
        relative_path(self.root, path)
    }
}
