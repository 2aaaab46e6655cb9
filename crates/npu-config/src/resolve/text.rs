//! A [`Resolution`] for people.

use core::fmt;

use plain_text::{printable, table};

use crate::prelude::*;
use crate::{Area, Core, CoreMemory, FrontEnd, Layout, Resolution, SizeOrigin, Verdict};

impl fmt::Display for Resolution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Ok((front_end, core)) = self.accepted() else {
            return f.write_str(match self.verdict() {
                Verdict::RejectedByCore => {
                    "Vela's front end passes this setup, but compiling fails.\n"
                }
                _ => "Vela's front end rejects this setup.\n",
            });
        };
        writeln!(f, "Vela accepts this setup.\n\n{}", overview(front_end))?;
        let header = ["", "reported (front end)", "compiled (core)"];
        table(&header, &[], rows(front_end, core)).fmt(f)
    }
}

fn overview(front_end: &FrontEnd) -> String {
    let [system_config, memory_mode] =
        [&front_end.system_config, &front_end.memory_mode].map(printable);
    let arena_cache_size = front_end.arena_cache_size;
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

fn rows(front_end: &FrontEnd, core: &Core) -> Vec<[String; 3]> {
    let mut rows = vec![row("accelerator", front_end.accelerator, core.accelerator)];
    for &area in Area::ALL {
        let reported = front_end.reported_memory(area);
        rows.push(row(area, reported, core.areas[area].memory));
    }
    for used in core.memories() {
        rows.extend(memory_rows(front_end, used));
    }
    rows
}

fn memory_rows(front_end: &FrontEnd, used: &CoreMemory) -> [[String; 3]; 7] {
    let stated = front_end.memory(used.memory);
    let name = |field| format!("{}.{field}", used.memory);
    // Rounded as the core rounds it, so that equal figures look equal.
    let bandwidth = libm::round(front_end.bytes_per_cycle(used.memory) * 1e6) / 1e6;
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

fn row(name: impl ToString, front_end: impl ToString, core: impl ToString) -> [String; 3] {
    [name.to_string(), front_end.to_string(), core.to_string()]
}
