//! What an operator's kernel asks of the arena. The sizes come from running each kernel on tensors
//! of several shapes and types.

use alloc::vec::Vec;

use tflite_graph::{ElementType, Graph, Operator, Tensor};

use crate::size::{Extent, Size, aligned, count, size};
use crate::{Kernel, flex};

/// The record of a kernel that was not measured. The largest measured, the LSTM's, is 688 bytes.
const UNMEASURED_RECORD: Size = size(1024);

const WORD: Size = size(4);
const POINTER: Size = size(8);

#[derive(Default)]
pub(crate) struct Demand {
    /// The operator's parsed options.
    pub(crate) options: Size,
    /// What the kernel keeps for good.
    pub(crate) kept: Size,
    /// The buffers that it needs while it runs.
    pub(crate) scratch: Vec<Size>,
    /// The descriptions of tensors that it borrows while it prepares.
    pub(crate) borrowed: Size,
    /// For a kernel that TFLite Micro lacks, the scratch that it is allowed.
    pub(crate) allowance: Option<Size>,
}

/// An operator in its graph, with the [`Extent`] of each of that graph's tensors.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub(crate) operator: &'a Operator<'a>,
    pub(crate) graph: &'a Graph<'a>,
    pub(crate) extents: &'a [Extent],
}

impl Demand {
    pub(crate) fn of(site: Site) -> Self {
        let operator = site.operator;
        let tensors = operator.inputs.iter().flatten().chain(&operator.outputs);
        let descriptions: Size = tensors.map(|&it| site.extents[it].description).sum();
        let mut demand = Self {
            // Many kernels look at one tensor twice.
            borrowed: descriptions + site.input(0).description.max(site.output().description),
            ..Self::default()
        };
        let Some(kernel) = Kernel::of(operator) else {
            let outputs = operator.outputs.iter().map(|&it| site.extents[it].bytes());
            demand.allowance = Some(outputs.map(aligned).sum());
            demand.kept = UNMEASURED_RECORD;
            return demand;
        };
        demand.options = size(kernel.options.next_multiple_of(8).into());
        demand.keep([size(kernel.record.into())]);
        match (kernel.name, operator.custom_name()) {
            ("ethos-u", _) => {
                return Self::of_npu(count(operator.inputs.len() + operator.outputs.len()));
            }
            (name, Some(_)) => demand.custom(name, site),
            (name, None) => demand.builtin(name, site, descriptions),
        }
        demand
    }

    /// For an `ethos-u` operator. The NPU's driver takes an address and a size for each tensor.
    pub(crate) fn of_npu(tensors: Size) -> Self {
        Self {
            kept: size(16),
            scratch: [tensors * POINTER; 2].into(),
            borrowed: size(96),
            ..Self::default()
        }
    }

    /// All of its scratch, laid end to end.
    pub(crate) fn scratch_bytes(&self) -> Size {
        self.scratch.iter().copied().map(aligned).sum()
    }

    fn keep<const N: usize>(&mut self, buffers: [Size; N]) {
        self.kept += buffers.map(aligned).iter().sum::<Size>();
    }

    fn builtin(&mut self, name: &str, site: Site, descriptions: Size) {
        let (input, output) = (site.input(0), site.output());
        let is_float = site.element(0) == Some(ElementType::Float32);
        let shape = |extent: Extent| (extent.rank + size(1)) * WORD;
        match name {
            "CONV_2D" | "DEPTHWISE_CONV_2D" | "TRANSPOSE_CONV" | "FULLY_CONNECTED" => {
                self.weighted(name, site, descriptions);
            }
            "MEAN" | "SUM" | "REDUCE_MAX" | "REDUCE_MIN" | "REDUCE_ALL" => {
                self.borrowed = descriptions * size(2);
                if matches!(name, "MEAN" | "SUM") && !is_float {
                    self.scratch.push(output.elements * WORD);
                }
                let axes = site.input(1).elements;
                self.scratch.extend([input.rank * WORD, axes * WORD]);
            }
            "SVDF" => {
                let filters = site.dimension(0, 0) * site.dimension(1, 0);
                self.scratch.push(filters * WORD);
                self.scratch
                    .extend((!is_float).then_some(output.elements * WORD));
            }
            // Each gate is as large as the cell state.
            "UNIDIRECTIONAL_SEQUENCE_LSTM" => self.scratch.extend([site.input(19).bytes(); 4]),
            // An input that is stored the wrong way round gets a transposed copy, for good.
            "BATCH_MATMUL" => {
                let [left, right] = site.operator.transposed();
                for (copied, input) in [(left, input), (!right, site.input(1))] {
                    if copied {
                        self.keep([size(24), shape(input), input.bytes()]);
                    }
                }
                self.keep([size(if is_float { 0 } else { 28 }), shape(output)]);
            }
            // Two tables of 513 entries.
            "SOFTMAX" if input.element_bytes == size(2) => self.keep([size(1026); 2]),
            "ADD_N" => self
                .scratch
                .push(count(site.operator.inputs.len()) * POINTER),
            "MIRROR_PAD" => self.scratch.extend([input.rank * WORD; 2]),
            "DEPTH_TO_SPACE" | "SPACE_TO_DEPTH" | "GATHER" | "GATHER_ND" | "EMBEDDING_LOOKUP"
            | "L2_POOL_2D" => self.keep([shape(output)]),
            _ => {}
        }
    }

