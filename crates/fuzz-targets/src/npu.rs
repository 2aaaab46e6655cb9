//! The readers of `npu-config`.

use npu_config::{
    CompiledModel, ConfigFile, Firmware, Inspection, LayerReport, Linter, Options, Profile, Setup,
    Summary, TflmHeader, resolve,
};

use crate::{or_show, show};

/// Runs both of Vela's readers on the file's own last sections.
pub(crate) fn ini(bytes: &[u8]) {
    let mut options = Options::default();
    options.accelerator = Some(["ethos-u55-128", "ethos-u85-256"][bytes.len() % 2].into());
    options.config = vec![ConfigFile::standard(), ConfigFile::new("board.ini", bytes)];
    options.system_config = or_show(options.system_config_names()).and_then(|mut all| all.pop());
    options.memory_mode = or_show(options.memory_mode_names()).and_then(|mut all| all.pop());
    if let Some(resolution) = or_show(resolve(&options)) {
        or_show(resolution.accepted());
        resolution.differences();
        resolution.misreadings().iter().for_each(show);
    }
    if let Some(setup) = or_show(Setup::new(Profile::Vela, &options)) {
        or_show(setup.vela_arguments());
        or_show(setup.cmake_arguments());
    }
}

/// What has been repaired needs no further repair.
pub(crate) fn lint(bytes: &[u8]) {
    let (linter, files) = (Linter::default(), [ConfigFile::new("board.ini", bytes)]);
    or_show(linter.check(&files));
    if let Some(fixed) = or_show(linter.fix(&files)) {
        let again = or_show(linter.fix(&fixed.files));
        assert!(again.is_none_or(|again| again.files == fixed.files));
    }
}

pub(crate) fn report(text: &str) {
    or_show(Summary::parse("summary.csv", text));
    or_show(LayerReport::parse_all("layers.csv", text));
}

/// A .tflite or a .pte file, against a firmware that has room for nothing.
pub(crate) fn compiled_model(bytes: &[u8]) {
    if let Ok(model) = tflite_graph::Model::parse(bytes) {
        or_show(tflm_arena::Arena::of(&model));
        let on_cpu = Vec::from_iter(bytes.iter().rev().take(256).map(|it| it % 2 == 1));
        tflm_arena::overhead(&model, &on_cpu);
    }
    if let Some(header) = or_show(TflmHeader::new(bytes, TflmHeader::NAMESPACE)) {
        show(&header);
    }
    if let Some(model) = or_show(CompiledModel::parse(bytes)) {
        assert!(model.planned_bytes <= model.arena_bytes);
        let mut firmware = Firmware::default();
        (firmware.sram_bytes, firmware.flash_bytes) = (Some(0), Some(0));
        let report = Inspection::new(&model, firmware);
        assert_eq!(report.matches, Some(false));
        show(report);
    }
}
