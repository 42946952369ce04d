//! What must hold of a step for a relation to carry over to the next cycle.

use itertools::Itertools;
use laocoon_logic::{Graph, Lit};

use super::Problem;
use super::relation::{Relation, Source, Variable};
use super::side::Pins;
use super::step::Step;
use super::table::Table;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    DesignBit(usize),
    ReferenceBit(usize),
    Output(usize),
}

/// The two are equal wherever `care` holds.
pub(super) struct Claim {
    pub subject: Subject,
    pub care: Lit,
    pub pair: [Lit; 2],
}

pub(super) struct Claims<'a> {
    pub problem: &'a Problem<'a>,
    pub relation: &'a Relation,
    pub step: &'a Step<Lit>,
    pub graph: &'a mut Graph,
    pub list: Vec<Claim>,
}

impl Claims<'_> {
    fn add(&mut self, subject: Subject, care: Lit, pair: [Lit; 2]) {
        let care = self.graph.and(care, self.step.valid);
        if pair[0] != pair[1] && care != Lit::FALSE {
            self.list.push(Claim { subject, care, pair });
        }
    }

    /// That a bit's pins are those of a variable.
    fn follows(&mut self, subject: Subject, own: Pins<Lit>, known: Lit, variable: Variable, inverted: bool) {
        let other = self.relation.pins_of(variable, self.step, Lit::FALSE);
        self.add(subject, known, [own.next, other.next.inverted_if(inverted)]);
        if variable != Variable::CONSTANT {
            self.same_timing(subject, [own, other]);
        }
    }

    fn same_timing(&mut self, subject: Subject, [a, b]: [Pins<Lit>; 2]) {
        self.add(subject, Lit::TRUE, [a.clock, b.clock]);
        self.add(subject, Lit::TRUE, [a.force, b.force]);
    }

    /// Those that need no sweeping, as they are about one design alone or else are false.
    pub fn add_simple(&mut self) {
        let Self { problem, relation, step, .. } = *self;
        for (bit, &own) in step.pins[0].iter().enumerate() {
            self.follows(Subject::DesignBit(bit), own, Lit::TRUE, Variable::Class(relation.class_of(bit)), false);
        }
        for (bit, &own) in step.pins[1].iter().enumerate().filter(|(bit, _)| problem.sides[1].bits[*bit].is_live) {
            let subject = Subject::ReferenceBit(bit);
            let known = step.next_known[bit];
            match relation.source(1, bit) {
                Source::Is(variable @ (Variable::CONSTANT | Variable::Group(_)), inverted)
                    if !relation.is_broken(bit) =>
                {
                    let known = if variable == Variable::CONSTANT { known } else { Lit::TRUE };
                    self.follows(subject, own, known, variable, inverted);
                }
                Source::Unknown if relation.group_leader(bit) == bit => {
                    let next = |class: &Lit| {
                        let pins = relation.pins_of(Variable::Class(class.node()), step, Lit::FALSE);
                        pins.next.inverted_if(class.is_inverted())
                    };
                    let candidates = relation.candidates(bit);
                    self.add(subject, known, [next(&candidates[0]), next(&candidates[candidates.len() - 1])]);
                }
                _ => {}
            }
        }
        for table in &relation.tables {
            self.stays_in(table);
        }
    }

    /// The rest, which compare the two designs.
    pub fn add_crossing(&mut self) {
        let Self { problem, relation, step, .. } = *self;
        for (bit, &own) in step.pins[1].iter().enumerate().filter(|(bit, _)| !relation.is_broken(*bit)) {
            let subject = Subject::ReferenceBit(bit);
            let known = step.next_known[bit];
            match relation.source(1, bit) {
                Source::Is(variable @ Variable::Class(1..), inverted) => {
                    self.follows(subject, own, known, variable, inverted)
                }
                Source::Unknown if problem.sides[1].bits[bit].is_live => {
                    self.add(subject, Lit::TRUE, [known, Lit::FALSE])
                }
                _ => {}
            }
        }
        for output in (0..step.outputs_known.len()).filter(|&output| !relation.differing_outputs[output]) {
            let pair = [step.outputs[1][output], step.outputs[0][output]];
            self.add(Subject::Output(output), step.outputs_known[output], pair);
        }
    }

    fn stays_in(&mut self, table: &Table) {
        let subject = Subject::ReferenceBit(table.key[0].bit);
        let moving = table.columns(self.relation).filter(|(variable, _)| *variable != Variable::CONSTANT);
        let columns = moving
            .map(|(variable, levels)| (self.relation.pins_of(variable, self.step, Lit::FALSE), levels))
            .collect_vec();
        let mut in_some_row = Lit::FALSE;
        for row in 0..table.rows {
            let matching = columns.iter().map(|(pins, levels)| pins.next.inverted_if(levels >> row & 1 == 0));
            let in_row = matching.fold(Lit::TRUE, |all, matches| self.graph.and(all, matches));
            in_some_row = self.graph.or(in_some_row, in_row);
        }
        let known =
            table.key.iter().fold(Lit::TRUE, |all, column| self.graph.and(all, self.step.next_known[column.bit]));
        self.add(subject, known, [in_some_row, Lit::TRUE]);
        for (a, b) in columns.iter().filter(|(_, levels)| *levels != 0).tuple_windows() {
            self.same_timing(subject, [a.0, b.0]);
        }
    }
}
