//! From the command line of `ttk e2e` to the settings of a run.

use std::env;
use std::path::PathBuf;

use e2e_switches::{Backend, InputDistribution, Leg, Runtime, Switches, Typed};
use input_file::is_stdin;
use itertools::Itertools;
use op_cases::{Distribution, Filter};

use crate::error::{refuse_unless, refuse_unmet};
use crate::run::tables::{extension, is_workbook};
use crate::{Error, Settings, Task};

const SIMULATOR: &str = "the Ascend simulator, which op-test does not drive";
const REMOTE: &str = "remote XPU endpoints, which op-test does not reach";
const FILLS: &str = "on-chip buffer fills, which op-test does not make";
/// The options that no machine lets op-test honour, with what each needs.
const UNSUPPORTED: [(&str, &str); 10] = [
    ("--sim-soc", SIMULATOR),
    ("--sim-cores", SIMULATOR),
    ("--sim-obj", SIMULATOR),
    ("--sim-output", SIMULATOR),
    ("--sim-report", SIMULATOR),
    ("--config", REMOTE),
    ("--provider", REMOTE),
    ("--clear-ub", FILLS),
    ("--clear-l1", FILLS),
    ("--clear-l0", FILLS),
];

/// The command that a command line was given to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// `op-test e2e`.
    Test,
    /// `op-test shrink`.
    Shrink,
}

impl Settings {
    /// The settings that a command line asks for, where `switches` is what `typed` resolves to. As
    /// in `op-test`, the variables `OP_TEST_PYTHON` and `NPU_DUMP_PATH` count too.
    ///
    /// # Errors
    /// With a line for each option that op-test cannot honour.
    pub fn from_switches(typed: &Typed, switches: &Switches, mode: Mode) -> Result<Self, Error> {
        check_options(typed, switches)?;
        let (task, usual) = (task(switches, mode)?, Self::default());
        let Switches {
            files,
            checking,
            data,
            timing,
            machine,
            extras,
            ..
        } = switches.clone();
        let reruns = !switches.selection.rerun.is_empty();
        // Validating and shrinking write a result file only if one is named, and shrinking leaves
        // one that it reruns as it is.
        let writes_results = match task {
            Task::Shrink(_) if reruns => false,
            Task::Shrink(_) | Task::Validate => files.output.is_some(),
            Task::Test | Task::Save => true,
        };
        let variable = |name| env::var_os(name).map(PathBuf::from);
        let python = extras.python.or_else(|| variable("OP_TEST_PYTHON"));
        let settings = Self {
            task,
            stop: usual.stop,
            table: files.input,
            sheet: files.sheet,
            encoding: extras.encoding,
            filter: filter(switches),
            sample: switches.selection.sample,
            rerun: reruns.then(|| results_path(switches)),
            results: writes_results.then(|| results_path(switches)),
            append: files.append,
            junit: extras.junit,
            progress: files.progress_output,
            seed: checking.seed,
            distribution: match checking.input_distribution {
                InputDistribution::Normal => Distribution::Normal,
                _ => Distribution::Uniform,
            },
            golden_mode: checking.golden_mode,
            method: checking
                .compare
                .map(|it| it.to_string().parse())
                .transpose()?,
            strict: extras.strict,
            python: python.unwrap_or(usual.python),
            framework: extras.framework,
            plugins: checking.plugins,
            execution: switches.execution.clone(),
            device: extras.torch_device,
            devices: machine.devices,
            vulkan_device: extras.vulkan_device,
            repeats: timing.repeats,
            warmup: timing.warmup,
            profile: timing.profile,
            deterministic_level: timing.deterministic_level,
            timeout: machine.timeout,
            workers: machine.workers,
            reuse_workers: machine.reuse_workers,
            check_memory: machine.check_memory,
            dump: data.dump,
            dump_on_fail: data.dump_on_fail,
            dump_format: data.dump_format,
            dump_folder: variable("NPU_DUMP_PATH").unwrap_or(usual.dump_folder),
            replay_folders: data.folders,
        };
        check_standard_output(&settings, extras.json)?;
        Ok(settings)
    }
}

fn task(switches: &Switches, mode: Mode) -> Result<Task, Error> {
    let folder = switches.extras.reproducers.clone();
    let task = match (switches.checking.validate_only, switches.data.prepare_only) {
        (true, _) => Task::Validate,
        (_, true) => Task::Save,
        _ => Task::Test,
    };
    if mode == Mode::Test {
        refuse_unless(folder.is_none(), "--reproducers needs `op-test shrink`")?;
        return Ok(task);
    }
    let clash = "shrinking runs the cases, so it cannot go with --validate or --no-prof";
    refuse_unless(task == Task::Test, clash)?;
    Ok(Task::Shrink(folder.unwrap_or("reproducers".into())))
}

