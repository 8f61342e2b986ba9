//! Reading the kustomizations among the manifests, only to learn what the other files leave open.

use std::path::Path;
use std::sync::Arc;

use crate::base::paths::normalized;
use crate::project::load::InputFile;
use crate::project::model::components::{Overlays, Patch};
use crate::syntax::yaml::{self, Place};

pub fn read(files: &[&InputFile]) -> Overlays {
    let mut overlays = Overlays::default();
    for file in files.iter().filter(|file| file.path.file_stem().is_some_and(|stem| stem == "kustomization")) {
        let Some(root) = file.source.as_ref().and_then(|source| yaml::parse(Arc::clone(source)).root) else { continue };
        let items = |list: &str| root.get(list).items().collect::<Vec<_>>();
        overlays.exist = true;
        overlays.change_names |= root.get("namePrefix").has_value() || root.get("nameSuffix").has_value();
        overlays.change_namespaces |= root.get("namespace").has_value();
        overlays.generated_maps.extend(items("configMapGenerator").iter().map(|it| text(&it.get("name"))));
        overlays.images.extend(items("images"));
        let folder = file.path.parent().unwrap_or(&file.path);
        let entries = ["patches", "patchesJson6902", "patchesStrategicMerge"].into_iter().flat_map(items);
        overlays.patches.extend(entries.filter_map(|entry| unfollowed_patch(entry, folder, files)));
    }
    overlays
}

fn unfollowed_patch(at: Place, folder: &Path, files: &[&InputFile]) -> Option<Patch> {
    // The older form of an entry is a path, or else the patch itself.
    let written = [at.get("patch"), at.get("path"), at.clone()].iter().find_map(|it| it.text().map(str::to_owned))?;
    let is_inline = at.get("patch").exists() || written.contains('\n');
    let path = normalized(&folder.join(&written));
    let file = files.iter().find(|file| !is_inline && normalized(&file.path) == path);
    let content = if is_inline { Some(written.as_str()) } else { file.and_then(|it| Some(&*it.source.as_ref()?.text)) };
    let target = at.get("target");
    // A file with no target names its workload, and is merged with that.
    if (file.is_some() && !target.exists()) || content.is_some_and(|content| !may_matter(content)) {
        return None;
    }
    // A target's fields are regexes.
    let plain = |field: &str| Some(text(&target.get(field))).filter(|it| !it.contains(['*', '+', '|', '[', '(', '^']));
    Some(Patch { kind: plain("kind").unwrap_or_default(), name: plain("name").unwrap_or_default(), at })
}

fn may_matter(patch: &str) -> bool {
    ["args", "command", "volume", "image:", "/image", "$patch"].iter().any(|word| patch.contains(word))
}

fn text(at: &Place) -> String {
    at.text().unwrap_or_default().to_owned()
}
