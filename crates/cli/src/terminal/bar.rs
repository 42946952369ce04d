use std::sync::Once;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

/// Work that ends sooner than this never shows a bar.
const DELAY: Duration = Duration::from_millis(300);

/// A progress bar on stderr, if that is a terminal. Dropping it clears it.
pub struct Bar {
    bar: ProgressBar,
    start: Instant,
    shown: Once,
}

impl Bar {
    pub fn new(job: &str) -> Self {
        let style = ProgressStyle::with_template("{prefix} {wide_bar} {pos}/{len}, {eta} left{msg}")
            .expect("the template is valid");
        let bar =
            ProgressBar::hidden().with_style(style).with_prefix(job.to_owned()).with_finish(ProgressFinish::AndClear);
        Self { bar, start: Instant::now(), shown: Once::new() }
    }

    pub fn advance(&self, done: usize, total: usize, note: String) {
        if self.start.elapsed() > DELAY {
            self.shown.call_once(|| self.bar.set_draw_target(ProgressDrawTarget::stderr()));
        }
        if note != self.bar.message() {
            self.bar.set_message(note);
        }
        self.bar.set_length(total as u64);
        self.bar.set_position(done as u64);
    }
}
