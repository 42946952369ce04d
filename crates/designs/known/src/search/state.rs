//! A partial match. The nets that stand for the pattern's variables get the same stimuli as those, so whatever the
//! pattern and the design both compute from them has one signature.

use foldhash::HashMap;
use laocoon_logic::Lit;

use super::target::{Target, gains};
use crate::closure::Closure;
use crate::cut::Cut;
use crate::design::Design;
use crate::pattern::{Form, Role};
use crate::signature::Signature;

/// A variable, and the design's literal or the constant that stands for it.
pub(crate) type Binding = (usize, Lit);

/// What one of the pattern's comparisons tests in the design.
#[derive(Clone)]
pub(crate) struct Cube {
    pub variable: usize,
    pub members: Vec<Lit>,
    /// Whether the stimuli go to its members, and make it true in some lanes. Otherwise they go to its own node.
    pub is_steered: bool,
}

/// A bit that the design has and the pattern, which is narrower, lacks.
#[derive(Clone)]
pub(crate) struct FurtherBit {
    pub root: usize,
    pub leaves: Cut,
    /// The variable whose word they continue.
    pub after: usize,
}

#[derive(Clone, Default)]
pub(crate) struct Assignment {
    pub bindings: Vec<Binding>,
    pub cubes: Vec<Cube>,
    pub further: Vec<FurtherBit>,
}

#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub pattern: usize,
    pub circuit: usize,
    bindings: usize,
}

pub(crate) struct State<'a> {
    pub target: &'a Target<'a>,
    pub design: &'a Design<'a>,
    pub pattern: Closure<'a>,
    pub circuit: Closure<'a>,
    pub assignment: Assignment,
    pub images: Vec<Option<Lit>>,
    /// For each of the design's nodes that stands for a variable, the first such.
    pub owners: HashMap<usize, usize>,
    /// What has been done so far, in visits to a node.
    pub work: usize,
}

impl<'a> State<'a> {
    pub fn new(target: &'a Target<'a>, design: &'a Design<'a>) -> Self {
        Self {
            target,
            design,
            pattern: Closure::new(&target.network, true),
            circuit: Closure::new(&design.network, false),
            assignment: Assignment::default(),
            images: vec![None; target.form.variables.len()],
            owners: HashMap::default(),
            work: 0,
        }
    }

    pub(super) fn mark(&self) -> Mark {
        let bindings = self.assignment.bindings.len();
        Mark { pattern: self.pattern.known().len(), circuit: self.circuit.known().len(), bindings }
    }

    pub(super) fn undo(&mut self, mark: Mark) {
        self.pattern.truncate(mark.pattern);
        self.circuit.truncate(mark.circuit);
        for (variable, lit) in self.assignment.bindings.drain(mark.bindings..) {
            self.images[variable] = None;
            if self.owners.get(&lit.node()) == Some(&variable) {
                self.owners.remove(&lit.node());
            }
        }
    }

    /// Adds bindings, and returns what they gain. After `None`, for bindings that cannot be right, undo them.
    pub(super) fn bind(&mut self, bindings: &[Binding]) -> Option<i32> {
        let mark = self.mark();
        for &binding in bindings {
            let mut next = Some(binding);
            while let Some((variable, lit)) = next {
                if let Some(image) = self.images[variable] {
                    if image != lit {
                        return None;
                    }
                    break;
                }
                if !self.may_bind(variable, lit) {
                    return None;
                }
                if !self.circuit.has(lit.node()) {
                    self.circuit
                        .give(lit.node(), self.target.stimulus(variable, variable).inverted_if(lit.is_inverted()));
                }
                self.record(variable, lit, self.circuit.value(lit)?);
                next = self.shifted_in(variable, lit);
            }
        }
        self.spread(mark)
    }

    /// Starts anew from an assignment, with stimuli that suit its comparisons. Returns its whole gain.
    pub fn load(&mut self, assignment: Assignment) -> Option<i32> {
        let start = Mark { pattern: 1, circuit: 1, bindings: 0 };
        self.undo(start);
        let Assignment { bindings, cubes, further } = assignment;
        let steered = || cubes.iter().filter(|cube| cube.is_steered);
        let cube_of = |variable: usize| steered().find(|cube| cube.variable == variable);

        let mut stimuli = HashMap::default();
        let mut order = Vec::new();
        let mut add = |node: usize, value: Signature| {
            if node != 0 && !stimuli.contains_key(&node) {
                stimuli.insert(node, value);
                order.push(node);
            }
        };
        for &(variable, lit) in bindings.iter().filter(|(variable, _)| cube_of(*variable).is_none()) {
            add(lit.node(), self.target.stimulus(variable, variable).inverted_if(lit.is_inverted()));
        }
        for bit in &further {
            let is_inverted = bindings.iter().any(|&(variable, lit)| variable == bit.after && lit.is_inverted());
            for &node in bit.leaves.nodes() {
                let stream = self.images.len() + node as usize;
                add(node as usize, self.target.stimulus(bit.after, stream).inverted_if(is_inverted));
            }
        }
        for member in steered().flat_map(|cube| &cube.members) {
            add(member.node(), Signature::random(6, member.node()));
        }
        for (place, cube) in steered().enumerate() {
            steer(cube, place, steered().count(), &mut stimuli);
        }
        for node in order {
            self.circuit.give(node, stimuli[&node]);
        }

        for &(variable, lit) in &bindings {
            let value = match cube_of(variable) {
                Some(cube) => cube
                    .members
                    .iter()
                    .try_fold(Signature::constant(true), |all, &member| Some(all & self.circuit.value(member)?))?,
                None => self.circuit.value(lit)?,
            };
            self.record(variable, lit, value);
        }
        self.assignment.cubes = cubes;
        self.assignment.further = further;
        self.spread(start)
    }

