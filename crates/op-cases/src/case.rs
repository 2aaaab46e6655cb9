//! A sound row.

use sha2::{Digest, Sha256};
use tensor_compare::{DType, Value};

use crate::chain::backward_ending;
use crate::literal::Parser;
use crate::{Call, Literal, Problem, Reason};

/// The most bytes that a case's tensors may take together, as views or as storage.
pub const MAX_CASE_BYTES: u64 = 4 << 30;

/// A row that passed every check that needs no signature.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Case {
    /// What it calls.
    pub call: Call,
    /// Whether the gradients of the float inputs follow the outputs.
    pub backward: bool,
    /// Its tensor arguments.
    pub slots: Vec<Slot>,
    /// How many of the slots, at their end, hold the parameters and buffers of its modules. Only
    /// PyTorch knows those, so a runner adds them.
    pub parameter_slots: usize,
    /// The slots that are passed as `out=`.
    pub out_slots: Vec<usize>,
    /// The slots that the call changes, in ascending order.
    pub in_place_slots: Vec<usize>,
    /// Its other arguments.
    pub attributes: Vec<(String, Literal)>,
    /// Where its golden comes from.
    pub golden: Golden,
    /// `rtol` and `ptol` for each output, or one pair for all.
    pub tolerances: Vec<(Option<f64>, Option<f64>)>,
    /// `atol` for each output, or one for all.
    pub absolute_tolerances: Vec<Option<f64>>,
    /// The devices that it may run on. Empty means any.
    pub devices: Vec<u16>,
}

/// Where a case's golden comes from.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Golden {
    /// A plugin, or else the same call on the CPU.
    Usual,
    /// Another call.
    Call(Call),
    /// Nowhere.
    Disabled,
}

/// One tensor argument.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(untagged))]
pub enum Slot {
    /// `None` is passed.
    Omitted,
    /// A tensor.
    Tensor(TensorSpec),
    /// A TensorList.
    List(Vec<TensorSpec>),
}

/// A view of a storage, and the values to fill that with. Units are elements.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct TensorSpec {
    /// The type of the elements.
    pub dtype: DType,
    /// The shape that the call sees.
    pub shape: Vec<u64>,
    /// The dimensions that were given as -1, for a plugin to settle. Their size here is 0.
    pub open_dimensions: Vec<usize>,
    /// The shape of the storage.
    pub storage: Vec<u64>,
    /// The view's strides.
    pub strides: Vec<u64>,
    /// Where the view starts.
    pub offset: u64,
    /// The values.
    pub range: ValueRange,
}

/// The values that a tensor is drawn from.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct ValueRange {
    /// The lower end.
    pub low: Value,
    /// The upper end.
    pub high: Value,
    /// Values to plant besides the ends.
    pub extras: Vec<Value>,
}

impl Default for ValueRange {
    fn default() -> Self {
        Self {
            low: Value::Integer(-2),
            high: Value::Integer(2),
            extras: Vec::new(),
        }
    }
}

impl Case {
    /// The case that calls `api` on `slots`, where `api` is written as in the column `api_name`: an
    /// operator or a chain. It has no attributes, and the usual golden.
    ///
    /// # Errors
    /// If `api` is no call of operators on these slots, or they have more than [`MAX_CASE_BYTES`].
    pub fn new(api: &str, slots: Vec<Slot>) -> Result<Self, Problem> {
        let call = Call::read(&mut Parser::new(api), slots.len());
        let case = Self::plain(api, call.map_err(|flaw| flaw.at("api_name"))?, slots);
        case.check_size().map(|()| case)
    }

    pub(crate) fn plain(api: &str, call: Call, slots: Vec<Slot>) -> Self {
        Self {
            call,
            backward: backward_ending(api).is_some(),
            slots,
            parameter_slots: 0,
            out_slots: Vec::new(),
            in_place_slots: Vec::new(),
            attributes: Vec::new(),
            golden: Golden::Usual,
            tolerances: Vec::new(),
            absolute_tolerances: Vec::new(),
            devices: Vec::new(),
        }
    }

