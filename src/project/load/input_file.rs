//! One file, loaded. What it holds depends only on its role and its bytes, so it can be kept while others change.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::definitions::Definitions;
use super::objects::Document;
use super::reader::Reader;
use super::wrapped::Wrapper;
use super::{manifests, plugins};
use crate::base::fault::Fault;
use crate::base::files::{Gzip, decode};
use crate::base::source::{Source, Span};
use crate::project::model::{Config, ConfigFile, Plugins, Settings};
use crate::syntax::yaml::{self, Coercion, Parsed, Place, UnknownField};

/// What a file is read as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
    /// The repository of an in-repo file.
    pub repo: String,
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
    /// The ConfigMap that it is a key of, if it is not a file of its own.
    pub wrapper: Option<Wrapper>,
}

/// What a file holds besides jobs and presets.
pub enum Content {
    Nothing,
    Settings(Arc<Settings>),
    Config { config: Arc<Config>, decorate_all_jobs: bool },
    Plugins(Arc<Plugins>),
    Objects(Vec<Document>),
}

/// A file that is parsed and not yet decoded, so its aliases have cost nothing.
pub(super) struct Started(InputFile, Option<Parsed>);

impl Started {
    pub fn alias_excess(&self) -> u64 {
        self.1.as_ref().and_then(|parsed| parsed.root.as_ref()).map_or(0, Place::alias_excess)
    }

    pub fn finish(self) -> InputFile {
        match self {
            Self(file, Some(parsed)) => file.decode(parsed),
            Self(file, None) => file,
        }
    }
}

impl InputFile {
    /// `repo` is the repository that an in-repo file belongs to.
    pub fn parse(role: Role, path: &Path, name: String, bytes: Vec<u8>, repo: &str) -> Self {
        Self::start(role, path, name, bytes, repo).finish()
    }

    pub(super) fn start(role: Role, path: &Path, name: String, bytes: Vec<u8>, repo: &str) -> Started {
        let gzip = match role {
            Role::Config | Role::SupplementalConfig | Role::Jobs | Role::Manifest => Gzip::Unpack,
            Role::Settings | Role::Plugins | Role::SupplementalPlugins | Role::InRepo => Gzip::Refuse,
        };
        let source = match decode(&name, bytes, gzip) {
            Ok(source) => source,
            Err(fault) => return Started(Self { faults: vec![fault], ..Self::empty(role, path, name) }, None),
        };
        let file = Self { source: Some(Arc::clone(&source)), repo: repo.to_owned(), ..Self::empty(role, path, name) };
        if role == Role::Manifest {
            let (documents, fault) = manifests::parse(&source);
            return Started(Self { content: Content::Objects(documents), faults: Vec::from_iter(fault), ..file }, None);
        }
        Started(file, Some(yaml::parse(source)))
    }

    /// A key of a ConfigMap in `outer`.
    pub fn wrapped(role: Role, outer: &Self, wrapper: Wrapper) -> Self {
        let file = match wrapper.binary() {
            // Its lines are in no file, so it goes by a name of its own.
            Some(bytes) => Self::parse(role, &outer.path, format!("{}#{}", outer.name, wrapper.key), bytes, ""),
            None => Self { source: outer.source.clone(), ..Self::empty(role, &outer.path, outer.name.clone()) }
                .decode(yaml::parse_embedded(&wrapper.value)),
        };
        Self { wrapper: Some(wrapper), ..file }
    }

    fn decode(self, parsed: Parsed) -> Self {
        let (role, mut file, mut reader) = (self.role, self, Reader::new(parsed));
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
            Role::InRepo => file.definitions = Definitions::of_in_repo_file(&mut reader, &file.repo),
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
            repo: String::new(),
            source: None,
            root: Place::default(),
            faults: Vec::new(),
            unknown_fields: Vec::new(),
            definitions: Definitions::default(),
            content: Content::Nothing,
            is_only_in_map: false,
            wrapper: None,
        }
    }

    /// One manifest may hold several inputs.
    pub fn holds(&self, span: &Span) -> bool {
        let text = self.wrapper.as_ref().filter(|wrapper| !wrapper.is_binary);
        span.path() == self.name && text.is_none_or(|wrapper| wrapper.value.extent().contains(&span.start()))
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
