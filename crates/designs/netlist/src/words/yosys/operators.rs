//! Yosys's cells that store nothing.

use crate::words::build::{Builder, constant, resized};
use crate::words::instance::Instance;
use crate::words::{Bit, Op, Problem, Word};

/// Builds the cell, or returns `false` if it is none of these.
pub(super) fn build(builder: &mut Builder, cell: &Instance) -> Result<bool, Problem> {
    let width = cell.output("Y")?.len();
    let value = match cell.cell {
        "$pos" | "$not" | "$neg" | "$buf" | "$barrier" | "$equiv" | "$set_tag" => unary(builder, cell, width)?,
        "$and" | "$or" | "$xor" | "$xnor" | "$bweqx" | "$add" | "$sub" | "$mul" => binary(builder, cell, width)?,
        "$div" | "$mod" | "$divfloor" | "$modfloor" => divide(builder, cell, width)?,
        "$pow" => power(builder, cell, width)?,
        "$reduce_and" | "$reduce_or" | "$reduce_bool" | "$reduce_xor" | "$reduce_xnor" | "$logic_not"
        | "$logic_and" | "$logic_or" => vec![logical(builder, cell)?],
        "$eq" | "$ne" | "$eqx" | "$nex" | "$lt" | "$le" | "$gt" | "$ge" => vec![compare(builder, cell)?],
        "$shl" | "$sshl" | "$shr" | "$sshr" | "$shift" | "$shiftx" => shift(builder, cell, width)?,
        "$mux" | "$_MUX_" => mux(builder, cell, width)?,
        "$pmux" => case(builder, cell, width)?,
        "$bwmux" => builder.mux_bits(cell.sized("S", width)?, cell.sized("A", width)?, cell.sized("B", width)?),
        "$bmux" => {
            let index = cell.word("S")?;
            builder.select(cell.sized("A", table_size(width, index)?)?, index)
        }
        "$demux" => demultiplex(builder, cell)?,
        "$tribuf" | "$_TBUF_" => {
            let enable = cell.bit(if cell.cell == "$tribuf" { "EN" } else { "E" })?;
            builder.cell(Op::Tristate, vec![cell.sized("A", width)?.to_vec(), vec![enable]], width)
        }
        "$lut" => {
            let index = cell.word("A")?;
            let table = cell.constant("LUT")?;
            let size = table_size(1, index)?;
            // Writers may leave out leading zeros, but a few digits must not stand for a vast table.
            if size > table.len().max(1 << 10) {
                return Err(Problem::Syntax("its table is too short".into()));
            }
            builder.select(&resized(&table, size, false), index)
        }
        "$sop" => vec![sum_of_products(builder, cell)?],
        "$slice" => cell.word("A")?.get(cell.number("OFFSET")?..).unwrap_or_default().to_vec(),
        "$concat" => [cell.word("A")?, cell.word("B")?].concat(),
        "$connect" => {
            builder.join(cell.word("A")?, cell.word("B")?);
            return Ok(true);
        }
        _ => match gate(builder, cell)? {
            Some(bit) => vec![bit],
            None => return Ok(false),
        },
    };
    cell.drive(builder, "Y", &value)?;
    Ok(true)
}

fn table_size(width: usize, index: &[Bit]) -> Result<usize, Problem> {
    if index.len() > 20 {
        return Err(Problem::Limit(format!("it selects by {} bits, and the limit is 20", index.len())));
    }
    Ok(width << index.len())
}

fn unary(builder: &mut Builder, cell: &Instance, width: usize) -> Result<Word, Problem> {
    let a = resized(cell.word("A")?, width, cell.flag("A_SIGNED", false));
    Ok(match cell.cell {
        "$not" => builder.cell(Op::Not, vec![a], width),
        "$neg" => builder.binary(Op::Subtract, &constant(0, width), &a),
        _ => a,
    })
}

fn is_signed(cell: &Instance) -> bool {
    cell.flag("A_SIGNED", false) && cell.flag("B_SIGNED", false)
}

pub(super) fn operands(cell: &Instance, width: usize) -> Result<(Word, Word), Problem> {
    Ok((resized(cell.word("A")?, width, is_signed(cell)), resized(cell.word("B")?, width, is_signed(cell))))
}

fn binary(builder: &mut Builder, cell: &Instance, width: usize) -> Result<Word, Problem> {
    let (a, b) = operands(cell, width)?;
    let op = match cell.cell {
        "$and" => Op::And,
        "$or" => Op::Or,
        "$add" => Op::Add,
        "$sub" => Op::Subtract,
        "$mul" => Op::Multiply,
        _ => Op::Xor,
    };
    let value = builder.binary(op, &a, &b);
    Ok(if matches!(cell.cell, "$xnor" | "$bweqx") { builder.not(&value) } else { value })
}

