//! The columns that describe tensors, and how their entries spread over the slots.

use itertools::Itertools;
use tensor_compare::{DType, Kind, Value};

use super::Reader;
use super::values::entries;
use crate::inputs::real;
use crate::problem::Flaw;
use crate::{Literal, Reason, Slot, TensorSpec, ValueRange};

pub(super) const MAX_TENSORS: usize = 1024;
const MAX_RANK: usize = 32;
const MAX_PLANTED: usize = 256;
/// Ascend's names for layouts that are plain row-major memory.
const PLAIN_FORMATS: [&str; 7] = ["ND", "NCL", "NCHW", "NHWC", "HWCN", "NCDHW", "NDHWC"];

/// A column with an entry for each tensor.
struct Column {
    name: &'static str,
    /// Whether a value is one tensor's entry, and not a list of them.
    is_entry: fn(&Literal) -> bool,
    apply: fn(&mut TensorSpec, &Literal) -> Result<(), Flaw>,
}

const DTYPES: Column = Column {
    name: "tensor_dtypes",
    is_entry: is_scalar,
    apply: set_dtype,
};
const RANGES: Column = Column {
    name: "input_data_ranges",
    is_entry: is_flat,
    apply: set_range,
};
const COLUMNS: [Column; 6] = [
    DTYPES,
    Column {
        name: "tensor_formats",
        is_entry: is_scalar,
        apply: check_format,
    },
    Column {
        name: "tensor_storage_shapes",
        is_entry: is_shape,
        apply: set_storage,
    },
    Column {
        name: "tensor_view_strides",
        is_entry: is_shape,
        apply: set_strides,
    },
    Column {
        name: "tensor_view_offsets",
        is_entry: is_scalar,
        apply: set_offset,
    },
    RANGES,
];

impl Reader<'_> {
    pub(super) fn slots(&mut self) -> Option<Vec<Slot>> {
        self.require("tensor_view_shapes");
        let mut slots = self.value("tensor_view_shapes", shapes);
        if slots.iter().flatten().any(|slot| *slot != Slot::Omitted) {
            self.require(DTYPES.name);
        }
        let sound_so_far = self.problems.len();
        for column in COLUMNS {
            self.value(column.name, |cell| match &mut slots {
                Some(slots) => column.spread(cell, slots),
                None if column.name == DTYPES.name => check_dtypes(cell),
                None => Ok(()),
            });
        }
        if self.problems.len() == sound_so_far {
            let mut tensors = slots.iter().flatten().flat_map(Slot::tensors);
            if let Err(flaw) = tensors.try_for_each(check_view) {
                self.note("tensor_storage_shapes", flaw);
            }
        }
        let tensors = slots.iter().flatten().flat_map(Slot::tensors);
        *self.used += tensors.map(weight).sum::<usize>();
        slots
    }
}

/// How many values a tensor counts as. One entry of a cell is copied to each that it applies to.
fn weight(tensor: &TensorSpec) -> usize {
    8 + tensor.shape.len().max(tensor.storage.len()) + tensor.range.extras.len()
}

impl Column {
    fn spread(&self, cell: &Literal, slots: &mut [Slot]) -> Result<(), Flaw> {
        let is_required = self.name == DTYPES.name;
        if entries(cell).is_empty() && !is_required {
            return Ok(());
        }
        let for_slots = self.share(cell, slots.len(), "slots")?;
        for (slot, entry) in slots.iter_mut().zip(for_slots) {
            let tensors = slot.tensors_mut();
            if tensors.is_empty() {
                continue;
            }
            let for_members = self.share(entry, tensors.len(), "tensors of a slot")?;
            for (tensor, entry) in tensors.iter_mut().zip(for_members) {
                if *entry != Literal::None || is_required {
                    (self.apply)(tensor, entry)?;
                }
            }
        }
        Ok(())
    }

