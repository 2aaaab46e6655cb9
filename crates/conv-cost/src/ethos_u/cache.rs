//! What one estimate can keep for the next.

use alloc::collections::BTreeMap;

use npu_config::Accelerator;

use super::block::Blocking;
use super::hardware::Hardware;
use super::operation::Operation;

/// The blocks that were searched for so far, which is most of the work of an estimate.
///
/// One cache serves any number of accelerators and setups, and never changes a result. It grows by
/// about 300 bytes for each new shape; drop it to free them.
#[derive(Clone, Debug, Default)]
pub struct BlockCache(BTreeMap<(Accelerator, Operation), Blocking>);

impl BlockCache {
    pub(super) fn blocking(&mut self, hardware: &Hardware, operation: &Operation) -> Blocking {
        let entry = self.0.entry((hardware.accelerator, *operation));
        *entry.or_insert_with(|| Blocking::choose(hardware, operation))
    }
}