fn operand_width(cell: &Instance) -> Result<usize, Problem> {
    Ok(cell.word("A")?.len().max(cell.word("B")?.len()).max(1))
}

fn divide(builder: &mut Builder, cell: &Instance, width: usize) -> Result<Word, Problem> {
    let width = width.max(operand_width(cell)?);
    let (a, b) = operands(cell, width)?;
    let signed = is_signed(cell);
    let wants_quotient = cell.cell.starts_with("$div");
    let op = if wants_quotient { Op::Divide { signed } } else { Op::Remainder { signed } };
    let truncated = builder.binary(op, &a, &b);
    if !(signed && cell.cell.ends_with("floor")) {
        return Ok(truncated);
    }
    // Rounding down differs from rounding to zero where the signs differ and something remains.
    let remainder = if wants_quotient { builder.binary(Op::Remainder { signed }, &a, &b) } else { truncated.clone() };
    let remains = builder.reduce(Op::Any, &remainder);
    let signs_differ = builder.xor(a[width - 1], b[width - 1]);
    let differs = builder.and(remains, signs_differ);
    let step = if wants_quotient { vec![Bit::ONE; width] } else { b };
    let floored = builder.binary(Op::Add, &truncated, &step);
    Ok(builder.mux(differs, &truncated, &floored))
}

fn power(builder: &mut Builder, cell: &Instance, width: usize) -> Result<Word, Problem> {
    let base = cell.word("A")?;
    let signed_base = cell.flag("A_SIGNED", false);
    let signed = cell.flag("B_SIGNED", false);
    // A negative exponent treats -1 specially, so an unsigned base must not look like it.
    let width = width.max(base.len() + usize::from(signed && !signed_base));
    Ok(builder.binary(Op::Power { signed }, &resized(base, width, signed_base), cell.word("B")?))
}

fn logical(builder: &mut Builder, cell: &Instance) -> Result<Bit, Problem> {
    let op = match cell.cell {
        "$reduce_and" => Op::All,
        "$reduce_xor" | "$reduce_xnor" => Op::Parity,
        _ => Op::Any,
    };
    let a = builder.reduce(op, cell.word("A")?);
    let op = match cell.cell {
        "$logic_and" => Op::And,
        "$logic_or" => Op::Or,
        "$logic_not" | "$reduce_xnor" => return Ok(builder.invert(a)),
        _ => return Ok(a),
    };
    let b = builder.reduce(Op::Any, cell.word("B")?);
    Ok(builder.binary(op, &[a], &[b])[0])
}

fn compare(builder: &mut Builder, cell: &Instance) -> Result<Bit, Problem> {
    let (a, b) = operands(cell, operand_width(cell)?)?;
    let less = Op::Less { signed: is_signed(cell) };
    let is_undefined = |bit: &Bit| *bit == Bit::UNKNOWN || *bit == Bit::FLOATING;
    let holds = match cell.cell {
        // No wire of a chip is ever `x` or `z`.
        "$eqx" | "$nex" if a.iter().zip(&b).any(|(a, b)| a != b && (is_undefined(a) || is_undefined(b))) => Bit::ZERO,
        "$lt" | "$ge" => builder.cell(less, vec![a, b], 1)[0],
        "$gt" | "$le" => builder.cell(less, vec![b, a], 1)[0],
        _ => builder.equal(&a, &b),
    };
    Ok(builder.is(holds, !matches!(cell.cell, "$ne" | "$nex" | "$ge" | "$le")))
}

fn shift(builder: &mut Builder, cell: &Instance, width: usize) -> Result<Word, Problem> {
    let a = cell.word("A")?;
    let signed_a = cell.flag("A_SIGNED", false);
    let signed = cell.cell.starts_with("$shift") && cell.flag("B_SIGNED", false);
    let right = Op::ShiftRight { arithmetic: signed_a && cell.cell == "$sshr", signed };
    let (op, a) = match cell.cell {
        "$shl" | "$sshl" => (Op::ShiftLeft, resized(a, width, signed_a)),
        // One `x` stands for all that lies outside.
        "$shiftx" => (right, [a, &[Bit::UNKNOWN]].concat()),
        _ => (right, resized(a, width.max(a.len()), signed_a)),
    };
    Ok(builder.cell(op, vec![a, cell.word("B")?.to_vec()], width))
}

