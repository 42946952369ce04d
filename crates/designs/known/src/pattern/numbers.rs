//! Literals and nodes as a stored pattern has them. A literal is twice its node, plus 1 if it is inverted.

use laocoon_logic::{Lit, Node};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

fn number(lit: Lit) -> u32 {
    (lit.node() as u32) << 1 | u32::from(lit.is_inverted())
}

fn literal(number: u32) -> Lit {
    Lit::of(number as usize >> 1).inverted_if(number & 1 == 1)
}

pub(super) mod one {
    use super::*;

    pub fn serialize<S: Serializer>(lit: &Lit, serializer: S) -> Result<S::Ok, S::Error> {
        number(*lit).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Lit, D::Error> {
        u32::deserialize(deserializer).map(literal)
    }
}

pub(super) mod many {
    use super::*;

    pub fn serialize<S: Serializer>(lits: &[Lit], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(lits.iter().copied().map(number))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Lit>, D::Error> {
        Ok(Vec::deserialize(deserializer)?.into_iter().map(literal).collect())
    }
}

pub(super) mod nodes {
    use super::*;

    #[derive(Serialize, Deserialize)]
    #[serde(rename_all = "kebab-case")]
    enum Stored {
        Leaf,
        And(u32, u32),
        Xor(u32, u32),
    }

    pub fn serialize<S: Serializer>(nodes: &[Node], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(nodes.iter().map(|&node| match node {
            Node::Leaf => Stored::Leaf,
            Node::And(a, b) => Stored::And(number(a), number(b)),
            Node::Xor(a, b) => Stored::Xor(number(a), number(b)),
        }))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Node>, D::Error> {
        let node = |stored| match stored {
            Stored::Leaf => Node::Leaf,
            Stored::And(a, b) => Node::And(literal(a), literal(b)),
            Stored::Xor(a, b) => Node::Xor(literal(a), literal(b)),
        };
        Ok(Vec::deserialize(deserializer)?.into_iter().map(node).collect())
    }
}
