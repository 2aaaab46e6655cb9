//! From regions, whose parts refer to each other by name, to a graph.

use alloc::collections::BTreeMap;

use nn_graph::{
    Builder, Dialect, Element, Error, Graph, Node, Op, Rescaling, Role, Statistics, Tensor,
    TensorId,
};

use crate::file::{Operator, Region};
use crate::operator::Source;
use crate::prelude::*;
use crate::scope::{Scope, Symbol};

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
    /// Many tensors may share their values, so each address and length is measured once.
    measured: BTreeMap<(usize, usize), Statistics>,
    regions: BTreeMap<&'a str, usize>,
}

/// Whether a `RESCALE` multiplies its first channel by 1, if its factors are constant.
fn keeps_scale(scope: &Scope<'_>, rescale: &Operator<'_>) -> Option<bool> {
    let input = |position: usize| scope.get(rescale.inputs.get(position)?).ok();
    let (multipliers, shift) = (input(1)?, *input(2)?.values.first()?);
    let multiplier = match multipliers.stored.element {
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
        let symbol = scope.get(name)?;
        let mut weights = self.describe(symbol);
        if let [height, width, channels, multiplier] = weights.shape[..] {
            weights.shape = [1, height, width, channels.saturating_mul(multiplier)].into();
        }
        if symbol.role == Role::Constant {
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
        let symbol = scope.entry(name)?;
        if let Some(id) = symbol.id {
            return Ok(id);
        }
        let tensor = self.describe(*symbol);
        Ok(*symbol.id.insert(self.builder.tensor(tensor)?))
    }

    fn describe(&mut self, symbol: Symbol<'_>) -> Tensor {
        let (stored, role, values) = (symbol.stored, symbol.role, symbol.values);
        let mut tensor = Tensor::new(role, stored.name, &*stored.shape, symbol.element);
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
