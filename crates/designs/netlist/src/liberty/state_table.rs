//! Liberty state tables. Each node is a latch or a flip-flop, unless it is the inverse of another.

use itertools::Itertools;

use super::names::{Names, Slice};
use super::syntax::Group;
use crate::cell::{Expr, State, StateKind, Var};
use crate::limits;
use crate::source::Fault;

const MOST_NODES: usize = 8;

/// What one row says of one node.
struct Row {
    conditions: Vec<Expr>,
    /// The clock that must rise.
    edge: Option<Expr>,
    /// `None` where the node keeps its value.
    next: Option<Expr>,
}

/// Also gives the nodes' names their meanings.
pub(super) fn states(group: &Group, names: &mut Names) -> Result<Vec<State>, Fault> {
    read(group, names).ok_or_else(|| Fault::new(group.line, "this state table is not that of latches or flip-flops"))
}

fn read(group: &Group, names: &mut Names) -> Option<Vec<State>> {
    let [inputs, nodes] = group.arguments[..] else { return None };
    let inputs = inputs.split_whitespace().collect_vec();
    let nodes = nodes.split_whitespace().collect_vec();
    let width = inputs.len() + nodes.len();
    let lines = group.text("table")?.split(',').filter(|line| line.contains(':'));
    let lines = lines
        .map(|line| line.split([' ', '\t', '\n', ':', '\\']).filter(|entry| !entry.is_empty()).collect_vec())
        .collect_vec();
    if lines.len().max(width) > limits::NESTING
        || nodes.len() > MOST_NODES
        || lines.iter().any(|line| line.len() != width + nodes.len())
    {
        return None;
    }
    let are_opposite = |a: usize, b: usize| {
        let opposite = [["H", "L"], ["L", "H"], ["H/L", "L/H"], ["L/H", "H/L"], ["N", "N"], ["X", "X"]];
        lines.iter().all(|line| opposite.contains(&[line[width + a], line[width + b]]))
    };
    let mut stored = Vec::new();
    for (node, name) in nodes.iter().enumerate() {
        let meaning = match stored.iter().position(|&earlier| are_opposite(earlier, node)) {
            Some(state) => !Expr::Var(Var::State(state)),
            None => {
                stored.push(node);
                Expr::Var(Var::State(stored.len() - 1))
            }
        };
        names.define(name, vec![meaning]);
    }
    let columns: Vec<_> =
        inputs.iter().chain(&nodes).map(|name| names.get(name, Slice::SINGLE)).collect::<Option<_>>()?;
    let state = |(state, &node): (usize, &usize)| {
        let rows: Vec<_> = lines.iter().map(|line| row(line, line[width + node], &columns)).collect::<Option<_>>()?;
        if rows.iter().any(|row| row.edge.is_some()) {
            flip_flop(&rows, Expr::Var(Var::State(state)))
        } else {
            Some(latch(&rows))
        }
    };
    stored.iter().enumerate().map(state).collect()
}

/// The value of the first row whose conditions hold.
fn first_match(rows: impl DoubleEndedIterator<Item = (Vec<Expr>, Expr)>, otherwise: Expr) -> Expr {
    rows.rev().fold(otherwise, |later, (conditions, value)| Expr::mux(Expr::And(conditions), later, value))
}

fn latch(rows: &[Row]) -> State {
    // What every loading row demands is the enable. Leaving it out of the data keeps a clock from looking like data.
    let is_enable = |condition: &Expr| rows.iter().all(|row| row.next.is_none() || row.conditions.contains(condition));
    let data = |row: &Row| row.conditions.iter().filter(|condition| !is_enable(condition)).cloned().collect();
    let loads =
        first_match(rows.iter().map(|row| (row.conditions.clone(), Expr::Const(row.next.is_some()))), Expr::FALSE);
    let next = first_match(rows.iter().filter_map(|row| Some((data(row), row.next.clone()?))), Expr::FALSE);
    State::new(StateKind::Latch, loads, next)
}

/// Rows with no edge force the node at once.
fn flip_flop(rows: &[Row], held: Expr) -> Option<State> {
    let clock = rows.iter().filter_map(|row| row.edge.clone()).all_equal_value().ok()?;
    let clocked = rows.iter().filter(|row| row.edge.is_some());
    let next = first_match(
        clocked.map(|row| (row.conditions.clone(), row.next.clone().unwrap_or(held.clone()))),
        held.clone(),
    );
    let forced = |level: fn(Expr) -> Expr| {
        let levels = rows.iter().filter(|row| row.edge.is_none());
        first_match(
            levels.map(|row| (row.conditions.clone(), row.next.clone().map_or(Expr::FALSE, level))),
            Expr::FALSE,
        )
    };
    Some(State { kind: StateKind::FlipFlop, clock, next, clear: forced(|value| !value), preset: forced(|value| value) })
}

fn row(entries: &[&str], result: &str, columns: &[Expr]) -> Option<Row> {
    let mut conditions = Vec::new();
    let mut edge = None;
    // A row with `L/H` stands for two: `first` holds the literals of one, and `second` of the other.
    let mut first = Vec::new();
    let mut second = Vec::new();
    for (&entry, column) in entries.iter().zip(columns) {
        let literal = if entry.starts_with(['H', 'R']) { column.clone() } else { !column.clone() };
        match entry {
            "-" => {}
            "H" | "L" => conditions.push(literal),
            "H/L" | "L/H" => {
                second.push(!literal.clone());
                first.push(literal);
            }
            "R" | "F" if edge.is_none() => edge = Some(literal),
            "~R" | "~F" if result == "N" => {}
            _ => return None,
        }
    }
    let next = match result {
        "N" => None,
        "H" | "L" | "X" => Some(Expr::Const(result == "H")),
        "H/L" => Some(Expr::And(first.clone())),
        "L/H" => Some(Expr::And(second.clone())),
        _ => return None,
    };
    if first.len() > 1 {
        conditions.push(Expr::Or(vec![Expr::And(first), Expr::And(second)]));
    }
    Some(Row { conditions, edge, next })
}
