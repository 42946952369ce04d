//! Reports on networks and synthetic samples.
