//! Vela's summary lacks the CPU's operators and the deployed sizes, but the model beside it has them.

use std::path::Path;

use tflite_graph::Model;
use tflm_arena::Arena;
use vela_summary::{ARENA_BYTES, CPU_OPERATORS, FILE_BYTES, with_columns};

/// A flatbuffer can hold no more.
const MAX_MODEL_BYTES: u64 = 2 << 30;

/// `text` with those figures, if it is a summary as Vela wrote it and its model is still there.
pub(crate) fn completed(summary: &Path, text: &str) -> Option<String> {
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
    let columns = [
        (CPU_OPERATORS, on_cpu.count() as f64),
        (FILE_BYTES, bytes.len() as f64),
    ];
    let arena = Arena::of(&model).map(|it| (ARENA_BYTES, it.bytes() as f64));
    Some(with_columns(text, columns.into_iter().chain(arena)))
}
