//! Puts a capture's traces on the template's clock.
//!
//! The simplest alignment that fits is taken: a lag for each trace; that and a stretch for the capture, as from another
//! crystal; or a path for each trace, as from a clock that wanders or from random delays.

mod elastic;
mod fit;
mod rigid;
mod warp;

use laocoon_core::vectorised;

use super::vectors::{add_scaled, overlap, product, total};
use elastic::Tracker;
use fit::Fit;
pub(super) use rigid::Matcher;
pub(super) use warp::Warp;

/// A stretch must leave less than this share of the misfit, and a path for each trace less than the second.
const STRETCH_GAIN: f64 = 0.95;
const ELASTIC_GAIN: f64 = 0.75;
/// Paths are tried on this many traces.
const TRIALS: usize = 3;
/// A stretch that moves the ends by less than this many widths is left to the template's own small changes.
const LEAST_DRIFT: f64 = 0.08;
const LEAST_SCORE: f64 = 5.0;
const MOST_STRETCH: f64 = 0.1;
/// A lag of more widths than this is doubted until the clock is known.
const FAR_WIDTHS: f64 = 16.0;
const REFINEMENTS: usize = 4;

/// The lag, in samples, over which a shape comes to differ from itself: a sine's period over 2π.
pub(super) fn width(shape: &[f32]) -> f64 {
    let steps = vectorised!(total(shape, &shape[1..], |early, late| (late - early) * (late - early)));
    f64::from(product(shape, shape) / steps.max(f32::MIN_POSITIVE)).sqrt().max(1.0)
}

pub(super) struct Timing<'a> {
    shape: &'a [f32],
    matcher: Matcher,
    /// By how much the capture's traces take longer than the shape.
    pub stretch: f64,
    tracker: Option<Tracker<'a>>,
    is_elastic: bool,
}

impl<'a> Timing<'a> {
    fn rigid(shape: &'a [f32]) -> Self {
        let tracker = Tracker::new(shape, width(shape));
        Self { shape, matcher: Matcher::new(shape, 0.0), stretch: 0.0, tracker, is_elastic: false }
    }

    /// `guides` are a few traces of the capture, or their mean. Only where the reference's own traces are `elastic` may
    /// a path jump: elsewhere, lost cycles are a difference like any other.
    pub fn fit(shape: &'a [f32], guides: &[&[f32]], elastic: bool) -> Self {
        let mut timing = Self::rigid(shape);
        let wanders = timing.recover_clock(guides);
        if !elastic {
            timing.refine_stretch(guides);
        }
        timing.is_elastic =
            timing.tracker.is_some() && (elastic || (wanders && timing.paths_fit_better(guides, false)));
        timing
    }

    /// Whether these traces keep too different a time from `seed` to be averaged with it after a shift.
    pub fn differs(seed: &'a [f32], others: &[&[f32]]) -> bool {
        let mut timing = Self::rigid(seed);
        others.iter().take(2 * TRIALS).any(|other| {
            timing.path(other).is_some_and(|path| path.span() > width(seed))
                && timing.paths_fit_better(std::slice::from_ref(other), true)
        })
    }

    /// Whether paths, with any jumps, fit far better than a lag and this capture's stretch.
    pub fn needs_paths(&mut self, guides: &[&[f32]]) -> bool {
        self.paths_fit_better(guides, true)
    }

    pub fn warp(&mut self, trace: &[f32]) -> Warp {
        if self.is_elastic
            && let Some(tracker) = &mut self.tracker
        {
            let path = tracker.path(trace, self.matcher.lag(trace) as f64, self.stretch);
            return tracker.warp(&path, trace, self.stretch);
        }
        self.straight(trace)
    }

    fn straight(&mut self, trace: &[f32]) -> Warp {
        Warp::straight(self.matcher.lag(trace) as f64, self.stretch, trace.len())
    }

    fn path(&mut self, trace: &[f32]) -> Option<elastic::Path> {
        Some(self.tracker.as_mut()?.path(trace, self.matcher.lag(trace) as f64, self.stretch))
    }

    fn set_stretch(&mut self, stretch: f64) {
        self.stretch = stretch.clamp(-MOST_STRETCH, MOST_STRETCH);
        self.matcher = Matcher::new(self.shape, self.stretch);
    }

    fn misfit(&self, trace: &[f32], warp: &Warp) -> f64 {
        let mut aligned = vec![0.0; trace.len()];
        let real = warp.apply(trace, self.shape, 0, &mut aligned);
        Fit::of(&aligned, self.shape, real).misfit
    }

    /// The fit of the guides' mean, each at its best lag.
    fn fit_of_mean(&mut self, guides: &[&[f32]]) -> Fit {
        let mut aligned = vec![0.0; self.shape.len()];
        let mut sum = aligned.clone();
        let mut real = 0..sum.len();
        for guide in guides {
            real = overlap(&self.straight(guide).apply(guide, self.shape, 0, &mut aligned), &real);
            add_scaled(&mut sum, 1.0, &aligned);
        }
        Fit::of(&sum, self.shape, real)
    }

    /// Takes the slope of a trace's path for the stretch, if that fits better. Returns whether the path is far from level.
    fn recover_clock(&mut self, guides: &[&[f32]]) -> bool {
        let width = width(self.shape);
        let samples = self.shape.len() as f64;
        let lag = self.matcher.lag(guides[0]) as f64;
        let Some(tracker) = &mut self.tracker else { return false };
        // Another clock smears the correlation, so the lag found may be any number of cycles out.
        let starts = if lag.abs() > FAR_WIDTHS * width { vec![lag, 0.0] } else { vec![lag] };
        let paths: Vec<_> = starts.into_iter().map(|start| tracker.path(guides[0], start, 0.0)).collect();
        let mut best = None;
        for slope in paths.iter().map(|path| path.slope()).filter(|slope| slope.abs() * samples > width) {
            let (misfit, _) = *best.get_or_insert_with(|| (STRETCH_GAIN * self.fit_of_mean(guides).misfit, 0.0));
            self.set_stretch(slope);
            if let Some(closer) = self.path(guides[0]) {
                self.set_stretch(closer.slope());
            }
            let own = self.fit_of_mean(guides).misfit;
            if own < misfit {
                best = Some((own, self.stretch));
            }
        }
        if let Some((_, stretch)) = best {
            self.set_stretch(stretch);
        }
        paths[0].span() > width / 4.0
    }

    /// By Gauss and Newton's method.
    fn refine_stretch(&mut self, guides: &[&[f32]]) {
        let least = LEAST_DRIFT * width(self.shape) / (self.shape.len() / 2) as f64;
        for _ in 0..REFINEMENTS {
            let fit = self.fit_of_mean(guides);
            let worth_it = if self.stretch == 0.0 { least.max(LEAST_SCORE * fit.stretch_error) } else { least / 4.0 };
            if fit.stretch.abs() < worth_it.max(fit.stretch_error) {
                return;
            }
            self.set_stretch(self.stretch + fit.stretch);
        }
    }

    fn paths_fit_better(&mut self, guides: &[&[f32]], may_jump: bool) -> bool {
        let mut by_line = 0.0;
        let mut by_path = 0.0;
        for guide in guides.iter().take(TRIALS) {
            let (Some(path), Some(tracker)) = (self.path(guide), &self.tracker) else { return false };
            if path.jumps(self.stretch) && !may_jump {
                return false;
            }
            by_path += self.misfit(guide, &tracker.warp(&path, guide, self.stretch));
            let straight = self.straight(guide);
            by_line += self.misfit(guide, &straight);
        }
        by_path < ELASTIC_GAIN * by_line
    }
}
