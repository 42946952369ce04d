//! Payloads. Each returns `None` if the module has no place for it.

mod control;
mod leak;
mod load;
mod site;
mod word;

use super::draft::Draft;
use super::kinds::RtlPayload;

/// `fire` is `None` for a payload that is always on.
pub fn write(draft: &mut Draft, kind: RtlPayload, fire: Option<&String>) -> Option<()> {
    match kind {
        RtlPayload::Flip => word::flip(draft, fire?),
        RtlPayload::Force => word::force(draft, fire?),
        RtlPayload::Replace => word::replace(draft, fire?),
        RtlPayload::Offset => word::offset(draft, fire?),
        RtlPayload::Swap => word::swap(draft, fire?),
        RtlPayload::Control => control::flag(draft, fire?),
        RtlPayload::Bypass => control::bypass(draft, fire?),
        RtlPayload::Stall => control::stall(draft, fire?),
        RtlPayload::Limit => control::limit(draft, fire?),
        RtlPayload::Seize => control::seize(draft, fire?),
        RtlPayload::Leak => leak::on_output(draft, fire),
        RtlPayload::LeakPort => leak::on_new_port(draft, fire),
        RtlPayload::MaskedLoad => load::write(draft, fire, load::masked_bank),
        RtlPayload::Drain => load::write(draft, fire, load::drain),
        RtlPayload::RingOscillator => load::write(draft, fire, load::inverters),
    }
}
