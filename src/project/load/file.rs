//! From a path to text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use flate2::read::MultiGzDecoder;

use crate::base::fault::{Fault, FaultKind};
use crate::base::source::{Source, Span};

/// The limit on a file's size, before and after gzip.
pub const MAX_FILE_BYTES: u64 = 32 << 20;

const GZIP_MAGIC: &[u8] = b"\x1f\x8b";

/// Prow unpacks some of its files, and not others.
#[derive(Clone, Copy, PartialEq)]
pub enum Gzip {
    Unpack,
    Refuse,
}

pub fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = path.metadata()?;
    // Opening a pipe waits for a writer, possibly for ever. One from the shell has a writer.
    let is_from_shell =
        || ["/dev/stdin", "/dev/null", "/dev/fd", "/proc/self/fd"].iter().any(|it| path.starts_with(it));
    if !metadata.is_file() && !metadata.is_dir() && !is_from_shell() {
        return Err(io::Error::other("it is a pipe or a device, not a file"));
    }
    read_limited(File::open(path)?, metadata.len())
}

fn read_limited(reader: impl Read, expected_size: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected_size.min(MAX_FILE_BYTES) as usize + 1);
    reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("it is larger than plimsoll's limit of {} MiB", MAX_FILE_BYTES >> 20)));
    }
    Ok(bytes)
}

/// The text of a file that is printed as `name`, and whether it was packed.
pub fn read_source(path: &Path, name: &str, gzip: Gzip) -> Result<(Arc<Source>, bool), Fault> {
    let refusal = |message: String| Fault::new(FaultKind::Unreadable, Span::of_file(name), message);
    let mut bytes = read_bytes(path).map_err(|error| Fault::unreadable(Span::of_file(name), name, error))?;
    let packed = bytes.starts_with(GZIP_MAGIC);
    if packed && gzip == Gzip::Refuse {
        let message = "this file is gzipped, but only `config.yaml` and job files may be".to_owned();
        return Err(refusal(message).with_help("store it unpacked"));
    }
    if packed {
        bytes = read_limited(MultiGzDecoder::new(bytes.as_slice()), 0)
            .map_err(|error| refusal(format!("cannot unpack `{name}`: {error}")))?;
    }
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(&bytes);
    let source = Source::new(name, text);
    if malformed {
        let at = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        let message = format!("this is not valid {}, so Prow cannot read the file", encoding.name());
        // Whatever the file holds, it was not understood, and may be a Secret.
        source.mark_confidential();
        let fault = Fault::new(FaultKind::Unreadable, Span::new(&source, at..at + 1), message);
        return Err(fault.with_help("save the file as UTF-8"));
    }
    // No text has a NUL, so a file with one was not understood either.
    if declares_secret(&source.text) || memchr::memchr(0, source.text.as_bytes()).is_some() {
        source.mark_confidential();
    }
    Ok((source, packed))
}

/// Goes by the text, since a Secret may lie in any folder, in a document that is not read, or after a syntax error.
fn declares_secret(text: &str) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), "ecret").any(|at| {
        let (before, after) = (&text[..at], &text[at + "ecret".len()..]);
        let key = before.strip_suffix('S').map(|it| it.trim_end_matches([' ', '\t', ':', '"', '\'']));
        let is_whole_kind = !after.trim_start_matches("List").starts_with(char::is_alphanumeric);
        // Kustomize's `secretGenerator` holds values too.
        (key.is_some_and(|key| key.ends_with("kind")) && is_whole_kind) || after.starts_with("Generator:")
    })
}
