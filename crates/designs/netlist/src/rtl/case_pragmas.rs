//! `parallel_case` and `full_case`, which synthesisers obey and simulators do not.

use super::layout::Edits;
use super::text::Program;

pub(crate) const NAMES: [&str; 2] = ["parallel_case", "full_case"];

/// Which of them the attributes and comments between two tokens name.
pub(super) fn named_in(gap: &str) -> [bool; 2] {
    NAMES.map(|name| gap.len() > name.len() && gap.contains(name))
}

pub(super) fn is_for_synthesis(comment: &str) -> bool {
    ["synopsys", "synthesis", "pragma"].iter().any(|prefix| comment.contains(prefix))
}

/// What the preprocessor leaves of a comment.
pub(crate) fn kept_of(comment: &str) -> &'static str {
    match named_in(comment) {
        _ if !is_for_synthesis(comment) => " ",
        [true, true] => " (* parallel_case, full_case *) ",
        [true, false] => " (* parallel_case *) ",
        [false, true] => " (* full_case *) ",
        [false, false] if super::keep::is_named_in(comment) => " (* keep *) ",
        [false, false] => " ",
    }
}

/// An attribute stands before `case`, and a comment after the bracket that follows it.
pub(super) fn obey(program: &Program, edits: &mut Edits) {
    let tokens = &program.tokens;
    for at in program.shown().filter(|&at| matches!(tokens[at].text, "case" | "casez" | "casex")) {
        let has_qualifier = matches!(tokens.before(at).text, "unique" | "unique0" | "priority");
        let first = at - usize::from(has_qualifier);
        for (place, name) in NAMES.iter().enumerate() {
            if [first, tokens.after(at + 1)].iter().any(|&token| tokens[token].case_pragmas[place]) {
                edits.insert_before(first, &format!("(* {name} *)"));
            }
        }
    }
}