fn filter(switches: &Switches) -> Filter {
    let selection = switches.selection.clone();
    let priorities = selection.priorities.iter();
    let priorities = priorities.map(|range| range.low..=range.high.unwrap_or(u64::MAX));
    let mut filter = Filter::default();
    filter.priorities = priorities.collect();
    filter.names = selection.names;
    filter.indexes = selection.indexes;
    filter.operators = selection.operators;
    filter.excluded_operators = selection.excluded_operators;
    filter.platform = switches.machine.platform.clone();
    filter.shard = switches.extras.shard;
    filter
}

/// The result file that is named, or else the one that is named after the table.
fn results_path(Switches { files, extras, .. }: &Switches) -> PathBuf {
    if let Some(path) = &files.output {
        return match extension(path) == "csv" || path.starts_with("/dev") || is_stdin(path) {
            true => path.clone(),
            false => path.with_added_extension("csv"),
        };
    }
    let mut name = match files.input.file_stem() {
        _ if is_stdin(&files.input) => "stdin".to_owned(),
        stem => stem.unwrap_or_default().display().to_string(),
    };
    if let Some(sheet) = files.sheet.as_ref().filter(|_| is_workbook(&files.input)) {
        name += &format!("_{}", sheet.replace(['/', '\\'], "_"));
    }
    name += "_result";
    if let Some((k, n)) = extras.shard {
        name += &format!("_{k}of{n}");
    }
    files.input.with_file_name(name + ".csv")
}

fn check_standard_output(settings: &Settings, prints_json: bool) -> Result<(), Error> {
    let is_file = |path: &Option<PathBuf>| !path.as_deref().is_some_and(is_stdin);
    let message = "--progress-output: expected a file, found -";
    refuse_unless(is_file(&settings.progress), message)?;
    let message = "--rerun: expected a result file, found -";
    refuse_unless(is_file(&settings.rerun), message)?;
    let printed = settings.outputs().filter(|(_, path)| is_stdin(path));
    let mut roles = printed.map(|(role, _)| role).collect_vec();
    roles.extend(prints_json.then_some("JSON"));
    let found = roles.join(" and ");
    let message = format!("expected one thing on standard output, found {found}");
    refuse_unless(roles.len() < 2, message)
}

fn check_options(typed: &Typed, switches: &Switches) -> Result<(), Error> {
    let (execution, selection) = (&switches.execution, &switches.selection);
    let checking = &switches.checking;
    let mut unmet = Vec::new();
    let mut needs = |applies: bool, option, what| unmet.push((applies, option, what));
    for (option, what) in UNSUPPORTED {
        let is_option = |word: &String| word.split('=').next() == Some(option);
        needs(typed.args().iter().any(is_option), option, what);
    }
    let is_simulated = execution.backend == Backend::Simulator;
    needs(is_simulated, "--backend npusim", SIMULATOR);

    let reruns_others = selection.rerun.iter().any(|target| target != "fail");
    needs(reruns_others, "--rerun", "the target `fail`");
    let runs_no_leg = checking.validate_only || switches.data.prepare_only;
    let legs = "legs to run, which --validate and --no-prof leave out";
    needs(!selection.rerun.is_empty() && runs_no_leg, "--rerun", legs);

    let compiles = execution.legs.contains(&Leg::Const) || execution.legs.contains(&Leg::Dynamic);
    let has_compiler = execution.compile_backend.is_some();
    needs(has_compiler && !compiles, "--compile-backend", "-c or -d");
    let is_eager = !execution.has_graph_leg();
    let limits_cores = execution.core_limit.is_some();
    let (fullgraph, super_kernel) = (execution.fullgraph, execution.super_kernel);
    needs(fullgraph && is_eager, "--fullgraph 1", "a graph leg");
    needs(limits_cores && is_eager, "--core-limit", "a graph leg");
    let torchair = "torchair, which --compile-backend replaces";
    needs(has_compiler && limits_cores, "--core-limit", torchair);
    needs(has_compiler && super_kernel, "--super-kernel", torchair);

    let is_vulkan = execution.runtime == Some(Runtime::IreeVulkan);
    let names_gpu = switches.extras.vulkan_device.is_some();
    needs(
        names_gpu && !is_vulkan,
        "--vulkan-device",
        "--runtime iree-vulkan",
    );

    let splits_sample = switches.extras.shard.is_some() && selection.sample.is_some();
    let seed = "--seed, so that every job draws one sample";
    let is_unseeded = checking.seed.is_none();
    needs(splits_sample && is_unseeded, "--shard with --tc", seed);
    refuse_unmet(unmet)
}
