//! YAML as Prow reads it: a tree with spans, and one serde `Deserializer` over that tree.
//! Nothing outside this module knows the parser.

mod aliases;
mod build;
mod de;
mod embedded;
mod emit;
mod entries;
mod events;
mod everyday;
mod limits;
mod locate;
mod nodes;
mod parse;
mod place;
mod quoting;
mod relocate;
mod respell;
mod scalar;
mod scan;
mod strict;
mod strings;
mod syntax;
mod tabs;
#[cfg(test)]
mod tests;
mod tree;

pub use de::{Coercion, Decoder, OwnDecoder, Step, UnknownField, forget_shared, shared};
pub use embedded::{embedded_comments, embedded_documents, parse_embedded};
pub use emit::{to_string, to_string_via_json};
pub use limits::PROJECT_ALIASED_NODES;
pub use parse::{Parsed, comments, parse, parse_all};
pub use place::Place;
