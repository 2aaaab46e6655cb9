//! What a tensor's values were judged by, kept for a reproducer if they fail.

use tensor_compare::{DType, Kind, Method, Settings};

use crate::{Array, Expected};

/// The choices that one comparison made.
#[derive(Clone, Copy, Default)]
pub(crate) struct Basis {
    pub(crate) settings: Settings,
    /// Whether the reference's own result was a yardstick.
    pub(crate) has_third: bool,
    /// Which of the [`Expected::margins`] applied.
    pub(crate) is_itself: bool,
}

/// A tensor that a call gives or writes, by its index.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Subject {
    Output(usize),
    Input(usize),
}

/// All that it takes to judge one tensor again.
#[derive(Debug)]
pub(crate) struct Comparison {
    pub(crate) subject: Subject,
    pub(crate) method: Method,
    pub(crate) limits: Vec<(&'static str, f64)>,
    pub(crate) golden: Array,
    pub(crate) third: Option<Array>,
    pub(crate) margins: Option<Array>,
}

impl Basis {
    /// The comparison of the tensor of `dtype` at `index`, where written inputs follow the outputs.
    pub(crate) fn comparison(self, expected: &Expected, index: usize, dtype: DType) -> Comparison {
        let (subject, golden, plain) = match index.checked_sub(expected.goldens.len()) {
            Some(place) => {
                let it = &expected.written[place];
                (Subject::Input(it.input), &it.golden, Some(&it.unpromoted))
            }
            None => {
                let plain = expected.unpromoted.get(index);
                (Subject::Output(index), &expected.goldens[index], plain)
            }
        };
        let margins = expected.margins[usize::from(self.is_itself)].get();
        let margins = margins.and_then(|all| all.get(index));
        let margins = margins.filter(|it| it.shape == golden.shape);
        // Integers get the default method's margins too, where rounding can move them.
        let method = match (self.settings.method, dtype.kind()) {
            (Some(Method::Scaled), Kind::Bool | Kind::Integer) => Method::Scaled,
            _ => self.settings.method_for(dtype),
        };
        Comparison {
            subject,
            method,
            limits: self.settings.limits(method, dtype),
            golden: golden.clone(),
            third: plain.filter(|_| self.has_third).cloned(),
            margins: margins.cloned(),
        }
    }
}
