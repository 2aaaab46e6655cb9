//! PyTorch or TensorFlow as the system under test, in Python processes whose source is embedded.

mod installation;
pub(crate) mod model;
mod process;
mod protocol;
mod reproducer;
mod runtime;
mod worker;

use std::sync::{Mutex, PoisonError};

use e2e_switches::{Backend, DumpFormat, Framework, Leg};
use op_cases::Row;
use plain_text::printable;

use self::installation::Installation;
use self::process::Process;
use self::worker::PyTorchWorker;
use crate::environment::NO_HOOKS;
use crate::error::refuse_unmet;
use crate::{Counterexample, Environment, Error, Settings, SystemUnderTest, Task, Worker};

/// The PyTorch of a Python. Each worker is a process, so a crash or a hang fails only one case.
#[derive(Debug)]
pub struct PyTorch {
    /// The process that found the devices, which goes on to run cases on the first.
    first: Mutex<Option<Process>>,
    installation: Installation,
}

/// Starts [`Settings::framework`] as [`PyTorch::start`] starts PyTorch, which is the default.
/// TensorFlow has the same processes and protocol, and a worker of its own.
///
/// # Errors
/// If the framework is not there, a plugin fails, or a setting needs what is not there.
pub fn start_framework(settings: &Settings) -> Result<impl SystemUnderTest + use<>, Error> {
    let framework = settings.framework.unwrap_or(Framework::PyTorch);
    if framework == Framework::TensorFlow {
        let (execution, rows) = (&settings.execution, "PyTorch rows");
        let is_other = execution
            .compile_backend
            .as_ref()
            .is_some_and(|it| it != "xla");
        let dumps = settings.dump_on_fail || !settings.dump.is_empty();
        refuse_unmet([
            (execution.runtime.is_some(), "--runtime", rows),
            (is_other, "a --compile-backend other than xla", rows),
            (
                dumps && settings.dump_format == DumpFormat::Pt,
                "--dump-format pt",
                rows,
            ),
        ])?;
    }
    PyTorch::start_as(settings, framework)
}

impl PyTorch {
    /// Starts [`Settings::python`], and finds the devices.
    ///
    /// # Errors
    /// If there is no PyTorch, a plugin fails, or a setting needs a device that is not there.
    pub fn start(settings: &Settings) -> Result<Self, Error> {
        Self::start_as(settings, Framework::PyTorch)
    }

    fn start_as(settings: &Settings, framework: Framework) -> Result<Self, Error> {
        let started = Self::set_up(Installation::new(settings, framework)?);
        match settings.is_stopped() {
            true => Err(Error::Interrupted),
            false => started,
        }
    }

    fn set_up(mut installation: Installation) -> Result<Self, Error> {
        let mut process = installation.find_devices()?;
        let is_ascend = installation.environment.device == "npu"
            && installation.framework == Framework::PyTorch;
        let settings = &mut installation.settings;
        settings.execution.backend = match is_ascend {
            true => Backend::Npu,
            false => Backend::Cpu,
        };
        if !is_ascend && settings.task != Task::Validate {
            refuse_ascend_options(settings)?;
        }
        let runs_legs = !matches!(settings.task, Task::Validate | Task::Save);
        if let Some(runtime) = settings.execution.runtime.filter(|_| runs_legs) {
            installation.find_runtime(&mut process, runtime)?;
        }
        let assigned = installation.assign(&mut process, installation.environment.device_ids[0]);
        let has_hooks = assigned.map_err(|failure| Error::Refused(failure.message))?;
        if !has_hooks && !installation.settings.plugins.is_empty() {
            installation.environment.warnings.push(NO_HOOKS.into());
        }
        let first = Mutex::new(Some(process));
        Ok(Self {
            first,
            installation,
        })
    }
}

impl SystemUnderTest for PyTorch {
    fn environment(&self) -> &Environment {
        &self.installation.environment
    }

    fn worker(&self, device_id: u16) -> Box<dyn Worker + '_> {
        let mut first = self.first.lock().unwrap_or_else(PoisonError::into_inner);
        Box::new(PyTorchWorker {
            installation: &self.installation,
            device_id,
            process: first.take_if(|_| device_id == self.environment().device_ids[0]),
            deadline: None,
        })
    }

    fn check_row(&self, row: &Row) -> Result<(), Error> {
        let onnx = "ONNX itself; op-test runs PyTorch and TensorFlow, so leave such rows out";
        let remote = "remote XPU endpoints, which op-test does not reach";
        let batches = "level 3's checks across cases, which op-test does not make";
        let checks_batches = self.installation.settings.deterministic_level == 3;
        let column = |counts: bool, name, needs| (counts && row.cell(name).is_some(), name, needs);
        refuse_unmet([
            (row.foreign_framework() == Some("onnx"), &*row.api, onnx),
            column(true, "manual_xpu_binaries", remote),
            column(checks_batches, "batch_axis", batches),
            column(checks_batches, "batch_slice_info", batches),
            column(checks_batches, "batch_seed", batches),
        ])
        .map_err(|refusal| Error::Refused(format!("{}: {refusal}", printable(&row.place))))
    }

    fn reproducer(&self, counterexample: &Counterexample) -> Option<String> {
        match self.installation.framework {
            Framework::TensorFlow => {
                reproducer::tensorflow::script(&self.installation, counterexample)
            }
            _ => reproducer::script(&self.installation, counterexample),
        }
    }
}

fn refuse_ascend_options(Settings { execution, .. }: &Settings) -> Result<(), Error> {
    let needs = "an Ascend device and torch_npu";
    let builds_kernels = !execution.reuse_binaries && !execution.super_kernel;
    refuse_unmet([
        (execution.legs.contains(&Leg::Aclgraph), "--aclgraph", needs),
        (execution.super_kernel, "--super-kernel", needs),
        (execution.core_limit.is_some(), "--core-limit", needs),
        (builds_kernels, "--binary=false", needs),
    ])
}
