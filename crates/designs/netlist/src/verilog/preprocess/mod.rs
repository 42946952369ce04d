//! Compiler directives, comments and pragmas: all that decides which text a tool builds.
//!
//! The output holds no directive but `` `line N``, which tells the lexer the [`Line`] that follows. With no
//! [`Choice`] made, it is what a synthesiser reads. Each place where a choice would matter is reported as a [`Fork`].

mod conditions;
mod cursor;
mod macros;
mod pragma;
mod stand_in;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use conditions::Condition;
use cursor::Cursor;
pub(crate) use cursor::Place;
use foldhash::{HashMap, HashSet};
use macros::{Definition, Macro};
pub(crate) use pragma::Pragma;

use super::lexer::{Lexer, Token, comment_length, in_name, string_length};
use crate::delivery::{Delivery, Entry};
use crate::digest::digest;
use crate::limits;
use crate::notes::{Choice, Note, Obstacle};
use crate::source::{Cause, Fault, Line, excerpt, line_breaks};

/// Directives with no bearing on the circuit, and the number of words that each takes.
const IGNORED: [(&str, usize); 19] = [
    ("celldefine", 0),
    ("endcelldefine", 0),
    ("resetall", 0),
    ("end_keywords", 0),
    ("nounconnected_drive", 0),
    ("suppress_faults", 0),
    ("nosuppress_faults", 0),
    ("enable_portfaults", 0),
    ("disable_portfaults", 0),
    ("delay_mode_path", 0),
    ("delay_mode_unit", 0),
    ("delay_mode_zero", 0),
    ("delay_mode_distributed", 0),
    ("protect", 0),
    ("endprotect", 0),
    ("default_decay_time", 1),
    ("default_trireg_strength", 1),
    ("begin_keywords", 1),
    ("line", 3),
];
/// The macro that synthesisers define, and simulators do not.
pub(crate) const SYNTHESIS: &str = "SYNTHESIS";
/// Stands, in another build, for a macro with arguments that the delivery does not define.
pub(crate) const UNDEFINED_MACRO: &str = "$undefined_macro";

/// Starts the error for one in the first build.
pub(crate) const UNKNOWN_MACRO: &str = "unknown macro or directive";

/// A place where another tool would read other text.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Fork {
    pub choice: Choice,
    pub line: Line,
    pub place: Place,
}

/// An `` `ifdef``, `` `ifndef`` or `` `elsif`` that a build meets.
#[derive(Clone, Copy)]
pub(crate) struct Test {
    /// The digest of the macro's name.
    pub name: u64,
    pub place: Place,
    pub line: Line,
    pub is_defined: bool,
    /// The last test that led here.
    pub within: Option<Place>,
}

/// A `` `define`` or an `` `undef``.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct MacroWrite {
    /// The digests of the macro's name, and of the directive with its line.
    pub name: u64,
    pub directive: u64,
    /// The last test that led here.
    pub within: Option<Place>,
}

/// A test or a use of a macro.
pub(crate) struct Read {
    /// The digest of the macro's name.
    pub name: u64,
    pub place: Place,
    pub line: Line,
}

/// One entry's text.
pub(crate) struct Part {
    pub text: Arc<String>,
    pub first_line: Line,
    pub is_library: bool,
}

#[derive(Default)]
pub(crate) struct Expanded {
    pub parts: Vec<Part>,
    pub forks: Vec<Fork>,
    pub reads: Vec<Read>,
    pub tests: Vec<Test>,
    pub writes: HashSet<MacroWrite>,
    pub obstacles: Vec<(Obstacle, Line)>,
    pub notes: Vec<Note>,
    pub missing_includes: Vec<String>,
    /// Where a macro took arguments and gave no text, as an assertion's does while assertions are off.
    pub silent_macros: Vec<Line>,
    /// The top module, if it is a VHDL entity.
    pub vhdl_top: Option<String>,
    /// Those that are in no part.
    pub unused_modules: Vec<String>,
}

