//! What may be worth changing, by kind.

pub(crate) mod activations;
pub(crate) mod channels;
pub(crate) mod cpu;
pub(crate) mod edges;
pub(crate) mod pads;
pub(crate) mod peak;
pub(crate) mod setups;
pub(crate) mod shuffles;
pub(crate) mod transposes;
