//! The interface to what is under test.

use std::sync::OnceLock;

use e2e_switches::Leg;
use op_cases::Row;

use crate::comparison::Comparison;
use crate::{Array, Binding, Environment, Error, Failure, Output, Sample, Worker};

/// A framework or a runtime whose operators are tested. [`PyTorch`](crate::PyTorch) is one.
pub trait SystemUnderTest: Sync {
    /// What it is, and which devices the run uses.
    fn environment(&self) -> &Environment;

    /// A worker for one of those devices. Each is made and used on a thread of its own.
    fn worker(&self, device_id: u16) -> Box<dyn Worker + '_>;

    /// Refuses a row that it cannot take, which ends the run before any case starts.
    fn check_row(&self, _row: &Row) -> Result<(), Error> {
        Ok(())
    }

    /// A Python script that shows a failure, if it can write one.
    fn reproducer(&self, _counterexample: &Counterexample) -> Option<String> {
        None
    }
}

/// What a case's outputs must be.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Expected {
    /// What they are compared with.
    pub goldens: Vec<Array>,
    /// The reference's outputs for the inputs as they are. Those from a plugin may have any dtype.
    pub unpromoted: Vec<Array>,
    /// Where the goldens come from, as in [`Outcome::golden_source`](crate::Outcome).
    pub source: &'static str,
    /// The input tensors that the reference writes and does not return.
    pub written: Vec<Written>,
    /// Whether the reference drew random numbers.
    pub is_random: bool,
    pub(crate) is_undefined: bool,
    pub(crate) note: Option<String>,
    /// The input tensors that a leg may write.
    pub(crate) writable: Vec<usize>,
    /// Whether the goldens are stored ones that differ from what the reference gives now.
    pub(crate) is_foreign: bool,
    /// The margins, once they have been measured: of any leg, and of the reference itself.
    pub(crate) margins: [OnceLock<Vec<Array>>; 2],
}

/// What an input must hold after the call.
#[derive(Debug)]
#[non_exhaustive]
pub struct Written {
    /// Its place among the case's tensors.
    pub input: usize,
    /// What it is compared with.
    pub golden: Array,
    /// What the reference left in it at the tested precision.
    pub unpromoted: Array,
}

/// Inputs on which a leg fails, and how it does.
#[derive(Debug)]
#[non_exhaustive]
pub struct Counterexample {
    /// The case's name.
    pub name: String,
    /// The seed of random operators.
    pub seed: u32,
    /// The leg.
    pub leg: Leg,
    /// The call, as the worker's [`Binding`](crate::Binding) gave it.
    pub source: String,
    /// The inputs of each call, of which the last fails.
    pub samples: Vec<Sample>,
    /// What the last call should give, if the case has a golden.
    pub expected: Option<Expected>,
    /// What it gave.
    pub outputs: Vec<Output>,
    /// What is wrong with that.
    pub failure: Failure,
    /// The row's `api_name`, by which hooks go.
    pub(crate) api: String,
    pub(crate) binding: Binding,
    pub(crate) comparisons: Vec<Comparison>,
    pub(crate) is_in_domain: bool,
    /// Whether the reference is itself too far from its golden.
    pub(crate) blames_reference: bool,
}
