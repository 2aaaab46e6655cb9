//! Reading profiler files.

use std::path::Path;

use perf_report::{DeviceRule, OpsQuery, Profile};

use crate::error::Result;
use crate::{Workflow, stream};

const MOST_CORRUPT_ROWS_NAMED: usize = 5;

impl Workflow<'_> {
    /// Adds up a profiler file, plain or gzipped, and warns of its corrupt rows.
    pub fn profile(&self, path: &Path, query: &OpsQuery) -> Result<Profile> {
        self.vouched(path, query.read(stream::open(path, self.decoding)?.1))
    }

    /// As [`profile`](Self::profile), for times that will be judged: a sum of corrupt rows is an error.
    pub fn sound_profile(&self, path: &Path, query: &OpsQuery) -> Result<Profile> {
        let read = query.read(stream::open(path, self.decoding)?.1);
        self.vouched(path, read.and_then(Profile::sound))
    }

    /// What was read from `path`, after the warnings about it.
    pub(crate) fn vouched(
        &self,
        path: &Path,
        read: std::result::Result<Profile, perf_report::Error>,
    ) -> Result<Profile> {
        let profile = read.map_err(|it| stream::located(path, &it))?;
        let (name, count) = (input_file::name(path), profile.corrupt_count);
        for row in profile.corrupt.iter().take(MOST_CORRUPT_ROWS_NAMED) {
            self.warn(format_args!("{name}:{}: {row}", row.line));
        }
        if count > 0 {
            let fate = match profile.rule {
                DeviceRule::Sum => "counted, as tt-metal does; --devices slowest leaves them out",
                _ => "left out",
            };
            self.warn(format_args!("{name}: corrupt rows ({count}) are {fate}"));
        }
        Ok(profile)
    }
}
