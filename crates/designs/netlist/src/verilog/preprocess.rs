//! Compiler directives: macros, conditions and includes.
//!
//! The output holds no directive but `` `line N``, which tells the lexer the [`Line`] that follows.

use std::fmt::Write;
use std::path::Path;

use foldhash::HashMap;

use super::lexer::in_name;
use crate::limits;
use crate::source::{self, Fault, Line, SourceMap, excerpt, line_breaks};

/// Directives with no bearing on the circuit, and the number of words that each takes.
const IGNORED: [(&str, usize); 20] = [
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
    ("default_nettype", 1),
    ("default_decay_time", 1),
    ("default_trireg_strength", 1),
    ("begin_keywords", 1),
    ("line", 3),
];
const MOST_INCLUDES: usize = 10_000;

#[derive(Default)]
pub(super) struct Preprocessor {
    pub sources: SourceMap,
    /// A macro with parameters has no body here: it is left to Yosys.
    macros: HashMap<String, Option<String>>,
    source_bytes: usize,
    expanded_bytes: usize,
}

/// One open `` `ifdef``.
struct Condition {
    active: bool,
    /// No later branch may be taken.
    settled: bool,
    line: Line,
}

impl Preprocessor {
    /// Returns the text without directives, and the number of its first line.
    pub fn file(&mut self, path: &Path, text: String) -> Result<(String, Line), Fault> {
        let first = self.sources.add(path, &text);
        self.source_bytes += text.len();
        if !text.contains('`') {
            return Ok((text, first));
        }
        let mut output = String::with_capacity(text.len());
        self.expand(&text, path, first, 0, &mut output)?;
        Ok((output, first))
    }

    fn expand(
        &mut self,
        text: &str,
        path: &Path,
        mut line: Line,
        depth: usize,
        output: &mut String,
    ) -> Result<(), Fault> {
        self.expanded_bytes += text.len() + 16;
        if depth > limits::NESTING || self.expanded_bytes > limits::expansion(self.source_bytes) {
            return Err(Fault::new(line, "macros or includes expand without end, or past the limit"));
        }
        let (mut rest, mut conditions) = (text, Vec::<Condition>::new());
        loop {
            let active = conditions.last().is_none_or(|condition| condition.active);
            let plain = take(&mut rest, next_directive);
            output.push_str(if active { plain } else { "" });
            line = line.saturating_add(line_breaks(plain));
            let Some(after_tick) = rest.strip_prefix('`') else { break };
            rest = after_tick;
            let directive = name(&mut rest);
            match directive {
                "ifdef" | "ifndef" => {
                    let holds = self.macros.contains_key(name(&mut rest)) == (directive == "ifdef");
                    conditions.push(Condition { active: active && holds, settled: !active || holds, line });
                }
                "elsif" | "else" | "endif" => {
                    let mut open =
                        conditions.pop().ok_or_else(|| Fault::new(line, format!("`{directive} with no `ifdef")))?;
                    let holds = directive != "elsif" || self.macros.contains_key(name(&mut rest));
                    open.active = holds && !open.settled;
                    open.settled |= holds;
                    conditions.extend((directive != "endif").then_some(open));
                }
                _ if !active => {}
                "define" => line = line.saturating_add(self.define(&mut rest)),
                "undef" => _ = self.macros.remove(name(&mut rest)),
                "include" => self.include(&mut rest, path, line, depth, output)?,
                "timescale" => _ = take(&mut rest, timescale_length),
                _ => match (IGNORED.iter().find(|(ignored, _)| *ignored == directive), self.macros.get(directive)) {
                    (_, Some(Some(body))) => {
                        self.expand(&body.clone(), path, line, depth + 1, output)?;
                        continue;
                    }
                    (_, Some(None)) => return Err(Fault::behavioural(line, "a macro with arguments")),
                    (Some(&(_, words)), _) => (0..words).for_each(|_| _ = word(&mut rest)),
                    (None, None) => {
                        return Err(Fault::new(line, format!("unknown macro or directive `{}", excerpt(directive))));
                    }
                },
            }
            _ = write!(output, " `line {line} ");
        }
        conditions.pop().map_or(Ok(()), |open| Err(Fault::new(open.line, "this `ifdef has no `endif")))
    }

