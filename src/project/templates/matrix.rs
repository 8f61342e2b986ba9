//! The cells of a matrix: every combination of its axes, less `exclude`, and then `include`.

use std::fmt;
use std::sync::Arc;

use super::files::{expect_list, expect_map};
use super::fill::{Filler, Scope, check_variable_name};
use super::node::{Node, Value};
use super::{MAX_CELLS, Result, fault, fault_with_help, unknown};
use crate::base::finding::Label;
use crate::base::source::Span;
use crate::syntax::yaml::Place;

/// A value for each axis.
#[derive(Clone, Default)]
pub struct Cell(pub Scope);

impl Cell {
    pub fn labels(&self) -> impl Iterator<Item = Label> {
        self.0.iter().map(|(axis, value)| Label { span: value.at.span(), message: format!("with this `{axis}`") })
    }
}

/// `branch=main, kubernetes=1.34`. A map goes by its `name`, or else by its first value.
impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (axis, value)) in self.0.iter().enumerate() {
            let shown = value.get("name").or(value.entries().first().map(|(_, first)| first)).unwrap_or(value);
            write!(f, "{}{axis}={}", if index == 0 { "" } else { ", " }, shown.text().unwrap_or("…"))?;
        }
        Ok(())
    }
}

impl Filler {
    /// `holders` have the keys `matrix`, `exclude` and `include`; a later one's axis replaces an earlier one's.
    /// The cells are made `times` over, within the variables of `outer`.
    pub fn cells(&mut self, holders: &[Place], outer: &Scope, times: usize) -> Result<Vec<Cell>> {
        let mut axes: Vec<(String, Place)> = Vec::new();
        for matrix in holders.iter().map(|holder| holder.entry("matrix")) {
            expect_map(&matrix, "`matrix`")?;
            for (name, values) in matrix.entries() {
                check_variable_name(name, &values)?;
                self.spend(axes.len(), &values)?;
                match axes.iter_mut().find(|(known, _)| known == name) {
                    Some(axis) => axis.1 = values,
                    None => axes.push((name.to_owned(), values)),
                }
            }
        }
        let mut cells = self.combine(&axes, outer, times)?;
        let names: Vec<_> = axes.iter().map(|(name, _)| name.as_str()).collect();
        for pattern in listed(holders, "exclude")? {
            self.exclude(&mut cells, &pattern, &names, outer)?;
        }
        for extra in listed(holders, "include")? {
            check_size(cells.len() + 1, times, &extra)?;
            cells.push(self.extra_cell(&extra, &names)?);
        }
        Ok(cells)
    }

    fn combine(&mut self, axes: &[(String, Place)], outer: &Scope, times: usize) -> Result<Vec<Cell>> {
        if let Some((_, last)) = axes.last() {
            let lengths = axes.iter().filter(|(_, values)| values.is_list()).map(|(_, values)| values.items().count());
            check_size(lengths.fold(1, usize::saturating_mul), times, last)?;
        }
        let mut cells = vec![Cell::default()];
        for (name, at) in axes {
            let written = at.is_list().then(|| self.values_of(name, Node::literal(at))).transpose()?;
            let mut longer = Vec::new();
            for cell in &cells {
                let values = match &written {
                    Some(values) => values.clone(),
                    None => {
                        self.fill(at, &[&outer[..], &cell.0].concat()).and_then(|list| self.values_of(name, list))?
                    }
                };
                check_size(longer.len() + values.len(), times, at)?;
                self.spend(values.len() * (cell.0.len() + 1) * size_of::<Node>(), at)?;
                longer.extend(values.into_iter().map(|value| Cell([&cell.0[..], &[(name.clone(), value)]].concat())));
            }
            cells = longer;
        }
        Ok(cells)
    }

