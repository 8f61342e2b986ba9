//! YAML as Prow reads it. Nothing outside this module knows the parser.
