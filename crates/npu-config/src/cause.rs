//! The ways in which Vela's core departs from its front end.

use core::fmt;

/// The causes of a [`Misreading`](crate::Misreading).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// The core reads nothing after a line that it cannot place, such as a `#` comment.
    Stop,
    /// A line such as `key: value` costs the rest of its section.
    MalformedLine,
    /// A key in another letter case.
    KeyCase,
    /// A key under `[DEFAULT]`.
    DefaultSection,
    /// `inherit` wipes the keys above it.
    LateInherit,
    /// `inherit` names a later section, or one of the other kind.
    UnseenParent,
    /// A section replaces its namesake in an earlier file, where the front end merges them.
    Replacement,
    /// A file's last line has no newline, and swallows the next file's first.
    JoinedFiles,
    /// A carriage return alone ends a line for the front end only.
    CarriageReturn,
    /// A line that the front end takes as part of a value is a key to the core.
    Continuation,
    /// The system config's name implies another port width than the accelerator has.
    PortWidth,
    /// `[architecture]` overrides the accelerator's size.
    Architecture,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Stop => {
                "the core stops reading here: it expects a header, a key, or a comment with `;` (not `#`)"
            }
            Self::MalformedLine => {
                "the core drops the rest of the section here: it expects `key=value`, \
                 with only letters, digits and `_` in the key"
            }
            Self::KeyCase => "the core drops this key: it expects the exact letter case",
            Self::DefaultSection => {
                "the core skips `[DEFAULT]`: it expects each key in its section"
            }
            Self::LateInherit => {
                "the core wipes the keys above `inherit`: it expects `inherit` first"
            }
            Self::UnseenParent => {
                "the core inherits nothing here: it expects an earlier section of the same kind"
            }
            Self::Replacement => {
                "the core lets this section replace its namesake in an earlier file"
            }
            Self::JoinedFiles => {
                "the core runs this line into the next file's first: it expects a final newline"
            }
            Self::CarriageReturn => "the core sees no new line here: it expects LF or CRLF, not CR",
            Self::Continuation => {
                "the core reads this as a key, and the front end as part of the value above it"
            }
            Self::PortWidth => {
                "the core takes the port width from the system config's name: \
                 8 bytes if it starts with `Ethos_U55`, otherwise 16"
            }
            Self::Architecture => "the core lets this section override --accelerator-config",
        })
    }
}
