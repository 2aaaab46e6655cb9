//! Further draws of values, which reach what one uniform draw is likely to miss.

use op_cases::{Case, TensorSpec};
use tensor_compare::{DType, Kind, Value};

/// Draws are added until the largest input has had about this many values.
const ENOUGH_VALUES: u64 = 16_384;
const MOST_DRAWS: u64 = 8;

/// The number of draws that follow the first.
pub(crate) fn further(case: &Case) -> u32 {
    let varied = case.tensors().filter(|it| it.range.low != it.range.high);
    let largest = varied.map(|it| it.shape.iter().product::<u64>()).max();
    let draws = largest.and_then(|count| ENOUGH_VALUES.checked_div(count));
    draws.unwrap_or(1).clamp(1, MOST_DRAWS) as u32
}

/// If the range of a float tensor reaches 0, halves a quarter of its values up to 16 times.
pub(crate) fn add_small_values(tensor: &TensorSpec, storage: &mut [u8], seed: u32) {
    let number = |value| match value {
        Value::Integer(value) => value as f64,
        Value::Float(value) | Value::Complex(value, _) => value,
    };
    let (low, high) = (number(tensor.range.low), number(tensor.range.high));
    let (dtype, has_zero) = (tensor.dtype, low <= 0.0 && 0.0 <= high);
    if dtype.kind() != Kind::Float || dtype.bytes() < 2 || !has_zero {
        return;
    }
    // Smaller values would vanish beside the others and make ties. Those of float16 soon run out.
    let most = if dtype == DType::Float16 { 12 } else { 16 };
    let (mut state, mut bytes) = (u64::from(seed), Vec::new());
    for element in storage.chunks_exact_mut(dtype.bytes()) {
        // A linear congruential stream, of which only the high bits are any good.
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        if state >> 62 == 0 {
            let halvings = 1 + (state >> 40) as i32 % most;
            let value = dtype.decode(element).map(number).sum::<f64>();
            bytes.clear();
            dtype.encode(value / 2f64.powi(halvings), &mut bytes);
            element.copy_from_slice(&bytes);
        }
    }
}
