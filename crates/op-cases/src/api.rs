//! Which names can be those of operators. Whether one is, only its framework can say.

use crate::Reason;
use crate::problem::Flaw;

const NAMESPACES: [&str; 9] = [
    "torch",
    "torch.Tensor",
    "torch.fft",
    "torch.linalg",
    "torch.masked",
    "torch.nn.functional",
    "torch.signal.windows",
    "torch.special",
    "torch_npu",
];
/// Well-known names that fit the pattern, so that they are refused without PyTorch too.
const NOT_OPERATORS: [&str; 5] = ["compile", "from_file", "hub", "load", "save"];

/// `tf` or `onnx`, if `name` belongs to one of them.
pub(crate) fn foreign_framework(name: &str) -> Option<&str> {
    let (root, _) = name.split_once('.')?;
    match root {
        "tf" | "tensorflow" => Some("tf"),
        _ => (root == "onnx").then_some(root),
    }
}

pub(crate) fn is_identifier(word: &str) -> bool {
    word.starts_with(|first: char| !first.is_ascii_digit())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Whether `name` can be that of a class in `torch.nn`.
pub(crate) fn is_module(name: &str) -> bool {
    let class = name.strip_prefix("torch.nn.").unwrap_or_default();
    class.starts_with(|first: char| first.is_ascii_uppercase()) && !class.contains('.')
}

pub(crate) fn check(name: &str) -> Result<String, Flaw> {
    match (foreign_framework(name), name.split_once('.')) {
        (Some("tf"), Some((_, rest))) if rest.split('.').all(is_identifier) => {
            return Ok(format!("tf.{rest}"));
        }
        (Some(_), _) => {
            return Err(Reason::Unsupported.expected("an operator of PyTorch or TensorFlow", name));
        }
        _ => {}
    }
    let (namespace, last) = name.rsplit_once('.').unwrap_or_default();
    let is_placed = match name.strip_prefix("torch.ops.") {
        Some(operator) => matches!(operator.split('.').count(), 2 | 3),
        None => NAMESPACES.contains(&namespace) || is_module(name),
    };
    if is_placed && name.split('.').all(is_identifier) && !NOT_OPERATORS.contains(&last) {
        return Ok(name.to_owned());
    }
    let expected =
        "an operator such as torch.add, torch.Tensor.relu_, torch.ops.aten.abs or torch.nn.ReLU";
    Err(Reason::Api.expected(expected, name))
}
