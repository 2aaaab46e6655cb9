//! `accelkit._native`, on which the Python package in `python/` is built. `_native.pyi` there
//! declares all that it exports.

#![cfg(feature = "python")]

mod answer;
mod cases;
mod compare;
mod graph;
mod npu;
mod strided;
mod tflite;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::answer::Error;
    #[pymodule_export]
    use crate::cases::{Run, Table};
    #[pymodule_export]
    use crate::compare::compare;
    #[pymodule_export]
    use crate::graph::Builder;
    #[pymodule_export]
    use crate::npu::{advise, estimate, fit};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
