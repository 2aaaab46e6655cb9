//! A program while it is written.

use std::fmt::{self, Display};

use fastrand::Rng;
use itertools::Itertools;
use op_cases::{Case, Slot, TensorSpec};
use tensor_compare::DType;

use crate::catalog::{self, Memory};
use crate::inputs;
use crate::span::{Domain, Span};
use crate::step::{Made, Step};
use crate::types::{Say, is_float, room};

const MOST_ELEMENTS: u64 = 20_000;
const MOST_DIMENSIONS: usize = 5;

/// A tensor or a number in a program. It prints as its name.
#[derive(Clone, Debug)]
pub(crate) struct Value {
    pub(crate) name: String,
    pub(crate) shape: Vec<u64>,
    pub(crate) dtype: DType,
    pub(crate) span: Span,
    /// Whether it may hold NaN or an infinity besides.
    pub(crate) is_wild: bool,
    /// The place of the value whose memory it lies in. A number has none.
    pub(crate) owner: Option<usize>,
    /// The place in the catalog of the operator that made it, or wrote it last.
    pub(crate) maker: Option<usize>,
}

impl Value {
    pub(crate) fn elements(&self) -> u64 {
        self.shape.iter().product()
    }

    pub(crate) fn say(&self) -> (Say, DType) {
        let say = match self.owner {
            None => Say::Number,
            _ if self.shape.is_empty() => Say::NoDimensions,
            _ => Say::Full,
        };
        (say, self.dtype)
    }

