//! Convolution costs on AI accelerators.
