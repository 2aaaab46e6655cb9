//! Where a compiled model is kept, and whether the one there is still good.

use std::fs;
use std::path::{Path, PathBuf};

use npu_config::{Budget, ConfigFile};
use plain_text::printable;
use sha2::{Digest, Sha256};

use crate::{BuildReport, Compiled, Error, Job, Vela};

const STAMP_FORMAT: &str = "vela-build/1";
/// What follows `STEM_vela_CONFIGID`, in the order of [`Compiled`]'s files.
const ENDINGS: [&str; 4] = [".tflite", "_summary.csv", "_per-layer.csv", "_log.txt"];

/// The files of one job in an output folder: the model, Vela's two reports, its log, and a stamp.
/// The stamp has a digest of all that went in and one of all that came out, so dates play no part.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Build {
    folder: PathBuf,
    stem: String,
    inputs: String,
    has_two_readings: bool,
}

impl Build {
    /// The build of `job` by `vela` in `folder`. Nothing is read or written.
    ///
    /// # Errors
    /// If the setup cannot be passed to Vela.
    pub fn new(folder: &Path, vela: &Vela, job: &Job) -> Result<Self, Error> {
        let arguments = job.setup.vela_arguments().map_err(Error::Config)?;
        let inputs = [vela.version().as_bytes(), job.model].into_iter();
        let own_file = job.files.is_none().then(|| job.setup.ini());
        let files = job.files.unwrap_or_default().iter();
        let names_installed = arguments.iter().any(|it| it == "--config=Arm/vela.ini");
        let installed = (names_installed && job.files.is_some()).then(|| vela.changed_file());
        let inputs = inputs
            .chain(arguments.iter().map(String::as_bytes))
            .chain(files.filter_map(|file| file.bytes()))
            .chain(own_file.as_ref().map(String::as_bytes))
            .chain(installed.flatten().and_then(ConfigFile::bytes));
        let id = job.setup.accelerator().config_id();
        Ok(Self {
            folder: folder.into(),
            stem: format!("{}_vela_{id}", job.stem()),
            inputs: digest(inputs),
            has_two_readings: job.setup.with_narrow_ports().is_some(),
        })
    }

    /// Compiles `job` into `folder` unless the build there is still good, and holds the result to
    /// `budget`. The files are replaced as a set, and only by a model that fits.
    ///
    /// # Errors
    /// As for [`Vela::compile`], or if the files cannot be written. The earlier ones then stay.
    pub fn update<'a>(
        folder: &Path,
        vela: &'a Vela,
        job: &Job<'a>,
        budget: &Budget,
    ) -> Result<BuildReport<'a>, Error> {
        let build = Self::new(folder, vela, job)?;
        // A run that writes nothing has to clear up after a killed one too.
        whole_file::remove_leftovers(&Path::new(".").join(folder));
        let kept = build.load();
        let rebuilt = kept.is_none();
        let compiled = kept.map_or_else(|| vela.compile(job), Ok)?;
        let mut report = BuildReport::new(vela.version(), job, &compiled, budget);
        report.rebuilt = rebuilt;
        if report.fits {
            if rebuilt {
                build.write(&compiled)?;
            }
            report.output = Some(build.model_path().display().to_string());
            report.summary = Some(build.summary_path().display().to_string());
        } else if build.model_path().exists() {
            report.warnings.push(format!(
                "{} is left from an earlier build, and so are its reports",
                printable(build.model_path().display())
            ));
        }
        Ok(report)
    }

    /// `STEM_vela_CONFIGID.tflite`, which the evaluation kit's CMake files look for.
    pub fn model_path(&self) -> PathBuf {
        self.path(ENDINGS[0])
    }

    /// `STEM_vela_CONFIGID_summary.csv`: Vela's summary, with further columns for what it leaves
    /// out.
    pub fn summary_path(&self) -> PathBuf {
        self.path(ENDINGS[1])
    }

    /// What is in the folder, if it was built from the same inputs and has not been touched since.
    pub fn load(&self) -> Option<Compiled> {
        let stamp = fs::read(self.path(".stamp")).ok()?;
        let [model, summary, layers, log] = ENDINGS.map(|ending| fs::read(self.path(ending)).ok());
        let compiled = Compiled::new([model?, summary?, layers?, log?]).ok()?;
        let is_whole = self.has_two_readings == compiled.narrow_port_latency_s().is_some();
        (is_whole && stamp == self.stamp(&compiled)).then_some(compiled)
    }

    /// The paths to write, the model's first, and their bytes.
    pub fn files(&self, compiled: &Compiled) -> Vec<(PathBuf, Vec<u8>)> {
        let paths = ENDINGS.into_iter().map(|ending| self.path(ending));
        let stamp = (self.path(".stamp"), self.stamp(compiled));
        paths.zip(compiled.files.clone()).chain([stamp]).collect()
    }

    fn write(&self, compiled: &Compiled) -> Result<(), Error> {
        let writing = |path: &Path| Error::io(format!("write {}", path.display()));
        fs::create_dir_all(&self.folder).map_err(writing(&self.folder))?;
        whole_file::write_set(self.files(compiled)).map_err(|it| writing(&it.path)(it.cause))
    }

    fn path(&self, ending: &str) -> PathBuf {
        self.folder.join(format!("{}{ending}", self.stem))
    }

    fn stamp(&self, compiled: &Compiled) -> Vec<u8> {
        let outputs = digest(compiled.files.iter().map(Vec::as_slice));
        let inputs = &self.inputs;
        format!("{STAMP_FORMAT}\ninputs {inputs}\noutputs {outputs}\n").into()
    }
}

/// SHA-256 of the parts, each after its length, so that no byte can pass from one to the next.
fn digest<'a>(parts: impl Iterator<Item = &'a [u8]>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hex::encode(hasher.finalize())
}
