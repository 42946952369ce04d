//! Comments that some tools obey.

use crate::notes::Obstacle;

const PREFIXES: [&str; 12] = [
    "synopsys",
    "synthesis",
    "pragma",
    "cadence",
    "ambit",
    "altera",
    "xilinx",
    "exemplar",
    "synplify",
    "mentor",
    "lattice",
    "rtl_synthesis",
];

pub(crate) enum Pragma {
    /// With its first word.
    TranslateOff(&'static str),
    TranslateOn,
    /// It puts code where no reader looks for it.
    Hides(Obstacle),
}

impl Pragma {
    /// `comment` starts after the marks that open it.
    pub fn of(comment: &[u8]) -> Option<Self> {
        let start = comment.trim_ascii_start();
        let has_prefix =
            |prefix: &&str| start.get(..prefix.len()).is_some_and(|s| s.eq_ignore_ascii_case(prefix.as_bytes()));
        let prefix = PREFIXES.into_iter().find(has_prefix)?;
        let rest = &start[prefix.len()..];
        let words = rest.split(|byte| !byte.is_ascii_alphabetic()).filter(|word| !word.is_empty());
        let words: Vec<_> = words.take(3).map(|word| String::from_utf8_lossy(word).to_lowercase()).collect();
        let as_code = || Obstacle::Ambiguous { construct: "a comment that some synthesisers run".into() };
        match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["translate" | "synthesis", "off", ..] | ["off"] => Some(Self::TranslateOff(prefix)),
            ["translate" | "synthesis", "on", ..] | ["on"] => Some(Self::TranslateOn),
            ["protect", "begin", "protected"] => Some(Self::Hides(Obstacle::Encrypted)),
            ["read", "comments", "as"] | ["dc" | "tcl", "script", "begin"] | ["dc", "tcl", "script"] => {
                Some(Self::Hides(as_code()))
            }
            _ => None,
        }
    }
}

/// Whether the text might hold one. It does not tell comments from strings.
pub(super) fn may_occur(text: &[u8]) -> bool {
    let opens_comment = |&at: &usize| matches!(text.get(at + 1), Some(b'/' | b'*'));
    memchr::memchr_iter(b'/', text).filter(opens_comment).any(|at| {
        let rest = &text[at + 2..];
        let next = rest.iter().position(|&byte| byte == b'/' || (byte == b'\n' && text[at + 1] == b'/'));
        Pragma::of(&rest[..next.unwrap_or(rest.len())]).is_some()
    })
}
