//! From the bytes of a file to its text, and back.

use std::io::Read;
use std::sync::Arc;

use encoding_rs::Encoding;
use flate2::read::MultiGzDecoder;
use memchr::memmem;

use super::{MAX_FILE_BYTES, within_limit};
use crate::base::fault::{Fault, FaultKind};
use crate::base::source::{Source, Span};

/// Prow unpacks some of its files, and not others.
#[derive(Clone, Copy, PartialEq)]
pub enum Gzip {
    Unpack,
    Refuse,
}

/// The text of a file that is printed as `name`.
pub fn decode(name: &str, stored: Vec<u8>, gzip: Gzip) -> Result<Arc<Source>, Fault> {
    let refusal = |message: String| Fault::new(FaultKind::Unreadable, Span::of_file(name), message);
    let unpacked = match (stored.starts_with(Source::GZIP_MAGIC), gzip) {
        (false, _) => None,
        (true, Gzip::Unpack) => {
            Some(unpack(&stored).map_err(|error| refusal(format!("cannot decompress `{name}`: {error}")))?)
        }
        (true, Gzip::Refuse) => {
            let message = "this file is gzipped, but only `config.yaml` and job files may be".to_owned();
            return Err(refusal(message).with_help("store it uncompressed"));
        }
    };
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(unpacked.as_ref().unwrap_or(&stored));
    // Nearly every file is its own text, and needs no copy.
    let source = match std::ptr::eq(text.as_bytes(), &*stored) {
        true => Source::new(name, String::from_utf8(stored).expect("it was just decoded")),
        false => Source::stored_as(name, text.into_owned(), stored),
    };
    if malformed {
        let at = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        let message = format!("this is not valid {}, so Prow cannot read the file", encoding.name());
        // Whatever the file holds, it was not understood, and may be a Secret.
        source.mark_confidential();
        let fault = Fault::new(FaultKind::Unreadable, Span::new(&source, at..at + 1), message);
        return Err(fault.with_help("save the file as UTF-8"));
    }
    // No text has a NUL, so a file with one was not understood either.
    if (source.mentions_secret() && declares_secret(&source.text))
        || memchr::memchr(0, source.text.as_bytes()).is_some()
    {
        source.mark_confidential();
    }
    Ok(source)
}

/// New text for a file that is not gzipped, in the encoding that the file has.
pub fn encode_like(source: &Source, text: &str) -> Vec<u8> {
    let (encoding, mark) = Encoding::for_bom(source.bytes()).unwrap_or((encoding_rs::UTF_8, 0));
    let mut bytes = source.bytes()[..mark].to_vec();
    // encoding_rs has no encoder for UTF-16.
    match encoding.name() {
        "UTF-16LE" => bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
        "UTF-16BE" => bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
        _ => bytes.extend(text.as_bytes()),
    }
    bytes
}

fn unpack(packed: &[u8]) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    MultiGzDecoder::new(packed).take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    within_limit(bytes)
}

/// Looks at the text, since a Secret may be in any folder, in a document that is not read, or after a syntax error.
fn declares_secret(text: &str) -> bool {
    let is_kind = |at: usize| {
        let (key, after) = (text[..at].trim_end_matches([' ', '\t', ':', '"', '\'']), &text[at + "Secret".len()..]);
        key.ends_with("kind") && !after.trim_start_matches("List").starts_with(char::is_alphanumeric)
    };
    // Kustomize's `secretGenerator` holds values too.
    memmem::find_iter(text.as_bytes(), "Secret").any(is_kind)
        || memmem::find(text.as_bytes(), b"ecretGenerator:").is_some()
}
