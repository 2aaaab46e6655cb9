//! The ways in which Vela's core departs from its front end.

/// The causes of a [`Misreading`](crate::Misreading).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
#[non_exhaustive]
pub enum Cause {
    /// The core reads nothing after a line that it cannot place, such as a `#` comment.
    #[strum(to_string = "the core stops reading here: \
                         it expects a header, a key, or a comment with `;` (not `#`)")]
    Stop,
    /// A line such as `key: value` costs the rest of its section.
    #[strum(to_string = "the core drops the rest of the section here: \
                         it expects `key=value`, with only letters, digits and `_` in the key")]
    MalformedLine,
    /// A key in another letter case.
    #[strum(to_string = "the core drops this key: it expects the exact letter case")]
    KeyCase,
    /// A key under `[DEFAULT]`.
    #[strum(to_string = "the core skips `[DEFAULT]`: it expects each key in its section")]
    DefaultSection,
    /// `inherit` wipes the keys above it.
    #[strum(to_string = "the core wipes the keys above `inherit`: it expects `inherit` first")]
    LateInherit,
    /// `inherit` names a later section, or one of the other kind.
    #[strum(to_string = "the core inherits nothing here: \
                         it expects an earlier section of the same kind")]
    UnseenParent,
    /// A section replaces its namesake in an earlier file, where the front end merges them.
    #[strum(to_string = "the core lets this section replace its namesake in an earlier file")]
    Replacement,
    /// A file's last line has no newline, and swallows the next file's first.
    #[strum(to_string = "the core runs this line into the next file's first: \
                         it expects a final newline")]
    JoinedFiles,
    /// A carriage return alone ends a line for the front end only.
    #[strum(to_string = "the core sees no new line here: it expects LF or CRLF, not CR")]
    CarriageReturn,
    /// A line that the front end takes as part of a value is a key to the core.
    #[strum(to_string = "the core reads this as a key, \
                         and the front end as part of the value above it")]
    Continuation,
    /// The system config's name implies another port width than the accelerator has.
    #[strum(
        to_string = "the core takes the port width from the system config's name: \
                         8 bytes if it starts with `Ethos_U55`, otherwise 16"
    )]
    PortWidth,
    /// `[architecture]` overrides the accelerator's size.
    #[strum(to_string = "the core lets this section override --accelerator-config")]
    Architecture,
}
