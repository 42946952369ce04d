use std::fmt::{self, Display, Formatter};

use laocoon_core::counted;

use crate::parameters::TestSignature;

impl Display for TestSignature {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { test, related_tests, change, relative_change, deviations, .. } = self;
        let direction = if *change > 0.0 { "high" } else { "low" };
        match relative_change {
            Some(share) => write!(f, "`{test}` is {:.2}% {direction}", 100.0 * share.abs())?,
            None => write!(f, "`{test}` is {:.2e} too {direction}", change.abs())?,
        }
        if self.since_baseline {
            f.write_str(" against its baseline")?;
        }
        if *related_tests > 0 {
            write!(f, ", together with {}", counted(*related_tests, "related test"))?;
        }
        write!(f, " ({deviations:.1} standard deviations)")
    }
}
