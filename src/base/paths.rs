//! Paths as text. Nothing here looks at a file.

use std::path::{Component, Path, PathBuf};

pub fn is_yaml(path: &Path) -> bool {
    let name = path.as_os_str().as_encoded_bytes();
    name.ends_with(b".yaml") || name.ends_with(b".yml")
}

/// The way from one absolute path to another, with `/`. Links are not resolved.
pub fn relative_path(from: &Path, to: &Path) -> String {
    let (from, to) = (steps(from), steps(to));
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let ups = std::iter::repeat_n("..".into(), from.len() - shared);
    let steps: Vec<_> = ups.chain(to[shared..].iter().map(|step| step.as_os_str().to_string_lossy())).collect();
    if steps.is_empty() { ".".to_owned() } else { steps.join("/") }
}

/// Without `.` and `..`.
pub fn normalized(path: &Path) -> PathBuf {
    steps(path).into_iter().collect()
}

/// Whether `path` is `folder` or lies below it.
pub fn is_within(path: &Path, folder: &Path) -> bool {
    steps(path).starts_with(&steps(folder))
}

fn steps(path: &Path) -> Vec<Component<'_>> {
    let mut steps = Vec::new();
    for step in path.components() {
        match step {
            Component::CurDir => {}
            Component::ParentDir => drop(steps.pop_if(|last| matches!(last, Component::Normal(_)))),
            _ => steps.push(step),
        }
    }
    steps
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
