//! Why a model has no arena size.

/// A fault for which TFLite Micro cannot allocate a model.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The offline plan is another graph's.
    #[error(
        "expected a memory plan for {expected} tensors, found one for {found}; the model was \
         changed after it was compiled"
    )]
    StalePlan {
        /// How many tensors the model has.
        expected: usize,
        /// How many the plan has.
        found: usize,
    },
    /// Control flow names a subgraph that the model lacks.
    #[error("expected control flow to run one of the model's subgraphs, found number {0}")]
    NoSuchSubgraph(i32),
    /// Control flow is nested past this limit.
    #[error("expected control flow to be nested at most {0} deep")]
    TooDeep(usize),
}
