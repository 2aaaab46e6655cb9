//! What can be wrong with a row.

use std::fmt::Display;

use plain_text::excerpt;

/// The kind of a [`Problem`]. It prints as a stable code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[non_exhaustive]
pub enum Reason {
    /// `CELL_INVALID`: a cell does not hold what its column needs.
    #[strum(serialize = "CELL_INVALID")]
    Cell,
    /// `DUPLICATE_NAME`: an earlier row has this name.
    #[strum(serialize = "DUPLICATE_NAME")]
    DuplicateName,
    /// `API_PARSE_FAIL`: the name is not that of an operator.
    #[strum(serialize = "API_PARSE_FAIL")]
    Api,
    /// `CASE_FIELD_AMBIGUOUS`: the entries do not spread over the slots.
    #[strum(serialize = "CASE_FIELD_AMBIGUOUS")]
    Ambiguous,
    /// `OUTPUT_INDEX_INVALID`: an index names no tensor.
    #[strum(serialize = "OUTPUT_INDEX_INVALID")]
    Index,
    /// `ALL_TENSORS_MARKED_OUTPUT`: no slot is left for the inputs.
    #[strum(serialize = "ALL_TENSORS_MARKED_OUTPUT")]
    OnlyOutputs,
    /// `VIEW_INVALID`: a view does not fit its storage.
    #[strum(serialize = "VIEW_INVALID")]
    View,
    /// `TENSOR_TOO_LARGE`: the tensors are past a limit.
    #[strum(serialize = "TENSOR_TOO_LARGE")]
    TooLarge,
    /// `DYN_SHAPE_INVALID`: a size is below -1.
    #[strum(serialize = "DYN_SHAPE_INVALID")]
    NegativeSize,
    /// `DYN_SHAPE_IN_TENSORLIST`: -1 stands in a TensorList.
    #[strum(serialize = "DYN_SHAPE_IN_TENSORLIST")]
    OpenInList,
    /// `DYN_SHAPE_ON_OUTPUT_SLOT`: -1 stands in an output slot.
    #[strum(serialize = "DYN_SHAPE_ON_OUTPUT_SLOT")]
    OpenOutput,
    /// `DYN_SHAPE_ON_INPLACE_SLOT`: -1 stands in an in-place slot.
    #[strum(serialize = "DYN_SHAPE_ON_INPLACE_SLOT")]
    OpenInPlace,
    /// `DYN_SHAPE_WITH_VIEW_OVERRIDE`: -1 stands in a view.
    #[strum(serialize = "DYN_SHAPE_WITH_VIEW_OVERRIDE")]
    OpenView,
    /// `UNSUPPORTED`: the row asks for something that is not offered.
    #[strum(serialize = "UNSUPPORTED")]
    Unsupported,
}

/// One thing that is wrong with a row.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}: {column}: {message}")]
#[non_exhaustive]
pub struct Problem {
    /// The name of the column.
    pub column: String,
    /// Its kind.
    pub reason: Reason,
    /// What was expected, and what was found.
    pub message: String,
}

/// A [`Problem`] whose column the caller knows.
pub(crate) struct Flaw(pub(crate) Reason, pub(crate) String);

impl Reason {
    pub(crate) fn expected(self, expected: impl Display, found: impl Display) -> Flaw {
        let found = excerpt(found);
        Flaw(self, format!("expected {expected}, found {found}"))
    }
}

impl Flaw {
    pub(crate) fn at(self, column: &str) -> Problem {
        Problem {
            column: column.to_owned(),
            reason: self.0,
            message: self.1,
        }
    }
}
