//! Running a tool with less than it would like.

use std::ffi::OsStr;
use std::process::Command;

/// `program` with at most `mebibytes` of heap and other private memory. Past that an allocation
/// fails, and a Rust program aborts.
pub fn capped(program: impl AsRef<OsStr>, mebibytes: u32) -> Command {
    after(&format!("ulimit -d {}", mebibytes * 1024), program)
}

/// `program` as on a disk that is full once a file has `kibibytes`. Pipes are not limited.
pub fn on_a_full_disk(program: impl AsRef<OsStr>, kibibytes: u32) -> Command {
    after(&format!("ulimit -f {}", kibibytes * 2), program)
}

/// `program` bound by the modes of files and folders, even if the tests run as root.
pub fn unprivileged(program: impl AsRef<OsStr>) -> Command {
    let drop_rights = "setpriv --bounding-set -dac_override,-dac_read_search --inh-caps -all";
    after(
        &format!(r#"[ "$(id -u)" != 0 ] || exec {drop_rights} "$0" "$@""#),
        program,
    )
}

fn after(preparation: &str, program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new("sh");
    let script = format!(r#"set -e; {preparation}; exec "$0" "$@""#);
    command.arg("-c").arg(script).arg(program);
    command
}
