//! Reading earlier runs, and adding one to a store.

use std::cell::LazyCell;
use std::path::Path;

use input_file::name;
use perf_history::{Recorded, Selection, Store};
use perf_report::{CsvColumns, History, Revision, Run};

use crate::checkout::UNKNOWN;
use crate::error::{Error, Result, unusable};
use crate::{Checkout, Workflow, report_date, stream};

impl Workflow<'_> {
    /// Reads a store, or else a CSV file with these `columns`, of which nothing can be selected.
    pub fn history(
        &self,
        path: &Path,
        selection: &Selection,
        columns: &CsvColumns,
    ) -> Result<History> {
        let (start, file) = stream::open(path, self.decoding)?;
        if Store::recognises(&start) {
            // Closing any descriptor of a file releases the locks that SQLite holds on it.
            drop(file);
            self.stored_history(path, selection)
        } else if *selection != Selection::default() {
            unusable("--branch and --since need a history store")
        } else {
            columns.read(file).map_err(|it| stream::located(path, &it))
        }
    }

    /// Reads the selected runs of a store, and warns if they are of several branches.
    pub fn stored_history(&self, path: &Path, selection: &Selection) -> Result<History> {
        refuse_stream(path)?;
        // SQLite would not say why it cannot open the file.
        (path.metadata()).map_err(|error| Error::Io(format!("read {}", name(path)), error))?;
        let read = |store: Store| Ok((store.history(selection)?, store.branches()?.len()));
        let read = Store::open(path).and_then(read);
        let (history, branches) = read.map_err(|error| Error::Store(name(path), error))?;
        if selection.branch.is_none() && branches > 1 {
            self.warn(format_args!(
                "the runs of {branches} branches are read as one history; choose with --branch"
            ));
        }
        Ok(history)
    }

    /// Adds what could be read of `run` to the store at `path`, which is made if there is none.
    pub fn record(&self, run: &Run, path: &Path, checkout: &Checkout) -> Result<Recorded> {
        refuse_stream(path)?;
        run.failures().for_each(|it| self.warn(it));
        run.duplicates().iter().for_each(|it| self.warn(it));
        let mut values = run.rows().flat_map(|(row, _)| row.measurements());
        self.refuse_empty(run, !values.any(|it| it.value().is_finite()))?;
        let revisions = self.revisions(run, checkout)?;
        let rows = run.rows().map(|(row, _)| row).zip(&revisions);
        let recorded = Store::create(path).and_then(|mut store| store.record(rows));
        let recorded =
            recorded.map_err(|it| Error::Store(format!("cannot write {}", name(path)), it))?;
        if let count @ 1.. = recorded.not_finite {
            self.warn(format!("left out the values that are not finite ({count})"));
        }
        Ok(recorded)
    }

    /// The revision of each row. Runs with no commit would all be one, so their day stands for it.
    fn revisions(&self, run: &Run, checkout: &Checkout) -> Result<Vec<Revision>> {
        let current = LazyCell::new(|| self.revision(checkout));
        let revision_of = |(_, own): (_, Option<&Revision>)| match own {
            Some(own) => checkout.overriding(own),
            None => current.clone(),
        };
        let mut revisions: Vec<_> = run.rows().map(revision_of).collect();
        let is_unknown = |revision: &Revision| ["", UNKNOWN].contains(&&*revision.commit);
        if revisions.iter().any(is_unknown) {
            let date = run.last_date().map_or_else(report_date, Ok)?;
            self.warn(format!(
                "no commit is known, so the run is called {date}; give --commit"
            ));
            for revision in revisions.iter_mut().filter(|revision| is_unknown(revision)) {
                revision.commit = date.to_string();
            }
        }
        Ok(revisions)
    }
}

/// SQLite cannot work on a stream.
fn refuse_stream(path: &Path) -> Result<()> {
    match input_file::is_stdin(path) {
        true => unusable("expected a file for the history store, found -"),
        false => Ok(()),
    }
}
