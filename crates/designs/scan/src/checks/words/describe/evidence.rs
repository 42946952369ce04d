//! What speaks against a candidate, in short sentences.

use laocoon_core::counted;

use super::super::features::Features;

pub fn sentences(features: &Features) -> Vec<String> {
    let mut sentences = Vec::new();
    let bits = |count: f64| counted(count as usize, "bit");
    let has_trigger = features.is_unobserved == 0.0 && features.is_port == 0.0;
    if features.is_unobserved > 0.0 {
        sentences.push(format!("It stores {} that no output depends on.", bits(features.register_bits)));
    }
    if features.is_port > 0.0 {
        sentences.push("It serves one output port, and nothing else.".to_owned());
    }
    if features.widest_comparison >= 8.0 {
        let alone = if features.sibling_constants == 0.0 { ", and the host compares them with no other" } else { "" };
        sentences.push(format!("It compares {} with a constant{alone}.", bits(features.widest_comparison)));
    }
    if features.widest_counter > 0.0 && features.lost_readable_bits == 0.0 {
        sentences.push(format!("It has a counter of {} that nothing else reads.", bits(features.widest_counter)));
    }
    if features.one_way_bits > 0.0 {
        sentences.push("Once it is armed, ordinary operation does not disarm it.".to_owned());
    }
    if features.feedback_shift_bits > 0.0 {
        sentences.push(format!("It has a feedback shift register of {}.", bits(features.feedback_shift_bits)));
    }
    if has_trigger && features.splices > 0.5 && features.left_holding < 0.5 {
        sentences.push("It is spliced into a signal that otherwise passes unchanged.".to_owned());
    }
    if has_trigger && features.lost_input_bits + features.lost_output_bits + features.lost_readable_bits == 0.0 {
        sentences.push("With it held off, every input is still used and every output still moves.".to_owned());
    }
    sentences
}
