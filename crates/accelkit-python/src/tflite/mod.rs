//! A graph that Python built as a .tflite file, with made-up weights, for Vela to compile.

mod operator;
mod table;

use anyhow::{Result, ensure};
use flatbuffers::FlatBufferBuilder;
use nn_graph::{Element, Graph, Node, Op, Role, Tensor, TensorId};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};

use self::operator::{Operand, Operator};
use self::table::{Field, Offset, aligned, table, vector};

/// Half of what a flatbuffer can hold.
const MAX_CONSTANT_BYTES: u64 = 1 << 30;

struct Writer<'a> {
    file: FlatBufferBuilder<'a>,
    random: Pcg32,
    tensors: Vec<Offset>,
    buffers: Vec<Offset>,
    codes: Vec<u8>,
}

/// One graph always gives the same bytes.
pub(crate) fn write(graph: &Graph) -> Result<Vec<u8>> {
    let constants = (graph.tensors().iter()).filter(|it| it.role == Role::Constant);
    let bytes: u64 = constants.map(Tensor::bytes).sum();
    ensure!(
        bytes <= MAX_CONSTANT_BYTES,
        "expected at most {MAX_CONSTANT_BYTES} bytes of weights, found {bytes}"
    );
    let mut file = FlatBufferBuilder::new();
    let mut writer = Writer {
        buffers: vec![table(&mut file, [])],
        file,
        random: Pcg32::seed_from_u64(0),
        tensors: Vec::new(),
        codes: Vec::new(),
    };
    let mut channel_axes = vec![0; graph.tensors().len()];
    for node in graph.nodes() {
        if let Op::Depthwise { .. } = node.op {
            channel_axes[node.inputs[1].0] = 3;
        }
    }
    for (tensor, axis) in graph.tensors().iter().zip(channel_axes) {
        let is_constant = tensor.role == Role::Constant;
        let data = is_constant.then(|| writer.values(tensor));
        writer.tensor(tensor, axis, data);
    }
    let operators = graph.nodes().iter().map(|it| writer.operator(graph, it));
    let operators = operators.collect::<Result<Vec<_>>>()?;
    Ok(writer.finish(graph, &operators))
}

impl Writer<'_> {
    /// A bell curve with a deviation of 31, whose entropy is the 7 bits that the cost model assumes.
    fn values(&mut self, tensor: &Tensor) -> Vec<u8> {
        let mut bytes = Vec::new();
        for _ in 0..tensor.elements() {
            let draws = self.random.next_u32().to_le_bytes().map(f64::from);
            let value = ((draws.iter().sum::<f64>() - 510.0) * 0.21).round() as i64;
            bytes.extend(&value.to_le_bytes()[..tensor.element.bytes() as usize]);
        }
        bytes
    }

    /// Returns its index.
    fn tensor(&mut self, tensor: &Tensor, channel_axis: usize, data: Option<Vec<u8>>) -> i32 {
        let (file, index) = (&mut self.file, self.tensors.len());
        let kind = match tensor.element {
            Element::Int32 => 2,
            Element::Int64 => 4,
            Element::Int16 => 7,
            _ => 9,
        };
        let name = match &*tensor.name {
            "" => format!("constant_{index}"),
            name => name.into(),
        };
        let mut fields = vec![
            (0, vector(file, &tensor.shape)),
            (1, Field::Byte(kind)),
            (3, Field::Child(file.create_string(&name).as_union_value())),
        ];
        if let Some(data) = data {
            fields.push((2, Field::Word(self.buffers.len() as u32)));
            let data = aligned(file, &data);
            self.buffers.push(table(file, [(0, data)]));
        }
        if let Some(quantization) = tensor.quantization {
            let count = match quantization.is_per_channel {
                true => tensor.shape[channel_axis] as usize,
                false => 1,
            };
            let parts = [
                (2, vector(file, &vec![quantization.scale; count])),
                (3, vector(file, &vec![quantization.zero_point; count])),
                (6, Field::Word(channel_axis as u32)),
            ];
            fields.push((4, Field::Child(table(file, parts))));
        }
        self.tensors.push(table(file, fields));
        index as i32
    }

    fn operator(&mut self, graph: &Graph, node: &Node) -> Result<Offset> {
        let operator = Operator::of(graph, node)?;
        let inputs = operator.inputs.into_iter().map(|input| match input {
            Operand::Tensor(id) => id.0 as i32,
            Operand::Numbers { shape, values } => {
                let mut tensor = Tensor::constant("", shape, Element::Int32);
                tensor.quantization = None;
                let data = values.iter().flat_map(|it| it.to_le_bytes());
                self.tensor(&tensor, 0, Some(data.collect()))
            }
        });
        let inputs = Vec::from_iter(inputs);
        if !self.codes.contains(&operator.code) {
            self.codes.push(operator.code);
        }
        let code = self.codes.iter().take_while(|&&it| it != operator.code);
        let file = &mut self.file;
        let mut fields = vec![
            (0, Field::Word(code.count() as u32)),
            (1, vector(file, &inputs)),
            (2, indices(file, node.outputs.iter().copied())),
        ];
        if operator.options_tag > 0 {
            let options = Field::Child(table(file, (0..).zip(operator.options)));
            fields.extend([(3, Field::Byte(operator.options_tag)), (4, options)]);
        }
        Ok(table(file, fields))
    }

    fn finish(mut self, graph: &Graph, operators: &[Offset]) -> Vec<u8> {
        let file = &mut self.file;
        let ids = (0..graph.tensors().len()).map(TensorId);
        let inputs = ids.filter(|&id| graph[id].role == Role::Input);
        let main = [
            (0, vector(file, &self.tensors)),
            (1, indices(file, inputs)),
            (2, indices(file, graph.outputs().iter().copied())),
            (3, vector(file, operators)),
            (4, Field::Child(file.create_string("main").as_union_value())),
        ];
        let main = table(file, main);
        let code = |&code: &u8| [(0, Field::Byte(code)), (3, Field::Word(code.into()))];
        let codes = Vec::from_iter(self.codes.iter().map(|it| table(file, code(it))));
        let model = [
            (0, Field::Word(3)),
            (1, vector(file, &codes)),
            (2, vector(file, &[main])),
            (4, vector(file, &self.buffers)),
        ];
        let model = table(file, model);
        file.finish(model, Some("TFL3"));
        file.finished_data().into()
    }
}

fn indices(file: &mut FlatBufferBuilder, ids: impl Iterator<Item = TensorId>) -> Field {
    vector(file, &Vec::from_iter(ids.map(|id| id.0 as i32)))
}
