//! What one pass over the tokens learns: where modules and statements lie, and what each can change.
//!
//! Places are indices of tokens.

use std::ops::Range;

use crate::notes::Obstacle;

#[derive(Default)]
pub(crate) struct Outline {
    /// They cover all the tokens, in order.
    pub units: Vec<Unit>,
    /// Statements and items whose removal leaves the text around them as it was.
    pub listed: Vec<Range<usize>>,
    /// In order of their ends.
    pub removals: Vec<Removal>,
    pub effects: Vec<Effect>,
    pub declarations: Vec<Declaration>,
    pub subroutines: Vec<Subroutine>,
    /// Where the type's name is, in each statement that makes instances.
    pub instances: Vec<usize>,
    /// The bodies of `generate` conditions.
    pub branches: Vec<Range<usize>>,
    /// These three are in order of their ends.
    pub processes: Vec<Range<usize>>,
    pub loops: Vec<Range<usize>>,
    pub named_blocks: Vec<Range<usize>>,
    pub strengths: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum UnitKind {
    /// A module, a program or a primitive.
    Module,
    /// A package or an interface.
    Shared,
    /// A `bind` outside any module. Its name is its target's.
    Bind,
    /// Any other item outside a module.
    Loose,
}

pub(crate) struct Unit {
    pub kind: UnitKind,
    pub range: Range<usize>,
    pub name: usize,
    /// Where its items start, after its parameters and ports.
    pub body: usize,
}

impl Unit {
    /// Its own part of one of the outline's lists, which hold the units' entries one unit after another.
    pub fn share<'l, T>(&self, list: &'l [T], place: impl Fn(&T) -> usize) -> &'l [T] {
        let before = |end| list.partition_point(|entry| place(entry) < end);
        &list[before(self.range.start)..before(self.range.end)]
    }
}

/// A statement that no synthesiser builds.
pub(crate) struct Removal {
    pub range: Range<usize>,
    /// Whether the text around it needs some statement in its place.
    pub needs_filler: bool,
    /// Why it matters, if one of its `effects` reaches the design.
    pub obstacle: Obstacle,
    /// Places in [`Outline::effects`].
    pub effects: Range<usize>,
}

pub(crate) struct Effect {
    pub at: usize,
    pub kind: EffectKind,
    /// The start of the process or the subroutine that it is in.
    pub owner: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum EffectKind {
    /// With the place of the variable's declaration.
    Write(usize),
    /// It holds up its own process.
    Wait,
    /// It leaves its own loop or subroutine.
    Jump,
    /// It could change anything: an instance, a call, a write to another scope.
    Unknown,
}

pub(crate) struct Declaration {
    pub at: usize,
    /// Where its block or module opens.
    pub scope: usize,
}

pub(crate) struct Subroutine {
    pub name: usize,
    pub range: Range<usize>,
    /// Whether its own text changes something outside it.
    pub acts: bool,
}
