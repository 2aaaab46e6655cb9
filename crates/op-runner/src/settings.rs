//! The settings of a run.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use e2e_switches::{Devices, DumpFormat, DumpItem, Execution, Framework, GoldenMode};
use op_cases::{Distribution, Filter};
use tensor_compare::Method;

/// What is done with each case.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Task {
    /// Its legs are run and judged.
    Test,
    /// It is checked against its operator's signature, and nothing is called.
    Validate,
    /// Its inputs and golden are saved for replay, and no leg runs.
    Save,
    /// It is tested, and if it fails, it is cut down to a script in this folder.
    Shrink(PathBuf),
}

/// The settings of a run. By default it tests `cases.csv` eagerly on the CPU, and writes no file.
///
/// As the path of the table, `-` is standard input. As that of an output, it is standard output.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// What is done with each case.
    pub task: Task,
    /// Another thread or a signal handler sets this to end the run. Finished cases are kept.
    pub stop: Arc<AtomicBool>,

    /// The case table: CSV, an `.xlsx` workbook, or a `.zip` of CSV files.
    pub table: PathBuf,
    /// The worksheet, if not the first.
    pub sheet: Option<String>,
    /// The name of the encoding of CSV files, if not UTF-8.
    pub encoding: Option<String>,
    /// Which rows run. Without a platform, it takes the SoC that is found.
    pub filter: Filter,
    /// The size of a random sample of those rows, which is drawn with the run's seed.
    pub sample: Option<u64>,
    /// A result file, of whose rows only those that did not pass are run. If it is also
    /// [`results`](Self::results), the new rows replace the old.
    pub rerun: Option<PathBuf>,

    /// The result file.
    pub results: Option<PathBuf>,
    /// Whether rows are added to those that the result file has.
    pub append: bool,
    /// The JUnit report.
    pub junit: Option<PathBuf>,
    /// A file that is kept up to date with the counts of cases.
    pub progress: Option<PathBuf>,

    /// The seed of the inputs. Without one, it is drawn.
    pub seed: Option<i128>,
    /// How inputs spread over their ranges.
    pub distribution: Distribution,
    /// Whether there is a golden, and whether it is computed from wider inputs.
    pub golden_mode: GoldenMode,
    /// The method for float outputs, if it is not left to the plugin and the dtype.
    pub method: Option<Method>,
    /// Whether the tolerances of `mixed` and `close` are those of `torch.testing.assert_close`.
    pub strict: bool,

    /// The Python under test.
    pub python: PathBuf,
    /// The framework whose rows alone are run. Without one, [`run`](fn@crate::run) starts that of
    /// the chosen rows.
    pub framework: Option<Framework>,
    /// Python files or folders with hooks.
    pub plugins: Vec<PathBuf>,
    /// The legs, and how they are compiled.
    pub execution: Execution,
    /// The type of device, such as `cuda`, if it is not left to the backend of `execution`.
    pub device: Option<String>,
    /// Which devices of that type are used.
    pub devices: Devices,
    /// The device of the runtime `iree-vulkan`, as `vulkan-target --device` names one.
    pub vulkan_device: Option<String>,

    /// The number of timed calls in each leg.
    pub repeats: u64,
    /// Whether an untimed call comes first, when profiling.
    pub warmup: bool,
    /// Whether the profiler is on.
    pub profile: bool,
    /// From 0 to 3. Above 0, the repeats must give the same bytes.
    pub deterministic_level: u8,

    /// The longest that one case may take.
    pub timeout: Duration,
    /// The number of workers for each device, if it is not left to the number of CPUs.
    pub workers: Option<u32>,
    /// Whether a worker may run more than one case.
    pub reuse_workers: bool,
    /// Whether a case waits for free memory.
    pub check_memory: bool,

    /// The tensors that are saved for every case.
    pub dump: BTreeSet<DumpItem>,
    /// Whether the tensors of a leg that fails are saved.
    pub dump_on_fail: bool,
    /// The form in which tensors are saved.
    pub dump_format: DumpFormat,
    /// The folder that gets a folder of tensors for each case.
    pub dump_folder: PathBuf,
    /// The folders to replay saved cases from, in order. [`Task::Save`] writes to the first.
    pub replay_folders: Vec<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            task: Task::Test,
            stop: Arc::default(),
            table: "cases.csv".into(),
            sheet: None,
            encoding: None,
            filter: Filter::default(),
            sample: None,
            rerun: None,
            results: None,
            append: false,
            junit: None,
            progress: None,
            seed: None,
            distribution: Distribution::Uniform,
            golden_mode: GoldenMode::Enable,
            method: None,
            strict: false,
            python: timed_process::installed::python(),
            framework: None,
            plugins: Vec::new(),
            execution: Execution::default(),
            device: None,
            devices: Devices::default(),
            vulkan_device: None,
            repeats: 3,
            warmup: true,
            profile: true,
            deterministic_level: 0,
            timeout: Duration::from_hours(1),
            workers: None,
            reuse_workers: true,
            check_memory: true,
            dump: BTreeSet::new(),
            dump_on_fail: false,
            dump_format: DumpFormat::Bin,
            dump_folder: "dump".into(),
            replay_folders: Vec::new(),
        }
    }
}

impl Settings {
    /// Whether one of the run's files goes to standard output, which then has room for nothing else.
    pub fn prints_a_file(&self) -> bool {
        self.outputs().any(|(_, path)| input_file::is_stdin(path))
    }

    /// The files that a run writes, each with what messages call it.
    pub(crate) fn outputs(&self) -> impl Iterator<Item = (&'static str, &Path)> {
        let roles = ["the results", "the JUnit report", "the progress"];
        let outputs = roles
            .into_iter()
            .zip([&self.results, &self.junit, &self.progress]);
        outputs.filter_map(|(role, path)| Some((role, path.as_deref()?)))
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}
