//! Comparing two files or folders, whatever their kind.

use std::path::Path;

use perf_report::{Comparison, Days, Diff, Intake, OpsDiff, OpsQuery, Profile, Samples};

use crate::error::{Result, unusable};
use crate::{Workflow, stream};

/// What [`Workflow::diff`] reads, and what it takes for a change.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DiffOptions {
    /// What counts as a change.
    pub comparison: Comparison,
    /// Whether every metric is compared, and not only the main ones.
    pub all_metrics: bool,
    /// In folders, the days whose shards are read.
    pub days: Option<Days>,
    /// In profiler files, the rows that count.
    pub query: OpsQuery,
}

/// The result of [`Workflow::diff`], which depends on the kind of its files.
#[derive(Clone, Debug, PartialEq)]
pub enum Compared {
    /// Of two runs.
    Runs(Diff),
    /// Of two profiler files.
    Profiles(OpsDiff),
}

enum Side {
    Run(Samples),
    Profile(Profile),
}

impl Workflow<'_> {
    /// Compares two runs, each a file or a folder, or two profiler files. A fault in either is an error.
    pub fn diff(&self, old: &Path, new: &Path, options: &DiffOptions) -> Result<Compared> {
        let comparison = options.comparison;
        match (self.side(old, options)?, self.side(new, options)?) {
            (Side::Profile(old), Side::Profile(new)) => {
                Ok(Compared::Profiles(comparison.profiles(&old, &new)))
            }
            (Side::Run(_), Side::Run(_)) if options.query != OpsQuery::default() => {
                unusable("--devices, --op, --from and --to are for profiler files")
            }
            (Side::Run(mut old), Side::Run(mut new)) => {
                if let Some(keys) = old.pair_with(&new) {
                    let [old, new] = keys.map(|key| key.to_string());
                    self.warn(format_args!("comparing {old:?} with {new:?}"));
                }
                new.keep_what_compares_with(&old);
                let diff = comparison.samples(&old, &new);
                for difference in &diff.differences {
                    let key = plain_text::printable(&difference.key);
                    (difference.reason.iter())
                        .for_each(|it| self.error(format_args!("{key}: {it}")));
                }
                Ok(Compared::Runs(diff))
            }
            _ => unusable("expected two files of one kind, found only one profiler file"),
        }
    }

    /// Reads a file once, as it may be a pipe, and knows its kind by how it starts.
    fn side(&self, path: &Path, options: &DiffOptions) -> Result<Side> {
        let run = if input_file::is_folder(path) {
            self.gather(&[path.to_owned()], options.days)?
        } else {
            let (start, file) = stream::open(path, self.decoding)?;
            if OpsQuery::recognises(&start) {
                let read = options.query.read_to_compare(file).and_then(Profile::sound);
                let profile = self.vouched(path, read)?;
                return Ok(Side::Profile(profile));
            }
            let mut intake = Intake::new(None);
            self.load_text(&mut intake, path, &stream::text(path, file)?)?;
            self.finish(intake, None)?
        };
        self.refuse_faults(&run, "nothing was compared")?;
        run.failures().for_each(|it| self.warn(it));
        Ok(Side::Run(match options.all_metrics {
            true => Samples::all_of(&run),
            false => Samples::from(&run),
        }))
    }
}
