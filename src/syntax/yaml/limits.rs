//! Bounds that keep any file from exhausting the stack, the memory or the clock.

/// Keys and values of one document, counted through aliases. Each takes ten times the bytes of the shortest text.
pub const NODES: u64 = 4_000_000;

/// Documents in one file of manifests.
pub const DOCUMENTS: usize = 100_000;

/// The structs that one file is decoded into, without what they box. `{}` may represent a volume, which takes 2 KB.
pub const DECODED_BYTES: usize = 256 << 20;

/// Levels of maps and lists, counted through aliases. Decoding recurses once for each.
pub const DEPTH: usize = 128;

/// Bytes of text that the aliases of one document may expand to. Prow counts only nodes.
pub const ALIASED_BYTES: u64 = 128 << 20;

/// Aliases may add this many times a document's written keys and values without counting against the next limit.
pub const FREE_ALIAS_FACTOR: u64 = 4;

/// Keys and values that aliases may add beyond that, in all the files of a folder.
pub const PROJECT_ALIASED_NODES: u64 = 8_000_000;

/// Spellings in one file that only Prow's parser knows.
pub const RESPELLINGS: usize = 200;

/// Values in one decoding that their own type refuses. Each costs another pass.
pub const REFUSED_VALUES: usize = 100;
