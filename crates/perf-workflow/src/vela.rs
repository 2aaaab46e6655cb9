//! Vela's summary does not say how many operators stay on the CPU, but the model beside it does.

use std::path::Path;

use tflite_graph::Model;
use vela_summary::{CPU_OPERATORS, with_column};

/// A flatbuffer can hold no more.
const MAX_MODEL_BYTES: u64 = 2 << 30;

/// `text` with that count, if it is a summary as Vela wrote it and its model is still there.
pub(crate) fn with_cpu_operators(summary: &Path, text: &str) -> Option<String> {
    let is_untouched = text.starts_with("experiment,network,") && text.lines().count() == 2;
    if !is_untouched || text.contains(CPU_OPERATORS) {
        return None;
    }
    let name = summary.file_name()?.to_str()?;
    // The first name is that of `npu-config compile`, and the second Vela's own.
    let model = match name.strip_suffix("_summary.csv") {
        Some(stem) => format!("{stem}.tflite"),
        None => format!("{}_vela.tflite", name.rsplit_once("_summary_")?.0),
    };
    let path = Some(summary.with_file_name(model)).filter(|it| it.is_file())?;
    let bytes = input_file::read_bytes(&path, MAX_MODEL_BYTES).ok()?;
    let model = Model::parse(&bytes).ok()?;
    let operators = model.graphs().iter().flat_map(|graph| &graph.operators);
    let on_cpu = operators.filter(|it| it.custom_name() != Some("ethos-u"));
    Some(with_column(text, CPU_OPERATORS, on_cpu.count()))
}