    fn weighted(&mut self, name: &str, site: Site, descriptions: Size) {
        let (weights, output) = (site.input(1), site.output());
        let channels = site.dimension(1, if name == "DEPTHWISE_CONV_2D" { 3 } else { 0 });
        let quantization = site.tensor(1).and_then(|it| it.quantization.as_ref());
        if name != "FULLY_CONNECTED" {
            self.borrowed = descriptions * size(2);
        }
        // A multiplier and a shift for each channel.
        if name != "FULLY_CONNECTED" || quantization.is_some_and(|it| it.scales.len() > 1) {
            self.keep([channels * WORD; 2]);
        }
        if name == "TRANSPOSE_CONV" && site.element(2) != Some(ElementType::Float32) {
            // Sums are four times as wide as the numbers, and a narrow bias is widened.
            self.scratch.push(output.bytes() * size(4));
            if site.element(3) == Some(ElementType::Int16) {
                self.scratch.push(site.input(3).elements * size(8));
            }
        }
        if site.element(1) == Some(ElementType::Int4) {
            self.scratch.push(weights.elements);
        }
    }

    fn custom(&mut self, name: &str, site: Site) {
        let (input, output) = (site.input(0), site.output());
        let option = |name| size(flex::integer(site.operator.custom_options, name).unwrap_or(0));
        // A ring of 16-bit samples holds each twice.
        let ring = |samples: Size| size(40) + samples * size(4);
        let width = site.last_dimension(0).max(size(1));
        let rows = input.elements / width;
        match name {
            "TFLite_Detection_PostProcess" => {
                let (boxes, most) = (site.dimension(0, 1), option("max_detections"));
                let lists = [size(4), site.dimension(1, 2), size(1), size(1), most, most]
                    .into_iter()
                    .chain([
                        size(1),
                        most,
                        most.max(option("num_classes")),
                        most.min(boxes),
                    ]);
                self.scratch.push(boxes);
                self.scratch.extend(lists.map(|each| each * boxes * WORD));
            }
            "SignalRfft" | "SignalIrfft" => {
                let bytes = option("fft_length") * input.element_bytes;
                self.keep([size(304) + bytes * size(5) / size(2)]);
                self.scratch.extend((name == "SignalRfft").then_some(bytes));
            }
            "SignalDelay" | "SignalFramer" => {
                let (frame, step) = (option("frame_size"), option("frame_step").max(size(1)));
                let samples = match name {
                    "SignalDelay" => width + option("delay_length"),
                    _ => size(frame.0.div_ceil(step.0)) * step,
                };
                self.keep([rows * POINTER; 2]);
                self.kept += rows * aligned(ring(samples));
            }
            "SignalOverlapAdd" => {
                let frames = site.dimension(0, input.rank.0.saturating_sub(2) as usize);
                let streams = rows / frames.max(size(1));
                self.keep([streams * POINTER]);
                self.kept += streams * aligned(width * input.element_bytes);
            }
            "SignalStacker" => self.keep([ring(output.elements)]),
            "SignalFilterBank" => self.keep([(option("num_channels") + size(1)) * size(8)]),
            "SignalFilterBankSpectralSubtraction" => self.keep([option("num_channels") * WORD]),
            // A decoder for each output. The largest of the three kinds has 80 bytes.
            "TFLM_DECODE" => {
                let outputs = count(site.operator.outputs.len());
                self.keep([outputs * POINTER, outputs * size(80)]);
            }
            _ => {}
        }
    }
}

/// A tensor or a dimension that the operator lacks has a size of zero.
impl<'a> Site<'a> {
    fn input(self, position: usize) -> Extent {
        self.extent(self.operator.input(position))
    }

    fn output(self) -> Extent {
        self.extent(self.operator.outputs.first().copied())
    }

    fn extent(self, index: Option<usize>) -> Extent {
        index.map(|it| self.extents[it]).unwrap_or_default()
    }

    fn tensor(self, position: usize) -> Option<&'a Tensor<'a>> {
        Some(&self.graph.tensors[self.operator.input(position)?])
    }

    fn element(self, position: usize) -> Option<ElementType> {
        Some(self.tensor(position)?.element)
    }

    pub(crate) fn dimension(self, position: usize, axis: usize) -> Size {
        let found = self.tensor(position).and_then(|it| it.shape.get(axis));
        size(found.map_or(0, |&it| it.into()))
    }

    fn last_dimension(self, position: usize) -> Size {
        self.dimension(
            position,
            self.input(position).rank.0.saturating_sub(1) as usize,
        )
    }
}
