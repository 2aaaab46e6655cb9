//! A TensorFlow Lite model for Vela to compile.

pub(crate) mod custom;

use flatbuffers::{
    FlatBufferBuilder, TableFinishedWIPOffset, WIPOffset, field_index_to_field_offset as slot,
};

const SIDE: i32 = 192;
const CHANNELS: [i32; 4] = [8, 32, 32, 8];

// From TensorFlow Lite's schema, as are the slot numbers.
const FLOAT32: u8 = 0;
const INT32: u8 = 2;
const INT8: u8 = 9;
const CONV_2D: u8 = 3;
const DEQUANTIZE: u8 = 6;
const CONV_2D_OPTIONS: u8 = 1;

type Table = WIPOffset<TableFinishedWIPOffset>;

#[derive(Default)]
struct Graph {
    out: FlatBufferBuilder<'static>,
    buffers: Vec<Table>,
    tensors: Vec<Table>,
    operators: Vec<Table>,
    /// Those before the one that is being built.
    subgraphs: Vec<Table>,
    /// Their indices follow those of the two built-in codes.
    custom_codes: Vec<Table>,
    metadata: Vec<Table>,
}

/// What a model computes with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbers {
    /// All of it runs on an NPU.
    Int8,
    /// The last operator, which makes floats of the result, needs the CPU.
    Int8WithFloatOutput,
    /// None of it runs on an NPU.
    Float,
}

/// Convolutions in a row, whose feature maps are too large for 2 MiB, so that every arena size under
/// test shapes the schedule.
pub fn convolutions(numbers: Numbers) -> Vec<u8> {
    let data_type = if numbers == Numbers::Float {
        FLOAT32
    } else {
        INT8
    };
    let mut graph = Graph::default();
    graph.buffer(&[]);
    let input = graph.tensor(&[1, SIDE, SIDE, CHANNELS[0]], data_type, &[]);
    let mut output = CHANNELS.windows(2).fold(input, |ifm, depths| {
        graph.convolution(ifm, data_type, depths[0], depths[1])
    });
    if numbers == Numbers::Int8WithFloatOutput {
        output = graph.dequantize(output);
    }
    graph.finish(input, output)
}

/// Two subgraphs. The first has two convolutions, which make `tensor3` and `tensor6`, and a float
/// output. The last has nothing for an NPU.
pub fn two_subgraphs() -> Vec<u8> {
    let mut graph = Graph::default();
    graph.buffer(&[]);
    let input = graph.tensor(&[1, SIDE, SIDE, 8], INT8, &[]);
    let wide = graph.convolution(input, INT8, 8, 64);
    let narrow = graph.convolution(wide, INT8, 64, 8);
    let output = graph.dequantize(narrow);
    graph.end_subgraph(input, output);
    let input = graph.tensor(&[1, SIDE, SIDE, 8], INT8, &[]);
    let output = graph.dequantize(input);
    graph.finish(input, output)
}

impl Graph {
    fn table(&mut self, fill: impl FnOnce(&mut FlatBufferBuilder)) -> Table {
        let start = self.out.start_table();
        fill(&mut self.out);
        self.out.end_table(start)
    }

    fn buffer(&mut self, bytes: &[u8]) -> u32 {
        let data = (!bytes.is_empty()).then(|| self.out.create_vector(bytes));
        let buffer = self.table(|out| {
            data.into_iter()
                .for_each(|data| out.push_slot_always(slot(0), data))
        });
        self.buffers.push(buffer);
        self.buffers.len() as u32 - 1
    }

    fn tensor(&mut self, shape: &[i32], data_type: u8, bytes: &[u8]) -> i32 {
        let index = self.tensors.len() as i32;
        let buffer = self.buffer(bytes);
        let scale = self
            .out
            .create_vector(&[if data_type == INT8 { 0.01_f32 } else { 0.0001 }]);
        let zero_point = self.out.create_vector(&[0_i64]);
        let quantization = self.table(|out| {
            out.push_slot_always(slot(2), scale);
            out.push_slot_always(slot(3), zero_point);
        });
        let shape = self.out.create_vector(shape);
        let name = self.out.create_string(&format!("tensor{index}"));
        let tensor = self.table(|out| {
            out.push_slot_always(slot(0), shape);
            out.push_slot_always(slot(1), data_type);
            out.push_slot_always(slot(2), buffer);
            out.push_slot_always(slot(3), name);
            out.push_slot_always(slot(4), quantization);
        });
        self.tensors.push(tensor);
        index
    }

