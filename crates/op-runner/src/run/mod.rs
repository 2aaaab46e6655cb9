//! A whole run: from the table to the result file, the JUnit report and the summary.

mod junit;
mod outputs;
mod progress;
pub(crate) mod tables;

use itertools::{Itertools, chain};
use op_cases::Table;

pub use self::junit::junit;
use self::progress::ProgressFile;
use crate::result_file::write_output;
use crate::{
    Earlier, Error, Job, Outcome, ResultFile, Runner, Settings, Summary, SystemUnderTest, Task,
    choose, framework, validation_csv,
};

/// What [`run`] reports on its way.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Something is not as the settings ask, and the run goes on.
    Warning(&'a str),
    /// This many cases are about to run.
    Started(usize),
    /// A case has ended. Its [`printed`](Outcome::printed) tensors are not kept after this.
    Finished(&'a Outcome),
}

/// Runs the table of `settings` on what `start` starts, such as [`start_framework`](crate::start_framework),
/// and writes the files that the settings name. The table and those files are checked first.
///
/// # Errors
/// If the run cannot start. Once it has, with [`Error::Incomplete`] if it is stopped or a file
/// cannot be written. A case that fails is no error: see [`Summary::passed`].
pub fn run<S: SystemUnderTest>(
    settings: &Settings,
    start: impl FnOnce(&Settings) -> Result<S, Error>,
    mut on_event: impl FnMut(Event),
) -> Result<Summary, Error> {
    let mut warn = |warning: &str| on_event(Event::Warning(warning));
    let tables = tables::load(settings, &mut warn)?;
    outputs::check(settings)?;
    let earlier = settings.rerun.as_deref().map(Earlier::read).transpose()?;

    let framed = Settings {
        framework: Some(framework::of_run(&tables, settings)?),
        ..settings.clone()
    };
    let system = match start(&framed) {
        // A table can be validated, in part, with nothing installed.
        Err(Error::NotInstalled(cause)) if settings.task == Task::Validate => {
            warn(&format!("API signatures were not checked: {cause}"));
            None
        }
        started => Some(started?),
    };
    let environment = system.as_ref().map(S::environment);
    for warning in environment.iter().flat_map(|it| &it.warnings) {
        warn(warning);
    }
    if settings.strict && settings.method.is_none() && settings.plugins.is_empty() {
        warn("--strict has no effect on the default method; add --compare mixed or close");
    }
    let soc = environment.and_then(|it| it.soc.as_deref());
    let choice = choose(&tables, settings, soc, earlier.as_ref())?;
    choice.warnings.iter().for_each(|it| warn(it));

    let (jobs, mut summary) = (&choice.jobs, Summary::new(settings, environment.cloned()));
    let runner = system
        .as_ref()
        .map(|system| Runner::new(settings, system, jobs));
    let outcomes = &mut summary.outcomes;
    let (ended, saved) = match runner.transpose()? {
        Some(runner) if settings.task != Task::Validate => {
            test(settings, runner, &tables, outcomes, &mut on_event)?
        }
        runner => (Ok(()), validate(settings, runner, jobs, outcomes)?),
    };
    summary.is_complete = ended.is_ok();
    summary.results = settings.results.clone().filter(|_| saved.is_ok());

    // One output that cannot be written keeps no other from being tried.
    let report = |path| {
        let suite = input_file::name(&settings.table);
        write_output(path, junit(&suite, &summary.outcomes).as_bytes())
    };
    let reported = settings.junit.as_deref().map_or(Ok(()), report);
    let causes = chain!(ended.err(), reported.err(), saved.err()).collect_vec();
    if causes.is_empty() {
        return Ok(summary);
    }
    let summary = Box::new(summary);
    Err(Error::Incomplete { summary, causes })
}

/// How one stage went. A stage that fails keeps no later one from being tried.
type Stage = Result<(), Error>;

/// Validates the jobs, and says whether their report was saved.
fn validate(
    settings: &Settings,
    runner: Option<Runner>,
    jobs: &[Job],
    outcomes: &mut Vec<Outcome>,
) -> Result<Stage, Error> {
    match runner {
        Some(runner) => runner.run(|_, outcome| outcomes.push(outcome))?,
        None => outcomes.extend(jobs.iter().map(|job| Outcome::of_row(&job.row, job.seed))),
    }
    let write = |path| write_output(path, &validation_csv(outcomes));
    Ok(settings.results.as_deref().map_or(Ok(()), write))
}

/// Runs the jobs, and says whether all of them ended and whether their rows were saved.
fn test(
    settings: &Settings,
    runner: Runner,
    tables: &[Table],
    outcomes: &mut Vec<Outcome>,
    on_event: &mut impl FnMut(Event),
) -> Result<(Stage, Stage), Error> {
    let start = |path| ProgressFile::start(path, runner.cases);
    let mut progress = settings.progress.as_deref().map(start).transpose()?;
    let columns = Vec::from_iter(tables.iter().flat_map(Table::columns).cloned());
    let open = |path| ResultFile::open(path, settings, &columns);
    let mut results = settings.results.as_deref().map(open).transpose()?;
    if let Some(old) = results.as_ref().and_then(ResultFile::moved_aside) {
        on_event(Event::Warning(&format!(
            "--append: the file had other columns, so it was replaced; it is kept as {}",
            old.display()
        )));
    }

    on_event(Event::Started(runner.cases));
    let mut has_warned = false;
    let ended = runner.run(|job, mut outcome| {
        if let Some(Err(cause)) = results.as_mut().map(|file| file.add(&job.row, &outcome))
            && !std::mem::replace(&mut has_warned, true)
        {
            on_event(Event::Warning(&format!(
                "{cause}; the run goes on, and tries again"
            )));
        }
        if let Some(Err(cause)) = progress.as_mut().map(ProgressFile::advance) {
            on_event(Event::Warning(&format!(
                "{cause}; the run goes on without it"
            )));
            progress = None;
        }
        on_event(Event::Finished(&outcome));
        outcome.printed = String::new();
        outcomes.push(outcome);
    });

    Ok((ended, results.map_or(Ok(()), ResultFile::close)))
}
