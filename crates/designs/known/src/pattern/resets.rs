//! A pattern's resets. A copy may be reset in another style, to other values or not at all, so they are left out.

use itertools::Itertools;
use laocoon_logic::{Lit, Logic};
use laocoon_netlist::{Direction, Netlist};

/// Each costs a pass over the logic.
const MOST_TRIED: usize = 64;

/// Each as the literal that is true in normal operation.
pub(super) struct Resets {
    pub asynchronous: Vec<Lit>,
    /// The input that forces most registers, if it forces half of them or eight.
    pub synchronous: Option<Lit>,
}

impl Resets {
    /// `given` are literals that are always true.
    pub fn find(netlist: &Netlist, logic: &Logic, given: &[Lit]) -> Self {
        let ports = netlist.ports().iter().filter(|port| port.direction == Direction::Input && port.nets.len() == 1);
        let inputs = ports.map(|port| logic.net(port.nets[0])).filter(|lit| logic.as_input(*lit).is_some());
        let tried = inputs.take(MOST_TRIED).flat_map(|lit| [lit, !lit]).collect_vec();
        let registers = logic.storage();
        let counts = |truth: Option<Lit>| {
            let reduced = logic.assuming(given.iter().copied().chain(truth));
            let running =
                registers.iter().filter(|bit| reduced(bit.clear) == Lit::FALSE && reduced(bit.preset) == Lit::FALSE);
            let forced = registers.iter().filter(|bit| reduced(bit.next).is_constant());
            let held =
                registers.iter().filter(|bit| reduced(bit.clear) == Lit::TRUE || reduced(bit.preset) == Lit::TRUE);
            Counts { running: running.count(), held: held.count(), forced: forced.count() }
        };
        let usual = counts(None);
        let tried = tried.into_iter().map(|truth| (truth, counts(Some(truth)))).collect_vec();
        let asynchronous = tried.iter().filter(|(_, counts)| counts.held > usual.held).map(|&(truth, _)| !truth);
        let asynchronous = asynchronous.unique_by(|truth| truth.node()).collect_vec();
        let forcing = tried.iter().filter(|(truth, counts)| {
            counts.forced > usual.forced
                && 2 * counts.forced + 1 >= usual.running.min(16)
                && !asynchronous.contains(&!*truth)
        });
        let widest = forcing.min_by_key(|(_, counts)| std::cmp::Reverse(counts.forced));
        Self { synchronous: widest.map(|&(truth, _)| !truth), asynchronous }
    }
}

struct Counts {
    /// The registers that no asynchronous pin can move.
    running: usize,
    /// Those that one holds at a constant.
    held: usize,
    /// Those whose next value is a constant.
    forced: usize,
}
