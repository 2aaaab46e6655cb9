//! What may be worth changing, by kind.
//!
//! | Code | Finds | Change |
//! |---|---|---|
//! | `float-io`, `integer-io` | Inputs and outputs that the model converts | The application provides and reads the inner type. The message has the scales. |
//! | `cpu-operator` | Each other operator on the CPU, with its constraint | The nearest form that meets it |
//! | `pad` | A pad of channels | More filters in the convolution before, or a 1x1 convolution |
//! | | A pad of the plane that does not fold | It takes over the next convolution's padding, the pool after it becomes a convolution or pads by itself, it pads with zeros, or it goes |
//! | `transpose` | One at an input or an output, one that is undone, or one before a `FULLY_CONNECTED` | It goes |
//! | | Reshapes, transposes and gathers that only shuffle channels | The next convolutions' weights do it, or a 1x1 convolution |
//! | | Any other, unless a softmax, a matrix product, an `ARG_MAX` or an LSTM needs it | Fewer axes, or one order of axes on both sides |
//! | `activation` | A `PRELU` that takes passes of its own | A `LEAKY_RELU`, which is fused |
//! | `channels` | Up to 4 channels past a multiple of 8, or up to 8 past one of 16, if they are a small share | They are pruned, in all layers that sums tie together, but never in an output |
//! | `peak-tensor` | The largest map at the peak of SRAM | The first that lowers the peak: a softmax in four parts, half the map's channels, or an image of three quarters the side |
//! | `more-sram` | `--optimise Size`, or an arena or a cache that is tight | `Performance`, or the first of 2, 4 and 8 times the size that helps |
//! | `less-sram` | A shared arena | `--optimise Size` |
//! | `memory-mode` | The other layouts among the files' modes | One mode of each, with the SRAM and the DRAM that it takes |
//! | `next-npu` | The next NPU with more MACs, and a U85 if it takes operators off the CPU | The same setup. Another family gets the system config that names it, has the same kinds of memory and is nearest in its clock. |

pub(crate) mod activations;
pub(crate) mod channels;
pub(crate) mod cpu;
pub(crate) mod edges;
pub(crate) mod pads;
pub(crate) mod peak;
pub(crate) mod setups;
pub(crate) mod shuffles;
pub(crate) mod transposes;
