//! Series whose unit changed on the way.

use std::borrow::Cow;
use std::mem;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::{History, Series};
use crate::gate::{Finding, Status};
use crate::kinship::Unmatched;
use crate::metric::Metric;
use crate::run::Run;
use crate::unit::Conversion;

impl History {
    /// Joins each series that has ended to the one that carries it on in another unit.
    pub fn join_units(&mut self) {
        let places: HashMap<&str, usize> = self.commits.iter().map(|it| &**it).zip(0..).collect();
        let place = |commit: &str| places.get(commit).copied();
        let end = |series: &Series| series.commits().next_back().and_then(place);
        let all = self.series.iter().enumerate();
        let kin = all.into_group_map_by(|(_, it)| (it.machine(), it.key(), it.metric().stem()));
        let mut joins = Vec::new();
        for mut kin in kin.into_values().filter(|it| it.len() > 1) {
            kin.sort_by_key(|(_, it)| std::cmp::Reverse(end(it)));
            let newest = end(kin[0].1);
            let (going, ended): (Vec<_>, Vec<_>) =
                kin.into_iter().partition(|it| end(it.1) == newest);
            joins.extend(ended.into_iter().filter_map(|(from, old)| {
                let heir = |&(to, new): &(usize, &Series)| {
                    Some((from, to, old.metric.conversion_to(&new.metric)?))
                };
                going.iter().find_map(heir)
            }));
        }
        for (from, to, conversion) in joins {
            let emptied = Series::new(
                self.series[from].key.clone(),
                self.series[from].metric.clone(),
            );
            let mut old = mem::replace(&mut self.series[from], emptied);
            old.convert(&self.series[to].metric, conversion);
            self.series[to].absorb(&old, place);
        }
        self.series.retain(|it| !it.values.is_empty());
    }

    /// The history in the units of `run`, and a finding for each series that cannot be converted.
    /// Those are no longer required, as their finding says all.
    pub(crate) fn in_units_of(&self, run: &Run, machine: &str) -> (Cow<'_, Self>, Vec<Finding>) {
        let own = || {
            (0..)
                .zip(&self.series)
                .filter(|it| it.1.machine() == machine)
        };
        let known: HashSet<_> = own().map(|(_, it)| (it.key(), it.metric())).collect();
        let measured = || {
            let rows = run.entries.iter().filter(|it| it.failure().is_none());
            rows.flat_map(|entry| {
                let metrics = entry.row.measurements().iter();
                metrics.map(move |it| (entry.row.key(), it.metric(), &entry.origin))
            })
        };
        let present: HashSet<_> = measured().map(|it| (it.0, it.1)).collect();
        let gone = own().filter(|(_, it)| !present.contains(&(it.key(), it.metric())));
        let gone = gone.collect_vec();
        let (mut history, mut findings) = (Cow::Borrowed(self), Vec::new());
        if gone.is_empty() {
            return (history, findings);
        }
        let mut new: Unmatched<'_, _> = measured()
            .filter(|it| !known.contains(&(it.0, it.1)))
            .collect();
        for (place, series) in gone {
            match new.take(series.key(), series.metric()) {
                Some((metric, _, Some(conversion))) => {
                    history.to_mut().series[place].convert(metric, conversion);
                }
                Some((metric, origin, None)) if series.is_required(series.values.len()) => {
                    let reason =
                        series.metric().misfit(metric) + "; if that is meant, use `forget`";
                    let key = Some(series.key().clone());
                    let mut finding = Finding::new(Status::Invalid, key, Some(metric.clone()));
                    finding.origin = Some(origin.clone());
                    findings.push(finding.because(Status::Invalid, reason));
                    history.to_mut().series[place].forget();
                }
                _ => {}
            }
        }
        (history, findings)
    }
}

impl Series {
    fn convert(&mut self, metric: &Metric, conversion: Conversion) {
        self.metric = metric.clone();
        for value in &mut self.values {
            *value = conversion.apply(*value).clamp(f64::MIN, f64::MAX);
        }
    }

    /// Takes in the values of `old` for the commits that this lacks. `place` orders commits.
    fn absorb(&mut self, old: &Self, place: impl Fn(&str) -> Option<usize>) {
        let own: HashSet<_> = self.commits().collect();
        let older = (0..old.values.len()).filter(|&at| !own.contains(old.commit(at)));
        let newer = (0..self.values.len()).map(|at| (&*self, at));
        let is_before = |a: &(&Self, usize), b: &(&Self, usize)| {
            place(a.0.commit(a.1)) <= place(b.0.commit(b.1))
        };
        let mut joined =
            Self::new(self.key.clone(), self.metric.clone()).on(Arc::clone(&self.machine));
        for (series, at) in older.map(|at| (old, at)).merge_by(newer, is_before) {
            joined.push(Arc::clone(&series.commits[at]), series.values[at]);
            if series.accepted.binary_search(&at).is_ok() {
                joined.accept();
            }
            if at < series.forgotten {
                joined.forget();
            }
        }
        *self = joined;
    }
}
