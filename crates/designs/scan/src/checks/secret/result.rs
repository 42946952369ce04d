//! What following a secret finds. It is also the JSON form.

use serde::{Deserialize, Serialize};

/// Everything that the secrets reach.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Secrets {
    pub names: Vec<String>,
    /// Whether they are inputs that were taken for secrets because they are named as keys.
    pub assumed: bool,
    /// The most suspect first.
    pub outlets: Vec<Outlet>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outlet {
    pub name: String,
    pub kind: OutletKind,
    /// The most direct one.
    pub way: Way,
    pub route: Route,
    pub standing: Standing,
    /// The named signals of one shortest path, from the secret on.
    pub path: Vec<String>,
    /// Present if simulation confirmed it.
    pub runs: Option<Runs>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OutletKind {
    /// A port that shows what the cipher has mixed.
    ResultPort,
    Port,
    /// Stored bits that reach no output, and so can only draw power.
    Load,
    OpaqueCell,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Way {
    /// Past the cipher's mixing.
    ShortCut,
    /// Through the cipher's state, before a round has mixed it.
    WorkingState,
    Mixed,
    /// Only through bits that a result port shows.
    FromResult,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Route {
    Data,
    Condition,
    Latency,
}

/// From worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    Suspect,
    NeedsReview,
    /// Clean designs have it too. It plays no part in the verdict.
    Noted,
    Intended,
    /// The user has declared it public.
    Public,
}

/// Two runs from reset, with the same inputs and different secrets, in which an outlet differs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Runs {
    /// As Verilog numbers, with the first secret in the lowest bits.
    pub secrets: [String; 2],
    pub net: String,
    /// Cycles count from 0, at power-up.
    pub cycle: usize,
    /// The net's level in each of the last cycles up to that one.
    pub levels: [String; 2],
    /// Conditions that random inputs do not change, and that were forced alike in both runs.
    pub forced: Vec<String>,
    /// Whether the cipher's own result was held the same in both.
    pub holds_result: bool,
}
