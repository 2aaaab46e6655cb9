//! The cost of a single [`Layer`].

use npu_config::Optimise;

use super::block::BlockConfig;
use super::cache::BlockCache;
use super::dma::{Slack, cheapest};
use super::job::{Job, Run};
use super::memory::{Operand, Placement};
use super::npu::{Cost, EthosU};
use super::operation::{Kind, Operation, rows_as_plane};
use super::shape::{HUGE_MAPS, Shape, Window};
use super::weights::Weights;
use crate::reason::first_reason;
use crate::{Axis, Bytes, CostModel, Cycles, DataType, Error, Estimate, Layer};

/// What a layer's cost depends on besides its shape. The default is a model of one layer.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Context {
    /// Where the input is.
    pub input: Placement,
    /// Where the output goes.
    pub output: Placement,
    /// The statistics of the weights.
    pub weights: Weights,
    /// The time of the layer before, during which weights can be fetched. The first has none.
    pub previous: Option<Cycles>,
}

impl Default for Context {
    fn default() -> Self {
        Self {
            input: Placement::EXTERNAL,
            output: Placement::EXTERNAL,
            weights: Weights::default(),
            previous: None,
        }
    }
}

impl Context {
    /// A layer between two others, after one that is long enough to hide the fetch of its weights.
    pub fn inner() -> Self {
        Self {
            input: Placement::INTERNAL,
            output: Placement::INTERNAL,
            previous: Some(Cycles(u64::MAX)),
            ..Self::default()
        }
    }
}

impl CostModel for EthosU {
    fn estimate_graph<'a>(
        &self,
        graph: &'a nn_graph::Graph,
        cache: &mut crate::Cache,
    ) -> Result<crate::NetworkEstimate<'a>, Error> {
        self.estimate_whole(graph, &mut cache.ethos_u)
    }

    fn estimate(&self, layer: &Layer) -> Result<Estimate, Error> {
        let choose = |operation: &Operation| BlockConfig::choose(&self.hardware, operation);
        self.estimate_layer(layer, &Context::default(), choose)
    }
}

impl EthosU {
    /// What `layer` costs in `context`, or why the NPU cannot run it.
    pub fn estimate_in(
        &self,
        layer: &Layer,
        context: &Context,
        cache: &mut BlockCache,
    ) -> Result<Estimate, Error> {
        self.estimate_layer(layer, context, |operation| {
            cache.blocking(&self.hardware, operation)
        })
    }

    fn estimate_layer(
        &self,
        layer: &Layer,
        context: &Context,
        mut choose: impl FnMut(&Operation) -> BlockConfig,
    ) -> Result<Estimate, Error> {
        let axes = plane(layer)?;
        let window = window(&axes)?;
        let (whole, copies) = self.operation(layer, axes, window)?;
        let weights = context.weights.dilated(window, &whole);
        let (mut operation, positions) = whole.within_stride_limit();
        operation.sparse = self.hardware.is_u85() && weights.are_sparse(&operation);
        let operation = self.formatted(operation);
        let operand = |shape, element: DataType, placement| Operand {
            shape,
            element_bytes: element.bytes(),
            placement,
        };
        let input = |shape| operand(shape, layer.input_type(), context.input);
        let output = |shape| operand(shape, layer.output_type(), context.output);
        let job = Job {
            operation,
            input: input(operation.input),
            second_input: None,
            output: output(operation.output),
            weights: Some(weights),
            chained: 0,
        };

        let maps = [input(whole.input), output(whole.output)].into_iter();
        let in_sram = maps.filter(|map| self.is_sram(map.placement.area));
        let map_bytes: u64 = in_sram
            .map(|map| (map.stored_elements() * map.element_bytes).next_multiple_of(16))
            .sum();
        let map_bytes = map_bytes.saturating_mul(copies);
        let blocking = choose(&operation);
        let free_bytes = match self.wants_least_sram() {
            true => 0,
            false => self.sram_limit.saturating_sub(map_bytes),
        };
        let slack = Slack {
            bytes: free_bytes,
            bytes_before: free_bytes,
            idle_cycles: context.previous.map_or(0, |cycles| cycles.0),
            is_striped: false,
            may_copy_input: context.input == Placement::EXTERNAL && self.is_dedicated(),
        };
        let encoded = weights.encode(self, &operation, &blocking);
        let op_cost = cheapest(&Run::new(self, &job, &blocking), encoded, slack, choose);
        let mut cost = Cost::default();
        cost.add(&op_cost.cost, copies * positions);
        let mut estimate = self.report(&cost, layer.macs());
        estimate.memory = Bytes(map_bytes.saturating_add(op_cost.buffer_bytes));
        estimate.unvalidated = unvalidated_reason(layer).or(first_reason! {
            whole.input.is_huge() || whole.output.is_huge() => HUGE_MAPS,
            self.optimise == Optimise::Size
                => "with --optimise Size, Vela may cascade this layer with its neighbours in a network",
            map_bytes > self.sram_limit
                => "SRAM is short, so in a network Vela may cascade this layer with its neighbours",
        });
        self.add_layer_ranges(&mut estimate);
        Ok(estimate)
    }

