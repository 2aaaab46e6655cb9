#![doc = include_str!("../README.md")]

mod advice;
mod costing;
mod draft;
mod follow;
mod idea;
mod ideas;
mod report;
mod sets;
mod subject;
mod trial;
mod widths;
mod wording;

pub use advice::{Advice, Change, Code, Figures, Needs, Saving};
pub use report::{Peak, Report};
