//! Images, summed up by tag.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::focus::shorter_image_names;
use super::wording::jobs;
use super::{Edge, Location, Report};
use crate::base::sorting::Sort;
use crate::base::words::counted;
use crate::output::sections::section;
use crate::output::table;

impl Report {
    /// A section for each image's path, with the most used tag first.
    pub(super) fn by_tag(
        &self,
        images: &[usize],
        arriving: &[Vec<&Edge>],
        show: impl Fn(Option<&Location>) -> String,
    ) -> Vec<String> {
        let mut by_path: BTreeMap<&str, Vec<(usize, BTreeSet<usize>)>> = BTreeMap::new();
        for &image in images {
            let [_, path, _] = shorter_image_names(&self.nodes[image].name);
            by_path.entry(path).or_default().push((image, arriving[image].iter().map(|edge| edge.from).collect()));
        }
        let in_words = |users: &BTreeSet<usize>| {
            jobs(&users.iter().filter_map(|user| self.nodes[*user].job()).map(|job| job.kind).collect())
        };
        let mut sections = Vec::new();
        for (path, mut tags) in by_path {
            tags.sort_on(|(_, users)| Reverse(users.len()));
            let row = |(image, users): &(usize, BTreeSet<usize>)| {
                let image = &self.nodes[*image];
                [image.name[path.len()..].trim_start_matches(':').to_owned(), in_words(users), show(image.at.as_ref())]
            };
            let all = tags.iter().flat_map(|(_, users)| users).copied().collect();
            let total = format!("{}, used by {}", counted(tags.len(), "tag"), in_words(&all));
            let rows = table(["TAG", "USED BY", "FIRST WRITTEN AT"], tags.iter().map(row));
            sections.push(section(&format!("image/{path}"), &[total], &rows));
        }
        sections
    }
}