    pub(crate) fn check_size(&self) -> Result<(), Problem> {
        if self.bytes() <= MAX_CASE_BYTES {
            return Ok(());
        }
        let expected = format_args!("at most {MAX_CASE_BYTES} bytes of tensors");
        let flaw = Reason::TooLarge.expected(expected, self.bytes());
        Err(flaw.at("tensor_view_shapes"))
    }

    /// Makes `parameters` its [last slots](Self::parameter_slots), and says whether that changed any.
    pub fn set_parameters(&mut self, parameters: &[TensorSpec]) -> bool {
        let new = Vec::from_iter(parameters.iter().cloned().map(Slot::Tensor));
        let old = self
            .slots
            .split_off(self.slots.len() - self.parameter_slots);
        let has_changed = new != old;
        self.parameter_slots = new.len();
        self.slots.extend(new);
        has_changed
    }

    /// The tensors of all slots, in order.
    pub fn tensors(&self) -> impl Iterator<Item = &TensorSpec> {
        self.slots.iter().flat_map(Slot::tensors)
    }

    /// The same, to change.
    pub fn tensors_mut(&mut self) -> impl Iterator<Item = &mut TensorSpec> {
        self.slots.iter_mut().flat_map(Slot::tensors_mut)
    }

    /// The bytes that its tensors take, each as the larger of its view and its storage.
    pub fn bytes(&self) -> u64 {
        let bytes = |tensor: &TensorSpec| {
            let count = elements(&tensor.shape).max(tensor.stored_elements());
            count.saturating_mul(tensor.dtype.bytes() as u64)
        };
        self.tensors().map(bytes).fold(0, u64::saturating_add)
    }
}

impl Slot {
    /// Its tensors.
    pub fn tensors(&self) -> &[TensorSpec] {
        match self {
            Self::Omitted => &[],
            Self::Tensor(tensor) => std::slice::from_ref(tensor),
            Self::List(tensors) => tensors,
        }
    }

    /// Its tensors, to change.
    pub fn tensors_mut(&mut self) -> &mut [TensorSpec] {
        match self {
            Self::Omitted => &mut [],
            Self::Tensor(tensor) => std::slice::from_mut(tensor),
            Self::List(tensors) => tensors,
        }
    }
}

impl TensorSpec {
    /// A row-major tensor with the default range.
    pub fn new(dtype: DType, shape: Vec<u64>) -> Self {
        Self {
            dtype,
            open_dimensions: Vec::new(),
            storage: shape.clone(),
            strides: row_major(&shape),
            offset: 0,
            range: ValueRange::default(),
            shape,
        }
    }

    /// Makes it a row-major tensor of `shape`.
    pub fn reshape(&mut self, shape: Vec<u64>) {
        *self = Self {
            range: self.range.clone(),
            ..Self::new(self.dtype, shape)
        };
    }

    /// Whether a size was given as -1, and is yet to be settled.
    pub fn is_open(&self) -> bool {
        !self.open_dimensions.is_empty()
    }

    /// Whether the call sees anything but the whole storage in row-major order.
    pub fn is_view(&self) -> bool {
        self.offset != 0 || self.storage != self.shape || self.strides != row_major(&self.shape)
    }

    /// The number of elements in the storage.
    pub fn stored_elements(&self) -> u64 {
        elements(&self.storage)
    }
}

fn elements(shape: &[u64]) -> u64 {
    shape.iter().copied().fold(1, u64::saturating_mul)
}

fn row_major(shape: &[u64]) -> Vec<u64> {
    let stride = |axis: usize| {
        let inner = shape[axis + 1..].iter().map(|&size| size.max(1));
        inner.fold(1, u64::saturating_mul)
    };
    (0..shape.len()).map(stride).collect()
}

/// The name of the folder for a case's files: one path component, whatever the case is called.
pub fn folder_name(case: &str) -> String {
    let is_safe = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-');
    let safe = case.replace(|c| !is_safe(c), "_");
    let trimmed = safe.trim_matches(['.', '_']);
    if trimmed == case && (1..=120).contains(&case.len()) {
        return safe;
    }
    let stem = if trimmed.is_empty() { "case" } else { trimmed };
    let hex = hex::encode(&Sha256::digest(case)[..6]);
    format!("{stem:.96}-{hex}")
}
