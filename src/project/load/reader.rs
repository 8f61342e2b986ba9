//! Decoding one file, and the record of what was wrong with it.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use super::file::{Gzip, read_source};
use crate::base::fault::{Fault, FaultKind};
use crate::base::paths::relative_path;
use crate::base::source::Span;
use crate::syntax::yaml::{self, Coercion, Decoder, Place, UnknownField};

/// What a file is read as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Settings,
    Config,
    SupplementalConfig,
    Plugins,
    SupplementalPlugins,
    Jobs,
    InRepo,
}

pub struct InputFile {
    pub role: Role,
    pub path: PathBuf,
    /// The path as it is printed.
    pub name: String,
    /// Does not exist if the file could not be read or parsed.
    pub root: Place,
    pub gzipped: bool,
    pub faults: Vec<Fault>,
    pub unknown_fields: Vec<UnknownField>,
}

impl InputFile {
    /// Whether all that the file defines is known.
    pub fn is_whole(&self) -> bool {
        self.fatal_faults().next().is_none()
    }

    pub fn fatal_faults(&self) -> impl Iterator<Item = &Fault> {
        self.faults.iter().filter(|fault| is_fatal(fault.kind))
    }

    /// Stands for a file or folder that was named but cannot be read.
    pub fn unreadable(root: &Path, path: &Path, role: Role, cause: &str) -> Self {
        let mut file = Self::new(root, path, role);
        file.faults.push(Fault::unreadable(Span::of_file(&file.name), &file.name, cause));
        file
    }

    fn new(root: &Path, path: &Path, role: Role) -> Self {
        Self {
            role,
            path: path.to_owned(),
            name: relative_path(root, path),
            root: Place::default(),
            gzipped: false,
            faults: Vec::new(),
            unknown_fields: Vec::new(),
        }
    }
}

fn is_fatal(kind: FaultKind) -> bool {
    matches!(kind, FaultKind::Unreadable | FaultKind::Syntax | FaultKind::Value)
}

pub struct Reader {
    file: InputFile,
    decoder: Decoder,
}

impl Reader {
    pub fn open(root: &Path, path: &Path, role: Role) -> Self {
        let mut file = InputFile::new(root, path, role);
        let gzip = match role {
            Role::Config | Role::SupplementalConfig | Role::Jobs => Gzip::Unpack,
            Role::Settings | Role::Plugins | Role::SupplementalPlugins | Role::InRepo => Gzip::Refuse,
        };
        match read_source(path, &file.name, gzip) {
            Ok((source, gzipped)) => {
                let parsed = yaml::parse(source);
                file.root = parsed.root.unwrap_or_default();
                file.faults = parsed.faults;
                file.gzipped = gzipped;
            }
            Err(fault) => file.faults.push(fault),
        }
        Self { file, decoder: Decoder::default() }
    }

    pub fn root(&self) -> &Place {
        &self.file.root
    }

    pub fn decode_root<T: DeserializeOwned + Default>(&mut self, coercion: Coercion) -> T {
        if self.file.root.exists() { self.decoder.decode(&self.file.root, coercion) } else { T::default() }
    }

    /// The value, and whether it was decoded without a fault.
    pub fn decode<T: DeserializeOwned + Default>(&mut self, at: &Place, coercion: Coercion) -> (T, bool) {
        let known = self.decoder.faults.len();
        let value = self.decoder.decode(at, coercion);
        (value, !self.decoder.faults[known..].iter().any(|fault| is_fatal(fault.kind)))
    }

    /// A section that Prow parses once more on its own: with coercion, and with no search for unknown fields.
    pub fn decode_apart<T: DeserializeOwned + Default>(&mut self, at: &Place) -> T {
        let known = self.decoder.unknown.len();
        let value = self.decoder.decode(at, Coercion::On);
        self.decoder.unknown[known..].iter_mut().for_each(|field| field.unchecked_by_prow = true);
        value
    }

    pub fn is_exhausted(&self) -> bool {
        self.decoder.is_exhausted()
    }

    pub fn finish(mut self) -> InputFile {
        if self.is_exhausted() {
            self.file.faults = self.decoder.faults.pop().into_iter().collect();
            return self.file;
        }
        self.file.faults.append(&mut self.decoder.faults);
        self.file.unknown_fields = self.decoder.unknown;
        self.file
    }
}
