//! What declarations, assignments, calls and expressions can change. Whatever is not understood can change anything.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::outline::{Declaration, Effect, EffectKind, Outline};
use super::tokens::Tokens;
use crate::cell::Primitive;

const DECLARATIONS: [&str; 36] = [
    "wire",
    "reg",
    "logic",
    "bit",
    "byte",
    "shortint",
    "int",
    "longint",
    "integer",
    "time",
    "real",
    "realtime",
    "shortreal",
    "string",
    "chandle",
    "event",
    "genvar",
    "var",
    "const",
    "automatic",
    "static",
    "parameter",
    "localparam",
    "specparam",
    "input",
    "output",
    "inout",
    "tri",
    "uwire",
    "wand",
    "wor",
    "supply0",
    "supply1",
    "typedef",
    "struct",
    "union",
];
/// Statements that look like a declaration or an instance, and are neither.
const OTHER_STATEMENTS: [&str; 12] = [
    "assign", "deassign", "force", "release", "defparam", "disable", "alias", "bind", "virtual", "modport", "let",
    "enum",
];
const ASSIGNMENTS: [&str; 15] =
    ["=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "<<<=", ">>>=", "++", "--"];
/// System functions that only compute, or only read the simulator's state.
const PURE_SYSTEM_FUNCTIONS: &str = "bits clog2 signed unsigned size left right low high increment dimensions \
    unpacked_dimensions typename countones countbits onehot onehot0 isunknown past rose fell stable changed sampled \
    inferred_clock inferred_disable time stime realtime sformatf psprintf fopen feof test$plusargs urandom_range itor rtoi \
    realtobits bitstoreal ceil floor pow ln log10 exp sqrt root unit initstate anyconst anyseq allconst allseq global_clock error fatal warning info undefined_macro";

/// The names that the text itself gives a meaning.
#[derive(Default)]
pub(super) struct Names<'a> {
    /// Modules, packages and the like, and subroutines. None of these is a keyword, whatever it is in SystemVerilog.
    pub defined: HashSet<&'a str>,
    /// Subroutines that can change something outside them.
    pub acting: HashSet<&'a str>,
}

pub(super) struct Effects<'t, 'a> {
    pub tokens: &'t Tokens<'a>,
    pub names: &'t Names<'a>,
    pub outline: Outline,
    /// The start of the process or subroutine in hand.
    pub owner: Option<usize>,
    /// Each name's declarations that are in scope, the innermost last.
    visible: HashMap<&'a str, Vec<usize>>,
    subroutines: HashSet<usize>,
    /// Where each open scope starts, and what it declares.
    scopes: Vec<(usize, Vec<&'a str>)>,
}

impl<'t, 'a> Effects<'t, 'a> {
    pub fn new(tokens: &'t Tokens<'a>, names: &'t Names<'a>) -> Self {
        Self {
            tokens,
            names,
            outline: Outline::default(),
            owner: None,
            visible: HashMap::default(),
            subroutines: HashSet::default(),
            scopes: Vec::new(),
        }
    }

    pub fn open_scope(&mut self, at: usize) {
        self.scopes.push((at, Vec::new()));
    }

    pub fn close_scope(&mut self) {
        for name in self.scopes.pop().into_iter().flat_map(|(_, names)| names) {
            self.visible.entry(name).or_default().pop();
        }
    }

    pub fn declare(&mut self, at: usize) {
        let name = self.tokens[at].name();
        let Some((scope, names)) = self.scopes.last_mut() else { return self.add(at, EffectKind::Unknown) };
        names.push(name);
        self.visible.entry(name).or_default().push(at);
        self.outline.declarations.push(Declaration { at, scope: *scope });
    }

    fn declaration_of(&self, at: usize) -> Option<usize> {
        self.visible.get(self.tokens[at].name())?.last().copied()
    }

    fn is_subroutine(&self, declaration: usize) -> bool {
        self.subroutines.contains(&declaration)
    }

    pub fn declare_subroutine(&mut self, name: usize) {
        self.subroutines.insert(name);
        self.declare(name);
    }

    pub fn add(&mut self, at: usize, kind: EffectKind) {
        self.outline.effects.push(Effect { at, kind, owner: self.owner });
    }

    fn write(&mut self, name: usize) {
        self.add(name, self.declaration_of(name).map_or(EffectKind::Unknown, EffectKind::Write));
    }

    /// Declares the last name of each piece of a list, before any dimensions or value.
    pub fn declare_list(&mut self, range: Range<usize>) {
        let tokens = self.tokens;
        for name in tokens.split(range, ",").into_iter().filter_map(|piece| tokens.declared_name(piece)) {
            self.declare(name);
        }
    }

