//! A guess at how the stored bits of two designs go together. It starts as strong as it can be, with every bit
//! constant, and each step that breaks it makes it weaker.

use std::hash::Hash;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_logic::{Lit, splat};

use super::side::Pins;
use super::step::Step;
use super::table::Table;

/// One free bit of the joint state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Variable {
    /// Bits of the design that have always been equal, and the bits of the reference that follow them.
    Class(usize),
    /// Bits of the reference that have always been equal, and that follow nothing in the design.
    Group(usize),
}

impl Variable {
    pub const CONSTANT: Self = Self::Class(0);
}

/// What a stored bit holds, once it is inverted if it starts at 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    /// A variable, or its inverse.
    Is(Variable, bool),
    /// A bit of the reference that has been `x` too often to tell which class it follows.
    Unknown,
}

#[derive(Clone)]
struct Group {
    /// The classes that it has agreed with wherever it was not `x`, each as a literal.
    candidates: Vec<Lit>,
    was_known: bool,
}

#[derive(Clone)]
pub(super) struct Relation {
    /// For each bit of the design and of the reference, its level after the reset.
    pub start: [Vec<bool>; 2],
    /// For each bit of the design its class, and for each bit of the reference its group.
    sets: [Vec<usize>; 2],
    /// The first bit of each class but the constant one, and of each group.
    leaders: [Vec<usize>; 2],
    groups: Vec<Group>,
    /// For each bit of the reference, the design's that is likely to be its twin, as a literal.
    hints: Vec<Option<Lit>>,
    /// Whether a bit follows its twin even after they were seen to differ, so that the rest can still be proved.
    pub is_lenient: bool,
    pub tables: Vec<Table>,
    pub differing_outputs: Vec<bool>,
}

impl Relation {
    /// The reference's `open` bits may start at either level.
    pub fn new(start: [Vec<bool>; 2], open: &[bool], hints: Vec<Option<Lit>>, outputs: usize) -> Self {
        let candidates = [vec![Lit::FALSE], vec![Lit::FALSE, Lit::TRUE]];
        let first = |level| open.iter().position(|&is_open| is_open == level).unwrap_or(0);
        Self {
            sets: [vec![0; start[0].len()], open.iter().map(|&is_open| usize::from(is_open)).collect()],
            leaders: [vec![0], vec![first(false), first(true)]],
            groups: candidates.map(|candidates| Group { candidates, was_known: false }).into(),
            start,
            hints,
            is_lenient: false,
            tables: Vec::new(),
            differing_outputs: vec![false; outputs],
        }
    }

    pub fn class_count(&self) -> usize {
        self.leaders[0].len()
    }

    pub fn group_count(&self) -> usize {
        self.groups.len()
    }

    pub fn class_of(&self, design_bit: usize) -> usize {
        self.sets[0][design_bit]
    }

    /// The side and the bit that stand for a variable which is not the constant.
    pub fn leader(&self, variable: Variable) -> (usize, usize) {
        match variable {
            Variable::Class(class) => (0, self.leaders[0][class]),
            Variable::Group(group) => (1, self.leaders[1][group]),
        }
    }

    pub fn group_leader(&self, reference_bit: usize) -> usize {
        self.leaders[1][self.sets[1][reference_bit]]
    }

    pub fn candidates(&self, reference_bit: usize) -> &[Lit] {
        &self.groups[self.sets[1][reference_bit]].candidates
    }

    pub fn was_known(&self, reference_bit: usize) -> bool {
        self.groups[self.sets[1][reference_bit]].was_known
    }

    fn hinted_class(&self, bit: usize) -> Option<Lit> {
        let twin = self.hints[bit]?;
        let starts_differ = self.start[0][twin.node()] != self.start[1][bit];
        Some(Lit::of(self.sets[0][twin.node()]).inverted_if(twin.is_inverted() != starts_differ))
    }

    /// Whether a lenient relation holds the bit to a twin that it has been seen to differ from.
    pub fn is_broken(&self, bit: usize) -> bool {
        self.is_lenient
            && self.hinted_class(bit).is_some_and(|class| self.candidates(bit).binary_search(&class).is_err())
    }

