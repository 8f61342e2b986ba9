//! Whether Prow gets the files that were checked, and only those.

pub mod config_maps;
pub mod leaks;
pub mod mounted;
pub mod unloaded;

use crate::analysis::delivery::Plan;
use crate::base::source::Span;
use crate::lint::Context;

/// Whether a rule is about what `build` writes.
pub fn concerns_build(name: &str) -> bool {
    [&config_maps::FAMILY, &leaks::FAMILY, &mounted::FAMILY]
        .iter()
        .flat_map(|it| it.rules)
        .any(|rule| rule.name == name)
}

/// Nothing while the settings that decide it cannot be read.
fn known_plan<'a>(cx: &Context<'a>) -> Option<&'a Plan> {
    ((cx.knows_config() || cx.inputs.config.is_none()) && (cx.plugins.is_none() || cx.known_plugins().is_some()))
        .then(|| cx.analysis.plan())
}

fn start_of(cx: &Context<'_>, name: &str) -> Span {
    let file = cx.files.iter().find(|file| file.name == name && file.root.exists());
    file.map_or_else(
        || Span::of_file(name),
        |file| file.root.entries().next().map_or_else(|| file.root.span(), |(_, at)| at.key_span()),
    )
}
