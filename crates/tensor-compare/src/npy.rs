//! NumPy's `.npy` files, versions 1 to 3, of plain numbers.

use std::io::Read;

use plain_text::excerpt;

use crate::dtype::bits;
use crate::{DType, Error, Kind, Tensor};

const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy's own limit.
const MAX_HEADER: u64 = 10_000;

/// NumPy's own types. It stores all others as void, which gives only their size.
const CODES: [(&str, DType); 14] = [
    ("b1", DType::Bool),
    ("i1", DType::Int8),
    ("i2", DType::Int16),
    ("i4", DType::Int32),
    ("i8", DType::Int64),
    ("u1", DType::UInt8),
    ("u2", DType::UInt16),
    ("u4", DType::UInt32),
    ("u8", DType::UInt64),
    ("f2", DType::Float16),
    ("f4", DType::Float32),
    ("f8", DType::Float64),
    ("c8", DType::Complex64),
    ("c16", DType::Complex128),
];

impl<R: Read> Tensor<R> {
    /// Reads the header of a `.npy` file, of at most 10,000 bytes.
    ///
    /// NumPy has no bfloat16 and no 8-bit floats, so files hold them as void or integer types.
    /// `dtype` says what such a file's elements are, and must be of their size. It is passed over
    /// for a file of floats, unless it is hifloat32.
    pub fn from_npy(mut reader: R, dtype: Option<DType>) -> Result<Self, Error> {
        let header = read_header(&mut reader)?;
        let refuse = |expected| Error::expected(expected, excerpt(&header));
        let malformed = || refuse("a .npy header with descr, fortran_order and shape");
        let descr = field(&header, "descr", ['\'', '\'']);
        let descr = descr.ok_or_else(|| refuse("an array of plain numbers"))?;
        let sizes = field(&header, "shape", ['(', ')']).ok_or_else(malformed)?;
        let sizes = sizes.split(',').map(|it| it.trim().trim_end_matches('L'));
        let sizes = sizes.filter(|size| !size.is_empty());
        let shape: Option<_> = sizes.map(|size| size.parse().ok()).collect();
        let shape = shape.ok_or_else(malformed)?;
        let fortran_order = after(&header, "fortran_order").ok_or_else(malformed)?;
        let is_fortran = fortran_order.starts_with("True");

        let mut tensor = Self::new(element_type(descr, dtype)?, shape, reader)?;
        tensor.is_big_endian = descr.starts_with('>');
        tensor.is_column_major =
            is_fortran && tensor.shape.iter().filter(|&&size| size > 1).count() > 1;
        Ok(tensor)
    }
}

fn read_header(reader: &mut impl Read) -> Result<String, Error> {
    let mut read = |count: u64| {
        let mut bytes = Vec::new();
        let read = reader.take(count).read_to_end(&mut bytes);
        match read.map_err(Error::Read)? as u64 == count {
            true => Ok(bytes),
            false => Err(Error::expected("a .npy header", "the end of the file")),
        }
    };
    let length = match read(8)?.strip_prefix(MAGIC) {
        Some([1, _]) => bits(&read(2)?),
        Some([2 | 3, _]) => bits(&read(4)?),
        _ => {
            let expected = "a .npy file of version 1 to 3, as numpy.save writes";
            return Err(Error::expected(expected, "other bytes"));
        }
    };
    if length > MAX_HEADER {
        let expected = format_args!("a header of at most {MAX_HEADER} bytes");
        return Err(Error::expected(expected, length));
    }
    Ok(String::from_utf8_lossy(&read(length)?).replace('"', "'"))
}

fn after<'a>(header: &'a str, key: &str) -> Option<&'a str> {
    let (_, rest) = header.split_once(&format!("'{key}'"))?;
    Some(rest.trim_start().strip_prefix(':')?.trim_start())
}

fn field<'a>(header: &'a str, key: &str, [open, close]: [char; 2]) -> Option<&'a str> {
    Some(after(header, key)?.strip_prefix(open)?.split_once(close)?.0)
}

fn element_type(descr: &str, given: Option<DType>) -> Result<DType, Error> {
    let code = descr.trim_start_matches(['<', '>', '|', '=']);
    let stored = CODES
        .iter()
        .find(|(known, _)| *known == code)
        .map(|&(_, dtype)| dtype);
    // ml_dtypes writes float8_e5m2 as `f1`, and its other types as void.
    let opaque = code.strip_prefix('V').or((code == "f1").then_some("1"));
    let size = stored.map(DType::bytes).or_else(|| opaque?.parse().ok());
    match (stored, size, given) {
        (Some(DType::Float32), _, Some(DType::HiFloat32)) => Ok(DType::HiFloat32),
        (Some(stored), _, None) => Ok(stored),
        (Some(stored), _, _) if stored.kind() != Kind::Integer => Ok(stored),
        (_, Some(size), Some(given)) if given.bytes() == size => Ok(given),
        (_, Some(size), Some(given)) => Err(Error::expected(
            format_args!("{}-byte elements for {given}", given.bytes()),
            size,
        )),
        (_, Some(size), None) => Err(Error::expected(
            "a dtype to be named",
            format_args!("{size}-byte elements of no type"),
        )),
        (_, None, _) => Err(Error::expected(
            "an array of bools, integers, floats or complex numbers",
            excerpt(descr),
        )),
    }
}

/// The header of a `.npy` file, for row-major elements to follow.
pub fn npy_header(dtype: DType, shape: &[u64]) -> Vec<u8> {
    let stored = match dtype {
        DType::HiFloat32 => DType::Float32,
        other => other,
    };
    let descr = match CODES.iter().find(|&&(_, known)| known == stored) {
        Some((code, _)) if dtype.bytes() == 1 => format!("|{code}"),
        Some((code, _)) => format!("<{code}"),
        None => format!("|V{}", dtype.bytes()),
    };
    let sizes = Vec::from_iter(shape.iter().map(u64::to_string)).join(", ");
    let comma = if shape.len() == 1 { "," } else { "" };
    let text =
        format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': ({sizes}{comma}), }}");
    // With the ten bytes before it and its newline, the header fills whole lines of 64 bytes.
    let width = (text.len() + 11).next_multiple_of(64) - 11;
    let text = format!("{text:width$}\n");
    let (version, length) = ([1, 0], (text.len() as u16).to_le_bytes());
    [MAGIC, &version, &length, text.as_bytes()].concat()
}
