//! `op-test e2e` and `op-test shrink`.

mod outputs;
mod progress;
mod results;
mod session;
mod summary;
mod tables;
pub(crate) mod words;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use accelkit::{Answer, output};
use anyhow::{Context, Result, anyhow, ensure};
use e2e_switches::{Remote, Request, Switches};
use op_runner::{Error, Runner, Status, Task};

use self::outputs::Outputs;
use self::session::Session;
use self::words::{Words, refused, with_timeout};

/// Which of the two commands was typed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Test,
    Shrink,
}

pub(crate) fn run(Words { words }: &Words, mode: Mode) -> Result<Answer> {
    let Request::Run(typed) = e2e_switches::parse(words).map_err(refused)? else {
        return output::print(mode.help()).map(|()| Answer::Yes);
    };
    let switches = &with_timeout(typed.resolve(Remote::Absent).map_err(refused)?)?;
    Runner::check_options(&typed, switches)
        .map_err(|error| anyhow!(error.to_string().replace('\n', "\nerror: ")))?;
    switches.warnings.iter().for_each(output::warn);
    let task = mode.task(switches)?;
    let tables = tables::load(switches)?;
    let outputs = &Outputs::check(switches, mode)?;
    let earlier = results::earlier(switches)?;

    let runner = start(switches)?;
    let soc = runner.as_ref().and_then(Runner::soc);
    let choice = op_runner::choose(&tables, switches, soc, earlier.as_ref())?;
    choice.warnings.iter().for_each(output::warn);
    let jobs = &choice.jobs;
    let session = Session {
        switches,
        outputs,
        jobs,
    };
    let outcomes = if switches.checking.validate_only {
        session.validate(runner.as_ref())?
    } else {
        let runner = runner.context("expected PyTorch, found none")?;
        runner.check_jobs(jobs)?;
        runner.check_folders(&task)?;
        if let Some(earlier) = earlier.filter(|_| mode == Mode::Test) {
            earlier.check_legs(jobs, switches)?;
        }
        session.test(&runner, &task, &tables)?
    };
    Ok(outcomes
        .iter()
        .all(|outcome| outcome.status != Status::Fail)
        .into())
}

impl Mode {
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