    /// The layer as an operation, and how many of those it takes.
    fn operation(
        &self,
        layer: &Layer,
        axes: [Axis; 2],
        window: Window,
    ) -> Result<(Operation, u64), Error> {
        let (batch, groups) = (u64::from(layer.batch()), u64::from(layer.groups()));
        let (kind, channel_groups, copies) = match layer.in_channels() {
            1 if groups > 1 => (Kind::Depthwise, groups, 1),
            _ => (Kind::Convolution, 1, groups),
        };
        let shape = |extent: fn(&Axis) -> u64, channels: u32| {
            Shape::new(
                extent(&axes[0]),
                extent(&axes[1]),
                channel_groups * u64::from(channels),
            )
        };
        let input = shape(Axis::kept_field, layer.in_channels());
        let output = shape(Axis::output, layer.out_channels());
        let (mut operation, samples) = match batch > 1 && is_matrix_product(layer) {
            true => {
                let [input, output] = [input, output].map(|row| rows_as_plane(batch, row.depth));
                (Operation::new(kind, input, output, Window::POINT), 1)
            }
            false => (Operation::new(kind, input, output, window), batch),
        };
        operation.element_bytes = layer.input_type().bytes();
        operation.upscaled = axes.iter().any(|axis| axis.input_dilation > 1);

        let is_padded = axes.iter().any(|axis| axis.input_padding != [0, 0]);
        let is_plain = kind == Kind::Convolution && !is_padded && window.dilation == [1, 1];
        if operation.window.has_long_stride() && !is_plain && !self.hardware.is_u85() {
            return Err(Error::unsupported(
                "on Ethos-U55 and U65 a stride above 3 needs an ordinary convolution without padding or dilation",
            ));
        }
        Ok((operation, copies * samples))
    }
}

/// The height and the width of a layer whose types and rank the NPU has.
fn plane(layer: &Layer) -> Result<[Axis; 2], Error> {
    for element in [layer.input_type(), layer.output_type()] {
        if !matches!(element, DataType::Int8 | DataType::Int16) {
            return Err(Error::unsupported(format_args!(
                "Ethos-U computes in int8 or int16, not in {element}"
            )));
        }
    }
    match *layer.axes() {
        [width] => Ok([Axis::new(1, 1), width]),
        [height, width] => Ok([height, width]),
        _ => Err(Error::unsupported("Ethos-U has no 3-D convolution")),
    }
}

fn window(axes: &[Axis; 2]) -> Result<Window, Error> {
    if axes.iter().any(|axis| axis.input_dilation > 2) {
        return Err(Error::unsupported("Ethos-U dilates an input by at most 2"));
    }
    let extent = |axis: &Axis| {
        axis.kernel_span()
            .max(axis.stride.max(axis.kernel_dilation).into())
    };
    if axes.iter().any(|axis| extent(axis) > Window::MAX_EXTENT) {
        let most = Window::MAX_EXTENT;
        return Err(Error::unsupported(format_args!(
            "a kernel on Ethos-U spans and steps at most {most} positions"
        )));
    }
    let dilation = |axis: Axis| u64::from(axis.kernel_dilation);
    Ok(Window {
        kernel: axes.map(|axis| axis.kernel_span().div_ceil(dilation(axis))),
        stride: axes.map(|axis| axis.stride.into()),
        dilation: axes.map(dilation),
    })
}

fn is_matrix_product(layer: &Layer) -> bool {
    layer
        .axes()
        .iter()
        .all(|axis| axis.input_span() == 1 && axis.output() == 1)
}

/// Why layers like this one were not compared with Vela, if they were not.
fn unvalidated_reason(layer: &Layer) -> Option<&'static str> {
    let any_axis = |test: fn(&Axis) -> bool| layer.axes().iter().any(test);
    let is_depthwise = layer.in_channels() == 1 && layer.out_channels() == 1;
    first_reason! {
        layer.input_type().bytes().max(layer.output_type().bytes()) > 1
            => "only 8-bit feature maps were validated",
        layer.batch() > 1 => "only a batch of 1 was validated",
        layer.groups() > 1 && !is_depthwise => "groups and depth multipliers were not validated",
        any_axis(|axis| axis.input_dilation > 1) => "transposed convolutions were not validated",
        any_axis(|axis| axis.stride > 3 || axis.kernel_dilation > 2)
            => "strides above 3 and dilations above 2 were not validated",
    }
}