    /// An entry for each of `count` takers. Only a list of ranges may fall short.
    fn share<'a>(
        &self,
        value: &'a Literal,
        count: usize,
        takers: &str,
    ) -> Result<Vec<&'a Literal>, Flaw> {
        match entries(value) {
            _ if (self.is_entry)(value) => Ok(vec![value; count]),
            [one] => Ok(vec![one; count]),
            all if all.len() == count || (all.len() < count && self.name == RANGES.name) => {
                Ok(all.iter().collect())
            }
            _ => Err(Reason::Ambiguous.expected(
                format_args!("one entry, or as many as there are {takers} ({count})"),
                value,
            )),
        }
    }
}

fn is_scalar(value: &Literal) -> bool {
    value.items().is_none()
}

fn is_flat(value: &Literal) -> bool {
    entries(value).iter().all(is_scalar)
}

fn is_shape(value: &Literal) -> bool {
    entries(value)
        .iter()
        .all(|size| matches!(size, Literal::Int(_)))
}

fn shapes(cell: &Literal) -> Result<Vec<Slot>, Flaw> {
    let is_one_slot = is_shape(cell) && !entries(cell).is_empty();
    let written = if is_one_slot {
        std::slice::from_ref(cell)
    } else {
        entries(cell)
    };
    let members = |entry| match is_shape(entry) {
        true => 1,
        false => entries(entry).len(),
    };
    let count: usize = written.iter().map(members).sum();
    if count > MAX_TENSORS {
        return Err(Reason::TooLarge.expected(format_args!("at most {MAX_TENSORS} tensors"), count));
    }
    // A slot is large, and a vector that grows has room for four.
    let mut slots = Vec::with_capacity(written.len());
    for entry in written {
        slots.push(slot(entry)?);
    }
    Ok(slots)
}

fn slot(entry: &Literal) -> Result<Slot, Flaw> {
    if *entry == Literal::None {
        return Ok(Slot::Omitted);
    }
    if is_shape(entry) || is_scalar(entry) {
        return tensor(entry).map(Slot::Tensor);
    }
    let members: Vec<_> = entries(entry).iter().map(tensor).try_collect()?;
    if members.iter().any(TensorSpec::is_open) {
        return Err(Reason::OpenInList.expected("known sizes in a TensorList", entry));
    }
    Ok(Slot::List(members))
}

/// A tensor of `shape`, whose dtype is yet to be read.
fn tensor(shape: &Literal) -> Result<TensorSpec, Flaw> {
    if !is_shape(shape) || *shape == Literal::None {
        return Err(Reason::Cell.expected("a shape such as (2, 3)", shape));
    }
    let written = entries(shape)
        .iter()
        .filter_map(Literal::integer)
        .collect_vec();
    if written.iter().any(|&size| size < -1) {
        return Err(Reason::NegativeSize.expected("sizes of at least 0, or -1", shape));
    }
    let known = written.iter().map(|&size| Literal::Int(size.max(0)));
    let mut tensor = TensorSpec::new(DType::Float32, counts(&Literal::Tuple(known.collect()))?);
    tensor.open_dimensions = written.iter().positions(|&size| size == -1).collect();
    Ok(tensor)
}

fn count(value: &Literal) -> Result<u64, Flaw> {
    match value.integer() {
        Some(count @ 0..=0xffff_ffff_ffff) => Ok(count as u64),
        Some(1..) => Err(Reason::TooLarge.expected("a number below 2**48", value)),
        _ => Err(Reason::Cell.expected("a whole number of at least 0", value)),
    }
}

fn counts(value: &Literal) -> Result<Vec<u64>, Flaw> {
    match entries(value).len() {
        ..=MAX_RANK => entries(value).iter().map(count).collect(),
        rank => Err(Reason::TooLarge.expected(format_args!("at most {MAX_RANK} dimensions"), rank)),
    }
}

fn set_dtype(tensor: &mut TensorSpec, entry: &Literal) -> Result<(), Flaw> {
    let Literal::Str(name) = entry else {
        return Err(Reason::Cell.expected("a dtype such as 'float32'", entry));
    };
    let dtype = name.strip_prefix("torch.").unwrap_or(name).parse::<DType>();
    tensor.dtype = dtype.map_err(|error| Flaw(Reason::Cell, error.to_string()))?;
    Ok(())
}

