//! A known circuit, made ready to be searched for.

mod form;
mod from_gates;
mod from_words;
mod masks;
mod numbers;
mod outline;
mod resets;
mod simplify;

use std::io::{self, Write};
use std::path::Path;

use laocoon_core::Coded;
use laocoon_core::stored::{self, Format};
use laocoon_logic::{Circuit, Connectivity, Lit, Logic};
use laocoon_netlist::words::Module;
use laocoon_netlist::{GateId, Netlist};
use serde::{Deserialize, Serialize};

pub(crate) use self::form::{Form, Role};
use self::from_gates::Block;
use self::from_words::Loosened;
use self::masks::with_masks;
use self::outline::with_outlined_triggers;
use self::resets::Resets;
use self::simplify::simplified;
use crate::design::Design;

static FORMAT: Format = Format {
    name: "laocoon-pattern",
    version: 1,
    checksum_required_from: 1,
    noun: "pattern",
    written_by: "laocoon scan --save-patterns",
};

const MOST_GATES: usize = 50_000;
/// Any design holds a smaller circuit by chance.
const LEAST_SIZE: usize = 6;

#[derive(Debug, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum PatternError {
    #[error("the pattern has {gates} gates, and the limit is {MOST_GATES}; give the Trojan without its host")]
    PatternTooLarge { gates: usize },
    #[error("the pattern has too little logic to be told from that of any design")]
    PatternTooSmall,
    #[error("the pattern cannot be turned into gates: {0}")]
    PatternUnsupported(String),
}

impl Coded for PatternError {
    fn code(&self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pattern {
    name: String,
    /// The ways in which it may appear, the likeliest first.
    forms: Vec<Form>,
}

impl Pattern {
    /// The extension of a stored one.
    pub const EXTENSION: &str = "pattern";

    /// From a whole design, in RTL or in gates.
    pub fn new(name: impl Into<String>, netlist: &Netlist) -> Result<Self, PatternError> {
        check_size(netlist.gates().len())?;
        let has_words =
            |module: &&Module| module.cells.iter().any(|cell| cell.inputs.iter().any(|word| word.len() > 1));
        let forms = match netlist.any_flat_words().filter(has_words) {
            Some(module) => {
                let module = &with_masks(module);
                let loosened =
                    Loosened::new(module).map_err(|error| PatternError::PatternUnsupported(error.to_string()))?;
                forms(&loosened.netlist, |logic| loosened.as_written(logic), |design| loosened.form(module, design))
            }
            None => forms(netlist, |_| Vec::new(), |design| Block::whole(design).form(design)),
        };
        Self::of_forms(name.into(), forms)
    }

    /// From some gates of a design, such as a finding's.
    pub fn of_gates(
        name: impl Into<String>,
        wiring: &Connectivity,
        circuit: &Circuit,
        gates: &[GateId],
    ) -> Result<Self, PatternError> {
        check_size(gates.len())?;
        let design = Design::in_operation(wiring, circuit);
        Self::of_forms(name.into(), vec![Block::of(&design, gates).form(&design)])
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    pub fn write(&self, output: &mut dyn Write) -> io::Result<()> {
        FORMAT.write(self, output)
    }

    pub fn load(path: &Path) -> Result<Self, stored::Error> {
        FORMAT.load::<Self>(path)?.checked()
    }

    /// Reads what [`Self::write`] wrote.
    pub fn read(bytes: &[u8]) -> Result<Self, stored::Error> {
        FORMAT.read::<Self>(bytes)?.checked()
    }

    pub(crate) fn forms(&self) -> &[Form] {
        &self.forms
    }

    fn checked(self) -> Result<Self, stored::Error> {
        if self.forms.is_empty() || !self.forms.iter().all(Form::is_sound) {
            return Err(FORMAT.damaged("its logic refers to nodes that it lacks"));
        }
        Ok(self)
    }

    fn of_forms(name: String, forms: Vec<Form>) -> Result<Self, PatternError> {
        let size = |form: &Form| {
            let operators = form.nodes.len() - 1 - form.variables.len();
            operators + form.variables.iter().map(|variable| variable.role.sources().len()).sum::<usize>()
        };
        let mut forms: Vec<_> = forms.into_iter().map(simplified).filter(|form| size(form) >= LEAST_SIZE).collect();
        if forms.is_empty() {
            return Err(PatternError::PatternTooSmall);
        }
        forms.extend(with_outlined_triggers(&forms[0]));
        Ok(Self { name, forms })
    }
}

fn check_size(gates: usize) -> Result<(), PatternError> {
    if gates > MOST_GATES { Err(PatternError::PatternTooLarge { gates }) } else { Ok(()) }
}

/// One with every reset off and, if one is synchronous, another that keeps it: a copy's may not be the design's own.
fn forms(netlist: &Netlist, given: impl Fn(&Logic) -> Vec<Lit>, form: impl Fn(&Design) -> Form) -> Vec<Form> {
    let wiring = Connectivity::new(netlist);
    let logic = Logic::new(&wiring);
    let resets = Resets::find(netlist, &logic, &given(&logic));
    let mut truths = resets.asynchronous;
    let mut forms = vec![form(&Design::new(&wiring, &logic, &truths))];
    if let Some(off) = resets.synchronous {
        truths.push(off);
        forms.insert(0, form(&Design::new(&wiring, &logic, &truths)));
    }
    forms
}
