//! The states that AES-128 passes through, on which a chip's current depends. A block's first byte is its highest.

/// One round's state: as it comes in, after SubBytes, and after ShiftRows and MixColumns.
#[derive(Clone, Copy, Debug)]
pub struct AesRound {
    pub input: u128,
    pub substituted: u128,
    pub mixed: u128,
    pub key: u128,
}

impl AesRound {
    /// The ten rounds that encrypt a block. The last one's output is the ciphertext.
    pub fn all(plaintext: u128, key: u128) -> [Self; 10] {
        let keys = expand_key(key.to_be_bytes());
        let mut input = plaintext ^ keys[0];
        std::array::from_fn(|number| {
            let substituted = input.to_be_bytes().map(|byte| SBOX[usize::from(byte)]);
            let shifted = std::array::from_fn(|place| substituted[(place + 4 * (place % 4)) % 16]);
            let mixed = u128::from_be_bytes(if number == 9 { shifted } else { mix_columns(shifted) });
            let round = Self { input, substituted: u128::from_be_bytes(substituted), mixed, key: keys[number + 1] };
            input = round.output();
            round
        })
    }

    pub fn output(&self) -> u128 {
        self.mixed ^ self.key
    }
}

const fn double(byte: u8) -> u8 {
    (byte << 1) ^ ((byte >> 7) * 0x1b)
}

/// Inverses in the field, from the powers of 3, under the affine map of FIPS 197.
const SBOX: [u8; 256] = {
    let mut powers = [1_u8; 256];
    let mut table = [0x63; 256];
    let mut place = 1;
    while place < 256 {
        powers[place] = powers[place - 1] ^ double(powers[place - 1]);
        place += 1;
    }
    while place > 0 {
        place -= 1;
        let inverse = powers[255 - place];
        table[powers[place] as usize] ^= if place == 255 {
            0
        } else {
            inverse ^ inverse.rotate_left(1) ^ inverse.rotate_left(2) ^ inverse.rotate_left(3) ^ inverse.rotate_left(4)
        };
    }
    table
};

fn mix_columns(state: [u8; 16]) -> [u8; 16] {
    std::array::from_fn(|place| {
        let below = |rows: usize| state[place / 4 * 4 + (place + rows) % 4];
        double(below(0) ^ below(1)) ^ below(1) ^ below(2) ^ below(3)
    })
}

fn expand_key(mut key: [u8; 16]) -> [u128; 11] {
    let mut constant = 1;
    std::array::from_fn(|round| {
        if round > 0 {
            for place in 0..16 {
                key[place] ^= if place < 4 { SBOX[usize::from(key[12 + (place + 1) % 4])] } else { key[place - 4] };
                key[0] ^= if place == 0 { constant } else { 0 };
            }
            constant = double(constant);
        }
        u128::from_be_bytes(key)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn encrypts_the_example_of_fips_197() {
        let rounds = AesRound::all(0x3243f6a8885a308d313198a2e0370734, 0x2b7e151628aed2a6abf7158809cf4f3c);
        assert_eq!(rounds[9].output(), 0x3925841d02dc09fbdc118597196a0b32);
    }
}