    pub fn cube(&self, comparison: usize) -> Option<&Cube> {
        self.assignment.cubes.iter().find(|cube| cube.variable == comparison)
    }

    /// The cubes of the comparisons that test the variable.
    pub(super) fn cubes_testing(&self, variable: usize) -> impl Iterator<Item = &Cube> {
        self.target.compared_in.iter(variable).filter_map(|comparison| self.cube(comparison))
    }

    /// The design's first node with the same function as a literal of the pattern, or with its inverse.
    pub fn counterpart(&self, lit: Lit) -> Option<Lit> {
        let value = self.pattern.value(lit)?;
        let known = self.circuit.first(value.class())?;
        Some(Lit::of(known.node).inverted_if(known.value != value))
    }

    fn record(&mut self, variable: usize, lit: Lit, value: Signature) {
        self.images[variable] = Some(lit);
        self.assignment.bindings.push((variable, lit));
        if !lit.is_constant() {
            self.owners.entry(lit.node()).or_insert(variable);
        }
        self.pattern.give(Form::leaf(variable).node(), value);
    }

    fn may_bind(&self, variable: usize, lit: Lit) -> bool {
        let form = self.target.form;
        let owner = self.owners.get(&lit.node());
        match form.role(variable) {
            Role::Input => owner.is_none_or(|&owner| *form.role(owner) == Role::Input),
            Role::Constant { .. } => lit.is_constant(),
            Role::Register { .. } => owner.is_none() && self.design.register(lit.node()).is_some(),
            Role::Comparison { members } => {
                lit == Lit::FALSE || (!self.circuit.has(lit.node()) && self.design.may_compare(lit, members.len()))
            }
            Role::Trigger { outline } => {
                !self.circuit.has(lit.node()) && self.design.outline(lit.node(), outline).is_some()
            }
        }
    }

    /// A register that stores a variable as it is, as in a shift register, leaves no choice for that one.
    fn shifted_in(&self, variable: usize, lit: Lit) -> Option<Binding> {
        let form = self.target.form;
        let Role::Register { next } = *form.role(variable) else { return None };
        let source = form.variable_at(next.node()).filter(|&source| self.images[source].is_none())?;
        Some((source, self.design.next(lit)?.inverted_if(next.is_inverted())))
    }

    /// Works out what follows from the bindings since the mark, and what they gain.
    fn spread(&mut self, mark: Mark) -> Option<i32> {
        self.work += 10 + self.pattern.spread() + self.circuit.spread();
        let target = self.target;
        let mut gain = 0;
        for known in &self.pattern.known()[mark.pattern..] {
            self.work += 4;
            for register in target.stored_in.iter(known.node) {
                gain += self.gain_of_register(register)?;
            }
            let is_new = self.pattern.first(known.class).is_some_and(|first| first.node == known.node);
            if is_new && self.circuit.first(known.class).is_some_and(|other| !other.is_given) && !known.is_given {
                gain += target.gains[known.node];
            }
        }
        for &(variable, lit) in &self.assignment.bindings[mark.bindings..] {
            gain += match *target.form.role(variable) {
                Role::Constant { value } if lit == Lit::constant(value) => 0,
                Role::Constant { .. } => gains::OTHER_CONSTANT,
                _ if lit.is_constant() || self.owners.get(&lit.node()) != Some(&variable) => gains::TIED,
                _ if lit.is_inverted() => gains::INVERTED,
                _ => 0,
            };
            let tests_it = |cube: &Cube| cube.members.iter().any(|member| member.node() == lit.node());
            if self.cubes_testing(variable).any(tests_it) {
                gain += gains::MEMBER;
            } else if *target.form.role(variable) == Role::Input && self.assignment.cubes.iter().any(tests_it) {
                gain += gains::STRAY_MEMBER;
            }
            if let Role::Register { next } = *target.form.role(variable)
                && self.pattern.place(next.node()).is_some_and(|place| place < mark.pattern)
            {
                gain += self.gain_of_register(variable)?;
            }
        }
        Some(gain)
    }

    /// For a register whose next value is known in the pattern. `None` if the design's stores something else.
    fn gain_of_register(&self, variable: usize) -> Option<i32> {
        let (Role::Register { next }, Some(image)) = (self.target.form.role(variable), self.images[variable]) else {
            return Some(0);
        };
        let stored = self.circuit.value(self.design.next(image)?)?;
        if self.pattern.value(*next) == Some(stored) { Some(gains::REGISTER) } else { None }
    }
}

/// Makes a cube true in some lanes, and in a few others false by one member in sixteen.
fn steer(cube: &Cube, place: usize, cubes: usize, stimuli: &mut HashMap<usize, Signature>) {
    const NEAR_MISSES: usize = 16;
    let mut hits = Signature::random(7, place) & Signature::random(8, place);
    if cubes > 3 {
        hits = hits & Signature::random(9, place);
    }
    let near_miss = |member: usize| Signature::lane((place * NEAR_MISSES + member % NEAR_MISSES) % Signature::LANES);
    let lanes = (0..NEAR_MISSES.min(cube.members.len())).fold(hits, |lanes, member| lanes | near_miss(member));
    for (index, member) in cube.members.iter().enumerate() {
        if let Some(stimulus) = stimuli.get_mut(&member.node()) {
            *stimulus = lanes.select(*stimulus, near_miss(index).inverted_if(!member.is_inverted()));
        }
    }
}
