//! The names of one region, and the tensors that they stand for.

use alloc::collections::BTreeMap;

use nn_graph::{Element, Error, Role, TensorId};
use plain_text::excerpt;

use crate::file::{self, Operator, Region};

/// The tensors and lists of sizes of a region, by name.
pub(crate) struct Scope<'a> {
    tensors: BTreeMap<&'a str, Symbol<'a>>,
    pub shapes: BTreeMap<&'a str, &'a [u8]>,
}

#[derive(Clone, Copy)]
pub(crate) struct Symbol<'a> {
    pub stored: &'a file::Tensor<'a>,
    pub role: Role,
    /// A folded constant keeps the type of its values, which may not be the one in `stored`.
    pub element: Element,
    /// A constant's values, in any order.
    pub values: &'a [u8],
    /// It joins the graph when it is first used.
    pub id: Option<TensorId>,
}

impl<'a> Scope<'a> {
    pub(crate) fn new(region: &'a Region<'a>) -> Result<Self, Error> {
        let is_dynamic =
            |tensor: &&file::Tensor<'_>| tensor.shape.iter().any(|size| size.cast_signed() < 0);
        if let Some(tensor) = region.tensors.iter().find(is_dynamic) {
            let found = format_args!(
                "a dynamic one in tensor {}; export the model with a fixed batch",
                excerpt(tensor.name)
            );
            return Err(Error::new("fixed sizes", found));
        }
        let symbol = |stored: &'a file::Tensor<'a>| {
            let role = match stored.data {
                _ if stored.is_variable => Role::State,
                [] => Role::Computed,
                _ => Role::Constant,
            };
            let symbol = Symbol {
                stored,
                role,
                element: stored.element,
                values: stored.data,
                id: None,
            };
            (stored.name, symbol)
        };
        let mut scope = Self {
            tensors: region.tensors.iter().map(symbol).collect(),
            shapes: region.shapes.iter().copied().collect(),
        };
        for input in &region.inputs {
            scope.entry(input)?.role = Role::Input;
        }
        Ok(scope)
    }

    pub(crate) fn get(&self, name: &str) -> Result<Symbol<'a>, Error> {
        self.tensors.get(name).copied().ok_or_else(|| missing(name))
    }

    /// Makes `output` a constant if `operator` only rearranges or widens one. It keeps the type in
    /// which its values are stored.
    pub(crate) fn fold_constant(
        &mut self,
        operator: &Operator<'_>,
        output: &str,
    ) -> Result<bool, Error> {
        let (name, Some(input)) = (operator.name, operator.inputs.first()) else {
            return Ok(false);
        };
        if !matches!(
            name,
            "RESHAPE" | "TRANSPOSE" | "IDENTITY" | "RESCALE" | "CAST"
        ) {
            return Ok(false);
        }
        let (input, output) = (self.get(input)?, self.entry(output)?);
        let is_rescaled_again = name == "RESCALE" && input.stored.element.bytes() > 2;
        let folds = (input.role, output.role, output.id) == (Role::Constant, Role::Computed, None)
            && !is_rescaled_again;
        if folds {
            *output = Symbol {
                stored: output.stored,
                id: None,
                ..input
            };
        }
        Ok(folds)
    }

    pub(crate) fn entry(&mut self, name: &str) -> Result<&mut Symbol<'a>, Error> {
        self.tensors.get_mut(name).ok_or_else(|| missing(name))
    }
}

fn missing(name: &str) -> Error {
    Error::new("the name of a tensor", excerpt(name))
}
