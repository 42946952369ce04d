//! Liberty's groups and attributes, with no meaning attached.

use crate::limits;
use crate::source::{Fault, Line, excerpt, line_breaks};

/// `kind (arguments) { ... }`.
#[derive(Debug, Default)]
pub(super) struct Group<'a> {
    pub kind: &'a str,
    pub arguments: Vec<&'a str>,
    pub line: Line,
    pub attributes: Vec<Attribute<'a>>,
    pub groups: Vec<Group<'a>>,
}

/// `name : value` or `name (values)`.
#[derive(Debug)]
pub(super) struct Attribute<'a> {
    pub name: &'a str,
    pub values: Vec<&'a str>,
    pub line: Line,
}

impl<'a> Attribute<'a> {
    pub fn text(&self) -> &'a str {
        self.values.first().copied().unwrap_or_default()
    }

    pub fn numbers(&self) -> Result<Vec<f64>, Fault> {
        let words = self.values.iter().flat_map(|value| value.split([',', '\\', ' ', '\t', '\n']));
        let number = |word: &str| {
            let finite = word.parse().ok().filter(|number: &f64| number.is_finite());
            finite.ok_or_else(|| self.fault(format!("`{}` is not a number", excerpt(word))))
        };
        words.filter(|word| !word.is_empty()).map(number).collect()
    }

    pub fn fault(&self, cause: impl std::fmt::Display) -> Fault {
        Fault::new(self.line, format!("`{}`: {cause}", self.name))
    }
}

impl<'a> Group<'a> {
    pub fn name(&self) -> &'a str {
        self.arguments.first().copied().unwrap_or_default()
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute<'a>> {
        self.attributes.iter().rfind(|attribute| attribute.name == name)
    }

    pub fn text(&self, name: &str) -> Option<&'a str> {
        self.attribute(name).map(Attribute::text)
    }

    pub fn number(&self, name: &str) -> Result<Option<f64>, Fault> {
        let Some(attribute) = self.attribute(name) else { return Ok(None) };
        match attribute.numbers()?[..] {
            [number] => Ok(Some(number)),
            _ => Err(attribute.fault("expected one number")),
        }
    }

    pub fn groups(&self, kind: &'static str) -> impl Iterator<Item = &Group<'a>> {
        self.groups.iter().filter(move |group| group.kind == kind)
    }
}

/// The whole file as a nameless group.
pub(super) fn parse(text: &str) -> Result<Group<'_>, Fault> {
    let mut parser = Parser { rest: text, line: 1 };
    let mut file = Group::default();
    parser.body(&mut file, 0)?;
    Ok(file)
}

/// Current-source, noise and variation models, which fill most of a modern library and are never used.
fn is_unused(kind: &str) -> bool {
    ["output_current", "receiver_cap", "ccsn_", "ecsm_", "ocv_", "dynamic_current"]
        .iter()
        .any(|start| kind.starts_with(start))
}

struct Parser<'a> {
    rest: &'a str,
    line: Line,
}

impl<'a> Parser<'a> {
    fn fault(&self, cause: impl Into<String>) -> Fault {
        Fault::new(self.line, cause)
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.line += line_breaks(taken);
        self.rest = rest;
        taken
    }

    /// The next character that is not space, a comment or a line continuation.
    fn peek(&mut self) -> Result<Option<char>, Fault> {
        loop {
            let blank = self.rest.find(|c: char| !c.is_whitespace() && c != '\\' && c != '\u{1a}');
            self.take(blank.unwrap_or(self.rest.len()));
            if let Some(comment) = self.rest.strip_prefix("/*") {
                let length = comment.find("*/").ok_or_else(|| self.fault("this comment never ends"))?;
                self.take(length + 4);
            } else if self.rest.starts_with("//") {
                self.take(self.rest.find('\n').unwrap_or(self.rest.len()));
            } else {
                return Ok(self.rest.chars().next());
            }
        }
    }

    fn eat(&mut self, mark: char) -> Result<bool, Fault> {
        let found = self.peek()? == Some(mark);
        self.take(usize::from(found));
        Ok(found)
    }

    /// A quoted string, or bare text up to a comment, the end of the line or one of `ends`.
    fn value(&mut self, ends: &[u8]) -> Result<&'a str, Fault> {
        let quoted = self.peek()? == Some('"');
        let bytes = self.rest.as_bytes();
        if quoted {
            let close = memchr::memchr_iter(b'"', &bytes[1..]).find(|&at| bytes[at] != b'\\');
            let close = close.ok_or_else(|| self.fault("this string never ends"))?;
            return Ok(&self.take(close + 2)[1..=close]);
        }
        let stops = |at: usize| match bytes[at] {
            b'\n' => at == 0 || bytes[at - 1] != b'\\',
            b'/' => matches!(bytes.get(at + 1), Some(b'*' | b'/')),
            byte => ends.contains(&byte),
        };
        Ok(self.take((0..bytes.len()).find(|&at| stops(at)).unwrap_or(bytes.len())).trim())
    }

    fn arguments(&mut self) -> Result<Vec<&'a str>, Fault> {
        let mut values = Vec::new();
        while !self.eat(')')? {
            if matches!(self.peek()?, None | Some('{' | '}' | ';')) {
                return Err(self.fault("missing `)`"));
            }
            if !self.eat(',')? {
                values.push(self.value(b",){};")?);
            }
        }
        Ok(values)
    }

    fn body(&mut self, group: &mut Group<'a>, depth: usize) -> Result<(), Fault> {
        if depth > limits::NESTING {
            return Err(self.fault(format!("groups nest deeper than the limit of {}", limits::NESTING)));
        }
        loop {
            match self.peek()? {
                None if depth == 0 => return Ok(()),
                None => {
                    return Err(Fault::new(
                        group.line,
                        format!("the file ends inside this `{}` group", excerpt(group.kind)),
                    ));
                }
                Some('}') if depth > 0 => return self.eat('}').map(drop),
                Some(';') => _ = self.take(1),
                Some(_) => self.statement(group, depth)?,
            }
        }
    }

    fn statement(&mut self, parent: &mut Group<'a>, depth: usize) -> Result<(), Fault> {
        let (line, start) = (self.line, self.rest);
        let name = self.value(b" \t:=(){};")?;
        if self.eat(':')? || self.eat('=')? {
            parent.attributes.push(Attribute { name, values: vec![self.value(b";{}")?], line });
        } else if self.eat('(')? {
            let values = self.arguments()?;
            if self.eat('{')? {
                let mut group = Group { kind: name, arguments: values, line, ..Group::default() };
                self.body(&mut group, depth + 1)?;
                parent.groups.extend((!is_unused(name)).then_some(group));
            } else {
                parent.attributes.push(Attribute { name, values, line });
            }
        } else {
            let found = excerpt(start.lines().next().unwrap_or_default());
            return Err(Fault::new(line, format!("expected a Liberty attribute or group, found `{found}`")));
        }
        Ok(())
    }
}