    /// The design's bit that one of the reference follows, if that is not the constant.
    pub fn twin(&self, bit: usize) -> Option<Lit> {
        let Source::Is(Variable::Class(class @ 1..), inverted) = self.source(1, bit) else { return None };
        let hinted = self.hints[bit].map(Lit::node).filter(|&twin| self.sets[0][twin] == class);
        let twin = hinted.unwrap_or(self.leaders[0][class]);
        Some(Lit::of(twin).inverted_if(inverted ^ self.start[0][twin] ^ self.start[1][bit]))
    }

    pub fn source(&self, side: usize, bit: usize) -> Source {
        let of_class = |class: Lit| Source::Is(Variable::Class(class.node()), class.is_inverted());
        if side == 0 {
            return of_class(Lit::of(self.sets[0][bit]));
        }
        let candidates = self.candidates(bit);
        match (self.hinted_class(bit), candidates) {
            (Some(class), _) if self.is_lenient || candidates.binary_search(&class).is_ok() => of_class(class),
            (_, []) => Source::Is(Variable::Group(self.sets[1][bit]), false),
            (_, [only]) => of_class(*only),
            _ => Source::Unknown,
        }
    }

    /// Equal for two relations only if they allow the same states.
    pub fn shape(&self) -> impl PartialEq + use<> {
        let source = |bit| (self.source(1, bit), self.candidates(bit).len() > 1 && self.was_known(bit));
        let sources = (0..self.hints.len()).map(source).collect_vec();
        let tables = self.tables.iter().map(|table| (table.rows, table.tied.len())).collect_vec();
        (self.class_count(), sources, tables)
    }

    /// Gives up whatever the step breaks.
    pub fn learn(&mut self, step: &Step<u64>) {
        let step = step.map(|word| word & step.valid);
        for (output, differs) in self.differing_outputs.iter_mut().enumerate() {
            *differs |= (step.outputs[0][output] ^ step.outputs[1][output]) & step.outputs_known[output] != 0;
        }
        let [design, reference] = &step.pins;
        let risen = (0..design.len()).filter(|&bit| self.sets[0][bit] == 0 && design[bit].next != 0).collect_vec();
        self.split_classes(|bit| design[bit], |pins| pins.next == 0);
        let before = self.twins_by_function();
        self.split_groups(|bit| (reference[bit], step.next_known[bit]));
        for (group, &leader) in self.groups.iter_mut().zip(&self.leaders[1]) {
            let (Some(own), Some(&known)) = (reference.get(leader), step.next_known.get(leader)) else { continue };
            group.was_known |= known != 0;
            group.candidates.retain(|class| {
                let other =
                    if class.is_constant() { Pins { next: 0, ..*own } } else { design[self.leaders[0][class.node()]] };
                let differs = own.next ^ other.next ^ splat(class.is_inverted());
                differs & known == 0 && own.clock == other.clock && own.force == other.force
            });
        }
        for (bit, twin) in before {
            if self.candidates(bit).is_empty() {
                self.hints[bit] = Some(twin);
            }
        }

        let mut tables = std::mem::take(&mut self.tables);
        tables.retain_mut(|table| {
            let pins = |bit| match self.source(1, bit) {
                Source::Is(variable, inverted) => {
                    let pins = self.pins_of(variable, &step, 0);
                    Pins { next: pins.next ^ splat(inverted) & step.valid, ..pins }
                }
                Source::Unknown => reference[bit],
            };
            let key = table.key.iter().map(|column| pins(column.bit)).collect_vec();
            let known = table.key.iter().fold(step.valid, |lanes, column| lanes & step.next_known[column.bit]);
            table.was_unknown |= known != step.valid;
            table.learn(&key, design, &risen, known)
        });
        self.tables = tables;
        self.untie_explained();
    }

    /// A bit that has risen only while a table's next state was `x` is held at 0 by that table, unless something else
    /// accounts for it.
    fn untie_explained(&mut self) {
        for number in 0..self.tables.len() {
            let table = &self.tables[number];
            if table.tied.iter().all(|column| column.levels != 0) {
                continue;
            }
            let moving = self.tables.iter().flat_map(|table| &table.tied).filter(|column| column.levels != 0);
            let mut explained: HashSet<_> = moving.map(|column| self.sets[0][column.bit]).collect();
            let others = (0..self.hints.len()).filter(|&bit| table.key.iter().all(|column| column.bit != bit));
            explained.extend(others.filter_map(|bit| self.twin(bit)).map(|twin| self.sets[0][twin.node()]));
            let classes = &self.sets[0];
            self.tables[number].tied.retain(|column| column.levels != 0 || !explained.contains(&classes[column.bit]));
        }
    }

