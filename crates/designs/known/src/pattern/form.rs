//! A pattern as the search sees it: logic over variables, each of which a match gives a place in the design.

use foldhash::HashMap;
use laocoon_logic::{Graph, Lit, Node, reachable};
use serde::{Deserialize, Serialize};

use super::numbers;
use crate::region::Outline;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "kebab-case")]
pub(crate) enum Role {
    /// Any net, or a constant.
    Input,
    Register {
        #[serde(with = "numbers::one")]
        next: Lit,
    },
    /// A bit of a constant that the design may have otherwise.
    Constant { value: bool },
    /// Whether some bits equal a constant. The design may have another, and more or fewer bits.
    Comparison {
        /// All true while it holds.
        #[serde(with = "numbers::many")]
        members: Vec<Lit>,
    },
    /// A net with logic of about this size behind it, which nothing else needs.
    Trigger { outline: Outline },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Variable {
    /// Its place in [`Form::words`].
    pub word: usize,
    pub bit: usize,
    #[serde(flatten)]
    pub role: Role,
}

/// A port, a register or a constant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Word {
    pub name: String,
    pub width: usize,
}

/// A value that the pattern computes, and that synthesis may have left a net for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Signal {
    /// The port's name, if it is an output.
    pub output: Option<String>,
    #[serde(with = "numbers::many")]
    pub bits: Vec<Lit>,
}

/// Node 0 is the constant, the variables' leaves follow in order, and then the operators.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Form {
    pub words: Vec<Word>,
    pub variables: Vec<Variable>,
    #[serde(with = "numbers::nodes")]
    pub nodes: Vec<Node>,
    pub signals: Vec<Signal>,
}

/// A form whose variables stand at any nodes, and cut off what lies behind those.
pub(super) struct Draft {
    pub words: Vec<Word>,
    pub variables: Vec<(usize, Variable)>,
    pub nodes: Vec<Node>,
    pub signals: Vec<Signal>,
    /// Nodes that give way to a constant or to a variable.
    pub replaced: HashMap<usize, Lit>,
}

impl Role {
    /// What it is computed from.
    pub fn sources(&self) -> &[Lit] {
        match self {
            Self::Register { next } => std::slice::from_ref(next),
            Self::Comparison { members } => members,
            Self::Input | Self::Constant { .. } | Self::Trigger { .. } => &[],
        }
    }

    fn sources_mut(&mut self) -> &mut [Lit] {
        match self {
            Self::Register { next } => std::slice::from_mut(next),
            Self::Comparison { members } => members,
            Self::Input | Self::Constant { .. } | Self::Trigger { .. } => &mut [],
        }
    }
}

impl Form {
    pub fn leaf(variable: usize) -> Lit {
        Lit::of(variable + 1)
    }

    pub fn variable_at(&self, node: usize) -> Option<usize> {
        node.checked_sub(1).filter(|&variable| variable < self.variables.len())
    }

    pub fn role(&self, variable: usize) -> &Role {
        &self.variables[variable].role
    }

    pub fn role_at(&self, node: usize) -> Option<&Role> {
        Some(self.role(self.variable_at(node)?))
    }

    /// Each stored bit's variable, and its next value.
    pub fn registers(&self) -> impl Iterator<Item = (usize, Lit)> {
        self.variables.iter().enumerate().filter_map(|(index, variable)| match variable.role {
            Role::Register { next } => Some((index, next)),
            _ => None,
        })
    }

    pub fn comparisons(&self) -> impl Iterator<Item = (usize, &[Lit])> {
        self.variables.iter().enumerate().filter_map(|(index, variable)| match &variable.role {
            Role::Comparison { members } => Some((index, &members[..])),
            _ => None,
        })
    }

    pub fn triggers(&self) -> impl Iterator<Item = (usize, Outline)> {
        self.variables.iter().enumerate().filter_map(|(index, variable)| match variable.role {
            Role::Trigger { outline } => Some((index, outline)),
            _ => None,
        })
    }

    pub fn outputs(&self) -> impl Iterator<Item = Lit> {
        self.signals.iter().filter(|signal| signal.output.is_some()).flat_map(|signal| signal.bits.iter().copied())
    }

    /// The outputs, and the registers' next values.
    pub fn sinks(&self) -> impl Iterator<Item = Lit> {
        self.outputs().chain(self.registers().map(|(_, next)| next))
    }

    /// What a node is computed from, in this cycle or the last.
    pub fn sources(&self, node: usize) -> impl Iterator<Item = Lit> {
        let behind = self.role_at(node).map_or(&[][..], Role::sources);
        self.nodes[node].operands().into_iter().flatten().chain(behind.iter().copied())
    }

