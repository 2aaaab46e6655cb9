//! Failures as statuses and messages.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use conv_cost::ErrorKind;

/// How a call ended.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ConvCostStatus {
    /// It did its job.
    Ok = 0,
    /// A pointer is null, or a name, setup, layer or file is not valid.
    InvalidArgument = 1,
    /// The layer is valid, but this hardware cannot run it.
    Unsupported = 2,
    /// No plan stays within the memory allowed.
    DoesNotFit = 3,
    /// The search ended before it had found a plan.
    OutOfBudget = 4,
    /// A fault in the library. The model should only be freed.
    Internal = 5,
}

pub(crate) struct Failure(ConvCostStatus, String);

impl Failure {
    pub(crate) fn invalid(message: impl Display) -> Self {
        Self(ConvCostStatus::InvalidArgument, message.to_string())
    }

    pub(crate) fn expected(expected: &str, found: impl Display) -> Self {
        Self::invalid(format_args!("expected {expected}, found {found}"))
    }
}

impl From<conv_cost::nn_graph::Error> for Failure {
    fn from(error: conv_cost::nn_graph::Error) -> Self {
        Self::invalid(error)
    }
}

impl From<conv_cost::Error> for Failure {
    fn from(error: conv_cost::Error) -> Self {
        let status = match error.kind() {
            ErrorKind::Unsupported(_) => ConvCostStatus::Unsupported,
            ErrorKind::DoesNotFit { .. } => ConvCostStatus::DoesNotFit,
            ErrorKind::OutOfBudget => ConvCostStatus::OutOfBudget,
            _ => ConvCostStatus::InvalidArgument,
        };
        Self(status, error.to_string())
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Runs the body of an entry point, and keeps its failure or its panic for [`last_error`].
pub(crate) fn guarded(body: impl FnOnce() -> Result<(), Failure>) -> ConvCostStatus {
    let Failure(status, message) = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return ConvCostStatus::Ok,
        Ok(Err(failure)) => failure,
        Err(_) => Failure(ConvCostStatus::Internal, "conv-cost panicked".into()),
    };
    let message = CString::new(message.replace('\0', " ")).unwrap_or_default();
    // While a thread exits, its message may be gone already.
    let _ = LAST_ERROR.try_with(|last| last.replace(message));
    status
}

pub(crate) fn last_error() -> *const c_char {
    LAST_ERROR
        .try_with(|last| last.borrow().as_ptr())
        .unwrap_or(c"".as_ptr())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status() {
        assert_eq!(guarded(|| panic!("on purpose")), ConvCostStatus::Internal);
        LAST_ERROR.with_borrow(|last| assert_eq!(last.as_c_str(), c"conv-cost panicked"));
    }
}
