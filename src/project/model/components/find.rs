//! Telling Prow's programs from the other containers of the manifests.

use super::arguments::{Arguments, flag_name};
use super::{Component, Image, Layer, Program, Version};
use crate::base::paths::base_name;
use crate::project::model::kustomize::merge_directive;
use crate::project::model::objects::{Object, Objects};
use crate::syntax::yaml::Place;

/// Flags that other projects' programs seldom have.
const TELLING_FLAGS: &[&str] = &[
    "config-path",
    "github-app-id",
    "github-endpoint",
    "github-token-path",
    "hmac-secret-file",
    "jenkins-bearer-token-file",
    "jenkins-token-file",
    "job-config-path",
    "plugin-config",
];

impl Objects {
    /// The containers that run one of Prow's programs. A workload that is given twice, or whose arguments are patched
    /// in two ways, is there twice.
    pub fn all_components(&self) -> Vec<Component<'_>> {
        let mut found = Vec::new();
        for workload in self.workloads.iter() {
            let copies = || {
                let namesakes = self.workloads.find(&workload.meta.namespace, &workload.meta.name);
                namesakes.filter(|other| other.at.get("kind").text() == workload.at.get("kind").text())
            };
            let patches: Vec<_> = match is_whole(workload) {
                true => copies().filter(|copy| !is_whole(copy)).collect(),
                false if copies().any(is_whole) => continue,
                false => Vec::new(),
            };
            if runs(workload, &patches) {
                for container in pod_of(workload).get("containers").items() {
                    let variants = variants(Layer { pod: pod_of(workload), container }, &patches);
                    found.extend(variants.into_iter().filter_map(|layers| self.component(workload, layers)));
                }
            }
        }
        found
    }

    /// The containers that run a program, such as `tide`. One that is given twice counts once, as last given.
    pub fn components(&self, program: &str) -> Vec<Component<'_>> {
        let mut found: Vec<Component<'_>> = Vec::new();
        for component in self.copies_of(program) {
            found.retain(|earlier| !earlier.is_copy_of(&component));
            found.push(component);
        }
        found
    }

    pub fn copies_of(&self, program: &str) -> impl Iterator<Item = Component<'_>> {
        self.all_components().into_iter().filter(move |it| it.program.name == program)
    }

    fn component<'a>(&self, workload: &'a Object<()>, layers: Vec<Layer>) -> Option<Component<'a>> {
        let field = |name: &str| layers.iter().map(|it| it.container.get(name)).find(Place::exists).unwrap_or_default();
        let (command, args, written_image) = (field("command"), field("args"), field("image"));
        let images = self.overlays.replacements(&written_image);
        let (image_text, image_at) = images.first()?;
        let image = Image::parse(image_text);
        let words: Vec<Place> = command.items().chain(args.items()).collect();

        let (first_word, container_name) = (command.item(0), field("name"));
        let names = [first_word.text().map(base_name), Some(image.name()), container_name.text()];
        let program = names.into_iter().flatten().find_map(Program::named)?;
        // A container's name alone is weak evidence, and so is a tag: many projects date theirs as Prow does.
        let is_named = names[..2].contains(&Some(program.name));
        let is_settled = images.iter().all(|(other, _)| other == image_text);
        let built = image.built().filter(|_| image.name() == program.name && is_settled);
        let is_prows = (is_named && image.mentions_prow())
            || program.name == "prow-controller-manager"
            || has_flags_of(program, &words, built.is_some());
        if !is_prows {
            return None;
        }

        let is_stock = is_settled && image.is_stock() && image.name() == program.name;
        let arguments = match own_words(&words, program, command.item(0).exists(), is_stock) {
            Some(own) => Arguments::parse(own.to_vec(), program, built),
            None => Arguments { hidden_by: words.first().cloned(), ..Arguments::default() },
        };
        let kind = workload.at.get("kind");
        let directive = layers.iter().find_map(|it| merge_directive(&it.pod));
        let at = layers.last()?.container.clone();
        Some(Component {
            workload,
            program,
            version: built.map(|built| Version { built, at: image_at.clone() }),
            is_stock,
            is_whole: is_whole(workload),
            is_final: !self.overlays.exist,
            patched_by: self.overlays.patch_of(kind.text().unwrap_or_default(), workload.name()).or(directive),
            arguments,
            arguments_at: [args, command].into_iter().find(Place::exists).unwrap_or_else(|| at.clone()),
            at,
            layers,
        })
    }
}

