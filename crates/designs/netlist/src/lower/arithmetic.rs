//! The gates of each word-level operator: ripple adders, array multipliers and barrel shifters.

use super::gates::Gates;
use crate::netlist::NetId;
use crate::words::Op;

type Nets = Vec<NetId>;

pub(super) fn constant(value: i64, width: usize) -> Nets {
    (0..width).map(|index| NetId::constant(value >> index.min(63) & 1 == 1)).collect()
}

impl Gates {
    /// The output of an operator that stores nothing.
    pub fn operator(&mut self, op: &Op, inputs: &[Nets], width: usize) -> Nets {
        let a = &inputs[0][..];
        let b = inputs.get(1).map_or(&[][..], Vec::as_slice);
        match *op {
            Op::Not => self.inverted(a),
            Op::And => self.bitwise(a, b, Self::and),
            Op::Or => self.bitwise(a, b, Self::or),
            Op::Xor => self.bitwise(a, b, Self::xor),
            Op::Add => self.sum(a, b, NetId::ZERO).0,
            Op::Subtract => self.difference(a, b).0,
            Op::Multiply => self.product(a, b),
            Op::Divide { signed } => self.divide(a, b, signed).0,
            Op::Remainder { signed } => self.divide(a, b, signed).1,
            Op::Power { signed } => self.power(a, b, signed),
            Op::All => vec![self.reduce(a, NetId::ONE, Self::and)],
            Op::Any => vec![self.any(a)],
            Op::Parity => vec![self.reduce(a, NetId::ZERO, Self::xor)],
            Op::Equal => vec![self.equal(a, b)],
            Op::Less { signed } => vec![self.less(a, b, signed)],
            Op::ShiftLeft => self.shift_left(a, b),
            Op::ShiftRight { arithmetic, signed } => {
                let fill = if arithmetic { a.last().copied().unwrap_or(NetId::ZERO) } else { NetId::ZERO };
                if signed { self.shift_either_way(a, b, fill, width) } else { self.shift_right(a, b, fill, width) }
            }
            Op::Mux => self.mux_word(inputs[2][0], a, b),
            Op::Case => self.case(a, b, &inputs[2..]),
            Op::Tristate
            | Op::Register { .. }
            | Op::MemoryRead { .. }
            | Op::MemoryWrite { .. }
            | Op::Instance { .. }
            | Op::Box { .. } => unreachable!("the caller lowers what is no plain operator"),
        }
    }

    fn inverted(&mut self, a: &[NetId]) -> Nets {
        a.iter().map(|&a| self.not(a)).collect()
    }

