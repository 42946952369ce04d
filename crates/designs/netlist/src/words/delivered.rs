//! What a reader makes of a file of modules.

use foldhash::HashSet;
use itertools::Itertools;
use laocoon_core::Setting;

use super::design::Design;
use super::error::Problem;
use crate::source::excerpt;

/// What a design was delivered as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Level {
    Rtl,
    /// A netlist, whose words are mostly single bits.
    Gates,
}

pub(crate) struct Delivered {
    pub design: Design,
    pub level: Level,
    /// The modules that the top one does not reach.
    pub unused: Vec<String>,
}

/// The module that the user wants; or else the only one that none instantiates, or the only such that the file marks.
pub(crate) fn find_top<'a>(
    marked_modules: impl Iterator<Item = (&'a str, bool)>,
    instantiated: impl Iterator<Item = &'a str>,
    wanted: Option<&str>,
) -> Result<&'a str, Problem> {
    if let Some(wanted) = wanted {
        let found = marked_modules.map(|(name, _)| name).find(|&name| name == wanted);
        return found.ok_or_else(|| Problem::Syntax(format!("there is no module `{}`", excerpt(wanted))));
    }
    let instantiated: HashSet<&str> = instantiated.collect();
    let mut roots: Vec<_> = marked_modules.filter(|(name, _)| !instantiated.contains(name)).collect();
    if roots.iter().any(|&(_, marked)| marked) {
        roots.retain(|&(_, marked)| marked);
    }
    match roots[..] {
        [(name, _)] => Ok(name),
        [] => Err(Problem::Syntax("no module could be the top one".into())),
        _ => {
            let names = roots.iter().take(5).map(|(name, _)| format!("`{}`", excerpt(name))).join(", ");
            Err(Problem::Syntax(format!("no module uses {names}; name the top one with {}", Setting("top"))))
        }
    }
}
