//! The sums of products and words that RTL spells as a tree of operators.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_logic::Lit;
use laocoon_netlist::Direction;
use laocoon_netlist::words::{Bit, Cell, Op};

use super::Version;

/// Every word is as wide as the sum, and starts with its lowest bit.
#[derive(Clone, Debug)]
pub(crate) struct Sum {
    pub bits: Vec<Lit>,
    pub addends: Vec<Addend>,
}

#[derive(Clone, Debug)]
pub(crate) struct Addend {
    pub is_negated: bool,
    pub word: Vec<Lit>,
    pub factor: Option<Vec<Lit>>,
}

/// Those that are more than one addition. An operator that only one other reads is part of that one's sum.
pub(super) fn find(version: Version) -> Vec<Sum> {
    let Some(module) = version.netlist.any_flat_words() else { return Vec::new() };
    let operators = module.cells.iter().filter(|cell| matches!(cell.op, Op::Add | Op::Subtract | Op::Multiply));
    let by_lowest_bit: HashMap<_, _> =
        operators.clone().filter_map(|cell| Some((*cell.output.first()?, cell))).collect();
    let ports = module.ports.iter().filter(|port| port.direction != Direction::Input).map(|port| &port.bits);
    let read = module.cells.iter().flat_map(|cell| &cell.inputs).chain(ports).flatten();
    let readers = read.filter(|bit| by_lowest_bit.contains_key(bit)).counts();
    let part = |word: &[Bit]| {
        let cell = by_lowest_bit.get(word.first()?)?;
        if readers[&word[0]] == 1 && cell.output.starts_with(word) { Some(*cell) } else { None }
    };
    // Bits that nothing reads have no gates.
    let used_width = |cell: &Cell| cell.output.iter().take_while(|&&bit| version.lit(bit).is_some()).count();

    let mut sums = Vec::new();
    let mut absorbed = HashSet::default();
    for root in operators {
        let width = used_width(root);
        let lits = |word: &[Bit]| word[..width].iter().map(|&bit| version.lit(bit)).collect::<Option<Vec<_>>>();
        let mut addends = Vec::new();
        let mut seen = HashSet::from_iter(root.output.first().copied());
        let mut pending = vec![(root, false)];
        while let Some((cell, is_negated)) = pending.pop() {
            if cell.op == Op::Multiply {
                addends.push(lits(&cell.inputs[0]).zip(lits(&cell.inputs[1])).map(|(word, factor)| Addend {
                    is_negated,
                    word,
                    factor: Some(factor),
                }));
                continue;
            }
            for (word, is_negated) in cell.inputs.iter().zip([is_negated, is_negated != (cell.op == Op::Subtract)]) {
                match part(&word[..width]).filter(|part| seen.insert(part.output[0])) {
                    Some(part) => {
                        absorbed.insert(part.output[0]);
                        pending.push((part, is_negated));
                    }
                    None => addends.push(lits(word).map(|word| Addend { is_negated, word, factor: None })),
                }
            }
        }
        if let (Some(bits), Some(addends)) = (lits(&root.output), addends.into_iter().collect::<Option<Vec<_>>>())
            && width > 0
            && (addends.len() > 2 || addends.iter().any(|addend| addend.factor.is_some()))
        {
            sums.push((root.output[0], Sum { bits, addends }));
        }
    }
    sums.into_iter().filter(|(lowest, _)| !absorbed.contains(lowest)).map(|(_, sum)| sum).collect_vec()
}
