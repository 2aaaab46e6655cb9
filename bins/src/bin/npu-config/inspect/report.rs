//! What `inspect` prints.

use accelkit::output;
use itertools::Itertools;
use npu_config::{CompiledModel, Firmware, Layout, Mismatch};
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Report<'a> {
    #[serde(flatten)]
    model: &'a CompiledModel,
    sram_bytes: u64,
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
            sram_bytes: model.sram_bytes(firmware.layout),
            matches: checked(firmware).next().map(|_| mismatches.is_empty()),
            mismatches,
            firmware,
        }
    }

    pub(super) fn text(&self) -> String {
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

    /// Says where a model that matches may still not fit.
    pub(super) fn warn(&self) {
        let (model, firmware) = (self.model, self.firmware);
        if model.unplanned_bytes > 0 {
            output::warn(format_args!(
                "tensors of {} bytes in all have no place in the arena, and are in none of the sizes",
                model.unplanned_bytes
            ));
        }
        if firmware.layout == Some(Layout::Dedicated)
            && model.suits(Layout::Dedicated)
            && firmware.arena_cache_size.or(firmware.sram_bytes).is_none()
        {
            output::note(
                "the memory mode gives its cache no size, so that is not checked; give \
                 --arena-cache-size",
            );
        }
        let sram_only = model.sram_bytes(Some(Layout::SramOnly));
        if firmware.layout.is_none()
            && model.suits(Layout::SramOnly)
            && let Some(limit) = firmware.sram_bytes
            && (self.sram_bytes..sram_only).contains(&limit)
        {
            output::note(format_args!(
                "with everything in SRAM, the model would need {sram_only} bytes; give \
                 --memory-mode to say whether that is so"
            ));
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
