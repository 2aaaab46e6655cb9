//! A whole file. Here and in the other modules, the slot numbers are those of ExecuTorch's schemas.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use flat_tables::{Error, Format};

use crate::Method;
use crate::method::Quota;
use crate::storage::Storage;

const PROGRAM: Format = Format {
    identifier: *b"ET12",
    description: "an ExecuTorch program, with `ET12` at byte 4",
};
const BUNDLE: Format = Format {
    identifier: *b"BP08",
    description: "a bundled ExecuTorch program, with `BP08` at byte 4",
};

/// Whether `bytes` start as a program does, bundled or not. The first 8 are enough.
pub fn is_pte(bytes: &[u8]) -> bool {
    PROGRAM.matches(bytes) || BUNDLE.matches(bytes)
}

/// An ExecuTorch program.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Program<'a> {
    /// Its entry points.
    pub methods: Vec<Method<'a>>,
    /// What delegates may refer to by a key, as far as it is in this file.
    pub named_data: BTreeMap<&'a [u8], &'a [u8]>,
}

impl<'a> Program<'a> {
    /// Reads the bytes of a file, in time that is linear in their number.
    ///
    /// # Errors
    /// If they are another kind of file, or truncated, or damaged, or past a limit.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let bytes = match BUNDLE.matches(bytes) {
            true => BUNDLE.read(bytes, |reader, bundle| reader.bytes(bundle, 2))?,
            false => bytes,
        };
        PROGRAM.read(bytes, |reader, root| {
            let storage = Storage::read(bytes, reader, root)?;
            let mut quota = Quota::default();
            let methods = reader.tables(root, 1, |reader, method| {
                Method::read(reader, method, &storage, &mut quota)
            })?;
            let named = reader.tables(root, 7, |reader, entry| {
                let segment = storage.segment(entry, reader.int(entry, 1, 0)?)?;
                Ok((reader.bytes(entry, 0)?, segment))
            })?;
            Ok(Self {
                methods,
                named_data: named.into_iter().collect(),
            })
        })
    }
}
