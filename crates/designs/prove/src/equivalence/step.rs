//! Both designs in a state that a [`Relation`] allows, and what their stored bits and outputs then take.

use laocoon_netlist::Algebra;

use super::Problem;
use super::relation::{Relation, Source, Variable};
use super::side::{Pins, Side};
use crate::ternary::{evaluate, evaluate_known, inverted_if, read};

/// What a state and its inputs are made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Choice {
    /// An input of the design, or of the reference alone.
    Input {
        side: usize,
        input: usize,
    },
    Variable(Variable),
    /// One bit of the number of a table's row.
    Row {
        table: usize,
        bit: u32,
    },
}

/// Each pair is the design's, then the reference's. A bit's next value is inverted if it starts at 1.
pub(super) struct Step<V> {
    /// Where two tables share a variable, only some of their rows go together.
    pub valid: V,
    pub pins: [Vec<Pins<V>>; 2],
    pub outputs: [Vec<V>; 2],
    /// Whether the reference's are anything but `x`.
    pub next_known: Vec<V>,
    pub outputs_known: Vec<V>,
}

impl<V: Copy> Step<V> {
    /// Also returns the value of each side's nodes.
    pub fn new<A: Algebra<Value = V>>(
        problem: &Problem,
        relation: &Relation,
        algebra: &mut A,
        mut choose: impl FnMut(&mut A, Choice) -> V,
    ) -> (Self, [Vec<V>; 2]) {
        let [design, reference] = &problem.sides;
        let zero = algebra.constant(false);
        let one = algebra.constant(true);
        let mut values = [design, reference].map(|side| vec![zero; side.nodes().len()]);
        let mut known = vec![one; reference.nodes().len()];
        let mut has_unknowns = false;

        for (input, leaf) in design.inputs.iter().enumerate().filter(|(_, leaf)| !leaf.is_constant()) {
            values[0][leaf.node()] = choose(algebra, Choice::Input { side: 0, input });
        }
        for (input, leaf) in reference.inputs.iter().enumerate().filter(|(_, leaf)| !leaf.is_constant()) {
            if problem.knowledge.unknown_inputs.contains(&input) {
                known[leaf.node()] = zero;
                has_unknowns = true;
            } else if let Some(source) = problem.pair.source(input) {
                values[1][leaf.node()] = values[0][design.inputs[source].node()];
            } else {
                values[1][leaf.node()] = choose(algebra, Choice::Input { side: 1, input });
            }
        }

        let mut variables = Variables::of_tables(relation, algebra, &mut choose);
        for (side, bits) in [&design.bits, &reference.bits].into_iter().enumerate() {
            for (index, bit) in bits.iter().enumerate() {
                let node = bit.value.node();
                if let Source::Is(variable, inverted) = relation.source(side, index) {
                    let value =
                        *variables.slot(variable).get_or_insert_with(|| choose(algebra, Choice::Variable(variable)));
                    values[side][node] = inverted_if(algebra, value, inverted != relation.start[side][index]);
                } else {
                    known[node] = zero;
                    has_unknowns = true;
                }
            }
        }
        evaluate(algebra, design.nodes(), &mut values[0]);
        evaluate(algebra, reference.nodes(), &mut values[1]);
        if has_unknowns {
            evaluate_known(algebra, reference.nodes(), &values[1], &mut known);
        }

        let step = Self {
            valid: variables.valid,
            pins: [0, 1].map(|side| pins(algebra, &problem.sides[side], &values[side], &relation.start[side])),
            outputs: [0, 1]
                .map(|side| problem.sides[side].outputs.iter().map(|&lit| read(algebra, &values[side], lit)).collect()),
            next_known: reference.bits.iter().map(|bit| known[bit.pins.next.node()]).collect(),
            outputs_known: reference.outputs.iter().map(|lit| known[lit.node()]).collect(),
        };
        (step, values)
    }

    pub fn map<W>(&self, f: impl Fn(V) -> W) -> Step<W> {
        let all = |values: &Vec<V>| values.iter().map(|&value| f(value)).collect();
        Step {
            valid: f(self.valid),
            pins: self.pins.each_ref().map(|bits| bits.iter().map(|pins| pins.map(&f)).collect()),
            outputs: self.outputs.each_ref().map(all),
            next_known: all(&self.next_known),
            outputs_known: all(&self.outputs_known),
        }
    }
}

fn pins<A: Algebra<Value: Copy>>(
    algebra: &mut A,
    side: &Side,
    values: &[A::Value],
    start: &[bool],
) -> Vec<Pins<A::Value>> {
    let from_zero =
        side.bits.iter().zip(start).map(|(bit, &high)| Pins { next: bit.pins.next.inverted_if(high), ..bit.pins });
    from_zero.map(|pins| pins.map(|pin| read(algebra, values, pin))).collect()
}

struct Variables<V> {
    classes: Vec<Option<V>>,
    groups: Vec<Option<V>>,
    valid: V,
}

impl<V: Copy> Variables<V> {
    /// With the values that a row of each table gives.
    fn of_tables<A: Algebra<Value = V>>(
        relation: &Relation,
        algebra: &mut A,
        choose: &mut impl FnMut(&mut A, Choice) -> V,
    ) -> Self {
        let mut this = Self {
            classes: vec![None; relation.class_count()],
            groups: vec![None; relation.group_count()],
            valid: algebra.constant(true),
        };
        *this.slot(Variable::CONSTANT) = Some(algebra.constant(false));
        for (number, table) in relation.tables.iter().enumerate() {
            let bits = 0..table.rows.next_power_of_two().ilog2();
            let row: Vec<_> = bits.map(|bit| choose(algebra, Choice::Row { table: number, bit })).collect();
            for (variable, levels) in table.columns(relation) {
                let value = look_up(algebra, &row, 0, &|index| levels >> (index % table.rows) & 1 == 1);
                if let Some(earlier) = *this.slot(variable) {
                    let differs = algebra.xor(earlier, value);
                    let agrees = algebra.not(differs);
                    this.valid = algebra.and(this.valid, agrees);
                } else {
                    *this.slot(variable) = Some(value);
                }
            }
        }
        this
    }

    fn slot(&mut self, variable: Variable) -> &mut Option<V> {
        match variable {
            Variable::Class(class) => &mut self.classes[class],
            Variable::Group(group) => &mut self.groups[group],
        }
    }
}

/// The level at `first` plus `index`, whose lowest bit comes first.
fn look_up<A: Algebra<Value: Copy>>(
    algebra: &mut A,
    index: &[A::Value],
    first: usize,
    level: &impl Fn(usize) -> bool,
) -> A::Value {
    let Some((&top, rest)) = index.split_last() else { return algebra.constant(level(first)) };
    let low = look_up(algebra, rest, first, level);
    let high = look_up(algebra, rest, first + (1 << rest.len()), level);
    let differs = algebra.xor(low, high);
    let change = algebra.and(top, differs);
    algebra.xor(low, change)
}
