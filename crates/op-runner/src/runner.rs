//! Setting a run up.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use e2e_switches::{Backend, DumpFormat, DumpItem, LegSettings, Switches, Typed};
use op_cases::Row;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::process::{Patience, Process, unpack_worker};
use crate::replay::Store;
use crate::wire::Reply;
use crate::{Error, Failure, refusals};

/// Importing PyTorch is no part of a case's time.
const START_LIMIT: Duration = Duration::from_secs(600);
const NO_HOOKS: &str =
    "--plugin: found none of GOLDEN, INPUTS, SHAPES, TOLERANCE and COMPARE, so no hook is used";

/// What is done with each case.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Task {
    /// What the switches say: it is run, validated, or saved for replay.
    Test,
    /// It is run, and if it fails, it is cut down to a script in this folder.
    Shrink(PathBuf),
}

/// A row to run, and the `--seed` of its inputs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Job {
    /// The row.
    pub row: Row,
    /// The seed.
    pub seed: i128,
}

impl Job {
    /// The job of running `row` on inputs drawn from `seed`.
    pub fn new(row: Row, seed: i128) -> Self {
        Self { row, seed }
    }
}

/// A run that is ready: PyTorch is there, and so is all that the switches need.
#[derive(Debug)]
pub struct Runner {
    pub(crate) switches: Switches,
    pub(crate) legs: Vec<LegSettings>,
    pub(crate) device: String,
    pub(crate) device_ids: Vec<u16>,
    pub(crate) store: Store,
    pub(crate) dump_folder: PathBuf,
    pub(crate) stop: Arc<AtomicBool>,
    /// The worker that found the devices, which goes on to run cases on the first.
    pub(crate) first: std::sync::Mutex<Option<Process>>,
    python: PathBuf,
    package: TempDir,
    probe: Value,
    warnings: Vec<String>,
}

impl Runner {
    /// Refuses the options that no machine lets op-test honour.
    ///
    /// # Errors
    /// With a line that names each.
    pub fn check_options(typed: &Typed, switches: &Switches) -> Result<(), Error> {
        refusals::of_options(typed, switches)
    }

    /// Starts a worker in `python` and finds the devices. Setting `stop` ends the run. Dumps go to
    /// the folder in `NPU_DUMP_PATH`, or else to `dump`.
    ///
    /// # Errors
    /// If there is no PyTorch, a plugin fails, or a switch needs a device that is not there.
    pub fn start(switches: &Switches, python: &Path, stop: Arc<AtomicBool>) -> Result<Self, Error> {
        let mut runner = Self {
            switches: switches.clone(),
            legs: Vec::new(),
            device: "cpu".to_owned(),
            device_ids: Vec::new(),
            store: Store::open(&switches.data)?,
            dump_folder: std::env::var_os("NPU_DUMP_PATH")
                .unwrap_or("dump".into())
                .into(),
            stop,
            first: None.into(),
            python: python.to_owned(),
            package: unpack_worker()
                .map_err(|cause| Error::unwritten(&std::env::temp_dir(), cause))?,
            probe: Value::Null,
            warnings: Vec::new(),
        };
        let started = runner.set_up();
        if runner.stop.load(Ordering::Relaxed) {
            return Err(Error::Interrupted);
        }
        started.map(|()| runner)
    }

    /// The version of PyTorch.
    pub fn torch_version(&self) -> &str {
        self.probe["version"].as_str().unwrap_or_default()
    }

    /// The type of device that the legs run on.
    pub fn device(&self) -> &str {
        &self.device
    }

    /// The SoC, if the device is an Ascend.
    pub fn soc(&self) -> Option<&str> {
        self.probe["soc"].as_str()
    }

    /// What did not go as the switches asked.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Refuses the rows that need something absent. To validate them, nothing need be there.
    ///
    /// # Errors
    /// For the first such row.
    pub fn check_jobs(&self, jobs: &[Job]) -> Result<(), Error> {
        jobs.iter()
            .try_for_each(|job| refusals::of_row(&job.row, &self.switches))
    }

