//! Quoting for a POSIX shell.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;

use crate::escape::is_unprintable;

/// `word` as one argument of a shell command, quoted only if it has to be.
///
/// The shlex crate would quote every `--flag=value` and every list, and would leave control
/// characters raw. Here they are written in octal within `$'...'`, which bash, zsh and POSIX.1-2024
/// read; an older shell takes that for harmless text.
pub fn shell_word(word: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.,/=+:".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    if !word.contains(is_unprintable) {
        return format!("'{}'", word.replace('\'', r"'\''")).into();
    }
    let spell = |byte: u8| match byte {
        b' '..=b'~' if !b"'\\".contains(&byte) => char::from(byte).into(),
        _ => format!("\\{byte:03o}"),
    };
    format!("$'{}'", word.bytes().map(spell).collect::<String>()).into()
}