pub(crate) fn preprocess(entries: &[Entry], delivery: &mut Delivery, choices: &[Choice]) -> Result<Expanded, Fault> {
    let mut preprocessor = Preprocessor {
        delivery,
        choices,
        macros: HashMap::default(),
        new_macros: Vec::new(),
        last_test: None,
        entry: 0,
        expanded: Expanded::default(),
        output: String::new(),
        translate_off: false,
        redefinitions: 0,
        expanded_bytes: 0,
    };
    preprocessor.predefine()?;
    for entry in entries {
        preprocessor.entry(entry)?;
    }
    Ok(preprocessor.expanded)
}

struct Preprocessor<'a> {
    delivery: &'a mut Delivery,
    choices: &'a [Choice],
    macros: HashMap<String, Defined>,
    /// The names that the text has defined for the first time, and that no guard has claimed.
    new_macros: Vec<String>,
    /// Of those that led to the text in hand.
    last_test: Option<Place>,
    entry: usize,
    expanded: Expanded,
    output: String,
    translate_off: bool,
    redefinitions: usize,
    expanded_bytes: usize,
}

struct Defined {
    text: Rc<Macro>,
    /// The number of the entry that defined it; 0 for the user's and the tool's.
    entry: usize,
    /// Whether a guard of another name can skip its definition.
    is_optional: bool,
    /// The guard of its own name.
    guard_line: Option<Line>,
}

impl Defined {
    fn new(text: Macro, entry: usize) -> Self {
        Self { text: Rc::new(text), entry, is_optional: false, guard_line: None }
    }
}

