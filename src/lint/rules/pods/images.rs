//! Images that the kubelet cannot pull, because it cannot parse their names.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::containers;
use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::syntax::kube::image;
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family { rules: &[&INVALID_IMAGE], checks: &[Check::Project(check)] };

static INVALID_IMAGE: Rule = Rule {
    name: "invalid-image",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "The image of a container, or one of decoration's `utility_images`, is not a valid reference. The API \
        server accepts the pod, but it stays Pending with `InvalidImageName` until plank gives up on it. A reference \
        is `HOST/PATH:TAG` or `HOST/PATH@sha256:DIGEST`, with the path in lower case.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    let (mut problems, mut last_sound) = (FxHashMap::default(), None);
    for job in cx.all_jobs().filter(|job| job.runs_in_pod()) {
        let mut judge = |image, at: &dyn Fn() -> Option<Place>| {
            if let Some(problem) = problems.entry(image).or_insert_with(|| problem(image))
                && let Some(at) = at()
            {
                report(image, problem, at, out.now_checking(job));
            }
        };
        for (list, index, container) in containers(job) {
            let at = || Some(job.at.get("spec").get(list).item(index).get("image"));
            judge(container.image.as_deref().unwrap_or_default(), &at);
        }
        let Some(images) = job.decoration.as_ref().and_then(|config| config.utility_images.as_ref()) else { continue };
        if last_sound == Some(Arc::as_ptr(images)) {
            continue;
        }
        let cloner = job.clones_code().then_some(("clonerefs", &images.clonerefs));
        let others =
            [("initupload", &images.initupload), ("entrypoint", &images.entrypoint), ("sidecar", &images.sidecar)];
        for (utility, image) in cloner.into_iter().chain(others) {
            judge(image.as_str(), &|| job.decoration_at(&format!("utility_images.{utility}")));
        }
        if [&images.clonerefs, &images.initupload, &images.entrypoint, &images.sidecar]
            .iter()
            .all(|it| problems.get(it.as_str()) == Some(&None))
        {
            last_sound = Some(Arc::as_ptr(images));
        }
    }
}

/// An image that is empty or has whitespace around it is an `invalid-pod`.
fn problem(image: &str) -> Option<String> {
    image::check(image).err().filter(|_| !image.is_empty() && image.trim() == image)
}

fn report(image: &str, problem: &str, at: Place, out: &mut Findings) {
    let message = format!("this is not an image reference, so the pod stays Pending: {problem}");
    let finding = out.add(&INVALID_IMAGE, at, message);
    match image::corrected(image) {
        Some(meant) => finding.help(format!("write `{meant}`")).replace(image, &meant),
        None => finding.help("write it as `HOST/PATH:TAG` or `HOST/PATH@sha256:DIGEST`"),
    };
}
