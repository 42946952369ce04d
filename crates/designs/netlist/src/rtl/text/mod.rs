//! One build's text, cut down to what its top module needs and a synthesiser reads.
//!
//! Nothing here keeps the front end from harm: its confinement does. This part sees to it that whatever the front end
//! is not shown either cannot change a signal, or is reported.

mod effects;
mod hierarchy;
mod inert;
pub(super) mod outline;
mod stray;
pub(super) mod tokens;
mod walk;

use std::ops::{Range, RangeInclusive};

use foldhash::{HashMap, HashSet};
use hierarchy::Hierarchy;
use itertools::Itertools;
use outline::{EffectKind, Outline, Removal, Unit, UnitKind};
use tokens::Tokens;

use crate::delivery::Delivery;
use crate::digest::digest_all;
use crate::notes::{Lines, Obstacle};
use crate::source::{Fault, Line, excerpt};
use crate::verilog::preprocess::Expanded;

/// A source line, and a hash of the tokens that one build has on it.
pub(crate) type Wording = (Line, u64);

/// The `generate` branches, and the modules, that the parameters leave out.
#[derive(Default)]
pub(crate) struct Unbuilt {
    /// The outermost.
    pub branches: Vec<Lines>,
    /// Where those start, and the modules.
    pub(super) first_lines: HashSet<Line>,
}

impl Unbuilt {
    pub fn includes(&self, other: &Self) -> bool {
        self.first_lines.is_superset(&other.first_lines)
    }
}

pub(crate) struct Program<'a> {
    pub(super) tokens: Tokens<'a>,
    pub(super) outline: Outline,
    /// A flag for each token.
    removed: Vec<bool>,
    /// Removed tokens that belong to a statement with an effect.
    acts: Vec<bool>,
    /// The removed tokens in whose place an empty statement must stand.
    pub(super) fillers: HashSet<usize>,
    top: usize,
    /// A flag for each unit.
    needed: Vec<bool>,
    pub unused_modules: Vec<String>,
    /// Each with a token.
    obstacles: Vec<(Obstacle, usize)>,
    /// See [`Expanded::silent_macros`].
    silent_macros: &'a [Line],
}

impl<'a> Program<'a> {
    /// `first_build` is the wording of the build that this one differs from, if it does.
    pub fn new(
        expanded: &'a Expanded,
        top: Option<&str>,
        first_build: Option<&HashSet<Wording>>,
        delivery: &Delivery,
    ) -> Result<Self, Fault> {
        let tokens = Tokens::new(&expanded.parts)?;
        let mut program = Self {
            outline: walk::outline(&tokens)?,
            removed: vec![false; tokens.len()],
            acts: vec![false; tokens.len()],
            tokens,
            fillers: HashSet::default(),
            top: 0,
            needed: Vec::new(),
            unused_modules: Vec::new(),
            obstacles: Vec::new(),
            silent_macros: &expanded.silent_macros,
        };
        program.remove_simulator_only();
        if let Some(first_build) = first_build {
            program.remove_inert(first_build);
        }
        let hierarchy = Hierarchy::new(&program);
        let top = hierarchy.top(top, &delivery.options)?;
        let needed = hierarchy.needed_by(top, &delivery.sources)?;
        let mut unused_modules = Vec::new();
        let mut obstacles = Vec::new();
        for unit in hierarchy.unused(&needed) {
            let module = excerpt(program.tokens[program.outline.units[unit].name].name());
            for at in hierarchy.reaching_in(unit, top, &needed) {
                obstacles.push((Obstacle::ReachesIn { module: module.clone() }, at));
            }
            unused_modules.push(module);
        }
        let mut program = Self { top, needed, unused_modules, obstacles, ..program };
        program.report_what_acts();
        Ok(program)
    }

    fn remove_simulator_only(&mut self) {
        for Removal { range, needs_filler, effects, .. } in &self.outline.removals {
            self.removed[range.clone()].fill(true);
            if !effects.is_empty() {
                self.acts[range.clone()].fill(true);
            }
            range.clone().for_each(|at| _ = self.fillers.remove(&at));
            if *needs_filler {
                self.fillers.insert(range.start);
            }
        }
    }

    fn only_observes(&self, at: usize) -> bool {
        self.removed[at] && !self.acts[at]
    }

