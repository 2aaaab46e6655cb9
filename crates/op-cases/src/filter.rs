//! Which rows run, and in what order.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::RangeInclusive;

use itertools::Itertools;

use crate::{Row, case_seed};

/// Which rows run. An empty list filters nothing, and a disabled row never runs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Filter {
    /// Case names, in running order.
    pub names: Vec<String>,
    /// Data rows of each table, counted from 0. They set the order if `names` does not.
    pub indexes: Vec<RangeInclusive<u64>>,
    /// The APIs to run. A chain counts for each of its own.
    pub operators: Vec<String>,
    /// The APIs to leave out.
    pub excluded_operators: Vec<String>,
    /// The priorities to run.
    pub priorities: Vec<RangeInclusive<u64>>,
    /// The SoC, for the column `soc_series`.
    pub platform: Option<String>,
    /// The size and the seed of a random sample of what the filters above leave.
    pub sample: Option<(u64, i128)>,
    /// `(k, n)` keeps every `n`th of what is left, from the `k`th on, counted from 1.
    pub shard: Option<(u32, u32)>,
}

impl Filter {
    /// The rows that pass, in running order.
    pub fn apply(&self, mut rows: Vec<Row>) -> Vec<Row> {
        let places = self.names.iter().enumerate().rev();
        let places: HashMap<_, _> = places.map(|(place, name)| (name, place)).collect();
        let listings = self.listings(&rows);
        let listed = |row: &Row| listings.get(&row.index).copied();
        let [wanted, unwanted] = [&self.operators, &self.excluded_operators]
            .map(|apis| HashSet::from_iter(apis.iter().map(String::as_str)));
        rows.retain(|row| {
            (places.is_empty() || places.contains_key(&row.name))
                && (self.indexes.is_empty() || listed(row).is_some())
                && (wanted.is_empty() || calls(row, &wanted))
                && !calls(row, &unwanted)
                && self.admits(row)
        });
        rows.sort_by_cached_key(|row| (places.get(&row.name).copied(), listed(row)));

        if let Some((size, seed)) = self.sample {
            let lots = rows.into_iter().enumerate();
            let lots = lots.sorted_by_cached_key(|(_, row)| case_seed(seed, &row.name));
            let drawn = lots.take(size.try_into().unwrap_or(usize::MAX));
            rows = drawn
                .sorted_by_key(|&(place, _)| place)
                .map(|(_, row)| row)
                .collect();
        }
        let (first, step) = self.shard.unwrap_or((1, 1));
        let rows = rows.into_iter().skip(first.saturating_sub(1) as usize);
        rows.step_by(step.max(1) as usize).collect()
    }

    /// For the index of each row, the first of [`indexes`](Self::indexes) that holds it.
    fn listings(&self, rows: &[Row]) -> HashMap<u64, usize> {
        let mut unlisted: BTreeSet<_> = rows.iter().map(|row| row.index).collect();
        let mut listings = HashMap::new();
        for (place, range) in self.indexes.iter().enumerate() {
            let held = unlisted.extract_if(range.clone(), |_| true);
            listings.extend(held.map(|index| (index, place)));
        }
        listings
    }

    fn admits(&self, row: &Row) -> bool {
        // A row whose priority cannot be read stays, so that its error is reported.
        let has_priority =
            |range: &RangeInclusive<u64>| row.priority.is_none_or(|own| range.contains(&own));
        row.is_enabled
            && (self.priorities.is_empty() || self.priorities.iter().any(has_priority))
            && self
                .platform
                .as_ref()
                .is_none_or(|soc| suits(&row.series, soc))
    }
}

fn calls(row: &Row, apis: &HashSet<&str>) -> bool {
    let mut own = row.case.iter().flat_map(|case| case.call.apis());
    apis.contains(row.api.as_str()) || own.any(|api| apis.contains(api))
}

/// A series names every SoC whose name starts with it.
fn suits(series: &[String], soc: &str) -> bool {
    let names = |series: &str| soc.to_lowercase().starts_with(&series.to_lowercase());
    let mut excluded = series.iter().filter_map(|series| series.strip_prefix('-'));
    let included = series
        .iter()
        .filter(|series| !series.starts_with('-'))
        .collect_vec();
    !excluded.any(names) && (included.is_empty() || included.iter().any(|series| names(series)))
}
