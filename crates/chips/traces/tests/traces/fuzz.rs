//! Damaged files give traces or an error, never a panic. `LAOCOON_FUZZ=N` tries N mutations of each.

use laocoon_traces::{Order, Statistics, TraceOptions, TraceSource};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::instruments::{ISF, bin, trc, trs, wfm};
use crate::support::*;

fn mutate(mut bytes: Vec<u8>, rng: &mut impl Rng) -> Vec<u8> {
    // Most of a header is zeros that nothing reads, so aim at and beside the rest.
    let used: Vec<usize> = (0..bytes.len()).filter(|&place| bytes[place] != 0).collect();
    for _ in 0..rng.random_range(1..4) {
        let place = (used[rng.random_range(0..used.len())] + rng.random_range(0..4) * rng.random_range(0..3))
            .min(bytes.len() - 1);
        let end = bytes.len().min(place + (1 << rng.random_range(0..4)));
        match rng.random_range(0..8) {
            0 => bytes.truncate(place + 1),
            1 => bytes[place..end].fill(0),
            2 => bytes[place..end].fill(0xff),
            3 => bytes.insert(place, rng.random()),
            4 => bytes[place] ^= 1 << rng.random_range(0..8),
            _ => bytes[place] = rng.random(),
        }
    }
    bytes
}

#[test]
fn damaged_files_never_panic() {
    let rounds = std::env::var("LAOCOON_FUZZ").map_or(400, |rounds| rounds.parse().unwrap());
    let mut seeds = vec![
        ("a.trs", trs(1, "44 02 01 00 4B 04 00 00 80 3F 5F 00 AA 7F 80")),
        ("a.trc", trc(b"#9000000350", 2, &[1, 2, 3, 4])),
        ("a.wfm", wfm()),
        ("a.isf", ISF.to_vec()),
        ("a.bin", bin(&["1", "1", "2"], 2)),
        ("a.npy", npy("<i2", "True", "(2,3)", &[1; 12])),
        ("a.csv", b"Model,X\nX,CH1,CH2,Start,Increment\nSequence,Volt,Volt,0,1e-9\n0,1.5,2\n1,2.5,3\n2,1,1\n".to_vec()),
        ("a.csv", b"label,s0,s1\na,1,2\nb,3,4\n".to_vec()),
    ];
    let others = ["records.tdms", "cell-array.mat", "room-to-grow.h5", "twelve-bits.h5", "curve-and-envelope.isf"];
    seeds.extend(
        crate::arrays::SAMPLES.into_iter().chain(others).map(|name| (name, std::fs::read(sample(name)).unwrap())),
    );
    let (folder, options) = (Folder::new(), TraceOptions { any_channel: true, ..TraceOptions::default() });
    for (name, seed) in seeds {
        let (mut rng, mut refused) = (Xoshiro256PlusPlus::seed_from_u64(5), 0);
        for _ in 0..rounds {
            let path = folder.write(name, mutate(seed.clone(), &mut rng));
            let read = open_with(&path, &options).and_then(|traces| {
                // HDF5 may declare any size and store none of it.
                if traces.info().traces * traces.info().samples < 1 << 20 {
                    Statistics::by_label(&traces, Order::First, &|_, _| {})?;
                }
                Ok(())
            });
            refused += read.inspect_err(|error| assert!(error.to_string().contains(name), "{error}")).map_or(1, |()| 0);
        }
        assert!(0 < refused && refused < rounds, "{name}: {refused} refused");
    }
}

#[test]
fn damaged_stores_never_panic() {
    let names = ["traces/zarr.json", "traces/c/0/0", "label/zarr.json", "label/c/0", "zarr.json"];
    let files = names.map(|name| (name, std::fs::read(sample("blosc.zarr").join(name)).unwrap()));
    let folder = Folder::new();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(5);
    let mut refused = 0;
    for round in 0..400 {
        for (place, (name, bytes)) in files.iter().enumerate() {
            folder.write(name, if place == round % 4 { mutate(bytes.clone(), &mut rng) } else { bytes.clone() });
        }
        refused += usize::from(
            open_with(&folder.path(""), &TraceOptions::default()).and_then(|traces| traces.to_matrix()).is_err(),
        );
    }
    assert!(0 < refused && refused < 400, "{refused} refused");
}
