//! Fixes as a patch that `git apply` takes.

use similar::TextDiff;

use crate::lint::fixing::Fixed;
use crate::output::Paths;

pub fn unified(fixed: &Fixed, paths: &Paths) -> String {
    let of_file = fixed.files.values().map(|file| {
        let mark = if file.before.bytes().starts_with("\u{feff}".as_bytes()) { "\u{feff}" } else { "" };
        let [before, after] = [&file.before.text, &file.text].map(|text| format!("{mark}{text}"));
        let [old, new] = ["a", "b"].map(|side| header(&format!("{side}/{}", paths.show(&file.before.path))));
        TextDiff::from_lines(&before, &after).unified_diff().header(&old, &new).to_string()
    });
    of_file.collect()
}

/// A name with a line break must not start a line of the patch.
fn header(name: &str) -> String {
    if name.contains(|c: char| c.is_control() || c == '"') { format!("{name:?}") } else { name.to_owned() }
}
