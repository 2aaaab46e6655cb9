//! One entry point of a program: its memory, and what its instructions call.

use alloc::vec::Vec;

use flat_tables::{Error, Reader, Table};

use crate::storage::Storage;
use crate::tensor::{self, Need};

/// Of methods, and of the delegates of all of them. A real program has some dozens.
const MAX_PARTS: usize = 10_000;

// Among the kinds of instruction.
const KERNEL_CALL: u8 = 1;
const DELEGATE_CALL: u8 = 2;

/// An entry point, such as `forward`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Method<'a> {
    /// The name that the application loads it by.
    pub name: &'a str,
    /// The sum of the buffers in which the exporter has laid out its tensors.
    pub planned_bytes: u64,
    /// The sum of the inputs, outputs and state for which the application has to bring buffers.
    pub unplanned_bytes: u64,
    /// Whether any tensor has its data in another file.
    pub has_external_data: bool,
    /// The kernels that the runtime has to have.
    pub operators: Vec<Operator<'a>>,
    /// The parts that backends run.
    pub delegates: Vec<Delegate<'a>>,
}

/// A kernel of the runtime's.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Operator<'a> {
    /// Such as `aten::add`.
    pub name: &'a str,
    /// Such as `out`. It may be empty.
    pub overload: &'a str,
    /// How many instructions call it.
    pub calls: usize,
}

/// A part of a method that was compiled for a backend.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Delegate<'a> {
    /// Such as `EthosUBackend`.
    pub backend: &'a str,
    /// What the backend's compiler made. Several delegates may share it.
    pub data: &'a [u8],
    /// The arguments of that compiler, where an Arm backend has recorded them.
    pub compile_flags: &'a str,
    /// How many instructions call it.
    pub calls: usize,
}

/// How many of each have been read.
#[derive(Default)]
pub(crate) struct Quota {
    methods: usize,
    delegates: usize,
}

fn count(so_far: &mut usize, table: &Table, what: &'static str) -> Result<(), Error> {
    *so_far += 1;
    match *so_far {
        ..=MAX_PARTS => Ok(()),
        _ => Err(table.too_many(what, MAX_PARTS)),
    }
}

impl<'a> Method<'a> {
    pub(crate) fn read(
        reader: &mut Reader<'_, 'a>,
        table: &Table,
        storage: &Storage<'a>,
        quota: &mut Quota,
    ) -> Result<Self, Error> {
        count(&mut quota.methods, table, "methods")?;
        let needs = reader.tables(table, 2, tensor::need)?;
        let mut method = Self {
            name: reader.text(table, 0)?,
            planned_bytes: planned_bytes(reader, table)?,
            has_external_data: needs.contains(&Need::ExternalData),
            unplanned_bytes: unplanned_bytes(reader, table, needs)?,
            operators: reader.tables(table, 6, |reader, operator| {
                Ok(Operator {
                    name: reader.text(operator, 0)?,
                    overload: reader.text(operator, 1)?,
                    calls: 0,
                })
            })?,
            delegates: reader.tables(table, 7, |reader, delegate| {
                count(&mut quota.delegates, delegate, "delegates")?;
                Delegate::read(reader, delegate, storage)
            })?,
        };
        reader.tables(table, 5, |reader, chain| {
            let calls = reader.tables(chain, 2, |reader, it| method.count_call(reader, it));
            calls.map(drop)
        })?;
        Ok(method)
    }

    fn count_call(&mut self, reader: &mut Reader, instruction: &Table) -> Result<(), Error> {
        let (kind, call) = (reader.byte(instruction, 0)?, reader.table(instruction, 1)?);
        let mut callee = |count, what| call.index(reader.int(&call, 0, 0)?, count, what);
        match kind {
            KERNEL_CALL => {
                let index = callee(self.operators.len(), "operators")?;
                self.operators[index].calls += 1;
            }
            DELEGATE_CALL => {
                let index = callee(self.delegates.len(), "delegates")?;
                self.delegates[index].calls += 1;
            }
            _ => {}
        }
        Ok(())
    }
}

impl<'a> Delegate<'a> {
    fn read(
        reader: &mut Reader<'_, 'a>,
        table: &Table,
        storage: &Storage<'a>,
    ) -> Result<Self, Error> {
        let mut compile_flags = "";
        reader.tables(table, 2, |reader, spec| {
            if reader.text(spec, 0)? == "compile_flags" {
                compile_flags = str::from_utf8(reader.bytes(spec, 1)?).unwrap_or_default();
            }
            Ok(())
        })?;
        let reference = reader.table(table, 1)?;
        Ok(Self {
            backend: reader.text(table, 0)?,
            data: storage.data(reader, &reference)?,
            compile_flags,
            calls: 0,
        })
    }
}

fn planned_bytes(reader: &mut Reader, method: &Table) -> Result<u64, Error> {
    let sizes = reader.numbers(method, 8, i64::from_le_bytes)?;
    let add = |sum: u64, &size: &i64| sum.checked_add(size.try_into().ok()?);
    // The first entry stands for the constants, and the runtime ignores it.
    let sum = sizes.iter().skip(1).try_fold(0, add);
    sum.ok_or_else(|| method.damaged("the sizes of the planned buffers"))
}

fn unplanned_bytes(reader: &mut Reader, method: &Table, needs: Vec<Need>) -> Result<u64, Error> {
    let mut is_at_edge = alloc::vec![false; needs.len()];
    for inputs_or_outputs in [3, 4] {
        for index in reader.numbers(method, inputs_or_outputs, i32::from_le_bytes)? {
            is_at_edge[method.index(index, needs.len(), "values")?] = true;
        }
    }
    let bytes = needs.into_iter().zip(is_at_edge).map(|it| match it {
        (Need::AtTheEdge(bytes), true) | (Need::State(bytes), _) => bytes,
        _ => 0,
    });
    Ok(bytes.fold(0, u64::saturating_add))
}
