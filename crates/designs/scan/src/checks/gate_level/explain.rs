//! The evidence against a subcircuit, in words.

use super::features::CandidateFeatures;

impl CandidateFeatures {
    pub fn explain(&self) -> Vec<String> {
        let taps = self.taps;
        let isolated_taps = self.isolated_taps.round();
        let state_bits = self.state_bits;
        let has_trigger = self.is_unobserved + self.is_generator == 0.0;
        let mut sentences = Vec::new();
        if self.is_unobserved > 0.0 {
            sentences.push("None of it reaches an output.".to_owned());
        }
        if self.loops > 0.0 {
            sentences.push("It holds a loop of gates with no stored bit, which can oscillate.".to_owned());
        }
        if self.is_generator > 0.0 {
            sentences.push(format!(
                "Its {state_bits} stored bits feed one another through XORs, as a mask for a leak does."
            ));
        }
        if self.width >= 6.0 {
            sentences.push(format!("One AND gathers {} nets of the design.", self.width));
        }
        if isolated_taps >= 4.0 && 2.0 * isolated_taps >= taps {
            sentences.push(format!("Of the {taps} nets that it reads, {isolated_taps} lie far from all the others."));
        }
        if self.terms_rare_share >= 0.5 && self.width >= 4.0 {
            sentences.push("Most of the values that it waits for are rare in themselves.".to_owned());
        }
        if self.mixed_bits >= 4.0 {
            sentences.push("It compares inputs or stored bits with an irregular constant.".to_owned());
        }
        if has_trigger && state_bits > 0.0 {
            sentences.push(format!("It has stored bits of its own ({state_bits}), which nothing else reads."));
        }
        if has_trigger && self.payload_wires > 0.0 && self.victims_spliced >= 0.5 {
            sentences.push("It is spliced into nets that pass through unchanged while it is off.".to_owned());
        }
        if has_trigger && self.trigger_simulated_rarity >= 10.0 {
            sentences.push(
                "It was on in fewer than 1 of 1,000 random cycles; without it the others would be the same.".to_owned(),
            );
        }
        sentences
    }
}