    pub(crate) fn is_in(&self, domain: Domain) -> bool {
        domain.admits(self.span, self.is_wild)
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

pub(crate) struct Draft {
    pub(crate) rng: Rng,
    pub(crate) is_backward: bool,
    /// Whether floats may be NaN or infinite, and narrow integers may wrap around.
    pub(crate) is_edgy: bool,
    /// Inputs and results, in order.
    pub(crate) values: Vec<Value>,
    slots: Vec<TensorSpec>,
    statements: Vec<String>,
    /// The names of the results that nothing has read since they were made or written.
    unread: Vec<String>,
    /// The owners of memory that may not be written.
    frozen: Vec<usize>,
}

impl Draft {
    pub(crate) fn new(mut rng: Rng) -> Self {
        let kind = rng.u8(..10);
        Self {
            rng,
            is_backward: kind < 2,
            is_edgy: kind > 7,
            values: Vec::new(),
            slots: Vec::new(),
            statements: Vec::new(),
            unread: Vec::new(),
            frozen: Vec::new(),
        }
    }

    /// A new input, with NaN and infinities if those are in `domain`.
    pub(crate) fn input(&mut self, dtype: DType, shape: &[u64], domain: Domain) -> Option<Value> {
        let span = inputs::values(&mut self.rng, dtype, domain, self.is_edgy)?;
        let is_wild = self.is_edgy && is_float(dtype) && domain.admits(span, true);
        Some(self.input_within(dtype, shape, span, is_wild))
    }

    pub(crate) fn input_within(
        &mut self,
        dtype: DType,
        shape: &[u64],
        span: Span,
        is_wild: bool,
    ) -> Value {
        let tensor = inputs::tensor(&mut self.rng, (dtype, shape), span, is_wild);
        let value = Value {
            name: format!("x{}", self.slots.len()),
            shape: shape.to_vec(),
            dtype,
            span,
            is_wild,
            owner: Some(self.values.len()),
            maker: None,
        };
        self.frozen
            .extend(value.owner.filter(|_| tensor.strides.contains(&0)));
        self.slots.push(tensor);
        self.values.push(value.clone());
        value
    }

    /// Calls the catalog's operator at `place` on `x`, and gives the operands. If they do not suit
    /// one another, the program stays as it was.
    pub(crate) fn apply(&mut self, place: usize, x: &Value) -> Option<Vec<Value>> {
        let operator = &catalog::all()[place];
        let (recipe, memory) = (operator.recipe, operator.family.memory);
        let is_frozen = self.frozen.contains(&x.owner?);
        let suits = recipe.takes.contains(&x.dtype) && x.is_in(recipe.domain);
        let is_barred = (self.is_backward && !operator.has_gradient)
            || (memory == Memory::Written && is_frozen);
        if !suits || is_barred {
            return None;
        }
        let before = (self.values.len(), self.slots.len(), self.frozen.len());
        let mut step = Step::new(self, operator, x.clone());
        let made = (recipe.make)(&mut step);
        let operands = step.operands;
        let Some(made) = made.and_then(|made| self.within_limits(made)) else {
            self.values.truncate(before.0);
            self.slots.truncate(before.1);
            self.frozen.truncate(before.2);
            return None;
        };
        self.add(made, place, memory, &operands);
        Some(operands)
    }

    fn within_limits(&self, mut made: Made) -> Option<Made> {
        let room = room(made.dtype);
        let may_wrap = self.is_edgy && !is_float(made.dtype) && made.dtype.bytes() <= 2;
        if made.dtype == DType::Bool || (may_wrap && !made.span.is_within(room)) {
            made.span = room;
        }
        // A gradient sums over the elements that a value was spread to.
        let is_tame = !self.is_backward || made.span.largest() <= 1000.0;
        let is_small = |shape: &[u64]| {
            let count = shape.iter().product::<u64>();
            (1..=MOST_ELEMENTS).contains(&count) && shape.len() <= MOST_DIMENSIONS
        };
        let are_small = is_small(&made.shape) && self.slots.iter().all(|it| is_small(&it.shape));
        let has_gradient = !self.is_backward || is_float(made.dtype);
        (made.span.is_within(room) && is_tame && are_small && has_gradient).then_some(made)
    }

    fn add(&mut self, made: Made, maker: usize, memory: Memory, operands: &[Value]) {
        let x = &operands[0];
        let is_wild = made.is_wild || operands.iter().any(|it| it.is_wild);
        let value = Value {
            name: format!("t{}", self.statements.len()),
            shape: made.shape,
            dtype: made.dtype,
            span: made.span,
            is_wild: is_wild && is_float(made.dtype),
            owner: match memory {
                Memory::New => Some(self.values.len()),
                _ => x.owner,
            },
            maker: Some(maker),
        };
        self.unread
            .retain(|name| operands.iter().all(|it| it.name != *name));
        self.frozen
            .extend(x.owner.filter(|_| memory == Memory::Unsure));
        if memory == Memory::Written {
            self.note_write(&value, x);
        }
        let statement = made.statement.replace('$', &value.name);
        self.statements.push(statement);
        self.unread.push(value.name.clone());
        self.values.push(value);
    }

    /// `x` now holds the values of `new`, and so do parts of whatever shares its memory.
    fn note_write(&mut self, new: &Value, x: &Value) {
        let sharing = self.values.iter_mut().filter(|it| it.owner == x.owner);
        for (place, old) in sharing.enumerate() {
            (old.span, old.maker) = (old.span.hull(new.span), new.maker);
            old.is_wild |= new.is_wild;
            // Inputs are compared anyway.
            let is_whole = place == 0 && old.shape != x.shape && old.name.starts_with('t');
            if is_whole && !self.unread.contains(&old.name) {
                self.unread.push(old.name.clone());
            }
        }
    }

    /// Its outputs are the results that nothing reads, and perhaps one more.
    pub(crate) fn finish(mut self) -> Option<Case> {
        let further = format!("t{}", self.rng.usize(..self.statements.len()));
        if self.rng.u8(..3) == 0 && !self.unread.contains(&further) {
            self.unread.push(further);
        }
        let text = format!(
            "{}; {}",
            self.statements.join("; "),
            self.unread.iter().join(", ")
        );
        let slots = self.slots.into_iter().map(Slot::Tensor).collect();
        let mut case = Case::new(&text, slots).ok()?;
        case.backward = self.is_backward;
        Some(case)
    }
}
