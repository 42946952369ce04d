//! Verilog's gate primitives.

use super::{Cell, Direction, Drive, Expr, Origin, Pin};
use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    And,
    Nand,
    Or,
    Nor,
    Xor,
    Xnor,
    Buf,
    Not,
    Bufif0,
    Bufif1,
    Notif0,
    Notif1,
}

use Primitive::*;

const KEYWORDS: [(Primitive, &str); 12] = [
    (And, "and"),
    (Nand, "nand"),
    (Or, "or"),
    (Nor, "nor"),
    (Xor, "xor"),
    (Xnor, "xnor"),
    (Buf, "buf"),
    (Not, "not"),
    (Bufif0, "bufif0"),
    (Bufif1, "bufif1"),
    (Notif0, "notif0"),
    (Notif1, "notif1"),
];

impl Primitive {
    pub fn from_keyword(word: &str) -> Option<Self> {
        match word {
            "nmos" => Some(Bufif1),
            "pmos" => Some(Bufif0),
            _ => KEYWORDS.iter().find(|(_, keyword)| *keyword == word).map(|(primitive, _)| *primitive),
        }
    }

    pub fn keyword(self) -> &'static str {
        KEYWORDS[self as usize].1
    }

    /// The gate with this many terminals, outputs first; or why there is none.
    pub fn cell(self, terminals: usize) -> Result<Cell, String> {
        let keyword = self.keyword();
        let tristate = matches!(self, Bufif0 | Bufif1 | Notif0 | Notif1);
        if tristate && terminals != 3 {
            return Err(format!("`{keyword}` takes 3 terminals, not {terminals}"));
        }
        if !(2..=limits::TERMINALS).contains(&terminals) {
            return Err(format!("`{keyword}` takes 2 to {} terminals, not {terminals}", limits::TERMINALS));
        }
        let outputs = if matches!(self, Buf | Not) { terminals - 1 } else { 1 };
        let inputs = || (outputs..terminals).map(Expr::pin).collect();
        let (value, name) = match self {
            And | Nand => (Expr::And(inputs()), format!("{keyword}{}", terminals - 1)),
            Or | Nor => (Expr::Or(inputs()), format!("{keyword}{}", terminals - 1)),
            Xor | Xnor => (Expr::Xor(inputs()), format!("{keyword}{}", terminals - 1)),
            _ => (Expr::pin(outputs), keyword.to_owned()),
        };
        let value = if matches!(self, Nand | Nor | Xnor | Not | Notif0 | Notif1) { !value } else { value };
        let floats = match self {
            Bufif0 | Notif0 => Expr::pin(2),
            Bufif1 | Notif1 => !Expr::pin(2),
            _ => Expr::FALSE,
        };
        let drive = Drive::tristate(value, floats);
        let output_pins = (1..=outputs).map(|n| Pin::output(format!("Y{n}"), drive.clone()));
        let input_pins = (1..=terminals - outputs).map(|n| Pin::new(format!("A{n}"), Direction::Input));
        Ok(Cell::new(name, Origin::Primitive(self), output_pins.chain(input_pins).collect()))
    }
}