fn mux(builder: &mut Builder, cell: &Instance, width: usize) -> Result<Word, Problem> {
    let low = cell.sized("A", width)?.to_vec();
    let high = cell.sized("B", width)?.to_vec();
    let select = cell.bit("S")?;
    let floats = |word: &Word| word.iter().all(|&bit| bit == Bit::FLOATING);
    Ok(if floats(&low) {
        builder.cell(Op::Tristate, vec![high, vec![select]], width)
    } else if floats(&high) {
        let enable = builder.invert(select);
        builder.cell(Op::Tristate, vec![low, vec![enable]], width)
    } else {
        builder.cell(Op::Mux, vec![low, high, vec![select]], width)
    })
}

fn case(builder: &mut Builder, cell: &Instance, width: usize) -> Result<Word, Problem> {
    let selects = cell.word("S")?;
    let mut inputs = vec![cell.sized("A", width)?.to_vec(), selects.to_vec()];
    inputs.extend(cell.sized("B", width * selects.len())?.chunks(width.max(1)).map(<[Bit]>::to_vec));
    Ok(builder.cell(Op::Case, inputs, width))
}

fn demultiplex(builder: &mut Builder, cell: &Instance) -> Result<Word, Problem> {
    let a = cell.word("A")?;
    let index = cell.word("S")?;
    let width = cell.sized("Y", table_size(a.len(), index)?)?.len();
    let mut output = Word::new();
    while output.len() < width {
        let chosen = builder.equal(index, &constant((output.len() / a.len()) as u64, index.len()));
        output.extend(builder.mux(chosen, &constant(0, a.len()), a));
    }
    Ok(output)
}

/// The table has two bits for each input of each product: whether it must be 0, and whether it must be 1.
fn sum_of_products(builder: &mut Builder, cell: &Instance) -> Result<Bit, Problem> {
    let a = cell.word("A")?;
    let depth = cell.number("DEPTH")?;
    if a.is_empty() {
        return Ok(Bit::constant(depth > 0));
    }
    let table = cell.constant("TABLE")?;
    if table.len() / (2 * a.len()) < depth {
        return Err(Problem::Syntax("its table is too short".into()));
    }
    let inverted = builder.not(a);
    let literals: Word = inverted.iter().zip(a).flat_map(|(&low, &high)| [low, high]).collect();
    let mut products = Word::new();
    for row in table.chunks(literals.len()).take(depth) {
        let used = literals.iter().zip(row).filter(|&(_, &used)| used == Bit::ONE);
        products.push(builder.reduce(Op::All, &used.map(|(&literal, _)| literal).collect::<Word>()));
    }
    Ok(builder.reduce(Op::Any, &products))
}

/// The one-bit cells, whose pins are single letters.
fn gate(builder: &mut Builder, cell: &Instance) -> Result<Option<Bit>, Problem> {
    let pins = |letters: &str| (0..letters.len()).map(|at| cell.bit(&letters[at..=at])).collect::<Result<Word, _>>();
    let apply = |builder: &mut Builder, op: Op, a: Bit, b: Bit| builder.binary(op, &[a], &[b])[0];
    let Some(name) = cell.cell.strip_prefix("$_").and_then(|name| name.strip_suffix('_')) else { return Ok(None) };
    let value = match name {
        "BUF" | "NOT" => cell.bit("A")?,
        "AND" | "NAND" => apply(builder, Op::And, cell.bit("A")?, cell.bit("B")?),
        "OR" | "NOR" => apply(builder, Op::Or, cell.bit("A")?, cell.bit("B")?),
        "XOR" | "XNOR" => apply(builder, Op::Xor, cell.bit("A")?, cell.bit("B")?),
        "ANDNOT" | "ORNOT" => {
            let inverted = builder.invert(cell.bit("B")?);
            apply(builder, if name == "ANDNOT" { Op::And } else { Op::Or }, cell.bit("A")?, inverted)
        }
        "AOI3" | "AOI4" | "OAI3" | "OAI4" => {
            let (inner, outer) = if name.starts_with('A') { (Op::And, Op::Or) } else { (Op::Or, Op::And) };
            let first = apply(builder, inner.clone(), cell.bit("A")?, cell.bit("B")?);
            let mut second = cell.bit("C")?;
            if name.ends_with('4') {
                second = apply(builder, inner, second, cell.bit("D")?);
            }
            apply(builder, outer, first, second)
        }
        "NMUX" => builder.select(&pins("AB")?, &pins("S")?)[0],
        "MUX4" => builder.select(&pins("ABCD")?, &pins("ST")?)[0],
        "MUX8" => builder.select(&pins("ABCDEFGH")?, &pins("STU")?)[0],
        "MUX16" => builder.select(&pins("ABCDEFGHIJKLMNOP")?, &pins("STUV")?)[0],
        _ => return Ok(None),
    };
    let inverts = name.starts_with('N') || name == "XNOR" || name.contains('I');
    Ok(Some(builder.is(value, !inverts)))
}
