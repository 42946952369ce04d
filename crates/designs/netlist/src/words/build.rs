//! Builds a module from expressions.

use super::design::{Bit, Cell, Memory, Module, Scope, Span, Word};
use super::error::Problem;
use super::op::{Op, Trigger};
use super::resolve;

/// Each method that computes something adds cells, and returns their output. Only [`Self::cell`] is sure to add one:
/// the others skip what a constant decides, so that a feature that is switched off leaves no logic behind.
pub(crate) struct Builder {
    pub module: Module,
    /// Given to each new cell.
    pub spans: Vec<Span>,
    pub scope: u32,
    joins: Vec<(Bit, Bit)>,
    initial: Vec<(Bit, Bit)>,
    /// The bits on all cells' pins so far.
    size: usize,
}

/// `word`, extended or cut to `width`.
pub(crate) fn resized(word: &[Bit], width: usize, signed: bool) -> Word {
    let fill = match word.last() {
        Some(&sign) if signed => sign,
        _ => Bit::ZERO,
    };
    (0..width).map(|index| word.get(index).copied().unwrap_or(fill)).collect()
}

pub(crate) fn constant(value: u64, width: usize) -> Word {
    (0..width).map(|index| Bit::constant(index < 64 && value >> index & 1 == 1)).collect()
}

/// The value of a word of zeros and ones, if it fits.
pub(crate) fn number(word: &[Bit]) -> Option<u64> {
    word.iter().rev().try_fold(0u64, |value, &bit| match bit {
        Bit::ZERO => value.checked_mul(2),
        Bit::ONE => value.checked_mul(2).map(|value| value + 1),
        _ => None,
    })
}

/// The inputs of a register.
pub(crate) struct Storage {
    pub trigger: Trigger,
    pub clock: Bit,
    pub next: Word,
    /// Asynchronous, each on an active-high condition. The first wins.
    pub loads: Vec<(Bit, Word)>,
}

