//! A capture's traces on the template's clock, one at a time.

use std::ops::Range;

use laocoon_tables::ReadError;

use super::loader::Loader;
use super::template::{Alignment, GUIDES, Template, slices};
use super::timing::{Timing, Warp};

/// The most samples in the traces that show a capture's clock; and the traces whose mean does, where one is too noisy.
const GUIDE_SAMPLES: usize = 1 << 22;
const AVERAGED_GUIDES: usize = 128;

enum Clock<'a> {
    Common(Warp),
    ByTrace(Box<Timing<'a>>),
}

pub(super) struct AlignedTraces<'a> {
    pub loader: Loader<'a>,
    template: &'a Template,
    clock: Clock<'a>,
    /// By how much the traces take longer than the template.
    pub stretch: f64,
}

pub(super) struct AlignedTrace<'a> {
    pub number: usize,
    pub samples: &'a mut [f32],
    /// Those that the trace had; the template stands in for the rest.
    pub real: Range<usize>,
    /// Its mean, in the traces' own unit.
    pub level: f64,
    pub warp: Warp,
}

impl<'a> AlignedTraces<'a> {
    pub fn new(mut loader: Loader<'a>, template: &'a Template) -> Result<Self, ReadError> {
        let shape = &template.shape;
        let (stretch, clock) = match template.alignment {
            Alignment::None => (0.0, Clock::Common(Warp::straight(0.0, 0.0, shape.len()))),
            Alignment::ByCapture => {
                let mean = loader.mean_of_first(AVERAGED_GUIDES)?;
                let mut timing = Timing::fit(shape, &[&mean], false);
                (timing.stretch, Clock::Common(timing.warp(&mean)))
            }
            Alignment::ByTrace | Alignment::Elastic => {
                let guides = loader.first((GUIDE_SAMPLES / shape.len()).clamp(1, GUIDES))?;
                let timing = Timing::fit(shape, &slices(&guides), template.alignment == Alignment::Elastic);
                (timing.stretch, Clock::ByTrace(timing.into()))
            }
        };
        Ok(Self { loader, template, clock, stretch })
    }

    /// Hands over the first `count` traces.
    pub fn for_each(&mut self, count: usize, mut each: impl FnMut(AlignedTrace)) -> Result<(), ReadError> {
        let mut samples = vec![0.0; self.template.shape.len()];
        self.loader.for_each(0..count, |number, trace, level| {
            let warp = match &mut self.clock {
                Clock::Common(warp) => warp.clone(),
                Clock::ByTrace(timing) => timing.warp(trace),
            };
            let real = warp.apply(trace, &self.template.shape, 0, &mut samples);
            each(AlignedTrace { number, samples: &mut samples, real, level, warp });
        })
    }
}