impl Preprocessor<'_> {
    fn predefine(&mut self) -> Result<(), Fault> {
        let mut defines = vec![SYNTHESIS];
        for choice in self.choices {
            if let Choice::Define { name } = choice {
                defines.push(name);
            }
        }
        for define in defines.into_iter().chain(self.delivery.options.defines.iter().map(String::as_str)) {
            let (name, body) = define.split_once('=').unwrap_or((define, "1"));
            if self.choices.contains(&Choice::Undefine { name: name.into() }) {
                continue;
            }
            if name.is_empty() || !name.bytes().all(in_name) {
                return Err(Fault::new(0, format!("`{}` is not the name of a macro", excerpt(name))));
            }
            self.macros.insert(name.to_owned(), Defined::new(Macro::plain(body), 0));
        }
        Ok(())
    }

    fn entry(&mut self, entry: &Entry) -> Result<(), Fault> {
        self.entry += 1;
        self.translate_off = false;
        if self.choices.contains(&Choice::SeparateFiles) {
            self.macros.clear();
            self.predefine()?;
        }
        let source = self.delivery.text(&entry.path).map_err(|error| Fault::new(0, error.to_string()))?;
        let bytes = source.text.as_bytes();
        let text = if memchr::memchr3(b'`', b'\r', 0, bytes).is_none() && !pragma::may_occur(bytes) {
            source.text
        } else {
            self.output.reserve(bytes.len());
            self.expand(Cursor {
                rest: &source.text,
                file: &source.path,
                line: source.first_line,
                in_macro: false,
                depth: 0,
                origin: 0,
            })?;
            Arc::new(std::mem::take(&mut self.output))
        };
        self.expanded.parts.push(Part { text, first_line: source.first_line, is_library: entry.is_library });
        Ok(())
    }

    /// Whether the choice is made. If not, this place is a fork.
    fn chooses(&mut self, fork: Fork) -> bool {
        let is_made = self.choices.contains(&fork.choice);
        if !is_made && self.expanded.forks.last() != Some(&fork) {
            self.expanded.forks.push(fork);
        }
        is_made
    }

    fn chooses_here(&mut self, choice: Choice, line: Line, cursor: &Cursor) -> bool {
        self.chooses(Fork { choice, line, place: cursor.place() })
    }

    fn keeps_model(&mut self, line: Line, place: Place) -> bool {
        self.delivery.models.contains(&line) && !self.chooses(Fork { choice: Choice::SkipModels, line, place })
    }

    fn ambiguous(&mut self, construct: &str, line: Line) {
        self.expanded.obstacles.push((Obstacle::Ambiguous { construct: construct.into() }, line));
    }

    fn mark_line(&mut self, cursor: &Cursor) {
        _ = write!(self.output, " `line {} ", cursor.line);
    }

    fn expand(&mut self, mut cursor: Cursor) -> Result<(), Fault> {
        laocoon_core::stop::check();
        self.expanded_bytes += cursor.rest.len() + 16;
        if cursor.depth > limits::NESTING || self.expanded_bytes > limits::expansion(self.delivery.bytes) {
            return Err(Fault::limit(cursor.line, "macros or includes expand without end, or past the limit"));
        }
        if let Some(at) = memchr::memchr(0, cursor.rest.as_bytes()) {
            self.ambiguous("a null character", cursor.line + line_breaks(&cursor.rest[..at]));
        }
        let mut conditions = Vec::<Condition>::new();
        loop {
            let active = conditions.last().is_none_or(|condition| condition.active);
            let (length, is_plain) = plain_length(cursor.rest.as_bytes());
            if !active && !is_plain {
                self.ambiguous("a directive or a comment inside a string, in text that is skipped", cursor.line);
            }
            let plain = cursor.take(length);
            if active && !self.translate_off {
                if cursor.in_macro { self.output += &plain.replace('\n', " ") } else { self.output += plain }
            }
            if cursor.rest.is_empty() {
                break;
            }
            if cursor.rest.starts_with('/') {
                self.comment(&mut cursor, active)?;
                continue;
            }
            cursor.take(1);
            let directive = cursor.take_while(in_name);
            match directive {
                "ifdef" | "ifndef" => conditions.push(self.open(directive == "ifdef", &mut cursor, active)?),
                "elsif" | "else" | "endif" => self.go_on(directive, &mut cursor, &mut conditions)?,
                "" if !active && cursor.rest.starts_with('"') => _ = cursor.take(1),
                _ if !active => {}
                _ if self.directive(directive, &mut cursor)? => {}
                _ => {
                    self.use_macro(directive, &mut cursor)?;
                    continue;
                }
            }
            self.mark_line(&cursor);
        }
        conditions.pop().map_or(Ok(()), |open| Err(Fault::new(open.line, "this `ifdef has no `endif")))
    }

    fn comment(&mut self, cursor: &mut Cursor, active: bool) -> Result<(), Fault> {
        let bytes = cursor.rest.as_bytes();
        let mut length = comment_length(bytes).expect("plain text ends at a comment or a directive");
        if bytes[1] == b'*' && (length < 4 || !bytes[..length].ends_with(b"*/")) {
            return Err(cursor.fault("a comment that never ends"));
        }
        let line = cursor.line;
        while length < bytes.len()
            && bytes[length - 1] == b'\r'
            && self.chooses_here(Choice::LoneReturnInComment, line, cursor)
        {
            length += 1 + memchr::memchr(b'\n', &bytes[length + 1..]).unwrap_or(bytes.len() - length - 1);
        }
        let comment = cursor.take(length);
        if !active {
            return Ok(());
        }
        let was_off = self.translate_off;
        match Pragma::of(&comment.as_bytes()[2..]) {
            Some(Pragma::TranslateOff(_)) if self.keeps_model(line, cursor.place()) => {}
            Some(Pragma::TranslateOff(prefix)) => {
                self.translate_off |=
                    !self.chooses_here(Choice::IgnoreTranslateOff { prefix: prefix.into() }, line, cursor);
            }
            Some(Pragma::TranslateOn) => self.translate_off = false,
            Some(Pragma::Hides(obstacle)) => self.expanded.obstacles.push((obstacle, line)),
            None => {}
        }
        let obeys_pragmas = self.delivery.options.obeys_case_pragmas;
        self.output += if obeys_pragmas { crate::rtl::case_pragmas::kept_of(comment) } else { " " };
        if was_off || cursor.line != line {
            self.mark_line(cursor);
        }
        Ok(())
    }

    /// Returns whether it is a directive, and no macro.
    fn directive(&mut self, directive: &str, cursor: &mut Cursor) -> Result<bool, Fault> {
        match directive {
            "define" => self.define(cursor)?,
            "undef" => self.undefine(cursor.name()?, cursor.line),
            "undefineall" => {
                let own = self.macros.iter().filter(|(_, defined)| defined.entry != 0);
                for name in own.map(|(name, _)| name.clone()).collect::<Vec<_>>() {
                    self.undefine(&name, cursor.line);
                }
            }
            "include" => self.include(cursor)?,
            "timescale" => _ = cursor.take(timescale_length(cursor.rest)),
            "default_nettype" | "unconnected_drive" => {
                if !matches!(cursor.word(), "none" | "wire" | "tri" | "uwire" | "logic") {
                    self.ambiguous(&format!("`{directive}"), cursor.line);
                }
            }
            "pragma" | "protected" => {
                let line = cursor.take_while(|byte| byte != b'\n');
                if directive == "protected" || line.contains("begin_protected") {
                    return Err(cursor.fault("this text is encrypted, and cannot be examined"));
                }
                if line.contains([';', '`']) || line.contains("/*") {
                    self.ambiguous("where a `pragma ends", cursor.line);
                }
            }
            _ => match IGNORED.iter().find(|(ignored, _)| *ignored == directive) {
                Some(&(_, words)) if !self.macros.contains_key(directive) => (0..words).for_each(|_| _ = cursor.word()),
                _ => return Ok(false),
            },
        }
        Ok(true)
    }

    fn define(&mut self, cursor: &mut Cursor) -> Result<(), Fault> {
        let name = cursor.name()?;
        let definition = Definition::read(cursor.rest, self.choices.contains(&Choice::CommentEndsMacro));
        if definition.spans_comment {
            self.chooses_here(Choice::CommentEndsMacro, cursor.line, cursor);
        }
        let defined = Macro::new(&definition.text).ok_or_else(|| cursor.fault("this macro's parameters never end"))?;
        cursor.take(definition.length);
        self.note_write(name, digest((cursor.line, &definition.text)));
        match self.macros.get(name) {
            Some(old) if *old.text != defined => self.redefinitions += 1,
            Some(old) if !old.is_optional => {}
            _ => self.new_macros.push(name.to_owned()),
        }
        self.macros.insert(name.to_owned(), Defined::new(defined, self.entry));
        Ok(())
    }

    fn undefine(&mut self, name: &str, line: Line) {
        self.note_write(name, digest(line));
        self.redefinitions += usize::from(self.macros.remove(name).is_some());
    }

    fn note_write(&mut self, name: &str, directive: u64) {
        self.expanded.writes.insert(MacroWrite { name: digest(name), directive, within: self.last_test });
    }

    fn stand_in(&mut self, name: &str, cursor: &Cursor) {
        let value = stand_in::value(name, &self.output, cursor.rest);
        self.output += value;
    }

    /// Another build may lean on a header that was not delivered, such as UVM's, or on values that its user must give.
    fn use_undefined(&mut self, name: &str, cursor: &Cursor) -> Result<(), Fault> {
        if self.choices.is_empty() || self.choices.contains(&Choice::SeparateFiles) {
            return Err(cursor.fault(format!("{UNKNOWN_MACRO} `{}", excerpt(name))));
        }
        if cursor.rest.trim_ascii_start().starts_with('(') {
            _ = write!(self.output, " {UNDEFINED_MACRO} ");
        } else if !(stand_in::could_be_empty(cursor.rest)
            && self.chooses_here(Choice::EmptyMacros, cursor.line, cursor))
        {
            self.stand_in(name, cursor);
        }
        Ok(())
    }

    fn use_macro(&mut self, name: &str, cursor: &mut Cursor) -> Result<(), Fault> {
        let line = cursor.line;
        if self.translate_off {
            return Ok(());
        }
        let place = cursor.place();
        self.expanded.reads.push(Read { name: digest(name), place, line });
        let Some(known) = self.macros.get(name).map(|defined| defined.text.clone()) else {
            match name {
                "__FILE__" => self.output += "\"\"",
                "__LINE__" => _ = write!(self.output, "{}", self.delivery.sources.locate(line).map_or(0, |at| at.line)),
                _ => self.use_undefined(name, cursor)?,
            }
            return Ok(());
        };
        if self.choices.contains(&Choice::Define { name: name.into() }) && *known == Macro::plain("1") {
            self.stand_in(name, cursor);
            return Ok(());
        }
        let mut arguments = Vec::new();
        if known.takes_arguments() {
            cursor.skip_blanks();
            let given = if cursor.rest.starts_with('(') { macros::arguments(cursor.rest) } else { None };
            let (given, length) =
                given.ok_or_else(|| cursor.fault(format!("`{} needs its arguments", excerpt(name))))?;
            arguments = given;
            cursor.take(length);
        }
        let most = limits::expansion(self.delivery.bytes);
        let body =
            known.fill(&arguments, most).map_err(|cause| Fault::new(line, format!("`{} {cause}", excerpt(name))))?;
        let start = self.output.len();
        let origin = digest((place, &body));
        self.expand(Cursor { rest: &body, file: cursor.file, line, in_macro: true, depth: cursor.depth + 1, origin })?;
        if known.takes_arguments() && Lexer::new(&self.output[start..], 0).next() == Token::End {
            self.expanded.silent_macros.push(line);
        }
        if cursor.line != line {
            self.mark_line(cursor);
        }
        Ok(())
    }

    fn include(&mut self, cursor: &mut Cursor) -> Result<(), Fault> {
        let line = cursor.line;
        if self.translate_off {
            return Ok(());
        }
        let name = self.included_name(cursor)?;
        let mut found = self.delivery.find(&name, cursor.file);
        if found.is_empty() {
            found = self.delivery.find_moved(&name, cursor.file);
            let note = |file: &PathBuf| Note::MovedInclude { name: excerpt(&name), file: file.clone() };
            self.expanded.notes.extend(found.first().map(note));
        }
        if found.len() > 1 && self.chooses_here(Choice::IncludeBesideLast, line, cursor) {
            found.remove(0);
        }
        let Some(path) = found.first() else {
            let missing = Cause::NotDelivered { name: excerpt(&name) }.at(line);
            // A name that climbs out of the delivery may well mean a file that exists.
            if self.choices.is_empty() || name.contains("..") || Path::new(&name).is_absolute() {
                return Err(missing);
            }
            self.expanded.missing_includes.push(excerpt(&name));
            return Ok(());
        };
        let source = self.delivery.text(path).map_err(|error| Fault::new(line, error.to_string()))?;
        let inner = Cursor {
            rest: &source.text,
            file: &source.path,
            line: source.first_line,
            in_macro: false,
            depth: cursor.depth + 1,
            origin: cursor.origin,
        };
        self.mark_line(&inner);
        self.expand(inner)?;
        self.output.push('\n');
        Ok(())
    }

    /// In quotes or angle brackets, or given by a macro.
    fn included_name(&mut self, cursor: &mut Cursor) -> Result<String, Fault> {
        cursor.skip_blanks();
        let enclosed = |text: &str| Some(text.strip_prefix(['"', '<'])?.split_once(['"', '>'])?.0.to_owned());
        let name = if cursor.rest.starts_with('`') {
            cursor.take(1);
            let start = self.output.len();
            self.use_macro(cursor.take_while(in_name), cursor)?;
            enclosed(self.output.split_off(start).trim_start())
        } else {
            enclosed(cursor.rest).inspect(|name| _ = cursor.take(name.len() + 2))
        };
        name.ok_or_else(|| cursor.fault("`include needs a file name in quotes"))
    }
}

