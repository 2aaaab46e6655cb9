//! Numbers as Python prints them.

use std::fmt::{self, Display, Write};

/// `value` rounded to so many decimals.
pub(crate) fn fixed(value: f64, decimals: usize) -> impl Display {
    fmt::from_fn(move |f| {
        if value.is_nan() {
            f.write_str("nan")
        } else {
            write!(f, "{value:.decimals$}")
        }
    })
}

/// Appends what [`fixed`] gives or, if that would change `value`, as many decimals as keep it.
/// `decimals` is at most 4.
pub(crate) fn push_exact(text: &mut String, value: f64, decimals: usize) {
    if !push_short(text, value, decimals) {
        let rounded = fixed(value, decimals).to_string();
        if value.is_nan() || rounded.parse() == Ok(value) {
            text.push_str(&rounded);
        } else {
            text.push_str(&value.to_string());
        }
    }
}

/// Appends what [`fixed`] gives.
pub(crate) fn push_rounded(text: &mut String, value: f64, decimals: usize) {
    // Writing to a `String` cannot fail.
    let _ = write!(text, "{}", fixed(value, decimals));
}

/// Appends `value` if it is positive, has at most 15 digits and needs no rounding, as is usual for
/// one that was read from a shard. The standard library takes several times as long over these.
fn push_short(text: &mut String, value: f64, decimals: usize) -> bool {
    let scale = [1.0, 1e1, 1e2, 1e3, 1e4][decimals];
    let mut units = (value * scale + 0.5) as i64;
    if !(1..10_i64.pow(15)).contains(&units) || units as f64 / scale != value {
        return false;
    }
    let mut digits = [b'0'; 15];
    let (mut start, point) = (digits.len(), digits.len() - decimals);
    while units > 0 || start >= point {
        start -= 1;
        digits[start] += (units % 10) as u8;
        units /= 10;
    }
    text.extend(digits[start..point].iter().copied().map(char::from));
    if decimals > 0 {
        text.push('.');
        text.extend(digits[point..].iter().copied().map(char::from));
    }
    true
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(test_support::seeded())]

        #[test]
        fn a_rounded_number_prints_as_the_standard_library_prints_it(units: i64, decimals in 0..=4_usize) {
            for shift in 0..64 {
                let value = (units >> shift) as f64 / 10_f64.powi(decimals as i32);
                let value: f64 = format!("{value:.decimals$}").parse()?;
                let mut text = String::new();
                push_exact(&mut text, value, decimals);
                prop_assert_eq!(text, format!("{value:.decimals$}"));
            }
        }
    }
}
