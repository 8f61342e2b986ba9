//! Writes YAML that Go's parsers read back unchanged.

use serde::Serialize;

/// For a large type that is also printed as JSON, so that it is compiled for one format only.
pub fn to_string_via_json<T: Serialize>(value: &T) -> anyhow::Result<String> {
    let json = serde_json::to_vec(value)?;
    to_string(&serde_transcode::Transcoder::new(&mut serde_json::Deserializer::from_slice(&json)))
}

pub fn to_string<T: Serialize>(value: &T) -> anyhow::Result<String> {
    let options = serde_saphyr::ser_options! { folded_wrap_chars: usize::MAX };
    Ok(serde_saphyr::to_string_with_options(value, options)?)
}
