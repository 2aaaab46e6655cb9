//! Telling when two failures show one fault.

use std::collections::BTreeSet;

use op_cases::Case;
use tensor_compare::{DType, Kind};

use crate::Failure;

/// A shorter message, such as `AssertionError`, has many causes.
const TELLING_LENGTH: usize = 60;

/// What is left of a shrunk failure without its sizes and values.
pub(super) struct Likeness {
    /// A row of a table need not have one.
    reason: Option<String>,
    /// An exception's text without its numbers.
    exception: Option<String>,
    operators: Vec<String>,
    /// Of each input, whether it holds floats.
    kinds: BTreeSet<bool>,
}

impl Likeness {
    pub(super) fn new(
        failure: Option<(&str, &str)>,
        operators: impl IntoIterator<Item: Into<String>>,
        dtypes: impl IntoIterator<Item = DType>,
    ) -> Self {
        let reason = failure.map(|(reason, _)| match reason {
            Failure::SECOND_DRAW | "INPUT_MISMATCH" => Failure::MISMATCH,
            other => other,
        });
        let exception = failure.filter(|(reason, _)| reason.ends_with("EXEC_FAILURE"));
        let exception = exception.map(|(_, text)| text.replace(|c: char| !c.is_alphabetic(), ""));
        Self {
            reason: reason.map(str::to_owned),
            exception: exception.filter(|text| text.len() >= TELLING_LENGTH),
            operators: operators.into_iter().map(Into::into).collect(),
            kinds: dtypes.into_iter().map(is_float).collect(),
        }
    }

    /// Two failures of one kind are alike if they raise the same telling exception, or have the same
    /// operators. Several operators need only be of the same families, in the same order.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        let reasons = self.reason.as_ref().zip(other.reason.as_ref());
        if reasons.is_some_and(|(one, other)| one != other) {
            return false;
        }
        let are_kin = self.operators.len() > 1 && self.families().eq(other.families());
        let raise_alike = self.exception.is_some() && self.exception == other.exception;
        raise_alike
            || (!self.kinds.is_disjoint(&other.kinds) && (are_kin || self.has_operators_of(other)))
    }

    pub(super) fn has_operators_of(&self, other: &Self) -> bool {
        BTreeSet::from_iter(&self.operators) == BTreeSet::from_iter(&other.operators)
    }

    /// Whether `program` has all of these operators, and inputs of this kind.
    pub(super) fn may_be_in(&self, program: &Case) -> bool {
        let (operators, mut tensors) = (op_programs::operators(program), program.tensors());
        self.operators.iter().all(|it| operators.contains(&&**it))
            && tensors.any(|it| self.kinds.contains(&is_float(it.dtype)))
    }

    fn families(&self) -> impl Iterator<Item = &str> {
        let apis = self.operators.iter();
        apis.map(|api| op_programs::family(api).unwrap_or(api))
    }
}

fn is_float(dtype: DType) -> bool {
    dtype.kind() == Kind::Float
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(reason: &str, message: &str, operators: &str, dtype: DType) -> Likeness {
        let operators = operators.split(' ').map(|it| format!("torch.{it}"));
        Likeness::new(Some((reason, message)), operators, [dtype])
    }

    #[test]
    fn only_failures_of_one_kind_in_like_operators_are_grouped() {
        let first = of("MISMATCH", "", "transpose sum", DType::Float32);
        for (reason, operators, dtype, is_like) in [
            (
                "SECOND_DRAW_MISMATCH",
                "transpose sum",
                DType::Float16,
                true,
            ),
            ("MISMATCH", "permute mean", DType::Float32, true),
            ("MISMATCH", "mean permute", DType::Float32, false),
            ("MISMATCH", "transpose sum", DType::Int8, false),
            ("MISMATCH", "transpose sum abs", DType::Float32, false),
            ("ALIAS_MISMATCH", "transpose sum", DType::Float32, false),
        ] {
            let other = of(reason, "", operators, dtype);
            assert_eq!(first.is_like(&other), is_like, "{reason} {operators}");
        }
        let single = |operator| of("MISMATCH", "", operator, DType::Float32);
        assert!(!single("sum").is_like(&single("mean")));
    }

    #[test]
    fn a_telling_exception_groups_any_operators() {
        let raised = |text: &str, operator| of("GRAPH_EXEC_FAILURE", text, operator, DType::Bool);
        let long = |size| {
            format!(
                "LoweringError: no layout was found for a buffer of {size} elements in this fused kernel"
            )
        };
        assert!(raised(&long(3), "sum").is_like(&raised(&long(17), "abs")));
        assert!(!raised("AssertionError: ", "sum").is_like(&raised("AssertionError: ", "abs")));
    }
}
