//! Bounds that keep any file from exhausting the stack, the memory or the clock.

/// Offsets are 32 bits wide, and a document's tables are a few times the size of its text.
pub const FILE_BYTES: usize = 256 << 20;

/// Levels of maps and lists, counted through aliases. Decoding recurses once for each.
pub const DEPTH: usize = 128;

/// Bytes of text that the aliases of one document may stand for. Prow counts only nodes.
pub const ALIASED_BYTES: u64 = 128 << 20;

/// Spellings in one file that only Prow's parser knows. Each costs another parse.
pub const RESPELLINGS: usize = 200;

/// Values in one decoding that their own type refuses. Each costs another pass.
pub const REFUSED_VALUES: usize = 100;
