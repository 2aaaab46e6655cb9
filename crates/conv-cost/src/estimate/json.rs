//! An estimate as `conv-cost estimate --format json` prints it.

use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::{Estimate, Part, Timing};

impl Serialize for Estimate {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let ranges = self.cycles_range.zip(self.sram_range);
        let mut fields = to.serialize_struct("Estimate", 8 + 2 * usize::from(ranges.is_some()))?;
        fields.serialize_field("cycles", &self.cycles.0)?;
        fields.serialize_field("memory_bytes", &self.memory.0)?;
        if let Some((cycles, sram)) = ranges {
            fields.serialize_field("cycles_range", &cycles.map(|end| end.0))?;
            fields.serialize_field("sram_range", &sram.map(|end| end.0))?;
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

impl Serialize for Part {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut fields = to.serialize_struct("Part", 2)?;
        fields.serialize_field("name", self.name)?;
        fields.serialize_field("cycles", &self.cycles.0)?;
        fields.end()
    }
}
