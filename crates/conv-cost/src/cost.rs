//! The units that costs are counted in.

/// A number of clock cycles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Cycles(pub u64);

/// A number of bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Bytes(pub u64);

/// Time and temporary memory. Either can be unknown, and by default both are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Cost {
    /// The time taken, if known.
    pub cycles: Option<Cycles>,
    /// The temporary memory needed, if known.
    #[cfg_attr(feature = "serde", serde(rename = "memory_bytes"))]
    pub memory: Option<Bytes>,
}

impl Cost {
    /// A cost of which both halves are known.
    pub const fn new(cycles: Cycles, memory: Bytes) -> Self {
        Self {
            cycles: Some(cycles),
            memory: Some(memory),
        }
    }
}
