//! `model`

mod json;
mod text;

use accelkit::output::{self, Format};
use accelkit::setup::{Names, keep_inputs};
use accelkit::{input, model};
use anyhow::{Context, Result, ensure};
use conv_cost::ethos_u::schedule::Schedule;
use conv_cost::ethos_u::{BlockCache, EthosU, NetworkEstimate};
use npu_config::{Layout, Setup};

use crate::{args, explain, load};

/// A step takes some hundred bytes.
const MAX_SCHEDULE_BYTES: u64 = 256 << 20;

pub(crate) fn model(args: args::Model, format: Format) -> Result<()> {
    let options = args.setup.load()?;
    for written in [&args.svg, &args.save_schedule] {
        keep_inputs(written.as_deref(), Some(&args.file), &options)?;
    }
    for (schedule, svg) in [&args.schedule, &args.save_schedule]
        .into_iter()
        .flatten()
        .zip(args.svg.iter().cycle())
    {
        ensure!(
            schedule != svg,
            "expected one file for the chart and another for the schedule"
        );
        output::keep_apart(schedule, svg)?;
    }
    let setup = super::load(&options)?;
    let (network, npu) = (model::network(&args.file)?, EthosU::as_given(&setup));
    npu.accepts(&network).context(input::name(&args.file))?;
    let cache = &mut BlockCache::default();
    let schedule = match &args.schedule {
        Some(path) => Some(load::file(path, MAX_SCHEDULE_BYTES, Schedule::from_json)?),
        None if args.show_schedule || args.save_schedule.is_some() => {
            Some(npu.schedule(&network, cache).best)
        }
        None => None,
    };
    let estimate = match args.schedule.as_ref().zip(schedule.as_ref()) {
        Some((path, pinned)) => npu
            .estimate_scheduled(&network, pinned, cache)
            .context(input::name(path))?,
        None => npu.estimate_network(&network, cache),
    };
    if let Some((path, schedule)) = args.save_schedule.as_ref().zip(schedule.as_ref()) {
        ensure!(
            !input::is_stdin(path),
            "expected a file for --save-schedule, found -; --show-schedule prints it"
        );
        output::write_file(
            path,
            (serde_json::to_string_pretty(schedule)? + "\n").as_bytes(),
        )?;
    }

    let most = if args.top == 0 { usize::MAX } else { args.top };
    let svg = || estimate.svg(&Names::from(&setup).to_string(), most);
    let picture = output::save_picture(args.svg.as_deref(), format, svg)?;
    let shown = schedule.as_ref().filter(|_| args.show_schedule);
    warn(&estimate, args.schedule.is_some(), &setup);
    match format {
        _ if let Some(svg) = picture => output::print_raw(svg),
        Format::Json => output::print_json(&json::report(&args.file, &setup, &estimate, shown)),
        Format::Text => output::print(text::report(&setup, &estimate, most, shown)),
    }
}

fn warn(estimate: &NetworkEstimate<'_>, is_pinned: bool, setup: &Setup) {
    explain::warn_if_unvalidated(estimate.unvalidated);
    let arena = setup
        .memory_mode()
        .arena_cache_size
        .filter(|_| setup.layout() != Layout::Dedicated);
    if let Some(arena) = arena.filter(|&arena| estimate.sram.0 > arena) {
        output::warn(format_args!(
            "the peak of {} bytes is over the arena's {arena}",
            estimate.sram.0
        ));
    }
    if is_pinned {
        output::note("the figures and their ranges are this schedule's; Vela chooses its own");
    } else if estimate.is_tight {
        output::warn("SRAM is tight for the network, so its estimates are less sure");
    }
    let on_cpu = estimate.on_cpu().count();
    if on_cpu > 0 && estimate.cycles.0 == 0 {
        output::warn("nothing would run on the NPU, so neither time nor memory is counted");
    } else if on_cpu > 0 {
        let all = estimate.layers.len();
        output::warn(format_args!(
            "{on_cpu} of {all} operators would stay on the CPU, and their time is not counted"
        ));
    }
}

fn seconds(setup: &Setup, network: &NetworkEstimate<'_>) -> f64 {
    network.cycles.0 as f64 / setup.system_config().core_clock_hz
}
