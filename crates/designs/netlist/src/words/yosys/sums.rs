//! The adders that Yosys's `alumacc` and `maccmap` make.

use super::operators::operands;
use crate::limits;
use crate::words::build::{Builder, constant, number, resized};
use crate::words::instance::Instance;
use crate::words::{Bit, Op, Problem, Word};

/// Builds the cell, or returns `false` if it is none of these.
pub(super) fn build(builder: &mut Builder, cell: &Instance) -> Result<bool, Problem> {
    match cell.cell {
        "$fa" => {
            let width = cell.word("A")?.len();
            let (a, b, c) = (cell.word("A")?, cell.sized("B", width)?, cell.sized("C", width)?);
            let differ = builder.binary(Op::Xor, a, b);
            let sum = builder.binary(Op::Xor, &differ, c);
            let carry = builder.mux_bits(&differ, a, c);
            cell.drive(builder, "Y", &sum)?;
            cell.drive(builder, "X", &carry)?;
        }
        "$lcu" => {
            let propagate = cell.word("P")?;
            let mut carry = cell.bit("CI")?;
            let mut carries = Word::new();
            for (&propagate, &generate) in propagate.iter().zip(cell.sized("G", propagate.len())?) {
                let passed = builder.and(propagate, carry);
                carry = builder.or(generate, passed);
                carries.push(carry);
            }
            cell.drive(builder, "CO", &carries)?;
        }
        "$alu" => adder(builder, cell)?,
        "$macc" => accumulate(builder, cell, &packed_terms(cell)?)?,
        "$macc_v2" => accumulate(builder, cell, &listed_terms(cell)?)?,
        _ => return Ok(false),
    }
    Ok(true)
}

fn adder(builder: &mut Builder, cell: &Instance) -> Result<(), Problem> {
    let width = cell.word("Y")?.len();
    let (a, b) = operands(cell, width)?;
    let inverted = builder.not(&b);
    let b = builder.mux(cell.bit("BI")?, &b, &inverted);
    let mut sum = builder.binary(Op::Add, &resized(&a, width + 1, false), &resized(&b, width + 1, false));
    if cell.bit("CI")? != Bit::ZERO {
        sum = builder.binary(Op::Add, &sum, &resized(cell.word("CI")?, width + 1, false));
    }
    let differ = builder.binary(Op::Xor, &a, &b);
    // A bit of the sum is the operands' XOR with the carry into it.
    let carries = builder.binary(Op::Xor, &sum[1..], &resized(&differ, width + 1, false)[1..]);
    cell.drive(builder, "Y", &sum)?;
    cell.drive(builder, "X", &differ)?;
    cell.drive(builder, "CO", &carries)
}

/// One or two factors.
struct Term<'a> {
    first: &'a [Bit],
    second: &'a [Bit],
    signed: bool,
    subtracted: bool,
}

/// Cuts as many bits from the front of `rest` as `width` says.
fn take<'a>(rest: &mut &'a [Bit], width: &[Bit]) -> Result<&'a [Bit], Problem> {
    let taken = number(width).and_then(|width| rest.split_off(..width as usize));
    taken.ok_or_else(|| Problem::Syntax("its operands are narrower than its parameters say".into()))
}

fn packed_terms<'a>(cell: &'a Instance) -> Result<Vec<Term<'a>>, Problem> {
    let config = cell.constant("CONFIG")?;
    let (head, fields) = config.split_at(config.len().min(4));
    let size = number(head).unwrap_or(0).max(1) as usize;
    let mut rest = cell.optional("A");
    let mut terms = Vec::new();
    for field in fields.chunks_exact(2 + 2 * size) {
        let first = take(&mut rest, &field[2..2 + size])?;
        let second = take(&mut rest, &field[2 + size..])?;
        terms.push(Term { first, second, signed: field[0] == Bit::ONE, subtracted: field[1] == Bit::ONE });
    }
    terms.extend(cell.optional("B").chunks(1).map(|first| Term {
        first,
        second: &[],
        signed: false,
        subtracted: false,
    }));
    Ok(terms)
}

fn listed_terms<'a>(cell: &'a Instance) -> Result<Vec<Term<'a>>, Problem> {
    let mut terms = Vec::new();
    for (pin, count, negated) in [("A", "NPRODUCTS", "PRODUCT_NEGATED"), ("C", "NADDENDS", "ADDEND_NEGATED")] {
        let widths = cell.constant(&format!("{pin}_WIDTHS"))?;
        let signs = cell.constant(&format!("{pin}_SIGNED"))?;
        let negated = cell.constant(negated)?;
        let second_widths = if pin == "A" { cell.constant("B_WIDTHS")? } else { Word::new() };
        let mut firsts = cell.optional(pin);
        let mut seconds = cell.optional("B");
        for (index, width) in widths.chunks(16).take(cell.number(count)?).enumerate() {
            terms.push(Term {
                first: take(&mut firsts, width)?,
                second: take(&mut seconds, second_widths.chunks(16).nth(index).unwrap_or_default())?,
                signed: signs.get(index) == Some(&Bit::ONE),
                subtracted: negated.get(index) == Some(&Bit::ONE),
            });
        }
    }
    Ok(terms)
}

fn accumulate(builder: &mut Builder, cell: &Instance, terms: &[Term]) -> Result<(), Problem> {
    let width = cell.word("Y")?.len();
    if terms.len() * width > limits::BUS_BITS {
        return Err(Problem::Limit(format!("its terms have more than {} bits", limits::BUS_BITS)));
    }
    let mut sum = constant(0, width);
    for (index, term) in terms.iter().enumerate() {
        let mut value = resized(term.first, width, term.signed);
        if !term.second.is_empty() {
            value = builder.binary(Op::Multiply, &value, &resized(term.second, width, term.signed));
        }
        sum = if term.subtracted {
            builder.binary(Op::Subtract, &sum, &value)
        } else if index == 0 {
            value
        } else {
            builder.binary(Op::Add, &sum, &value)
        };
    }
    cell.drive(builder, "Y", &sum)
}
