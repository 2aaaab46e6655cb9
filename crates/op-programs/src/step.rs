//! One call while it is written: drawing its further operands, and saying what it gives.

use std::fmt::Display;
use std::ops::RangeInclusive;

use itertools::{EitherOrBoth, Itertools};
use op_cases::Literal;
use tensor_compare::DType;

use crate::catalog::{Memory, Operator};
use crate::draft::{Draft, Value};
use crate::inputs;
use crate::span::{Domain, Span, UNIT, span};
use crate::types::{Types, is_float, room};

/// The identities among them tempt a compiler to simplify.
const NUMBERS: [f64; 10] = [0.0, 1.0, 1.0, -1.0, 2.0, 2.0, 3.0, -3.0, 0.5, 0.1];

pub(crate) struct Step<'a> {
    draft: &'a mut Draft,
    operator: &'static Operator,
    /// The first operand.
    pub(crate) x: Value,
    /// All of them.
    pub(crate) operands: Vec<Value>,
}

/// A statement, in which `$` stands for the result, and what is known of that.
pub(crate) struct Made {
    pub(crate) statement: String,
    pub(crate) shape: Vec<u64>,
    pub(crate) dtype: DType,
    pub(crate) span: Span,
    /// Whether it brings in NaN or infinity itself.
    pub(crate) is_wild: bool,
}

impl Made {
    pub(crate) fn shape(self, shape: Vec<u64>) -> Self {
        Self { shape, ..self }
    }

    pub(crate) fn dtype(self, dtype: DType) -> Self {
        Self { dtype, ..self }
    }

    pub(crate) fn span(self, span: Span) -> Self {
        Self { span, ..self }
    }

    /// The same for a part of what the call gives, such as `.values`.
    pub(crate) fn part(self, name: &str) -> Self {
        let statement = format!("{}.{name}", self.statement);
        Self { statement, ..self }
    }

    pub(crate) fn resized(mut self, axis: usize, size: u64) -> Self {
        self.shape[axis] = size;
        self
    }
}

/// The shape that `one` and `other` broadcast to.
pub(crate) fn broadcast(one: &[u64], other: &[u64]) -> Option<Vec<u64>> {
    let size = |sizes: EitherOrBoth<&u64>| match sizes.or(&1, &1) {
        (&size, 1) | (1, &size) => Some(size),
        (one, other) => (one == other).then_some(*one),
    };
    let sizes = one.iter().rev().zip_longest(other.iter().rev()).map(size);
    let mut shape: Vec<_> = sizes.collect::<Option<_>>()?;
    shape.reverse();
    Some(shape)
}

impl<'a> Step<'a> {
    pub(crate) fn new(draft: &'a mut Draft, operator: &'static Operator, x: Value) -> Self {
        let operands = vec![x.clone()];
        Self {
            draft,
            operator,
            x,
            operands,
        }
    }

