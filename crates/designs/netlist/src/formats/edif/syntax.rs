//! EDIF's nested lists, with no meaning attached.

use crate::limits;
use crate::source::{Fault, Line, excerpt, line_breaks};

pub(super) enum Item<'a> {
    Word(&'a str),
    /// A string, without its quotes.
    Text(&'a str),
    Form(Form<'a>),
}

/// `(keyword items)`
pub(super) struct Form<'a> {
    pub keyword: &'a str,
    pub items: Vec<Item<'a>>,
    pub line: Line,
}

/// What references call a thing, and what its designer did.
pub(super) struct Name<'a> {
    /// In lower case, as EDIF's identifiers have no case.
    pub identifier: String,
    pub original: &'a str,
}

pub(super) fn parse(text: &str) -> Result<Form<'_>, Fault> {
    let mut open = Vec::<Form>::new();
    let mut rest = text;
    let mut line: Line = 1;
    loop {
        let blank = rest.len() - rest.trim_start().len();
        line += line_breaks(&rest[..blank]);
        rest = &rest[blank..];
        let mut length = 1;
        let item = match rest.bytes().next() {
            None => return Err(Fault::new(open.last().map_or(line, |form| form.line), "this list is never closed")),
            Some(b'(') if open.len() >= limits::NESTING => {
                return Err(Fault::new(line, format!("more than {} nested lists", limits::NESTING)));
            }
            Some(b'(') => {
                open.push(Form { keyword: "", items: Vec::new(), line });
                None
            }
            Some(b')') => open.pop().map(Item::Form),
            Some(b'"') => {
                let (inside, _) =
                    rest[1..].split_once('"').ok_or_else(|| Fault::new(line, "a string that never ends"))?;
                length = inside.len() + 2;
                line += line_breaks(inside);
                Some(Item::Text(inside))
            }
            Some(_) => {
                length = rest.find(|c: char| c.is_whitespace() || "()\"".contains(c)).unwrap_or(rest.len());
                Some(Item::Word(&rest[..length]))
            }
        };
        rest = &rest[length..];
        match (item, open.last_mut()) {
            (None, Some(_)) => {}
            (Some(Item::Word(word)), Some(form)) if form.keyword.is_empty() => form.keyword = word,
            (Some(item), Some(form)) => form.items.push(item),
            (Some(Item::Form(form)), None) if form.is("edif") && rest.trim().is_empty() => return Ok(form),
            (_, None) => return Err(Fault::new(line, "expected one list that starts with `edif`")),
        }
    }
}

impl<'a> Form<'a> {
    pub fn is(&self, keyword: &str) -> bool {
        self.keyword.eq_ignore_ascii_case(keyword)
    }

    pub fn fault(&self, cause: impl Into<String>) -> Fault {
        Fault::new(self.line, cause)
    }

    pub fn forms(&self) -> impl Iterator<Item = &Self> {
        self.items.iter().filter_map(|item| if let Item::Form(form) = item { Some(form) } else { None })
    }

    pub fn all(&self, keyword: &str) -> impl Iterator<Item = &Self> {
        self.forms().filter(move |form| form.is(keyword))
    }

    /// The list of this kind, of which there may be only one.
    pub fn find(&self, keyword: &str) -> Result<Option<&Self>, Fault> {
        let mut found = self.all(keyword);
        let first = found.next();
        found.next().map_or(Ok(first), |second| Err(second.fault(format!("a second `{keyword}` is not read here"))))
    }

    pub fn need(&self, keyword: &str) -> Result<&Self, Fault> {
        self.find(keyword)?.ok_or_else(|| self.fault(format!("`{}` has no `{keyword}`", excerpt(self.keyword))))
    }

    /// Refuses any list but those named, and those that only remark on the design.
    pub fn allow_only(&self, keywords: &[&str]) -> Result<(), Fault> {
        let is_known = |form: &&Self| {
            keywords.iter().chain(&["rename", "name", "comment", "property", "userData"]).any(|known| form.is(known))
        };
        match self.forms().find(|form| !is_known(form)) {
            Some(form) => {
                Err(form.fault(format!("`{}` is not read inside `{}`", excerpt(form.keyword), excerpt(self.keyword))))
            }
            None => Ok(()),
        }
    }

    /// The word or string at `index`.
    pub fn text(&self, index: usize) -> Result<&'a str, Fault> {
        match self.items.get(index) {
            Some(Item::Word(text) | Item::Text(text)) => Ok(text),
            Some(Item::Form(form)) if form.is("stringDisplay") || form.is("name") => form.text(0),
            _ => Err(self.fault(format!("`{}` lacks a name or a value", excerpt(self.keyword)))),
        }
    }

    pub fn number(&self, index: usize) -> Result<usize, Fault> {
        let number = self.text(index)?.parse().ok().filter(|&number| number <= limits::BUS_BITS);
        number.ok_or_else(|| self.fault(format!("expected a number of at most {}", limits::BUS_BITS)))
    }

    /// Its first item, if that is a list of this kind.
    pub fn opening(&self, keyword: &str) -> Option<&Self> {
        if let Some(Item::Form(form)) = self.items.first()
            && form.is(keyword)
        {
            Some(form)
        } else {
            None
        }
    }

    pub fn name(&self) -> Result<Name<'a>, Fault> {
        let rename = self.opening("rename");
        let identifier = rename.unwrap_or(self).text(0)?.trim_start_matches('&');
        let original = rename.map_or(Ok(identifier), |rename| rename.text(1))?;
        Ok(Name { identifier: identifier.to_ascii_lowercase(), original })
    }
}
