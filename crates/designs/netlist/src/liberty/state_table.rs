//! Liberty state tables. A level-sensitive table of one node, as clock gates have, is a latch.

use super::cell::Names;
use super::syntax::Group;
use crate::cell::{Expr, State, StateKind};
use crate::limits;
use crate::source::Fault;

struct Row {
    conditions: Vec<Expr>,
    /// `None` where the node keeps its value.
    next: Option<Expr>,
}

pub(super) fn latch(group: &Group, names: &Names) -> Result<State, Fault> {
    let unmodelled = || Fault::new(group.line, "only level-sensitive state tables of one node are modelled");
    let rows = rows(group, names).ok_or_else(unmodelled)?;
    // What every loading row demands is the enable. Leaving it out of the data keeps a clock from looking like data.
    let is_enable = |condition: &Expr| rows.iter().all(|row| row.next.is_none() || row.conditions.contains(condition));
    // The first row that matches decides, so the functions are built from the last.
    let (mut loads, mut next) = (Expr::FALSE, Expr::FALSE);
    for row in rows.iter().rev() {
        loads = Expr::mux(Expr::And(row.conditions.clone()), loads, Expr::Const(row.next.is_some()));
        if let Some(value) = &row.next {
            let data = row.conditions.iter().filter(|condition| !is_enable(condition)).cloned().collect();
            next = Expr::mux(Expr::And(data), next, value.clone());
        }
    }
    Ok(State::new(StateKind::Latch, loads, next))
}

fn rows(group: &Group, names: &Names) -> Option<Vec<Row>> {
    let [inputs, node] = group.arguments[..] else { return None };
    let columns: Vec<_> =
        inputs.split_whitespace().chain([node.trim()]).map(|name| names.get(name)).collect::<Option<_>>()?;
    let lines = group.text("table")?.split(',').filter(|line| line.contains(':'));
    let rows: Vec<_> = lines.map(|line| row(line, &columns)).collect::<Option<_>>()?;
    (rows.len().max(columns.len()) <= limits::NESTING).then_some(rows)
}

fn row(line: &str, columns: &[Expr]) -> Option<Row> {
    let entries: Vec<_> = line.split([' ', '\t', '\n', ':', '\\']).filter(|entry| !entry.is_empty()).collect();
    let (result, entries) = entries.split_last().filter(|(_, entries)| entries.len() == columns.len())?;
    // A row with `L/H` stands for two: `first` holds the literals of one, and `second` of the other.
    let (mut conditions, mut first, mut second) = (Vec::new(), Vec::new(), Vec::new());
    for (&entry, column) in entries.iter().zip(columns) {
        let literal = if entry.starts_with('H') { column.clone() } else { !column.clone() };
        match entry {
            "-" => {}
            "H" | "L" => conditions.push(literal),
            "H/L" | "L/H" => {
                second.push(!literal.clone());
                first.push(literal);
            }
            _ => return None,
        }
    }
    let next = match *result {
        "N" => None,
        "H" | "L" | "X" => Some(Expr::Const(*result == "H")),
        "H/L" => Some(Expr::And(first.clone())),
        "L/H" => Some(Expr::And(second.clone())),
        _ => return None,
    };
    conditions.extend((first.len() > 1).then(|| Expr::Or(vec![Expr::And(first), Expr::And(second)])));
    Some(Row { conditions, next })
}