/// For when there are no slots to spread them over.
fn check_dtypes(value: &Literal) -> Result<(), Flaw> {
    match value {
        Literal::Str(_) => set_dtype(&mut TensorSpec::new(DType::Bool, Vec::new()), value),
        Literal::Tuple(items) | Literal::List(items) => items.iter().try_for_each(check_dtypes),
        _ => Ok(()),
    }
}

fn check_format(_: &mut TensorSpec, entry: &Literal) -> Result<(), Flaw> {
    match entry {
        Literal::Str(name) if PLAIN_FORMATS.contains(&name.to_uppercase().as_str()) => Ok(()),
        _ => Err(Reason::Unsupported
            .expected(format_args!("one of {}", PLAIN_FORMATS.join(", ")), entry)),
    }
}

fn check_known(tensor: &TensorSpec) -> Result<(), Flaw> {
    match tensor.is_open() {
        true => Err(Reason::OpenView.expected("known sizes in a view", -1)),
        false => Ok(()),
    }
}

fn set_storage(tensor: &mut TensorSpec, entry: &Literal) -> Result<(), Flaw> {
    tensor.storage = counts(entry)?;
    check_known(tensor)
}

fn set_strides(tensor: &mut TensorSpec, entry: &Literal) -> Result<(), Flaw> {
    check_known(tensor)?;
    let (strides, rank) = (counts(entry)?, tensor.shape.len());
    if strides.len() != rank {
        return Err(Reason::View.expected(format_args!("{rank} strides"), entry));
    }
    tensor.strides = strides;
    Ok(())
}

fn set_offset(tensor: &mut TensorSpec, entry: &Literal) -> Result<(), Flaw> {
    tensor.offset = count(entry)?;
    check_known(tensor)
}

fn check_view(tensor: &TensorSpec) -> Result<(), Flaw> {
    if tensor.shape.contains(&0) {
        return Ok(());
    }
    let reaches = tensor.shape.iter().zip(&tensor.strides);
    let reaches = reaches.map(|(size, &stride)| (size - 1).saturating_mul(stride));
    let needed = reaches.fold(tensor.offset + 1, u64::saturating_add);
    match tensor.stored_elements() {
        stored if stored >= needed => Ok(()),
        stored => Err(Reason::View.expected(
            format_args!("a storage of at least {needed} elements"),
            stored,
        )),
    }
}

fn set_range(tensor: &mut TensorSpec, entry: &Literal) -> Result<(), Flaw> {
    let number = |value: &Literal| match *value {
        Literal::Float(number) => Ok(Value::Float(number)),
        _ => (value.integer().map(Value::Integer))
            .ok_or_else(|| Reason::Cell.expected("a real number", value)),
    };
    let end = |value: &Literal, default| match value {
        Literal::None => Ok(default),
        _ => number(value),
    };
    let (low, high, extras) = match entries(entry) {
        [] => return Ok(()),
        [constant] => (constant, constant, &[][..]),
        [low, high, extras @ ..] => (low, high, extras),
    };
    if extras.len() > MAX_PLANTED {
        let expected = format_args!("at most {MAX_PLANTED} extra values");
        return Err(Reason::TooLarge.expected(expected, extras.len()));
    }
    let default = ValueRange::default();
    let range = ValueRange {
        low: end(low, default.low)?,
        high: end(high, default.high)?,
        extras: extras.iter().map(number).try_collect()?,
    };
    let (low, high) = (real(range.low), real(range.high));
    let holds_a_value = match tensor.dtype.kind() {
        Kind::Float | Kind::Complex => low <= high || (low.is_nan() && high.is_nan()),
        Kind::Bool | Kind::Integer => low.ceil() <= high.floor(),
    };
    if !holds_a_value {
        let expected = format_args!("(low, high) with a value of {} in it", tensor.dtype);
        return Err(Reason::Cell.expected(expected, entry));
    }
    tensor.range = range;
    Ok(())
}