/// `1 ns / 10 ps`, and nothing that follows it on the line.
fn timescale_length(text: &str) -> usize {
    let units = text.bytes().take_while(|byte| b" \t0123456789./munpfs".contains(byte)).enumerate();
    units.filter(|(_, byte)| *byte == b's').take(2).last().map_or(0, |(at, _)| at + 1)
}

/// Where the next directive or comment is, outside strings and escaped names; and whether none of those would end a
/// branch or open a comment for a tool that does not look for them in the text that it skips.
fn plain_length(bytes: &[u8]) -> (usize, bool) {
    let mut at = 0;
    let mut is_plain = true;
    loop {
        let Some(skipped) = bytes[at..].iter().position(|byte| matches!(byte, b'`' | b'/' | b'\\' | b'"')) else {
            return (bytes.len(), is_plain);
        };
        at += skipped;
        let rest = &bytes[at..];
        let length = match rest {
            [b'`', ..] | [b'/', b'/' | b'*', ..] => return (at, is_plain),
            [b'\\', b'`', ..] => 1,
            [b'\\', ..] => rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len()),
            [b'"', ..] => string_length(rest),
            _ => 1,
        };
        is_plain &= !rest[..length].windows(3).any(|marks| matches!(marks, b"`el" | b"`en" | b"`if" | [b'/', b'*', _]));
        at += length;
    }
}
