//! What `npu-config inspect` prints.

use alloc::collections::BTreeMap;
use core::fmt;

use itertools::Itertools;
use plain_text::printable;

use super::{CompiledModel, Firmware, Mismatch};
use crate::prelude::*;
use crate::{Accelerator, Layout};

/// A compiled model held against a firmware. `Display` and `Serialize` give the tool's two reports.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Inspection<'a> {
    #[cfg_attr(feature = "serde", serde(flatten))]
    model: &'a CompiledModel,
    /// The SRAM that the model takes in that firmware.
    pub sram_bytes: u64,
    /// The DRAM that it takes there.
    pub dram_bytes: u64,
    /// Whether the model suits it, or `None` if the firmware states nothing to check.
    pub matches: Option<bool>,
    /// Every way in which it does not.
    #[cfg_attr(feature = "serde", serde(serialize_with = "with_advice"))]
    pub mismatches: Vec<Mismatch>,
    #[cfg_attr(feature = "serde", serde(skip))]
    firmware: Firmware,
}

impl<'a> Inspection<'a> {
    /// Holds `model` against `firmware`.
    pub fn new(model: &'a CompiledModel, firmware: Firmware) -> Self {
        let mismatches = firmware.mismatches(model);
        Self {
            model,
            sram_bytes: model.sram_bytes(firmware.layout),
            dram_bytes: model.dram_bytes(firmware.layout, firmware.has_dram),
            matches: checked(&firmware).next().map(|_| mismatches.is_empty()),
            mismatches,
            firmware,
        }
    }

    /// A note for people, if the model matches only so long as its file stays out of SRAM, and
    /// neither the firmware nor the file says where that is.
    pub fn note(&self) -> Option<String> {
        let (model, firmware) = (self.model, self.firmware);
        let sram_only = model.sram_bytes(Some(Layout::SramOnly));
        let is_between = |limit| (self.sram_bytes..sram_only).contains(&limit);
        let is_open = firmware.layout.or(model.recorded_layout()).is_none();
        (is_open && firmware.sram_bytes.is_some_and(is_between)).then(|| {
            format!(
                "the file is taken to stay outside SRAM; with everything in SRAM \
                 (--memory-mode Sram_Only), the model needs {sram_only} bytes"
            )
        })
    }

    fn rows(&self) -> Vec<(&'static str, String)> {
        let model = self.model;
        let named = |npu: Accelerator| format!("{npu} ({})", npu.config_id());
        let npus = model.accelerators().into_iter().map(named).join(", ");
        let mode = match model.recorded_layout() {
            Some(Layout::Dedicated) => "dedicated SRAM",
            Some(Layout::Shared) => "shared SRAM",
            Some(Layout::SramOnly) => "SRAM only",
            None => "shared SRAM, or SRAM only; the file does not say which",
        };
        let (arena_in, cache) = match model.cache_bytes {
            Some(bytes) => ("DRAM", format!("{bytes} bytes, in SRAM")),
            None => ("SRAM", "none apart from the arena".into()),
        };
        let arena = format!(
            "{} bytes, in {arena_in}{}",
            model.arena_bytes,
            arena_parts(model)
        );
        let flash = format!(
            "{} bytes, of which the NPU's constants are {} and its commands {}",
            model.flash_bytes, model.read_only_bytes, model.command_bytes
        );
        let mut rows = vec![
            ("accelerator", npus),
            ("memory mode", mode.into()),
            ("arena", arena),
            ("cache", cache),
            ("flash", flash),
        ];
        let with_file = |bytes| format!("{bytes} bytes, with the whole file");
        if model.layout_under(self.firmware.layout) == Layout::SramOnly {
            rows.push(("SRAM", with_file(self.sram_bytes)));
        }
        rows.extend((self.dram_bytes > 0).then(|| ("DRAM", with_file(self.dram_bytes))));
        let on_cpu = match counts(&model.cpu_operator_counts) {
            Some(on_cpu) => format!("on the CPU, {on_cpu}"),
            None => "none on the CPU".into(),
        };
        let on_npu = model.npu_operator_count;
        rows.push(("operators", format!("{on_npu} ethos-u; {on_cpu}")));
        let others = (model.program.as_ref()).and_then(|it| counts(&it.other_delegate_counts));
        rows.extend(others.map(|it| ("delegates", format!("{it}, whose memory is not counted"))));
        let version = model.vela_version.as_ref();
        rows.extend(version.map(|it| ("compiler", format!("Vela {it}"))));
        let sections = (model.partitions().iter())
            .filter_map(|it| it.system_config.as_ref().zip(it.memory_mode.as_ref()));
        let sections = sections.sorted().dedup();
        rows.extend(sections.map(|(system, mode)| ("compiled for", format!("{system}, {mode}"))));
        rows
    }
}

impl fmt::Display for Inspection<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, value) in self.rows() {
            writeln!(f, "{name:13}{}", printable(value))?;
        }
        if let Some(program) = &self.model.program {
            write!(f, "\n{program}")?;
        }
        if self.matches == Some(true) {
            writeln!(f, "\nMatches: {}", checked(&self.firmware).format(", "))?;
        }
        let mut mismatches = self.mismatches.iter();
        mismatches.try_for_each(|it| writeln!(f, "\nmismatch: {it}\n  {}", it.advice()))
    }
}

/// What an arena is made of, if that is more than Vela's plan.
fn arena_parts(model: &CompiledModel) -> String {
    let planned = model.planned_bytes;
    match (&model.program, model.arena_bytes.saturating_sub(planned)) {
        (Some(program), _) if program.scratch_is_in_file => {
            ", with the whole file, which holds the scratch".into()
        }
        (Some(_), rest) => format!(": {rest} for the methods' tensors, and {planned} of scratch"),
        (None, 0) => String::new(),
        (None, rest) => format!(": {planned} that Vela plans, and {rest} for TFLite Micro"),
    }
}

fn counts(counts: &BTreeMap<String, usize>) -> Option<String> {
    let mut each = counts.iter().map(|(name, count)| format!("{count} {name}"));
    (!counts.is_empty()).then(|| each.join(", "))
}

/// What the model is held against.
fn checked(firmware: &Firmware) -> impl Iterator<Item = &'static str> {
    let checks = [
        ("accelerator", firmware.accelerator.is_some()),
        ("memory mode", firmware.layout.is_some()),
        ("arena or cache size", firmware.arena_cache_size.is_some()),
        ("arena", firmware.arena_bytes.is_some()),
        ("SRAM", firmware.sram_bytes.is_some()),
        ("flash", firmware.flash_bytes.is_some()),
        (
            "DRAM",
            firmware.dram_bytes.is_some() || firmware.has_dram.is_some(),
        ),
    ];
    checks
        .into_iter()
        .filter_map(|(name, is_given)| is_given.then_some(name))
}

#[cfg(feature = "serde")]
fn with_advice<S: serde::Serializer>(mismatches: &[Mismatch], to: S) -> Result<S::Ok, S::Error> {
    #[derive(serde::Serialize)]
    struct Explained {
        #[serde(flatten)]
        mismatch: Mismatch,
        message: String,
        advice: String,
    }
    to.collect_seq(mismatches.iter().map(|&mismatch| Explained {
        mismatch,
        message: format!("{mismatch}"),
        advice: mismatch.advice(),
    }))
}
