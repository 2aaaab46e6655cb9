//! The calls that one case makes on what is under test.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use e2e_switches::Leg;
use op_cases::{Case, Reason, TensorSpec};
use serde::Deserialize;

use crate::{Array, Failure, Sample, Timing};

/// Makes the calls of one case after another, on one device. The runner draws the inputs and
/// compares the values.
///
/// Each case starts with [`bind`](Self::bind). A [`Failure`] fails that case or its leg, and the
/// run goes on.
pub trait Worker {
    /// Gets ready for a case, outside its time limit. A process that has crashed starts anew here.
    fn start(&mut self) -> Result<(), Failure> {
        Ok(())
    }

    /// Whether it can take further calls for the case in hand.
    fn is_alive(&self) -> bool {
        true
    }

    /// Takes `case` in hand, whose row calls it `api`. Random operators take `seed`. Until the next
    /// case, every call must give up once `deadline` fails its [check](Deadline::check).
    fn bind(
        &mut self,
        api: &str,
        case: &Case,
        seed: u32,
        deadline: Deadline,
    ) -> Result<Binding, Failure>;

    /// Takes the inputs of the calls that follow.
    fn load(&mut self, inputs: &Sample) -> Result<(), Failure>;

    /// The same for inputs that were just drawn, which attributes and plugins may still change.
    fn load_drawn(&mut self, inputs: &mut Sample) -> Result<(), Failure> {
        self.load(inputs)
    }

    /// Calls the reference implementation.
    fn reference(&mut self) -> Result<Reference, Failure>;

    /// For each of the reference's outputs, the [margins](tensor_compare::compare_scaled) of its
    /// elements. It is asked only once an element is more than a few steps off. With `is_itself`, the
    /// output under test is the reference's own. Without any margins, the reference's errors on these
    /// inputs alone are the yardstick.
    fn margins(&mut self, _is_itself: bool) -> Result<Vec<Array>, Failure> {
        Ok(Vec::new())
    }

    /// Whether the reference gives each operator values for which its result is defined. If it does,
    /// shrinking keeps that so, and cannot drift to a division by zero or the like.
    fn is_in_domain(&mut self) -> Result<bool, Failure> {
        Ok(false)
    }

    /// Compiles the case if `leg` asks for that, and calls it.
    fn run_leg(&mut self, leg: Leg) -> Result<LegRun, Failure>;

    /// Gives the inputs that are loaded now to what the last leg compiled.
    fn call_again(&mut self) -> Result<Vec<Array>, Failure>;

    /// What the last call did besides giving its outputs.
    fn effects(&mut self) -> Result<Effects, Failure> {
        Ok(Effects::default())
    }

    /// Whether the last leg, whose values are not those of a [random](Reference::is_random)
    /// reference, draws other numbers from the same distribution. A wrong distribution is a failure.
    fn has_right_distribution(&mut self) -> Result<bool, Failure> {
        Ok(false)
    }

    /// Gives the loaded inputs to the graph of the runtime leg on another implementation of ONNX,
    /// which then counts as the last call. They are asked in order, from 0 until there is none.
    fn witness(&mut self, _index: usize) -> Result<Option<Witness>, Failure> {
        Ok(None)
    }

    /// Has a plugin judge the last outputs, if the [`Binding`] says that one does.
    fn compare(&mut self, _goldens: &[Array]) -> Result<(), Failure> {
        Err(unsupported("a compare hook"))
    }

    /// Saves a tensor as a `.pt` file.
    fn write_pt(&mut self, _path: &Path, _array: &Array) -> Result<(), Failure> {
        Err(unsupported("a .pt file"))
    }

    /// The tensor in a `.pt` file.
    fn read_pt(&mut self, _path: &Path) -> Result<Array, Failure> {
        Err(unsupported("a .pt file"))
    }
}

fn unsupported(what: &str) -> Failure {
    Failure::new(Reason::Unsupported, format_args!("{what} needs PyTorch"))
}

/// When a worker must give up: at a time limit, or once the run is stopped.
#[derive(Clone, Debug)]
pub struct Deadline {
    started: Instant,
    limit: Duration,
    stop: Arc<AtomicBool>,
}

