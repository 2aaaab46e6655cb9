//! An estimate as `conv-cost estimate --format json` prints it.

use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::{Estimate, Timing};

impl Serialize for Estimate {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let ranges = self.cycles_range.zip(self.sram_range);
        let mut fields = to.serialize_struct("Estimate", 8 + 2 * usize::from(ranges.is_some()))?;
        fields.serialize_field("cycles", &self.cycles)?;
        fields.serialize_field("memory_bytes", &self.memory)?;
        if let Some((cycles, sram)) = ranges {
            fields.serialize_field("cycles_range", &cycles)?;
            fields.serialize_field("sram_range", &sram)?;
        }
        fields.serialize_field("macs", &self.macs)?;
        fields.serialize_field("utilisation", &self.utilisation())?;
        fields.serialize_field("bottleneck", &self.bottleneck().map(|part| part.name))?;
        fields.serialize_field("parts", &self.parts)?;
        fields.serialize_field("parts_overlap", &(self.timing == Timing::Overlapped))?;
        fields.serialize_field("unvalidated", &self.unvalidated)?;
        fields.end()
    }
}
