//! Which rows run, and with which seeds.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use e2e_switches::Switches;
use op_cases::{Filter, Row, Table};

use crate::{Earlier, Error, Job};

/// What [`choose`] chose.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Choice {
    /// In running order. There are none only if `--rerun` finds that all have passed.
    pub jobs: Vec<Job>,
    /// What the switches ask for and will not get.
    pub warnings: Vec<String>,
}

/// The rows of `tables` that `switches` ask for, on a machine with `soc`. With `earlier` results, only
/// those that did not pass are chosen, each with its seed. Without any seed, one is drawn.
///
/// # Errors
/// If no row is chosen, or `earlier` has none of them or a seed that cannot be read.
pub fn choose(
    tables: &[Table],
    switches: &Switches,
    soc: Option<&str>,
    earlier: Option<&Earlier>,
) -> Result<Choice, Error> {
    let asked = switches.checking.seed;
    let seed = asked.unwrap_or_else(|| (RandomState::new().hash_one(()) as u32).into());
    let rows = Row::read_all(tables);
    let names: HashSet<_> = rows.iter().map(|row| &row.name).collect();
    let unknown = switches
        .selection
        .names
        .iter()
        .filter(|name| !names.contains(name));
    let mut warnings: Vec<_> = unknown
        .map(|name| format!("--testcase: no case is called {name:?}"))
        .collect();

    let count = rows.len();
    let mut rows = filter(switches, seed, soc).apply(rows);
    if rows.is_empty() {
        let found = match count {
            0 => "only a header".to_owned(),
            _ => format!("that none of its {count} rows is enabled and chosen"),
        };
        let causes: String = warnings
            .iter()
            .map(|warning| format!("; {warning}"))
            .collect();
        let table = switches.files.input.display();
        return Err(Error::Refused(format!(
            "{table}: expected a case to run, found {found}{causes}"
        )));
    }
    if let Some(earlier) = earlier {
        warnings.extend(keep_unpassed(&mut rows, earlier)?);
        if let odd @ 1.. = rows
            .iter()
            .filter(|row| earlier.has_odd_status(&row.name))
            .count()
        {
            warnings.push(format!("--rerun: {odd} rows have a precision_status other than PASS, FAIL or SKIP, and run again"));
        }
        if asked.is_none() {
            rows.iter()
                .try_for_each(|row| earlier.check_seed(&row.name))?;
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
    if unrun == rows.len() {
        return Err(Error::Refused(
            "--rerun: expected results for the chosen cases, found none".into(),
        ));
    }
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

fn filter(switches: &Switches, seed: i128, soc: Option<&str>) -> Filter {
    let selection = switches.selection.clone();
    let priorities = selection.priorities.iter();
    let mut filter = Filter::default();
    filter.priorities = priorities
        .map(|range| range.low..=range.high.unwrap_or(u64::MAX))
        .collect();
    filter.names = selection.names;
    filter.indexes = selection.indexes;
    filter.operators = selection.operators;
    filter.excluded_operators = selection.excluded_operators;
    filter.platform = switches
        .machine
        .platform
        .as_deref()
        .or(soc)
        .map(str::to_owned);
    filter.sample = selection.sample.map(|size| (size, seed));
    filter.shard = switches.extras.shard;
    filter
}
