//! Reading earlier runs, adding one to a store, and amending a store.

use std::cell::LazyCell;
use std::path::Path;

use input_file::name;
use perf_history::{Accepted, Recorded, Selection, Store, Tip};
use perf_report::{CsvColumns, Gate, History, Key, Revision, Run, Tool};

use crate::checkout::{UNKNOWN, current_revision};
use crate::error::{Error, Result, unusable};
use crate::{Checkout, Workflow, git, report_date, stream};

impl Workflow<'_> {
    /// Reads a store, or else github-action-benchmark's `data.js` or a CSV file with these `columns`,
    /// of which nothing can be selected.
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
            unusable("--branch, --machine and --since need a history store")
        } else if Tool::of(&String::from_utf8_lossy(&start)) == Some(Tool::ActionHistory) {
            let direction = columns.is_direction_fixed.then_some(columns.direction);
            let history = History::of_action(&stream::text(path, file)?, direction);
            history.map_err(|it| stream::located(path, &it))
        } else {
            columns.read(file).map_err(|it| stream::located(path, &it))
        }
    }

    /// Reads the selected runs of a store, in git's order. Unless `selection` has another tip, they
    /// lead up to the newest run of the branch that is checked out, or else of the main one.
    pub fn stored_history(&self, path: &Path, selection: &Selection) -> Result<History> {
        let selection = self.situated(selection)?;
        let is_chosen = selection.branch.is_some() || matches!(selection.tip, Tip::Revision(..));
        let (history, count) = with_store(path, |store| {
            let history = store.history(&selection)?;
            Ok((
                history,
                if is_chosen {
                    1
                } else {
                    store.branches()?.len()
                },
            ))
        })?;
        if let (2.., Some(newest)) = (count, history.commits.last()) {
            let newest = plain_text::printable(newest);
            self.note(format_args!(
                "of {count} branches, read the runs that lead up to {newest}; choose with --branch"
            ));
        }
        Ok(history)
    }

    /// Gives `gate` the runs of its machine, in the store at `path`, that are ancestors of `run`.
    /// If it allows for no baseline, there need be no store yet, and no run of that machine or branch.
    pub fn hold_to_history(
        &self,
        gate: &mut Gate,
        run: &Run,
        path: &Path,
        (selection, checkout): (&Selection, &Checkout),
    ) -> Result<()> {
        let own = run.rows().filter_map(|(_, revision)| revision).last();
        let revision = match own.filter(|it| !is_unknown(it)) {
            Some(own) => checkout.overriding(own),
            None => self.revision(checkout),
        };
        gate.commit = Some(revision.commit.clone());
        let mut selection = selection.clone();
        selection.machine = Some(gate.machine.clone());
        selection.tip = Tip::Revision(revision, run.last_date());
        gate.history = Some(match self.stored_history(path, &selection) {
            Err(error) if gate.allow_no_baseline && error.is_lack_of_runs() => {
                self.warn(format_args!("there is no baseline yet: {error}"));
                History::default()
            }
            history => history?,
        });
        Ok(())
    }

    /// Adds what could be read of `run` to the store at `path`, which is made if there is none.
    pub fn record(&self, run: &Run, path: &Path, checkout: &Checkout) -> Result<Recorded> {
        refuse_stream(path)?;
        run.failures().for_each(|it| self.warn(it));
        run.duplicates().iter().for_each(|it| self.warn(it));
        let mut values = run.rows().flat_map(|(row, _)| row.measurements());
        self.refuse_empty(run, !values.any(|it| it.value().is_finite()))?;
        let revisions = self.revisions(run, checkout)?;
        let rows = run.rows().zip(&revisions).filter(|_| !run.is_only_past());
        let rows = rows.map(|((row, _), revision)| (row, revision, run.last_date()));
        // A whole history keeps its own commits, and goes to the branch that is being recorded.
        let branch = LazyCell::new(|| self.revision(checkout).branch);
        let on_branch = |(_, own, _): (_, &Revision, _)| Revision::new(&*branch, &own.commit);
        let earlier: Vec<_> = run.past().map(on_branch).collect();
        let past = run
            .past()
            .zip(&earlier)
            .map(|((row, _, day), revision)| (row, revision, day));
        let recorded = Store::create(path)
            .and_then(|mut store| store.record_dated(&checkout.machine, past.chain(rows)));
        let recorded =
            recorded.map_err(|it| Error::Store(format!("cannot write {}", name(path)), it))?;
        if let count @ 1.. = recorded.not_finite {
            self.warn(format!("left out the values that are not finite ({count})"));
        }
        Ok(recorded)
    }

    /// Takes the latest level of `models`, in the runs that [`stored_history`](Self::stored_history)
    /// reads, as their baseline.
    pub fn accept(
        &self,
        path: &Path,
        models: &[String],
        selection: &Selection,
    ) -> Result<Vec<Accepted>> {
        let selection = self.situated(selection)?;
        with_store(path, |store| store.accept(models, &selection))
    }

    /// Stops requiring `models`, on one machine or on all.
    pub fn forget(&self, path: &Path, models: &[String], machine: Option<&str>) -> Result<()> {
        with_store(path, |store| store.forget(models, machine))
    }

    /// Carries the history of the model `old` over to `new`.
    pub fn rename(&self, path: &Path, old: &str, new: &str) -> Result<()> {
        let new = Key::with_batch(new, "", None).or_else(unusable)?;
        with_store(path, |store| store.rename(old, new.model()))
    }

    /// `selection`, with what the working directory's repository knows.
    fn situated(&self, selection: &Selection) -> Result<Selection> {
        let mut selection = selection.clone();
        if selection.tip == Tip::Main
            && let Ok(current) = current_revision()
            && current.branch != Revision::DETACHED
        {
            selection.tip = Tip::Branch(current.branch);
        }
        if let Some(repository) = git::find()?.filter(|_| selection.commits.is_none()) {
            selection.commits = Some(git::commits(&repository)?);
        }
        Ok(selection)
    }

    /// The revision of each row. Runs with no commit would all be one, so their day stands for it.
    fn revisions(&self, run: &Run, checkout: &Checkout) -> Result<Vec<Revision>> {
        if !checkout.names_commit() && run.rows().any(|(_, own)| own.is_none()) {
            // Under any other name, no descendant of the commit would find the run.
            current_revision()?;
        }
        let current = LazyCell::new(|| self.revision(checkout));
        let revision_of = |(_, own): (_, Option<&Revision>)| match own {
            Some(own) => checkout.overriding(own),
            None => current.clone(),
        };
        let mut revisions: Vec<_> = run.rows().map(revision_of).collect();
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

fn is_unknown(revision: &Revision) -> bool {
    ["", UNKNOWN].contains(&&*revision.commit)
}

/// Does `work` on a store that exists.
fn with_store<T>(
    path: &Path,
    work: impl FnOnce(&mut Store) -> std::result::Result<T, perf_history::Error>,
) -> Result<T> {
    refuse_stream(path)?;
    // SQLite would not say why it cannot open the file.
    (path.metadata()).map_err(|error| Error::Io(format!("read {}", name(path)), error))?;
    let result = Store::open(path).and_then(|mut store| work(&mut store));
    result.map_err(|error| Error::Store(name(path), error))
}

/// SQLite cannot work on a stream.
fn refuse_stream(path: &Path) -> Result<()> {
    match input_file::is_stdin(path) {
        true => unusable("expected a file for the history store, found -"),
        false => Ok(()),
    }
}
