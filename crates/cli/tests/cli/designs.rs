//! `insert`, and `inspect` and `features` on designs.
