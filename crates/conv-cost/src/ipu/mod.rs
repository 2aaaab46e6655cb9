//! A planner and cost model for convolutions on the Graphcore IPU.
//!
//! It agrees with PopLibs' own simulated figures, not with silicon.
//!
//! ```
//! use conv_cost::ipu::{Chip, Constraints, Ipu, Stop};
//! use conv_cost::{Axis, DataType, Layer, Pass};
//!
//! let axis = Axis::new(28, 3).with_same_padding();
//! let layer = Layer::convolution(DataType::Half, 128, 128, &[axis, axis]).batch(4).build()?;
//! let ipu = Ipu::new(Chip::Mk2);
//!
//! let search = ipu.plan(&layer, Pass::Forward, &Constraints::default())?;
//! assert_eq!(search.stop, Stop::Complete);
//! assert!(ipu.check(&layer, Pass::Forward, &search.best.plan)?.is_empty());
//!
//! // What would the same plan cost without splitting the output channels?
//! let mut pinned = search.best.plan;
//! pinned.partition.out_channels = 1;
//! assert!(ipu.cost(&layer, Pass::Forward, &pinned)?.cycles() > search.best.cycles());
//! # Ok::<(), conv_cost::Error>(())
//! ```

mod calibration;
mod candidate;
mod check;
mod chip;
mod choices;
mod constraints;
mod costed;
mod fitted;
mod job;
#[cfg(feature = "serde")]
mod json;
mod lower_bound;
mod objective;
mod plan;
mod planner;
mod problem;
mod report;
mod search;
mod shape;
mod stages;
mod vertex;
mod workload;

pub use crate::search::{Search, Stop, Violation};
pub use calibration::Calibration;
pub use chip::Chip;
pub use constraints::Constraints;
pub use costed::CostedPlan;
pub use job::Job;
pub use plan::{Grouping, Method, Partition, Plan, Transform};
pub use planner::Ipu;
pub use report::{PlannedPass, WorkloadReport};
pub use workload::Workload;
