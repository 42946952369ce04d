//! The layout of what Yosys's `write_json` writes.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{Error, MapAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};

use crate::cell::Direction;
use crate::words::Bit;
use crate::words::parameter::{Value, digit};

#[derive(Deserialize)]
pub struct File<'a> {
    #[serde(borrow)]
    pub modules: Object<'a, Module<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Module<'a> {
    pub attributes: Attributes<'a>,
    pub parameter_default_values: Object<'a, Value<'a>>,
    pub ports: Object<'a, Port>,
    pub cells: Object<'a, Cell<'a>>,
    pub memories: Object<'a, Memory<'a>>,
    pub netnames: Object<'a, Net<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Attributes<'a> {
    pub src: Option<Value<'a>>,
    pub hdlname: Option<Value<'a>>,
    pub init: Option<Value<'a>>,
    pub top: Option<Value<'a>>,
    pub blackbox: Option<Value<'a>>,
}

#[derive(Deserialize)]
pub struct Port {
    pub direction: Direction,
    pub bits: Vec<Signal>,
    #[serde(default)]
    pub offset: i32,
    #[serde(default)]
    pub upto: u8,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Cell<'a> {
    #[serde(rename = "type")]
    pub kind: Value<'a>,
    #[serde(default)]
    pub parameters: Object<'a, Value<'a>>,
    #[serde(default)]
    pub attributes: Attributes<'a>,
    #[serde(default)]
    pub port_directions: Object<'a, Direction>,
    pub connections: Object<'a, Vec<Signal>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Memory<'a> {
    #[serde(default)]
    pub attributes: Attributes<'a>,
    pub width: u32,
    pub start_offset: i32,
    pub size: u32,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Net<'a> {
    pub bits: Vec<Signal>,
    #[serde(default)]
    pub offset: i32,
    #[serde(default)]
    pub upto: u8,
    #[serde(default)]
    pub attributes: Attributes<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Signal {
    Constant(Bit),
    Net(u32),
}

/// An object's members, in the file's order. No two have one name, since readers differ on which would count.
pub struct Object<'a, T>(pub Vec<(Value<'a>, T)>);

impl<T> Default for Object<'_, T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Object<'_, T> {
    pub fn iter(&self) -> impl Iterator<Item = (&str, &T)> {
        self.0.iter().map(|(name, member)| (&*name.0, member))
    }

    fn repeated_name(&self) -> Option<&str> {
        // Yosys sorts most objects, which saves building a set.
        if self.0.is_sorted_by(|(a, _), (b, _)| a.0 < b.0) {
            return None;
        }
        let mut seen = foldhash::HashSet::default();
        self.iter().map(|(name, _)| name).find(|&name| !seen.insert(name))
    }
}

impl<'de: 'a, 'a, T: Deserialize<'de>> Deserialize<'de> for Object<'a, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Members<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for Members<T> {
            type Value = Object<'de, T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let mut object = Object::default();
                while let Some(member) = map.next_entry()? {
                    object.0.push(member);
                }
                if let Some(name) = object.repeated_name() {
                    return Err(A::Error::custom(format!("`{}` is given twice", crate::source::excerpt(name))));
                }
                Ok(object)
            }
        }
        deserializer.deserialize_map(Members(PhantomData))
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Value<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct TextOrNumber;
        impl<'de> Visitor<'de> for TextOrNumber {
            type Value = Value<'de>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string or a whole number")
            }

            fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
                Ok(Value(Cow::Borrowed(text)))
            }

            fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
                Ok(Value(Cow::Owned(text.to_owned())))
            }

            fn visit_u64<E>(self, number: u64) -> Result<Self::Value, E> {
                Ok(Value(Cow::Owned(format!("{number:032b}"))))
            }

            fn visit_i64<E>(self, number: i64) -> Result<Self::Value, E> {
                Ok(Value(Cow::Owned(format!("{:032b}", number as i32))))
            }
        }
        deserializer.deserialize_any(TextOrNumber)
    }
}

impl<'de> Deserialize<'de> for Signal {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct NetOrConstant;
        impl Visitor<'_> for NetOrConstant {
            type Value = Signal;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a net's number, or one of \"0\", \"1\", \"x\" and \"z\"")
            }

            fn visit_u64<E: Error>(self, number: u64) -> Result<Signal, E> {
                u32::try_from(number)
                    .map(Signal::Net)
                    .map_err(|_| E::invalid_value(Unexpected::Unsigned(number), &self))
            }

            fn visit_str<E: Error>(self, text: &str) -> Result<Signal, E> {
                let constant = if let &[character] = text.as_bytes() { digit(character) } else { None };
                constant.map(Signal::Constant).ok_or_else(|| E::invalid_value(Unexpected::Other("text"), &self))
            }
        }
        deserializer.deserialize_any(NetOrConstant)
    }
}

pub fn is_set(attribute: &Option<Value>) -> bool {
    attribute.as_ref().is_some_and(|value| value.0.contains('1'))
}

impl Module<'_> {
    /// Whether it only declares a cell, and perhaps its timing. An attribute alone cannot hide contents.
    pub fn is_box(&self) -> bool {
        const CONDITIONS: [&str; 8] = ["$logic_", "$reduce_", "$eq", "$ne", "$not", "$and", "$or", "$xor"];
        if !is_set(&self.attributes.blackbox) {
            return false;
        }
        let outputs = self.ports.iter().filter(|(_, port)| port.direction != Direction::Input);
        let outputs: foldhash::HashSet<_> = outputs.flat_map(|(_, port)| &port.bits).collect();
        let drives_nothing = |cell: &Cell| {
            let mut driven = cell.connections.iter().filter(|(pin, _)| *pin == "Y").flat_map(|(_, bits)| bits);
            !driven.any(|bit| outputs.contains(bit))
        };
        self.cells.iter().all(|(_, cell)| {
            let is_condition = CONDITIONS.iter().any(|start| cell.kind.0.starts_with(start));
            cell.kind.0.starts_with("$spec") || (is_condition && drives_nothing(cell))
        })
    }
}