    /// For each node, whether one of `roots` depends on it, in any cycle.
    pub fn influence(&self, roots: impl Iterator<Item = Lit>) -> Vec<bool> {
        reachable(self.nodes.len(), roots.map(Lit::node), |node, pending| {
            pending.extend(self.sources(node).map(Lit::node))
        })
    }

    /// Whether a form from a file keeps the rules that the search relies on.
    pub fn is_sound(&self) -> bool {
        let exists = |lit: &Lit| lit.node() < self.nodes.len();
        let is_in_order = self.nodes.iter().enumerate().all(|(index, node)| match node.operands() {
            Some(operands) => index > self.variables.len() && operands.iter().all(|lit| lit.node() < index),
            None => index <= self.variables.len(),
        });
        let is_in_word =
            |variable: &Variable| self.words.get(variable.word).is_some_and(|word| variable.bit < word.width);
        self.nodes.len() > self.variables.len()
            && is_in_order
            && self.words.iter().all(|word| word.width <= laocoon_netlist::limits::BUS_BITS)
            && self.variables.iter().all(|variable| is_in_word(variable) && variable.role.sources().iter().all(exists))
            && self.signals.iter().all(|signal| signal.bits.iter().all(exists))
    }

    pub(super) fn into_draft(self) -> Draft {
        let variables = (1..).zip(self.variables).collect();
        Draft { words: self.words, variables, nodes: self.nodes, signals: self.signals, replaced: HashMap::default() }
    }
}

impl Draft {
    pub fn add_word(&mut self, name: impl Into<String>, width: usize) -> usize {
        self.words.push(Word { name: name.into(), width });
        self.words.len() - 1
    }

    /// `root` is the AND of `members`.
    pub fn add_comparison(&mut self, name: impl Into<String>, root: usize, members: Vec<Lit>) {
        let word = self.add_word(name, 1);
        self.variables.push((root, Variable { word, bit: 0, role: Role::Comparison { members } }));
    }

    /// Folds constants, and drops what no output or register needs.
    pub fn finish(self) -> Form {
        // Folding can orphan more, which the second pass drops.
        self.compact().into_draft().compact()
    }

    fn compact(mut self) -> Form {
        let mut is_variable = vec![false; self.nodes.len()];
        self.variables.retain(|&(node, _)| {
            node != 0 && !self.replaced.contains_key(&node) && !std::mem::replace(&mut is_variable[node], true)
        });
        let roles: HashMap<_, _> = self.variables.iter().map(|(node, variable)| (*node, &variable.role)).collect();
        let outputs = self.signals.iter().filter(|signal| signal.output.is_some()).flat_map(|signal| &signal.bits);
        let registers = roles.iter().filter(|(_, role)| matches!(role, Role::Register { .. })).map(|(&node, _)| node);
        let is_live = reachable(self.nodes.len(), outputs.map(|lit| lit.node()).chain(registers), |node, pending| {
            if let Some(lit) = self.replaced.get(&node) {
                pending.push(lit.node());
            } else if let Some(role) = roles.get(&node) {
                pending.extend(role.sources().iter().map(|lit| lit.node()));
            } else {
                pending.extend(self.nodes[node].operands().into_iter().flatten().map(Lit::node));
            }
        });
        self.variables.retain(|&(node, _)| is_live[node]);

        let mut graph = Graph::default();
        let mut images = vec![Lit::FALSE; self.nodes.len()];
        for &(node, _) in &self.variables {
            images[node] = graph.leaf();
        }
        for node in (1..self.nodes.len()).filter(|&node| is_live[node] && !is_variable[node]) {
            images[node] = match self.replaced.get(&node) {
                Some(lit) => lit.image(&images),
                None => graph.copy(self.nodes[node], |lit| lit.image(&images)).unwrap_or(Lit::FALSE),
            };
        }
        let mut variables: Vec<_> = self.variables.into_iter().map(|(_, variable)| variable).collect();
        let sources = variables.iter_mut().flat_map(|variable| variable.role.sources_mut());
        for lit in sources.chain(self.signals.iter_mut().flat_map(|signal| &mut signal.bits)) {
            *lit = lit.image(&images);
        }
        let computes = |signal: &Signal| signal.bits.iter().any(|lit| lit.node() > variables.len());
        self.signals.retain(|signal| signal.output.is_some() || computes(signal));
        Form { words: self.words, variables, nodes: graph.nodes().to_vec(), signals: self.signals }
    }
}