    /// Sees that the folders for dumps, saved cases and reproducers can be written, if they will be.
    ///
    /// # Errors
    /// For the first that cannot.
    pub fn check_folders(&self, task: &Task) -> Result<(), Error> {
        let data = &self.switches.data;
        let is_saved = |item: &DumpItem| self.store.is_filled() && *item != DumpItem::Output;
        let dumps = data.dump_on_fail || !data.dump.iter().all(is_saved);
        let mut folders = Vec::new();
        if dumps && data.dump_format != DumpFormat::Print {
            folders.push(&self.dump_folder);
        }
        if self.store.is_filled() {
            folders.extend(self.store.folders());
        }
        if let Task::Shrink(folder) = task {
            folders.push(folder);
        }
        folders.into_iter().try_for_each(|folder| {
            whole_file::check_folder(folder).map_err(|cause| Error::unwritten(folder, cause))
        })
    }

    fn set_up(&mut self) -> Result<(), Error> {
        let mut process = self
            .spawn()
            .map_err(|failure| match failure.reason.as_str() {
                "PROFILE_CRASH" => {
                    Error::NoPyTorch(format!("{}: {}", self.python.display(), failure.message))
                }
                _ => Error::Refused(format!("--plugin: {}", failure.message)),
            })?;
        let count = self.find_devices(&mut process)?;
        let devices = &self.switches.machine.devices;
        let asked = devices.count.unwrap_or(count);
        self.device_ids = (0..asked)
            .filter(|id| !devices.blacklist.contains(id))
            .collect();
        if self.device_ids.last().is_none_or(|&last| last >= count) {
            let (device, ids) = (&self.device, &self.device_ids);
            return Err(Error::Refused(format!(
                "--dev, --devices: expected some of the {count} {device} devices, found the ids {ids:?}"
            )));
        }
        let mut execution = self.switches.execution.clone();
        execution.backend = if self.device == "npu" {
            Backend::Npu
        } else {
            Backend::Cpu
        };
        if self.device != "npu" && !self.switches.checking.validate_only {
            refusals::without_ascend(&self.switches)?;
        }
        self.legs = execution.leg_settings();
        let assigned = self.assign(&mut process, self.device_ids[0]);
        let reply = assigned.map_err(|failure| Error::Refused(failure.message))?;
        if !self.switches.checking.plugins.is_empty() && reply.head["has_hooks"] == false {
            self.warnings.push(NO_HOOKS.to_owned());
        }
        self.first = Some(process).into();
        Ok(())
    }

    /// Settles the type of device, and counts those of it.
    fn find_devices(&mut self, process: &mut Process) -> Result<u16, Error> {
        let named = self.switches.extras.torch_device.clone();
        let backend = self.switches.execution.backend.to_string();
        for device in [named.clone().unwrap_or(backend), "cpu".to_owned()] {
            let refused = |found: &str| {
                Error::Refused(format!(
                    "--torch-device: expected a type of device that is here, found `{device}`: {found}"
                ))
            };
            let reply = self.ask(process, json!({ "op": "probe", "device": device }));
            self.probe = reply.map_err(|failure| refused(&failure.message))?.head;
            match self.probe["count"].as_u64().unwrap_or_default() {
                0 if named.is_some() => return Err(refused("there is none")),
                0 if self.switches.checking.validate_only => {}
                0 => self.warnings.push("no Ascend device was found, so the CPU is used; --backend cpu avoids this warning".into()),
                count => {
                    self.device = device;
                    return Ok(count.try_into().unwrap_or(u16::MAX));
                }
            }
        }
        Ok(0)
    }

    /// A new worker, on the device `id`.
    pub(crate) fn worker(&self, id: u16) -> Result<Process, Failure> {
        let mut process = self.spawn()?;
        self.assign(&mut process, id)?;
        Ok(process)
    }

    fn spawn(&self) -> Result<Process, Failure> {
        let spawned = Process::spawn(&self.python, self.package.path());
        let mut process = spawned.map_err(|cause| Failure::new("PROFILE_CRASH", cause))?;
        let paths = &self.switches.checking.plugins;
        self.ask(
            &mut process,
            json!({ "op": "load_plugins", "paths": paths }),
        )?;
        Ok(process)
    }

    fn assign(&self, process: &mut Process, id: u16) -> Result<Reply, Failure> {
        let request = json!({
            "op": "start",
            "device": self.device,
            "index": id,
            "deterministic_level": self.switches.timing.deterministic_level,
            "core_limit": self.switches.execution.core_limit,
            "compile_backend": self.switches.execution.compile_backend,
        });
        self.ask(process, request)
    }

    fn ask(&self, process: &mut Process, request: Value) -> Result<Reply, Failure> {
        let patience = Patience {
            since: Instant::now(),
            limit: START_LIMIT,
            stop: &self.stop,
        };
        process.ask(request, None, "UNSUPPORTED", patience)
    }
}
