//! Which fields a path has in each kind of file.

use crate::lint::rules::files::unknown_fields::shape;
use crate::project::load::Role;
use crate::project::model::shape::{Layout, PERIODIC, PRESUBMIT, Shape, TEMPLATE_FILE, TESTGRID_FILE};
use crate::syntax::yaml::Step;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Input(Role),
    Template,
    TestGrid,
    /// One whose fields are not plimsoll's to explain, such as a manifest.
    Other,
}

static JOBS: [&Shape; 2] = [&PRESUBMIT, &PERIODIC];
/// The keys of a template below which names are the user's own.
const VARIABLES: [&str; 4] = ["matrix", "vars", "include", "exclude"];
/// The keys of a template's job that hold more fields of it.
const JOB_TYPES: [&str; 3] = ["presubmit", "postsubmit", "periodic"];

impl Kind {
    /// What may be at a path: more than one layout where a job's type is open.
    pub fn layouts(self, path: &[Step]) -> Vec<Layout<'static>> {
        let own = match self {
            Self::Input(role) => shape(role),
            Self::Template => &TEMPLATE_FILE,
            Self::TestGrid => &TESTGRID_FILE,
            Self::Other => return Vec::new(),
        };
        let mut found = Vec::from_iter(own.at(path));
        if self == Self::Template && starts_with(path, &["presets"]) {
            found.extend(shape(Role::Jobs).at(path));
        } else if self.has_parts_of_jobs(path) {
            let is_whole_job = starts_with(&path[path.len() - 1..], &JOB_TYPES);
            let endings = (1..path.len() + usize::from(is_whole_job)).map(|start| &path[start..]);
            let in_jobs = endings.map(|ending| Vec::from_iter(JOBS.iter().filter_map(|job| job.at(ending))));
            found.extend(in_jobs.into_iter().find(|layouts| !layouts.is_empty()).unwrap_or_default());
        }
        found
    }

    /// The layout of the last key of a path, if that is a field and not a name that the user chose.
    pub fn field(self, path: &[Step]) -> Option<Layout<'static>> {
        let (Step::Key(key), above) = path.split_last()? else { return None };
        let holders = self.layouts(above);
        let is_free = self.has_parts_of_jobs(above) && holders.iter().all(|it| it.json_type().is_none());
        let jobs = JOBS.iter().filter(|_| is_free).filter_map(|job| job.at(&[]));
        holders.into_iter().chain(jobs).find_map(|holder| holder.field(key))
    }

    /// Whether the file's schema leaves open what is there, as it does for a template's jobs and for anchors.
    /// The longest end of the path that is a path in a job then tells.
    fn has_parts_of_jobs(self, path: &[Step]) -> bool {
        let is_variable = (0..path.len()).any(|index| starts_with(&path[index..], &VARIABLES));
        starts_with(path, &["prow_ignored"]) || (self == Self::Template && !path.is_empty() && !is_variable)
    }

    /// Whether a path ends like a pattern such as `ssh_key_secrets.#`, which starts with a field. `*` is any key.
    pub fn path_ends(self, path: &[Step], pattern: &str) -> bool {
        let Some(start) = path.len().checked_sub(pattern.split('.').count()) else { return false };
        let fits = |(step, wanted): (&Step, &str)| match step {
            Step::Key(key) => wanted == "*" || key.eq_ignore_ascii_case(wanted),
            Step::Item => wanted == "#",
        };
        path[start..].iter().zip(pattern.split('.')).all(fits) && self.field(&path[..=start]).is_some()
    }
}

fn starts_with(path: &[Step], keys: &[&str]) -> bool {
    matches!(path.first(), Some(Step::Key(key)) if keys.contains(&key.as_str()))
}
