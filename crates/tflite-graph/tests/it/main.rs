//! Models written with the `flatbuffers` crate's builder, and real ones.

mod with_data;

use flatbuffers::{FlatBufferBuilder, UnionWIPOffset, WIPOffset, field_index_to_field_offset};
use proptest::prelude::*;
use tflite_graph::{Activation, ElementType, ErrorKind, Model, Padding};

type Link = WIPOffset<UnionWIPOffset>;

#[derive(Clone)]
enum Value {
    Byte(u8),
    Int(i32),
    Text(&'static str),
    Bytes(Vec<u8>),
    Ints(Vec<i32>),
    Floats(Vec<f32>),
    Table(Vec<(u16, Value)>),
    Tables(Vec<Value>),
    /// A vector that names one table many times.
    Repeated(Box<Value>, usize),
}
use Value::{Byte, Bytes, Floats, Int, Ints, Repeated, Table, Tables, Text};

fn write(out: &mut FlatBufferBuilder<'_>, value: &Value) -> Option<Link> {
    Some(match value {
        Byte(_) | Int(_) => return None,
        Text(text) => out.create_string(text).as_union_value(),
        Bytes(bytes) => out.create_vector(bytes).as_union_value(),
        Ints(ints) => out.create_vector(ints).as_union_value(),
        Floats(floats) => out.create_vector(floats).as_union_value(),
        Tables(tables) => {
            let links: Vec<_> = tables.iter().filter_map(|one| write(out, one)).collect();
            out.create_vector(&links).as_union_value()
        }
        Repeated(table, count) => {
            let links = vec![write(out, table)?; *count];
            out.create_vector(&links).as_union_value()
        }
        Table(fields) => {
            let links: Vec<_> = fields.iter().map(|(_, field)| write(out, field)).collect();
            let start = out.start_table();
            for ((slot, field), link) in fields.iter().zip(links) {
                let slot = field_index_to_field_offset(*slot);
                match field {
                    Byte(byte) => out.push_slot_always(slot, *byte),
                    Int(int) => out.push_slot_always(slot, *int),
                    _ => out.push_slot_always(slot, link?),
                }
            }
            out.end_table(start).as_union_value()
        }
    })
}

/// A model whose operator codes are CONV_2D, the custom `ethos-u` and GELU.
fn file(tensors: Value, operators: Vec<Value>) -> Vec<u8> {
    let codes = vec![
        Table(vec![(0, Byte(3))]),
        Table(vec![(0, Byte(32)), (1, Text("ethos-u"))]),
        Table(vec![(0, Byte(127)), (3, Int(150))]),
    ];
    let buffer = Table(vec![(0, Bytes(vec![7, 0, 0, 0, 255, 255, 255, 255]))]);
    let graph = Table(vec![
        (0, tensors),
        (1, Ints(vec![0])),
        (3, Tables(operators)),
    ]);
    let model = Table(vec![
        (1, Tables(codes)),
        (2, Tables(vec![graph])),
        (3, Text("composed")),
        (4, Tables(vec![Table(vec![]), buffer])),
        (6, Tables(vec![Table(vec![(0, Text("plan")), (1, Int(1))])])),
    ]);
    let mut out = FlatBufferBuilder::new();
    let root = write(&mut out, &model).expect("a table has a link");
    out.finish(root, Some("TFL3"));
    out.finished_data().to_vec()
}

fn tensors() -> Value {
    let scale = Table(vec![(2, Floats(vec![0.5]))]);
    Tables(vec![
        Table(vec![
            (0, Ints(vec![1, 4, 6, 3])),
            (1, Byte(9)),
            (3, Text("in")),
            (4, scale),
        ]),
        Table(vec![(0, Ints(vec![2])), (1, Byte(2)), (2, Int(1))]),
    ])
}

fn sample() -> Vec<u8> {
    let options = Table(vec![
        (0, Byte(1)),
        (1, Int(2)),
        (2, Int(3)),
        (3, Byte(3)),
        (4, Int(4)),
    ]);
    let operators = vec![
        Table(vec![(1, Ints(vec![0, 1, -1])), (3, Byte(1)), (4, options)]),
        Table(vec![(0, Int(1)), (5, Bytes(vec![1, 4, 1]))]),
        Table(vec![(0, Int(2))]),
    ];
    file(tensors(), operators)
}

#[test]
fn what_was_written_is_read() {
    let bytes = sample();
    let model = Model::parse(&bytes).unwrap();
    assert_eq!(model.description(), "composed");
    assert_eq!(
        (model.metadata()[0].name, model.metadata()[0].data.len()),
        ("plan", 8)
    );

    let [input, axes] = &model.main().tensors[..] else {
        panic!("two tensors")
    };
    assert_eq!(
        (input.name, input.element, input.bytes()),
        ("in", ElementType::Int8, Some(72))
    );
    assert_eq!(input.quantization.as_ref().unwrap().scales, [0.5]);
    assert_eq!(axes.data, [7, -1].map(i32::to_le_bytes).as_flattened());

    let [conv, custom, gelu] = &model.main().operators[..] else {
        panic!("three operators")
    };
    assert_eq!((conv.name(), gelu.name()), ("CONV_2D", "GELU"));
    assert_eq!(conv.inputs, [Some(0), Some(1), None]);
    assert_eq!(
        (conv.options.stride, conv.options.dilation),
        ([3, 2], [1, 4])
    );
    assert_eq!(conv.options.padding, Padding::Valid);
    assert_eq!(conv.options.activation, Activation::Relu6);
    assert_eq!(
        (conv.custom_name(), custom.custom_name()),
        (None, Some("ethos-u"))
    );
    assert_eq!(custom.custom_options, [1, 4, 1]);
}

#[test]
fn an_index_out_of_range_is_named() {
    let bytes = file(tensors(), vec![Table(vec![(2, Ints(vec![2]))])]);
    assert_eq!(
        Model::parse(&bytes).unwrap_err().to_string(),
        "expected the index of one of 2 tensors, found 2; the model is damaged"
    );
}

#[test]
fn a_truncated_file_is_refused() {
    let bytes = sample();
    // The last bytes are padding.
    for length in 0..bytes.len() - 4 {
        assert!(Model::parse(&bytes[..length]).is_err(), "{length}");
    }
}

#[test]
fn a_file_that_would_unfold_to_gigabytes_is_refused() {
    let tensor = Table(vec![(0, Ints(vec![1; 50_000]))]);
    let bytes = file(Repeated(Box::new(tensor), 50_000), vec![]);
    assert_eq!(
        Model::parse(&bytes).unwrap_err().kind(),
        &ErrorKind::Overlapping
    );
}

proptest! {
    #![proptest_config(test_support::seeded())]

    #[test]
    fn damage_gives_an_error_or_indices_in_range(
        changes in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4),
    ) {
        let mut bytes = sample();
        for (place, byte) in changes {
            *place.get_mut(&mut bytes) = byte;
        }
        match Model::parse(&bytes) {
            Err(error) => prop_assert!(error.offset() <= bytes.len()),
            Ok(model) => {
                let graph = model.main();
                let mut read = graph.operators.iter().flat_map(|op| op.inputs.iter().flatten());
                prop_assert!(read.all(|&index| index < graph.tensors.len()));
            }
        }
    }
}
