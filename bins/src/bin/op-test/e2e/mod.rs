//! `op-test e2e` and `op-test shrink`.

mod cases;
mod progress;
mod summary;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use accelkit::{Answer, output};
use anyhow::{Result, anyhow, bail, ensure};
use e2e_switches::{GoldenMode, Rejection, Remote, Request, Switches};
use itertools::Itertools;
use op_runner::{Earlier, Error, Job, Outcome, ResultFile, Runner, Status, Task};

use self::progress::Progress;

/// Which of the two commands was typed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Test,
    Shrink,
}

/// The words are read by `e2e-switches`, as `ttk e2e` would read them.
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub(crate) struct Words {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<String>,
}

pub(crate) fn run(Words { words }: &Words, mode: Mode) -> Result<Answer> {
    let refused = |rejection: Rejection| anyhow!(rejection.errors().iter().join("\nerror: "));
    let typed = match e2e_switches::parse(words).map_err(refused)? {
        Request::Run(typed) => typed,
        Request::Help(help) => return output::print(mode.named_in(&help)).map(|()| Answer::Yes),
    };
    let switches = typed.resolve(Remote::Absent).map_err(refused)?;
    Runner::check_options(&typed, &switches)
        .map_err(|error| anyhow!(error.to_string().replace('\n', "\nerror: ")))?;
    switches.warnings.iter().for_each(output::warn);
    let task = mode.task(&switches)?;
    let tables = cases::load(&switches)?;
    let results = results_path(&switches, mode)?;
    let earlier = match &results {
        _ if switches.selection.rerun.is_empty() => None,
        Some(path) if mode == Mode::Test => Some(Earlier::read(path)?),
        _ => Some(Earlier::read(&named_results(&switches))?),
    };

    let runner = start(&switches)?;
    let soc = runner.as_ref().and_then(Runner::soc);
    let jobs = cases::select(&tables, &switches, soc, earlier.as_ref())?;
    if switches.checking.validate_only {
        return validate(&switches, runner.as_ref(), &jobs, results.as_deref());
    }
    let runner = runner.ok_or_else(|| anyhow!("expected PyTorch, found none"))?;
    runner.check_jobs(&jobs)?;
    if let Some(earlier) = earlier.as_ref().filter(|_| mode == Mode::Test) {
        cases::check_legs(&jobs, &switches, earlier)?;
    }
    let columns = tables
        .iter()
        .flat_map(|table| table.columns())
        .cloned()
        .collect_vec();
    let results = results.filter(|_| mode == Mode::Test || earlier.is_none());
    let outcomes = test(
        &switches,
        &runner,
        &task,
        &jobs,
        results.as_deref(),
        &columns,
    )?;
    warn_if_nothing_was_compared(&switches, &outcomes);
    Ok(answer(&outcomes))
}

impl Mode {
    fn named_in(self, help: &str) -> String {
        let command = if self == Self::Shrink {
            "op-test shrink"
        } else {
            "op-test e2e"
        };
        let help = help.replace("Usage: -i", &format!("Usage: {command} -i"));
        help.replace("\n  -i cases", &format!("\n  {command} -i cases"))
    }

    fn task(self, switches: &Switches) -> Result<Task> {
        let folder = switches.extras.reproducers.clone();
        if self == Self::Test {
            ensure!(folder.is_none(), "--reproducers needs `op-test shrink`");
            return Ok(Task::Test);
        }
        let runs_legs = !switches.checking.validate_only && !switches.data.prepare_only;
        ensure!(
            runs_legs,
            "shrinking runs the cases, so it cannot go with --validate or --no-prof"
        );
        Ok(Task::Shrink(folder.unwrap_or("reproducers".into())))
    }
}

/// Validating and shrinking write a result file only if one is named.
fn results_path(switches: &Switches, mode: Mode) -> Result<Option<PathBuf>> {
    let is_usual = mode == Mode::Test && !switches.checking.validate_only;
    let path = named_results(switches);
    let is_table = path.canonicalize().is_ok_and(|path| {
        switches
            .files
            .input
            .canonicalize()
            .is_ok_and(|table| table == path)
    });
    ensure!(
        !is_table,
        "{}: expected a file for the results, found the case table",
        path.display()
    );
    Ok((is_usual || switches.files.output.is_some()).then_some(path))
}

