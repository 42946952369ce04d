//! Verilog expressions: nets, selects, literals, concatenations and the logical operators.

use super::lexer::Token;
use super::parse::Parser;
use super::syntax::{Compound, Expr, Literal, Operator, UNKNOWN};
use crate::limits;
use crate::netlist::NetId;
use crate::source::{Fault, excerpt};

/// Binary operators from the loosest: `||`, `&&`, `|`, `^`, `&`, `==`.
fn precedence(token: Token) -> Option<u8> {
    match token {
        Token::Pair("||") => Some(0),
        Token::Pair("&&") => Some(1),
        Token::Mark(b'|') => Some(2),
        Token::Mark(b'^') | Token::Pair("~^" | "^~") => Some(3),
        Token::Mark(b'&') => Some(4),
        Token::Pair("==" | "!=") => Some(5),
        _ => None,
    }
}

fn not_if(inverted: bool, expr: Expr) -> Expr {
    if inverted { Compound::Not(expr).into() } else { expr }
}

/// A one-bit result, which must not be inverted after it has been widened.
fn reduce(operator: Operator, expr: Expr, inverted: bool) -> Expr {
    Compound::Concatenation(vec![not_if(inverted, Compound::Reduce(operator, expr).into())], 1).into()
}

impl<'a> Parser<'a, '_> {
    #[inline]
    pub(super) fn expression(&mut self) -> Result<Expr, Fault> {
        let first = self.unary()?;
        if matches!(self.token, Token::Mark(b')' | b',' | b';')) { Ok(first) } else { self.operators(first) }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T, Fault>) -> Result<T, Fault> {
        if self.depth >= limits::NESTING {
            let cause = format!("an expression nests deeper than the limit of {}", limits::NESTING);
            return Err(Fault::limit(self.lexer.line, cause));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn operators(&mut self, first: Expr) -> Result<Expr, Fault> {
        let condition = self.binary(first, 0)?;
        if matches!(
            self.token,
            Token::Mark(b'+' | b'-' | b'*' | b'/' | b'%' | b'<' | b'>' | b'=' | b'(') | Token::Pair(_)
        ) {
            return Err(self.behavioural());
        }
        if !self.eat(b'?') {
            return Ok(condition);
        }
        let high = self.nested(Self::expression)?;
        self.expect(b':')?;
        if self.depth > limits::NESTING / 2 {
            return Err(Fault::behavioural(self.lexer.line, "a long chain of `?:`"));
        }
        let low = self.nested(Self::expression)?;
        Ok(Compound::Conditional([condition, high, low]).into())
    }

    /// A run of one operator becomes one node, so a long chain makes no deep tree.
    fn binary(&mut self, mut left: Expr, loosest: u8) -> Result<Expr, Fault> {
        while let Some(level) = precedence(self.token).filter(|&level| level >= loosest) {
            let (mut terms, equal) = (vec![left], self.token == Token::Pair("=="));
            while precedence(self.token) == Some(level) {
                let inverted = matches!(self.advance(), Token::Pair("~^" | "^~"));
                let term = self.unary()?;
                terms.push(not_if(inverted, self.nested(|parser| parser.binary(term, level + 1))?));
            }
            let operator = [Operator::Or, Operator::And, Operator::Or, Operator::Xor, Operator::And, Operator::Xor]
                [level as usize];
            left = match level {
                0 | 1 => {
                    let truths = terms.into_iter().map(|term| Compound::Reduce(Operator::Or, term).into());
                    Compound::Bitwise(operator, truths.collect()).into()
                }
                5 if terms.len() > 2 => return Err(Fault::behavioural(self.lexer.line, "a chain of comparisons")),
                5 => reduce(Operator::Or, Compound::Bitwise(operator, terms).into(), equal),
                _ => Compound::Bitwise(operator, terms).into(),
            };
        }
        Ok(left)
    }

    #[inline]
    pub(super) fn unary(&mut self) -> Result<Expr, Fault> {
        let (Token::Word(name) | Token::Escaped(name)) = self.token else { return self.nested(Self::compound) };
        let wire = self.wire(name);
        self.advance();
        if !self.eat(b'[') {
            return Ok(if let Token::Based(digits) = self.token {
                self.prefixed_constant(digits)?
            } else {
                Expr::Wire(wire)
            });
        }
        let left = self.index()?;
        let right = if self.eat(b':') { self.index()? } else { left };
        self.expect(b']')?;
        Ok(Expr::Select(wire, left, right))
    }

    /// `prefix_1'b0`, as left by scripts that put a prefix on every net of a netlist. It has no other reading.
    #[cold]
    fn prefixed_constant(&mut self, digits: &str) -> Result<Expr, Fault> {
        if !matches!(digits, "b0" | "b1") {
            return Err(self.expected("an operator"));
        }
        self.module.mended.push(self.lexer.line);
        self.advance();
        Ok(Expr::Bit(NetId::constant(digits == "b1")))
    }

    fn compound(&mut self) -> Result<Expr, Fault> {
        let (operator, inverted) = match self.token {
            Token::Digits(_) | Token::Based(_) => return self.literal(),
            Token::Mark(b'{') => return self.concatenation(),
            Token::Mark(b'(') => {
                self.advance();
                let inner = self.expression()?;
                return self.expect(b')').map(|()| inner);
            }
            Token::Mark(b'~') => {
                self.advance();
                return Ok(Compound::Not(self.unary()?).into());
            }
            Token::Mark(b'&') => (Operator::And, false),
            Token::Mark(b'|') => (Operator::Or, false),
            Token::Mark(b'^') => (Operator::Xor, false),
            Token::Pair("~&") => (Operator::And, true),
            Token::Pair("~|") | Token::Mark(b'!') => (Operator::Or, true),
            Token::Pair("~^" | "^~") => (Operator::Xor, true),
            Token::Mark(b'-' | b'+' | b'=') | Token::String => return Err(self.behavioural()),
            _ => return Err(self.expected("a net or a constant")),
        };
        self.advance();
        Ok(reduce(operator, self.unary()?, inverted))
    }

    fn concatenation(&mut self) -> Result<Expr, Fault> {
        self.advance();
        let mut parts = vec![self.expression()?];
        if self.token == Token::Mark(b'{') {
            let count = self.constant(&parts[0])?;
            let repeated = self.unary()?;
            self.expect(b'}')?;
            return Ok(Compound::Concatenation(vec![repeated], count as usize).into());
        }
        while self.eat(b',') {
            parts.push(self.expression()?);
        }
        self.expect(b'}')?;
        Ok(Compound::Concatenation(parts, 1).into())
    }

    /// A bit index, or one end of a range.
    pub(super) fn index(&mut self) -> Result<i32, Fault> {
        let sign = if self.eat(b'-') { -1 } else { 1 };
        let plain = if let Token::Digits(digits) = self.token { digits.parse().ok() } else { None };
        let value = match plain {
            Some(size) if matches!(self.advance(), Token::Digits(_)) && !matches!(self.token, Token::Based(_)) => size,
            Some(size) => self.based(Some(size as usize)).and_then(|literal| self.constant(&literal))?,
            None => self.unary().and_then(|expr| self.constant(&expr))?,
        };
        if matches!(self.token, Token::Mark(b':' | b']')) {
            Ok(sign * value)
        } else {
            Err(self.unless_behavioural("`]`"))
        }
    }

    fn unless_behavioural(&self, expected: &str) -> Fault {
        if matches!(self.token, Token::Mark(b'+' | b'-' | b'*' | b'/' | b'%') | Token::Pair(_)) {
            self.behavioural()
        } else {
            self.expected(expected)
        }
    }

    pub(super) fn constant(&self, expr: &Expr) -> Result<i32, Fault> {
        let computed = || Fault::behavioural(self.lexer.line, "a computed index or width");
        let bits = match expr {
            Expr::Bit(bit) => std::slice::from_ref(bit),
            Expr::Compound(compound) if let Compound::Literal(literal) = &**compound => &literal.bits,
            _ => return Err(computed()),
        };
        let value =
            bits.iter().rev().try_fold(0i32, |value, &bit| Some(value.checked_mul(2)? + i32::from(bit == NetId::ONE)));
        value.ok_or_else(|| self.fault("this index or width is too large"))
    }

    fn literal(&mut self) -> Result<Expr, Fault> {
        let Token::Digits(digits) = self.token else { return self.based(None) };
        let line = self.lexer.line;
        self.advance();
        let value = decimal(digits)
            .ok_or_else(|| Fault::new(line, format!("the number `{}` is too large", excerpt(digits))))?;
        if matches!(self.token, Token::Based(_)) {
            return self.based(Some(value.try_into().unwrap_or(usize::MAX)));
        }
        Ok(Compound::Literal(Literal { bits: binary(value), size: None, fill: NetId::ZERO, signed: true }).into())
    }

    fn based(&mut self, size: Option<usize>) -> Result<Expr, Fault> {
        let Token::Based(text) = self.token else { return Err(self.expected("a number")) };
        if size.is_some_and(|size| !(1..=limits::BUS_BITS).contains(&size)) {
            return Err(self.fault(format!("a constant must have 1 to {} bits", limits::BUS_BITS)));
        }
        let literal = match (size, text) {
            (Some(1), "b0" | "h0") => Expr::Bit(NetId::ZERO),
            (Some(1), "b1" | "h1") => Expr::Bit(NetId::ONE),
            (_, "") => return Err(self.behavioural()),
            _ => {
                let literal = based_literal(text, size)
                    .ok_or_else(|| self.fault(format!("`'{}` is not a number that can be read", excerpt(text))))?;
                Compound::Literal(literal).into()
            }
        };
        self.module.has_unknowns |= matches!(self.token, Token::Based(digits) if digits.contains(['x', 'X']));
        self.advance();
        Ok(literal)
    }
}

fn decimal(digits: &str) -> Option<u128> {
    digits.replace('_', "").parse().ok()
}

fn binary(value: u128) -> Vec<NetId> {
    (0..128 - (value | 1).leading_zeros()).map(|bit| NetId::constant(value >> bit & 1 == 1)).collect()
}

fn open_digit(digit: char) -> Option<NetId> {
    match digit {
        'x' => Some(UNKNOWN),
        'z' | '?' => Some(NetId::OPEN),
        _ => None,
    }
}

/// The constant that an attribute gives, such as `4'h9`.
pub(super) fn attribute_value(text: &str) -> Option<Expr> {
    let digits = text.split_once('\'').map_or_else(|| format!("d{text}"), |(_, digits)| digits.to_owned());
    Some(Compound::Literal(based_literal(&digits, None)?).into())
}

fn based_literal(text: &str, size: Option<usize>) -> Option<Literal> {
    let text = text.to_ascii_lowercase().replace(['_', ' ', '\t'], "");
    let unsigned = text.strip_prefix('s').unwrap_or(&text);
    let (base, digits) = unsigned.split_at_checked(1)?;
    let (bits, fill) = match (base, digits) {
        // SystemVerilog's '0, '1, 'x and 'z fill any width.
        ("0", "") => (Vec::new(), NetId::ZERO),
        ("x", "") | ("d", "x") => (Vec::new(), UNKNOWN),
        ("1", "") => (Vec::new(), NetId::ONE),
        ("z", "") | ("d", "z" | "?") => (Vec::new(), NetId::OPEN),
        ("d", _) => (binary(decimal(digits)?), NetId::ZERO),
        (_, "") => return None,
        _ => {
            let digit_bits = [("b", 1), ("o", 3), ("h", 4)].iter().find(|(name, _)| *name == base)?.1;
            let mut bits = Vec::new();
            for digit in digits.chars().rev() {
                let value = if "xz?".contains(digit) { 0 } else { digit.to_digit(1 << digit_bits)? };
                let bit = |place: u32| open_digit(digit).unwrap_or(NetId::constant(value >> place & 1 == 1));
                bits.extend((0..digit_bits).map(bit));
            }
            (bits, digits.chars().next().and_then(open_digit).unwrap_or(NetId::ZERO))
        }
    };
    let bits = bits.into_iter().take(size.unwrap_or(usize::MAX)).collect();
    Some(Literal { bits, size, fill, signed: unsigned.len() < text.len() })
}
