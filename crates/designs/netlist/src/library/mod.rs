//! Cell libraries: Liberty files, short descriptions, and the built-in ones.

pub(crate) mod binding;
mod built_in;
mod description;

use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::cell::Cell;
use crate::liberty;
use crate::source::{self, ReadError};

/// A named set of cells.
#[derive(Clone, Debug)]
pub struct Library {
    name: String,
    cells: Vec<Arc<Cell>>,
    by_name: HashMap<String, Vec<usize>>,
    /// The names of the cells that a synthesiser does not choose.
    pub(crate) reserved: HashSet<String>,
}

impl Library {
    /// Reads a Liberty file, or a `.cells` description; either may be gzipped.
    pub fn read(path: &Path) -> Result<Self, ReadError> {
        Self::parse(&source::read_text(path)?, path)
    }

    /// As [`Self::read`], for text in memory. `path` gives the format, and a name for messages.
    pub fn parse(text: &str, path: &Path) -> Result<Self, ReadError> {
        let parsed = match source::extension(path).as_str() {
            "cells" => description::parse(text),
            "db" => {
                return Err(ReadError::file(path, "a compiled `.db` library cannot be read; give its `.lib` source"));
            }
            _ => liberty::parse(text),
        };
        parsed.map_err(|fault| fault.in_file(path))
    }

    /// The libraries whose cells are known without a file. They have functions, but no area or power.
    pub fn built_in() -> &'static [Self] {
        &built_in::LIBRARIES
    }

    pub(crate) fn new(name: &str, cells: Vec<Cell>) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::default();
        for (index, cell) in cells.iter().enumerate() {
            by_name.entry(cell.name.clone()).or_default().push(index);
        }
        let cells = cells.into_iter().map(Arc::new).collect();
        Self { name: name.to_owned(), cells, by_name, reserved: HashSet::default() }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// A `#` that ends a name stands for any drive strength.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = &Cell> {
        self.cells.iter().map(|cell| &**cell)
    }

    /// Those that synthesis may use: with area and power, not `dont_use`, and not for pads or power domains.
    pub fn cells_for_synthesis(&self) -> impl Iterator<Item = &Arc<Cell>> {
        let is_known = |cell: &Cell| cell.area.is_some() && cell.power.is_some() && cell.opaque.is_none();
        self.cells.iter().filter(move |cell| is_known(cell) && !self.reserved.contains(&cell.name))
    }

    /// The cells that go by this name. Several can, with different pins.
    pub fn find(&self, name: &str) -> Vec<Arc<Cell>> {
        let listed = |key: &str| self.by_name.get(key).into_iter().flatten().map(|&index| &self.cells[index]);
        let mut found: Vec<_> = listed(name).cloned().collect();
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        if stem.len() < name.len() {
            let family = format!("{stem}#");
            found.extend(listed(&family).map(|cell| Arc::new(Cell { name: name.to_owned(), ..Cell::clone(cell) })));
        }
        found
    }
}
