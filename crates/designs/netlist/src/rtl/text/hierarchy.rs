//! Which module is the top, and which text it needs.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_core::first_few;

use super::Program;
use super::outline::{Unit, UnitKind};
use crate::library::Library;
use crate::options::ReadOptions;
use crate::source::{Cause, Fault, SourceMap, excerpt};

/// Places in the outline's units.
pub(super) struct Hierarchy<'p, 'a> {
    program: &'p Program<'a>,
    units: &'p [Unit],
    /// The definition that counts, for each name.
    by_name: HashMap<&'a str, usize>,
    /// Those that a name has beside it, and that differ from it.
    conflicts: HashMap<usize, usize>,
    uses: Vec<Vec<usize>>,
}

impl<'p, 'a> Hierarchy<'p, 'a> {
    pub fn new(program: &'p Program<'a>) -> Self {
        let units = &program.outline.units[..];
        let tokens = &program.tokens;
        let mut this =
            Self { program, units, by_name: HashMap::default(), conflicts: HashMap::default(), uses: Vec::new() };
        let text = |unit: &Unit| unit.range.clone().map(|at| tokens[at].text);
        let defining =
            units.iter().enumerate().filter(|(_, unit)| matches!(unit.kind, UnitKind::Module | UnitKind::Shared));
        for (index, unit) in defining {
            let known = this.by_name.entry(tokens[unit.name].name()).or_insert(index);
            let first = &units[*known];
            let gives_way = |unit: &Unit| program.is_stub(unit) || tokens[unit.name].in_library;
            // Benchmark files each carry their own copy of `dff`, and tools write stubs beside definitions.
            if *known == index || gives_way(unit) && !program.is_stub(first) {
            } else if gives_way(first) {
                *known = index;
            } else if !text(first).eq(text(unit)) {
                this.conflicts.insert(*known, index);
            }
        }
        this.uses = (0..units.len()).map(|index| this.used_by(index)).collect();
        for (index, bind) in units.iter().enumerate().filter(|(_, unit)| unit.kind == UnitKind::Bind) {
            if let Some(&target) = this.by_name.get(tokens[bind.name].name()) {
                this.uses[target].push(index);
            }
        }
        this
    }

    fn used_by(&self, user: usize) -> Vec<usize> {
        let tokens = &self.program.tokens;
        let unit = &self.units[user];
        let used = |at: usize| {
            let index = *self.by_name.get(tokens[at].name())?;
            let is_label = tokens.before(at).text == ":" && {
                let keyword = tokens[at.wrapping_sub(2)].text;
                keyword == "begin" || keyword.starts_with("end")
            };
            let is_used = match self.units[index].kind {
                UnitKind::Module if tokens[self.units[index].range.start].text == "primitive" => true,
                UnitKind::Module => !is_label && tokens.connections(at).is_some(),
                _ => true,
            };
            Some(index).filter(|&index| is_used && index != user)
        };
        self.program.kept(unit.range.clone()).filter(|&at| tokens[at].is_name).filter_map(used).unique().collect()
    }

