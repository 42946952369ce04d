//! Structural modules and their items. Anything else is a fault, never read in part.

use foldhash::HashMap;

use super::lexer::{Lexer, Token};
use super::parameters;
use super::parse_expression::attribute_value;
use super::syntax::{
    Assignment, Clocking, Compound, Connection, Expr, Instance, Module, Symbols, Wire, WireId, range_width,
};
use crate::cell::{Direction, StateKind};
use crate::limits;
use crate::netlist::NetId;
use crate::source::{Fault, Line, excerpt};

pub(super) struct Parser<'a, 's> {
    pub lexer: Lexer<'a>,
    pub token: Token<'a>,
    pub depth: usize,
    symbols: &'s mut Symbols<'a>,
    pub module: Module<'a>,
    wire_ids: HashMap<&'a str, WireId>,
}

/// What one declaration says of each name in its list.
#[derive(Clone, Copy, Default)]
struct Declaration<'a> {
    direction: Option<Direction>,
    range: Option<(i32, i32)>,
    signed: bool,
    holds_charge: bool,
    pulled_up: bool,
    variable: bool,
    supply: Option<bool>,
    /// Its `init` attribute.
    initial: Option<&'a str>,
}

fn is_net_kind(word: &str) -> bool {
    matches!(word, "wire" | "tri" | "uwire" | "tri0" | "tri1" | "trireg" | "reg" | "logic" | "supply0" | "supply1")
}

fn is_behavioural(word: &str) -> bool {
    matches!(
        word,
        "always"
            | "always_comb"
            | "always_ff"
            | "always_latch"
            | "initial"
            | "function"
            | "task"
            | "generate"
            | "genvar"
            | "parameter"
            | "localparam"
            | "defparam"
            | "integer"
            | "real"
            | "for"
            | "if"
            | "case"
            | "begin"
            | "primitive"
            | "bind"
            | "bit"
            | "int"
            | "typedef"
            | "import"
            | "package"
            | "interface"
            | "enum"
            | "struct"
            | "wand"
            | "wor"
            | "triand"
            | "trior"
    )
}

/// `weak`, for `weak0`.
pub(crate) fn strength(word: &str) -> Option<&str> {
    word.strip_suffix(['0', '1']).filter(|level| ["supply", "strong", "pull", "weak", "highz"].contains(level))
}

pub(super) fn modules<'a>(text: &'a str, line: Line, symbols: &mut Symbols<'a>) -> Result<Vec<Module<'a>>, Fault> {
    let (module, wire_ids) = Default::default();
    let mut parser = Parser { lexer: Lexer::new(text, line), token: Token::End, depth: 0, symbols, module, wire_ids };
    parser.advance();
    let mut modules = Vec::new();
    loop {
        match parser.token {
            Token::End => return Ok(modules),
            Token::Mark(b';') => _ = parser.advance(),
            Token::Word("module" | "macromodule") => modules.push(parser.module()?),
            Token::Word(word) if is_behavioural(word) => return Err(parser.behavioural()),
            _ => return Err(parser.expected("`module`")),
        }
    }
}