    pub fn pins_of<V: Copy>(&self, variable: Variable, step: &Step<V>, zero: V) -> Pins<V> {
        if variable == Variable::CONSTANT {
            return Pins { clock: zero, force: zero, next: zero };
        }
        let (side, bit) = self.leader(variable);
        step.pins[side][bit]
    }

    /// In a lenient relation, the bits with no hint that are alone with one bit of the design.
    fn twins_by_function(&self) -> Vec<(usize, Lit)> {
        if !self.is_lenient {
            return Vec::new();
        }
        let sizes = self.sets[0].iter().counts();
        let keys: HashSet<_> = self.tables.iter().flat_map(|table| &table.key).map(|column| column.bit).collect();
        let unhinted = (0..self.hints.len()).filter(|bit| self.hints[*bit].is_none() && !keys.contains(bit));
        let twins = unhinted.filter_map(|bit| Some((bit, self.twin(bit)?)));
        twins.filter(|(_, twin)| sizes[&self.sets[0][twin.node()]] == 1).collect()
    }

    /// Parts the design's bits whose keys differ. What followed a class may follow any of its parts.
    pub fn split_classes<K: Eq + Hash>(&mut self, key: impl Fn(usize) -> K, is_constant: impl Fn(&K) -> bool) {
        let mut parts = HashMap::default();
        let mut children = HashMap::<usize, Vec<usize>>::default();
        for (bit, class) in self.sets[0].iter_mut().enumerate() {
            let own = key(bit);
            let stays = if *class == 0 { is_constant(&own) } else { own == key(self.leaders[0][*class]) };
            if !stays {
                let parent = *class;
                *class = *parts.entry((parent, own)).or_insert_with(|| {
                    children.entry(parent).or_default().push(self.leaders[0].len());
                    self.leaders[0].push(bit);
                    self.leaders[0].len() - 1
                });
            }
        }
        for group in self.groups.iter_mut().filter(|_| !children.is_empty()) {
            let of_parent = |parent: &Lit| {
                let inverted = parent.is_inverted();
                children
                    .get(&parent.node())
                    .into_iter()
                    .flatten()
                    .map(move |&child| Lit::of(child).inverted_if(inverted))
            };
            let new = group.candidates.iter().flat_map(of_parent).sorted_unstable().collect_vec();
            group.candidates.extend(new);
        }
    }

    fn split_groups<K: Eq + Hash>(&mut self, key: impl Fn(usize) -> K) {
        let mut parts = HashMap::default();
        for (bit, group) in self.sets[1].iter_mut().enumerate() {
            let own = key(bit);
            if own != key(self.leaders[1][*group]) {
                let parent = *group;
                *group = *parts.entry((parent, own)).or_insert_with(|| {
                    self.leaders[1].push(bit);
                    self.groups.push(self.groups[parent].clone());
                    self.groups.len() - 1
                });
            }
        }
    }

    /// Gives each bit of the design a class of its own, and each bit of the reference its hint's.
    pub fn pair_by_hints(&mut self) {
        self.groups.iter_mut().for_each(|group| group.candidates.clear());
        self.split_classes(|bit| bit, |_| false);
        self.split_groups(|bit| bit);
        for bit in 0..self.hints.len() {
            self.groups[self.sets[1][bit]].candidates = self.hinted_class(bit).into_iter().collect();
        }
    }

    /// Picks a class for each group that nothing more can be learned of, unless it is always `x`. Every class of the
    /// design is likely to be some group's.
    pub fn settle(&mut self) {
        let mut claimed = vec![false; self.class_count()];
        claimed[0] = true;
        let mut open = Vec::new();
        for bit in 0..self.hints.len() {
            match self.source(1, bit) {
                Source::Is(Variable::Class(class), _) => claimed[class] = true,
                Source::Unknown if self.was_known(bit) => open.push(self.sets[1][bit]),
                _ => {}
            }
        }
        for column in self.tables.iter().flat_map(|table| &table.tied) {
            claimed[self.sets[0][column.bit]] = true;
        }
        for group in open.into_iter().unique() {
            let candidates = &mut self.groups[group].candidates;
            let chosen = *candidates.iter().find(|class| !claimed[class.node()]).unwrap_or(&candidates[0]);
            claimed[chosen.node()] = true;
            *candidates = vec![chosen];
        }
    }
}