    fn remove_inert(&mut self, first_build: &HashSet<Wording>) {
        let mut is_new = vec![false; self.tokens.len()];
        for unit in &self.outline.units {
            for (wording, range) in self.wordings_of(unit.range.clone()) {
                is_new[range].fill(!first_build.contains(&wording));
            }
        }
        let is_checker = |at: usize| {
            is_new[at]
                && !is_new[self.unit_at(at).name.min(at)]
                && (self.removed[at] || self.tokens[at].text == "$fopen")
        };
        // Without assertions or messages, logic that reaches no output is for the scan to judge.
        if !(0..is_new.len()).any(is_checker) && self.silent_macros.iter().all(|&line| first_build.contains(&(line, 0)))
        {
            return;
        }
        let modules = self.outline.units.iter().filter(|unit| matches!(unit.kind, UnitKind::Module | UnitKind::Shared));
        let modules = modules.filter(|unit| !is_new[unit.name] && is_new[unit.range.clone()].contains(&true));
        for range in modules.flat_map(|unit| inert::statements(self, unit, &is_new)).collect_vec() {
            self.removed[range.clone()].fill(true);
            self.acts[range.clone()].fill(false);
            range.for_each(|at| _ = self.fillers.remove(&at));
        }
    }

    /// A removed statement is harmless if it writes only variables that nothing else names.
    fn report_what_acts(&mut self) {
        let tokens = &self.tokens;
        let acting = |removal: &&Removal| self.acts[removal.range.start] && self.is_needed(removal.range.start);
        let removals = self.outline.removals.iter().filter(acting).collect_vec();
        let mut mentions = HashMap::<&str, usize>::default();
        if !removals.is_empty() {
            self.shown().for_each(|at| *mentions.entry(tokens[at].name()).or_default() += 1);
        }
        // `.*` reads a variable without naming it.
        let wildcards = (0..tokens.len()).filter(|&at| tokens[at].text == "." && tokens[at + 1].text == "*");
        let connect_by_name: HashSet<_> = wildcards.map(|at| self.unit_at(at).name).collect();
        let mut found = Vec::new();
        for removal in removals {
            let unit = self.unit_at(removal.range.start);
            let is_private = |declaration: usize| {
                declaration >= unit.body
                    && mentions
                        .get(tokens[declaration].name())
                        .is_none_or(|&count| count == usize::from(!self.removed[declaration]))
                    && !connect_by_name.contains(&unit.name)
            };
            let matters = self.outline.effects[removal.effects.clone()].iter().any(|effect| match effect.kind {
                EffectKind::Write(declaration) => !removal.range.contains(&declaration) && !is_private(declaration),
                EffectKind::Wait | EffectKind::Jump => effect.owner.is_none_or(|owner| !removal.range.contains(&owner)),
                EffectKind::Unknown => true,
            });
            if matters {
                found.extend(
                    removal
                        .range
                        .clone()
                        .dedup_by(|&a, &b| tokens[a].line == tokens[b].line)
                        .map(|at| (removal.obstacle.clone(), at)),
                );
            }
        }
        let strengths = self.outline.strengths.iter().filter(|&&at| self.is_needed(at) && !self.removed[at]);
        found.extend(strengths.map(|&at| (Obstacle::DriveStrength, at)));
        self.obstacles.extend(found);
    }

    fn unit_index_at(&self, at: usize) -> usize {
        self.outline.units.partition_point(|unit| unit.range.end <= at)
    }

    pub(super) fn unit_at(&self, at: usize) -> &Unit {
        &self.outline.units[self.unit_index_at(at)]
    }

    pub(super) fn is_needed(&self, at: usize) -> bool {
        self.needed[self.unit_index_at(at)]
    }

    pub(super) fn is_shown(&self, at: usize) -> bool {
        !self.removed[at] && self.is_needed(at)
    }

    pub(super) fn needed_units(&self) -> impl Iterator<Item = &Unit> {
        self.outline.units.iter().zip(&self.needed).filter(|(_, needed)| **needed).map(|(unit, _)| unit)
    }

    pub(super) fn kept(&self, range: Range<usize>) -> impl DoubleEndedIterator<Item = usize> {
        range.filter(|&at| !self.removed[at])
    }

    /// The tokens that the front end is to see.
    pub(super) fn shown(&self) -> impl Iterator<Item = usize> {
        self.needed_units().flat_map(|unit| self.kept(unit.range.clone()))
    }

    pub(super) fn top_unit(&self) -> &Unit {
        &self.outline.units[self.top]
    }

