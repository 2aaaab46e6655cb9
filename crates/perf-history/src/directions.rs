//! Version 1 took a column's direction from a few words of its name, so `ops/ms` was a cost.

use perf_report::Metric;
use rusqlite::{Connection, params};

const RATES: [&str; 4] = ["throughput", "bandwidth", "fps", "speedup"];
const SECONDS: [&str; 3] = ["s", "sec", "second"];
const COSTS: [&str; 10] = [
    "time", "duration", "latency", "cycles", "memory", "bytes", "ns", "us", "ms", "sec",
];

/// Gives each series the direction that its column has today, so that it carries on. One that a
/// program stated against its name stays.
pub(crate) fn correct(database: &Connection) -> rusqlite::Result<()> {
    let mut query = database.prepare("SELECT DISTINCT metric, unit, direction FROM series")?;
    let metrics = query.query_map([], |row| row.try_into())?;
    for (name, unit, stored) in metrics.collect::<Result<Vec<(String, String, String)>, _>>()? {
        let today = name.parse::<Metric>().ok().filter(|it| it.unit() == unit);
        let today = today.map(|it| it.direction().map_or(String::new(), |it| it.to_string()));
        if let Some(today) = today.filter(|it| *it != stored && stored == in_version_1(&name)) {
            database.execute(
                "UPDATE OR IGNORE series SET direction = ? WHERE (metric, unit, direction) = (?, ?, ?)",
                params![today, name, unit, stored],
            )?;
        }
    }
    Ok(())
}

fn in_version_1(name: &str) -> &'static str {
    let name = name.to_lowercase().replace('/', " per ");
    let words = name.split(|c: char| !c.is_alphanumeric());
    let words: Vec<_> = words.filter(|it| !it.is_empty()).collect();
    let has = |list: &[&str]| words.iter().any(|word| list.contains(word));
    let is_per_second = |pair: &[&str]| pair[0] == "per" && SECONDS.contains(&pair[1]);
    match has(&COSTS) {
        _ if has(&RATES) || words.windows(2).any(is_per_second) => "higher",
        true => "lower",
        false => "",
    }
}
