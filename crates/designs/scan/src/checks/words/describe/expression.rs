//! Conditions as Verilog expressions in the designer's signals.

use foldhash::HashMap;
use itertools::Itertools;
use laocoon_logic::Lit;
use laocoon_netlist::words::{Bit, Op};

use super::super::analysis::Analysis;
use super::super::candidates::Candidate;
use super::super::graph::Kind;
use super::super::registers::RegisterKind;
use super::names::{Names, constant};

/// Past this many gates, the rest of an expression is left as `...`.
const MOST_GATES: usize = 200;
const MOST_DEPTH: usize = 24;
const MOST_CHARACTERS: usize = 400;

enum Expression {
    Constant(bool),
    /// A signal of the host's, or a register.
    Signal(Lit),
    /// Two words, and how they compare where it is true and where it is false.
    Relation {
        left: String,
        right: String,
        holds: &'static str,
        fails: &'static str,
    },
    All(Vec<Expression>),
    Xor(Box<[Expression; 2]>),
    Not(Box<Expression>),
    Omitted,
}

impl Expression {
    fn inverted_if(self, invert: bool) -> Self {
        match self {
            _ if !invert => self,
            Self::Constant(value) => Self::Constant(!value),
            Self::Signal(lit) => Self::Signal(!lit),
            Self::Relation { left, right, holds, fails } => Self::Relation { left, right, holds: fails, fails: holds },
            Self::Not(inner) => *inner,
            Self::Omitted => Self::Omitted,
            Self::All(_) | Self::Xor(_) => Self::Not(Box::new(self)),
        }
    }

    fn all(terms: impl IntoIterator<Item = Self>) -> Self {
        let mut kept = Vec::new();
        for term in terms {
            match term {
                Self::Constant(false) => return term,
                Self::Constant(true) => {}
                Self::All(inner) => kept.extend(inner),
                _ => kept.push(term),
            }
        }
        match kept.len() {
            0 => Self::Constant(true),
            1 => kept.remove(0),
            _ => Self::All(kept),
        }
    }
}

pub struct Writer<'a> {
    pub analysis: &'a Analysis,
    pub candidate: &'a Candidate,
    pub names: &'a Names<'a>,
}