    /// Adds a 3x3 convolution that keeps height and width, and returns its output.
    fn convolution(&mut self, ifm: i32, data_type: u8, ifm_depth: i32, ofm_depth: i32) -> i32 {
        let (width, sum_type) = if data_type == INT8 {
            (1, INT32)
        } else {
            (4, FLOAT32)
        };
        let bytes = 0..ofm_depth * 9 * ifm_depth * width;
        let weights = Vec::from_iter(bytes.map(|at| (at * 37 % 127) as u8));
        let weights = self.tensor(&[ofm_depth, 3, 3, ifm_depth], data_type, &weights);
        let bias = self.tensor(&[ofm_depth], sum_type, &vec![0; 4 * ofm_depth as usize]);
        let ofm = self.tensor(&[1, SIDE, SIDE, ofm_depth], data_type, &[]);
        let strides = self.table(|out| {
            out.push_slot_always(slot(1), 1_i32);
            out.push_slot_always(slot(2), 1_i32);
        });
        let inputs = self.out.create_vector(&[ifm, weights, bias]);
        let outputs = self.out.create_vector(&[ofm]);
        let operator = self.table(|out| {
            out.push_slot_always(slot(1), inputs);
            out.push_slot_always(slot(2), outputs);
            out.push_slot_always(slot(3), CONV_2D_OPTIONS);
            out.push_slot_always(slot(4), strides);
        });
        self.operators.push(operator);
        ofm
    }

    fn dequantize(&mut self, ifm: i32) -> i32 {
        let ofm = self.tensor(&[1, SIDE, SIDE, CHANNELS[3]], FLOAT32, &[]);
        let [inputs, outputs] = [ifm, ofm].map(|index| self.out.create_vector(&[index]));
        let operator = self.table(|out| {
            out.push_slot_always(slot(0), 1_u32);
            out.push_slot_always(slot(1), inputs);
            out.push_slot_always(slot(2), outputs);
        });
        self.operators.push(operator);
        ofm
    }

    fn end_subgraph(&mut self, input: i32, output: i32) {
        let tensors = self.out.create_vector(&self.tensors);
        let inputs = self.out.create_vector(&[input]);
        let outputs = self.out.create_vector(&[output]);
        let operators = self.out.create_vector(&self.operators);
        let subgraph = self.table(|out| {
            out.push_slot_always(slot(0), tensors);
            out.push_slot_always(slot(1), inputs);
            out.push_slot_always(slot(2), outputs);
            out.push_slot_always(slot(3), operators);
        });
        self.subgraphs.push(subgraph);
        self.tensors.clear();
        self.operators.clear();
    }

    fn finish(mut self, input: i32, output: i32) -> Vec<u8> {
        self.end_subgraph(input, output);
        let codes = [CONV_2D, DEQUANTIZE].map(|code| {
            self.table(|out| {
                out.push_slot_always(slot(0), code);
                out.push_slot_always(slot(3), i32::from(code));
            })
        });
        let codes = [&codes[..], &self.custom_codes].concat();
        let codes = self.out.create_vector(&codes);
        let metadata = (!self.metadata.is_empty()).then(|| self.out.create_vector(&self.metadata));
        let subgraphs = self.out.create_vector(&self.subgraphs);
        let buffers = self.out.create_vector(&self.buffers);
        let model = self.table(|out| {
            out.push_slot_always(slot(0), 3_u32);
            out.push_slot_always(slot(1), codes);
            out.push_slot_always(slot(2), subgraphs);
            out.push_slot_always(slot(4), buffers);
            if let Some(metadata) = metadata {
                out.push_slot_always(slot(6), metadata);
            }
        });
        self.out.finish(model, Some("TFL3"));
        self.out.finished_data().to_vec()
    }
}