fn named_results(switches: &Switches) -> PathBuf {
    let files = &switches.files;
    match &files.output {
        Some(path) if cases::extension(path) == "csv" || path.starts_with("/dev") => path.clone(),
        Some(path) => path.with_added_extension("csv"),
        None => {
            let stem = files.input.file_stem().unwrap_or_default().display();
            let sheet = files
                .sheet
                .iter()
                .filter(|_| cases::is_workbook(&files.input));
            let sheet = sheet
                .map(|sheet| format!("_{}", sheet.replace(['/', '\\'], "_")))
                .join("");
            let shard = switches
                .extras
                .shard
                .iter()
                .map(|(k, n)| format!("_{k}of{n}"))
                .join("");
            files
                .input
                .with_file_name(format!("{stem}{sheet}_result{shard}.csv"))
        }
    }
}

/// A table can be validated, in part, without PyTorch.
fn start(switches: &Switches) -> Result<Option<Runner>> {
    let stop = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&stop);
    ctrlc::set_handler(move || flag.store(true, Ordering::Relaxed))?;
    let from_environment = || std::env::var_os("OP_TEST_PYTHON").map(PathBuf::from);
    let python = switches.extras.python.clone().or_else(from_environment);
    match Runner::start(switches, &python.unwrap_or("python3".into()), stop) {
        Ok(runner) => {
            runner.warnings().iter().for_each(output::warn);
            Ok(Some(runner))
        }
        Err(error @ Error::NoPyTorch(_)) if switches.checking.validate_only => {
            output::warn(format_args!("API signatures were not checked: {error}"));
            Ok(None)
        }
        Err(error) => Err(error.into()),
    }
}

fn validate(
    switches: &Switches,
    runner: Option<&Runner>,
    jobs: &[Job],
    results: Option<&Path>,
) -> Result<Answer> {
    let mut outcomes = Vec::new();
    match runner {
        Some(runner) => runner.run(&Task::Test, jobs, |_, outcome| {
            outcomes.push(outcome);
            anyhow::Ok(())
        })?,
        None => outcomes.extend(jobs.iter().map(|job| Outcome::of_row(&job.row, job.seed))),
    }
    if let Some(path) = results {
        output::write_file(path, &op_runner::validation_csv(&outcomes))?;
    }
    summary::validation(switches, &outcomes, runner.is_some())?;
    write_junit(switches, &outcomes)?;
    Ok(answer(&outcomes))
}

fn test(
    switches: &Switches,
    runner: &Runner,
    task: &Task,
    jobs: &[Job],
    results: Option<&Path>,
    columns: &[String],
) -> Result<Vec<Outcome>> {
    let mut file = results
        .map(|path| ResultFile::open(path, switches, columns))
        .transpose()?;
    if file.as_ref().is_some_and(ResultFile::was_reset) {
        output::warn("--append: the file had other columns, so it was replaced");
    }
    let mut progress = Progress::start(switches, jobs.len())?;
    let mut outcomes = Vec::new();
    let ended = runner.run(task, jobs, |job, mut outcome| {
        file.iter_mut()
            .try_for_each(|file| file.add(&job.row, &outcome))?;
        progress.advance(&mut outcome)?;
        outcomes.push(outcome);
        anyhow::Ok(())
    });
    drop(progress);
    if let Some((path, merged)) = results.zip(file.map(ResultFile::merged).transpose()?.flatten()) {
        output::write_file(path, &merged)?;
    }
    summary::run(switches, runner, &outcomes, results, ended.is_ok())?;
    write_junit(switches, &outcomes)?;
    if let Err(error) = ended {
        bail!("{error}, after {} of {} cases", outcomes.len(), jobs.len());
    }
    Ok(outcomes)
}

fn write_junit(switches: &Switches, outcomes: &[Outcome]) -> Result<()> {
    if let Some(path) = &switches.extras.junit {
        let suite = switches.files.input.display().to_string();
        output::write_file(path, op_runner::junit(&suite, outcomes).as_bytes())?;
    }
    Ok(())
}

/// A case is skipped only where its table disables the golden, so as in `ttk` that is no failure.
fn warn_if_nothing_was_compared(switches: &Switches, outcomes: &[Outcome]) {
    let is_asked =
        switches.data.prepare_only || switches.checking.golden_mode == GoldenMode::Disable;
    let is_skipped = |outcome: &Outcome| outcome.status == Status::Skip;
    if !is_asked && !outcomes.is_empty() && outcomes.iter().all(is_skipped) {
        output::warn("nothing was compared: every case that ran has its golden disabled");
    }
}

fn answer(outcomes: &[Outcome]) -> Answer {
    outcomes
        .iter()
        .all(|outcome| outcome.status != Status::Fail)
        .into()
}
