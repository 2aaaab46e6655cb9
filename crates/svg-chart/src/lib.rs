#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;

mod axis;
mod svg;

pub use axis::Axis;
pub use svg::{Attributes, Point, Svg};

/// Okabe and Ito's colours, which stay apart for colour-blind readers.
#[allow(missing_docs)]
pub mod colour {
    pub const BLUE: &str = "#0072b2";
    pub const SKY_BLUE: &str = "#56b4e9";
    pub const PURPLE: &str = "#cc79a7";
    pub const YELLOW: &str = "#f0e442";
    pub const GREEN: &str = "#009e73";
    pub const ORANGE: &str = "#e69f00";
    pub const VERMILION: &str = "#d55e00";
}
