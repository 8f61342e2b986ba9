//! Paths as text. Nothing here looks at a file.

use std::path::{Component, Path, PathBuf};

pub fn is_yaml(path: &Path) -> bool {
    let name = path.as_os_str().as_encoded_bytes();
    name.ends_with(b".yaml") || name.ends_with(b".yml")
}

/// The way from one absolute path to another, with `/`. Links are not resolved.
pub fn relative_path(from: &Path, to: &Path) -> String {
    if let Some(below) = plainly_below(from, to) {
        return below.to_owned();
    }
    let (from, to) = (components(from), components(to));
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let ups = std::iter::repeat_n("..".into(), from.len() - shared);
    let components: Vec<_> =
        ups.chain(to[shared..].iter().map(|component| component.as_os_str().to_string_lossy())).collect();
    if components.is_empty() { ".".to_owned() } else { components.join("/") }
}

/// The way down from `folder`, if `path` was made by joining plain names onto it, as nearly every path is.
pub fn plainly_below<'a>(folder: &Path, path: &'a Path) -> Option<&'a str> {
    let way = path.to_str()?.strip_prefix(folder.to_str()?)?.strip_prefix('/')?;
    (cfg!(unix) && has_only_names(way)).then_some(way)
}

/// Whether a path is relative, and has no step that is empty, `.` or `..`.
pub fn has_only_names(path: &str) -> bool {
    path.as_bytes().split(|byte| *byte == b'/').all(|step| !matches!(step, b"" | b"." | b".."))
}

/// Without `.` and `..`.
pub fn normalized(path: &Path) -> PathBuf {
    components(path).into_iter().collect()
}

/// Whether `path` is `folder` or is below it.
pub fn is_within(path: &Path, folder: &Path) -> bool {
    components(path).starts_with(&components(folder))
}

fn components(path: &Path) -> Vec<Component<'_>> {
    let mut components = Vec::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(components.pop_if(|last| matches!(last, Component::Normal(_)))),
            _ => components.push(component),
        }
    }
    components
}

pub fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relative_paths_go_up_and_down() {
        let relative = |from, to| relative_path(Path::new(from), Path::new(to));
        assert_eq!(relative("/r", "/r/./jobs/a.yaml"), "jobs/a.yaml");
        assert_eq!(relative("/r/x", "/r/x/../jobs/a.yaml"), "../jobs/a.yaml");
        assert_eq!(relative("/r", "/r/"), ".");
    }
}