impl<'a> Parser<'a, '_> {
    /// Moves on, and returns the token that it leaves.
    #[inline]
    pub fn advance(&mut self) -> Token<'a> {
        std::mem::replace(&mut self.token, self.lexer.next())
    }

    #[inline]
    pub fn eat(&mut self, mark: u8) -> bool {
        let found = matches!(self.token, Token::Mark(next) if next == mark);
        if found {
            self.advance();
        }
        found
    }

    fn eat_word(&mut self, word: &str) -> bool {
        let found = self.token == Token::Word(word);
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    pub fn expect(&mut self, mark: u8) -> Result<(), Fault> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(&Token::Mark(mark).describe())) }
    }

    pub fn fault(&self, cause: impl Into<String>) -> Fault {
        Fault::new(self.lexer.line, cause)
    }

    #[cold]
    pub fn expected(&self, what: &str) -> Fault {
        self.fault(format!("expected {what}, found {}", self.token.describe()))
    }

    pub fn behavioural(&self) -> Fault {
        Fault::behavioural(self.lexer.line, self.token.describe())
    }

    #[inline]
    fn name(&mut self) -> Result<&'a str, Fault> {
        let (Token::Word(name) | Token::Escaped(name)) = self.token else { return Err(self.expected("a name")) };
        self.advance();
        Ok(name)
    }

    /// A name that is used before it is declared is a one-bit wire, until a declaration says more.
    #[inline]
    pub fn wire(&mut self, name: &'a str) -> WireId {
        let (line, wires) = (self.lexer.line, &mut self.module.wires);
        *self.wire_ids.entry(name).or_insert_with(|| {
            wires.push(Wire { name, line, ..Wire::default() });
            wires.len() as WireId - 1
        })
    }

    fn module(&mut self) -> Result<Module<'a>, Fault> {
        let (start, line) = (self.lexer.at, self.lexer.line);
        self.advance();
        self.module = Module { name: self.name()?, line, ..Module::default() };
        self.wire_ids = HashMap::default();
        self.header()?;
        self.items()?;
        self.module.text = &self.lexer.text[start..self.lexer.at];
        self.advance();
        if self.eat(b':') {
            self.name()?;
        }
        let mut module = std::mem::take(&mut self.module);
        module.mentions.extend(module.instances.iter().map(|instance| instance.of));
        module.mentions.sort_unstable();
        module.mentions.dedup();
        Ok(module)
    }

    fn header(&mut self) -> Result<(), Fault> {
        if self.token == Token::Mark(b'#') {
            return Err(Fault::behavioural(self.lexer.line, "a module with parameters"));
        }
        if self.eat(b'(') && !self.eat(b')') {
            let mut declared = None;
            loop {
                if matches!(self.token, Token::Word(word) if Direction::from_keyword(word).is_some()) {
                    declared = Some(self.declaration()?);
                }
                let port = self.port(declared)?;
                self.module.ports.push(port);
                if !self.eat(b',') {
                    break;
                }
            }
            self.expect(b')')?;
        }
        self.expect(b';')
    }

    fn port(&mut self, declared: Option<Declaration>) -> Result<(&'a str, Expr), Fault> {
        if self.eat(b'.') {
            return Ok((self.name()?, self.bracketed()?));
        }
        let expr = match (self.token, declared) {
            (Token::Mark(b',' | b')'), _) => Expr::Empty,
            (_, Some(declaration)) => Expr::Wire(self.declare(declaration)?),
            (_, None) => self.unary()?,
        };
        Ok((if let Expr::Wire(wire) = expr { self.module.wires[wire as usize].name } else { "" }, expr))
    }

    /// `(expression)` or `()`.
    #[inline]
    fn bracketed(&mut self) -> Result<Expr, Fault> {
        self.expect(b'(')?;
        let expr = if self.token == Token::Mark(b')') { Expr::Empty } else { self.expression()? };
        self.expect(b')')?;
        Ok(expr)
    }

    fn items(&mut self) -> Result<(), Fault> {
        loop {
            match self.token {
                Token::Word("endmodule") => return Ok(()),
                Token::Mark(b';') => _ = self.advance(),
                Token::Word("assign") => self.assignments()?,
                Token::Word("always") => self.always()?,
                Token::Word("specify") => while !matches!(self.advance(), Token::Word("endspecify") | Token::End) {},
                Token::Word(word) if is_net_kind(word) || Direction::from_keyword(word).is_some() => {
                    let declaration = self.declaration()?;
                    self.list(|parser| parser.declare(declaration).map(drop))?;
                }
                Token::Word(word) if is_behavioural(word) => return Err(self.behavioural()),
                Token::Word(name) | Token::Escaped(name) if self.token != Token::Word("module") => {
                    self.instances(name)?
                }
                _ => return Err(self.expected("a declaration, an instance or `endmodule`")),
            }
        }
    }

    /// Items separated by commas, up to a semicolon.
    #[inline]
    fn list(&mut self, mut item: impl FnMut(&mut Self) -> Result<(), Fault>) -> Result<(), Fault> {
        item(self)?;
        while self.eat(b',') {
            item(self)?;
        }
        self.expect(b';')
    }

    fn range(&mut self) -> Result<Option<(i32, i32)>, Fault> {
        if !self.eat(b'[') {
            return Ok(None);
        }
        let left = self.index()?;
        self.expect(b':')?;
        let range = (left, self.index()?);
        if range_width(range) > limits::BUS_BITS {
            return Err(self.fault(format!(
                "a width of {} bits is past the limit of {}",
                range_width(range),
                limits::BUS_BITS
            )));
        }
        self.expect(b']')?;
        Ok(Some(range))
    }

    /// One that is written just before the token in hand.
    fn attribute(&self, name: &str) -> Option<&'a str> {
        parameters::attribute(&self.lexer.text[..self.lexer.start], name)
    }

    fn declaration(&mut self) -> Result<Declaration<'a>, Fault> {
        let mut declaration = Declaration { initial: self.attribute("init"), ..Declaration::default() };
        while let Token::Word(word) = self.token {
            match word {
                "signed" => declaration.signed = true,
                "trireg" => declaration.holds_charge = true,
                "tri1" => declaration.pulled_up = true,
                "reg" | "logic" => declaration.variable = true,
                "supply0" | "supply1" => declaration.supply = Some(word == "supply1"),
                "input" | "output" | "inout" => declaration.direction = Direction::from_keyword(word),
                "vectored" | "scalared" => {}
                _ if is_net_kind(word) => {}
                _ => break,
            }
            self.advance();
        }
        declaration.range = self.range()?;
        self.skip_delay()?;
        Ok(declaration)
    }

    fn declare(&mut self, declaration: Declaration) -> Result<WireId, Fault> {
        let (line, name) = (self.lexer.line, self.name()?);
        let id = self.wire(name);
        let wire = &mut self.module.wires[id as usize];
        let differs = wire.range.zip(declaration.range).is_some_and(|(old, new)| old != new)
            || wire.direction.zip(declaration.direction).is_some_and(|(old, new)| old != new);
        if differs {
            return Err(Fault::new(
                line,
                format!("`{}` is declared again, with another range or direction", excerpt(name)),
            ));
        }
        wire.line = line;
        wire.range = wire.range.or(declaration.range);
        wire.direction = wire.direction.or(declaration.direction);
        wire.signed |= declaration.signed;
        wire.holds_charge |= declaration.holds_charge;
        wire.pulled_up |= declaration.pulled_up;
        wire.initial = declaration.initial.and_then(attribute_value).or(wire.initial.take());
        let width = wire.width();
        if self.token == Token::Mark(b'[') {
            return Err(Fault::behavioural(line, "an array"));
        }
        let value = match declaration.supply {
            Some(level) => Some(Compound::Concatenation(vec![Expr::Bit(NetId::constant(level))], width).into()),
            None => self.eat(b'=').then(|| self.expression()).transpose()?,
        };
        match value {
            // Stored bits start at 0 here, so only that initial value needs no synthesis.
            Some(value) if declaration.variable && self.constant(&value).ok() != Some(0) => {
                return Err(Fault::behavioural(line, "an initial value"));
            }
            Some(value) if !declaration.variable => {
                self.module.assignments.push(Assignment { target: Expr::Wire(id), value, clocking: None, line })
            }
            Some(value) => self.module.wires[id as usize].initial = Some(value),
            None => {}
        }
        Ok(id)
    }

    /// Skips `#2`, `#0.5` or `#( ... )`: a delay, or parameters that a structural module cannot have.
    #[inline]
    fn skip_delay(&mut self) -> Result<(), Fault> {
        if !self.eat(b'#') {
            return Ok(());
        }
        if self.eat(b'(') {
            return self.skip_to_closing_bracket();
        }
        self.advance();
        if self.eat(b'.') {
            self.advance();
        }
        Ok(())
    }

    fn skip_to_closing_bracket(&mut self) -> Result<(), Fault> {
        let mut open = 1;
        while open > 0 {
            match self.token {
                Token::Mark(b'(') => open += 1,
                Token::Mark(b')') => open -= 1,
                Token::Mark(b';') | Token::End => return Err(self.expected("`)`")),
                _ => {}
            }
            self.advance();
        }
        Ok(())
    }

    /// Skips `(strong0, weak1)` and a delay. Returns whether it took a bracket that opens something else.
    #[inline]
    fn skip_strength_and_delay(&mut self) -> Result<bool, Fault> {
        if self.eat(b'(') {
            if !matches!(self.token, Token::Word(word) if strength(word).is_some()) {
                return Ok(true);
            }
            while let Token::Word(word) = self.token {
                if strength(word) != Some("strong") {
                    self.module.strengths.push(self.lexer.line);
                }
                self.advance();
                self.eat(b',');
            }
            self.expect(b')')?;
        }
        self.skip_delay().map(|()| false)
    }

    fn assignments(&mut self) -> Result<(), Fault> {
        self.advance();
        if self.skip_strength_and_delay()? {
            return Err(self.expected("a drive strength"));
        }
        self.list(|parser| {
            let (line, target) = (parser.lexer.line, parser.unary()?);
            parser.expect(b'=')?;
            let value = parser.expression()?;
            parser.module.assignments.push(Assignment { target, value, clocking: None, line });
            Ok(())
        })
    }

    /// Plain registers: `always @(posedge clock) q <= d;`, alone or in a `begin` block.
    fn always(&mut self) -> Result<(), Fault> {
        let behavioural = self.behavioural();
        self.advance();
        self.registers().map_err(|_| behavioural)
    }

    /// `@(posedge clock)`, or a latch's `@* if (enable)`.
    fn clocking(&mut self) -> Result<Clocking, Fault> {
        self.expect(b'@')?;
        let is_latch = self.eat(b'*') && self.eat_word("if");
        self.expect(b'(')?;
        let (kind, active_high) = match self.token {
            _ if is_latch => (StateKind::Latch, !self.eat(b'!')),
            Token::Word("posedge" | "negedge") => (StateKind::FlipFlop, self.advance() == Token::Word("posedge")),
            _ => return Err(self.expected("an edge")),
        };
        let clock = self.name().map(|name| self.wire(name))?;
        self.expect(b')').map(|()| Clocking { clock, kind, active_high })
    }

    fn registers(&mut self) -> Result<(), Fault> {
        let clocking = Some(self.clocking()?);
        let (block, first) = (self.eat_word("begin"), self.module.assignments.len());
        loop {
            let (line, target) = (self.lexer.line, self.unary()?);
            // A second blocking assignment could read the first one's new value.
            let alone = self.advance() != Token::Pair("<=");
            self.skip_delay()?;
            let value = self.expression()?;
            self.expect(b';')?;
            self.module.assignments.push(Assignment { target, value, clocking, line });
            let done = !block || self.eat_word("end");
            if alone && (!done || self.module.assignments.len() > first + 1) {
                return Err(self.expected("`<=`"));
            }
            if done {
                return if self.token == Token::Word("else") { Err(self.behavioural()) } else { Ok(()) };
            }
        }
    }

    fn instances(&mut self, of: &'a str) -> Result<(), Fault> {
        let (of, mut statement_line) = (self.symbols.intern(of), Some(self.lexer.line));
        self.module.mentions.extend((self.module.mentions.last() != Some(&of)).then_some(of));
        let source = self.attribute("src").map(|source| self.symbols.intern(source));
        self.advance();
        let list =
            if self.token == Token::Mark(b'#') { parameters::list(&self.lexer.text[self.lexer.at..]) } else { None };
        let parameters = list.map(|list| self.symbols.intern(list));
        let mut opened = self.skip_strength_and_delay()?;
        self.list(|parser| {
            let line = statement_line.take().unwrap_or(parser.lexer.line);
            let (mut name, mut range) = ("", None);
            if !std::mem::take(&mut opened) && !parser.eat(b'(') {
                (name, range) = (parser.name()?, parser.range()?);
                parser.expect(b'(')?;
            }
            let first = parser.module.connections.len() as u32;
            parser.connections()?;
            let connections = first..parser.module.connections.len() as u32;
            parser.module.instances.push(Instance { of, name, range, connections, parameters, source, line });
            Ok(())
        })
    }

    /// What follows an instance's opening bracket, and the closing one.
    fn connections(&mut self) -> Result<(), Fault> {
        if self.eat(b')') {
            return Ok(());
        }
        let named = self.token == Token::Mark(b'.');
        loop {
            let connection = match self.token {
                Token::Mark(b',' | b')') if named => None,
                Token::Mark(b',' | b')') => Some(Connection { pin: None, expr: Expr::Empty }),
                _ if named => Some(self.named_connection()?),
                _ => Some(Connection { pin: None, expr: self.expression()? }),
            };
            self.module.connections.extend(connection);
            if !self.eat(b',') {
                return self.expect(b')');
            }
        }
    }

    #[inline]
    fn named_connection(&mut self) -> Result<Connection, Fault> {
        self.expect(b'.')?;
        if self.token == Token::Mark(b'*') {
            return Err(self.behavioural());
        }
        let pin = self.name()?;
        let expr =
            if matches!(self.token, Token::Mark(b',' | b')')) { Expr::Wire(self.wire(pin)) } else { self.bracketed()? };
        Ok(Connection { pin: Some(self.symbols.intern(pin)), expr })
    }
}