    fn values_of(&mut self, axis: &str, list: Node) -> Result<Vec<Arc<Node>>> {
        if !matches!(list.value, Value::List(_)) {
            let message = format!("the axis `{axis}` is {}, not a list", list.kind());
            return Err(fault_with_help(&list.at, message, "list its values; a constant belongs in `vars`"));
        }
        self.spend(list.size(), &list.at)?;
        list.items().iter().for_each(|value| self.note_paths(axis, value));
        Ok(list.into_items().into_iter().map(Arc::new).collect())
    }

    fn note_paths(&mut self, path: &str, value: &Node) {
        for (key, inner) in value.entries() {
            let path = format!("{path}.{key}");
            self.note_paths(&path, inner);
            self.optional_paths.insert(path);
        }
    }

    fn exclude(&mut self, cells: &mut Vec<Cell>, at: &Place, axes: &[&str], outer: &Scope) -> Result<()> {
        let known: Vec<_> = outer.iter().map(|(name, _)| name.as_str()).chain(axes.iter().copied()).collect();
        let pattern = cell_entries(at, &known)?;
        self.spend(cells.len() * pattern.size() / size_of::<Node>(), at)?;
        let is_excluded = |cell: &Cell| {
            pattern.entries().iter().all(|(axis, wanted)| {
                outer
                    .iter()
                    .chain(&cell.0)
                    .rfind(|(name, _)| name == axis)
                    .is_some_and(|(_, value)| fits(wanted, value))
            })
        };
        let before = cells.len();
        cells.retain(|cell| !is_excluded(cell));
        *self.exclusions.entry(at.span()).or_default() |= cells.len() < before;
        Ok(())
    }

    fn extra_cell(&mut self, at: &Place, axes: &[&str]) -> Result<Cell> {
        let written = cell_entries(at, axes)?;
        self.spend(written.size(), at)?;
        let mut cell = Cell::default();
        for axis in axes {
            let value = written.get(axis).ok_or_else(|| fault(at, format!("this cell has no value for `{axis}`")))?;
            self.note_paths(axis, value);
            cell.0.push(((*axis).to_owned(), Arc::new(value.clone())));
        }
        Ok(cell)
    }

    pub fn unused_exclusions(&self) -> impl Iterator<Item = Span> {
        self.exclusions.iter().filter(|(_, used)| !**used).map(|(at, _)| at.clone())
    }
}

fn check_size(cells: usize, times: usize, at: &Place) -> Result<()> {
    let total = cells.saturating_mul(times);
    if total <= MAX_CELLS {
        return Ok(());
    }
    let message = format!("the matrix reaches {total} cells, and the limit is {MAX_CELLS}");
    Err(fault_with_help(at.key_span(), message, "split the template; `exclude` does not lower this count"))
}

fn listed(holders: &[Place], key: &str) -> Result<Vec<Place>> {
    let mut items = Vec::new();
    for list in holders.iter().map(|holder| holder.entry(key)) {
        expect_list(&list, &format!("`{key}`"))?;
        items.extend(list.items());
    }
    Ok(items)
}

fn cell_entries(at: &Place, axes: &[&str]) -> Result<Node> {
    if at.entries().next().is_none() {
        return Err(fault_with_help(
            at,
            "this entry does not name an axis",
            "write it as a map, such as `{branch: main}`",
        ));
    }
    match at.entries().find(|(key, _)| !axes.contains(key)) {
        Some((key, value)) => {
            Err(unknown(value.key_span(), format!("the matrix has no axis `{key}`"), key, "axes", axes))
        }
        None => Ok(Node::literal(at)),
    }
}

/// A map asks only for the keys that it has, and a list for any of its items.
fn fits(pattern: &Node, value: &Node) -> bool {
    match &pattern.value {
        Value::Map(wanted) => wanted.iter().all(|(key, inner)| value.get(key).is_some_and(|value| fits(inner, value))),
        _ => pattern.equals(value) || pattern.items().iter().any(|choice| fits(choice, value)),
    }
}
