//! Modules, and what they hold.

use std::path::PathBuf;

use foldhash::HashMap;

use super::op::Op;
use crate::cell::Direction;
use crate::digest::{digest, digest_all};
use crate::source::Location;

/// A constant, or one net of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bit(u32);

impl Bit {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1);
    /// `x`
    pub const UNKNOWN: Self = Self(2);
    /// `z`
    pub const FLOATING: Self = Self(3);
    /// The index of the first net.
    pub const CONSTANTS: usize = 4;

    pub fn constant(value: bool) -> Self {
        Self(value.into())
    }

    pub fn from_index(index: usize) -> Self {
        Self(index as u32)
    }

    /// Its place in a table of [`Module::bit_count`] rows.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub fn is_net(self) -> bool {
        self.index() >= Self::CONSTANTS
    }
}

/// Bits, from the least significant.
pub type Word = Vec<Bit>;

/// A stretch of source text. Lines and columns count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// Its place in [`Design::files`].
    pub file: u32,
    pub line: u32,
    pub column: u32,
    pub last_line: u32,
    pub last_column: u32,
}

#[derive(Clone, Debug)]
pub struct Cell {
    /// Empty unless the source names it, as it does an instance.
    pub name: String,
    pub op: Op,
    /// In the order that [`Op`] gives.
    pub inputs: Vec<Word>,
    pub output: Word,
    /// Every place that the front end gives for it, in its order: a multiplexer has its branch and its `if` or `case`.
    pub spans: Vec<Span>,
    /// Its place in [`Module::scopes`].
    pub scope: u32,
}

#[derive(Clone, Debug)]
pub struct Port {
    pub name: String,
    pub direction: Direction,
    pub bits: Word,
}

/// A signal that the source names. Several may hold the same bits.
#[derive(Clone, Debug)]
pub struct Wire {
    pub name: String,
    pub bits: Word,
    /// The declared `[left:right]` of a bus.
    pub range: Option<(i32, i32)>,
    /// Whether it is a port of the module that declares it, and which way.
    pub direction: Option<Direction>,
    /// Its declaration.
    pub span: Option<Span>,
    pub scope: u32,
}

#[derive(Clone, Debug)]
pub struct Memory {
    pub name: String,
    pub width: usize,
    pub words: usize,
    pub first_address: i64,
    /// Constants at power-up, each from an address on; later ones win.
    pub initial: Vec<(i64, Word)>,
    pub span: Option<Span>,
    pub scope: u32,
}

/// An instance that has been flattened. Scope 0 is the module itself.
#[derive(Clone, Debug)]
pub struct Scope {
    pub parent: u32,
    pub name: String,
    /// Its place in [`Design::modules`].
    pub module: usize,
}

/// A module with its parameters set.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// As the source has it, so modules that differ in their parameters share one.
    pub name: String,
    pub parameters: Vec<(String, String)>,
    pub ports: Vec<Port>,
    pub cells: Vec<Cell>,
    pub wires: Vec<Wire>,
    pub memories: Vec<Memory>,
    pub scopes: Vec<Scope>,
    /// The constants and the nets.
    pub bit_count: usize,
    pub span: Option<Span>,
}

#[derive(Clone, Debug, Default)]
pub struct Design {
    pub modules: Vec<Module>,
    /// Its place in `modules`.
    pub top: usize,
    /// As the user named them.
    pub files: Vec<PathBuf>,
}

impl Wire {
    /// `name`, or `name[3]` for a bit of a bus.
    pub fn bit_name(&self, offset: usize) -> String {
        self.range.map_or_else(|| self.name.clone(), |range| format!("{}[{}]", self.name, bit_index(range, offset)))
    }
}

/// The declared index of the bit at `offset` from the right of a bus.
pub(crate) fn bit_index((left, right): (i32, i32), offset: usize) -> i32 {
    if left >= right { right + offset as i32 } else { right - offset as i32 }
}

impl Design {
    pub fn locate(&self, span: Span) -> Location {
        Location { file: self.files[span.file as usize].clone(), line: span.line }
    }
}

impl Module {
    /// Flat modules with one digest have the same ports, memories and cells, live or dead, wired alike. They may differ
    /// in their inner names and their lines. It holds for this process only.
    pub fn logic_digest(&self) -> u64 {
        let mut numbers: HashMap<Bit, usize> =
            (0..Bit::CONSTANTS).map(|index| (Bit::from_index(index), index)).collect();
        let mut wiring = |word: &Word| {
            digest_all(word.iter().map(|&bit| {
                let next = numbers.len();
                *numbers.entry(bit).or_insert(next)
            }))
        };
        let ports = digest_all(self.ports.iter().map(|port| (&port.name, port.direction, wiring(&port.bits))));
        let words = self.cells.iter().flat_map(|cell| cell.inputs.iter().chain([&cell.output]));
        let cells = self.cells.iter().map(|cell| (&cell.op, cell.inputs.len()));
        let memories =
            self.memories.iter().map(|memory| (memory.width, memory.words, memory.first_address, &memory.initial));
        digest([ports, digest_all(words.map(wiring)), digest_all(cells), digest_all(memories)])
    }

    /// `outer/inner/name`
    pub fn path(&self, mut scope: u32, name: &str) -> String {
        let mut parts = vec![name];
        while scope != 0 {
            let Scope { parent, name, .. } = &self.scopes[scope as usize];
            parts.push(name);
            scope = *parent;
        }
        parts.reverse();
        parts.join("/")
    }
}
