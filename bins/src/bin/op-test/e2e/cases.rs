//! Loading the tables and choosing their rows.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use accelkit::input::{self, Decoding};
use accelkit::output;
use anyhow::{Result, ensure};
use e2e_switches::Switches;
use op_cases::{Filter, MAX_TABLE_BYTES, Row, Table};
use op_runner::{Earlier, Job};

pub(super) fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

pub(super) fn is_workbook(path: &Path) -> bool {
    matches!(extension(path).as_str(), "xlsx" | "xlsm")
}

pub(super) fn load(switches: &Switches) -> Result<Vec<Table>> {
    let (path, sheet) = (&switches.files.input, switches.files.sheet.as_deref());
    let (name, bytes) = (input::name(path), input::read_bytes(path, MAX_TABLE_BYTES)?);
    let decoding = switches
        .extras
        .encoding
        .as_deref()
        .map(Decoding::named)
        .transpose()?
        .unwrap_or_default();
    let csv = |name: &str, bytes: &[u8]| {
        Ok(Table::from_csv(
            name,
            &decoding.decode(name.as_ref(), bytes)?,
        )?)
    };
    let tables = if is_workbook(path) {
        vec![Table::from_workbook(&name, &bytes, sheet)?]
    } else if extension(path) == "zip" {
        let members = Table::unzip(&name, &bytes)?.into_iter();
        members
            .map(|(member, bytes)| csv(&format!("{name}/{member}"), &bytes))
            .collect::<Result<_>>()?
    } else {
        vec![csv(&name, &bytes)?]
    };
    if sheet.is_some() && !is_workbook(path) {
        output::warn(format_args!("--sheet has no effect: {name} is no workbook"));
    }
    for table in &tables {
        for column in table.unknown_columns() {
            output::warn(format_args!(
                "{}: the column {column:?} has no meaning, and is only copied",
                table.name()
            ));
        }
    }
    Ok(tables)
}

/// There are no jobs only if `--rerun` finds that all have passed.
pub(super) fn select(
    tables: &[Table],
    switches: &Switches,
    soc: Option<&str>,
    earlier: Option<&Earlier>,
) -> Result<Vec<Job>> {
    let asked = switches.checking.seed;
    let seed = asked.unwrap_or_else(|| (RandomState::new().hash_one(()) as u32).into());
    let rows = Row::read_all(tables);
    for name in switches
        .selection
        .names
        .iter()
        .filter(|&name| rows.iter().all(|row| row.name != *name))
    {
        output::warn(format_args!("--testcase: no case is called {name:?}"));
    }
    let (table, count) = (switches.files.input.display(), rows.len());
    let mut rows = filter(switches, seed, soc).apply(rows);
    ensure!(
        !rows.is_empty(),
        "{table}: expected a case to run, found that none of its {count} rows is enabled and chosen"
    );
    if let Some(earlier) = earlier {
        keep_unpassed(&mut rows, earlier)?;
    }
    let seed_of = |row: &Row| asked.or_else(|| earlier?.seed(&row.name)).unwrap_or(seed);
    Ok(rows
        .into_iter()
        .map(|row| Job {
            seed: seed_of(&row),
            row,
        })
        .collect())
}

fn keep_unpassed(rows: &mut Vec<Row>, earlier: &Earlier) -> Result<()> {
    let unrun = rows.iter().filter(|row| !earlier.has(&row.name)).count();
    ensure!(
        unrun < rows.len(),
        "--rerun: expected results for the chosen cases, found none"
    );
    if unrun > 0 {
        output::warn(format_args!(
            "--rerun: {unrun} of the chosen cases have no row in the result file, and stay untested"
        ));
    }
    // A row whose name repeats is invalid, whichever of the two the file has last.
    let invalid = rows
        .iter()
        .filter(|row| row.case.is_err() && earlier.has(&row.name));
    let invalid: HashSet<_> = invalid.map(|row| row.name.clone()).collect();
    rows.retain(|row| earlier.did_not_pass(&row.name) || invalid.contains(&row.name));
    Ok(())
}

/// A row must not turn into a pass because the leg that failed is now off.
pub(super) fn check_legs(jobs: &[Job], switches: &Switches, earlier: &Earlier) -> Result<()> {
    for Job { row, .. } in jobs {
        for leg in earlier.legs(&row.name) {
            ensure!(
                switches.execution.legs.contains(&leg),
                "--rerun: expected the legs that {:?} ran on, found the {leg} leg off",
                row.name
            );
        }
    }
    Ok(())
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
