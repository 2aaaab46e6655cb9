//! What `npu-config inspect` prints.

use core::fmt;

use itertools::Itertools;
use plain_text::printable;

use super::{CompiledModel, Firmware, Mismatch};
use crate::Layout;
use crate::prelude::*;

/// A compiled model held against a firmware. `Display` and `Serialize` give the tool's two reports.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Inspection<'a> {
    #[cfg_attr(feature = "serde", serde(flatten))]
    model: &'a CompiledModel,
    /// The SRAM that the model takes in that firmware.
    pub sram_bytes: u64,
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
            matches: checked(&firmware).next().map(|_| mismatches.is_empty()),
            mismatches,
            firmware,
        }
    }

    /// A warning for people, if the model needs memory that is in none of the sizes.
    pub fn warning(&self) -> Option<String> {
        let bytes = Some(self.model.unplanned_bytes).filter(|&bytes| bytes > 0)?;
        Some(format!(
            "tensors of {bytes} bytes in all have no place in the arena, and are in none of the sizes"
        ))
    }

    /// A note for people, if the firmware leaves open whether a model that matches really fits.
    pub fn note(&self) -> Option<String> {
        let (model, firmware) = (self.model, self.firmware);
        let sram_only = model.sram_bytes(Some(Layout::SramOnly));
        let is_between = |limit| (self.sram_bytes..sram_only).contains(&limit);
        let has_size = firmware.arena_cache_size.or(firmware.sram_bytes).is_some();
        match firmware.layout {
            Some(Layout::Dedicated) if model.suits(Layout::Dedicated) && !has_size => Some(
                "the memory mode gives its cache no size, so that is not checked; give \
                 --arena-cache-size"
                    .into(),
            ),
            None if model.suits(Layout::SramOnly)
                && firmware.sram_bytes.is_some_and(is_between) =>
            {
                Some(format!(
                    "with everything in SRAM, the model would need {sram_only} bytes; give \
                     --memory-mode to say whether that is so"
                ))
            }
            _ => None,
        }
    }

    fn operators(&self) -> String {
        let on_npu = self.model.npu_operator_count;
        let on_cpu = self.model.cpu_operator_counts.iter();
        let mut on_cpu = on_cpu.map(|(op, count)| format!("{count} {op}"));
        match on_cpu.len() {
            0 => format!("{on_npu} ethos-u; none on the CPU"),
            _ => format!("{on_npu} ethos-u; on the CPU, {}", on_cpu.join(", ")),
        }
    }
}

impl fmt::Display for Inspection<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let model = self.model;
        let (mode, arena_in, cache) = match model.cache_bytes {
            Some(bytes) => ("dedicated SRAM", "DRAM", format!("{bytes} bytes, in SRAM")),
            None => (
                "shared SRAM, or SRAM only; the file does not say which",
                "SRAM",
                "none apart from the arena".into(),
            ),
        };
        let arena = format!("{} bytes, in {arena_in}", model.arena_bytes);
        let flash = format!(
            "{} bytes, of which the NPU's constants are {} and its commands {}",
            model.flash_bytes, model.read_only_bytes, model.command_bytes
        );
        let npu = model.accelerator;
        let mut rows = vec![
            ("accelerator", format!("{npu} ({})", npu.config_id())),
            ("memory mode", mode.into()),
            ("arena", arena),
            ("cache", cache),
            ("flash", flash),
        ];
        if self.firmware.layout == Some(Layout::SramOnly) {
            let sram = format!("{} bytes, with the whole file", self.sram_bytes);
            rows.push(("SRAM", sram));
        }
        rows.push(("operators", self.operators()));
        let version = model.vela_version.as_ref();
        rows.extend(version.map(|it| ("compiler", format!("Vela {it}"))));
        for (name, value) in rows {
            writeln!(f, "{name:13}{}", printable(value))?;
        }
        if self.matches == Some(true) {
            writeln!(f, "\nMatches: {}", checked(&self.firmware).format(", "))?;
        }
        let mut mismatches = self.mismatches.iter();
        mismatches.try_for_each(|it| writeln!(f, "\nmismatch: {it}\n  {}", it.advice()))
    }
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
