//! The front end turns `word & constant` into wiring. This puts the AND back, so that a copy may have another mask.

use foldhash::HashMap;
use laocoon_netlist::Direction;
use laocoon_netlist::words::{Bit, Cell, Module, Op, Word};

/// For each net, the input or the cell's output that it is a bit of.
pub(super) fn origins(module: &Module) -> HashMap<Bit, &Word> {
    let inputs = module.ports.iter().filter(|port| port.direction == Direction::Input).map(|port| &port.bits);
    let words = inputs.chain(module.cells.iter().map(|cell| &cell.output));
    words.flat_map(|word| word.iter().map(move |&bit| (bit, word))).collect()
}

pub(super) fn with_masks(source: &Module) -> Module {
    let word_of = origins(source);
    let mut module = source.clone();
    for (index, cell) in source.cells.iter().enumerate() {
        if !matches!(cell.op, Op::Or | Op::Xor | Op::Add | Op::Subtract | Op::Multiply | Op::Mux) {
            continue;
        }
        for (place, operand) in cell.inputs.iter().enumerate() {
            let Some(whole) = operand.iter().find_map(|bit| word_of.get(bit)) else { continue };
            let width = whole.len().min(operand.len());
            let mask: Word = (0..width).map(|bit| Bit::constant(operand[bit] == whole[bit])).collect();
            let kept = mask.iter().filter(|&&bit| bit == Bit::ONE).count();
            let cleared = operand[..width].iter().filter(|&&bit| bit == Bit::ZERO).count();
            // A multiplexer that clears a word's low bits more likely overwrites them with some constant.
            let overwrites = cell.op == Op::Mux && mask.is_sorted();
            if kept < 2 || cleared == 0 || kept + cleared < width || overwrites {
                continue;
            }
            let output: Word = (module.bit_count..module.bit_count + width).map(Bit::from_index).collect();
            module.bit_count += width;
            module.cells[index].inputs[place][..width].copy_from_slice(&output);
            let inputs = vec![whole[..width].to_vec(), mask];
            module.cells.push(Cell {
                name: String::new(),
                op: Op::And,
                inputs,
                output,
                spans: cell.spans.clone(),
                scope: cell.scope,
            });
        }
    }
    module
}
