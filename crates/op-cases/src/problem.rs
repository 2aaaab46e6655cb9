//! What can be wrong with a row.

use std::fmt::{self, Display};

macro_rules! reasons {
    ($($variant:ident $code:literal $doc:literal,)+) => {
        /// The kind of a [`Problem`]. It prints as a stable code.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Reason {
            $(#[doc = concat!("`", $code, "`: ", $doc)] $variant,)+
        }

        impl Display for Reason {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(match self { $(Self::$variant => $code,)+ })
            }
        }
    };
}

reasons! {
    Cell "CELL_INVALID" "a cell does not hold what its column needs.",
    DuplicateName "DUPLICATE_NAME" "an earlier row has this name.",
    Api "API_PARSE_FAIL" "the name is not that of an operator.",
    Ambiguous "CASE_FIELD_AMBIGUOUS" "the entries do not spread over the slots.",
    Index "OUTPUT_INDEX_INVALID" "an index names no tensor.",
    OnlyOutputs "ALL_TENSORS_MARKED_OUTPUT" "no slot is left for the inputs.",
    View "VIEW_INVALID" "a view does not fit its storage.",
    TooLarge "TENSOR_TOO_LARGE" "the tensors are past a limit.",
    NegativeSize "DYN_SHAPE_INVALID" "a size is below -1.",
    OpenInList "DYN_SHAPE_IN_TENSORLIST" "-1 stands in a TensorList.",
    OpenOutput "DYN_SHAPE_ON_OUTPUT_SLOT" "-1 stands in an output slot.",
    OpenInPlace "DYN_SHAPE_ON_INPLACE_SLOT" "-1 stands in an in-place slot.",
    OpenView "DYN_SHAPE_WITH_VIEW_OVERRIDE" "-1 stands in a view.",
    Unsupported "UNSUPPORTED" "the row asks for something that is not offered.",
}

/// One thing that is wrong with a row.
#[derive(Clone, Debug, PartialEq, Eq)]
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
        Flaw(self, format!("expected {expected}, found {}", quote(found)))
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

/// The start of a user's text, made safe to show in a message.
pub(crate) fn quote(text: impl Display) -> String {
    let text = text.to_string().replace(char::is_control, " ");
    let shown = &text[..text.floor_char_boundary(60)];
    let cut = if shown.len() < text.len() { "..." } else { "" };
    format!("`{shown}{cut}`")
}
