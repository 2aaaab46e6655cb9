//! Reading an array where it lies, in row-major order, whatever its strides.

use std::io::{self, Read, Seek, SeekFrom};
use std::ptr;

/// A stream of the bytes of an array's elements.
pub(crate) struct Strided {
    address: usize,
    /// Each dimension's size and stride in bytes, innermost first, outside the dense run.
    axes: Vec<(usize, isize)>,
    /// How many bytes lie in order, one after another.
    run: usize,
    length: usize,
    position: usize,
    /// The size of the numbers whose bytes are to be reversed, if they are big-endian.
    swapped: Option<usize>,
}

#[allow(unsafe_code, reason = "Python 3.10's stable ABI has no buffers")]
impl Strided {
    /// # Safety
    /// While this lives, each element that `shape` and `strides` reach from `address` must be
    /// readable, with its `size` bytes.
    pub(crate) unsafe fn new(
        address: usize,
        size: usize,
        shape: &[u64],
        strides: &[isize],
        swapped: Option<usize>,
    ) -> Self {
        let axes = shape.iter().zip(strides).rev().filter(|it| *it.0 != 1);
        let axes = axes.map(|(&count, &stride)| (count as usize, stride));
        let (mut axes, mut run) = (axes.peekable(), size);
        while let Some((count, _)) = axes.next_if(|it| it.1 == run.cast_signed()) {
            run *= count;
        }
        let axes = Vec::from_iter(axes);
        Self {
            address,
            length: (axes.iter()).fold(run, |bytes, axis| bytes.saturating_mul(axis.0)),
            axes,
            run,
            position: 0,
            swapped,
        }
    }

    /// Fills `out`, which is no longer than what is left.
    fn fill(&mut self, mut out: &mut [u8]) {
        while !out.is_empty() {
            let (mut index, skipped) = (self.position / self.run, self.position % self.run);
            let (count, stride) = self.axes.first().copied().unwrap_or((1, 0));
            let runs_left = count - index % count;
            let mut address = self.address + skipped;
            for &(count, stride) in &self.axes {
                address = address.wrapping_add_signed((index % count).cast_signed() * stride);
                index /= count;
            }
            let bytes = match skipped {
                0 => self.run * runs_left,
                _ => self.run - skipped,
            };
            let (row, rest) = out.split_at_mut(bytes.min(out.len()));
            self.position += row.len();
            for run in row.chunks_mut(self.run) {
                let from = ptr::with_exposed_provenance(address);
                // SAFETY: these bytes are within one run of the array, which `new` was promised.
                unsafe { ptr::copy_nonoverlapping(from, run.as_mut_ptr(), run.len()) };
                address = address.wrapping_add_signed(stride);
            }
            out = rest;
        }
    }
}

impl Read for Strided {
    /// Big-endian numbers must be read whole, as `tensor-compare` does.
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = out.len().min(self.length.saturating_sub(self.position));
        self.fill(&mut out[..count]);
        if let Some(size) = self.swapped {
            (out[..count].chunks_mut(size)).for_each(<[u8]>::reverse);
        }
        Ok(count)
    }
}

impl Seek for Strided {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(step) => (self.position as u64).checked_add_signed(step),
            SeekFrom::End(step) => (self.length as u64).checked_add_signed(step),
        };
        let position = position.ok_or(io::ErrorKind::InvalidInput)?;
        self.position = position as usize;
        Ok(position)
    }
}
