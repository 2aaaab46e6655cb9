//! What `inspect` prints.

use accelkit::output;
use itertools::Itertools;
use npu_config::{CompiledModel, Firmware, Footprint, Layout, Mismatch};
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Report<'a> {
    #[serde(flatten)]
    model: &'a CompiledModel,
    #[serde(flatten)]
    footprint: Footprint,
    /// Null if there was nothing to check.
    pub(super) matches: Option<bool>,
    mismatches: Vec<Explained>,
    #[serde(skip)]
    firmware: &'a Firmware,
}

#[derive(Serialize)]
struct Explained {
    #[serde(flatten)]
    mismatch: Mismatch,
    message: String,
    advice: String,
}

impl<'a> Report<'a> {
    pub(super) fn new(model: &'a CompiledModel, firmware: &'a Firmware) -> Self {
        let explain = |mismatch: Mismatch| Explained {
            mismatch,
            message: mismatch.to_string(),
            advice: mismatch.advice(),
        };
        let mismatches = firmware.mismatches(model).into_iter().map(explain);
        let mismatches = mismatches.collect_vec();
        Self {
            model,
            footprint: firmware.footprint(model),
            matches: checked(firmware).next().map(|_| mismatches.is_empty()),
            mismatches,
            firmware,
        }
    }

    pub(super) fn text(&self) -> String {
        let (model, taken) = (self.model, self.footprint);
        let (mode, arena_in, cache) = match model.cache_bytes {
            Some(bytes) => ("dedicated SRAM", "DRAM", format!("{bytes} bytes, in SRAM")),
            None => (
                "shared SRAM, or SRAM only; the file does not say which",
                "SRAM",
                "none apart from the arena".into(),
            ),
        };
        let constants_in = match taken {
            _ if taken.sram_bytes > taken.arena_cache_bytes => "SRAM",
            _ if taken.flash_bytes < model.read_only_bytes => "DRAM",
            _ => "flash",
        };
        let npu = model.accelerator;
        let mut rows = vec![
            ("accelerator", format!("{npu} ({})", npu.config_id())),
            ("memory mode", mode.into()),
            (
                "arena",
                format!("{} bytes, in {arena_in}", model.arena_bytes),
            ),
            ("cache", cache),
            (
                "constants",
                format!("{} bytes, in {constants_in}", model.read_only_bytes),
            ),
            (
                "whole file",
                format!(
                    "{} bytes, with {} of commands",
                    model.file_bytes, model.command_bytes
                ),
            ),
            ("operators", self.operators()),
        ];
        let version = model.vela_version.as_ref();
        rows.extend(version.map(|it| ("compiler", format!("Vela {}", it.escape_debug()))));

        let rows = rows
            .iter()
            .map(|(name, value)| format!("{name:13}{value}\n"));
        rows.chain(self.verdict()).collect()
    }

    fn operators(&self) -> String {
        let on_npu = self.model.npu_operator_count;
        let on_cpu = self.model.cpu_operator_counts.iter();
        let mut on_cpu = on_cpu.map(|(op, count)| format!("{count} {}", op.escape_debug()));
        match on_cpu.len() {
            0 => format!("{on_npu} ethos-u; none on the CPU"),
            _ => format!("{on_npu} ethos-u; on the CPU, {}", on_cpu.join(", ")),
        }
    }

    fn verdict(&self) -> Option<String> {
        let explain = |it: &Explained| format!("\nmismatch: {}\n  {}\n", it.message, it.advice);
        Some(match self.matches? {
            true => format!("\nMatches: {}\n", checked(self.firmware).join(", ")),
            false => self.mismatches.iter().map(explain).collect(),
        })
    }

    /// Says where a limit that is kept may still not be enough.
    pub(super) fn warn(&self) {
        let (model, taken) = (self.model, self.footprint);
        if model.unplanned_bytes > 0 {
            output::warn(format_args!(
                "tensors of {} bytes in all have no place in the arena, and come on top of it",
                model.unplanned_bytes
            ));
        }
        match self.firmware.flash_bytes {
            Some(_) if taken.flash_bytes < model.read_only_bytes => {
                output::warn("the setup has no constants in flash, so --flash limits nothing");
            }
            Some(limit) if (taken.flash_bytes..model.file_bytes).contains(&limit) => {
                output::warn(format_args!(
                    "the constants fit --flash, but the whole file is {} bytes over it",
                    model.file_bytes - limit
                ));
            }
            _ => {}
        }
        if let Some(limit) = self.firmware.sram_bytes {
            let mut sram_only = *self.firmware;
            let layout = *sram_only.layout.get_or_insert(Layout::SramOnly);
            let needed = sram_only.footprint(model).sram_bytes;
            if model.suits(layout) && (taken.sram_bytes..needed).contains(&limit) {
                output::note(format_args!(
                    "with its constants in SRAM too, the model would need {needed} bytes; give \
                     --memory-mode to say where they are"
                ));
            }
        }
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
