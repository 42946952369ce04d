//! Outlines the modules of a source that a front end has accepted. What it does not know, it passes over.

use super::outline::{
    Arm, Assignment, Branch, Case, Connection, Context, Declaration, Instance, Outline, Process, Timing,
};
use super::tokens::{Source, Tokens};

/// Statements nested deeper are passed over, so that the stack is bounded.
const DEEPEST: usize = 200;
const DIRECTIONS: [&str; 3] = ["input", "output", "inout"];
const VECTORS: [&str; 8] = ["wire", "reg", "logic", "bit", "var", "tri", "signed", "unsigned"];

pub fn outlines(source: &Source) -> Vec<Outline> {
    let mut outlines = Vec::new();
    let mut start = None;
    for token in 0..source.len() {
        match (source.word(token), start) {
            ("module", _) => start = Some(token),
            ("endmodule", Some(first)) => {
                let outline = Outline { tokens: first..token + 1, ..Outline::default() };
                outlines.push(Parser { source, at: first, end: token, depth: 0, outline }.module());
                start = None;
            }
            _ => {}
        }
    }
    outlines
}

struct Parser<'a> {
    source: &'a Source<'a>,
    at: usize,
    /// The module's `endmodule`.
    end: usize,
    depth: usize,
    outline: Outline,
}