fn pod_of(workload: &Object<()>) -> Place {
    let of_cron_job = workload.at.path("spec.jobTemplate.spec.template.spec");
    if of_cron_job.exists() { of_cron_job } else { workload.at.path("spec.template.spec") }
}

/// Whether Kubernetes would take the manifest as it is. If not, it is a patch.
fn is_whole(workload: &Object<()>) -> bool {
    let (spec, containers) = (workload.at.get("spec"), pod_of(workload).get("containers"));
    let needs_no_selector = workload.at.get("apiVersion").text().is_some_and(|it| it.ends_with("v1beta1"));
    (spec.get("selector").exists() || spec.get("schedule").exists() || needs_no_selector)
        && containers.item(0).exists()
        && containers.items().all(|container| container.get("image").exists())
}

fn runs(workload: &Object<()>, patches: &[&Object<()>]) -> bool {
    let is_set_to = |path: &str, off: &str| {
        let patched: Vec<Place> = patches.iter().map(|it| it.at.path(path)).filter(Place::exists).collect();
        let values = if patched.is_empty() { vec![workload.at.path(path)] } else { patched };
        values.iter().all(|value| value.text() == Some(off))
    };
    !is_set_to("spec.replicas", "0") && !is_set_to("spec.suspend", "true")
}

/// A container under its patches, the uppermost first. Patches that each replace the arguments or the image belong to
/// different overlays.
fn variants(base: Layer, patches: &[&Object<()>]) -> Vec<Vec<Layer>> {
    let name = base.container.get("name");
    let layer = |patch: &&Object<()>| {
        let pod = pod_of(patch);
        let container = pod.get("containers").items().find(|it| it.get("name").text() == name.text());
        Layer { container: container.unwrap_or_default(), pod }
    };
    let layers: Vec<Layer> = patches.iter().map(layer).collect();
    let has = |layer: &Layer, field: &str| layer.container.get(field).exists();
    let mut contested = vec!["args", "image"];
    contested.retain(|field| layers.iter().filter(|it| has(it, field)).count() > 1);
    let is_rival = |layer: &Layer| contested.iter().any(|field| has(layer, field));
    let (rivals, mut shared): (Vec<_>, Vec<_>) = layers.iter().cloned().partition(is_rival);
    shared.push(base);
    if rivals.is_empty() {
        return vec![shared];
    }
    rivals.into_iter().map(|top| std::iter::once(top).chain(shared.iter().cloned()).collect()).collect()
}

fn has_flags_of(program: &Program, words: &[Place], is_dated: bool) -> bool {
    let names = words.iter().filter_map(Place::text).flat_map(str::split_whitespace).filter_map(flag_name);
    let (known, unknown): (Vec<_>, Vec<_>) = names.partition(|name| program.history(name).next().is_some());
    known.iter().any(|name| TELLING_FLAGS.contains(name)) && known.len() + usize::from(is_dated) > unknown.len().max(1)
}

/// The words that the program gets, if the manifest tells.
fn own_words<'a>(words: &'a [Place], program: &Program, has_command: bool, is_stock: bool) -> Option<&'a [Place]> {
    let first = words.first().and_then(Place::text).unwrap_or("-");
    // Another image may have no entry point, and take its command from `args`.
    let is_command = has_command || !(is_stock || first.starts_with('-') || first.contains(['=', '$']));
    if !is_command {
        return Some(words);
    }
    let is_program =
        |at: &Place| at.text().is_some_and(|text| !text.contains([' ', '=']) && base_name(text) == program.name);
    let start = words.iter().position(is_program)?;
    // These pass on what follows the program's name. A shell or a script may do anything.
    (start == 0 || ["env", "tini", "dumb-init"].contains(&base_name(first))).then(|| &words[start + 1..])
}
