//! Names in a header that are not quite tt-metal's.

use itertools::{Itertools, chain, iproduct};

use crate::column::{Column, Role, letters};
use crate::error::excerpt;
use crate::metric::Metric;
use crate::schema::Schema;

/// The first column that is a target with a slip in its first words, and what it should be called.
/// It would pass for a metric of the test's own, and leave its real metric without that target.
pub(super) fn misspelt_target(names: &[&str]) -> Option<(usize, Column)> {
    // A merge adds tt-metal's own columns, so a slip counts even where its metric is absent.
    let standard = chain(Schema::Device.metrics(), Schema::EndToEnd.metrics());
    let mut candidates = prefixed(names, standard).into_iter();
    candidates.find_map(|(index, start, metric)| {
        Some((index, Column::Number(Role::resembling(&start)?, metric)))
    })
}

/// Warnings about names that were understood in spite of their spelling, or that may be meant as
/// targets.
pub(super) fn doubts(names: &[&str]) -> Vec<String> {
    let respelt = names.iter().find_map(|&name| {
        let column = Column::named(name)?;
        let usual = column.to_string();
        let is_exact = name == usual || name == column.name_in_report();
        (!is_exact).then(|| format!("the column {} is read as \"{usual}\"", excerpt(name)))
    });
    let near_targets = prefixed(names, [])
        .into_iter()
        .filter(|(_, _, metric)| !matches!(metric, Metric::Other(_)))
        .map(|(index, _, metric)| {
            format!(
                "the column {} sets no target for \"{metric}\"; one that does starts with \
                 \"Lower Threshold\", \"Upper Threshold\" or \"Expected\"",
                excerpt(names[index])
            )
        });
    respelt.into_iter().chain(near_targets).collect()
}

/// Each custom column whose name ends in that of another, or of one of the `absent`: its index, the
/// letters before that name, and that metric.
fn prefixed(
    names: &[&str],
    absent: impl IntoIterator<Item = Metric>,
) -> Vec<(usize, String, Metric)> {
    let measured = |(index, name): (usize, &&str)| match Column::named(name)? {
        Column::Number(Role::Measured, metric) => Some((index, letters(name), metric)),
        _ => None,
    };
    let metrics = names.iter().enumerate().filter_map(measured).collect_vec();
    let custom = metrics
        .iter()
        .filter(|(_, _, metric)| matches!(metric, Metric::Other(_)));
    if custom.clone().next().is_none() {
        return Vec::new();
    }
    let present = metrics
        .iter()
        .map(|(_, name, metric)| (name.clone(), metric.clone()));
    let absent = absent
        .into_iter()
        .map(|metric| (letters(&metric.to_string()), metric));
    let ends = present.chain(absent).collect_vec();
    iproduct!(custom, &ends)
        .filter_map(|((index, name, _), (end, metric))| {
            let start = name
                .strip_suffix(end.as_str())
                .filter(|start| !start.is_empty())?;
            Some((*index, start.to_owned(), metric.clone()))
        })
        .collect()
}
