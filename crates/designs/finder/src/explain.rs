//! The evidence against a piece, in words.

use crate::evidence::Evidence;

impl Evidence {
    pub fn explain(&self) -> Vec<String> {
        let (taps, strangers) = (self.taps, self.strangers.round());
        let has_trigger = self.is_unobserved + self.is_generator == 0.0;
        let reasons = [
            (self.is_unobserved > 0.0, "None of it reaches an output.".to_owned()),
            (self.loops > 0.0, "It holds a loop of gates with no stored bit, which can oscillate.".to_owned()),
            (
                self.is_generator > 0.0,
                format!("Its {} stored bits feed one another through XORs, as a mask for a leak does.", self.stored),
            ),
            (self.width >= 6.0, format!("One AND gathers {} nets of the design.", self.width)),
            (
                strangers >= 4.0 && 2.0 * strangers >= taps,
                format!("Of the {taps} nets that it reads, {strangers} lie far from all the others."),
            ),
            (
                self.terms_rare_share >= 0.5 && self.width >= 4.0,
                "Most of the values that it waits for are rare in themselves.".to_owned(),
            ),
            (self.mixed_bits >= 4.0, "It compares inputs or stored bits with an irregular constant.".to_owned()),
            (
                has_trigger && self.stored > 0.0,
                format!("It has stored bits of its own ({}), which nothing else reads.", self.stored),
            ),
            (
                has_trigger && self.payload_wires > 0.0 && self.victims_spliced >= 0.5,
                "It is spliced into nets that pass through unchanged while it is off.".to_owned(),
            ),
            (
                has_trigger && self.fire_seen_rarity >= 10.0,
                "It was on in fewer than 1 of 1,000 random cycles; without it the others would be the same.".to_owned(),
            ),
        ];
        reasons.into_iter().filter_map(|(holds, reason)| holds.then_some(reason)).collect()
    }
}
