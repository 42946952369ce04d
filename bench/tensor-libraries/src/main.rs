//! Milliseconds a training step of the attention networks and the WCGAN, written as each library's users would.

mod with_burn;
mod with_candle;

use std::time::Instant;

const SAMPLES: usize = 1024;
const TRACES: usize = 32;
/// What three rounds of convolution and pooling leave of `SAMPLES`.
const POSITIONS: usize = 15;
const FEATURES: usize = 11;
const DESIGNS: usize = 64;
const GENERATOR: [usize; 5] = [FEATURES + 1, 128, 256, 512, FEATURES];
const CRITIC: [usize; 5] = [FEATURES + 1, 512, 256, 128, 1];

fn time(library: &str, network: &str, mut step: impl FnMut()) {
    (0..3).for_each(|_| step());
    let (start, mut steps) = (Instant::now(), 0);
    while start.elapsed().as_secs_f64() < 1.0 {
        step();
        steps += 1;
    }
    println!("{library} {network} {:.3}", start.elapsed().as_secs_f64() * 1e3 / f64::from(steps));
}

fn main() -> candle_core::Result<()> {
    with_burn::run();
    with_candle::run()
}
