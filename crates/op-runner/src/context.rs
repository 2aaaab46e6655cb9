//! A job in the hands of a worker, and its first steps: binding the case and drawing its inputs.

use op_cases::{Case, Generator, MAX_CASE_BYTES, Reason, case_seed};

use crate::replay::store::Store;
use crate::{Binding, Deadline, Failure, Job, Sample, Settings, SystemUnderTest, Worker, draws};

/// A job with the worker that runs it.
pub(crate) struct JobContext<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) system: &'a dyn SystemUnderTest,
    pub(crate) store: &'a Store,
    pub(crate) job: &'a Job,
    pub(crate) device_id: u16,
    pub(crate) worker: &'a mut dyn Worker,
}

impl JobContext<'_> {
    pub(crate) fn seed(&self) -> u32 {
        case_seed(self.job.seed, &self.job.row.name)
    }

    /// Hands `case` to the worker, starts its clock, adds the slots that its modules need, and
    /// settles its sizes of -1.
    pub(crate) fn bind(&mut self, case: &mut Case) -> Result<Binding, Failure> {
        self.worker.start()?;
        let deadline = Deadline::new(self.settings.timeout, &self.settings.stop);
        let (api, seed) = (&self.job.row.api, self.seed());
        let mut binding = self.worker.bind(api, case, seed, deadline.clone())?;
        if case.set_parameters(&binding.parameters) {
            binding = self.worker.bind(api, case, seed, deadline)?;
        }
        let parameters = case.slots.len() - case.parameter_slots..case.slots.len();
        binding.fixed_slots.extend(parameters);
        for (tensor, shape) in case.tensors_mut().zip(binding.shapes.iter().flatten()) {
            if tensor.is_open() {
                tensor.reshape(shape.clone());
            }
        }
        let bytes = case.bytes();
        if bytes > MAX_CASE_BYTES {
            let message = format!(
                "expected at most {MAX_CASE_BYTES} bytes with those of modules and hooks, found {bytes}"
            );
            return Err(Failure::new(Reason::TooLarge, message));
        }
        Ok(binding)
    }

    /// Draws the case's first inputs, and leaves them loaded. Saved goldens are for an upstream
    /// gradient of ones, as `ttk`'s are.
    pub(crate) fn draw_first(&mut self, case: Case) -> Result<Sample, Failure> {
        let upstream = self.store.destination().is_none().then(|| self.seed());
        let storages = Generator::new(self.seed(), self.settings.distribution).inputs(&case);
        self.load_drawn(Sample {
            case,
            storages,
            upstream,
        })
    }

    /// The same for other values. In every other `round`, from the first, some of them are small.
    pub(crate) fn draw_again(&mut self, case: Case, round: u32) -> Result<Sample, Failure> {
        let seed = (!self.seed()).wrapping_add(round);
        let mut storages = Generator::new(seed, self.settings.distribution).inputs(&case);
        if round.is_multiple_of(2) {
            for ((tensor, storage), index) in case.tensors().zip(&mut storages).zip(1..) {
                draws::add_small_values(tensor, storage, seed.wrapping_mul(index));
            }
        }
        self.load_drawn(Sample {
            case,
            storages,
            upstream: Some(seed),
        })
    }

    fn load_drawn(&mut self, mut sample: Sample) -> Result<Sample, Failure> {
        self.worker.load_drawn(&mut sample)?;
        Ok(sample)
    }
}
