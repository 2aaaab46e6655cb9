//! The operators that move data, and the SRAM that maps take.

use conv_cost::nn_graph::{
    Binary, Builder, Element, Graph, Node, Op, Opaque, Role, Span, Tensor, TensorId, Unary, Window,
};
use conv_cost::{Cache, CostModel};
use npu_config::Accelerator::{U55_128, U65_256, U85_256};

use super::{is_near, npu, npu_with};

const MAP: [u32; 4] = [1, 12, 10, 24];
const MAP_BYTES: u64 = 12 * 10 * 24;

/// Vela 5.2.0's total cycles and SRAM bytes, on U55-128 and on U85-256.
type Vela = [[u64; 2]; 2];

struct Net(Builder);

impl Net {
    fn add(&mut self, op: Op, inputs: &[TensorId]) -> TensorId {
        self.0.add("", op, inputs).unwrap()
    }

    fn declare(&mut self, role: Role, shape: &[u32], element: Element) -> TensorId {
        self.0
            .tensor(Tensor::new(role, "", shape, element))
            .unwrap()
    }

    /// A neighbour that has no weights.
    fn pool(&mut self, map: TensorId) -> TensorId {
        self.add(
            Op::MaxPool {
                window: Window::same(3),
            },
            &[map],
        )
    }

    fn declared(&mut self, op: Op, input: TensorId, shape: &[u32]) -> TensorId {
        let output = self.declare(Role::Computed, shape, Element::Int8);
        self.0
            .push(Node::new("", op, [input]).with_outputs([output]))
            .unwrap();
        output
    }

    fn on_cpu(&mut self, map: TensorId) -> TensorId {
        self.declared(Op::Opaque(Opaque::Unknown), map, &MAP)
    }
}

fn graph<T>(build: impl FnOnce(&mut Net, TensorId) -> T) -> Graph {
    let mut net = Net(Builder::new());
    let input = net.declare(Role::Input, &MAP, Element::Int8);
    build(&mut net, input);
    net.0.finish().unwrap()
}

fn between_pools(ops: &[Op]) -> Graph {
    graph(|net, input| {
        let first = net.pool(input);
        let last = ops
            .iter()
            .fold(first, |map, op| net.add(op.clone(), &[map]));
        net.pool(last)
    })
}

fn totals(graph: &Graph) -> [[u64; 2]; 2] {
    let u85 = npu_with(U85_256, |options| {
        options.system_config = Some("Ethos_U85_SYS_DRAM_Mid".into());
        options.memory_mode = Some("Shared_Sram".into());
    });
    [npu(U55_128), u85].map(|npu| {
        let estimate = npu.estimate_graph(graph, &mut Cache::default()).unwrap();
        [estimate.cycles.0, estimate.sram.0]
    })
}

#[track_caller]
fn check(graph: &Graph, vela: Vela) {
    let ours = totals(graph);
    let agrees = |family: usize| {
        is_near(ours[family][0], vela[family][0]) && ours[family][1] == vela[family][1]
    };
    assert!(agrees(0) && agrees(1), "{ours:?}, not {vela:?}");
}

fn reshape(shape: &[u32]) -> Op {
    Op::Reshape {
        shape: shape.into(),
    }
}

fn transpose(order: [usize; 4]) -> Op {
    Op::Transpose {
        order: order.into(),
    }
}

/// A start, a count and a step for the rows and for the columns.
fn slice(rows: (u32, u32, i32), columns: (u32, u32, i32)) -> Op {
    let spans = [(0, 1, 1), rows, columns, (0, 24, 1)].map(|(start, count, step)| Span {
        start,
        count,
        step,
    });
    Op::Slice {
        spans: spans.into(),
        reshaped: None,
    }
}

fn resize(factor: u32, bilinear: bool, half_pixel: bool) -> Op {
    Op::Resize {
        size: [12 * factor, 10 * factor],
        bilinear,
        align_corners: false,
        half_pixel,
    }
}

