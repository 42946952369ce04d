//! File lists, as simulators take them with `-f`.

use std::path::{Path, PathBuf};

use super::{Delivery, Entry, Listing, folder_of};
use crate::limits;
use crate::notes::Note;
use crate::source::{self, Cause, Fault, Line, ReadError, excerpt};
use crate::verilog::lexer::comment_length;

/// Simulators' options that take the next word, which is then no file name.
const WITH_A_VALUE: [&str; 8] = ["-timescale", "--timescale", "-l", "-o", "-L", "-work", "-access", "--Mdir"];

/// Adds a list's files and options to the delivery.
pub(super) fn read(list: &Path, delivery: &mut Delivery) -> Result<(), ReadError> {
    let mut reader = Reader { delivery, lists: Vec::new(), missing: Vec::new() };
    reader.list(list, 0)?;
    // Lists often name the files of options that a delivery leaves out. A module that is needed will be missed.
    if !reader.missing.is_empty() {
        reader.delivery.notes.push(Note::ListedFilesMissing { file: list.to_owned(), names: reader.missing });
    }
    Ok(())
}

struct Reader<'a> {
    delivery: &'a mut Delivery,
    /// The real path of each list that has been read.
    lists: Vec<PathBuf>,
    missing: Vec<String>,
}

impl Reader<'_> {
    fn list(&mut self, list: &Path, depth: usize) -> Result<(), ReadError> {
        let real = list.canonicalize().unwrap_or_else(|_| list.to_owned());
        if self.lists.contains(&real) {
            return Ok(());
        }
        if depth > limits::NESTING {
            return Err(Cause::Limit(format!("file lists nest deeper than {}", limits::NESTING)).in_file(list));
        }
        self.lists.push(real);
        let text = source::read_text(list)?;
        let mut words = words(&text).into_iter();
        let mut ignored = Vec::new();
        while let Some((line, word)) = words.next() {
            let refuse = |cause: Cause| cause.at(line).in_file(list);
            let missing = || Fault::new(line, format!("`{word}` needs a value")).in_file(list);
            let mut value = |joined: &str| match joined {
                "" => words.next().map(|(_, value)| value.to_owned()).ok_or_else(missing),
                joined => Ok(joined.to_owned()),
            };
            match word {
                "-f" | "-F" => {
                    let nested = self.nested_list(&value("")?, list).map_err(refuse)?;
                    self.list(&nested, depth + 1)?;
                }
                "-v" => self.file(&value("")?, list, true).map_err(refuse)?,
                "-y" => self.library_folder(&value("")?, list).map_err(refuse)?,
                "-incdir" => self.include_folder(&value("")?, list).map_err(refuse)?,
                "-top" | "--top" | "--top-module" | "-s" => _ = self.delivery.options.top.get_or_insert(value("")?),
                "-define" => self.delivery.options.defines.insert(0, value("")?),
                _ if let Some(folders) = word.strip_prefix("+incdir+") => {
                    for folder in folders.split('+').filter(|folder| !folder.is_empty()) {
                        self.include_folder(folder, list).map_err(refuse)?;
                    }
                }
                // A list's macros and parameters go first, so that the user's own win.
                _ if let Some(defines) = word.strip_prefix("+define+") => {
                    let defines = defines.split('+').filter(|define| !define.is_empty());
                    self.delivery.options.defines.splice(..0, defines.map(str::to_owned));
                }
                _ if let Some(define) = word.strip_prefix("-D") => {
                    self.delivery.options.defines.insert(0, value(define)?)
                }
                _ if let Some(setting) = word.strip_prefix("-G") => {
                    self.delivery.options.parameters.insert(0, value(setting)?);
                }
                _ if let Some(folder) = word.strip_prefix("-I") => {
                    self.include_folder(&value(folder)?, list).map_err(refuse)?;
                }
                _ if word.starts_with("+libext+") || word == "-sv" || word == "-sverilog" => {}
                _ if WITH_A_VALUE.contains(&word) => ignored.push(excerpt(&format!("{word} {}", value("")?))),
                _ if word.starts_with(['-', '+']) => ignored.push(excerpt(word)),
                _ => self.file(word, list, false).map_err(refuse)?,
            }
        }
        if !ignored.is_empty() {
            self.delivery.notes.push(Note::ListOptionsIgnored { file: list.to_owned(), options: ignored });
        }
        Ok(())
    }

    fn nested_list(&self, name: &str, list: &Path) -> Result<PathBuf, Cause> {
        let path = locate(name, list)?;
        let is_list = |real: &Path| {
            let name = real.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            real.is_file() && (["f", "vc", "lst"].contains(&source::extension(real).as_str()) || name.contains("flist"))
        };
        if self.delivery.reach.admit(&path).is_none() && !path.canonicalize().is_ok_and(|real| is_list(&real)) {
            return Err(Cause::NotDelivered { name: excerpt(name) });
        }
        Ok(path)
    }

    fn file(&mut self, name: &str, list: &Path, is_library: bool) -> Result<(), Cause> {
        let path = locate(name, list)?;
        if !path.exists() {
            self.missing.push(excerpt(name.rsplit('/').next().unwrap_or(name)));
            return Ok(());
        }
        self.delivery.reach.open_for_sources(folder_of(&path));
        self.delivery.reach.admit(&path).ok_or_else(|| Cause::NotDelivered { name: excerpt(name) })?;
        self.delivery.entries.push(Entry { path, is_library });
        Ok(())
    }

    fn library_folder(&mut self, name: &str, list: &Path) -> Result<(), Cause> {
        let folder = locate(name, list)?;
        self.delivery.reach.open_for_sources(&folder);
        let files = Listing::of(&folder).map_err(|error| error.cause().clone())?.designs;
        let own = files.into_iter().filter(|file| folder_of(file) == folder);
        self.delivery.entries.extend(own.map(|path| Entry { path, is_library: true }));
        Ok(())
    }

    fn include_folder(&mut self, name: &str, list: &Path) -> Result<(), Cause> {
        let folder = locate(name, list)?;
        self.delivery.reach.open_for_sources(&folder);
        self.delivery.options.include_folders.push(folder);
        Ok(())
    }
}