impl Builder {
    /// `index` is the module's place in its design.
    pub fn new(name: &str, index: usize) -> Self {
        let scopes = vec![Scope { parent: 0, name: String::new(), module: index }];
        let module = Module { name: name.to_owned(), scopes, bit_count: Bit::CONSTANTS, ..Module::default() };
        Self { module, spans: Vec::new(), scope: 0, joins: Vec::new(), initial: Vec::new(), size: 0 }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn net(&mut self) -> Bit {
        self.module.bit_count += 1;
        Bit::from_index(self.module.bit_count - 1)
    }

    pub fn nets(&mut self, width: usize) -> Word {
        (0..width).map(|_| self.net()).collect()
    }

    /// Makes each pair of bits one net, as `assign` does.
    pub fn join(&mut self, a: &[Bit], b: &[Bit]) {
        self.joins.extend(a.iter().copied().zip(b.iter().copied()));
    }

    /// Gives the registers that drive `nets` a value at power-up.
    pub fn start_at(&mut self, nets: &[Bit], value: &[Bit]) {
        self.initial.extend(nets.iter().copied().zip(value.iter().copied()));
    }

    /// Adds a cell that drives nets which exist already.
    pub fn drive(&mut self, name: &str, op: Op, inputs: Vec<Word>, output: Word) {
        self.size += 1 + self.spans.len() + output.len() + inputs.iter().map(Vec::len).sum::<usize>();
        let spans = self.spans.clone();
        self.module.cells.push(Cell { name: name.to_owned(), op, inputs, output, spans, scope: self.scope });
    }

    /// Returns its place among the module's memories.
    pub fn add_memory(&mut self, memory: Memory) -> usize {
        // A byte of text can stand for many bits of a primitive's empty RAM.
        self.size += memory.initial.iter().map(|(_, bits)| bits.len() / 8).sum::<usize>();
        self.module.memories.push(memory);
        self.module.memories.len() - 1
    }

    pub fn cell(&mut self, op: Op, inputs: Vec<Word>, width: usize) -> Word {
        let output = self.nets(width);
        if width > 0 {
            self.drive("", op, inputs, output.clone());
        }
        output
    }

    pub fn binary(&mut self, op: Op, a: &[Bit], b: &[Bit]) -> Word {
        self.cell(op, vec![a.to_vec(), b.to_vec()], a.len())
    }

    pub fn not(&mut self, a: &[Bit]) -> Word {
        if a.iter().all(|&bit| bit == Bit::ZERO || bit == Bit::ONE) {
            return a.iter().map(|&bit| Bit::constant(bit == Bit::ZERO)).collect();
        }
        self.cell(Op::Not, vec![a.to_vec()], a.len())
    }

    pub fn invert(&mut self, a: Bit) -> Bit {
        self.not(&[a])[0]
    }

    /// Whether `a` has the value `level`.
    pub fn is(&mut self, a: Bit, level: bool) -> Bit {
        if level { a } else { self.invert(a) }
    }

    pub fn and(&mut self, a: Bit, b: Bit) -> Bit {
        match (a, b) {
            (Bit::ZERO, _) | (_, Bit::ZERO) => Bit::ZERO,
            (Bit::ONE, other) | (other, Bit::ONE) => other,
            _ => self.binary(Op::And, &[a], &[b])[0],
        }
    }

    pub fn or(&mut self, a: Bit, b: Bit) -> Bit {
        match (a, b) {
            (Bit::ONE, _) | (_, Bit::ONE) => Bit::ONE,
            (Bit::ZERO, other) | (other, Bit::ZERO) => other,
            _ => self.binary(Op::Or, &[a], &[b])[0],
        }
    }

    pub fn xor(&mut self, a: Bit, b: Bit) -> Bit {
        match (a, b) {
            (Bit::ZERO, other) | (other, Bit::ZERO) => other,
            (Bit::ONE, other) | (other, Bit::ONE) => self.invert(other),
            _ => self.binary(Op::Xor, &[a], &[b])[0],
        }
    }

    /// [`Op::All`], [`Op::Any`] or [`Op::Parity`].
    pub fn reduce(&mut self, op: Op, a: &[Bit]) -> Bit {
        match a {
            [] => Bit::constant(op == Op::All),
            [only] => *only,
            _ => self.cell(op, vec![a.to_vec()], 1)[0],
        }
    }

    pub fn equal(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        if a.is_empty() { Bit::ONE } else { self.cell(Op::Equal, vec![a.to_vec(), b.to_vec()], 1)[0] }
    }

    pub fn mux(&mut self, select: Bit, low: &[Bit], high: &[Bit]) -> Word {
        if select == Bit::ZERO || low == high {
            low.to_vec()
        } else if select == Bit::ONE {
            high.to_vec()
        } else {
            self.cell(Op::Mux, vec![low.to_vec(), high.to_vec(), vec![select]], low.len())
        }
    }

    /// A multiplexer for each run of bits that share a select.
    pub fn mux_bits(&mut self, selects: &[Bit], low: &[Bit], high: &[Bit]) -> Word {
        let mut output = Word::new();
        for run in selects.chunk_by(|a, b| a == b) {
            let range = output.len()..output.len() + run.len();
            output.extend(self.mux(run[0], &low[range.clone()], &high[range]));
        }
        output
    }

    /// The word at `index` of a table that holds one for each value of `index`.
    pub fn select(&mut self, table: &[Bit], index: &[Bit]) -> Word {
        let Some((&top, rest)) = index.split_last() else { return table.to_vec() };
        let (low, high) = table.split_at(table.len() / 2);
        if low == high || top == Bit::ZERO {
            return self.select(low, rest);
        }
        if top == Bit::ONE {
            return self.select(high, rest);
        }
        let low = self.select(low, rest);
        let high = self.select(high, rest);
        match (&low[..], &high[..]) {
            ([Bit::ZERO], &[high]) => vec![self.and(top, high)],
            (&[low], [Bit::ONE]) => vec![self.or(top, low)],
            ([Bit::ONE], [Bit::ZERO]) => self.not(&[top]),
            _ => self.mux(top, &low, &high),
        }
    }

    /// Whether `a` equals `pattern` wherever that is 0 or 1.
    pub fn matches(&mut self, a: &[Bit], pattern: &[Bit]) -> Bit {
        let cared = a.iter().zip(pattern).filter(|&(_, &wanted)| wanted == Bit::ZERO || wanted == Bit::ONE);
        let mut compared = Vec::new();
        for (&bit, &wanted) in cared {
            if bit == Bit::constant(wanted == Bit::ZERO) {
                return Bit::ZERO;
            }
            if bit != wanted {
                compared.push((bit, wanted));
            }
        }
        let (bits, wanted): (Word, Word) = compared.into_iter().unzip();
        match (&bits[..], &wanted[..]) {
            (&[bit], &[wanted]) => self.is(bit, wanted == Bit::ONE),
            _ => self.equal(&bits, &wanted),
        }
    }

    /// Adds a register that drives `output`.
    pub fn register(&mut self, name: &str, storage: Storage, output: &[Bit]) {
        let mut inputs = vec![storage.next, vec![storage.clock]];
        for (condition, value) in storage.loads {
            if condition != Bit::ZERO {
                inputs.extend([vec![condition], value]);
            }
        }
        let op = Op::Register { trigger: storage.trigger, initial: vec![Bit::UNKNOWN; output.len()] };
        if !output.is_empty() {
            self.drive(name, op, inputs, output.to_vec());
        }
    }

    /// For each bit, whether a constant, an input port or a cell drives it so far.
    pub fn driven(&self) -> Vec<bool> {
        resolve::driven(&self.module, &self.joins)
    }

    /// For each bit, the constant that alone drives it, given that cells which are yet to be added drive `outputs`.
    pub fn constants<'a>(&self, outputs: impl Iterator<Item = &'a Bit>) -> Vec<Option<Bit>> {
        resolve::constants(&self.module, &self.joins, outputs)
    }

    /// Refuses a module that has grown past `most` bits.
    pub fn check_size(&self, most: usize) -> Result<(), Problem> {
        if self.size > most {
            return Err(Problem::Limit("the design expands too far beyond the size of its text".into()));
        }
        Ok(())
    }

    pub fn finish(self) -> Module {
        self.finish_renaming().0
    }

    /// Also returns what each bit has become.
    pub fn finish_renaming(self) -> (Module, Word) {
        resolve::resolve(self.module, &self.joins, &self.initial)
    }
}
