//! Yosys's `src` attributes.

use std::path::PathBuf;

use foldhash::HashMap;

use crate::words::{Module, Span};

/// The most places that one cell keeps. Merged cells of a synthesised netlist can list thousands.
const MOST_SPANS: usize = 32;

/// Turns attributes into spans, and numbers the files that they name.
pub(crate) struct Spans<'a> {
    path_of: &'a dyn Fn(&str) -> Option<PathBuf>,
    by_name: HashMap<String, Option<u32>>,
    by_path: HashMap<PathBuf, u32>,
    pub files: Vec<PathBuf>,
}

impl<'a> Spans<'a> {
    pub fn new(path_of: &'a dyn Fn(&str) -> Option<PathBuf>) -> Self {
        Self { path_of, by_name: HashMap::default(), by_path: HashMap::default(), files: Vec::new() }
    }

    /// Reads `a.v:3.1-4.10|b.v:7.2|c.v:9`.
    pub fn parse(&mut self, attribute: &str) -> Vec<Span> {
        attribute.split('|').filter_map(|place| self.span(place)).take(MOST_SPANS).collect()
    }

    fn span(&mut self, place: &str) -> Option<Span> {
        let (name, range) = place.rsplit_once(':')?;
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let (line, column) = position(first)?;
        let (last_line, last_column) = position(last)?;
        Some(Span { file: self.file(name)?, line, column, last_line, last_column })
    }

    fn file(&mut self, name: &str) -> Option<u32> {
        if let Some(&known) = self.by_name.get(name) {
            return known;
        }
        let index = (self.path_of)(name).map(|path| {
            *self.by_path.entry(path).or_insert_with_key(|path| {
                self.files.push(path.clone());
                self.files.len() as u32 - 1
            })
        });
        self.by_name.insert(name.to_owned(), index);
        index
    }
}

/// Yosys writes line 0 for a place that it does not know.
fn position(text: &str) -> Option<(u32, u32)> {
    let (line, column) = text.split_once('.').unwrap_or((text, "1"));
    Some((line.parse().ok().filter(|&line| line > 0)?, column.parse().ok()?))
}

/// Gives each cell that has no place those of a cell that reads it, or else its wire's or its module's.
pub(super) fn inherit(module: &mut Module) {
    let mut unplaced_driver = vec![None; module.bit_count];
    let mut placed = Vec::new();
    for (index, cell) in module.cells.iter().enumerate() {
        if cell.spans.is_empty() {
            cell.output.iter().for_each(|bit| unplaced_driver[bit.index()] = Some(index));
        } else {
            placed.push(index);
        }
    }
    let mut wires = module.wires.iter();
    loop {
        let (bits, spans) = if let Some(reader) = placed.pop() {
            let cell = &module.cells[reader];
            let bits = cell.inputs.iter().flatten().filter(|bit| unplaced_driver[bit.index()].is_some());
            (bits.copied().collect(), cell.spans.clone())
        } else if let Some(wire) = wires.next() {
            let Some(span) = wire.span else { continue };
            (wire.bits.clone(), vec![span])
        } else {
            break;
        };
        for bit in bits {
            if let Some(driver) = unplaced_driver[bit.index()].take()
                && module.cells[driver].spans.is_empty()
            {
                module.cells[driver].spans = spans.clone();
                placed.push(driver);
            }
        }
    }
    for cell in module.cells.iter_mut().filter(|cell| cell.spans.is_empty()) {
        cell.spans.extend(module.span);
    }
}