impl Deadline {
    /// Starts the clock.
    pub fn new(limit: Duration, stop: &Arc<AtomicBool>) -> Self {
        let (started, stop) = (Instant::now(), Arc::clone(stop));
        Self {
            started,
            limit,
            stop,
        }
    }

    /// Fails with `NOT_RUN` if the run was stopped, and with `TIMEOUT` if the time is up.
    pub fn check(&self) -> Result<(), Failure> {
        if self.stop.load(Ordering::Relaxed) {
            return Err(Failure::new("NOT_RUN", "the run was interrupted"));
        }
        if self.started.elapsed() > self.limit {
            let message = format!("no answer within {} s", self.limit.as_secs_f64());
            return Err(Failure::new(Failure::TIMEOUT, message));
        }
        Ok(())
    }
}

/// What a worker made of a case. The default suits one that has no plugins.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Binding {
    /// The call as source code, for a reproducer.
    pub source: String,
    /// The same for the reference.
    pub reference_source: String,
    /// The slots whose values an attribute sets, and whose sizes therefore cannot change.
    pub fixed_slots: Vec<usize>,
    /// The parameters and buffers of its modules. The runner gives each a slot, and binds again.
    pub parameters: Vec<TensorSpec>,
    /// The shape of every tensor, if a plugin has settled sizes of -1.
    pub shapes: Option<Vec<Vec<u64>>>,
    /// What a plugin asks for each output, or one entry for all.
    pub tolerances: Vec<Tolerance>,
    /// Whether a plugin judges the outputs.
    pub has_compare_hook: bool,
    /// Whether a plugin gives the golden, whose dtypes then say nothing about the outputs'.
    pub has_plugin_golden: bool,
    /// Whether the eager leg is the very call that gives the reference's outputs.
    pub is_eager_reference: bool,
    /// Whether every leg runs the reference's kernel, which nothing vouches for.
    pub is_own_golden: bool,
}

/// What a plugin asks for one output, in the terms of [`tensor_compare::Settings`].
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Tolerance {
    /// The name of the method.
    pub method: Option<String>,
    /// The name of the level of `cross_check`.
    pub level: Option<String>,
    /// The relative tolerance.
    pub rtol: Option<f64>,
    /// The absolute tolerance.
    pub atol: Option<f64>,
    /// The share of the elements that may miss.
    pub ptol: Option<f64>,
}

/// What the reference implementation gave.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Reference {
    /// Its outputs for the inputs as they are, and then the inputs in `written` as it left them.
    pub outputs: Vec<Array>,
    /// The same in float64, or one step wider for `ttk`'s methods, if anything could be widened.
    pub promoted: Vec<Array>,
    /// Why the call on wider inputs failed, if it did.
    pub promotion_failure: Option<String>,
    /// The input tensors that it writes and does not return.
    pub written: Vec<usize>,
    /// The input tensors that a leg may write.
    pub writable: Vec<usize>,
    /// Whether it drew random numbers.
    pub is_random: bool,
    /// Whether its outputs hold memory that was never written.
    pub is_undefined: bool,
}

/// What a call did besides giving its outputs.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Effects {
    /// The inputs that the reference [writes](Reference::written), as the call left them.
    pub written: Vec<Array>,
    /// How its other writes, its aliasing or its strides differ from the reference's, if they do.
    pub breach: Option<Failure>,
}

/// What another implementation of ONNX made of a graph.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Witness {
    /// Its name for people.
    pub name: String,
    /// Its outputs, unless it could not run the graph.
    pub outputs: Option<Vec<Array>>,
    /// Whether the runtime or an earlier witness did the same, but for rounding.
    pub is_seconded: bool,
}

/// What a leg gave that ran to its end.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct LegRun {
    /// The outputs of the call to judge, which then counts as the last.
    pub outputs: Vec<Array>,
    /// How long its calls took, if they were timed.
    pub timing: Option<Timing>,
    /// Whether all repeats gave the same bytes, if that was checked.
    pub deterministic: Option<bool>,
    /// Why right outputs would prove nothing, as when an operator was not compiled.
    pub untested: Option<Failure>,
}
