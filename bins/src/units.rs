//! Quantities as people type them on a command line.

use std::time::Duration;

const EXPECTED_TIME: &str = "expected a time with its unit, such as 5ms or 800us";

/// Reads a number of bytes: `262144`, `256K`, `256KiB` or `2M`. Every multiple is a power of 1024.
pub fn parse_size(text: &str) -> Result<u64, String> {
    // `262.144` would be rounded to 262 bytes, where its writer may have meant thousands.
    let in_bytes = !text.contains(['k', 'K', 'm', 'M', 'g', 'G', 't', 'T']);
    match parse_size::Config::new().with_binary().parse_size(text) {
        Ok(bytes) if !(in_bytes && text.contains('.')) => Ok(bytes),
        _ => Err("expected a size in whole bytes, such as 262144, 256K, 256KiB or 2M".to_owned()),
    }
}

/// Reads an address. It needs its `0x`, or `31000000` would be taken for a decimal number.
pub fn parse_address(text: &str) -> Result<u64, &'static str> {
    let text = text.to_ascii_lowercase().replace('_', "");
    let address = (text.strip_prefix("0x")).and_then(|hex| u64::from_str_radix(hex, 16).ok());
    address.ok_or("expected an address in hexadecimal, such as 0x31000000")
}

/// Reads a time above 0, with its unit: `5ms`, `800us` or `1.5s`.
pub fn parse_time(text: &str) -> Result<Duration, &'static str> {
    // `1,500us` would be read as 1.5us, where its writer may have meant thousands.
    if text.contains(',') {
        return Err("expected a time without a comma, such as 1500us or 1.5ms");
    }
    let time = text.parse::<jiff::SignedDuration>().ok();
    let time = time.filter(|time| time.is_positive());
    time.map(|time| time.unsigned_abs()).ok_or(EXPECTED_TIME)
}

/// Reads a part of a latency: a number from 0 with any digits, as a script prints it, and its unit.
/// Minutes are none, since `5m` is far more likely a slip for `5ms`.
pub fn parse_allowance(text: &str) -> Result<Duration, &'static str> {
    const UNITS: [(&str, f64); 5] = [
        ("ns", 1e9),
        ("us", 1e6),
        ("µs", 1e6),
        ("ms", 1e3),
        ("s", 1.0),
    ];
    let text = text.to_lowercase();
    let seconds =
        |(unit, share)| Some(text.strip_suffix(unit)?.trim().parse::<f64>().ok()? / share);
    match UNITS.into_iter().find_map(seconds) {
        Some(seconds) => Duration::try_from_secs_f64(seconds).or(Err(EXPECTED_TIME)),
        None if text == "0" => Ok(Duration::ZERO),
        None if text.ends_with('m') => Err(EXPECTED_TIME),
        None => parse_time(&text),
    }
}

/// The same for a whole latency, which is above 0.
pub fn parse_latency(text: &str) -> Result<Duration, &'static str> {
    let time = Some(parse_allowance(text)?).filter(|time| !time.is_zero());
    time.ok_or("expected a time above 0, such as 5ms or 800us")
}

/// Reads a time limit, where a bare number is of seconds.
pub fn parse_time_limit(text: &str) -> Result<Duration, &'static str> {
    let time = parse_time(text).or_else(|_| parse_time(&format!("{text}s")));
    time.ok()
        .filter(|&time| time < Duration::from_hours(24))
        .ok_or("expected a time under a day, such as 20s or 500ms")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn multiples_are_binary() {
        for text in ["262144", "256K", "256k", "256KB", "256KiB", "0.25M"] {
            assert_eq!(parse_size(text), Ok(262_144), "{text}");
        }
    }

    #[test]
    fn a_latency_needs_its_unit() {
        for text in [
            "1500us",
            "1500µs",
            "1.5ms",
            "1.5 ms",
            "0.0015s",
            "1.5e-3s",
            "1.4999999999998MS",
        ] {
            assert_eq!(
                parse_latency(text),
                Ok(Duration::from_micros(1500)),
                "{text}"
            );
        }
        assert_eq!(["0", "0us"].map(parse_allowance), [Ok(Duration::ZERO); 2]);
        for text in [
            "5", "5m", "0ms", "infs", "nans", "-5ms", "ms", "5 apples", "1,500us",
        ] {
            assert!(parse_latency(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_time_limit_is_in_its_unit_or_else_in_seconds() {
        for (text, millis) in [("5m", 300_000), ("5", 5000), ("5ms", 5)] {
            let expected = Duration::from_millis(millis);
            assert_eq!(parse_time_limit(text), Ok(expected), "{text}");
        }
    }

    #[test]
    fn anything_else_is_refused() {
        for text in [
            "",
            "K",
            "-1",
            "1.5",
            "262.144",
            "12 apples",
            "99999999999999999999",
        ] {
            assert!(parse_size(text).is_err(), "{text}");
        }
    }
}
