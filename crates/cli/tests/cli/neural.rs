//! Networks and `augment`.
