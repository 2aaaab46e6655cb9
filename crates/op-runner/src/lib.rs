#![doc = include_str!("../README.md")]
//!
//! # The API by topic
//!
//! | Topic | Items |
//! |---|---|
//! | A whole run | [`run`](fn@run), [`Event`], [`Summary`], [`Error`] |
//! | Its settings | [`Settings`], [`Task`], [`Mode`] |
//! | A hunt for faults | [`Hunt`], [`HuntEvent`], [`HuntReport`], [`Finding`] |
//! | Its parts | [`choose`], [`Choice`], [`Job`], [`Runner`], [`ResultFile`], [`Earlier`], [`junit`], [`validation_csv`] |
//! | What came of a case | [`Outcome`], [`LegOutcome`], [`Output`], [`Status`], [`Failure`], [`Culprit`], [`Timing`], [`Kernel`] |
//! | What is under test | [`start_framework`], [`PyTorch`], [`SystemUnderTest`], [`Environment`], [`RuntimeFound`], [`Counterexample`], [`Expected`], [`Written`] |
//! | Its workers | [`Worker`], [`Deadline`], [`Binding`], [`Tolerance`], [`Reference`], [`LegRun`], [`Effects`], [`Witness`] |
//! | A whole model | [`test_model`], [`ModelSource`], [`ModelReport`], [`ModelOperator`] |
//! | Tensors | [`Array`], [`Sample`], [`open_npy`] |

mod array;
mod blame;
mod choice;
mod comparison;
mod context;
mod draws;
mod dump;
mod environment;
mod error;
mod framework;
mod golden;
mod hunt;
mod known_failure;
mod npy;
mod outcome;
mod pytorch;
mod replay;
mod result_file;
mod run;
mod runner;
mod settings;
mod shrink;
mod sizes;
mod summary;
mod switches;
mod system;
mod trial;
mod verdict;
mod worker;

pub use {e2e_switches, op_cases, tensor_compare};

// A whole run, and its settings.
pub use error::Error;
pub use run::{Event, run};
pub use settings::{Settings, Task};
pub use summary::Summary;
pub use switches::Mode;

// Looking for faults in generated programs.
pub use hunt::{Finding, Hunt, HuntEvent, HuntReport};

// The parts of a run.
pub use choice::{Choice, Job, choose};
pub use result_file::{Earlier, MAX_RESULT_BYTES, ResultFile, validation_csv};
pub use run::junit;
pub use runner::Runner;

// What came of a case.
pub use outcome::{Culprit, Failure, Kernel, LegOutcome, Outcome, Output, Status, Timing};

// What is under test, and its workers.
pub use environment::{Environment, RuntimeFound};
pub use pytorch::model::{ModelOperator, ModelReport, ModelSource, test_model};
pub use pytorch::{PyTorch, start_framework};
pub use system::{Counterexample, Expected, SystemUnderTest, Written};
pub use worker::{Binding, Deadline, Effects, LegRun, Reference, Tolerance, Witness, Worker};

// Tensors.
pub use array::{Array, Sample};
pub use npy::open_npy;
