//! The offline memory plan: where in the arena Vela has put each tensor.

use tflite_graph::Model;

use super::ModelError;
use crate::prelude::*;

/// The offset of each tensor of each graph in turn. It is `None` where the runtime chooses.
pub(super) fn offsets(model: &Model) -> Result<Vec<Option<u64>>, ModelError> {
    let count = model.graphs().iter().map(|it| it.tensors.len()).sum();
    let mut plans = model.metadata().iter();
    let Some(plan) = plans.rfind(|it| it.name == "OfflineMemoryAllocation") else {
        return Ok(vec![None; count]);
    };
    // A version and two counts come first.
    let words = plan.data.as_chunks().0.get(3..).unwrap_or_default();
    if words.len() != count {
        return Err(ModelError::StalePlan {
            expected: count,
            found: words.len(),
        });
    }
    let offset = |word: &[u8; 4]| u64::try_from(i32::from_le_bytes(*word)).ok();
    Ok(words.iter().map(offset).collect())
}
