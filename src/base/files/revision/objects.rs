//! The contents of one repository's files.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::{Mutex, PoisonError};

use crate::base::git;

pub struct Objects {
    top_level: PathBuf,
    /// Started on demand, since most submodules are never read.
    reader: Mutex<Option<ObjectReader>>,
}

impl Objects {
    pub fn of(top_level: &Path) -> Self {
        Self { top_level: top_level.to_owned(), reader: Mutex::default() }
    }

    pub fn read(&self, id: &str, limit: u64) -> io::Result<Vec<u8>> {
        match &mut *self.reader.lock().unwrap_or_else(PoisonError::into_inner) {
            Some(reader) => reader.read(id, limit),
            none => none.insert(ObjectReader::start(&self.top_level)?).read(id, limit),
        }
    }
}

/// One `git cat-file`, which answers for every file.
struct ObjectReader {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl ObjectReader {
    fn start(top_level: &Path) -> io::Result<Self> {
        let mut command = git::command(top_level, &["cat-file", "--batch"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = command.spawn()?;
        let answers = BufReader::with_capacity(1 << 16, process.stdout.take().ok_or(ErrorKind::BrokenPipe)?);
        Ok(Self { process, answers })
    }

    fn read(&mut self, id: &str, limit: u64) -> io::Result<Vec<u8>> {
        self.process.stdin.as_mut().ok_or(ErrorKind::BrokenPipe)?.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let size: u64 =
            header.split_whitespace().nth(2).and_then(|size| size.parse().ok()).ok_or(ErrorKind::NotFound)?;
        let mut content = vec![0; size.min(limit) as usize];
        self.answers.read_exact(&mut content)?;
        // A line break follows the content.
        io::copy(&mut (&mut self.answers).take(size - content.len() as u64 + 1), &mut io::sink())?;
        Ok(content)
    }
}

impl Drop for ObjectReader {
    fn drop(&mut self) {
        // Waiting closes its input, on which it ends.
        let _ = self.process.wait();
    }
}
