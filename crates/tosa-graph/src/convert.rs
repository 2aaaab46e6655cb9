//! From regions, whose parts refer to each other by name, to a graph.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use nn_graph::{
    Builder, Dialect, Element, Error, Graph, Node, Op, Rescaling, Role, Statistics, Tensor,
    TensorId,
};

use crate::file::{self, Operator, Region};
use crate::operator::Source;

pub(crate) fn graph(regions: &[Region<'_>]) -> Result<Graph, Error> {
    let mut converter = Converter {
        builder: Builder::of(Dialect::Tosa),
        measured: BTreeMap::new(),
        regions: regions
            .iter()
            .enumerate()
            .map(|(index, region)| (region.name, index))
            .collect(),
    };
    for (number, region) in regions.iter().enumerate() {
        if number > 0 {
            converter.builder.next_subgraph(region.name);
        }
        converter.region(region)?;
    }
    converter.builder.finish()
}

struct Converter<'a> {
    builder: Builder,
    /// By the address and length of the values, which many tensors may share.
    measured: BTreeMap<(usize, usize), Statistics>,
    regions: BTreeMap<&'a str, usize>,
}

/// The tensors and lists of sizes of a region, by name.
pub(crate) struct Scope<'a> {
    tensors: BTreeMap<&'a str, Known<'a>>,
    pub shapes: BTreeMap<&'a str, &'a [u8]>,
}

#[derive(Clone, Copy)]
pub(crate) struct Known<'a> {
    pub stored: &'a file::Tensor<'a>,
    pub role: Role,
    pub element: Element,
    /// A constant's values, in any order.
    pub values: &'a [u8],
    /// It joins the graph when it is first used.
    id: Option<TensorId>,
}

impl<'a> Scope<'a> {
    fn new(region: &'a Region<'a>) -> Result<Self, Error> {
        let is_dynamic =
            |tensor: &&file::Tensor<'_>| tensor.shape.iter().any(|size| size.cast_signed() < 0);
        if let Some(tensor) = region.tensors.iter().find(is_dynamic) {
            let found = format_args!(
                "a dynamic one in tensor {}; export the model with a fixed batch",
                quoted(tensor.name)
            );
            return Err(Error::new("fixed sizes", found));
        }
        let known = |stored: &'a file::Tensor<'a>| {
            let role = match stored.data {
                _ if stored.is_variable => Role::State,
                [] => Role::Computed,
                _ => Role::Constant,
            };
            (
                stored.name,
                Known {
                    stored,
                    role,
                    element: element(stored.element),
                    values: stored.data,
                    id: None,
                },
            )
        };
        let mut scope = Self {
            tensors: region.tensors.iter().map(known).collect(),
            shapes: region.shapes.iter().copied().collect(),
        };
        for input in &region.inputs {
            scope.entry(input)?.role = Role::Input;
        }
        Ok(scope)
    }

    pub(crate) fn get(&self, name: &str) -> Result<Known<'a>, Error> {
        self.tensors.get(name).copied().ok_or_else(|| missing(name))
    }

    /// Makes `output` a constant if `operator` only rearranges or widens one. It keeps the type in
    /// which its values are stored.
    fn fold_constant(&mut self, operator: &Operator<'_>, output: &str) -> Result<bool, Error> {
        let (name, Some(input)) = (operator.name, operator.inputs.first()) else {
            return Ok(false);
        };
        if !matches!(
            name,
            "RESHAPE" | "TRANSPOSE" | "IDENTITY" | "RESCALE" | "CAST"
        ) {
            return Ok(false);
        }
        let (input, output) = (self.get(input)?, self.entry(output)?);
        let is_rescaled_again = name == "RESCALE" && element(input.stored.element).bytes() > 2;
        let folds = (input.role, output.role, output.id) == (Role::Constant, Role::Computed, None)
            && !is_rescaled_again;
        if folds {
            *output = Known {
                stored: output.stored,
                id: None,
                ..input
            };
        }
        Ok(folds)
    }

    fn entry(&mut self, name: &str) -> Result<&mut Known<'a>, Error> {
        self.tensors.get_mut(name).ok_or_else(|| missing(name))
    }
}

fn missing(name: &str) -> Error {
    Error::new("the name of a tensor", quoted(name))
}

fn quoted(name: &str) -> alloc::string::String {
    alloc::format!("{:?}", &name[..name.floor_char_boundary(60)])
}

