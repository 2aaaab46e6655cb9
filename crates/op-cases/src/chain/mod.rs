//! What a case calls: one operator, or a short chain of them.

mod expression;
mod names;
mod reduce;
mod statement;
mod steps;
mod write;

use crate::literal::Parser;
use crate::problem::Flaw;
use crate::{Literal, Reason, api};

/// What a case calls.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(untagged))]
#[non_exhaustive]
pub enum Call {
    /// One operator or module, to whose signature the slots and attributes are bound.
    Operator(String),
    /// Several, with their arguments written out. The last gives the result.
    Chain(Vec<Step>),
}

/// One operation in a chain.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Step {
    /// Its full name, such as `torch.Tensor.__add__` for `+`. It is empty if there is none.
    pub api: String,
    /// How it is written.
    pub form: Form,
    /// Its arguments, each with its keyword if it has one.
    pub arguments: Vec<(Option<String>, Operand)>,
}

/// How a [`Step`] is written, where `a`, `b` and `c` are its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Form {
    /// `torch.add(a, b)`.
    Function,
    /// `len(a)`, or another of the few functions that are no operators.
    Helper,
    /// `a.add(b)`.
    Method,
    /// `a.shape`.
    Attribute,
    /// `-a`, with its sign.
    Prefix(&'static str),
    /// `a + b`, with its sign.
    Infix(&'static str),
    /// `a += b`, with the sign before the `=`.
    Augmented(&'static str),
    /// `a[b]`.
    Index,
    /// `a[b] = c`, which has no result.
    Store,
    /// `y, *z = a`, with the number of targets and the place of a starred one.
    Unpack(usize, Option<usize>),
    /// `a`, where the chain's result is no operation's.
    Value,
    /// `torch.nn.Linear(a, b)`, which is made once, before the chain runs.
    Module,
    /// `a.eval()` for a module `a`, also before the chain runs.
    Setup,
    /// `a(b)` for a module `a`.
    Forward,
    /// `a.weight` for a module `a`.
    Parameter,
}

/// An argument in a chain.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Operand {
    /// The slot with this index.
    Slot(usize),
    /// The result of the step with this index, or one of the items that it [unpacks](Form::Unpack).
    Step(usize, Option<usize>),
    /// A list.
    List(Vec<Operand>),
    /// A constant.
    Constant(Literal),
    /// A tuple.
    Tuple(Vec<Operand>),
    /// The start and the end of a slice, and perhaps its step. One that is left out is `None`.
    Slice(Vec<Operand>),
    /// `*a`.
    Starred(Box<Operand>),
    /// A constant that has only a name: `...`, or one such as `torch.float16`.
    Named(String),
}

impl Call {
    /// The operators and modules that it calls.
    pub fn apis(&self) -> Vec<&str> {
        match self {
            Self::Operator(api) => vec![api],
            Self::Chain(steps) => {
                let aside = [Form::Helper, Form::Setup, Form::Parameter];
                let named = steps.iter().filter(|step| !aside.contains(&step.form));
                let apis = named.map(|step| step.api.as_str());
                apis.filter(|api| !api.is_empty()).collect()
            }
        }
    }

    /// Whether it can write to `slot`: as to an `out=`, which a chain must pass by keyword, or in
    /// place.
    pub(crate) fn can_write(&self, slot: usize) -> bool {
        let Self::Chain(steps) = self else {
            return true;
        };
        let holds = |operand: &Operand| operand.leaves().contains(&&Operand::Slot(slot));
        steps.iter().any(|step| {
            let is_in_place = matches!(step.form, Form::Store | Form::Augmented(_))
                || step.api.ends_with('_') && !step.api.ends_with("__");
            let mut arguments = step.arguments.iter().enumerate();
            arguments.any(|(place, (keyword, operand))| {
                (keyword.is_some() || is_in_place && place == 0) && holds(operand)
            })
        })
    }

    /// Reads a name, or statements such as `y = -x0; torch.cat([y, y], dim=0)`. `.backward` may
    /// follow.
    pub(crate) fn read(parser: &mut Parser, slots: usize) -> Result<Self, Flaw> {
        parser.drop_ending(backward_ending(parser.rest()).unwrap_or_default());
        let text = parser.rest();
        let root = text.split('.').next().unwrap_or_default();
        if text.split('.').all(api::is_identifier) && names::slot(root).is_none() {
            return api::check(&names::in_full(text)).map(Self::Operator);
        }
        let steps = steps::Steps::new(slots).read(parser);
        let steps = steps.map_err(|error| Flaw(Reason::Api, error.message))?;
        Ok(Self::Chain(steps))
    }
}

/// The end of `api` that asks for gradients, if it has one.
pub(crate) fn backward_ending(api: &str) -> Option<&'static str> {
    [".backward", ".backward()"]
        .into_iter()
        .find(|ending| api.ends_with(ending))
}

impl Step {
    fn leaves(&self) -> impl Iterator<Item = &Operand> {
        self.arguments.iter().flat_map(|(_, it)| it.leaves())
    }
}

impl Operand {
    fn parts(&self) -> &[Self] {
        match self {
            Self::List(items) | Self::Tuple(items) | Self::Slice(items) => items,
            Self::Starred(inner) => std::slice::from_ref(inner),
            _ => &[],
        }
    }

    /// The slots and results in it.
    fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::Slot(_) | Self::Step(..) => vec![self],
            _ => self.parts().iter().flat_map(Self::leaves).collect(),
        }
    }

    /// The number of values and characters in it.
    fn weight(&self) -> usize {
        match self {
            Self::Constant(value) => value.weight(),
            _ => 1 + self.parts().iter().map(Self::weight).sum::<usize>(),
        }
    }

    /// How many brackets deep it is.
    fn depth(&self) -> usize {
        match self {
            Self::Constant(value) => value.depth(),
            _ => (self.parts().iter().map(|it| 1 + it.depth()).max()).unwrap_or(0),
        }
    }

    /// A tuple or a list of `items`, which is a constant if they all are.
    fn sequence(items: Vec<Self>, is_tuple: bool) -> Self {
        match (Self::constants(&items), is_tuple) {
            (Some(values), true) => Self::Constant(Literal::Tuple(values)),
            (Some(values), false) => Self::Constant(Literal::List(values)),
            (None, true) => Self::Tuple(items),
            (None, false) => Self::List(items),
        }
    }

    fn constants<'a>(items: impl IntoIterator<Item = &'a Self> + Copy) -> Option<Vec<Literal>> {
        let constant = |item: &'a Self| match item {
            Self::Constant(value) => Some(value),
            _ => None,
        };
        let values: Vec<_> = items.into_iter().map(constant).collect::<Option<_>>()?;
        Some(values.into_iter().cloned().collect())
    }

    /// The items of a tuple or a list, if their number is known before the chain runs.
    fn items(&self) -> Option<Vec<Self>> {
        let is_starred = |item: &Self| matches!(item, Self::Starred(_));
        match self {
            Self::List(items) | Self::Tuple(items) if !items.iter().any(is_starred) => {
                Some(items.clone())
            }
            Self::Constant(value) => {
                Some(value.items()?.iter().cloned().map(Self::Constant).collect())
            }
            _ => None,
        }
    }

    fn is_tuple(&self) -> bool {
        matches!(self, Self::Tuple(_) | Self::Constant(Literal::Tuple(_)))
    }
}
