//! The CSV files that Vela writes beside a compiled model, from either of its cores.

mod fault;
mod layers;
mod summary;

pub use layers::LayerReport;
pub use summary::Summary;
