//! The CSV files that Vela writes beside a compiled model, from either of its cores.

mod layers;
mod summary;
mod table;

pub use layers::LayerReport;
pub use summary::Summary;