impl<'a> Parser<'a> {
    fn word(&self) -> &'a str {
        if self.at < self.end { self.source.word(self.at) } else { "" }
    }

    fn take(&mut self, word: &str) -> bool {
        let is_next = self.word() == word;
        self.at += usize::from(is_next);
        is_next
    }

    /// Passes one token or one bracket, and returns what the bracket holds.
    fn bracket(&mut self) -> Tokens {
        let start = self.at;
        self.at = self.source.after(start);
        start + 1..(self.at - 1).max(start + 1)
    }

    /// Passes the next such word, and returns what came before it.
    fn through(&mut self, word: &str) -> Tokens {
        let start = self.at;
        let found = self.source.find(start..self.end.max(start), &[word]);
        self.at = found + 1;
        start..found
    }

    fn label(&mut self) {
        if self.take(":") {
            self.at += 1;
        }
    }

    fn module(mut self) -> Outline {
        self.at += 1;
        self.take("automatic");
        self.outline.name = self.word().to_owned();
        self.at += 1;
        while self.word() == "import" {
            self.through(";");
        }
        if self.take("#") {
            let parameters = self.bracket();
            self.parameters(parameters);
        }
        if self.word() == "(" {
            let ports = self.bracket();
            self.outline.declares_ports = self.source.words(&ports).any(|word| DIRECTIONS.contains(&word));
            if self.outline.declares_ports {
                self.declaration(ports.clone(), &Context::default());
            }
            self.outline.ports = ports;
        }
        self.outline.header_end = self.through(";").end;
        while self.at < self.end {
            self.statement(&Context::default());
        }
        self.outline
    }

    /// Passes one statement or module item.
    fn statement(&mut self, outer: &Context) -> Tokens {
        let start = self.at;
        let mut context = outer.clone();
        context.is_optional |= self.source.conditions(start) > self.source.conditions(self.outline.tokens.start);
        if self.depth == DEEPEST {
            self.at = self.end;
        }
        self.depth += 1;
        match self.word() {
            "" | ";" | "generate" | "endgenerate" | "end" | "endcase" | "else" => self.at += 1,
            "unique" | "unique0" | "priority" => {
                self.at += 1;
                self.statement(&context);
            }
            "begin" => self.block(context),
            "if" => self.branch(context),
            "case" | "casez" | "casex" => self.case(context),
            "for" | "while" | "repeat" | "foreach" => {
                self.at = self.source.after(self.at + 1);
                context.in_generate |= context.process.is_none();
                self.statement(&Context { in_loop: true, ..context });
            }
            "always" | "always_ff" | "always_comb" | "always_latch" | "initial" | "final" => self.process(context),
            word @ ("function" | "task" | "specify" | "property" | "sequence" | "clocking") => {
                self.through(&format!("end{word}"));
                self.label();
            }
            "parameter" | "localparam" => {
                let parameters = self.through(";");
                if !context.in_generate && context.process.is_none() {
                    self.parameters(parameters);
                }
            }
            "typedef" | "import" | "genvar" | "integer" | "int" | "defparam" | "automatic" => drop(self.through(";")),
            "assign" => {
                self.at += 1;
                for part in self.source.split(self.through(";")) {
                    self.assignment(part, &context);
                }
            }
            word if word.starts_with('`') && context.process.is_none() => {
                self.at += 1;
                if self.word() == "(" {
                    self.bracket();
                }
            }
            _ if self.source.word(start + 1) == ":" => {
                self.at += 2;
                self.statement(&context);
            }
            _ => self.simple_statement(&context),
        }
        self.depth -= 1;
        start..self.at
    }

    fn simple_statement(&mut self, context: &Context) {
        let tokens = self.through(";");
        let source = self.source;
        let first = source.word(tokens.start);
        if context.process.is_some() {
            self.assignment(tokens, context);
        } else if DIRECTIONS.contains(&first) || VECTORS.contains(&first) {
            self.declaration(tokens, context);
        } else if source.word(tokens.end - 1) == ")" && source.find(tokens.clone(), &["="]) == tokens.end {
            self.instance(tokens, context);
        } else if source.is_name(tokens.start) {
            self.declaration(tokens, context);
        }
    }

    fn block(&mut self, mut context: Context) {
        self.at += 1;
        self.label();
        context.in_generate |= context.process.is_none();
        while self.at < self.end && !self.take("end") {
            self.statement(&context);
        }
        self.label();
    }

    fn branch(&mut self, context: Context) {
        self.at += 1;
        let condition = self.bracket();
        let index = self.outline.branches.len();
        let arm = |is_first| {
            let mut inner = context.clone();
            match context.process {
                Some(_) => inner.guards.push((index, is_first)),
                None => inner.in_generate = true,
            }
            inner
        };
        if context.process.is_some() {
            self.outline.branches.push(Branch::default());
        }
        let then = self.statement(&arm(true));
        let otherwise = if self.take("else") { Some(self.statement(&arm(false))) } else { None };
        if context.process.is_some() {
            self.outline.branches[index] = Branch { condition, then, otherwise, context };
        }
    }

    fn case(&mut self, mut context: Context) {
        self.at += 1;
        let subject = self.bracket();
        self.take("inside");
        context.in_generate |= context.process.is_none();
        let mut arms = Vec::new();
        while self.at < self.end && !self.take("endcase") {
            let start = self.at;
            let is_default = self.take("default");
            let label = if is_default { start..self.at } else { self.through(":") };
            self.take(":");
            arms.push(Arm { label, body: self.statement(&context), is_default });
        }
        if context.process.is_some() {
            self.outline.cases.push(Case { subject, arms, context });
        }
    }

    fn process(&mut self, context: Context) {
        let keyword = self.word();
        self.at += 1;
        let mut events = 0..0;
        if self.take("@") {
            let start = self.at;
            self.bracket();
            events = start..self.at;
        }
        let is_edge = |token: &usize| matches!(self.source.word(*token), "posedge" | "negedge");
        let edges: Vec<usize> = events.clone().filter(is_edge).map(|token| token + 1).collect();
        let timing = if !edges.is_empty() {
            Timing::Clocked
        } else if keyword == "always_comb" || self.source.words(&events).any(|word| word == "*") {
            Timing::Combinational
        } else {
            Timing::Other
        };
        let process = Some(self.outline.processes.len());
        let body = self.statement(&Context { process, ..context.clone() });
        self.outline.processes.push(Process { timing, edges, body, context });
    }

    fn assignment(&mut self, tokens: Tokens, context: &Context) {
        let source = self.source;
        let operator = source.find(tokens.clone(), &["=", "<="]);
        let mut value = operator + 1..tokens.end;
        if source.word(value.start) == "#" {
            value.start = source.after(value.start + 1);
        }
        if !value.is_empty() && operator > tokens.start {
            let is_blocking = source.word(operator) == "=";
            let target = tokens.start..operator;
            self.outline.assignments.push(Assignment { target, value, is_blocking, context: context.clone() });
        }
    }

    fn parameters(&mut self, tokens: Tokens) {
        for part in self.source.split(tokens) {
            let name = self.source.find(part, &["="]).saturating_sub(1);
            self.outline.parameters.push(self.source.word(name).to_owned());
        }
    }

    /// A list of names, each of the type that was last given.
    fn declaration(&mut self, tokens: Tokens, context: &Context) {
        let source = self.source;
        let mut kind = 0..0;
        for part in source.split(tokens) {
            let equals = source.find(part.clone(), &["="]);
            let outside_brackets = std::iter::successors(Some(part.start), |&token| Some(source.after(token)));
            let names = outside_brackets.take_while(|&token| token < equals).filter(|&token| source.is_name(token));
            let Some(name) = names.last() else { continue };
            if name > part.start {
                kind = part.start..name;
            }
            if source.word(kind.start) == "wire" && equals + 1 < part.end {
                let value = equals + 1..part.end;
                let target = name..name + 1;
                self.outline.assignments.push(Assignment {
                    target,
                    value,
                    is_blocking: true,
                    context: context.clone(),
                });
            }
            if context.in_generate || context.is_optional {
                continue;
            }
            let dimensions = source.find(kind.clone(), &["["]);
            let is_keyword = |word: &str| DIRECTIONS.contains(&word) || VECTORS.contains(&word);
            let named_type = (kind.start..dimensions).find(|&token| !is_keyword(source.word(token)));
            let declaration = Declaration {
                token: name,
                type_name: named_type.map(|token| source.spell(&(token..dimensions))),
                packed_dimensions: source.words(&kind).filter(|&word| word == "[").count(),
                is_array: name + 1 < equals,
                is_signed: source.words(&kind).any(|word| word == "signed"),
            };
            self.outline.declarations.insert(source.word(name).to_owned(), declaration);
        }
    }

    fn instance(&mut self, tokens: Tokens, context: &Context) {
        let source = self.source;
        let mut name = tokens.start + 1;
        if source.word(name) == "#" {
            name = source.after(name + 1);
        }
        if source.word(name + 1) != "(" || source.after(name + 1) != tokens.end {
            return;
        }
        let is_named = |part: &Tokens| source.word(part.start) == "." && source.word(part.start + 2) == "(";
        let connection = |part: Tokens| Connection {
            port: source.word(part.start + 1).to_owned(),
            start: part.start,
            value: part.start + 3..part.end - 1,
        };
        self.outline.instances.push(Instance {
            module: source.word(tokens.start).to_owned(),
            connections: source.split(name + 2..tokens.end - 1).into_iter().filter(is_named).map(connection).collect(),
            context: context.clone(),
        });
    }
}
