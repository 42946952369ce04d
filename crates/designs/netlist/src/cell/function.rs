//! Liberty's syntax for Boolean functions, which cell descriptions use too.
//!
//! From tightest to loosest: `!` and `'`, then `^`, then AND (`&`, `*` or a space), then OR (`|`, `+`).

use super::Expr;
use crate::limits;
use crate::source::excerpt;

/// `resolve` gives the meaning of each name.
pub(crate) fn parse(text: &str, resolve: &mut dyn FnMut(&str) -> Option<Expr>) -> Result<Expr, String> {
    let mut parser = Parser { rest: text, resolve, depth: 0 };
    let parsed = parser.or().and_then(|expr| match parser.peek() {
        None => Ok(expr),
        Some(c) => Err(format!("unexpected `{}`", c.escape_debug())),
    });
    parsed.map_err(|cause| format!("{cause} in the function `{}`", excerpt(text)))
}

struct Parser<'a> {
    rest: &'a str,
    resolve: &'a mut dyn FnMut(&str) -> Option<Expr>,
    depth: usize,
}

fn in_name(c: char) -> bool {
    c.is_alphanumeric() || "_[].$".contains(c)
}

fn joined(mut terms: Vec<Expr>, join: fn(Vec<Expr>) -> Expr) -> Expr {
    if terms.len() == 1 { terms.remove(0) } else { join(terms) }
}

impl Parser<'_> {
    fn peek(&mut self) -> Option<char> {
        self.rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\\' || c == '"');
        self.rest.chars().next()
    }

    fn eat(&mut self, any_of: &str) -> bool {
        let found = self.peek().is_some_and(|c| any_of.contains(c));
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    fn or(&mut self) -> Result<Expr, String> {
        let mut terms = vec![self.and()?];
        while self.eat("|+") {
            self.eat("|");
            terms.push(self.and()?);
        }
        Ok(joined(terms, Expr::Or))
    }

    fn and(&mut self) -> Result<Expr, String> {
        let mut terms = vec![self.xor()?];
        while self.eat("&*") || self.peek().is_some_and(|c| in_name(c) || "(!~".contains(c)) {
            self.eat("&");
            terms.push(self.xor()?);
        }
        Ok(joined(terms, Expr::And))
    }

    fn xor(&mut self) -> Result<Expr, String> {
        let mut terms = vec![self.negation()?];
        while self.eat("^") {
            terms.push(self.negation()?);
        }
        Ok(joined(terms, Expr::Xor))
    }

    fn negation(&mut self) -> Result<Expr, String> {
        let mut inverted = false;
        while self.eat("!~") {
            inverted ^= true;
        }
        let operand = self.operand()?;
        while self.eat("'") {
            inverted ^= true;
        }
        Ok(if inverted { !operand } else { operand })
    }

    fn operand(&mut self) -> Result<Expr, String> {
        if self.eat("(") {
            self.depth += 1;
            if self.depth > limits::NESTING {
                return Err(format!("more than {} nested brackets", limits::NESTING));
            }
            let inner = self.or()?;
            self.depth -= 1;
            return if self.eat(")") { Ok(inner) } else { Err("missing `)`".into()) };
        }
        let (name, rest) = self.rest.split_at(self.rest.find(|c| !in_name(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        match name {
            "" => Err("missing operand".into()),
            "0" | "1" => Ok(Expr::Const(name == "1")),
            _ => (self.resolve)(name).ok_or_else(|| format!("unknown pin `{}`", excerpt(name))),
        }
    }
}
