//! Boolean functions of a cell's pins and stored bits.

use std::ops::Not;

/// What a cell's function can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Var {
    /// An index into [`Cell::pins`](crate::Cell::pins).
    Pin(usize),
    /// An index into [`Cell::states`](crate::Cell::states).
    State(usize),
}

/// A Boolean function. Readers bound its depth, so it is safe to recurse on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expr {
    Const(bool),
    Var(Var),
    Not(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Xor(Vec<Expr>),
}

/// A meaning for Boolean operators: bits, probabilities, costs or graph nodes.
pub trait Algebra {
    type Value;
    fn constant(&mut self, value: bool) -> Self::Value;
    fn not(&mut self, a: Self::Value) -> Self::Value;
    fn and(&mut self, a: Self::Value, b: Self::Value) -> Self::Value;
    fn xor(&mut self, a: Self::Value, b: Self::Value) -> Self::Value;

    fn or(&mut self, a: Self::Value, b: Self::Value) -> Self::Value {
        let (a, b) = (self.not(a), self.not(b));
        let neither = self.and(a, b);
        self.not(neither)
    }
}

struct Bits;

impl Algebra for Bits {
    type Value = bool;
    fn constant(&mut self, value: bool) -> bool {
        value
    }
    fn not(&mut self, a: bool) -> bool {
        !a
    }
    fn and(&mut self, a: bool, b: bool) -> bool {
        a & b
    }
    fn xor(&mut self, a: bool, b: bool) -> bool {
        a ^ b
    }
}

impl Expr {
    pub const FALSE: Self = Self::Const(false);

    pub fn pin(index: usize) -> Self {
        Self::Var(Var::Pin(index))
    }

    /// `select ? high : low`.
    pub fn mux(select: Self, low: Self, high: Self) -> Self {
        Self::Or(vec![Self::And(vec![!select.clone(), low]), Self::And(vec![select, high])])
    }

    /// The function's value in any [`Algebra`].
    pub fn fold<A: Algebra>(&self, algebra: &mut A, read: &impl Fn(Var) -> A::Value) -> A::Value {
        let mut reduce = |terms: &[Self], empty: bool, join: fn(&mut A, A::Value, A::Value) -> A::Value| {
            let Some((first, rest)) = terms.split_first() else { return algebra.constant(empty) };
            let first = first.fold(algebra, read);
            rest.iter().fold(first, |so_far, term| {
                let term = term.fold(algebra, read);
                join(algebra, so_far, term)
            })
        };
        match self {
            Self::And(terms) => reduce(terms, true, A::and),
            Self::Or(terms) => reduce(terms, false, A::or),
            Self::Xor(terms) => reduce(terms, false, A::xor),
            Self::Const(value) => algebra.constant(*value),
            Self::Var(var) => read(*var),
            Self::Not(inner) => {
                let inner = inner.fold(algebra, read);
                algebra.not(inner)
            }
        }
    }

    pub fn eval(&self, read: &impl Fn(Var) -> bool) -> bool {
        self.fold(&mut Bits, read)
    }

    /// The variables that it names, sorted, each once.
    pub fn vars(&self) -> Vec<Var> {
        let (mut found, mut pending) = (Vec::new(), vec![self]);
        while let Some(expr) = pending.pop() {
            match expr {
                Self::Const(_) => {}
                Self::Var(var) => found.push(*var),
                Self::Not(inner) => pending.push(inner),
                Self::And(terms) | Self::Or(terms) | Self::Xor(terms) => pending.extend(terms),
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The pins that it names, sorted, each once.
    pub fn pins(&self) -> Vec<usize> {
        let pin = |var| if let Var::Pin(pin) = var { Some(pin) } else { None };
        self.vars().into_iter().filter_map(pin).collect()
    }
}

impl Not for Expr {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Const(value) => Self::Const(!value),
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }
}
