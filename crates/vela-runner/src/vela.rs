//! Running Vela.

use std::ffi::OsString;
use std::panic::resume_unwind;
use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;
use std::{fs, io, thread};

use npu_config::{ConfigFile, ModelError, Options, Profile};
use plain_text::printable;
use sha2::{Digest, Sha256};
use whole_file::scratch_folder;

use crate::output::VelaOutput;
use crate::{Compiled, Error, Job};

/// The SHA-256 of `Arm/vela.ini` in Vela 5.2.0, whose sections are the built-in ones.
const SHIPPED_FILE: &str = "720a0f002b869c02a94a59d88c3392827fbb87419257ff8272bc4edeaca33172";

/// An installed Vela.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Vela {
    program: PathBuf,
    version: String,
    time_limit: Option<Duration>,
    changed_file: OnceLock<Option<ConfigFile>>,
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

    /// The `vela` of the Python environment that this program is installed in, or else that on `PATH`.
    pub fn usual_program() -> PathBuf {
        timed_process::installed::program("vela")
    }

    /// A time limit that only a run without end should reach: two minutes, and half a minute more
    /// for each MiB of `model`.
    pub fn usual_time_limit(model: &[u8]) -> Duration {
        Duration::from_secs(120 + 30 * (model.len() as u64 >> 20))
    }

    fn ask(program: PathBuf, time_limit: Option<Duration>) -> Result<Self, Error> {
        check_room().map_err(Error::io("write in the temporary folder"))?;
        let mut vela = Self {
            program,
            version: String::new(),
            time_limit,
            changed_file: OnceLock::new(),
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

    /// `options` with this installation's `Arm/vela.ini` in place of the built-in one, if someone
    /// has edited it or it is another version's. Vela reads that file, whatever is built in.
    pub fn as_installed(&self, profile: Profile, mut options: Options) -> Options {
        let standard = ConfigFile::standard();
        let by_default = options.config.is_empty() && profile == Profile::Vela;
        if (by_default || options.config.contains(&standard))
            && let Some(installed) = self.changed_file()
        {
            options.config.extend(by_default.then(ConfigFile::standard));
            let files = options.config.iter_mut().filter(|it| **it == standard);
            files.for_each(|it| *it = installed.clone());
        }
        options
    }

    /// The installed `Arm/vela.ini`, unless it is the one that is built in or Vela does not say where
    /// it is.
    pub(crate) fn changed_file(&self) -> Option<&ConfigFile> {
        let read = || {
            let arguments = ["--list-configs", ConfigFile::standard().path()].map(OsString::from);
            let bytes = fs::read(self.run(arguments).ok()?.listed_path()?).ok()?;
            let is_shipped = hex::encode(Sha256::digest(&bytes)) == SHIPPED_FILE;
            (!is_shipped).then(|| ConfigFile::installed(bytes))
        };
        self.changed_file.get_or_init(read).as_ref()
    }

    /// Compiles `job` into a .tflite file, and leaves no file behind. Where Vela takes a U55's ports
    /// for twice their width, a second run times the model at the real one.
    ///
    /// # Errors
    /// If Vela fails, runs out of time, or finds nothing in the model for the NPU.
    pub fn compile(&self, job: &Job) -> Result<Compiled, Error> {
        let narrow = job.setup.with_narrow_ports();
        let narrow = (narrow.as_ref()).map(|it| Job::self_contained(job.name, job.model, it));
        thread::scope(|scope| {
            let narrow = narrow.map(|job| scope.spawn(move || self.compile_once(&job)));
            let compiled = self.compile_once(job)?;
            let narrow = narrow.map(|it| it.join().unwrap_or_else(|panic| resume_unwind(panic)));
            compiled.with_our_columns(narrow.transpose()?.as_ref())
        })
    }

    fn compile_once(&self, job: &Job) -> Result<Compiled, Error> {
        let extension = job.extension()?;
        let folder = scratch_folder().map_err(Error::io("make a temporary folder"))?;
        let stem = job.stem();
        let path = |ending: &str| folder.path().join(format!("{stem}{ending}"));
        fs::write(path(extension), job.model).map_err(Error::io("copy the model"))?;

        let settings = job.settings(folder.path())?;
        let arguments = [
            path(extension).into(),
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
        ]);
        compiled.map_err(|error| match error {
            Error::Output(ModelError::NothingOnNpu | ModelError::Float) => Error::NothingOnNpu {
                reason: output.unsupported(),
            },
            other => other,
        })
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