/// Beside the list if it is there, or else from the working folder.
fn locate(name: &str, list: &Path) -> Result<PathBuf, Cause> {
    let path = PathBuf::from(with_variables(name)?);
    let beside = folder_of(list).join(&path);
    Ok(if beside.exists() { beside } else { path })
}

/// Fills in `$NAME`, `${NAME}` and `$(NAME)`. Only paths are filled in, and no message shows one that does not exist,
/// so a list cannot display the environment.
fn with_variables(name: &str) -> Result<String, Cause> {
    let mut parts = name.split('$');
    let mut filled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let bracketed = part.strip_prefix(['{', '(']).and_then(|inside| inside.split_once(['}', ')']));
        let length = part.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(part.len());
        let (variable, rest) = bracketed.unwrap_or(part.split_at(length));
        let unset = |_| Cause::Invalid(format!("the environment variable `{}` is not set", excerpt(variable)));
        filled += &std::env::var(variable).map_err(unset)?;
        filled += rest;
    }
    Ok(filled)
}

/// The words outside comments, each with its line. Quotes around a word keep its spaces.
fn words(text: &str) -> Vec<(Line, &str)> {
    let mut words = Vec::new();
    let mut rest = text;
    let mut line = 1;
    while let Some(first) = rest.chars().next() {
        let length = if first.is_whitespace() {
            first.len_utf8()
        } else if first == '#' {
            rest.find('\n').unwrap_or(rest.len())
        } else if let Some(length) = comment_length(rest.as_bytes()) {
            length
        } else if let Some((quoted, _)) = rest.strip_prefix('"').and_then(|inside| inside.split_once('"')) {
            words.push((line, quoted));
            quoted.len() + 2
        } else {
            let word = rest.split(char::is_whitespace).next().unwrap_or(rest);
            if word != "\\" {
                words.push((line, word));
            }
            word.len()
        };
        line += source::line_breaks(&rest[..length]);
        rest = &rest[length..];
    }
    words
}
