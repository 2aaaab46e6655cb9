//! `op-test compare`.

use accelkit::output;
use anyhow::{Result, ensure};
use pyo3::prelude::*;
use tensor_compare::{DType, Method, Settings, Tensor, compare_in_any_order};

use crate::answer::{Answer, Reports, answer};
use crate::strided::Strided;

/// Where an array's elements are. The caller holds the array until the call returns.
#[derive(FromPyObject)]
pub(crate) struct View {
    address: usize,
    dtype: String,
    itemsize: usize,
    shape: Vec<u64>,
    /// In bytes.
    strides: Vec<isize>,
    is_big_endian: bool,
}

impl View {
    #[allow(unsafe_code, reason = "see `Strided`")]
    fn tensor(self) -> Result<Tensor<Strided>> {
        let dtype: DType = self.dtype.parse()?;
        let (size, found) = (dtype.bytes(), self.itemsize);
        ensure!(
            size == found,
            "expected {dtype} in {size} bytes, found {found}"
        );
        ensure!(
            self.shape.len() == self.strides.len(),
            "a stride is missing"
        );
        let swapped = self.is_big_endian.then(|| dtype.part().bytes());
        // SAFETY: `_compare.py` has these from a live array in the CPU's memory.
        let reader =
            unsafe { Strided::new(self.address, size, &self.shape, &self.strides, swapped) };
        Ok(Tensor::new(dtype, self.shape, reader)?)
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Keywords {
    method: Option<String>,
    rtol: Option<f64>,
    atol: Option<f64>,
    ptol: Option<f64>,
    strict: bool,
}

#[pyfunction]
pub(crate) fn compare(
    py: Python,
    actual: View,
    golden: View,
    reference: Option<View>,
    keywords: Keywords,
) -> Answer {
    answer(py, || {
        let (actual, golden) = (actual.tensor()?, golden.tensor()?);
        let reference = reference.map(View::tensor).transpose()?;
        let mut settings = Settings::default();
        settings.method = keywords.method.map(|it| it.parse()).transpose()?;
        (settings.rtol, settings.atol) = (keywords.rtol, keywords.atol);
        (settings.ptol, settings.strict) = (keywords.ptol, keywords.strict);
        if reference.is_some() {
            let method = *settings.method.get_or_insert(Method::Scaled);
            ensure!(
                matches!(method, Method::Scaled | Method::CrossCheck),
                "expected the method scaled or cross_check with a reference, found {method}"
            );
        }
        let (dtype, used) = (actual.dtype(), settings.method_for(actual.dtype()));
        let idle = settings.idle_for(dtype).into_iter();
        for name in idle.filter(|&name| name != "method" || reference.is_none()) {
            output::warn(format_args!(
                "{name} has no effect: this {dtype} is judged by {used}"
            ));
        }
        let report = compare_in_any_order(actual, golden, reference, &settings)?;
        Reports::of(&report, None)
    })
}
