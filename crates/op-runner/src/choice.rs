//! Which rows run, and with which seeds.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use itertools::{Itertools, chain};
use op_cases::{Row, Table};
use plain_text::printable;

use crate::error::refuse_unless;
use crate::{Earlier, Error, Settings, Task, framework};

/// A row to run, and the seed of its inputs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Job {
    /// The row.
    pub row: Row,
    /// The seed, as `--seed` would give it.
    pub seed: i128,
}

impl Job {
    /// The job of running `row` on inputs drawn from `seed`.
    pub fn new(row: Row, seed: i128) -> Self {
        Self { row, seed }
    }
}

/// What [`choose`] chose.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Choice {
    /// The jobs, in running order. There are none only if `--rerun` finds that all have passed.
    pub jobs: Vec<Job>,
    /// What the settings ask for and will not get.
    pub warnings: Vec<String>,
}

/// The rows of `tables` that `settings` ask for, on a machine with `soc`. With `earlier` results, only
/// those that did not pass are chosen, each with its seed. Without any seed, one is drawn.
///
/// # Errors
/// If no row is chosen, or if `earlier` has none of them, a seed that cannot be read, or a leg that
/// is now off.
pub fn choose(
    tables: &[Table],
    settings: &Settings,
    soc: Option<&str>,
    earlier: Option<&Earlier>,
) -> Result<Choice, Error> {
    let asked = settings.seed;
    let seed = asked.unwrap_or_else(|| (RandomState::new().hash_one(()) as u32).into());
    let rows = Row::read_all(tables);
    let names: HashSet<_> = rows.iter().map(|row| &row.name).collect();
    let wanted = settings.filter.names.iter();
    let unknown = wanted.filter(|name| !names.contains(name));
    let unknown = unknown.map(|name| format!("--testcase: no case is called {name:?}"));
    let mut warnings = unknown.collect_vec();

    let count = rows.len();
    let mut filter = settings.filter.clone();
    filter.platform = filter.platform.or(soc.map(str::to_owned));
    filter.sample = settings.sample.map(|size| (size, seed)).or(filter.sample);
    let is_wanted = |row: &Row| {
        let both = settings.framework.zip(framework::of_row(row));
        both.is_none_or(|(named, own)| named == own)
    };
    let mut rows = filter.apply(rows.into_iter().filter(is_wanted).collect());
    if rows.is_empty() {
        let found = match count {
            0 => "only a header".to_owned(),
            _ => format!("that none of its {count} rows is enabled and chosen"),
        };
        let table = printable(settings.table.display());
        let message = format!("{table}: expected a case to run, found {found}");
        return Err(Error::Refused(chain!([message], warnings).join("; ")));
    }
    if let Some(earlier) = earlier {
        warnings.extend(keep_unpassed(&mut rows, earlier)?);
        let odd = rows.iter().filter(|row| earlier.has_odd_status(&row.name));
        if let odd @ 1.. = odd.count() {
            warnings.push(format!("--rerun: {odd} rows have a precision_status other than PASS, FAIL, XFAIL or SKIP, and run again"));
        }
        for row in &rows {
            if asked.is_none() {
                earlier.check_seed(&row.name)?;
            }
            if settings.task == Task::Test {
                check_legs(&row.name, earlier, settings)?;
            }
        }
    }
    let job = |row: Row| Job {
        seed: asked.or_else(|| earlier?.seed(&row.name)).unwrap_or(seed),
        row,
    };
    let jobs = rows.into_iter().map(job).collect();
    Ok(Choice { jobs, warnings })
}

/// Gives a warning if some of `rows` have never run.
fn keep_unpassed(rows: &mut Vec<Row>, earlier: &Earlier) -> Result<Option<String>, Error> {
    let unrun = rows.iter().filter(|row| !earlier.has(&row.name)).count();
    let nothing = "--rerun: expected results for the chosen cases, found none";
    refuse_unless(unrun < rows.len(), nothing)?;
    // A row whose name repeats is invalid, whichever of the two the file has last.
    let invalid = rows
        .iter()
        .filter(|row| row.case.is_err() && earlier.has(&row.name));
    let invalid: HashSet<_> = invalid.map(|row| row.name.clone()).collect();
    rows.retain(|row| earlier.did_not_pass(&row.name) || invalid.contains(&row.name));
    Ok((unrun > 0).then(|| {
        format!(
            "--rerun: {unrun} of the chosen cases have no row in the result file, and stay untested"
        )
    }))
}

/// A row must not turn into a pass because the leg that failed is now off.
fn check_legs(name: &str, earlier: &Earlier, settings: &Settings) -> Result<(), Error> {
    if let Some((old, new)) = earlier.runtime(name).zip(settings.execution.runtime) {
        let old = printable(old).to_string();
        let message =
            format!("--rerun: expected {old}, which {name:?} ran on, found --runtime {new}");
        refuse_unless(old.eq_ignore_ascii_case(&new.to_string()), message)?;
    }
    let mut legs = earlier.legs(name).into_iter();
    match legs.find(|leg| !settings.execution.legs.contains(leg)) {
        Some(leg) => Err(Error::Refused(format!(
            "--rerun: expected the legs that {name:?} ran on, found the {leg} leg off"
        ))),
        None => Ok(()),
    }
}
