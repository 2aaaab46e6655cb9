//! The Python under test: starting a process in it, and finding its devices.

use std::time::Duration;
use std::{env, fs, io};

use e2e_switches::{Framework, Leg, LegSettings};
use whole_file::ScratchFolder;

use super::process::Process;
use super::protocol::{Reply, Request};
use super::runtime::Target;
use crate::{Deadline, Environment, Error, Failure, Settings, Task};

macro_rules! modules {
    ($($name:literal)+) => {
        &[$((concat!($name, ".py"), include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/op_worker/", $name, ".py")))),+]
    };
}

pub(super) use modules;

const MODULES: &[(&str, &str)] = modules!(
    "model/__init__" "model/expectation" "model/leaves" "model/legs" "model/loading" "model/pieces"
    "model/on_runtime" "model/places" "model/script" "model/session" "model/subject" "model/tracing"
    "__init__" "__main__" "ascend" "binding" "case" "limits" "operators" "outputs" "plugins"
    "program" "service" "tensors" "timing" "wire"
    "choices" "compiling" "contract" "margins" "randomness" "reference" "rounding" "widening"
    "chain" "domain" "modules"
    "elements" "rows" "tensorflow/__init__" "tensorflow/arrays" "tensorflow/case" "tensorflow/elements"
    "tensorflow/legs" "tensorflow/margins" "tensorflow/operators" "tensorflow/program"
    "tensorflow/service"
    "runtimes/__init__" "runtimes/exporting" "runtimes/finding" "runtimes/interface"
    "runtimes/on_iree" "runtimes/on_onnxruntime" "runtimes/witnesses"
);
/// Importing PyTorch is no part of a case's time, so it has a limit of its own.
const START_LIMIT: Duration = Duration::from_secs(600);
const NO_ASCEND: &str = "expected an Ascend device for --backend npu, which is the default, found \
    none; --backend cpu tests the CPU, and --torch-device another device";

#[derive(Debug)]
pub(super) struct Installation {
    pub(super) settings: Settings,
    pub(super) framework: Framework,
    pub(super) environment: Environment,
    /// What the runtime leg runs on, if it is on.
    pub(super) runtime: Option<Target>,
    /// The folder that holds the worker's source.
    scratch: ScratchFolder,
}

impl Installation {
    pub(super) fn new(settings: &Settings, framework: Framework) -> Result<Self, Error> {
        let (package, name) = match framework {
            Framework::TensorFlow => ("tensorflow", "TensorFlow"),
            _ => ("torch", "PyTorch"),
        };
        let mut environment = Environment::new(package, "");
        environment.name = name.to_owned();
        Ok(Self {
            framework,
            settings: settings.clone(),
            environment,
            runtime: None,
            scratch: unpack_worker().map_err(|cause| Error::unwritten(&env::temp_dir(), cause))?,
        })
    }

    pub(super) fn leg_settings(&self, leg: Leg) -> Option<LegSettings> {
        let mut all = self.settings.execution.leg_settings().into_iter();
        all.find(|settings| settings.leg == leg)
    }

    /// Starts a process and loads the plugins, which may register a device.
    pub(super) fn spawn(&self) -> Result<Process, Failure> {
        let service = match self.framework {
            Framework::TensorFlow => "op_worker.tensorflow.service",
            _ => "op_worker.service",
        };
        let spawned = Process::spawn(&self.settings.python, self.scratch.path(), service);
        let mut process = spawned.map_err(|cause| Failure::new(Failure::CRASH, cause))?;
        let paths = &self.settings.plugins;
        self.ask(&mut process, &Request::LoadPlugins { paths })?;
        Ok(process)
    }

    /// Gives `process` its device, and says whether its plugins have any hook.
    pub(super) fn assign(&self, process: &mut Process, index: u16) -> Result<bool, Failure> {
        let request = Request::Start {
            device: &self.environment.device,
            index,
            deterministic_level: self.settings.deterministic_level,
            core_limit: self.settings.execution.core_limit,
            compile_backend: self.settings.execution.compile_backend.as_deref(),
            runtime: self.runtime.as_ref(),
        };
        self.ask(process, &request)?.field("has_hooks")
    }

    /// Fills in the environment, and gives the process that was asked.
    pub(super) fn find_devices(&mut self) -> Result<Process, Error> {
        let mut process = self.spawn().map_err(|failure| {
            let (python, message) = (self.settings.python.display(), failure.message);
            let expected = match self.framework {
                Framework::TensorFlow => "expected a Python with TensorFlow (see --python; `pip install tensorflow-cpu` will do)",
                _ => "expected a Python with PyTorch (see --python)",
            };
            match failure.reason.as_str() {
                Failure::CRASH => Error::NotInstalled(format!("{expected}, found {python}: {message}")),
                _ => Error::Refused(format!("--plugin: {message}")),
            }
        })?;
        let count = self.count_devices(&mut process)?;
        let devices = &self.settings.devices;
        let ids = (0..devices.count.unwrap_or(count)).filter(|id| !devices.blacklist.contains(id));
        let (device, ids) = (&self.environment.device, Vec::from_iter(ids));
        if ids.last().is_none_or(|&last| last >= count) {
            return Err(Error::Refused(format!(
                "--dev, --devices: expected some of the {count} {device} devices, found the ids {ids:?}"
            )));
        }
        self.environment.device_ids = ids;
        Ok(process)
    }

    /// Settles the type of device, and counts those of it.
    fn count_devices(&mut self, process: &mut Process) -> Result<u16, Error> {
        let named = self.settings.device.clone();
        let backend = self.settings.execution.backend.to_string();
        for device in [named.as_deref().unwrap_or(&backend), "cpu"] {
            let refused = |found: &str| {
                Error::Refused(format!(
                    "--torch-device: expected a type of device that is here, found `{device}`: {found}"
                ))
            };
            let count = self.probe(process, device);
            match count.map_err(|failure| refused(&failure.message))? {
                0 if named.is_some() => return Err(refused("there is none")),
                // These run no leg.
                0 if matches!(self.settings.task, Task::Validate | Task::Save) => {}
                0 => return Err(Error::Refused(NO_ASCEND.to_owned())),
                count => return Ok(count.try_into().unwrap_or(u16::MAX)),
            }
        }
        Ok(0)
    }

    fn probe(&mut self, process: &mut Process, device: &str) -> Result<u64, Failure> {
        let reply = self.ask(process, &Request::Probe { device })?;
        self.environment.device = device.to_owned();
        self.environment.version = reply.field("version")?;
        self.environment.soc = reply.field("soc")?;
        reply.field("count")
    }

    pub(super) fn ask(&self, process: &mut Process, request: &Request) -> Result<Reply, Failure> {
        process.ask(request, &Deadline::new(START_LIMIT, &self.settings.stop))
    }
}

fn unpack_worker() -> io::Result<ScratchFolder> {
    let folder = whole_file::scratch_folder()?;
    let package = folder.path().join("op_worker");
    for (name, source) in MODULES {
        let path = package.join(name);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, source)?;
    }
    Ok(folder)
}
