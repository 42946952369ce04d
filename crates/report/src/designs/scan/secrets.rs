//! Where the secrets go, in words.

use laocoon_core::{Setting, first_few};
use laocoon_scan::{Outlet, OutletKind, Route, Secrets, Standing, Way};

use crate::{Cell, DataTable, Document, Tone};

/// The signals that are shown at each end of a long path.
const PATH_ENDS: usize = 6;
const SHOWN_OUTLETS: usize = 50;

fn kind(outlet: &Outlet) -> &'static str {
    match outlet.kind {
        OutletKind::ResultPort => "result port",
        OutletKind::Port => "port",
        OutletKind::Load => "load",
        OutletKind::OpaqueCell => "opaque cell",
    }
}

fn how(outlet: &Outlet) -> String {
    let way = match outlet.way {
        Way::ShortCut => "unmixed",
        Way::WorkingState => "in the cipher's working state",
        Way::Mixed => "mixed",
        Way::FromResult => "by way of the result",
    };
    let route = match outlet.route {
        Route::Data => "as data",
        Route::Condition => "through a condition",
        Route::Latency => "as latency",
    };
    // A cipher's own gates are conditions and data alike.
    if outlet.way == Way::ShortCut { format!("{way}, {route}") } else { way.to_owned() }
}

pub(super) fn sentence(outlet: &Outlet) -> String {
    format!("{} reaches the {} {}, {}", outlet.path[0], kind(outlet), outlet.name, how(outlet))
}

fn path(outlet: &Outlet) -> String {
    let mut signals = outlet.path.clone();
    if signals.len() > 2 * PATH_ENDS + 1 {
        signals.splice(PATH_ENDS..signals.len() - PATH_ENDS, ["...".to_owned()]);
    }
    signals.join(" > ")
}

pub(super) fn facts(outlet: &Outlet) -> Vec<(&'static str, String)> {
    let mut facts = vec![("Leak", sentence(outlet)), ("Path", path(outlet))];
    let Some(runs) = &outlet.runs else {
        facts.push(("Two runs", "none confirm it; the path is in the wiring".to_owned()));
        return facts;
    };
    let [first, second] = &runs.secrets;
    facts.push((
        "Two runs",
        format!("{} differs in cycle {}, with the secret {first} or {second}", runs.net, runs.cycle),
    ));
    if !runs.forced.is_empty() {
        facts.push(("Forced in both", first_few(&runs.forced, 6)));
    }
    if runs.holds_result {
        facts.push(("Held in both", "the cipher's own result".to_owned()));
    }
    facts
}

pub(super) fn with_outlets(document: Document, secrets: &Secrets) -> Document {
    let row = |outlet: &Outlet| {
        let (tone, standing) = match outlet.standing {
            Standing::Suspect => (Tone::Bad, "suspect"),
            Standing::NeedsReview => (Tone::Unsure, "needs review"),
            Standing::Noted => (Tone::Neutral, "noted"),
            Standing::Intended => (Tone::Good, "intended"),
            Standing::Public => (Tone::Good, "public"),
        };
        [(&outlet.name).into(), kind(outlet).into(), how(outlet).into(), Cell::Toned(tone, standing.to_owned())]
    };
    let mut document = document.heading(format!("Outlets of {}", first_few(&secrets.names, 4)));
    if secrets.assumed {
        document = document.paragraph(format!("Taken for a secret by its name; {} names others.", Setting("secret")));
    }
    let table = DataTable::new(["outlet", "kind", "arrives", "standing"]);
    match secrets.outlets.len() {
        0 => document.paragraph("It reaches no port and no load."),
        1..=SHOWN_OUTLETS => document.table(table.with_rows(secrets.outlets.iter().map(row))),
        all => document
            .table(table.with_rows(secrets.outlets.iter().take(SHOWN_OUTLETS).map(row)))
            .paragraph(format!("The JSON form has all {all}.")),
    }
}