    /// A statement or an item with no statement inside it, without its semicolon.
    pub fn statement(&mut self, range: Range<usize>) {
        let tokens = self.tokens;
        let start = range.start;
        let first = tokens[start].text;
        let after_type = tokens.after_dimensions(if tokens[start + 1].text == "::" { start + 3 } else { start + 1 });
        let is_assignment = |&at: &usize| tokens[at].text == "<=" || ASSIGNMENTS.contains(&tokens[at].text);
        let assignment = tokens.outermost(range.clone()).find(is_assignment);
        match first {
            _ if range.is_empty() => {}
            "return" | "break" | "continue" => self.add(start, EffectKind::Jump),
            "import" if !self.names.defined.contains(tokens[start + 1].name()) => return,
            "assign" => {}
            _ if OTHER_STATEMENTS.contains(&first) || tokens.holds(range.clone(), &["import", "enum"]) => {
                self.add(start, EffectKind::Unknown);
            }
            _ if DECLARATIONS.contains(&first) => self.declare_list(range.clone()),
            _ if self.owner.is_none() && tokens.connections(start).is_some() => {
                if Primitive::from_keyword(first).is_none() {
                    self.outline.instances.push(start);
                }
                self.add(start, EffectKind::Unknown);
            }
            _ if tokens[start].is_name && after_type < range.end && tokens[after_type].is_name => {
                self.declare_list(range.clone());
            }
            _ if let Some(operator) = assignment => {
                if tokens[operator].text == "<=" {
                    self.write_operand_before(operator);
                }
            }
            // A call of a subroutine, which the scan of its names judges, or of a variable's method.
            _ if self.names.defined.contains(tokens[start].name()) && tokens[start + 1].text != "." => {}
            "void" => {}
            _ if tokens[start + 1].text == "." => self.write(start),
            _ => self.add(start, EffectKind::Unknown),
        }
        self.expression(range);
    }

    /// Finds the assignments and the calls, at any depth.
    pub fn expression(&mut self, range: Range<usize>) {
        let tokens = self.tokens;
        for at in range {
            let token = &tokens[at];
            let has_arguments = tokens[at + 1].text == "(";
            if let Some(function) = token.text.strip_prefix('$') {
                let is_pure = match function {
                    "" => true,
                    "random" | "urandom" => !has_arguments || tokens[at + 2].text == ")",
                    _ => PURE_SYSTEM_FUNCTIONS.split(' ').any(|pure| pure == function),
                };
                if !is_pure {
                    self.system_call(at);
                }
            } else if token.is_name {
                let is_variable =
                    || !has_arguments && self.declaration_of(at).is_some_and(|at| !self.is_subroutine(at));
                if (self.names.acting.contains(token.name()) || token.text == "randomize") && !is_variable() {
                    self.add(at, EffectKind::Unknown);
                }
            } else if matches!(token.text, "++" | "--") && tokens[at + 1].is_name {
                self.write(at + 1);
            } else if ASSIGNMENTS.contains(&token.text) && tokens.before(at).text != "[" {
                self.write_operand_before(at);
            }
        }
    }

    /// The tasks that fill a variable write the arguments that they fill. Any other can do anything.
    fn system_call(&mut self, at: usize) {
        let tokens = self.tokens;
        let filled = match tokens[at].text {
            _ if tokens[at + 1].text != "(" => return self.add(at, EffectKind::Unknown),
            "$sformat" | "$swrite" | "$fgets" | "$fread" | "$cast" | "$random" | "$urandom" => 0..1,
            "$value$plusargs" | "$readmemh" | "$readmemb" => 1..2,
            "$sscanf" | "$fscanf" => 2..usize::MAX,
            _ => return self.add(at, EffectKind::Unknown),
        };
        for argument in tokens.split(tokens.inside(at + 1), ",").into_iter().take(filled.end).skip(filled.start) {
            self.write_operand_before(argument.end);
        }
    }

    /// `a`, `a[i].b` or `{a, b}`.
    fn write_operand_before(&mut self, operator: usize) {
        let tokens = self.tokens;
        let mut at = operator.wrapping_sub(1);
        loop {
            match tokens[at].text {
                "]" => at = tokens.partner(at).wrapping_sub(1),
                "}" => {
                    let inside = tokens.partner(at) + 1..at;
                    for piece in tokens.split(inside, ",") {
                        if tokens[piece.start].is_name {
                            self.write(piece.start)
                        } else {
                            self.add(at, EffectKind::Unknown)
                        }
                    }
                    return;
                }
                _ if !tokens[at].is_name || tokens.before(at).text == "::" => {
                    return self.add(operator, EffectKind::Unknown);
                }
                _ if tokens.before(at).text == "." => at = at.wrapping_sub(2),
                _ => return self.write(at),
            }
        }
    }
}
