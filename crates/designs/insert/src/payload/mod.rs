//! Payloads: what a Trojan does while its trigger is on.

mod basic;
mod buses;
mod site;

use laocoon_netlist::NetId;
use rand::Rng as _;
pub(crate) use site::{Site, victims};

use crate::builder::{NetlistBuilder, Rng, Signal};
use crate::error::InsertError;
use crate::settings::Payload;

pub(crate) struct AddedPayload {
    pub targets: Vec<NetId>,
    pub oscillator: Option<NetId>,
}

impl Site<'_> {
    /// `None` if this draw of targets does not suit.
    pub fn add_payload(
        &self,
        builder: &mut NetlistBuilder,
        payload: Payload,
        size: Option<usize>,
        rng: &mut Rng,
    ) -> Result<Option<AddedPayload>, InsertError> {
        let fire = Signal::from(self.fire);
        let mut oscillator = None;
        let targets = match payload {
            Payload::Flip | Payload::Force => {
                let Some(victims) = self.draw(size.unwrap_or(1), rng) else { return Ok(None) };
                for &victim in &victims {
                    let to_one = rng.random();
                    let changed = match payload {
                        Payload::Flip => builder.xor(victim.into(), fire, rng),
                        _ => builder.and(&[Signal::from(victim).inverted_if(to_one), !fire], rng).inverted_if(to_one),
                    };
                    self.splice(builder, victim, changed, rng);
                }
                victims
            }
            Payload::Swap => {
                let Some(&[a, b]) = self.draw(2, rng).as_deref() else { return Ok(None) };
                if self.host.wiring.cone([a])[b.index()] || self.host.wiring.cone([b])[a.index()] {
                    return Ok(None);
                }
                for (own, other) in [(a, b), (b, a)] {
                    let swapped = builder.mux(fire, own.into(), other.into(), rng);
                    self.splice(builder, own, swapped, rng);
                }
                vec![a, b]
            }
            Payload::Leak => self.leak(builder, size.unwrap_or(1), rng)?,
            Payload::MaskedLoad => self.masked_load(builder, size.unwrap_or(4), rng)?,
            Payload::RingOscillator => {
                oscillator = Some(self.ring(builder, size.unwrap_or(5), rng)?);
                Vec::new()
            }
            Payload::Offset => self.offset(builder, size.unwrap_or(8), rng)?,
            Payload::MaskedBus => self.masked_bus(builder, size.unwrap_or(8), rng)?,
            Payload::Seize => self.seize(builder, rng)?,
            Payload::Arithmetic => self.arithmetic(builder, size.unwrap_or(8), rng)?,
        };
        Ok(Some(AddedPayload { targets, oscillator }))
    }
}
