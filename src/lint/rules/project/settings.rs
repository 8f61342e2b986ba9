//! Mistakes in `plimsoll.yaml`.

use crate::base::fault::FaultKind;
use crate::base::finding::Severity;
use crate::base::sorted_map::SortedMap;
use crate::lint::engine::levels;
use crate::lint::rules::files::unknown_fields;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule, rules};
use crate::project::load::{Role, top_of};
use crate::project::model::Level;
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family { rules: &[&NO_CONFIG, &INVALID_PROJECT_SETTING], checks: &[Check::Project(check)] };

pub static NO_CONFIG: Rule = Rule {
    name: "no-config",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "`plimsoll.yaml` names neither Prow's config nor jobs, and the repository has no `.prow.yaml`. Set \
        `config` or `jobs`.",
};

pub static INVALID_PROJECT_SETTING: Rule = Rule {
    name: "invalid-project-setting",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "`plimsoll.yaml` has an unknown or repeated key or a second document, names an unknown rule, or \
        lowers the level of what Prow itself refuses. Such a setting has no effect, so a check that you expect may not \
        run.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    let Some(file) = cx.files_of(Role::Settings).next() else { return };
    let has_inputs = cx.inputs.config.is_some() || cx.inputs.jobs.is_some() || !cx.in_repos.is_empty();
    if let Some(problem) = &cx.central_problem {
        out.add(&INVALID_PROJECT_SETTING, cx.settings.at.get("central"), problem);
    } else if !has_inputs && file.is_whole() {
        out.add(&NO_CONFIG, file.root.get("config"), "the project has no Prow config and no jobs")
            .lacks(["config", "jobs"])
            .help("set `config` to the path of Prow's `config.yaml`, or `jobs` to the folder of job files");
    }
    for fault in file.faults.iter().filter(|fault| fault.kind.drops_content()) {
        let (message, help) = match fault.kind {
            FaultKind::IgnoredDocument => {
                ("only the first document of the project file is read", "merge the documents")
            }
            _ => ("the project file sets this twice, so one of the values is lost", "merge the two"),
        };
        out.add(&INVALID_PROJECT_SETTING, &fault.span, message).help(help).labels.clone_from(&fault.labels);
    }
    for field in &file.unknown_fields {
        out.add(
            &INVALID_PROJECT_SETTING,
            field.at.key_span(),
            format!("the project file has no key `{}` here", field.name),
        )
        .fix(unknown_fields::fixes(file.role, field))
        .help = unknown_fields::advice(file.role, field);
    }
    check_repository(cx, out);
    check_levels(&cx.settings.rules, &cx.settings.at, out);
    for (index, entry) in cx.settings.overrides.iter().enumerate() {
        let at = cx.settings.at.get("overrides").item(index);
        check_levels(&entry.rules, &at, out);
        if let Err(error) = levels::matcher(&entry.paths) {
            out.add(&INVALID_PROJECT_SETTING, at.get("paths"), error.to_string());
        } else if entry.paths.is_empty() {
            out.add(&INVALID_PROJECT_SETTING, at, "this override covers no files").lacks(["paths"]).help("add `paths`");
        }
    }
}

fn check_repository(cx: &Context<'_>, out: &mut Findings) {
    let settings = &cx.settings;
    if settings.root.as_ref().is_some_and(|root| top_of(&*cx.tree, &cx.inputs.root, root).is_none()) {
        out.add(
            &INVALID_PROJECT_SETTING,
            settings.at.get("root"),
            "this is not a folder of the repository that holds the project",
        )
        .help("write the way up to the repository's top, such as `..`");
    }
    if settings.checkouts.as_ref().is_some_and(|pattern| !pattern.contains("{repo}")) {
        out.add(&INVALID_PROJECT_SETTING, settings.at.get("checkouts"), "this pattern has no `{repo}`")
            .help("write it like `../src/{org}/{repo}`");
    }
    let is_name = |name: &str| name.split('/').count() == 2 && !name.split('/').any(str::is_empty);
    if let Some(name) = settings.repository.as_ref().filter(|name| !is_name(name)) {
        out.add(
            &INVALID_PROJECT_SETTING,
            settings.at.get("repository"),
            format!("`{name}` is not a repository's name"),
        )
        .help("write `org/repo`");
    }
}

fn check_levels(levels: &SortedMap<Level>, owner: &Place, out: &mut Findings) {
    for (name, level) in levels {
        let at = owner.get("rules").entry(name).key_span();
        match rules::find(name) {
            None => {
                out.add(&INVALID_PROJECT_SETTING, at, format!("there is no rule `{name}`"))
                    .suggest(name, rules::all().map(|rule| rule.name));
            }
            Some(rule) if rule.prow == Prow::Refuses && *level != Level::Error => {
                out.add(
                    &INVALID_PROJECT_SETTING,
                    at,
                    format!("`{name}` stays an error, because Prow refuses what it finds"),
                )
                .help("remove this line");
            }
            Some(_) => {}
        }
    }
}
