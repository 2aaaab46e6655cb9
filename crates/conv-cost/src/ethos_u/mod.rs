//! Arm Ethos-U55, U65 and U85: what Vela 5.2.0 would estimate, without compiling.
//!
//! The figures agree with Vela's own model of the hardware, not with silicon.
//!
//! ```
//! use conv_cost::ethos_u::{BlockCache, Context, EthosU};
//! use conv_cost::{Axis, CostModel, DataType, Layer};
//! use npu_config::{Options, Profile, Setup};
//!
//! let mut options = Options::default();
//! options.accelerator = Some("ethos-u55-128".into());
//! let npu = EthosU::new(&Setup::new(Profile::Vela, &options)?);
//!
//! let axis = Axis::new(28, 3).with_same_padding();
//! let layer = Layer::convolution(DataType::Int8, 32, 64, &[axis, axis]).build()?;
//! let alone = npu.estimate(&layer)?;
//! assert_eq!(alone.bottleneck().map(|part| part.name), Some("MAC array"));
//!
//! // Inside a network, the layer before hides the fetch of the first weights.
//! let mut cache = BlockCache::default();
//! let inner = npu.estimate_in(&layer, &Context::inner(), &mut cache)?;
//! assert!(inner.cycles < alone.cycles);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A whole model is analysed once, as a [`Network`], and can then be costed on any number of
//! setups with [`EthosU::estimate_network`]. [`read_graph`] gives the graph of a model's file, and
//! [`LayerReport`] and [`NetworkReport`] are what the tool `conv-cost` prints.

mod block;
mod cache;
mod chart;
mod compute;
mod dma;
mod graph;
mod hardware;
mod job;
mod layer;
mod listing;
mod memory;
mod model_file;
mod network;
mod npu;
mod operation;
mod output_file;
mod program;
mod range;
mod report;
pub mod schedule;
mod shape;
mod streaming;
mod weights;

pub use cache::BlockCache;
pub use graph::{Constraint, constraints};
pub use layer::Context;
pub use listing::ListedLayer;
pub use memory::Placement;
pub use model_file::{is_model, read_graph};
pub use network::Network;
pub use npu::EthosU;
pub use output_file::FileEstimate;
pub use report::{LayerReport, NetworkReport};
pub use weights::Weights;

pub use crate::{LayerEstimate, NetworkEstimate, RankedLayer};
