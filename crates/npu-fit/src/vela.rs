//! Confirming a search with Vela itself, on several setups at once.

use std::panic::resume_unwind;
use std::thread;

use npu_config::Setup;
use vela_runner::{Compiled, Error};

use crate::Fit;
use crate::report::text::describe;

/// What happens during [`Fit::confirm_with_vela`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Progress {
    /// This many more runs of Vela start.
    Started(usize),
    /// One of them has ended.
    Ended,
    /// People should know this: Vela failed on a setup.
    Warning(String),
}

impl Fit {
    /// [Confirms](Self::confirm) the search with `compile`, which runs Vela. Each setup of a round
    /// has a thread of its own.
    ///
    /// # Errors
    /// Those of `compile`. Once Vela has compiled any setup, its failure on another is only a warning.
    pub fn confirm_with_vela(
        &mut self,
        compile: impl Fn(&Setup) -> Result<Compiled, Error> + Sync,
        progress: impl Fn(Progress) + Sync,
    ) -> Result<(), Error> {
        let mut has_worked = false;
        self.confirm(|setups| {
            progress(Progress::Started(setups.len()));
            let results = in_parallel(setups, &|setup| {
                let result = compile(setup);
                progress(Progress::Ended);
                result
            });
            // If Vela has compiled nothing, the fault is not that of one setup.
            has_worked |= results.iter().any(Result::is_ok);
            let usages = setups.iter().zip(results).map(|(&setup, it)| match it {
                Ok(compiled) => Ok(Some(compiled.usage(setup))),
                Err(
                    error @ (Error::Failed(_) | Error::TimedOut(_) | Error::NothingOnNpu { .. }),
                ) if has_worked => {
                    progress(Progress::Warning(format!("{}: {error}", describe(setup))));
                    Ok(None)
                }
                Err(error) => Err(error),
            });
            usages.collect()
        })
    }
}

fn in_parallel<T: Send>(setups: &[&Setup], work: &(impl Fn(&Setup) -> T + Sync)) -> Vec<T> {
    thread::scope(|scope| {
        let threads = Vec::from_iter(setups.iter().map(|setup| scope.spawn(|| work(setup))));
        let results = threads.into_iter().map(|thread| thread.join());
        Vec::from_iter(results.map(|it| it.unwrap_or_else(|panic| resume_unwind(panic))))
    })
}
