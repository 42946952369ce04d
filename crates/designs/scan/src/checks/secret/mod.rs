//! Follows a secret to every port and load, tells the path through a cipher's mixing from a short cut, and confirms a
//! short cut with two runs that differ only in the secret.

mod judgement;
mod mixing;
mod names;
mod paths;
pub mod result;
mod runs;

use itertools::Itertools;
use laocoon_logic::Lit;

use self::judgement::Judge;
use self::mixing::{Mixing, Primitive};
use self::paths::{Paths, Reached};
use self::result::{Outlet, OutletKind, Secrets, Standing};
use self::runs::Experiment;
use super::settings::{ScanError, Settings};
use super::words::{Kind, WordView};
use crate::candidate::Candidate;
use crate::result::{Effect, Payload, Role};
use crate::subject::Subject;

/// Each outlet is simulated on its own. Further ones are left unconfirmed.
const MOST_SIMULATED: usize = 8;

/// A name that is mistyped must not give `clear`.
pub fn check_names(subject: &Subject, settings: &Settings) -> Result<(), ScanError> {
    let is_unknown = |name: &&String| names::find(subject, name).is_empty();
    if let Some(name) = settings.secrets.iter().find(is_unknown) {
        return Err(ScanError::UnknownSecret { name: name.clone() });
    }
    if let Some(name) = settings.public.iter().find(is_unknown) {
        return Err(ScanError::UnknownPublic { name: name.clone() });
    }
    Ok(())
}

/// The secrets that were named, or else the inputs that are named as keys.
pub fn names(subject: &Subject, settings: &Settings) -> Vec<String> {
    if settings.secrets.is_empty() { names::keys(subject) } else { settings.secrets.to_vec() }
}

fn values(subject: &Subject, view: &WordView, names: &[String]) -> Vec<Lit> {
    let carriers = names.iter().flat_map(|name| names::find(subject, name));
    carriers.filter_map(|carrier| view.value(carrier)).filter(|lit| !lit.is_constant()).collect()
}

/// Also returns a candidate for each outlet that is worth showing. `None` where an input that is only named as a key
/// is no cipher's.
pub fn follow(
    subject: &Subject,
    view: &WordView,
    names: Vec<String>,
    settings: &Settings,
) -> Option<(Secrets, Vec<Candidate>)> {
    let graph = view.graph();
    let is_assumed = settings.secrets.is_empty();
    let secret = values(subject, view, &names);
    // A public port excuses itself alone. A public signal inside excuses all that is made from it.
    let outputs = graph.of_kind(Kind::Output).map(|output| graph.signal_id(output)).dedup();
    let outputs = outputs.filter_map(|port| view.port_name(port)).collect_vec();
    let inner = settings.public.iter().filter(|name| !outputs.contains(&name.as_str())).cloned().collect_vec();
    let public = values(subject, view, &inner).into_iter().map(Lit::node).collect_vec();
    let mixing = Mixing::new(view, secret.iter().map(|lit| lit.node()).unique().collect(), &public);
    if is_assumed && mixing.primitive != Primitive::Cipher {
        return None;
    }

    let paths = Paths::new(view, &mixing);
    let judge = Judge { view, mixing: &mixing, is_assumed };
    let judged = |reached: Reached| {
        let name = name_of(view, &reached);
        let route = paths.route(&reached);
        let is_public = reached.kind != OutletKind::Load && settings.public.contains(&name);
        let standing = if is_public { Standing::Public } else { judge.if_confirmed(&reached, route) };
        let path = path_of(view, &reached, &name);
        (Outlet { name, kind: reached.kind, way: reached.way, route, standing, path, runs: None }, reached)
    };
    let mut outlets = paths.outlets().into_iter().map(judged).collect_vec();
    outlets.sort_by_key(|(outlet, _)| (outlet.standing, outlet.way));
    let in_doubt = outlets.partition_point(|(outlet, _)| outlet.standing <= Standing::NeedsReview);
    if in_doubt > 0 {
        view.with_gates(|design, lits| {
            let experiment = Experiment {
                view,
                mixing: &mixing,
                ports: design.netlist.ports(),
                circuit: &design.circuit,
                lits,
                secret: &secret,
            };
            for (outlet, reached) in outlets.iter_mut().take(in_doubt.min(MOST_SIMULATED)) {
                outlet.runs = experiment.confirm(reached);
            }
        });
    }
    for (outlet, _) in outlets.iter_mut().take(in_doubt).filter(|(outlet, _)| outlet.runs.is_none()) {
        outlet.standing = judge.if_unconfirmed(outlet.standing);
    }
    outlets.sort_by_key(|(outlet, _)| outlet.standing);

    let least_shown = if is_assumed { Standing::NeedsReview } else { Standing::Noted };
    let shown = outlets.iter().filter(|(outlet, _)| outlet.standing <= least_shown);
    let candidates = shown.map(|(outlet, reached)| candidate(view, &paths, outlet, reached)).collect();
    let outlets = outlets.into_iter().map(|(outlet, _)| outlet).collect();
    Some((Secrets { names, assumed: is_assumed, outlets }, candidates))
}

fn name_of(view: &WordView, reached: &Reached) -> String {
    let graph = view.graph();
    match reached.kind {
        OutletKind::ResultPort | OutletKind::Port => {
            view.port_name(graph.signal_id(reached.ends[0])).unwrap_or_default().to_owned()
        }
        OutletKind::OpaqueCell => view.cell(reached.ends[0]).map_or("opaque cells", |cell| &cell.name).to_owned(),
        OutletKind::Load => {
            let name = reached.ends.iter().chain(&reached.load).find_map(|&node| view.name(node));
            name.map_or_else(|| "a load".to_owned(), |name| names::word_of(&name).to_owned())
        }
    }
}

fn path_of(view: &WordView, reached: &Reached, outlet: &str) -> Vec<String> {
    let bits = reached.path.iter().filter_map(|&node| view.name(node));
    bits.map(|bit| names::word_of(&bit).to_owned()).chain([outlet.to_owned()]).dedup().collect()
}

fn candidate(view: &WordView, paths: &Paths, outlet: &Outlet, reached: &Reached) -> Candidate {
    let is_port = matches!(outlet.kind, OutletKind::ResultPort | OutletKind::Port);
    let mut candidate = view.candidate(paths.own_logic(reached), if is_port { &reached.ends } else { &[] });
    if is_port && let Some(words) = &mut candidate.in_words {
        let effect = Effect::Leak { source: outlet.path[0].clone() };
        words.finding.payloads = vec![Payload { net: outlet.name.clone(), effect }];
    }
    if let Some(words) = candidate.in_words.as_mut().filter(|words| words.triggers.is_empty()) {
        for gate in words.finding.gates.iter_mut().filter(|gate| gate.role == Role::Trigger) {
            gate.role = Role::Payload;
        }
    }
    candidate.marks.leak = Some(outlet.clone());
    candidate
}
