//! Running Vela.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use npu_config::{ConfigFile, Setup};
use plain_text::printable;
use whole_file::scratch_folder;

use crate::output::VelaOutput;
use crate::{Compiled, Error};

/// The name of the custom operator that Vela leaves in a model, as a flatbuffer's string.
const NPU_OPERATOR: &[u8] = b"\x07\0\0\0ethos-u\0";

/// An installed Vela.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Vela {
    program: PathBuf,
    version: String,
    time_limit: Option<Duration>,
}

/// A model, and the setup to compile it for.
#[derive(Clone, Copy, Debug)]
pub struct Job<'a> {
    name: &'a str,
    pub(crate) model: &'a [u8],
    pub(crate) setup: &'a Setup,
    /// The files that Vela reads, or `None` if it is given the setup's own sections.
    pub(crate) files: Option<&'a [ConfigFile]>,
}

impl<'a> Job<'a> {
    /// `name` is the model's file name without its extension, and `files` are those that `setup`
    /// was made from. Vela reads them again, by their paths.
    pub fn new(name: &'a str, model: &'a [u8], setup: &'a Setup, files: &'a [ConfigFile]) -> Self {
        Self {
            files: Some(files),
            ..Self::self_contained(name, model, setup)
        }
    }

    /// A job for a setup whose sections are in no file, such as a board's. Vela reads
    /// [`Setup::ini`] instead.
    pub fn self_contained(name: &'a str, model: &'a [u8], setup: &'a Setup) -> Self {
        Self {
            name,
            model,
            setup,
            files: None,
        }
    }

    /// The setup's arguments. Any file that they need is written into `folder`.
    fn settings(&self, folder: &Path) -> Result<Vec<OsString>, Error> {
        const CONFIG: &str = "--config=";
        let settings = self.setup.vela_arguments().map_err(Error::Config)?;
        let settings = settings.into_iter();
        if self.files.is_some() {
            return Ok(settings.map(OsString::from).collect());
        }
        let path = folder.join("setup.ini");
        fs::write(&path, self.setup.ini()).map_err(Error::io("write the setup"))?;
        let others = settings.filter(|it| !it.starts_with(CONFIG));
        let config = OsString::from_iter([CONFIG.as_ref(), path.as_os_str()]);
        Ok(others.map(OsString::from).chain([config]).collect())
    }

    /// The name, as a part of a file's name that leads to no other folder.
    pub(crate) fn stem(&self) -> String {
        match self.name.replace(std::path::is_separator, "_") {
            // Python sees no extension after nothing but dots.
            dots if dots.trim_matches('.').is_empty() => "model".into(),
            stem => stem,
        }
    }
}

impl Vela {
    /// Asks `program`, a path or a name on `PATH`, for its version.
    ///
    /// # Errors
    /// If it does not start or gives no version, or the temporary folder is full.
    pub fn find(program: impl Into<PathBuf>) -> Result<Self, Error> {
        Self::ask(program.into(), None)
    }

    /// As [`find`](Self::find), but each run may take only `time_limit`. Vela 5.2.0 never ends on
    /// some setups with an arena size of a few KiB.
    ///
    /// # Errors
    /// As for `find`, or if the program does not answer in time.
    pub fn find_within(program: impl Into<PathBuf>, time_limit: Duration) -> Result<Self, Error> {
        Self::ask(program.into(), Some(time_limit))
    }

    fn ask(program: PathBuf, time_limit: Option<Duration>) -> Result<Self, Error> {
        check_room().map_err(Error::io("write in the temporary folder"))?;
        let mut vela = Self {
            program,
            version: String::new(),
            time_limit,
        };
        let output = match vela.run(["--version".into()]) {
            Err(Error::TimedOut(limit)) => {
                let program = vela.name();
                return Err(Error::NoAnswer { program, limit });
            }
            output => output?,
        };
        let not_vela = |found| Error::NotVela {
            program: vela.name(),
            found,
        };
        vela.version = output.version().map_err(not_vela)?;
        Ok(vela)
    }

    /// The version that the program gave, such as `5.2.0`.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// Compiles `job`, and leaves no file behind.
    ///
    /// # Errors
    /// If Vela fails, runs out of time, or finds nothing in the model for the NPU.
    pub fn compile(&self, job: &Job) -> Result<Compiled, Error> {
        check(job.model)?;
        let folder = scratch_folder().map_err(Error::io("make a temporary folder"))?;
        let stem = job.stem();
        let path = |ending: &str| folder.path().join(format!("{stem}{ending}"));
        fs::write(path(".tflite"), job.model).map_err(Error::io("copy the model"))?;

        let settings = job.settings(folder.path())?;
        let arguments = [
            path(".tflite").into(),
            "--verbose-performance".into(),
            "--output-dir".into(),
            folder.path().into(),
        ];
        let output = self.run(arguments.into_iter().chain(settings))?;
        output.check()?;

        let read = |ending: &str| {
            fs::read(path(ending)).map_err(Error::io(format!("read Vela's {stem}{ending}")))
        };
        let summary = format!("_summary_{}.csv", job.setup.system_config().name);
        let compiled = Compiled::new([
            read("_vela.tflite")?,
            read(&summary)?,
            read("_per-layer.csv")?,
            output.stdout.clone().into(),
        ])?;
        if compiled.layers.iter().all(|layer| layer.on_cpu) {
            let reason = output.unsupported();
            return Err(Error::NothingOnNpu { reason });
        }
        Ok(compiled)
    }

    fn run(&self, arguments: impl IntoIterator<Item = OsString>) -> Result<VelaOutput, Error> {
        use timed_process::Error::{Io, NotStarted, TimedOut};

        let output =
            timed_process::run(Command::new(&self.program).args(arguments), self.time_limit);
        output.map(VelaOutput::from).map_err(|error| match error {
            NotStarted(reason) => Error::NotInstalled {
                program: self.name(),
                reason,
            },
            TimedOut(limit) => Error::TimedOut(limit),
            Io(reason) => Error::io("keep Vela's output in a temporary file")(reason),
        })
    }

    /// What messages call the program.
    fn name(&self) -> String {
        printable(self.program.display()).to_string()
    }
}

/// What Vela prints goes into a temporary file. On a full disk it would seem to print nothing.
fn check_room() -> io::Result<()> {
    fs::write(scratch_folder()?.path().join("probe"), "\n")
}

/// Vela crashes on other files, and passes its own output through as work for the CPU.
fn check(model: &[u8]) -> Result<(), Error> {
    if model.len() < 8 {
        Err(Error::Damaged)
    } else if &model[4..8] != b"TFL3" {
        Err(Error::NotTflite)
    } else if memchr::memmem::find(model, NPU_OPERATOR).is_some() {
        Err(Error::AlreadyCompiled)
    } else {
        Ok(())
    }
}
