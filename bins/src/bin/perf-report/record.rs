//! `perf-report record`

use std::cell::LazyCell;
use std::path::PathBuf;

use accelkit::input::Decoding;
use accelkit::perf::environment;
use accelkit::{Answer, output};
use anyhow::{Context, Result};
use perf_history::Store;
use perf_report::{Revision, Run};
use serde_json::json;

use crate::checkout::{Checkout, UNKNOWN};
use crate::load::Kinds;
use crate::results::{self, Results};
use crate::store;

/// Add a run to a history store
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  perf-report record results/ --history perf.db
  perf-report record benchmark.json target/criterion --history perf.db --commit 4f2a9c1")]
pub(crate) struct Record {
    #[command(flatten)]
    results: Results,
    /// The store, which is made if there is none
    #[arg(long, value_name = "DB")]
    history: PathBuf,
    #[command(flatten)]
    checkout: Checkout,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: output::Format,
}

impl Record {
    pub(crate) fn run(self, decoding: Decoding) -> Result<Answer> {
        store::refuse_stream(&self.history)?;
        let run = self.results.read(Kinds::All, decoding)?;
        run.failures().for_each(output::warn);
        run.duplicates().iter().for_each(output::warn);
        let mut values = run.rows().flat_map(|(row, _)| row.measurements());
        results::refuse_empty(&run, !values.any(|it| it.value().is_finite()))?;
        let revisions = self.revisions(&run)?;
        let rows = run.rows().map(|(row, _)| row).zip(&revisions);
        let recorded = Store::create(&self.history).and_then(|mut store| store.record(rows));
        let recorded =
            recorded.with_context(|| format!("cannot write {}", self.history.display()))?;

        let (added, known, not_finite) = (recorded.added, recorded.known, recorded.not_finite);
        if not_finite > 0 {
            output::warn(format_args!(
                "left out the values that are not finite ({not_finite})"
            ));
        }
        match self.format {
            output::Format::Text => output::print(format_args!(
                "{added} values added, {known} already there\n"
            ))?,
            output::Format::Json => output::print_json(
                &json!({ "added": added, "known": known, "not_finite": not_finite }),
            )?,
        }
        results::refuse_faults(&run, "only what could be read was recorded").map(|()| Answer::Yes)
    }

    /// The revision of each row. Runs with no commit would all be one, so their day stands for it.
    fn revisions(&self, run: &Run) -> Result<Vec<Revision>> {
        let current = LazyCell::new(|| self.checkout.revision());
        let revision_of = |(_, own): (_, Option<&Revision>)| match own {
            Some(own) => self.checkout.overriding(own),
            None => current.clone(),
        };
        let mut revisions: Vec<_> = run.rows().map(revision_of).collect();
        let is_unknown = |revision: &Revision| ["", UNKNOWN].contains(&&*revision.commit);
        if revisions.iter().any(is_unknown) {
            let date = run.last_date().map_or_else(environment::date, Ok)?;
            output::warn(format_args!(
                "no commit is known, so the run is called {date}; give --commit"
            ));
            for revision in revisions.iter_mut().filter(|revision| is_unknown(revision)) {
                revision.commit = date.to_string();
            }
        }
        Ok(revisions)
    }
}
