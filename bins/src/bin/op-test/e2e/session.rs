//! Running the chosen cases, and writing what came of them.

use anyhow::{Result, anyhow, ensure};
use e2e_switches::Switches;
use itertools::Itertools;
use op_cases::Table;
use op_runner::{Job, Outcome, Runner, Task};

use super::outputs::{self, Outputs};
use super::progress::Progress;
use super::results::Results;
use super::summary;

pub(super) struct Session<'a> {
    pub(super) switches: &'a Switches,
    pub(super) outputs: &'a Outputs<'a>,
    pub(super) jobs: &'a [Job],
}

impl Session<'_> {
    pub(super) fn validate(self, runner: Option<&Runner>) -> Result<Vec<Outcome>> {
        let Self {
            switches,
            outputs,
            jobs,
        } = self;
        let mut outcomes = Vec::new();
        match runner {
            Some(runner) => runner.run(&Task::Test, jobs, |_, outcome| {
                outcomes.push(outcome);
                anyhow::Ok(())
            })?,
            None => outcomes.extend(jobs.iter().map(|job| Outcome::of_row(&job.row, job.seed))),
        }
        let write = |path| outputs::write(path, &op_runner::validation_csv(&outcomes));
        all([
            outputs.results.as_deref().map_or(Ok(()), write),
            outputs.write_junit(&outcomes),
            summary::validation(switches, outputs, &outcomes, runner.is_some()),
        ])?;
        Ok(outcomes)
    }

    pub(super) fn test(
        self,
        runner: &Runner,
        task: &Task,
        tables: &[Table],
    ) -> Result<Vec<Outcome>> {
        let Self {
            switches,
            outputs,
            jobs,
        } = self;
        let mut progress = Progress::start(switches, outputs, jobs.len())?;
        let open = |path| Results::open(path, switches, tables);
        let mut results = outputs.results.as_deref().map(open).transpose()?;
        let mut outcomes = Vec::new();
        let ended = runner.run(task, jobs, |job, mut outcome| {
            if let Some(results) = &mut results {
                results.add(&job.row, &outcome);
            }
            let shown = progress.advance(&mut outcome);
            outcomes.push(outcome);
            shown
        });
        drop(progress);
        let saved = results.map_or(Ok(()), Results::finish);
        let reported = outputs.write_junit(&outcomes);
        let file = outputs.results.as_deref().filter(|_| saved.is_ok());
        let shown = summary::run(switches, outputs, runner, &outcomes, file, ended.is_ok());
        let ended = ended
            .map_err(|why| anyhow!("{why:#}, after {} of {} cases", outcomes.len(), jobs.len()));
        all([ended, shown, reported, saved])?;
        Ok(outcomes)
    }
}

/// One output that cannot be written keeps no other from being tried.
fn all(steps: impl IntoIterator<Item = Result<()>>) -> Result<()> {
    let errors = steps.into_iter().filter_map(Result::err);
    let message = errors.map(|why| format!("{why:#}")).join("\nerror: ");
    ensure!(message.is_empty(), message);
    Ok(())
}
