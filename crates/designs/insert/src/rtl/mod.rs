//! Benchmark Trojans written into RTL, as a person would write them for that host.
//!
//! The word-level design tells which signals an outsider can steer, and which reach an output. The text is edited in
//! place, so all else in it, comments included, stays as it was. Nothing is simulated: a trigger on inner signals may ask
//! for values that the host never gives them.

mod dice;
mod draft;
mod host;
mod kinds;
mod logic;
mod payload;
mod text;
mod trigger;

use std::ops::RangeInclusive;

use dice::Dice;
use draft::Draft;
use host::{Flow, Place};
pub use kinds::{Hold, RtlPayload, RtlTrigger};
use laocoon_netlist::words::Design;
use serde::Serialize;
use strum::VariantArray;
pub use text::included_files;
use text::{Instance, Source};

use crate::InsertError;

/// Drafts to try for one choice of kinds, and choices to try, before giving up.
const DRAFTS: usize = 12;
const CHOICES: usize = 40;

/// A clean design and its text.
pub struct RtlHost<'a> {
    sources: Vec<Source<'a>>,
    flow: Flow,
    places: Vec<Place>,
}

/// A kind that is left open is drawn from those that the host can take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RtlSettings {
    pub trigger: Option<RtlTrigger>,
    pub payload: Option<RtlPayload>,
    pub seed: u64,
}

#[derive(Clone, Debug)]
pub struct RtlTrojan {
    /// One for each of the host's texts.
    pub files: Vec<InfectedText>,
    pub facts: RtlFacts,
}

