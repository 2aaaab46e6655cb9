//! Numbers as Python prints them, and as people read them.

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

/// `value` to six significant digits, or to its last whole one.
pub(crate) fn short(value: f64) -> String {
    significant(value, 6).to_string()
}

/// `value` rounded to so many significant digits, but never before its point.
pub(crate) fn significant(value: f64, digits: usize) -> f64 {
    if value.abs() >= 10_f64.powi(digits as i32) {
        return value.round();
    }
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// A share as a percentage with its sign.
pub(crate) fn percent(share: f64) -> String {
    format!("{:+.1}%", share * 100.0)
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
    let units = (value * scale + 0.5) as i64;
    if !(1..10_i64.pow(15)).contains(&units) || units as f64 / scale != value {
        return false;
    }
    // With a 1 before them, the decimals keep their leading zeros.
    let (scale, mut buffer) = (scale as i64, itoa::Buffer::new());
    if decimals == 0 {
        text.push_str(buffer.format(units));
    } else {
        text.push_str(buffer.format(units / scale));
        text.push('.');
        text.push_str(&buffer.format(scale + units % scale)[1..]);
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