/// Whether a `RESCALE` multiplies its first channel by 1, if its factors are constant.
fn keeps_scale(scope: &Scope<'_>, rescale: &Operator<'_>) -> Option<bool> {
    let input = |position: usize| scope.get(rescale.inputs.get(position)?).ok();
    let (multipliers, shift) = (input(1)?, *input(2)?.values.first()?);
    let multiplier = match element(multipliers.stored.element) {
        Element::Int16 => i16::from_le_bytes(*multipliers.values.first_chunk()?).into(),
        _ => i32::from_le_bytes(*multipliers.values.first_chunk()?),
    };
    Some(i64::from(multiplier) == 1_i64.checked_shl(shift.into())?)
}

impl<'a> Converter<'a> {
    fn region(&mut self, region: &'a Region<'a>) -> Result<(), Error> {
        let mut scope = Scope::new(region)?;
        for input in &region.inputs {
            self.tensor(&mut scope, input)?;
        }
        for operator in &region.operators {
            if !matches!(operator.name, "CONST" | "CONST_SHAPE" | "VARIABLE") {
                let name = operator.outputs.first().copied().unwrap_or_default();
                let placed = |error: Error, index| match error.node() {
                    Some(_) => error,
                    None => error.in_node(index, operator.name, name),
                };
                self.operator(&mut scope, operator, name)
                    .map_err(|error| placed(error, self.builder.node_count()))?;
            }
        }
        for output in &region.outputs {
            let id = self.tensor(&mut scope, output)?;
            self.builder.output(id)?;
        }
        Ok(())
    }

    fn operator(
        &mut self,
        scope: &mut Scope<'a>,
        operator: &Operator<'a>,
        name: &str,
    ) -> Result<(), Error> {
        if scope.fold_constant(operator, name)? {
            return Ok(());
        }
        let (op, data) = Source {
            operator,
            scope,
            regions: &self.regions,
        }
        .typed()?;
        let mut inputs = Vec::with_capacity(data.len());
        for (position, input) in data.into_iter().enumerate() {
            inputs.push(match (&op, position) {
                (Op::Depthwise { .. }, 1) => self.depthwise_weights(scope, input)?,
                _ => self.tensor(scope, input)?,
            });
        }
        let mut node = Node::new(name, op, inputs);
        node.op_name = operator.name.into();
        if let Op::Rescale(_) = node.op {
            const DOUBLE_ROUND: i32 = 3;
            node.rescaling = Some(Rescaling {
                keeps_scale: keeps_scale(scope, operator) == Some(true),
                rounds_twice: operator.attributes.number == DOUBLE_ROUND,
            });
        }
        for output in &operator.outputs {
            node.outputs.push(self.tensor(scope, output)?);
        }
        self.builder.push(node).map(drop)
    }

    /// TOSA has them as height x width x channels x multiplier.
    fn depthwise_weights(&mut self, scope: &mut Scope<'a>, name: &str) -> Result<TensorId, Error> {
        let known = scope.get(name)?;
        let mut weights = self.describe(known);
        if let [height, width, channels, multiplier] = weights.shape[..] {
            weights.shape = [1, height, width, channels.saturating_mul(multiplier)].into();
        }
        if known.role == Role::Constant {
            return self.builder.tensor(weights);
        }
        let data = self.tensor(scope, name)?;
        self.builder.add(
            name,
            Op::Reshape {
                shape: weights.shape,
            },
            &[data],
        )
    }

    fn tensor(&mut self, scope: &mut Scope<'a>, name: &str) -> Result<TensorId, Error> {
        let known = scope.entry(name)?;
        if let Some(id) = known.id {
            return Ok(id);
        }
        let tensor = self.describe(*known);
        Ok(*known.id.insert(self.builder.tensor(tensor)?))
    }

    fn describe(
        &mut self,
        Known {
            stored,
            role,
            element,
            values,
            ..
        }: Known<'_>,
    ) -> Tensor {
        let mut tensor = Tensor::new(role, stored.name, &*stored.shape, element);
        if tensor.element == Element::Int8 && role == Role::Constant {
            // The values may be padded.
            let count = usize::try_from(tensor.elements()).unwrap_or(usize::MAX);
            let values = values.get(..count).unwrap_or(values);
            let depth = stored.shape.last().map_or(1, |&depth| depth as usize);
            let entry = self.measured.entry((values.as_ptr().addr(), values.len()));
            tensor.statistics =
                Some(*entry.or_insert_with(|| Statistics::measure(values, true, 0, depth)));
        }
        tensor
    }
}

pub(crate) const fn element(code: i32) -> Element {
    match code {
        1 => Element::Bool,
        2 => Element::Int4,
        3 => Element::Int8,
        4 => Element::Int16,
        5 => Element::Int32,
        6 => Element::Int48,
        7 => Element::Float32,
        8 | 9 => Element::Float16,
        17 => Element::Int64,
        _ => Element::Other,
    }
}
