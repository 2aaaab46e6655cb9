//! A graph from a TensorFlow Lite model.

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

use tflite_graph::{Activation, ElementType, Model, Operator, Padding};

use super::support::Candidate;
use super::{Graph, Node, Op, Role, Settings, Tensor};
use crate::ethos_u::weights::Weights;
use crate::{Error, ErrorKind};

impl Graph {
    pub(in crate::ethos_u) fn from_tflite(model: &Model<'_>) -> Result<Self, Error> {
        let source = model.main();
        if source
            .operators
            .iter()
            .any(|operator| operator.custom_name() == Some("ethos-u"))
        {
            let found = "one that Vela has compiled; give the file that Vela was given";
            return Err(Error::expected("a model that is not compiled", found));
        }
        if source.operators.is_empty() {
            return Err(Error::expected("a model with operators", "none"));
        }
        let mut reader = Reader {
            source,
            graph: Self {
                tensors: tensors(source)?,
                outputs: source.outputs.clone(),
                ..Self::default()
            },
            is_touched: vec![false; source.tensors.len()],
            measured: BTreeMap::new(),
        };
        for (index, operator) in source.operators.iter().enumerate() {
            let read = reader.read(operator);
            read.map_err(|error| in_operator(error, index, operator))?;
        }
        Ok(reader.graph)
    }
}

/// Names the operator in what `error` expected.
fn in_operator(error: Error, index: usize, operator: &Operator<'_>) -> Error {
    let ErrorKind::Unexpected { expected, found } = error.kind() else {
        return error;
    };
    let name = operator.name();
    Error::expected(
        format_args!("{expected} in operator {index} ({name})"),
        found,
    )
}

fn tensors(source: &tflite_graph::Graph<'_>) -> Result<Vec<Tensor>, Error> {
    let convert = |tensor: &tflite_graph::Tensor<'_>| {
        let bytes = tensor.element.bits().unwrap_or(8).div_ceil(8);
        let role = if tensor.data.is_empty() {
            Role::Inner
        } else {
            Role::Constant
        };
        Tensor::new(&tensor.shape, bytes.into(), role)
    };
    let mut tensors = source
        .tensors
        .iter()
        .map(convert)
        .collect::<Result<Vec<_>, _>>()?;
    for (indices, role) in [
        (&source.outputs, Role::Output),
        (&source.inputs, Role::Input),
    ] {
        for &index in indices {
            tensors[index].role = role;
        }
    }
    Ok(tensors)
}

struct Reader<'a> {
    source: &'a tflite_graph::Graph<'a>,
    graph: Graph,
    /// Whether an operator so far reads or writes the tensor.
    is_touched: Vec<bool>,
    /// By the address and length of the values, which many operators may share.
    measured: BTreeMap<(usize, usize), Weights>,
}

impl<'a> Reader<'a> {
    fn read(&mut self, operator: &Operator<'_>) -> Result<(), Error> {
        self.check_order(operator)?;
        let name = operator.name();
        let op = Op::new(name, &self.settings(operator)?)?;
        let data = data_inputs(operator, op);
        let obstacles = match (data.first(), operator.outputs.first()) {
            (Some(&input), Some(&output)) => {
                let candidate = Candidate {
                    name,
                    op,
                    input: self.graph.tensors[input],
                    output: self.graph.tensors[output],
                    align_corners: operator.options.align_corners,
                };
                let common = self.obstacle(operator, op, &data);
                candidate
                    .obstacles()
                    .map(|own| own.filter(|_| op == Op::Other).or(common).or(own))
            }
            _ => [Some("it lacks an input or an output"); 2],
        };
        self.graph.push(Node {
            name: operator.custom_name().map_or(name.into(), custom_label),
            op,
            inputs: match obstacles {
                [Some(_), Some(_)] => operator.inputs.iter().flatten().copied().collect(),
                _ => data,
            },
            outputs: operator.outputs.clone(),
            clamps: operator.options.activation != Activation::None,
            has_varying_weights: op.has_weights() && self.varies(operator, 1),
            obstacles,
        })
    }

    /// Each tensor is written once, before it is read.
    fn check_order(&mut self, operator: &Operator<'_>) -> Result<(), Error> {
        for &input in operator.inputs.iter().flatten() {
            self.is_touched[input] = true;
        }
        for &output in &operator.outputs {
            if core::mem::replace(&mut self.is_touched[output], true) {
                return Err(Error::expected(
                    "an output that nothing used before",
                    format_args!("tensor {output}"),
                ));
            }
        }
        Ok(())
    }

