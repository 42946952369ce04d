//! LZF, the compression that h5py adds to HDF5.

/// `None` if the data is damaged.
pub fn decompress(mut input: &[u8]) -> Option<Vec<u8>> {
    let mut output = Vec::with_capacity(2 * input.len());
    while let Some(&control) = input.split_off_first() {
        let mut length = usize::from(control >> 5);
        if length == 0 {
            output.extend_from_slice(input.split_off(..usize::from(control) + 1)?);
            continue;
        }
        if length == 7 {
            length += usize::from(*input.split_off_first()?);
        }
        let distance = (usize::from(control & 0x1f) << 8) + usize::from(*input.split_off_first()?) + 1;
        let start = output.len().checked_sub(distance)?;
        // A run may overlap what it writes.
        (start..start + length + 2).for_each(|place| output.push(output[place]));
    }
    Some(output)
}
