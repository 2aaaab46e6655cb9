//! The crate through its public interface.

#![allow(clippy::unwrap_used, reason = "a failure in a helper fails the test")]

mod confirm;
mod search;
mod space;

use npu_config::{Budget, Options};
use npu_fit::{Error, Fit};
use test_support::{Numbers, convolutions};
use tflite_graph::Model;

/// The model's input and output, which are 192 x 192 x 8, and the two maps between them.
const OUTER_BYTES: u64 = 192 * 192 * 8;
const INNER_BYTES: u64 = 192 * 192 * 32;

fn search(options: &Options, budget: &Budget) -> Result<Fit, Error> {
    let bytes = convolutions(Numbers::Int8);
    Fit::search(&Model::parse(&bytes).unwrap(), options, budget)
}

fn budget(sram_bytes: Option<u64>, latency_s: Option<f64>) -> Budget {
    let mut budget = Budget::default();
    (budget.sram_bytes, budget.latency_s) = (sram_bytes, latency_s);
    budget
}

fn with_dram(mut budget: Budget) -> Budget {
    budget.dram_bytes = Some(1 << 30);
    budget
}

fn only(accelerator: &str) -> Options {
    let mut options = Options::default();
    options.accelerator = Some(accelerator.into());
    options
}
