//! Comparing two sides that are each of one model, whatever they call it.

use std::mem;

use itertools::Itertools;

use super::Samples;
use crate::import::Tool;
use crate::import::figures::{ESTIMATED_CYCLES, NPU_ACTIVE, NPU_TOTAL};
use crate::metric::Metric;
use crate::row::Key;
use crate::run::Run;

/// The one model that a side is of.
#[derive(Clone, Debug)]
pub(super) enum Subject {
    /// Vela's or conv-cost's figures for one setup.
    Estimate(Key),
    /// The first profile in a board's log, which is named after its file.
    Log(Key),
}

impl Subject {
    pub(super) fn of(run: &Run) -> Option<Self> {
        let first = run.entries.first()?.row.key();
        let is_from = |tools: &[Tool]| {
            run.entries
                .iter()
                .all(|it| it.tool().is_some_and(|it| tools.contains(&it)))
        };
        let mut keys = run.entries.iter().map(|entry| entry.row.key());
        if is_from(&[Tool::Vela, Tool::ConvCost]) {
            keys.all_equal().then(|| Self::Estimate(first.clone()))
        } else {
            let is_one = is_from(&[Tool::BoardLog]) && keys.all(|it| it.model() == first.model());
            is_one.then(|| Self::Log(first.clone()))
        }
    }

    fn key(&self) -> &Key {
        let (Self::Estimate(key) | Self::Log(key)) = self;
        key
    }
}

impl Samples {
    /// If these and `new` are each of one model from Vela, conv-cost or a board's log, gives these
    /// the names of `new`, so that the two can be compared. It returns both keys if they differ.
    ///
    /// Of an estimate and a log, only the NPU's cycles compare. Call
    /// [`keep_what_compares_with`](Self::keep_what_compares_with) on `new` afterwards.
    pub fn pair_with(&mut self, new: &Self) -> Option<[Key; 2]> {
        let (own, other) = (self.only_model.clone()?, new.only_model.as_ref()?);
        let series = mem::take(&mut self.series).into_iter();
        self.series = match (&own, other) {
            (Subject::Estimate(_), Subject::Estimate(key)) => series
                .map(|((_, metric), it)| ((key.clone(), metric), it))
                .collect(),
            (Subject::Log(_), Subject::Log(key)) => {
                let rename =
                    |own: Key| Key::with_batch(key.model(), own.setting(), None).unwrap_or(own);
                series
                    .map(|((own, metric), it)| ((rename(own), metric), it))
                    .collect()
            }
            (Subject::Estimate(_), Subject::Log(_)) => {
                let estimate = series.into_iter().find(|it| is_estimated(&it.0.1));
                let counted = new.series.keys().filter(|it| is_counted(&it.1));
                counted
                    .filter_map(|id| Some((id.clone(), estimate.as_ref()?.1.clone())))
                    .collect()
            }
            (Subject::Log(_), Subject::Estimate(_)) => {
                series.filter(|it| is_counted(&it.0.1)).collect()
            }
        };
        (own.key() != other.key()).then(|| [own.key().clone(), other.key().clone()])
    }

    /// If one of these and `old` is an estimate and the other a log, keeps only the NPU's cycles,
    /// under the log's names.
    pub fn keep_what_compares_with(&mut self, old: &Self) {
        if let (Some(Subject::Estimate(_)), Some(Subject::Log(_)))
        | (Some(Subject::Log(_)), Some(Subject::Estimate(_))) =
            (&self.only_model, &old.only_model)
        {
            self.pair_with(old);
        }
    }
}

fn is_estimated(metric: &Metric) -> bool {
    ESTIMATED_CYCLES.iter().any(|it| it.metric() == *metric)
}

fn is_counted(metric: &Metric) -> bool {
    [NPU_TOTAL, NPU_ACTIVE]
        .iter()
        .any(|it| it.metric() == *metric)
}