#[test]
fn a_reshape_is_free_unless_its_input_has_another_reader() {
    check(
        &between_pools(&[reshape(&[1, 10, 12, 24])]),
        [[16_260, 5760], [12_368, 5760]],
    );
    let shared = graph(|net, input| {
        let map = net.pool(input);
        net.pool(map);
        let reshaped = net.add(reshape(&[1, 10, 12, 24]), &[map]);
        net.pool(reshaped)
    });
    check(&shared, [[28_568, 8640], [20_916, 8640]]);
}

#[test]
fn a_slice_is_read_in_place_and_only_whole_rows_keep_bricks() {
    check(
        &between_pools(&[slice((4, 8, 1), (0, 10, 1))]),
        [[13_668, 6720], [9998, 6720]],
    );
    check(
        &between_pools(&[slice((0, 6, 2), (0, 5, 2))]),
        [[10_995, 5760], [8099, 5760]],
    );
    let half_returned = graph(|net, input| {
        let (map, split) = (
            net.pool(input),
            Op::Split {
                axis: 3,
                sizes: vec![12, 12],
            },
        );
        let node = net.0.push(Node::new("", split, [map])).unwrap();
        net.pool(net.0[node].outputs[0])
    });
    check(&half_returned, [[16_387, 5760], [10_710, 5760]]);
}

#[test]
fn only_a_private_part_of_a_concatenation_is_written_in_place() {
    let joined = |is_shared: bool, op: Op| {
        graph(|net, input| {
            let first = net.pool(input);
            let second = net.pool(if is_shared { first } else { input });
            let whole = net.add(op.clone(), &[first, second]);
            matches!(op, Op::Concat { .. }).then(|| net.pool(whole))
        })
    };
    check(
        &joined(false, Op::Concat { axis: 3 }),
        [[30_732, 11_520], [21_012, 11_520]],
    );
    check(
        &joined(true, Op::Concat { axis: 3 }),
        [[34_766, 11_520], [23_286, 11_520]],
    );
    check(
        &joined(false, Op::Stack { axis: 2 }),
        [[25_912, 12_480], [18_140, 12_480]],
    );
}

#[test]
fn borders_and_tiles_are_copies() {
    let pad = |plane, channels, mirror| Op::Pad {
        amounts: vec![[0; 2], plane, plane, [0, channels]],
        mirror,
    };
    check(
        &between_pools(&[pad([0; 2], 16, false)]),
        [[24_437, 9600], [16_759, 9600]],
    );
    check(
        &between_pools(&[pad([2; 2], 0, true)]),
        [[30_140, 10_752], [21_392, 10_752]],
    );
    let multiples = vec![1, 2, 1, 2];
    check(
        &between_pools(&[Op::Tile { multiples }]),
        [[56_096, 23_040], [34_960, 23_040]],
    );
}

#[test]
fn transposes_take_passes_or_fuse_on_u85() {
    check(
        &between_pools(&[transpose([0, 3, 1, 2])]),
        [[22_339, 5760], [12_575, 7488]],
    );
    let batched = [
        reshape(&[2, 6, 10, 24]),
        transpose([0, 2, 1, 3]),
        reshape(&[1, 20, 6, 24]),
    ];
    check(&between_pools(&batched), [[23_760, 5760], [27_224, 5760]]);
    check(
        &between_pools(&[Op::Reverse { axes: vec![2] }]),
        [[16_168, 5760], [12_188, 6720]],
    );
}

#[test]
fn u65_reads_a_map_that_it_transposes_in_short_runs() {
    let mut net = Net(Builder::new());
    let planes = net.declare(Role::Input, &[1, 3, 224, 224], Element::Int8);
    net.add(transpose([0, 2, 3, 1]), &[planes]);
    let graph = net.0.finish().unwrap();
    let npu = npu_with(U65_256, |options| {
        options.system_config = Some("Ethos_U65_High_End".into());
        options.memory_mode = Some("Dedicated_Sram_384KB".into());
    });
    let found = npu.estimate_graph(&graph, &mut Cache::default()).unwrap();
    assert!(is_near(found.cycles.0, 482_439), "{}", found.cycles.0);
    assert_eq!(found.sram.0, 150_528);
}

