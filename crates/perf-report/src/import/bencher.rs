//! Bencher Metric Format.

use itertools::Itertools;
use serde::Deserialize;

use super::figures::BENCHER;
use super::json::{Members, documents};
use super::{Imported, Reading, Tool};
use crate::error::{Error, excerpt};
use crate::limits::{MAX_COLUMNS, check_name};
use crate::row::Key;

/// Its bounds may be a deviation or the extremes, which say too little to excuse a change.
#[derive(Deserialize)]
struct Measure {
    value: f64,
}

pub(super) fn read(text: &str) -> Result<Reading, Error> {
    let files = documents(Tool::Bencher, text, |it: &Members<Members<Measure>>| {
        it.0.len()
    })?;
    let benchmarks = files.iter().flat_map(|file| &file.0);
    Ok(benchmarks
        .map(|(name, measures)| benchmark(name, &measures.0))
        .collect())
}

fn benchmark(name: &str, measures: &[(String, Measure)]) -> Result<Imported, Error> {
    if measures.len() > MAX_COLUMNS {
        return Err(Error::expected(
            format_args!("at most {MAX_COLUMNS} measures"),
            "more",
        ));
    }
    let mut result = Imported::new(Key::with_batch(name, "", None)?, None);
    for (name, measure) in measures {
        check_name(name)?;
        // A measure is named by its slug or by its name, such as `File Size`.
        let slug = name.to_lowercase().split_whitespace().join("-");
        let known = BENCHER.iter().find(|it| it.name == slug);
        let metric = known.map_or_else(|| name.parse(), |it| Ok(it.metric()))?;
        if result.row.get(&metric).is_some() {
            return Err(Error::expected(
                "each measure once",
                format_args!("{} again", excerpt(name)),
            ));
        }
        result.push(metric, measure.value);
    }
    Ok(result)
}