    fn bitwise(&mut self, a: &[NetId], b: &[NetId], gate: fn(&mut Self, NetId, NetId) -> NetId) -> Nets {
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    /// The sum, and the carry out of it.
    fn sum(&mut self, a: &[NetId], b: &[NetId], mut carry: NetId) -> (Nets, NetId) {
        let mut sum = Nets::with_capacity(a.len());
        for (&a, &b) in a.iter().zip(b) {
            // A half adder is enough where one of the three is a constant.
            let mut terms = [a, b, carry];
            terms.sort_by_key(|net| !net.is_wire());
            let [first, second, third] = terms;
            let differ = self.xor(first, second);
            sum.push(self.xor(differ, third));
            carry = match third {
                NetId::ZERO => self.and(first, second),
                NetId::ONE => self.or(first, second),
                _ => {
                    let both = self.and(a, b);
                    let passed = self.and(differ, carry);
                    self.or(both, passed)
                }
            };
        }
        (sum, carry)
    }

    /// `a - b`, and whether `a >= b`.
    pub fn difference(&mut self, a: &[NetId], b: &[NetId]) -> (Nets, NetId) {
        let inverted = self.inverted(b);
        self.sum(a, &inverted, NetId::ONE)
    }

    fn negated_if(&mut self, condition: NetId, a: &[NetId]) -> Nets {
        let flipped = self.bitwise(a, &vec![condition; a.len()], Self::xor);
        self.sum(&flipped, &constant(0, a.len()), condition).0
    }

    fn product(&mut self, a: &[NetId], b: &[NetId]) -> Nets {
        let mut total = constant(0, a.len());
        for (shift, &factor) in b.iter().enumerate().filter(|&(_, &factor)| factor != NetId::ZERO) {
            let row: Nets = a[..a.len() - shift].iter().map(|&a| self.and(a, factor)).collect();
            let (upper, _) = self.sum(&total[shift..], &row, NetId::ZERO);
            total[shift..].copy_from_slice(&upper);
        }
        total
    }

    /// Long division: the quotient, and the remainder with the sign of `a`.
    fn divide(&mut self, a: &[NetId], b: &[NetId], signed: bool) -> (Nets, Nets) {
        let sign = |word: &[NetId]| if signed { word[word.len() - 1] } else { NetId::ZERO };
        let dividend = self.negated_if(sign(a), a);
        let divisor = self.negated_if(sign(b), b);
        // A remainder is below its divisor, so it needs no more bits.
        let divisor_width = divisor.iter().rposition(|&net| net != NetId::ZERO).map_or(1, |last| last + 1);
        let mut quotient = constant(0, a.len());
        let mut remainder = Nets::new();
        for index in (0..a.len()).rev() {
            remainder.insert(0, dividend[index]);
            let (low, high) = divisor.split_at(remainder.len());
            let (reduced, covers_low) = self.difference(&remainder, low);
            let has_high = self.any(high);
            quotient[index] = self.and_not(covers_low, has_high);
            remainder = self.mux_word(quotient[index], &remainder, &reduced);
            remainder.truncate(divisor_width);
        }
        remainder.resize(a.len(), NetId::ZERO);
        let signs_differ = self.xor(sign(a), sign(b));
        (self.negated_if(signs_differ, &quotient), self.negated_if(sign(a), &remainder))
    }

    fn power(&mut self, base: &[NetId], exponent: &[NetId], signed: bool) -> Nets {
        let one = constant(1, base.len());
        let steps = exponent.iter().rposition(|&net| net != NetId::ZERO).map_or(0, |last| last + 1);
        let mut result = one.clone();
        let mut square = base.to_vec();
        for (step, &bit) in exponent[..steps].iter().enumerate() {
            if step > 0 {
                square = self.product(&square, &square);
            }
            if bit != NetId::ZERO {
                let multiplied = self.product(&square, &result);
                result = self.mux_word(bit, &result, &multiplied);
            }
        }
        match exponent.last() {
            // Only 1 and -1 have a whole reciprocal, and for those the sign of the exponent makes no difference.
            Some(&negative) if signed => {
                let is_one = self.equal(base, &one);
                let is_minus_one = self.reduce(base, NetId::ONE, Self::and);
                let is_unit = self.or(is_one, is_minus_one);
                let vanishes = self.and_not(negative, is_unit);
                self.mux_word(vanishes, &result, &constant(0, base.len()))
            }
            _ => result,
        }
    }

    fn equal(&mut self, a: &[NetId], b: &[NetId]) -> NetId {
        let same = |(&a, &b): (&NetId, &NetId)| {
            let differ = self.xor(a, b);
            self.not(differ)
        };
        let mut bits: Nets = a.iter().zip(b).map(same).collect();
        bits.retain(|&net| net != NetId::ONE);
        self.reduce(&bits, NetId::ONE, Self::and)
    }

    fn less(&mut self, a: &[NetId], b: &[NetId], signed: bool) -> NetId {
        let mut a = a.to_vec();
        let mut b = b.to_vec();
        // The sign bits compare the other way round.
        if signed && let (Some(a), Some(b)) = (a.last_mut(), b.last_mut()) {
            std::mem::swap(a, b);
        }
        let (_, at_least) = self.difference(&a, &b);
        self.not(at_least)
    }

    fn shift_right(&mut self, a: &[NetId], distance: &[NetId], fill: NetId, width: usize) -> Nets {
        let stages = distance.len().min(a.len().next_power_of_two().ilog2() as usize);
        let at = |word: &[NetId], index: usize| word.get(index).copied().unwrap_or(fill);
        let mut word = a.to_vec();
        // With the longest step first, each stage needs only the bits that the later ones can still reach.
        for stage in (0..stages).rev() {
            let step = 1 << stage;
            let reach = word.len().min(width + step - 1);
            word = (0..reach).map(|index| self.mux(distance[stage], word[index], at(&word, index + step))).collect();
        }
        let beyond = self.any(&distance[stages..]);
        (0..width).map(|index| self.mux(beyond, at(&word, index), fill)).collect()
    }

    fn shift_left(&mut self, a: &[NetId], distance: &[NetId]) -> Nets {
        let mirrored: Nets = a.iter().rev().copied().collect();
        let mut shifted = self.shift_right(&mirrored, distance, NetId::ZERO, a.len());
        shifted.reverse();
        shifted
    }

    fn shift_either_way(&mut self, a: &[NetId], distance: &[NetId], fill: NetId, width: usize) -> Nets {
        let (&negative, rest) = distance.split_last().unwrap_or((&NetId::ZERO, &[]));
        let right = self.shift_right(a, rest, fill, width);
        if negative == NetId::ZERO {
            return right;
        }
        // A negative distance is one more than its inverse, to the left.
        let mut moved_by_one = [&[NetId::ZERO], a].concat();
        moved_by_one.resize(width, fill);
        let inverse = self.inverted(rest);
        let left = self.shift_left(&moved_by_one, &inverse);
        self.mux_word(negative, &right, &left)
    }

    fn case(&mut self, default: &[NetId], selects: &[NetId], cases: &[Nets]) -> Nets {
        let any = self.any(selects);
        let bit = |(index, &default): (usize, &NetId)| {
            let mut terms: Nets =
                selects.iter().zip(cases).map(|(&select, case)| self.and(select, case[index])).collect();
            terms.push(self.and_not(default, any));
            terms.retain(|&net| net != NetId::ZERO);
            self.any(&terms)
        };
        default.iter().enumerate().map(bit).collect()
    }
}
