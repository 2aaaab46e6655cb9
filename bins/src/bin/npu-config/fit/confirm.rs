//! Running Vela on several setups at once, under a progress bar.

use std::panic::resume_unwind;
use std::thread;
use std::time::Duration;

use accelkit::output;
use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use npu_config::{Setup, Usage};
use npu_fit::{Doubt, Fit};
use vela_runner::{Compiled, Error};

use super::text;

pub(super) fn run(
    fit: &mut Fit,
    compile: impl Fn(&Setup) -> Result<Compiled, Error> + Sync,
) -> Result<()> {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} runs of Vela, {elapsed}")?;
    let bar = ProgressBar::new(0).with_style(style);
    let bar = bar.with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(250));

    let mut on_cpu = Vec::new();
    fit.confirm(|setups| {
        let results = in_parallel(setups, &compile, &bar);
        // If Vela has compiled nothing, the fault is not that of one setup.
        let has_worked = !on_cpu.is_empty() || results.iter().any(Result::is_ok);
        let usages = setups.iter().zip(results).map(|(&setup, it)| match it {
            Ok(compiled) => {
                on_cpu.push((setup.clone(), compiled.cpu_operator_count));
                Ok(Some(Usage::reported(&compiled.summary, setup.layout())))
            }
            Err(error @ (Error::Failed(_) | Error::TimedOut(_) | Error::NothingOnNpu { .. }))
                if has_worked =>
            {
                let setup = text::describe(setup);
                bar.suspend(|| output::warn(format_args!("{setup}: {error}")));
                Ok(None)
            }
            Err(error) => Err(error),
        });
        usages.collect()
    })?;
    drop(bar);

    let best = fit.best();
    let found = on_cpu.iter().find(|(setup, _)| *setup == best.setup);
    match found.map(|&(_, count)| Doubt::OnCpu(count)) {
        None | Some(Doubt::OnCpu(0)) => {}
        Some(doubt) if best.doubts.contains(&doubt) => {}
        Some(doubt) => output::warn(format_args!("by Vela's count, {doubt}")),
    }
    Ok(())
}

fn in_parallel<T: Send>(
    setups: &[&Setup],
    work: &(impl Fn(&Setup) -> T + Sync),
    bar: &ProgressBar,
) -> Vec<T> {
    bar.inc_length(setups.len() as u64);
    thread::scope(|scope| {
        let started = setups.iter().map(|setup| {
            scope.spawn(|| {
                let result = work(setup);
                bar.inc(1);
                result
            })
        });
        let threads = Vec::from_iter(started).into_iter();
        let results = threads.map(|it| it.join().unwrap_or_else(|panic| resume_unwind(panic)));
        results.collect()
    })
}
