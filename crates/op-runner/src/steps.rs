//! The steps of one case, each a request to its worker.

use std::time::Instant;

use e2e_switches::{InputDistribution, LegSettings};
use itertools::Itertools;
use op_cases::{Case, Distribution, Generator, MAX_CASE_BYTES, Reason, TensorSpec, case_seed};
use serde_json::{Value, json};

use crate::array::{Array, Sample, tensors_mut};
use crate::golden::PluginTolerance;
use crate::process::{Patience, Process};
use crate::wire::{self, Reply};
use crate::{Failure, Job, Runner, Timing};

/// What the worker made of a row.
#[derive(Debug, serde::Deserialize)]
pub(crate) struct Bound {
    /// The Python function `call`.
    pub(crate) source: String,
    /// The slots whose values an attribute sets.
    pub(crate) fixed_slots: Vec<usize>,
    pub(crate) has_compare_hook: bool,
    pub(crate) has_plugin_golden: bool,
    #[serde(skip)]
    pub(crate) tolerances: Vec<PluginTolerance>,
}

/// A leg that ran to its end.
pub(crate) struct Ran {
    pub(crate) outputs: Vec<Array>,
    pub(crate) timing: Timing,
    pub(crate) repeats_agree: bool,
}

pub(crate) struct Steps<'a> {
    pub(crate) runner: &'a Runner,
    pub(crate) job: &'a Job,
    pub(crate) device: u16,
    process: &'a mut Option<Process>,
    since: Instant,
}

impl<'a> Steps<'a> {
    pub(crate) fn new(
        runner: &'a Runner,
        job: &'a Job,
        device: u16,
        process: &'a mut Option<Process>,
    ) -> Self {
        Self {
            runner,
            job,
            device,
            process,
            since: Instant::now(),
        }
    }

    pub(crate) fn ask(
        &mut self,
        request: Value,
        blobs: Option<&[&[u8]]>,
        reason: &str,
    ) -> Result<Reply, Failure> {
        let limit = self.runner.switches.machine.timeout;
        let patience = Patience {
            since: self.since,
            limit,
            stop: &self.runner.stop,
        };
        let process = self
            .process
            .as_mut()
            .ok_or_else(|| Failure::new("NOT_RUN", "no worker started"))?;
        process.ask(request, blobs, reason, patience)
    }

    pub(crate) fn has_worker(&self) -> bool {
        self.process.as_ref().is_some_and(Process::is_alive)
    }

    pub(crate) fn seed(&self) -> u32 {
        case_seed(self.job.seed, &self.job.row.name)
    }

    /// Comes first. It starts a worker if there is none, and the clock, and settles sizes of -1.
    pub(crate) fn bind(&mut self, case: &mut Case) -> Result<Bound, Failure> {
        if !self.has_worker() {
            *self.process = Some(self.runner.worker(self.device)?);
        }
        self.since = Instant::now();
        let row = wire::row(&self.job.row.api, case, self.seed());
        let reply = self.ask(json!({ "op": "bind", "row": row }), None, "API_PARSE_FAIL")?;
        let shapes: Option<Vec<Vec<u64>>> = reply.field("shapes")?;
        for (tensor, shape) in tensors_mut(case).zip(shapes.unwrap_or_default()) {
            if !tensor.open_dimensions.is_empty() {
                tensor.reshape(shape);
            }
        }
        if case.bytes() > MAX_CASE_BYTES {
            let message = format_args!(
                "expected at most {MAX_CASE_BYTES} bytes from the shapes hook, found {}",
                case.bytes()
            );
            return Err(Failure::new(Reason::TooLarge, message));
        }
        let tolerances = reply.field("tolerances")?;
        let bound = serde_json::from_value(reply.head)
            .map_err(|cause| Failure::new("API_PARSE_FAIL", cause))?;
        Ok(Bound {
            tolerances,
            ..bound
        })
    }

    /// Draws inputs, and lets attributes and plugins change them. They are left loaded.
    pub(crate) fn draw(&mut self, case: Case) -> Result<Sample, Failure> {
        let distribution = match self.runner.switches.checking.input_distribution {
            InputDistribution::Normal => Distribution::Normal,
            _ => Distribution::Uniform,
        };
        let storages = Generator::new(self.seed(), distribution).inputs(&case);
        let mut sample = Sample { case, storages };
        let reply = self.send_inputs(&sample, true)?;
        if let Some(shapes) = reply.field::<Option<Vec<Vec<u64>>>>("shapes")? {
            for ((tensor, storage), shape, new) in
                itertools::izip!(sample.tensors_mut(), shapes, reply.arrays()?)
            {
                if shape != tensor.shape || new.dtype != tensor.dtype {
                    *tensor = TensorSpec::new(new.dtype, shape);
                }
                *storage = new.bytes;
            }
        }
        Ok(sample)
    }

    /// Loads inputs just as they are.
    pub(crate) fn load(&mut self, sample: &Sample) -> Result<(), Failure> {
        self.send_inputs(sample, false).map(drop)
    }

    fn send_inputs(&mut self, sample: &Sample, settle: bool) -> Result<Reply, Failure> {
        let layouts = sample.case.tensors().map(wire::layout).collect_vec();
        let blobs = sample.storages.iter().map(Vec::as_slice).collect_vec();
        let request = json!({ "op": "load", "layouts": layouts, "settle": settle });
        self.ask(request, Some(&blobs), "INPUT_FAILURE")
    }

    pub(crate) fn leg(&mut self, settings: &LegSettings) -> Result<Ran, Failure> {
        let timing = &self.runner.switches.timing;
        let must_agree = timing.deterministic_level > 0;
        let timing = json!({
            // One call cannot disagree with itself.
            "repeats": timing.repeats.max(if must_agree { 2 } else { 1 }),
            "warmup": timing.warmup && timing.profile,
            "profile": timing.profile,
            "must_agree": must_agree,
        });
        let reason = if settings.compile.is_some() {
            "GRAPH_EXEC_FAILURE"
        } else {
            "EXEC_FAILURE"
        };
        let reply = self.ask(
            json!({ "op": "leg", "settings": settings, "timing": timing }),
            None,
            reason,
        )?;
        Ok(Ran {
            timing: reply.field("timing")?,
            repeats_agree: reply.field("agrees")?,
            outputs: reply.arrays()?,
        })
    }

    /// Gives the loaded inputs to what the last leg compiled.
    pub(crate) fn again(&mut self) -> Result<Vec<Array>, Failure> {
        self.ask(json!({ "op": "again" }), None, "GRAPH_EXEC_FAILURE")?
            .arrays()
    }
}
