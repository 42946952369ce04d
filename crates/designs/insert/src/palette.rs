//! Which of a host's own cells can serve as an inverter, an AND, an XOR or a flip-flop, by function alone.

use itertools::Itertools;
use laocoon_netlist::{Cell, CellId, CellKind, Expr, Netlist, Primitive, StateKind, Var};

/// Wider cells are not searched for ways to tie their pins.
const MOST_INPUTS: usize = 6;

/// One way to wire a cell.
#[derive(Clone, Debug)]
pub(crate) struct Recipe {
    pub cell: CellId,
    /// Each free pin, and whether the cell inverts it on the way in. A flip-flop has its data, then its clock.
    pub inputs: Vec<(usize, bool)>,
    /// The other inputs, tied to constants.
    pub ties: Vec<(usize, bool)>,
    pub output: usize,
    pub inverts: bool,
}

/// Each list has at least one recipe, and only those with the fewest tied pins.
#[derive(Clone, Debug, Default)]
pub(crate) struct Palette {
    pub inverters: Vec<Recipe>,
    /// Of any width; NAND, OR and NOR are ANDs with inverted pins.
    pub ands: Vec<Recipe>,
    /// Empty where the host has none: ANDs then stand in.
    pub xors: Vec<Recipe>,
    pub flip_flops: Vec<Recipe>,
}

impl Palette {
    /// Verilog primitives are added to the netlist only for what none of its cells can do.
    pub fn of(netlist: &mut Netlist) -> Self {
        let mut palette = Self::default();
        netlist.cells().for_each(|(id, cell)| palette.learn(id, cell));
        let primitive =
            |primitive: Primitive, terminals| primitive.cell(terminals).expect("the terminals suit the primitive");
        let spares = [
            (palette.inverters.is_empty(), primitive(Primitive::Not, 2)),
            (palette.ands.is_empty(), primitive(Primitive::And, 3)),
            (palette.flip_flops.is_empty(), Cell::register(StateKind::FlipFlop, true)),
        ];
        for (_, cell) in spares.into_iter().filter(|(missing, _)| *missing) {
            let id = netlist.add_cell(cell);
            palette.learn(id, netlist.cell(id));
        }
        for recipes in [&mut palette.inverters, &mut palette.ands, &mut palette.xors, &mut palette.flip_flops] {
            *recipes = recipes.drain(..).min_set_by_key(|recipe| recipe.ties.len());
        }
        // A tied XOR would stand out, where ANDs can do its job.
        palette.xors.retain(|recipe| recipe.ties.is_empty());
        palette
    }

    fn learn(&mut self, id: CellId, cell: &Cell) {
        let pins = cell.inputs().collect_vec();
        let usable = matches!((cell.kind(), cell.states.len()), (CellKind::Combinational, _) | (CellKind::FlipFlop, 1));
        if !usable || pins.len() > MOST_INPUTS {
            return;
        }
        for levels in pins.iter().map(|_| [None, Some(false), Some(true)]).multi_cartesian_product() {
            let free = pins.iter().zip(&levels).filter(|(_, level)| level.is_none()).map(|(&pin, _)| pin).collect_vec();
            let ties = pins.iter().zip(&levels).filter_map(|(&pin, level)| Some((pin, (*level)?))).collect_vec();
            // A row for each value of the free pins and, above them, of the stored bit.
            let table = |function: &Expr| {
                let read = |row: usize, var| match var {
                    Var::Pin(pin) => free
                        .iter()
                        .position(|&free| free == pin)
                        .map_or(ties.contains(&(pin, true)), |place| row >> place & 1 == 1),
                    Var::State(_) => row >> free.len() == 1,
                };
                (0..1 << (free.len() + cell.states.len())).map(|row| function.eval(&|var| read(row, var))).collect_vec()
            };
            for (output, drive) in cell.drives() {
                let recipe = |inputs, inverts| Recipe { cell: id, inputs, ties: ties.clone(), output, inverts };
                let values = table(drive.value());
                match &cell.states[..] {
                    [] => self.learn_gate(&values, &free, recipe),
                    [state]
                        if free.len() == 2
                            && !table(&state.clear).contains(&true)
                            && !table(&state.preset).contains(&true) =>
                    {
                        let column = |place: usize| (0..8).map(|row| row >> place & 1 == 1).collect_vec();
                        let fits = |&data: &usize| {
                            table(&state.next) == column(data)
                                && table(&state.clock) == column(1 - data)
                                && values == column(2)
                        };
                        self.flip_flops.extend(
                            (0..2)
                                .find(fits)
                                .map(|data| recipe(vec![(free[data], false), (free[1 - data], false)], false)),
                        );
                    }
                    _ => {}
                }
            }
        }
    }

    fn learn_gate(&mut self, values: &[bool], free: &[usize], recipe: impl Fn(Vec<(usize, bool)>, bool) -> Recipe) {
        let upright = || free.iter().map(|&pin| (pin, false)).collect();
        let lone_row =
            |value: bool| values.iter().positions(|&other| other == value).exactly_one().ok().map(|row| (row, !value));
        match values {
            [true, false] => self.inverters.push(recipe(upright(), true)),
            [_] | [_, _] => {}
            [false, true, true, false] | [true, false, false, true] => self.xors.push(recipe(upright(), values[0])),
            _ => {
                let pins =
                    |row: usize| free.iter().enumerate().map(|(place, &pin)| (pin, row >> place & 1 == 0)).collect();
                self.ands.extend(lone_row(true).or(lone_row(false)).map(|(row, inverts)| recipe(pins(row), inverts)));
            }
        }
    }
}
