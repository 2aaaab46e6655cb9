//! Where a program keeps its delegates' data: inside its flatbuffer, or in segments after it.

use alloc::vec::Vec;

use flat_tables::{Error, Reader, Table};

const INLINE: u8 = 0;
const SEGMENT: u8 = 1;

pub(crate) struct Storage<'a> {
    inline: Vec<&'a [u8]>,
    segments: Vec<&'a [u8]>,
}

impl<'a> Storage<'a> {
    /// Every part is found, used or not, so that a file that is cut short is known for one.
    pub(crate) fn read(
        bytes: &[u8],
        reader: &mut Reader<'_, 'a>,
        root: &Table,
    ) -> Result<Self, Error> {
        let base = segment_base(bytes);
        let segments = reader.tables(root, 4, |reader, segment| {
            match (base, reader.long(segment, 0)?, reader.long(segment, 1)?) {
                (_, _, 0) => Ok(&[][..]),
                (Some(base), offset, size) => reader.range(base.saturating_add(offset), size),
                (None, ..) => Err(segment.damaged("a header that says where the segments start")),
            }
        })?;
        reader.tables(root, 2, |reader, constant| {
            reader.bytes(constant, 0).map(drop)
        })?;
        let inline = reader.tables(root, 3, |reader, data| reader.bytes(data, 0))?;
        Ok(Self { inline, segments })
    }

    /// The data that a delegate's `reference` stands for.
    pub(crate) fn data(&self, reader: &mut Reader, reference: &Table) -> Result<&'a [u8], Error> {
        let index = reader.int(reference, 1, 0)?;
        match reader.byte(reference, 0)? {
            INLINE => {
                let what = "delegates' data";
                Ok(self.inline[reference.index(index, self.inline.len(), what)?])
            }
            SEGMENT => self.segment(reference, index),
            _ => Err(reference.damaged("a delegate's data inline or in a segment")),
        }
    }

    pub(crate) fn segment(&self, user: &Table, index: i32) -> Result<&'a [u8], Error> {
        Ok(self.segments[user.index(index, self.segments.len(), "segments")?])
    }
}

/// A file with segments has a second header at byte 8: a mark, its own length in 4 bytes, and in 8
/// each the size of the flatbuffer and the start of the segments.
fn segment_base(bytes: &[u8]) -> Option<u64> {
    let header = bytes.get(8..)?.strip_prefix(b"eh00")?;
    let base = u64::from_le_bytes(*header.get(12..)?.first_chunk()?);
    (base > 0).then_some(base)
}
