//! A tensor behind a reader, and walking several in step.

use std::collections::TryReserveError;
use std::io::{self, Read, Seek, SeekFrom};

use crate::{DType, Error};

/// NumPy's own limit.
const MAX_RANK: usize = 64;
/// The elements read at once: enough to make system calls cheap, few enough to stay in cache.
const BLOCK: u64 = 1 << 15;

/// A tensor whose elements a reader gives, from where it stands, in row-major order.
#[derive(Debug)]
pub struct Tensor<R> {
    pub(crate) dtype: DType,
    pub(crate) shape: Vec<u64>,
    pub(crate) elements: u64,
    /// Whether the reader gives the first dimension fastest, as from a Fortran-ordered `.npy`.
    pub(crate) is_column_major: bool,
    pub(crate) is_big_endian: bool,
    reader: R,
}

impl<R> Tensor<R> {
    /// A tensor of at most 64 dimensions and fewer than 2<sup>63</sup> bytes.
    pub fn new(dtype: DType, shape: Vec<u64>, reader: R) -> Result<Self, Error> {
        if shape.len() > MAX_RANK {
            let expected = format_args!("at most {MAX_RANK} dimensions");
            return Err(Error::expected(expected, shape.len()));
        }
        let elements = shape.iter().copied().fold(1, u64::saturating_mul);
        if elements > i64::MAX as u64 / dtype.bytes() as u64 {
            let found = format_args!("the shape {shape:?}");
            return Err(Error::expected("fewer than 2^63 bytes", found));
        }
        Ok(Self {
            dtype,
            shape,
            elements,
            is_column_major: false,
            is_big_endian: false,
            reader,
        })
    }

    /// The type of the elements.
    pub const fn dtype(&self) -> DType {
        self.dtype
    }

    /// The size of each dimension.
    pub fn shape(&self) -> &[u64] {
        &self.shape
    }

    /// The bytes that the elements take.
    pub const fn bytes(&self) -> u64 {
        self.elements * self.dtype.bytes() as u64
    }

    /// The place of the element that the reader gives at `index`.
    pub(crate) fn coordinates(&self, mut index: u64) -> Vec<u64> {
        let rank = self.shape.len();
        let mut coordinates = vec![0; rank];
        for step in 0..rank {
            let axis = match self.is_column_major {
                true => step,
                false => rank - 1 - step,
            };
            coordinates[axis] = index % self.shape[axis];
            index /= self.shape[axis];
        }
        coordinates
    }
}

impl<R: Read> Tensor<R> {
    /// Reads all elements into memory, little-endian and row-major.
    pub fn load(mut self) -> Result<Tensor<io::Cursor<Vec<u8>>>, Error> {
        let (mut bytes, mut block) = (Vec::new(), Vec::new());
        for start in (0..self.elements).step_by(BLOCK as usize) {
            self.read_block(start, &mut block)?;
            bytes.try_reserve(block.len()).map_err(out_of_memory)?;
            bytes.extend_from_slice(&block);
        }
        if self.is_column_major {
            bytes = self.transposed(&bytes)?;
        }
        Tensor::new(self.dtype, self.shape, io::Cursor::new(bytes))
    }

    fn transposed(&self, column_major: &[u8]) -> Result<Vec<u8>, Error> {
        let size = self.dtype.bytes();
        let mut row_major = Vec::new();
        row_major
            .try_reserve_exact(column_major.len())
            .map_err(out_of_memory)?;
        row_major.resize(column_major.len(), 0);
        for (index, element) in (0..).zip(column_major.chunks_exact(size)) {
            let step = |(place, rest): (u64, u64), &extent: &u64| {
                (place * extent + rest % extent, rest / extent)
            };
            let (place, _) = self.shape.iter().fold((0, index), step);
            row_major[place as usize * size..][..size].copy_from_slice(element);
        }
        Ok(row_major)
    }

    fn read_block(&mut self, start: u64, block: &mut Vec<u8>) -> Result<(), Error> {
        let count = BLOCK.min(self.elements - start) as usize;
        block.resize(count * self.dtype.bytes(), 0);
        self.reader
            .read_exact(block)
            .map_err(|error| match error.kind() {
                io::ErrorKind::UnexpectedEof => Error::expected(
                    format_args!("{} bytes of {}", self.bytes(), self.dtype),
                    "fewer",
                ),
                _ => Error::Read(error),
            })?;
        if self.is_big_endian {
            block
                .chunks_exact_mut(self.dtype.part().bytes())
                .for_each(<[u8]>::reverse);
        }
        Ok(())
    }
}

fn out_of_memory(cause: TryReserveError) -> Error {
    Error::Read(cause.into())
}

impl<R: Seek> Tensor<R> {
    /// Checks, without reading them, that the reader has exactly the elements left.
    pub fn check_length(&mut self) -> Result<(), Error> {
        let mut left = || {
            let start = self.reader.stream_position()?;
            let end = self.reader.seek(SeekFrom::End(0))?;
            self.reader.seek(SeekFrom::Start(start))?;
            Ok(end.saturating_sub(start))
        };
        match left().map_err(Error::Read)? {
            found if found == self.bytes() => Ok(()),
            found => Err(Error::expected(
                format_args!("{} bytes of elements", self.bytes()),
                found,
            )),
        }
    }
}

impl Tensor<io::Cursor<Vec<u8>>> {
    /// The bytes behind a tensor that is in memory.
    pub fn into_bytes(self) -> Vec<u8> {
        self.reader.into_inner()
    }
}

/// Gives `visit` the same run of elements from each tensor, with the index of its first, until all
/// are read. The tensors have one shape and one order.
pub(crate) fn for_each_block<R: Read, const N: usize>(
    mut tensors: [&mut Tensor<R>; N],
    mut visit: impl FnMut(u64, [&[u8]; N]),
) -> Result<(), Error> {
    for_each_block_of(&mut tensors, |start, blocks| {
        visit(start, std::array::from_fn(|index| blocks[index].as_slice()));
    })
}

/// The same for any number of tensors.
pub(crate) fn for_each_block_of<R: Read>(
    tensors: &mut [&mut Tensor<R>],
    mut visit: impl FnMut(u64, &[Vec<u8>]),
) -> Result<(), Error> {
    let mut blocks = vec![Vec::new(); tensors.len()];
    for start in (0..tensors[0].elements).step_by(BLOCK as usize) {
        for (tensor, block) in tensors.iter_mut().zip(&mut blocks) {
            tensor.read_block(start, block)?;
        }
        visit(start, &blocks);
    }
    Ok(())
}

/// Goes back to the first element, once all are read.
pub(crate) fn rewind<R: Seek>(tensor: &mut Tensor<R>) -> Result<(), Error> {
    let back = SeekFrom::Current(-(tensor.bytes() as i64));
    tensor.reader.seek(back).map(drop).map_err(Error::Read)
}
