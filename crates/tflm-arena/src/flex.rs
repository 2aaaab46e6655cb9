//! Integers among a custom operator's options, which are a FlexBuffers map.

/// No kernel has this many options, so the search ends here.
const MOST_KEYS: usize = 32;

// Types of values.
const INT: u8 = 1;
const UINT: u8 = 2;
const MAP: u8 = 9;

/// The option called `name`, if it is an integer. A negative one reads as a large one.
pub(crate) fn integer(options: &[u8], name: &str) -> Option<u64> {
    let number = |at: usize, width: usize| {
        let mut bytes = [0; 8];
        (bytes.get_mut(..width)?).copy_from_slice(options.get(at..)?.get(..width)?);
        usize::try_from(u64::from_le_bytes(bytes)).ok()
    };
    // Offsets point backwards from where they are stored.
    let follow = |at: usize, width| at.checked_sub(number(at, width)?);

    let (body, &[kind, root_width]) = options.split_last_chunk()?;
    if kind >> 2 != MAP {
        return None;
    }
    let width = 1 << (kind & 3);
    let root = body.len().checked_sub(root_width.into())?;
    let values = follow(root, root_width.into())?;
    let header = values.checked_sub(3 * width)?;
    let (keys, key_width) = (follow(header, width)?, number(header + width, width)?);
    let length = number(header + 2 * width, width)?;

    let position = (0..length.min(MOST_KEYS)).find(|index| {
        let key = follow(keys + index * key_width.min(8), key_width);
        let rest = key.and_then(|at| options[at..].strip_prefix(name.as_bytes()));
        rest.is_some_and(|rest| rest.starts_with(&[0]))
    })?;
    let types = options.get(values..)?.get(length.checked_mul(width)?..)?;
    let value = number(values + position * width, width)?;
    matches!(types.get(position)? >> 2, INT | UINT).then_some(value as u64)
}
