//! What the kustomizations among the manifests may change before the objects are applied.

use super::Image;
use crate::syntax::yaml::Place;

/// Which kustomization takes in which file is not worked out: each counts for all.
#[derive(Default)]
pub struct Overlays {
    pub exist: bool,
    /// Some `namePrefix` or `nameSuffix` is set.
    pub change_names: bool,
    pub change_namespaces: bool,
    /// The names under `configMapGenerator`.
    pub generated_maps: Vec<String>,
    /// The items of `images`.
    pub images: Vec<Place>,
    /// Patches that may change arguments or volumes, and that are not among the workloads.
    pub patches: Vec<Patch>,
}

pub struct Patch {
    pub at: Place,
    /// Empty for any.
    pub kind: String,
    /// Empty for any.
    pub name: String,
}

impl Overlays {
    pub(super) fn patch_of(&self, kind: &str, name: &str) -> Option<Place> {
        let covers = |wanted: &str, actual: &str| wanted.is_empty() || wanted == actual;
        self.patches.iter().find(|it| covers(&it.kind, kind) && covers(&it.name, name)).map(|it| it.at.clone())
    }

    /// Each image that may run in place of the one that is written at `at`, and where its tag is set.
    pub(super) fn replacements<'a>(&'a self, at: &'a Place) -> Vec<(String, Place)> {
        let image = Image::parse(at.text().unwrap_or_default());
        let replace = |entry: &Place| {
            let (name, tag) = (entry.get("newName"), entry.get("newTag"));
            let kept = if entry.get("digest").exists() { "" } else { image.tag };
            let text = format!("{}:{}", name.text().unwrap_or(image.repository), tag.text().unwrap_or(kept));
            (text, if tag.exists() { tag } else { at.clone() })
        };
        let applies =
            |entry: &&Place| entry.get("name").text().is_some_and(|it| Image::parse(it).repository == image.repository);
        let found: Vec<_> = self.images.iter().filter(applies).map(replace).collect();
        if found.is_empty() { vec![(at.text().unwrap_or_default().to_owned(), at.clone())] } else { found }
    }
}
