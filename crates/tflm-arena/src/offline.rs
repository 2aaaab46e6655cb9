//! The offline memory plan: where in the arena a compiler has put each tensor.

use alloc::{vec, vec::Vec};

use tflite_graph::Model;

use crate::Error;

/// The offset of each tensor of each graph in turn. It is `None` where the runtime chooses.
///
/// # Errors
/// If the plan is for another number of tensors.
pub fn planned_offsets(model: &Model) -> Result<Vec<Option<u64>>, Error> {
    let expected = model.graphs().iter().map(|it| it.tensors.len()).sum();
    let mut metadata = model.metadata().iter();
    let Some(plan) = metadata.rfind(|it| it.name == "OfflineMemoryAllocation") else {
        return Ok(vec![None; expected]);
    };
    // A version and two counts come first.
    let words = plan.data.as_chunks().0.get(3..).unwrap_or_default();
    let offset = |word: &[u8; 4]| u64::try_from(i32::from_le_bytes(*word)).ok();
    match words.len() {
        found if found == expected => Ok(words.iter().map(offset).collect()),
        found => Err(Error::StalePlan { expected, found }),
    }
}
