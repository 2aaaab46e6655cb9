//! Quantities as people type them on a command line.

/// Reads a number of bytes: `262144`, `256K`, `256KiB` or `2M`. Every multiple is a power of 1024.
pub fn parse_size(text: &str) -> Result<u64, String> {
    // `262.144` would be rounded to 262 bytes, where its writer may have meant thousands.
    let in_bytes = !text.contains(['k', 'K', 'm', 'M', 'g', 'G', 't', 'T']);
    match parse_size::Config::new().with_binary().parse_size(text) {
        Ok(bytes) if !(in_bytes && text.contains('.')) => Ok(bytes),
        _ => Err("expected a size in whole bytes, such as 262144, 256K, 256KiB or 2M".to_owned()),
    }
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