    fn settings(&mut self, operator: &Operator<'_>) -> Result<Settings, Error> {
        let options = operator.options;
        let mut settings = Settings {
            kernel: options.window.map(i64::from),
            stride: options.stride.map(i64::from),
            dilation: options.dilation.map(i64::from),
            padded: options.padding == Padding::Same,
            half_pixel: options.half_pixel_centers,
            groups: 1,
            weights: Weights::default(),
        };
        let rank = match operator.name() {
            "CONV_2D" | "DEPTHWISE_CONV_2D" | "TRANSPOSE_CONV" => 4,
            "FULLY_CONNECTED" => 2,
            _ => return Ok(settings),
        };
        let weights = self
            .input(operator, 1)
            .ok_or_else(|| Error::expected("weights", "none"))?;
        match weights.shape[..] {
            [_, height, width, _] => settings.kernel = [height.into(), width.into()],
            _ if rank == 4 => {
                return Err(Error::expected(
                    "weights of 4 dimensions",
                    weights.shape.len(),
                ));
            }
            _ => {}
        }
        if let ("CONV_2D", Some(input)) = (operator.name(), self.input(operator, 0)) {
            settings.groups = groups(input, weights)?;
        }
        if weights.element.bits() == Some(8) && !weights.data.is_empty() {
            settings.weights = self.measure(weights)?;
        }
        Ok(settings)
    }

    fn measure(&mut self, weights: &tflite_graph::Tensor<'_>) -> Result<Weights, Error> {
        let values = weights.data;
        if let Some(expected) = weights
            .bytes()
            .filter(|&bytes| bytes != values.len() as u64)
        {
            return Err(Error::expected(
                format_args!("{expected} bytes of weights"),
                values.len(),
            ));
        }
        let zero = weights
            .quantization
            .as_ref()
            .and_then(|scale| scale.zero_points.first());
        let depth = weights.shape.last().map_or(1, |&depth| depth as usize);
        let entry = self.measured.entry((values.as_ptr().addr(), values.len()));
        Ok(*entry
            .or_insert_with(|| Weights::measure(values, zero.map_or(0, |&zero| zero as u8), depth)))
    }

    /// Why no Ethos-U runs the operator, for its types or its constants.
    fn obstacle(&self, operator: &Operator<'_>, op: Op, data: &[usize]) -> Option<&'static str> {
        use ElementType::{Float16, Float32, Float64};
        let maps = || {
            data.iter()
                .chain(&operator.outputs)
                .map(|&index| &self.source.tensors[index])
        };
        let only_moves = matches!(op, Op::Pad | Op::Transpose | Op::Reshape | Op::Other);
        let parameter = self.input(operator, 1);
        let bias = if matches!(op, Op::TransposedConvolution(_)) {
            3
        } else {
            2
        };
        let needs_constant =
            matches!(op, Op::Mean | Op::Pad | Op::Transpose) || operator.name().ends_with("SLICE");
        let first_scale = |tensor: &'a tflite_graph::Tensor<'a>| {
            tensor
                .quantization
                .as_ref()
                .map(|scale| (scale.scales.first(), scale.zero_points.first()))
        };
        let mut scales = maps().map(first_scale);

        if maps().any(|map| matches!(map.element, Float16 | Float32 | Float64)) {
            Some("its data is floating-point")
        } else if !only_moves && scales.clone().any(|scale| scale.is_none()) {
            Some("its data is not quantised")
        } else if op.has_weights()
            && parameter.is_some_and(|weights| weights.element.bits() != Some(8))
        {
            Some("its weights do not have 8 bits")
        } else if op.has_weights() && self.varies(operator, bias) {
            Some("its biases are not constant")
        } else if needs_constant && self.varies(operator, 1) {
            Some("its parameters are not constant")
        } else if matches!(operator.name(), "MAXIMUM" | "MINIMUM") {
            let first = scales.next()?;
            scales
                .any(|scale| scale != first)
                .then_some("its tensors differ in scale")
        } else {
            None
        }
    }

    /// Whether the operator has an input at `position` that is not a constant.
    fn varies(&self, operator: &Operator<'_>, position: usize) -> bool {
        self.input(operator, position)
            .is_some_and(|tensor| tensor.data.is_empty())
    }

    fn input(
        &self,
        operator: &Operator<'_>,
        position: usize,
    ) -> Option<&'a tflite_graph::Tensor<'a>> {
        operator
            .input(position)
            .map(|index| &self.source.tensors[index])
    }
}

/// A convolution has groups if its weights span fewer channels than its input.
fn groups(
    input: &tflite_graph::Tensor<'_>,
    weights: &tflite_graph::Tensor<'_>,
) -> Result<u64, Error> {
    let [all, each] = [input, weights].map(|tensor| tensor.shape.last().copied().unwrap_or(1));
    match all > 0 && all.is_multiple_of(each) {
        true => Ok((all / each).into()),
        false => Err(Error::expected(
            format_args!("a multiple of the weights' {each} input channels"),
            all,
        )),
    }
}

/// The inputs that are data, and not weights or parameters.
fn data_inputs(operator: &Operator<'_>, op: Op) -> Vec<usize> {
    let position = match (operator.name(), op) {
        (_, Op::Elementwise(_) | Op::Concatenation | Op::Other) => {
            return operator.inputs.iter().flatten().copied().collect();
        }
        ("SPLIT", _) => 1,
        ("TRANSPOSE_CONV", _) => 2,
        _ => 0,
    };
    operator.input(position).into_iter().collect()
}

/// A custom operator's name, made short and safe to print.
fn custom_label(name: &str) -> alloc::string::String {
    name.chars().take(64).flat_map(char::escape_debug).collect()
}