    /// Returns the number of continuation lines that the definition took.
    fn define(&mut self, rest: &mut &str) -> u32 {
        let defined = name(rest);
        let body = take(rest, |text| {
            let end =
                text.match_indices('\n').find(|(at, _)| !text[..*at].ends_with('\\')).map_or(text.len(), |(at, _)| at);
            let unclosed = text[..end].rfind("/*").filter(|&at| !text[at..end].contains("*/"));
            text[..end].find("//").or(unclosed).unwrap_or(end)
        });
        self.macros.insert(
            defined.to_owned(),
            (!body.starts_with('(')).then(|| body.replace("\\\n", " ").trim_start().to_owned()),
        );
        line_breaks(body)
    }

    fn include(
        &mut self,
        rest: &mut &str,
        from: &Path,
        line: Line,
        depth: usize,
        output: &mut String,
    ) -> Result<(), Fault> {
        let quoted = rest.trim_start_matches([' ', '\t']).strip_prefix('"').and_then(|after| after.split_once('"'));
        let (file, after) = quoted.ok_or_else(|| Fault::new(line, "`include needs a file name in quotes"))?;
        *rest = after;
        let beside = from.parent().unwrap_or(Path::new("")).join(file);
        let path = [beside, file.into()].into_iter().find(|path| path.is_file());
        let path =
            path.ok_or_else(|| Fault::new(line, format!("cannot find the included file `{}`", excerpt(file))))?;
        if self.sources.files().len() > MOST_INCLUDES {
            return Err(Fault::new(line, format!("more than {MOST_INCLUDES} included files")));
        }
        let text = source::read_text(&path).map_err(|error| Fault::new(line, error.to_string()))?;
        if self.sources.files().iter().all(|(known, _)| *known != path) {
            self.source_bytes += text.len();
        }
        let first = self.sources.add(&path, &text);
        _ = write!(output, " `line {first} ");
        self.expand(&text, &path, first, depth + 1, output)?;
        output.push('\n');
        Ok(())
    }
}

fn take<'a>(rest: &mut &'a str, length: impl Fn(&str) -> usize) -> &'a str {
    let (taken, after) = rest.split_at(length(rest));
    *rest = after;
    taken
}

/// The next run of bytes of one kind on this line.
fn run<'a>(rest: &mut &'a str, belongs: fn(u8) -> bool) -> &'a str {
    *rest = rest.trim_start_matches([' ', '\t']);
    take(rest, |text| text.bytes().position(|byte| !belongs(byte)).unwrap_or(text.len()))
}

fn name<'a>(rest: &mut &'a str) -> &'a str {
    run(rest, in_name)
}

fn word<'a>(rest: &mut &'a str) -> &'a str {
    run(rest, |byte| !byte.is_ascii_whitespace())
}

/// `1 ns / 10 ps`, and nothing that follows it on the line.
fn timescale_length(text: &str) -> usize {
    let units = text.bytes().take_while(|byte| b" \t0123456789./munpfs".contains(byte)).enumerate();
    units.filter(|(_, byte)| *byte == b's').take(2).last().map_or(0, |(at, _)| at + 1)
}

/// Where the next backtick is, outside comments, strings and escaped names.
fn next_directive(text: &str) -> usize {
    let (bytes, mut at) = (text.as_bytes(), 0);
    while at < bytes.len() {
        let rest = &bytes[at..];
        let skipped = match rest {
            [b'`', ..] => return at,
            [b'/', b'/', ..] => memchr::memchr(b'\n', rest),
            [b'/', b'*', inside @ ..] => memchr::memmem::find(inside, b"*/").map(|end| end + 4),
            [b'\\', ..] => rest.iter().position(u8::is_ascii_whitespace),
            [b'"', ..] => Some(super::lexer::string_length(rest)),
            _ => Some(1),
        };
        at += skipped.unwrap_or(rest.len());
    }
    bytes.len()
}
