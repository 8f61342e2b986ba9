//! Branch protection that is next to or below `unmanaged: true`.

use crate::analysis::merge::{Layers, Scope};
use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::Protection;

pub static FAMILY: Family = Family { rules: &[&UNMANAGED_WITH_SETTINGS], checks: &[Check::Project(check)] };

static UNMANAGED_WITH_SETTINGS: Rule = Rule {
    name: "unmanaged-with-settings",
    level: Severity::Warning,
    prow: Prow::Warns("validate-unmanaged-branchconfig-has-no-subconfig"),
    explanation: "Branch protection has settings next to or below `unmanaged: true`, where branchprotector does not \
        apply them. checkconfig accepts an org or a repository below it only if something one level further down sets \
        `unmanaged: false`.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    if !cx.knows_config() {
        return;
    }
    let all = Layers::every_protection(cx);
    for (index, (scope, policy)) in all.iter().enumerate().filter(|(_, (_, policy))| policy.unmanaged == Some(true)) {
        let depth = scope.names().len();
        let below = descendants(&all, index);
        if let Some(field) = first_setting(scope, policy).filter(|_| !below.iter().any(is_managed)) {
            out.add(
                &UNMANAGED_WITH_SETTINGS,
                scope.field(field).key_span(),
                "branchprotector does not apply settings next to `unmanaged: true`",
            )
            .label(scope.field("unmanaged"), "unmanaged")
            .help("remove the settings, or `unmanaged`");
        }
        for (index, child) in below.iter().enumerate().filter(|(_, (child, _))| child.names().len() == depth + 1) {
            // Only a branch can opt back in by itself.
            let mut next_level = descendants(below, index).iter().filter(|(scope, _)| scope.names().len() == depth + 2);
            if !(next_level.any(is_managed) || depth == 2 && is_managed(child)) {
                report_child(scope, child, descendants(below, index).iter().any(is_managed), out);
            }
        }
    }
}

type Written<'a> = (Scope<'a>, &'a Protection);

fn descendants<'a, 'b>(all: &'b [Written<'a>], index: usize) -> &'b [Written<'a>] {
    let (depth, rest) = (all[index].0.names().len(), &all[index + 1..]);
    &rest[..rest.iter().take_while(|(scope, _)| scope.names().len() > depth).count()]
}

fn is_managed((_, policy): &Written<'_>) -> bool {
    policy.unmanaged == Some(false)
}

/// To checkconfig, even an empty list is a setting.
fn first_setting(scope: &Scope<'_>, policy: &Protection) -> Option<&'static str> {
    let list = || ["include", "exclude"].into_iter().find(|field| scope.field(field).is_list());
    policy.protect.map(|_| "protect").or_else(|| policy.settings().next()).or_else(list)
}

fn report_child(parent: &Scope<'_>, child: &Written<'_>, has_managed_part: bool, out: &mut Findings) {
    let name = child.0.names().last().copied().unwrap_or_default();
    let (message, help) = if is_managed(child) || has_managed_part {
        (format!("checkconfig does not accept `{name}` below `unmanaged: true`, although it opts back in"), MOVE_DOWN)
    } else if child.0.names().len() == 3 {
        (
            format!("branchprotector skips `{name}`: its repository is unmanaged"),
            "set `unmanaged: false` on the branch, or remove it",
        )
    } else {
        (format!("branchprotector skips `{name}`: it is below `unmanaged: true`"), MOVE_DOWN)
    };
    out.add(&UNMANAGED_WITH_SETTINGS, child.0.at().key_span(), message)
        .label(parent.field("unmanaged"), "unmanaged")
        .help(help);
}

const MOVE_DOWN: &str =
    "set `unmanaged: false` one level below this one, or move `unmanaged: true` down to what it is meant for";
