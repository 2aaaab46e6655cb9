//! Small .tflite files that claim to be huge, and what every command that reads a model says to them.

use flatbuffers::{
    FlatBufferBuilder, UnionWIPOffset, WIPOffset, field_index_to_field_offset as slot,
};

use crate::workbench::{Workbench, refused};

/// A model of `graphs` subgraphs, each with `count` tensors of `shape` and as many operators with
/// `inputs` inputs. Every list names one table over and over.
pub(crate) fn repetitive(graphs: usize, count: usize, shape: &[i32], inputs: usize) -> Vec<u8> {
    let mut out = FlatBufferBuilder::new();
    let table = |out: &mut FlatBufferBuilder<'_>, fields: &[(u16, WIPOffset<UnionWIPOffset>)]| {
        let start = out.start_table();
        for &(index, link) in fields {
            out.push_slot_always(slot(index), link);
        }
        out.end_table(start)
    };
    let shape = out.create_vector(shape).as_union_value();
    let inputs = out.create_vector(&vec![0_i32; inputs]).as_union_value();
    let parts = [
        table(&mut out, &[(0, shape)]),
        table(&mut out, &[(1, inputs)]),
    ];
    let [tensors, operators] = parts.map(|it| out.create_vector(&vec![it; count]).as_union_value());
    let graph = table(&mut out, &[(0, tensors), (3, operators)]);
    let graphs = out.create_vector(&vec![graph; graphs]).as_union_value();
    let code = table(&mut out, &[]);
    let codes = out.create_vector(&[code]).as_union_value();
    let model = table(&mut out, &[(1, codes), (2, graphs)]);
    out.finish(model, Some("TFL3"));
    out.finished_data().to_vec()
}

/// `command` takes a model, and refuses those that no reader should unfold.
pub(crate) fn check_reading(bench: &Workbench, command: &str) {
    let line = format!("{command} a.tflite");
    let sample = bench.read("classifier.tflite");
    bench.write("a.tflite", &sample);
    bench.grow("a.tflite", (2 << 30) + 1);
    refused(bench.within(64, &line), "at most 2147483648 bytes");

    let piped = format!("{command} -");
    refused(
        bench.flooded(64, &piped, b"", "y\n"),
        "a TensorFlow Lite model",
    );
    refused(bench.flooded(64, &piped, &sample, "\0"), "out of memory");

    // A list that is said to have a billion entries.
    let mut model = repetitive(1, 1, &[77; 5], 0);
    let count = model
        .windows(8)
        .position(|it| it == [5, 0, 0, 0, 77, 0, 0, 0]);
    model[count.expect("the shape") + 3] = 0x40;
    bench.write("a.tflite", model);
    refused(bench.within(64, &line), "truncated or damaged");

    bench.write("a.tflite", repetitive(10_000, 10_000, &[], 0));
    refused(bench.within(64, &line), "the same bytes used over and over");
    // In a larger file, they would pass for honest ones for longer.
    bench.grow("a.tflite", 64 << 20);
    refused(bench.within(512, &line), "at most 2000000 tensors");
    bench.write("a.tflite", repetitive(1, 10_000, &[1; 10_000], 0));
    bench.grow("a.tflite", 64 << 20);
    refused(bench.within(256, &line), "at most 16000000 numbers");
}

/// `command` costs a model, and refuses networks past the limits of the cost model.
pub(crate) fn check_costing(bench: &Workbench, command: &str) {
    for (model, cause) in [
        (
            repetitive(1, 1, &[1 << 18, 1 << 18], 1),
            "fewer than 2^36 elements",
        ),
        (repetitive(1, 1, &[1; 17], 1), "at most 16 dimensions"),
        (repetitive(1, 100_001, &[], 0), "at most 100000 operators"),
        (
            repetitive(1, 11, &[], 50_000),
            "at most 500000 inputs and outputs",
        ),
    ] {
        bench.write("a.tflite", model);
        bench.grow("a.tflite", 2 << 20);
        refused(bench.within(128, &format!("{command} a.tflite")), cause);
    }
}
