//! Which of a host's own cells can serve as an inverter, an AND, an XOR or a flip-flop, by function alone.

use itertools::Itertools;
use laocoon_netlist::{Cell, CellId, CellKind, Expr, Netlist, Primitive, StateKind, Var};

/// Wider cells are not searched for ways to tie their pins.
const MOST_INPUTS: usize = 6;

/// One way to wire a cell.
#[derive(Clone, Debug)]
pub(crate) struct CellWiring {
    pub cell: CellId,
    /// Each free pin, and whether the cell inverts it on the way in. A flip-flop has its data, then its clock.
    pub inputs: Vec<(usize, bool)>,
    /// The other inputs, tied to constants.
    pub ties: Vec<(usize, bool)>,
    pub output: usize,
    pub inverts: bool,
}

/// Each list has at least one wiring, and only those with the fewest tied pins.
#[derive(Clone, Debug, Default)]
pub(crate) struct CellMap {
    pub inverters: Vec<CellWiring>,
    /// Of any width; NAND, OR and NOR are ANDs with inverted pins.
    pub ands: Vec<CellWiring>,
    /// Empty where the host has none: ANDs then stand in.
    pub xors: Vec<CellWiring>,
    pub flip_flops: Vec<CellWiring>,
}

impl CellMap {
    /// Verilog primitives are added to the netlist only for what none of its cells can do.
    pub fn of(netlist: &mut Netlist) -> Self {
        let mut cell_map = Self::default();
        for (id, cell) in netlist.cells() {
            cell_map.add_cell(id, cell);
        }
        let primitive =
            |primitive: Primitive, terminals| primitive.cell(terminals).expect("the terminals suit the primitive");
        let spares = [
            (cell_map.inverters.is_empty(), primitive(Primitive::Not, 2)),
            (cell_map.ands.is_empty(), primitive(Primitive::And, 3)),
            (cell_map.flip_flops.is_empty(), Cell::register(StateKind::FlipFlop, true)),
        ];
        for (_, cell) in spares.into_iter().filter(|(missing, _)| *missing) {
            let id = netlist.add_cell(cell);
            cell_map.add_cell(id, netlist.cell(id));
        }
        for wirings in [&mut cell_map.inverters, &mut cell_map.ands, &mut cell_map.xors, &mut cell_map.flip_flops] {
            *wirings = wirings.drain(..).min_set_by_key(|wiring| wiring.ties.len());
        }
        // A tied XOR would stand out, where ANDs can do its job.
        cell_map.xors.retain(|wiring| wiring.ties.is_empty());
        cell_map
    }

    fn add_cell(&mut self, id: CellId, cell: &Cell) {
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
                let wiring = |inputs, inverts| CellWiring { cell: id, inputs, ties: ties.clone(), output, inverts };
                let values = table(drive.value());
                match &cell.states[..] {
                    [] => self.add_gate(&values, &free, wiring),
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
                                .map(|data| wiring(vec![(free[data], false), (free[1 - data], false)], false)),
                        );
                    }
                    _ => {}
                }
            }
        }
    }

    fn add_gate(&mut self, values: &[bool], free: &[usize], wiring: impl Fn(Vec<(usize, bool)>, bool) -> CellWiring) {
        let upright = || free.iter().map(|&pin| (pin, false)).collect();
        let lone_row =
            |value: bool| values.iter().positions(|&other| other == value).exactly_one().ok().map(|row| (row, !value));
        match values {
            [true, false] => self.inverters.push(wiring(upright(), true)),
            [_] | [_, _] => {}
            [false, true, true, false] | [true, false, false, true] => self.xors.push(wiring(upright(), values[0])),
            _ => {
                let pins =
                    |row: usize| free.iter().enumerate().map(|(place, &pin)| (pin, row >> place & 1 == 0)).collect();
                self.ands.extend(lone_row(true).or(lone_row(false)).map(|(row, inverts)| wiring(pins(row), inverts)));
            }
        }
    }
}