#[derive(Clone, Debug)]
pub struct InfectedText {
    pub text: String,
    /// The lines that were added or changed, counted from 1.
    pub lines: Vec<RangeInclusive<u32>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct RtlFacts {
    pub trigger: RtlTrigger,
    pub hold: Hold,
    pub payload: RtlPayload,
    /// Other payloads on the same trigger.
    pub more_payloads: Vec<RtlPayload>,
    pub seed: u64,
    pub trigger_module: String,
    pub payload_module: String,
    /// A Verilog expression in the payload's module, true while the payload acts. `None` if it is always on.
    pub condition: Option<String>,
    /// The host's signals that the payloads change.
    pub targets: Vec<String>,
    /// The host's signals that they give away.
    pub leaked: Vec<String>,
}

impl<'a> RtlHost<'a> {
    /// `texts` are the design's source files. Modules that none of them holds are left alone.
    pub fn new(design: &Design, texts: &[&'a str]) -> Result<Self, InsertError> {
        let sources: Vec<Source> = texts.iter().map(|text| Source::new(text)).collect();
        let flow = Flow::new(design.flatten().map_err(InsertError::Design)?);
        let places = host::places(design, &flow, &sources);
        Ok(Self { sources, flow, places })
    }

    pub fn insert(&self, settings: &RtlSettings) -> Result<RtlTrojan, InsertError> {
        if settings.trigger == Some(RtlTrigger::AlwaysOn) && settings.payload.is_some_and(|kind| !kind.is_silent()) {
            return Err(InsertError::PayloadNeedsTrigger);
        }
        let dice = Dice::new(settings.seed);
        for _ in 0..CHOICES {
            let triggers = RtlTrigger::VARIANTS.iter().copied();
            let trigger = settings
                .trigger
                .or_else(|| dice.weighted(triggers, |kind| kind.weight()))
                .ok_or(InsertError::NoPlace)?;
            let payload = settings.payload.or_else(|| draw_payload(&dice, trigger)).ok_or(InsertError::NoPlace)?;
            if let Some(trojan) = (0..DRAFTS).find_map(|_| self.draft(&dice, trigger, payload, settings)) {
                return Ok(trojan);
            }
        }
        Err(InsertError::NoPlace)
    }

    fn draft(
        &self,
        dice: &Dice,
        trigger: RtlTrigger,
        payload: RtlPayload,
        settings: &RtlSettings,
    ) -> Option<RtlTrojan> {
        let place = dice.weighted(&self.places, |place| {
            let size = (place.signals.len() as f64).sqrt();
            let top = if place.scopes == [0] { 3.0 } else { 1.0 };
            let clocked = if place.clock.is_some() { 1.0 } else { 0.3 };
            size * top * clocked / (place.scopes.len() as f64).powi(2)
        })?;
        let mut draft = Draft::new(self, place, dice);
        let mut fire = trigger::write(&mut draft, trigger)?;
        if let Some(condition) = &fire.condition
            && dice.chance(0.25)
            && let Some((neighbour, instance)) = dice.any(self.neighbours(place))
        {
            fire.condition = Some(pass_through_port(&mut draft, condition, neighbour, instance)?);
        }
        payload::write(&mut draft, payload, fire.condition.as_ref())?;
        let mut more_payloads = Vec::new();
        while settings.payload.is_none() && dice.chance(0.15) {
            let kind = draw_payload(dice, trigger)?;
            payload::write(&mut draft, kind, fire.condition.as_ref())?;
            more_payloads.push(kind);
        }
        draft.move_to(draft.place);
        let infected = |(edits, source): (text::Edits, &Source)| {
            let (text, lines) = edits.apply(source.text);
            InfectedText { text, lines }
        };
        Some(RtlTrojan {
            files: draft.edits.into_iter().zip(&self.sources).map(infected).collect(),
            facts: RtlFacts {
                trigger,
                hold: fire.hold,
                payload,
                more_payloads,
                seed: settings.seed,
                trigger_module: place.outline.name.clone(),
                payload_module: draft.place.outline.name.clone(),
                condition: fire.condition,
                targets: draft.targets,
                leaked: draft.leaked,
            },
        })
    }

    /// The module's parent and children, each with the instance between them, where that is the child's only one.
    fn neighbours<'h>(&'h self, place: &'h Place) -> Vec<(&'h Place, &'h Instance)> {
        let mut neighbours = Vec::new();
        for parent in &self.places {
            for instance in &parent.outline.instances {
                let is_child = |child: &&Place| child.outline.name == instance.module && child.scopes.len() == 1;
                let Some(child) = self.places.iter().find(is_child) else { continue };
                let instances = self.places.iter().flat_map(|place| &place.outline.instances);
                let is_only = || instances.filter(|other| other.module == instance.module).count() == 1;
                let other = match (std::ptr::eq(parent, place), std::ptr::eq(child, place)) {
                    (true, _) => child,
                    (_, true) => parent,
                    _ => continue,
                };
                let is_sure = !instance.context.in_generate && !instance.context.is_optional;
                if is_sure && !instance.connections.is_empty() && is_only() {
                    neighbours.push((other, instance));
                }
            }
        }
        neighbours
    }
}

fn draw_payload(dice: &Dice, trigger: RtlTrigger) -> Option<RtlPayload> {
    let kinds = RtlPayload::VARIANTS.iter().copied().filter(|kind| kind.is_silent() || trigger != RtlTrigger::AlwaysOn);
    dice.weighted(kinds, |kind| kind.weight())
}

/// Takes the trigger to the module's parent or child, and returns its name there.
fn pass_through_port<'a>(
    draft: &mut Draft<'a>,
    condition: &str,
    other: &'a Place,
    instance: &Instance,
) -> Option<String> {
    let name = draft.name("link", 1);
    let connect = |draft: &mut Draft| {
        let source = draft.source;
        draft.declare("wire", &name);
        draft.edits().lines_before(source, instance.connections[0].start, &format!(".{name}({name}),"));
    };
    draft.assign(&name, condition);
    if other.outline.name == instance.module {
        connect(draft);
        draft.move_to(other);
        draft.add_port("input", &name)?;
    } else {
        draft.add_port("output", &name)?;
        draft.move_to(other);
        connect(draft);
    }
    Some(name)
}
