//! The tensors for which a method's memory plan has no place.

use flat_tables::{Error, Reader, Table};

/// Among the kinds of value.
const TENSOR: u8 = 5;
const EXTERNAL: u8 = 1;

/// What a value needs besides the planned buffers and the file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    Nothing,
    /// A buffer of so many bytes if it is an input or an output. Any other borrows its memory.
    AtTheEdge(u64),
    /// A buffer of so many bytes for a module's state.
    State(u64),
    /// Its data, from another file.
    ExternalData,
}

pub(crate) fn need(reader: &mut Reader, value: &Table) -> Result<Need, Error> {
    if reader.byte(value, 0)? != TENSOR {
        return Ok(Need::Nothing);
    }
    let tensor = reader.table(value, 1)?;
    let extra = reader.table(&tensor, 9)?;
    if reader.byte(&extra, 2)? == EXTERNAL {
        return Ok(Need::ExternalData);
    }
    let (is_planned, is_constant) = (tensor.has(6), reader.int(&tensor, 5, 0)? != 0);
    if is_planned || is_constant {
        return Ok(Need::Nothing);
    }
    let element = element_bytes(reader.byte(&tensor, 0)?);
    let sizes = reader.numbers(&tensor, 2, i32::from_le_bytes)?;
    let times = |bytes: u64, &size: &i32| bytes.checked_mul(size.try_into().ok()?);
    let bytes = element.and_then(|element| sizes.iter().try_fold(element, times));
    let bytes = bytes.ok_or_else(|| tensor.damaged("a tensor's type and shape"))?;
    let has_name = extra.has(1);
    Ok(match has_name {
        true => Need::State(bytes),
        false => Need::AtTheEdge(bytes),
    })
}

/// The types are numbered as in PyTorch.
fn element_bytes(scalar_type: u8) -> Option<u64> {
    match scalar_type {
        0 | 1 | 11..=13 | 16 | 17 | 23..=26 => Some(1),
        2 | 5 | 15 | 22 | 27 => Some(2),
        3 | 6 | 14 | 28 => Some(4),
        4 | 7 | 29 => Some(8),
        _ => None,
    }
}
