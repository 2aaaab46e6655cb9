//! `resolve`

use accelkit::Answer;
use accelkit::output::{self, Format};
use accelkit::setup;
use anyhow::Result;
use npu_config::{
    Area, Core, CoreMemory, FrontEnd, Layout, Options, Resolution, SizeOrigin, Verdict,
};

pub(crate) fn run(options: &Options, format: Format) -> Result<Answer> {
    let resolution = npu_config::resolve(options).map_err(|error| setup::error(&error, options))?;
    match format {
        Format::Text => output::print(text(&resolution))?,
        Format::Json => output::print_json(&resolution)?,
    }
    setup::warn(&resolution, options);
    if let Err(error) = resolution.accepted() {
        output::error(setup::error(error, options));
    }
    Ok(resolution.accepted().is_ok().into())
}

fn text(resolution: &Resolution) -> String {
    match (resolution.accepted(), resolution.verdict()) {
        (Ok((front_end, core)), _) => {
            let header = ["", "reported (front end)", "compiled (core)"];
            let table = output::table(&header, &[], rows(front_end, core));
            format!(
                "Vela accepts this setup.\n\n{}\n{table}",
                overview(front_end)
            )
        }
        (_, Verdict::RejectedByCore) => {
            "Vela's front end passes this setup, but compiling fails.\n".into()
        }
        _ => "Vela's front end rejects this setup.\n".into(),
    }
}

fn overview(front_end: &FrontEnd) -> String {
    let FrontEnd {
        system_config,
        memory_mode,
        arena_cache_size,
        ..
    } = front_end;
    let megahertz = front_end.core_clock_hz / 1e6;
    let (layout, size_is) = match front_end.layout {
        Layout::Dedicated => ("SRAM is a cache", "a cap on the cache"),
        Layout::SramOnly => ("everything is in SRAM", "only a target"),
        _ => ("arena and cache share SRAM", "only a target"),
    };
    let size = match front_end.arena_cache_size_from {
        SizeOrigin::Default => "no limit".into(),
        SizeOrigin::File => format!("{arena_cache_size} bytes from the file, {size_is}"),
        _ => format!("{arena_cache_size} bytes from the command line, {size_is}"),
    };
    format!(
        "system config     {system_config}, {megahertz} MHz\n\
         memory mode       {memory_mode}: {layout}\n\
         arena cache size  {size}\n"
    )
}

fn rows(front_end: &FrontEnd, core: &Core) -> Vec<Vec<String>> {
    let mut rows = vec![row("accelerator", front_end.accelerator, core.accelerator)];
    rows.extend(Area::ALL.iter().map(|&area| {
        row(
            area,
            front_end.reported_memory(area),
            core.areas[area].memory,
        )
    }));
    rows.extend(
        core.memories()
            .flat_map(|used| memory_rows(front_end, used)),
    );
    rows
}

fn memory_rows(front_end: &FrontEnd, used: &CoreMemory) -> [Vec<String>; 7] {
    let stated = front_end.memory(used.memory);
    let name = |field| format!("{}.{field}", used.memory);
    // Rounded as the core rounds it, so that equal figures look equal.
    let bandwidth = (front_end.bytes_per_cycle(used.memory) * 1e6).round() / 1e6;
    [
        row(name("bytes_per_cycle"), bandwidth, used.bytes_per_cycle),
        row(name("ports_used"), stated.ports_used, used.ports_used),
        row(name("burst_length"), stated.burst_length, used.burst_length),
        row(name("read_latency"), stated.read_latency, used.read_latency),
        row(
            name("write_latency"),
            stated.write_latency,
            used.write_latency,
        ),
        row(name("max_reads"), "not read", used.max_reads),
        row(name("max_writes"), "not read", used.max_writes),
    ]
}

fn row(name: impl ToString, front_end: impl ToString, core: impl ToString) -> Vec<String> {
    vec![name.to_string(), front_end.to_string(), core.to_string()]
}
