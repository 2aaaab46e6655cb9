//! Comparing tensors whose readers give the elements in different orders.

use std::io::{Read, Seek};

use crate::{Error, Method, Report, Settings, Tensor, compare, compare_scaled, cross_check};

/// Tensors in different orders cannot be read side by side, so they are loaded, up to this size each.
const MAX_LOADED: u64 = 2 << 30;

/// Judges `actual` as [`compare`] does. With a `third`, it does so as [`compare_scaled`] does, or as
/// [`cross_check`] does if one of `ttk`'s methods is asked for. If some are
/// in C order and some in Fortran order, all are loaded first, and each may have at most 2 GiB.
pub fn compare_in_any_order<R: Read + Seek>(
    actual: Tensor<R>,
    golden: Tensor<R>,
    third: Option<Tensor<R>>,
    settings: &Settings,
) -> Result<Report, Error> {
    let all = || [&actual, &golden].into_iter().chain(&third);
    if all().all(|tensor| tensor.is_column_major == actual.is_column_major) {
        return judge(actual, golden, third, settings);
    }
    if all().any(|tensor| tensor.bytes() > MAX_LOADED) {
        let found = "C and Fortran order; save numpy.ascontiguousarray(x)";
        let expected = "files over 2 GiB to be in one order";
        return Err(Error::expected(expected, found));
    }
    let third = third.map(Tensor::load).transpose()?;
    judge(actual.load()?, golden.load()?, third, settings)
}

fn judge<R: Read + Seek>(
    mut actual: Tensor<R>,
    mut golden: Tensor<R>,
    third: Option<Tensor<R>>,
    settings: &Settings,
) -> Result<Report, Error> {
    let is_scaled = settings.method.is_none_or(|it| it == Method::Scaled);
    let takes_scaled = Settings::default().method_for(actual.dtype) == Method::Scaled;
    match third {
        Some(mut third) if is_scaled && takes_scaled => {
            compare_scaled(&mut actual, &mut golden, Some(&mut third), None)
        }
        Some(mut third) => cross_check(&mut actual, &mut golden, &mut third, settings),
        None => compare(&mut actual, &mut golden, settings),
    }
}