impl Writer<'_> {
    /// The condition under which a literal is true, with resets off and some registers at the given values. `None`
    /// if that settles it.
    pub fn condition(&self, lit: Lit, assumed: &HashMap<usize, bool>) -> Option<String> {
        let mut gates = 0;
        let expression = self.expand(lit, assumed, &mut gates, 0);
        if matches!(expression, Expression::Constant(_)) {
            return None;
        }
        let text = self.text(expression);
        match text.char_indices().nth(MOST_CHARACTERS) {
            Some((end, _)) => Some(format!("{}...", &text[..end])),
            None => Some(text),
        }
    }

    fn expand(&self, lit: Lit, assumed: &HashMap<usize, bool>, gates: &mut usize, depth: usize) -> Expression {
        let Analysis { graph, rest, .. } = self.analysis;
        let node = lit.node();
        let fixed =
            if node == 0 || self.analysis.is_reset(node) { rest.values[node] } else { assumed.get(&node).copied() };
        if let Some(value) = fixed {
            return Expression::Constant(value != lit.is_inverted());
        }
        let is_named = !self.names.source.names(node).is_empty();
        let is_gate = matches!(graph.kind(node), Kind::And | Kind::Xor | Kind::Mux);
        let is_data = graph.is_wide(node) && assumed.is_empty();
        if !is_gate || is_named && depth > 0 && (is_data || !self.candidate.own.contains(&node)) {
            return Expression::Signal(lit);
        }
        if let Some(relation) = self.relation(lit) {
            return relation;
        }
        *gates += 1;
        if *gates > MOST_GATES || depth > MOST_DEPTH {
            return Expression::Omitted;
        }
        let operands = graph.operands(node);
        // The bits that a comparison reads are signals, even where they are the candidate's own.
        let mut operand = |lit: Lit| {
            let is_compared = !graph.is_wide(node) && graph.is_wide(lit.node()) && graph.is_combinational(lit.node());
            if is_compared && !self.names.source.names(lit.node()).is_empty() {
                return Expression::Signal(lit);
            }
            self.expand(lit, assumed, gates, depth + 1)
        };
        let expression = match graph.kind(node) {
            Kind::And => Expression::all(operands.iter().map(|&term| operand(term))),
            Kind::Xor => match [operand(operands[0]), operand(operands[1])] {
                [Expression::Constant(value), other] | [other, Expression::Constant(value)] => other.inverted_if(value),
                both => Expression::Xor(Box::new(both)),
            },
            _ => {
                let arms = [(!operands[0], operands[1]), (operands[0], operands[2])];
                let arms =
                    arms.map(|(select, value)| Expression::all([operand(select), operand(value)]).inverted_if(true));
                Expression::all(arms).inverted_if(true)
            }
        };
        expression.inverted_if(lit.is_inverted())
    }

    /// A comparison of order, or of two variables, as the source has it.
    fn relation(&self, lit: Lit) -> Option<Expression> {
        let source = self.names.source;
        let cell = source.cell(self.analysis.graph.signal_id(lit.node()))?;
        let lits = |word: &[Bit]| word.iter().map(|bit| source.bits[bit.index()]).collect_vec();
        let result = *lits(&cell.output).first().filter(|result| result.node() == lit.node())?;
        let is_constant = |word: &[Bit]| lits(word).iter().all(|lit| lit.is_constant());
        let (mut left, mut right) = (cell.inputs.first()?, cell.inputs.get(1)?);
        let (holds, fails) = match cell.op {
            Op::Less { .. } if is_constant(left) => {
                std::mem::swap(&mut left, &mut right);
                (">", "<=")
            }
            Op::Less { .. } => ("<", ">="),
            Op::Equal if !is_constant(left) && !is_constant(right) => ("==", "!="),
            _ => return None,
        };
        let (left, right) = (self.names.word(&lits(left))?, self.names.word(&lits(right))?);
        Some(Expression::Relation { left, right, holds, fails }.inverted_if(result != lit))
    }

    fn text(&self, expression: Expression) -> String {
        match expression {
            Expression::Constant(value) => format!("1'b{}", u8::from(value)),
            Expression::Signal(lit) => match self.names.bit(lit.node()) {
                Some((name, is_inverse)) if is_inverse == lit.is_inverted() => name,
                Some((name, _)) => format!("!{name}"),
                None => "...".into(),
            },
            Expression::Relation { left, right, holds, .. } => format!("{left} {holds} {right}"),
            Expression::All(terms) => self.joined(terms, false),
            Expression::Xor(both) => both.map(|side| self.bracketed(side, &[" && ", " || "])).join(" ^ "),
            Expression::Not(inner) => match *inner {
                Expression::All(terms) => self.joined(terms, true),
                other => format!("!({})", self.text(other)),
            },
            Expression::Omitted => "...".into(),
        }
    }

    fn bracketed(&self, expression: Expression, weaker: &[&str]) -> String {
        let text = self.text(expression);
        if weaker.iter().any(|operator| text.contains(operator)) { format!("({text})") } else { text }
    }

    /// An AND of terms, with the bits of a bus gathered into one comparison; or its inverse, as an OR.
    fn joined(&self, terms: Vec<Expression>, is_inverted: bool) -> String {
        let graph = &self.analysis.graph;
        let (bits, others): (Vec<_>, Vec<_>) = terms.into_iter().partition_map(|term| match term {
            Expression::Signal(lit) => itertools::Either::Left(lit),
            other => itertools::Either::Right(other),
        });
        let is_count = |lit: &Lit| self.analysis.register_kind(lit.node()) == Some(RegisterKind::Counter);
        let mut parts = Vec::new();
        for (is_count, lits) in bits.into_iter().into_group_map_by(is_count).into_iter().sorted() {
            let (slices, unnamed) =
                self.names.slices(&lits.into_iter().sorted_by_key(|lit| graph.is_wide(lit.node())).collect_vec());
            for slice in slices {
                parts.push(match slice.values[..] {
                    [value] if value != is_inverted => slice.name,
                    [_] => format!("!{}", slice.name),
                    _ => {
                        let operator = if is_inverted { "!=" } else { "==" };
                        format!("{} {operator} {}", slice.name, constant(&slice.values, is_count))
                    }
                });
            }
            parts.extend(unnamed.first().map(|_| "...".to_owned()));
        }
        let weaker = if is_inverted { " && " } else { " || " };
        parts.extend(others.into_iter().map(|term| self.bracketed(term.inverted_if(is_inverted), &[weaker])));
        parts.into_iter().unique().join(if is_inverted { " || " } else { " && " })
    }
}