#[test]
fn resizes_double_the_map_except_on_u85() {
    for (op, vela) in [
        (
            resize(4, false, false),
            [[173_565, 107_520], [92_482, 107_520]],
        ),
        (resize(2, true, false), [[48_265, 26_880], [29_046, 26_880]]),
        (resize(2, true, true), [[69_508, 23_040], [29_046, 26_880]]),
    ] {
        check(&between_pools(&[op]), vela);
    }
}

#[test]
fn u85_gathers_and_scatters_an_element_at_a_time() {
    let indexed = |role, positions: &[u32], op: Op| {
        graph(|net, input| {
            let map = net.pool(input);
            let rows = net.add(reshape(&[120, 24]), &[map]);
            let positions = net.declare(role, positions, Element::Int32);
            let inputs = if role == Role::Input {
                [rows, positions]
            } else {
                [positions, rows]
            };
            net.add(op, &inputs)
        })
    };
    check(
        &indexed(
            Role::Input,
            &[50],
            Op::Gather {
                axis: 0,
                batch_dims: 0,
            },
        ),
        [[8084, 5968], [9934, 5968]],
    );
    check(
        &indexed(
            Role::Constant,
            &[120, 1],
            Op::Scatter {
                shape: vec![200, 24],
            },
        ),
        [[8084, 7680], [21_184, 7680]],
    );
}

#[test]
fn a_variable_takes_sram_throughout_on_u85() {
    let streaming = graph(|net, input| {
        let handle = net.add(
            Op::VariableHandle {
                name: "past".into(),
            },
            &[],
        );
        let past = net.declared(Op::ReadVariable, handle, &[1, 4, 10, 24]);
        let joined = net.add(Op::Concat { axis: 1 }, &[past, input]);
        let recent = net.add(slice((12, 4, 1), (0, 10, 1)), &[joined]);
        net.0
            .push(Node::new("", Op::AssignVariable, [handle, recent]))
            .unwrap();
        net.pool(joined)
    });
    check(&streaming, [[17_444, 9920], [12_319, 10_240]]);
}

#[test]
fn the_cpu_works_first_or_last_if_it_can() {
    let mixed = graph(|net, input| {
        let (map, early) = (net.pool(input), net.on_cpu(input));
        let pooled = net.pool(early);
        net.pool(pooled);
        net.on_cpu(map);
        let larger = net.add(resize(2, false, false), &[map]);
        net.pool(larger)
    });
    check(&mixed, [[64_379, 32_640], [41_324, 32_640]]);
}

#[test]
fn elementwise_work_overwrites_its_input_and_keeps_a_shallow_one_out_of_bricks() {
    let residual = graph(|net, input| {
        let first = net.pool(input);
        let second = net.pool(first);
        let sum = net.add(Op::Binary(Binary::Add), &[first, second]);
        net.pool(sum)
    });
    check(&residual, [[29_332, 7680], [18_012, 7680]]);
    let shallow = graph(|net, input| {
        let image = net.add(reshape(&[1, 40, 24, 3]), &[input]);
        let pooled = net.pool(image);
        net.add(Op::Unary(Unary::Abs), &[pooled])
    });
    check(&shallow, [[20_403, 5760], [19_400, 5760]]);
}

#[test]
fn subgraphs_add_their_cycles_and_share_their_memory() {
    let pooled = |net: &mut Net, input| {
        let output = net.pool(input);
        net.0.output(output).unwrap();
    };
    let once = totals(&graph(pooled));
    let twice = totals(&graph(|net, input| {
        pooled(net, input);
        net.0.next_subgraph("second");
        let input = net.declare(Role::Input, &MAP, Element::Int8);
        pooled(net, input);
    }));
    assert_eq!(twice, once.map(|[cycles, _]| [2 * cycles, 2 * MAP_BYTES]));
}

#[test]
fn long_runs_of_free_operators_cost_nothing() {
    let (turn, views) = (
        transpose([0, 2, 1, 3]),
        [reshape(&[1, 10, 12, 24]), reshape(&MAP)],
    );
    let turns = core::iter::repeat_n(turn, 20_000);
    let ops: Vec<_> = turns
        .chain(views.into_iter().cycle().take(20_000))
        .collect();
    assert_eq!(totals(&between_pools(&ops)), totals(&between_pools(&[])));
}