    pub fn top(&self) -> &'a str {
        self.tokens[self.top_unit().name].name()
    }

    /// Ports and nothing else: the outline of a cell.
    pub(super) fn is_stub(&self, unit: &Unit) -> bool {
        let tokens = &self.tokens;
        let end = unit.range.clone().rev().find(|&at| tokens[at].text == "endmodule");
        let declares = |item: Range<usize>| match tokens[item.start].text {
            "parameter" | "localparam" | "endmodule" => true,
            "input" | "output" | "inout" | "wire" | "reg" | "logic" => !tokens.holds(item, &["="]),
            _ => false,
        };
        let has_initial_value = tokens.outermost(unit.name..unit.body).any(|at| {
            tokens[at].text == "(" && tokens.before(at).text != "#" && tokens.holds(tokens.inside(at), &["="])
        });
        end.is_some_and(|end| !has_initial_value && tokens.split(unit.body..end, ";").into_iter().all(declares))
    }

    /// The lines that lie between the header and the end of each stub that has outputs.
    pub fn stub_bodies(&self) -> impl Iterator<Item = RangeInclusive<Line>> {
        let stubs =
            self.needed_units().filter(|unit| self.is_stub(unit) && self.tokens.holds(unit.range.clone(), &["output"]));
        stubs.map(|unit| self.tokens[unit.body - 1].line..=self.tokens[unit.range.end - 1].line)
    }

    pub(super) fn port_list(&self, unit: &Unit) -> Option<Range<usize>> {
        let tokens = &self.tokens;
        let is_list = |&at: &usize| tokens[at].text == "(" && tokens.before(at).text != "#";
        tokens.outermost(unit.name..unit.body).find(is_list).map(|bracket| tokens.inside(bracket))
    }

    pub(super) fn ports(&self, unit: &Unit) -> Vec<&'a str> {
        let tokens = &self.tokens;
        let ports = self.port_list(unit).map(|list| tokens.split(list, ",")).unwrap_or_default();
        ports.into_iter().filter_map(|port| tokens.declared_name(port)).map(|at| tokens[at].name()).collect()
    }

    fn wordings_of(&self, range: Range<usize>) -> Vec<(Wording, Range<usize>)> {
        let mut wordings = Vec::new();
        let mut start = range.start;
        while start < range.end {
            let line = self.tokens[start].line;
            let end = (start..range.end).find(|&at| self.tokens[at].line != line).unwrap_or(range.end);
            wordings.push(((line, self.hash(start..end)), start..end));
            start = end;
        }
        wordings
    }

    fn hash(&self, places: impl Iterator<Item = usize>) -> u64 {
        digest_all(places.map(|at| self.tokens[at].text))
    }

    /// The lines of the modules that are needed, whether or not they were removed, outside what is `unbuilt`.
    pub fn wordings(&self, unbuilt: &Unbuilt) -> impl Iterator<Item = Wording> {
        let left_out = self.within(unbuilt);
        let lines = self.needed_units().flat_map(|unit| self.wordings_of(unit.range.clone()));
        let lines = lines.filter(move |(_, range)| left_out[range.clone()].contains(&false));
        lines.map(|(wording, _)| wording).chain(self.silent_macros.iter().map(|&line| (line, 0)))
    }

    /// The lines with something on them for the front end.
    pub fn shown_wordings(&self) -> impl Iterator<Item = Wording> {
        let all = self.needed_units().flat_map(|unit| self.wordings_of(unit.range.clone()));
        all.filter(|(_, range)| self.kept(range.clone()).next().is_some()).map(|(wording, _)| wording)
    }

    /// Flags the tokens of the modules and branches that the first build leaves out, but for the first of each.
    fn within(&self, unbuilt: &Unbuilt) -> Vec<bool> {
        let mut flags = vec![false; self.tokens.len()];
        let modules = self.outline.units.iter().filter(|unit| self.tokens[unit.range.start].text == "module");
        let ranges = self.outline.branches.iter().chain(modules.map(|unit| &unit.range));
        for range in
            ranges.filter(|range| !range.is_empty() && unbuilt.first_lines.contains(&self.tokens[range.start].line))
        {
            flags[range.start + 1..range.end].fill(true);
        }
        flags
    }

    /// Builds with the same digest are the same circuit. If the digest is the first build's, so is what is `unbuilt`.
    pub fn digest(&self, unbuilt: &Unbuilt) -> u64 {
        let left_out = self.within(unbuilt);
        let is_built = |unit: &&Unit| !left_out[unit.range.end - 1] || unit.kind != UnitKind::Module;
        let places = self.needed_units().filter(is_built).flat_map(|unit| unit.range.clone());
        self.hash(places.filter(|&at| !left_out[at] && (!self.removed[at] || self.fillers.contains(&at))))
    }

    pub fn obstacles(&self, unbuilt: &Unbuilt) -> Vec<(Obstacle, Line)> {
        self.built_obstacles(&self.obstacles, unbuilt)
    }

    /// Those whose token is built, each with its line.
    pub(super) fn built_obstacles(&self, obstacles: &[(Obstacle, usize)], unbuilt: &Unbuilt) -> Vec<(Obstacle, Line)> {
        let left_out = self.within(unbuilt);
        let built = obstacles.iter().filter(|(_, at)| !left_out[*at]);
        built.map(|(obstacle, at)| (obstacle.clone(), self.tokens[*at].line)).collect()
    }
}
