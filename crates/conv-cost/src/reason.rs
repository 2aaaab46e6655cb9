//! Lists of rules, of which the first that applies decides.

/// Given lines of `condition => reason`, the reason of the first condition that is true, if any.
macro_rules! first_reason {
    ($($applies:expr => $why:expr),+ $(,)?) => {
        $(if $applies { Some($why) } else)+ { None }
    };
}
pub(crate) use first_reason;
