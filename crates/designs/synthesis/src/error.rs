//! Why a design cannot be mapped to a library.

use laocoon_core::{Coded, Setting};

#[derive(Debug, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum SynthesisError {
    #[error(
        "synthesis needs {} with area and power data, and no library has one; give a Liberty file that does with {}",
        .0, Setting("lib")
    )]
    LibraryLacksCell(&'static str),
    #[error(
        "`{name}` cannot be synthesised, as {reason}; put a macro in its place, and give that with {}",
        Setting("lib")
    )]
    NeedsMacro { name: String, reason: String },
    #[error("{0}")]
    Limit(String),
}

impl Coded for SynthesisError {
    fn code(&self) -> &'static str {
        self.into()
    }
}
