//! Convolutions on the Graphcore IPU.
