//! The names that a chain may use besides those of operators and modules. None of them leads to a
//! class, a file or a function that runs text.

use std::f64::consts::{E, PI, TAU};

use super::Operand;
use crate::Literal;

const ALIASES: [(&str, &str); 3] = [
    ("F.", "torch.nn.functional."),
    ("nn.", "torch.nn."),
    ("aten.", "torch.ops.aten."),
];

pub(super) const HELPERS: &str = "\
    abs bool divmod float int len list max min pow round sum tuple \
    math.ceil math.cos math.erf math.exp math.floor math.log math.log10 math.log2 math.pow \
    math.prod math.sin math.sqrt math.tan math.tanh \
    torch.Size torch.as_tensor torch.device torch.finfo torch.iinfo torch.numel torch.tensor";

/// Those of tensors, of `torch.finfo`, and of the named tuples that operators return.
pub(super) const ATTRIBUTES: &str = "\
    H T data device dtype imag is_cpu itemsize layout mH mT ndim real requires_grad shape \
    bits eps max min resolution smallest_normal tiny \
    L LD LU P Q R S U V Vh bin_edges eigenvalues eigenvectors exponent hist indices info inverse \
    logabsdet mantissa pivots rank residuals result sign singular_values solution values";

/// The methods that set a module up.
pub(super) const SETUP: &str = "bfloat16 double eval float half to train";

/// The dtypes that have no width in their names, the memory formats and the layouts.
const CONSTANTS: &str = "\
    bool cdouble cfloat chalf double float half int long short \
    channels_last channels_last_3d contiguous_format preserve_format \
    sparse_bsc sparse_bsr sparse_coo sparse_csc sparse_csr strided";
const DTYPE_STEMS: [&str; 7] = ["bfloat", "complex", "float", "int", "qint", "quint", "uint"];

pub(super) fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

/// `name` without its alias, if it starts with one.
pub(super) fn in_full(name: &str) -> String {
    let expanded =
        |(alias, full): &(&str, &str)| Some(format!("{full}{}", name.strip_prefix(alias)?));
    (ALIASES.iter().find_map(expanded)).unwrap_or_else(|| name.to_owned())
}

/// The index in a name such as `x0`.
pub(super) fn slot(name: &str) -> Option<usize> {
    let index = name.strip_prefix('x')?.parse().ok()?;
    (name == format!("x{index}")).then_some(index)
}

/// The constant called `name`.
pub(super) fn constant(name: &str) -> Option<Operand> {
    let value = match name.split_once('.').unwrap_or(("", name)) {
        ("", "None") | ("torch", "newaxis") => Literal::None,
        ("", "True") => Literal::Bool(true),
        ("", "False") => Literal::Bool(false),
        ("" | "math" | "torch", "inf") => Literal::Float(f64::INFINITY),
        ("" | "math" | "torch", "nan") => Literal::Float(f64::NAN),
        ("math" | "torch", "pi") => Literal::Float(PI),
        ("math" | "torch", "e") => Literal::Float(E),
        ("math", "tau") => Literal::Float(TAU),
        ("torch", last) if is_among(CONSTANTS, last) || is_sized_dtype(last) => {
            return Some(Operand::Named(name.to_owned()));
        }
        _ => return None,
    };
    Some(Operand::Constant(value))
}

fn is_sized_dtype(name: &str) -> bool {
    let stem = name.find(|c: char| c.is_ascii_digit());
    stem.is_some_and(|end| DTYPE_STEMS.contains(&&name[..end])) && !name.contains('.')
}
