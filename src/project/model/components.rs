//! Prow's own programs among the workloads of the service cluster, and their flags.

use super::objects::{Object, Objects};
use crate::syntax::yaml::Place;

/// A container that runs one of Prow's programs.
pub struct Component<'a> {
    pub workload: &'a Object<()>,
    /// The container.
    pub at: Place,
}

pub struct Flag {
    pub value: String,
    /// The argument that holds the value.
    pub at: Place,
}

impl Flag {
    /// The value, unless a variable or a template fills it in later.
    pub fn literal(&self) -> Option<&str> {
        Some(self.value.as_str()).filter(|value| !value.contains('$') && !value.contains("{{"))
    }
}

impl Objects {
    /// The containers that run a program, such as `tide`. A workload that is given twice counts once, as last given.
    pub fn components(&self, program: &str) -> Vec<Component<'_>> {
        let is_last = |workload: &&Object<()>| {
            let copies = self.workloads.find(&workload.meta.namespace, &workload.meta.name);
            copies.last().is_some_and(|last| std::ptr::eq(last, *workload))
        };
        let mut found = Vec::new();
        for workload in
            self.workloads.iter().filter(is_last).filter(|it| it.at.path("spec.replicas").text() != Some("0"))
        {
            let containers = workload.at.path("spec.template.spec.containers");
            found.extend(containers.items().filter(|at| runs(at, program)).map(|at| Component { workload, at }));
        }
        found
    }
}

fn runs(container: &Place, program: &str) -> bool {
    let names = |field: &str| {
        let at = container.path(field);
        let last_step = at.text().and_then(|text| text.rsplit('/').next());
        last_step.and_then(|step| step.split([':', '@']).next()) == Some(program)
    };
    ["image", "command.0", "name"].into_iter().any(names)
}

impl Component<'_> {
    fn arguments(&self) -> Vec<Place> {
        self.at.get("command").items().skip(1).chain(self.at.get("args").items()).collect()
    }

    /// Every value of a flag that takes one, named without dashes.
    pub fn flags(&self, name: &str) -> Vec<Flag> {
        let mut found = Vec::new();
        let mut arguments = self.arguments().into_iter().take_while(|at| at.text() != Some("--"));
        while let Some(at) = arguments.next() {
            let text = at.text().unwrap_or_default();
            let Some(flag) = text.strip_prefix("--").or_else(|| text.strip_prefix('-')) else { continue };
            match flag.split_once('=') {
                Some((written, value)) if written == name => found.push(Flag { value: value.into(), at: at.clone() }),
                None if flag == name => {
                    found.extend(arguments.next().map(|at| Flag { value: at.text().unwrap_or_default().into(), at }));
                }
                _ => {}
            }
        }
        found
    }

    /// The value that counts: the last.
    pub fn flag(&self, name: &str) -> Option<Flag> {
        self.flags(name).pop()
    }

    /// Whether a flag that is not found is not set. A shell or a variable may pass more.
    pub fn shows_all_flags(&self) -> bool {
        let is_shell = self.at.path("command.0").text().is_some_and(|program| program.ends_with("sh"));
        !is_shell
            && !self.arguments().iter().any(|at| at.text().is_some_and(|text| text == "--" || text.starts_with('$')))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::source::Source;
    use crate::project::model::objects::{Listed, Metadata};
    use crate::syntax::yaml;

    fn deployed(container: &str) -> Objects {
        let text = format!("spec: {{template: {{spec: {{containers: [{container}]}}}}}}");
        let at = yaml::parse(Source::new("a.yaml", text)).root.unwrap();
        let workloads = Listed::new(vec![Object { at, meta: Metadata::default(), body: () }], true);
        Objects { workloads, ..Objects::default() }
    }

    #[test]
    fn a_component_is_known_by_its_image_command_or_name() {
        for container in ["{image: 'r.example:5000/prow/tide:v1'}", "{command: [/ko-app/tide]}", "{name: tide}"] {
            assert_eq!(deployed(container).components("tide").len(), 1, "{container}");
        }
        assert!(deployed("{name: proxy, image: 'r.example/tide/proxy:v1'}").components("tide").is_empty());
    }

    #[test]
    fn flags_are_read_in_every_spelling_and_the_last_counts() {
        let objects = deployed("{command: [tide, -id=1], args: [--id, '2', --identity=3, --id=a=b]}");
        let tide = &objects.components("tide")[0];
        assert_eq!(tide.flags("id").iter().map(|flag| flag.value.as_str()).collect::<Vec<_>>(), ["1", "2", "a=b"]);
        assert_eq!(tide.flag("id").unwrap().at.text(), Some("--id=a=b"));
        assert!(tide.shows_all_flags());
    }

    #[test]
    fn variables_and_shells_hide_flags() {
        let objects = deployed("{name: tide, command: [/bin/sh, -c], args: ['--id=$(ID)']}");
        let tide = &objects.components("tide")[0];
        assert_eq!(tide.flag("id").unwrap().literal(), None);
        assert!(!tide.shows_all_flags());
    }
}