    /// The operator's name in its recipe.
    pub(crate) fn name(&self) -> &'static str {
        self.operator.name
    }

    pub(crate) fn takes(&self) -> Types {
        self.operator.recipe.takes
    }

    pub(crate) fn is_backward(&self) -> bool {
        self.draft.is_backward
    }

    pub(crate) fn is_edgy(&self) -> bool {
        self.draft.is_edgy
    }

    pub(crate) fn rank(&self) -> usize {
        self.x.shape.len()
    }

    /// The call on `x` and then `rest`, whose result is like `x` until the recipe says otherwise.
    pub(crate) fn call(&self, rest: impl Display) -> Made {
        let (x, rest) = (&self.x, rest.to_string());
        match self.name().strip_prefix('.') {
            Some(method) => self.statement(format!("$ = {x}.{method}({rest})")),
            None if rest.is_empty() => self.call_on(x),
            None => self.call_on(format!("{x}, {rest}")),
        }
    }

    /// The same for a function whose first argument is not `x`.
    pub(crate) fn call_on(&self, arguments: impl Display) -> Made {
        self.statement(format!("$ = {}({arguments})", self.operator.api))
    }

    pub(crate) fn statement(&self, statement: String) -> Made {
        Made {
            statement,
            shape: self.x.shape.clone(),
            dtype: self.x.dtype,
            span: self.x.span,
            is_wild: false,
        }
    }

    pub(crate) fn one_in(&mut self, count: u8) -> bool {
        self.draft.rng.u8(..count) == 0
    }

    pub(crate) fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        inputs::pick(&mut self.draft.rng, choices)
    }

    pub(crate) fn between(&mut self, range: RangeInclusive<u64>) -> u64 {
        self.draft.rng.u64(range)
    }

    pub(crate) fn size(&mut self) -> u64 {
        inputs::size(&mut self.draft.rng)
    }

    /// A truth value, and its Python.
    pub(crate) fn flag(&mut self) -> (bool, Literal) {
        let is_on = self.one_in(2);
        (is_on, Literal::Bool(is_on))
    }

    /// The dimensions of `x`, in any order.
    pub(crate) fn axes(&mut self) -> Vec<usize> {
        let mut axes = (0..self.rank()).collect_vec();
        self.draft.rng.shuffle(&mut axes);
        axes
    }

    /// One of them, with its size.
    pub(crate) fn axis(&mut self) -> Option<(usize, u64)> {
        let axis = self.axes().pop()?;
        Some((axis, self.x.shape[axis]))
    }

    /// A dimension as it is written, which may count from the end.
    pub(crate) fn dim(&mut self, axis: usize) -> i64 {
        axis as i64 - self.pick(&[0, self.rank() as i64])
    }

    fn taken(&mut self, value: Value) -> Value {
        self.operands.push(value.clone());
        value
    }

    /// A new input of `x`'s dtype.
    pub(crate) fn input(&mut self, shape: &[u64], values: Span) -> Value {
        self.input_of(self.x.dtype, shape, values)
    }

    pub(crate) fn input_of(&mut self, dtype: DType, shape: &[u64], values: Span) -> Value {
        let value = self.draft.input_within(dtype, shape, values, false);
        self.taken(value)
    }

    /// A new input that picks among `count` places.
    pub(crate) fn indices(&mut self, shape: &[u64], count: u64) -> Value {
        self.input_of(DType::Int64, shape, span(0.0, count as f64 - 1.0))
    }

    /// Bools that broadcast to `x`.
    pub(crate) fn mask(&mut self) -> Option<Value> {
        self.partner(&[DType::Bool], Domain::Any, false)
    }

    pub(crate) fn whole_mask(&mut self) -> Value {
        self.input_of(DType::Bool, &self.x.shape.clone(), UNIT)
    }

    /// A tensor of `shape` and of `x`'s dtype.
    pub(crate) fn alike(&mut self, shape: &[u64]) -> Option<Value> {
        let (types, domain) = ([self.x.dtype], self.operator.recipe.domain);
        let value = self.earlier(&types, domain, |it| it == shape);
        let value = value.or_else(|| self.draft.input(types[0], shape, domain))?;
        Some(self.taken(value))
    }

    /// A tensor that broadcasts with `x`, and only if it `may_grow` to another shape.
    pub(crate) fn partner(
        &mut self,
        types: &[DType],
        domain: Domain,
        may_grow: bool,
    ) -> Option<Value> {
        let own = self.x.shape.clone();
        let fits = |shape: &[u64]| broadcast(&own, shape).is_some_and(|it| may_grow || it == own);
        if let Some(value) = self.earlier(types, domain, fits) {
            return Some(self.taken(value));
        }
        let mut shape = own.clone();
        if self.one_in(2) {
            for size in &mut shape {
                *size = match *size {
                    1 if may_grow => self.size(),
                    size => self.pick(&[size, size, 1]),
                };
            }
            shape.drain(..self.pick(&[0, 0, 1, own.len()]).min(own.len()));
        }
        let dtype = match types.contains(&self.x.dtype) && !self.one_in(4) {
            true => self.x.dtype,
            false => self.pick(types),
        };
        let value = self.draft.input(dtype, &shape, domain)?;
        Some(self.taken(value))
    }

    /// Now and then, a tensor that the program has already. What is written is not read alongside.
    fn earlier(
        &mut self,
        types: &[DType],
        domain: Domain,
        fits: impl Fn(&[u64]) -> bool,
    ) -> Option<Value> {
        let is_written = self.operator.family.memory == Memory::Written;
        let suits = |it: &&Value| {
            let is_apart = !is_written || it.owner != self.x.owner;
            is_apart && types.contains(&it.dtype) && it.is_in(domain) && fits(&it.shape)
        };
        let all = self
            .draft
            .values
            .iter()
            .filter(suits)
            .cloned()
            .collect_vec();
        (!all.is_empty() && self.one_in(3)).then(|| self.pick(&all))
    }

    /// A number that `x`'s dtype can hold.
    pub(crate) fn number(&mut self, domain: Domain) -> Option<Value> {
        let (own, number) = (self.x.dtype, self.pick(&NUMBERS));
        let values = span(number, number);
        let is_whole = number.fract() == 0.0 && (!is_float(own) || self.one_in(2));
        let fits = (is_whole || is_float(own)) && values.is_within(room(own));
        let (literal, dtype) = match is_whole {
            true => (Literal::Int(number as i128), DType::Int64),
            false => (Literal::Float(number), DType::Float32),
        };
        (fits && domain.admits(values, false)).then(|| Value {
            name: literal.to_string(),
            shape: Vec::new(),
            dtype,
            span: values,
            is_wild: false,
            owner: None,
            maker: None,
        })
    }
}
