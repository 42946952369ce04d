//! The files of `templates/`, in which `{{name}}` stands for a value.

use std::collections::HashMap;

macro_rules! template {
    ($path:literal) => {
        include_str!(concat!("../templates/", $path))
    };
}
pub(crate) use template;

#[derive(Default)]
pub(crate) struct Values(HashMap<&'static str, String>);

impl Values {
    pub fn set(&mut self, name: &'static str, value: impl ToString) {
        self.0.insert(name, value.to_string());
    }

    /// A value is never searched for names. One that is empty and has a line to itself leaves no line.
    pub fn fill(&self, template: &str) -> String {
        let mut pieces = template.split("{{");
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (name, mut rest) = piece.split_once("}}").expect("a template closes its braces");
            let value = &self.0[name];
            if text.ends_with('\n') && (value.is_empty() || value.ends_with('\n')) {
                rest = rest.strip_prefix('\n').unwrap_or(rest);
            }
            text.push_str(value);
            text.push_str(rest);
        }
        text
    }
}
