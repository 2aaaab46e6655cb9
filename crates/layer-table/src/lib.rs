#![doc = include_str!("../README.md")]

mod error;
mod estimates;
mod ethos_u;
mod ipu;
mod row;
mod table;

pub use error::{Error, ErrorKind};
pub use estimates::{Estimates, RowEstimate, Warning};
pub use table::{Hardware, Table};

impl Table<'_> {
    /// Estimates every row. The Ethos-U sections that rows name are in `config`, or are Arm's if
    /// that is empty. A table for the IPU has no use for it.
    ///
    /// # Errors
    /// If a column is missing, or a row is no layer or has a setup that Vela would reject.
    pub fn estimate(&self, config: &[npu_config::ConfigFile]) -> Result<Estimates<'_>, Error> {
        match self.hardware() {
            Hardware::EthosU => ethos_u::estimate(self, config),
            Hardware::Ipu => ipu::estimate(self),
        }
    }
}
