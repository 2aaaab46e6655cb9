//! The steps of a case as requests to a Python process.

use std::path::Path;

use e2e_switches::{Framework, Leg};
use op_cases::{Call, Case, Reason, TensorSpec};
use tensor_compare::Method;

use super::installation::Installation;
use super::process::Process;
use super::protocol::{Repeats, Reply, Request, Tensors};
use crate::{
    Array, Binding, Deadline, Effects, Failure, LegRun, Reference, Sample, Witness, Worker,
};

pub(super) struct PyTorchWorker<'a> {
    pub(super) installation: &'a Installation,
    pub(super) device_id: u16,
    /// There is none before the first case, or after a crash or a hang.
    pub(super) process: Option<Process>,
    /// There is none before the first case.
    pub(super) deadline: Option<Deadline>,
}

impl PyTorchWorker<'_> {
    fn ask(&mut self, request: Request) -> Result<Reply, Failure> {
        let (Some(process), Some(deadline)) = (&mut self.process, &self.deadline) else {
            let message = "the worker ended in an earlier leg";
            return Err(Failure::new("NOT_RUN", message));
        };
        let reply = process.ask(&request, deadline);
        self.process.take_if(|process| process.is_lost());
        reply
    }
}

impl Worker for PyTorchWorker<'_> {
    fn start(&mut self) -> Result<(), Failure> {
        if self.process.is_none() {
            let mut process = self.installation.spawn()?;
            self.installation.assign(&mut process, self.device_id)?;
            self.process = Some(process);
        }
        Ok(())
    }

    fn is_alive(&self) -> bool {
        self.process.is_some()
    }

    fn bind(
        &mut self,
        api: &str,
        row: &Case,
        seed: u32,
        deadline: Deadline,
    ) -> Result<Binding, Failure> {
        self.deadline = Some(deadline);
        // Only validation takes a table that mixes frameworks.
        let is_for_tensorflow = matches!(&row.call, Call::Operator(api) if api.starts_with("tf."));
        if is_for_tensorflow != (self.installation.framework == Framework::TensorFlow) {
            let name = &self.installation.environment.name;
            let message = format!("expected an operator of {name}, found `{api}`; see --framework");
            return Err(Failure::new(Reason::Unsupported, message));
        }
        let reply = self.ask(Request::Bind { api, seed, row })?;
        Ok(Binding {
            source: reply.field("source")?,
            reference_source: reply.field("reference_source")?,
            fixed_slots: reply.field("fixed_slots")?,
            parameters: reply.parameters()?,
            shapes: reply.field("shapes")?,
            tolerances: reply.field("tolerances")?,
            has_compare_hook: reply.field("has_compare_hook")?,
            has_plugin_golden: reply.field("has_plugin_golden")?,
            is_eager_reference: reply.field("is_eager_reference")?,
            is_own_golden: reply.field("is_own_golden")?,
        })
    }

    fn load(&mut self, inputs: &Sample) -> Result<(), Failure> {
        self.ask(Request::load(inputs, false)).map(drop)
    }

    fn load_drawn(&mut self, inputs: &mut Sample) -> Result<(), Failure> {
        let reply = self.ask(Request::load(inputs, true))?;
        let Some(shapes) = reply.field::<Option<Vec<Vec<u64>>>>("shapes")? else {
            return Ok(());
        };
        let changes = shapes.into_iter().zip(reply.arrays()?);
        for ((tensor, storage), (shape, new)) in inputs.tensors_mut().zip(changes) {
            if shape != tensor.shape || new.dtype != tensor.dtype {
                *tensor = TensorSpec::new(new.dtype, shape);
            }
            *storage = new.bytes;
        }
        Ok(())
    }

    fn reference(&mut self) -> Result<Reference, Failure> {
        let method = self.installation.settings.method;
        let to_float64 = method.is_none_or(|it| it == Method::Scaled);
        let reply = self.ask(Request::Golden { to_float64 })?;
        let (written, is_random) = (reply.field("written")?, reply.field("is_random")?);
        let (count, promotion_failure) = (reply.field("count")?, reply.field("unpromoted")?);
        let is_undefined = reply.field("is_undefined")?;
        let writable = reply.field("writable")?;
        let mut outputs = reply.arrays()?;
        let promoted = outputs.split_off(count);
        Ok(Reference {
            outputs,
            promoted,
            promotion_failure,
            written,
            writable,
            is_random,
            is_undefined,
        })
    }

    fn margins(&mut self, is_itself: bool) -> Result<Vec<Array>, Failure> {
        self.ask(Request::Margins { is_itself })?.arrays()
    }

    fn is_in_domain(&mut self) -> Result<bool, Failure> {
        self.ask(Request::Domain)?.field("is_inside")
    }

    fn effects(&mut self) -> Result<Effects, Failure> {
        let reply = self.ask(Request::Effects)?;
        Ok(Effects {
            breach: reply.field("breach")?,
            written: reply.arrays()?,
        })
    }

    fn has_right_distribution(&mut self) -> Result<bool, Failure> {
        let reply = self.ask(Request::Distribution)?;
        match reply.field::<Option<String>>("failure")? {
            Some(cause) => Err(Failure::new("DISTRIBUTION_MISMATCH", cause)),
            None => Ok(!reply.field::<bool>("same_numbers")?),
        }
    }

    fn run_leg(&mut self, leg: Leg) -> Result<LegRun, Failure> {
        let off = || Failure::new(Reason::Unsupported, "PyTorch was started without this leg");
        let settings = self.installation.leg_settings(leg).ok_or_else(off)?;
        let timing = Repeats::new(&self.installation.settings);
        let reply = self.ask(Request::Leg { settings, timing })?;
        Ok(LegRun {
            timing: reply.field("timing")?,
            deterministic: timing.must_agree.then_some(reply.field("agrees")?),
            untested: reply.field("untested")?,
            outputs: reply.arrays()?,
        })
    }

    fn call_again(&mut self) -> Result<Vec<Array>, Failure> {
        self.ask(Request::Again)?.arrays()
    }

    fn witness(&mut self, index: usize) -> Result<Option<Witness>, Failure> {
        let reply = self.ask(Request::Witness { index })?;
        let Some(name) = reply.field("name")? else {
            return Ok(None);
        };
        let (is_seconded, has_run) = (reply.field("is_seconded")?, reply.field::<bool>("has_run")?);
        Ok(Some(Witness {
            name,
            outputs: has_run.then_some(reply.arrays()?),
            is_seconded,
        }))
    }

    fn compare(&mut self, goldens: &[Array]) -> Result<(), Failure> {
        let reply = self.ask(Request::Compare(Tensors::new(goldens)))?;
        let cause: Option<String> = reply.field("failure")?;
        cause.map_or(Ok(()), |cause| Err(Failure::new(Failure::MISMATCH, cause)))
    }

    fn write_pt(&mut self, path: &Path, array: &Array) -> Result<(), Failure> {
        let path = &path.to_string_lossy();
        let tensors = Tensors::new(std::slice::from_ref(array));
        self.ask(Request::WritePt { path, tensors }).map(drop)
    }

    fn read_pt(&mut self, path: &Path) -> Result<Array, Failure> {
        let path = &path.to_string_lossy();
        Ok(self.ask(Request::ReadPt { path })?.arrays()?.remove(0))
    }
}
