//! Models with custom operators: ones that Vela must leave to the CPU, and its own `ethos-u`.

use super::{Graph, INT8, SIDE, slot};

// From TensorFlow Lite's schema, as are the slot numbers.
const UINT8: u8 = 3;
const CUSTOM: u8 = 32;

/// What the CPU's operators in [`interrupted`] have of constants.
pub const CPU_WEIGHT_BYTES: usize = 20_000;

/// Two convolutions, with the CPU's operators `widen` and `narrow` between them. The largest feature
/// map lies between those two, where no NPU sees it.
pub fn interrupted() -> Vec<u8> {
    let mut graph = Graph::default();
    graph.buffer(&[]);
    let input = graph.feature_map(8);
    let first = graph.convolution(input, INT8, 8, 16);
    let weights = graph.tensor(&[CPU_WEIGHT_BYTES as i32], INT8, &[1; CPU_WEIGHT_BYTES]);
    let (wide, narrow) = (graph.feature_map(64), graph.feature_map(16));
    graph.custom("widen", &[first, weights], wide);
    graph.custom("narrow", &[wide], narrow);
    let output = graph.convolution(narrow, INT8, 16, 8);
    graph.finish(input, output)
}

/// A quantised model with nothing for an NPU.
pub fn only_for_cpu() -> Vec<u8> {
    let mut graph = Graph::default();
    graph.buffer(&[]);
    let (input, output) = (graph.feature_map(8), graph.feature_map(16));
    graph.custom("widen", &[input], output);
    graph.finish(input, output)
}

/// The words of a command stream for the NPU of `config_word`, behind a header of eight.
pub fn cop1(config_word: u32, commands: &[u32]) -> Vec<u32> {
    let (mark, length) = (u32::from_le_bytes(*b"COP1"), commands.len() as u32);
    let header = [mark, 0x10_0001, config_word, 0, 5, 5, 5, length << 16 | 2];
    [&header, commands].concat()
}

/// A file in the form of Vela's output, with whatever a test wants in it.
#[derive(Clone, Debug)]
pub struct Imitation {
    /// The first input of each `ethos-u` operator, in words. An operator `host` follows each.
    pub commands: Vec<Vec<u32>>,
    /// The constants, which all operators share.
    pub read_only_bytes: usize,
    /// The scratch tensor.
    pub scratch_bytes: i32,
    /// The fast scratch tensor. Without one, the scratch tensor is passed twice.
    pub fast_bytes: Option<i32>,
    /// Where the memory plan has the output. All other feature maps are at 0, and each has 16 bytes.
    pub output_offset: i32,
}

impl Imitation {
    /// The bytes of the file.
    pub fn file(&self) -> Vec<u8> {
        let mut graph = Graph::default();
        graph.buffer(&[]);
        let constants = graph.bytes(&vec![7; self.read_only_bytes]);
        let mut empty = |size| graph.tensor(&[size], UINT8, &[]);
        let scratch = empty(self.scratch_bytes);
        let fast = self.fast_bytes.map_or(scratch, &mut empty);
        let input = empty(16);
        let output = self.commands.iter().fold(input, |ifm, words| {
            let words = Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
            let commands = graph.bytes(&words);
            let [between, ofm] = [(); 2].map(|()| graph.tensor(&[16], INT8, &[]));
            let inputs = [commands, constants, scratch, fast, ifm];
            graph.custom("ethos-u", &inputs, between);
            graph.custom("host", &[between], ofm);
            ofm
        });
        let mut offsets = vec![0; graph.tensors.len()];
        offsets[output as usize] = self.output_offset;
        graph.plan(&offsets);
        graph.finish(input, output)
    }
}

impl Graph {
    fn feature_map(&mut self, depth: i32) -> i32 {
        self.tensor(&[1, SIDE, SIDE, depth], INT8, &[])
    }

    fn bytes(&mut self, bytes: &[u8]) -> i32 {
        self.tensor(&[bytes.len() as i32], UINT8, bytes)
    }

    fn custom(&mut self, name: &str, inputs: &[i32], output: i32) {
        let name = self.out.create_string(name);
        let code = self.table(|out| {
            out.push_slot_always(slot(0), CUSTOM);
            out.push_slot_always(slot(1), name);
            out.push_slot_always(slot(3), i32::from(CUSTOM));
        });
        let index = 2 + self.custom_codes.len() as u32;
        self.custom_codes.push(code);
        let [inputs, outputs] = [inputs, &[output]].map(|it| self.out.create_vector(it));
        let options = self.out.create_vector(&[0_u8]);
        let operator = self.table(|out| {
            out.push_slot_always(slot(0), index);
            out.push_slot_always(slot(1), inputs);
            out.push_slot_always(slot(2), outputs);
            out.push_slot_always(slot(5), options);
        });
        self.operators.push(operator);
    }

    fn plan(&mut self, offsets: &[i32]) {
        let words = [&[0, 1, offsets.len() as i32], offsets].concat();
        let bytes = Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
        let buffer = self.buffer(&bytes);
        let name = self.out.create_string("OfflineMemoryAllocation");
        let entry = self.table(|out| {
            out.push_slot_always(slot(0), name);
            out.push_slot_always(slot(1), buffer);
        });
        self.metadata.push(entry);
    }
}
