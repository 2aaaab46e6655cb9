//! The library, through its public interface.

#![cfg(test)]

mod formats;
mod methods;
mod npy;
mod scaled;
mod with_data;

use std::io::Cursor;

use tensor_compare::{DType, Method, Report, Settings, Tensor, compare};

type Held = Tensor<Cursor<Vec<u8>>>;

fn encoded(dtype: DType, values: &[f64]) -> Vec<u8> {
    let mut bytes = Vec::new();
    values
        .iter()
        .for_each(|&value| dtype.encode(value, &mut bytes));
    bytes
}

/// A vector. A complex one takes two values for each element.
fn vector(dtype: DType, values: &[f64]) -> Held {
    let bytes = encoded(dtype, values);
    Tensor::new(
        dtype,
        vec![(bytes.len() / dtype.bytes()) as u64],
        Cursor::new(bytes),
    )
    .unwrap()
}

fn asking(method: Method) -> Settings {
    let mut settings = Settings::default();
    settings.method = Some(method);
    settings
}

fn judge(method: Method, mut actual: Held, mut golden: Held) -> Report {
    compare(&mut actual, &mut golden, &asking(method)).unwrap()
}