    fn name(&self, index: usize) -> &'a str {
        self.program.tokens[self.units[index].name].name()
    }

    fn list(&self, modules: &[usize]) -> String {
        first_few(modules.iter().map(|&index| format!("`{}`", excerpt(self.name(index)))), 8)
    }

    fn modules(&self) -> Vec<usize> {
        self.by_name.values().copied().filter(|&index| self.units[index].kind == UnitKind::Module).sorted().collect()
    }

    /// It has no ports, and makes instances.
    fn is_testbench(&self, index: usize) -> bool {
        let unit = &self.units[index];
        !self.program.tokens.holds(unit.range.clone(), &["input", "output", "inout"])
            && self.program.ports(unit).is_empty()
            && self.uses[index].iter().any(|&used| self.units[used].kind == UnitKind::Module)
    }

    /// It has a known cell's name, and that cell's pins.
    fn is_cell_model(&self, index: usize, options: &ReadOptions) -> bool {
        let ports = self.program.ports(&self.units[index]);
        let libraries = options.libraries.iter().chain(Library::built_in());
        libraries.flat_map(|library| library.find(self.name(index))).any(|cell| {
            let is_pin = |port: &&str| cell.pins.iter().any(|pin| pin.name == *port) || port.starts_with('V');
            ports.iter().all(is_pin) && !self.program.tokens.holds(self.units[index].range.clone(), &["["])
        })
    }

    /// The one module that no other uses. Testbenches, stubs, library files and models of cells give way to any other.
    pub fn top(&self, named: Option<&str>, options: &ReadOptions) -> Result<usize, Fault> {
        let all = self.modules();
        if all.is_empty() {
            return Err(Cause::NoSuchTop("no Verilog module in this file".into()).at(0));
        }
        if let Some(name) = named {
            let top = all.iter().copied().find(|&index| self.name(index) == name);
            return top
                .ok_or_else(|| Cause::NoSuchTop(format!("no module `{name}`; there are {}", self.list(&all))).at(0));
        }
        let users = (0..self.units.len())
            .filter(|&index| self.units[index].kind != UnitKind::Module || !self.is_testbench(index));
        let used: HashSet<_> = users.flat_map(|index| &self.uses[index]).collect();
        let roots = all.iter().copied().filter(|index| !used.contains(index)).collect_vec();
        let gives_way = |index: usize| {
            let unit = &self.units[index];
            self.is_testbench(index)
                || self.program.is_stub(unit)
                || self.program.tokens[unit.name].in_library
                || self.is_cell_model(index, options)
        };
        let designs = roots.iter().copied().filter(|&index| !gives_way(index)).collect_vec();
        match if designs.is_empty() { &roots[..] } else { &designs[..] } {
            [top] => Ok(*top),
            [] => Err(Fault::new(0, "no module is the top one, as the hierarchy contains itself")),
            several => Err(Cause::SeveralTops { modules: self.list(several) }.at(0)),
        }
    }

    /// Flags these units, and all that they use.
    fn below(&self, mut open: Vec<usize>) -> Vec<bool> {
        let mut reached = vec![false; self.units.len()];
        while let Some(index) = open.pop() {
            if !std::mem::replace(&mut reached[index], true) {
                open.extend(&self.uses[index]);
            }
        }
        reached
    }

    /// A flag for each unit.
    pub fn needed_by(&self, top: usize, sources: &SourceMap) -> Result<Vec<bool>, Fault> {
        let needed =
            self.below(self.units.iter().positions(|unit| unit.kind == UnitKind::Loose).chain([top]).collect());
        let Some((&first, &other)) = self.conflicts.iter().filter(|(first, _)| needed[**first]).min() else {
            return Ok(needed);
        };
        let line = |index: usize| self.program.tokens[self.units[index].name].line;
        let place = sources.locate(line(first)).map(|location| format!(" at {location}")).unwrap_or_default();
        Err(Fault::new(
            line(other),
            format!("module `{}` is already defined differently{place}", excerpt(self.name(first))),
        ))
    }

    /// The modules that hold logic but are no part of the design.
    pub fn unused(&self, needed: &[bool]) -> Vec<usize> {
        let matters = |unit: &Unit| !self.program.is_stub(unit) && !self.program.tokens[unit.name].in_library;
        self.modules().into_iter().filter(|&index| !needed[index] && matters(&self.units[index])).collect()
    }

    /// Simulators build every module that nothing uses. The places where such a one names the design from outside.
    pub fn reaching_in(&self, outsider: usize, top: usize, needed: &[bool]) -> Vec<usize> {
        let tokens = &self.program.tokens;
        let reaches = |&at: &usize| match tokens.before(at).text {
            "bind" => self.by_name.get(tokens[at].name()).is_some_and(|&target| needed[target]),
            _ => tokens[at].name() == self.name(top) && tokens[at + 1].text == ".",
        };
        let places = self.units[outsider].range.clone().filter(reaches).collect_vec();
        // A testbench, or a wrapper, has an instance of its own.
        if places.is_empty() || self.below(vec![outsider])[top] { Vec::new() } else { places }
    }
}
