//! The graph behind C's handle.

#[expect(unsafe_code, reason = "C passes pointers")]
mod functions;
mod operators;
mod types;

use conv_cost::nn_graph::{Builder, Graph};

pub use functions::*;
pub use types::*;

use crate::status::Failure;

/// A network. Only one thread may use it at a time.
pub struct ConvCostGraph {
    /// A graph from a file has none.
    builder: Option<Builder>,
    /// What the builder holds, once that has been asked for.
    finished: Option<Graph>,
}

impl ConvCostGraph {
    fn empty() -> Self {
        Self {
            builder: Some(Builder::new()),
            finished: None,
        }
    }

    fn read(bytes: &[u8]) -> Result<Self, Failure> {
        Ok(Self {
            builder: None,
            finished: Some(conv_cost::ethos_u::read_graph(bytes)?),
        })
    }

    fn builder(&mut self) -> Result<&mut Builder, Failure> {
        let from_a_file =
            || Failure::invalid("expected a graph that is being built, found one from a file");
        let builder = self.builder.as_mut().ok_or_else(from_a_file)?;
        self.finished = None;
        Ok(builder)
    }

    fn finished(&mut self) -> Result<&Graph, Failure> {
        let graph = match self.finished.take() {
            Some(graph) => graph,
            None => self.builder()?.clone().finish()?,
        };
        Ok(self.finished.insert(graph))
    }
}
