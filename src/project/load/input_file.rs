//! One file, loaded. What it holds depends only on its role and its bytes, so it can be kept while others change.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::definitions::Definitions;
use super::objects::Document;
use super::reader::Reader;
use super::{manifests, plugins};
use crate::base::fault::Fault;
use crate::base::files::{Gzip, decode};
use crate::base::source::{Source, Span};
use crate::project::model::{Config, ConfigFile, Plugins, Settings};
use crate::syntax::yaml::{Coercion, Place, UnknownField};

/// What a file is read as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Settings,
    Config,
    SupplementalConfig,
    Plugins,
    SupplementalPlugins,
    Jobs,
    InRepo,
    Manifest,
}

pub struct InputFile {
    pub role: Role,
    pub path: PathBuf,
    /// The path as it is printed.
    pub name: String,
    /// Absent if the file is not text.
    pub source: Option<Arc<Source>>,
    /// Does not exist if the file could not be read or parsed.
    pub root: Place,
    pub faults: Vec<Fault>,
    pub unknown_fields: Vec<UnknownField>,
    pub definitions: Definitions,
    pub content: Content,
    /// Whether Prow gets it in this role only because it is in a ConfigMap.
    pub is_only_in_map: bool,
}

/// What a file holds besides jobs and presets.
pub enum Content {
    Nothing,
    Settings(Arc<Settings>),
    Config { config: Arc<Config>, decorate_all_jobs: bool },
    Plugins(Arc<Plugins>),
    Objects(Vec<Document>),
}

impl InputFile {
    /// `repo` is the repository that an in-repo file belongs to.
    pub fn parse(role: Role, path: &Path, name: String, bytes: Vec<u8>, repo: &str) -> Self {
        let gzip = match role {
            Role::Config | Role::SupplementalConfig | Role::Jobs | Role::Manifest => Gzip::Unpack,
            Role::Settings | Role::Plugins | Role::SupplementalPlugins | Role::InRepo => Gzip::Refuse,
        };
        let source = match decode(&name, bytes, gzip) {
            Ok(source) => source,
            Err(fault) => return Self { faults: vec![fault], ..Self::empty(role, path, name) },
        };
        let mut file = Self { source: Some(Arc::clone(&source)), ..Self::empty(role, path, name) };
        if role == Role::Manifest {
            let (documents, fault) = manifests::parse(&source);
            return Self { content: Content::Objects(documents), faults: Vec::from_iter(fault), ..file };
        }
        let mut reader = Reader::new(source);
        match role {
            Role::Settings => file.content = Content::Settings(Arc::new(reader.decode_root(Coercion::On))),
            Role::Config => {
                let ConfigFile { jobs, config } = reader.decode_root(Coercion::Off);
                file.content = Content::Config { config: Arc::new(config), decorate_all_jobs: jobs.decorate_all_jobs };
                file.definitions = Definitions::of_job_file(&mut reader, jobs, Coercion::Off);
            }
            // Every string that may appear here comes from an embedded struct, where Prow does not coerce.
            Role::SupplementalConfig => {
                let config = Arc::new(reader.decode_root(Coercion::Off));
                file.content = Content::Config { config, decorate_all_jobs: false };
            }
            Role::Plugins | Role::SupplementalPlugins => {
                file.content = Content::Plugins(Arc::new(plugins::decode(&mut reader)));
            }
            Role::Jobs => {
                let jobs = reader.decode_root(Coercion::On);
                file.definitions = Definitions::of_job_file(&mut reader, jobs, Coercion::On);
            }
            Role::InRepo => file.definitions = Definitions::of_in_repo_file(&mut reader, repo),
            Role::Manifest => {}
        }
        (file.root, file.faults, file.unknown_fields) = reader.finish();
        file
    }

    /// Represents a file or folder that was named but cannot be read.
    pub fn unreadable(role: Role, path: &Path, name: String, cause: &str) -> Self {
        Self { faults: vec![Fault::unreadable(Span::of_file(&name), &name, cause)], ..Self::empty(role, path, name) }
    }

    fn empty(role: Role, path: &Path, name: String) -> Self {
        Self {
            role,
            path: path.to_owned(),
            name,
            source: None,
            root: Place::default(),
            faults: Vec::new(),
            unknown_fields: Vec::new(),
            definitions: Definitions::default(),
            content: Content::Nothing,
            is_only_in_map: false,
        }
    }

    /// Whether all that the file defines is known.
    pub fn is_whole(&self) -> bool {
        self.fatal_faults().next().is_none()
    }

    pub fn fatal_faults(&self) -> impl Iterator<Item = &Fault> {
        self.faults.iter().filter(|fault| fault.kind.is_fatal())
    }

    pub fn is_gzipped(&self) -> bool {
        self.source.as_ref().is_some_and(|source| source.is_gzipped())
    }
}
