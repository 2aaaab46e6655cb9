//! A [`Device`] as the fields that [`Device::record`] would rebuild it from.

use super::record::{DEVICE_TYPES, DRIVERS, OPERATIONS};
use super::{Device, Value};
use crate::names::Named;

impl Device {
    /// Every field that is known.
    pub(crate) fn fields(&self) -> Vec<(&'static str, Value)> {
        let (limits, subgroup) = (&self.limits, &self.subgroup);
        let id = |id| text(format!("{id:#06x}"));
        let queue = |computes: bool| list(computes.then(|| "COMPUTE".into()));
        let operations = subgroup.operations.as_ref();
        let operations = operations.map(|set| list(set.iter().map(|it| name(&OPERATIONS, it))));
        let shapes = self.matrix_shapes.as_ref();
        let shapes = shapes.map(|set| list(set.iter().map(|shape| shape.numbers().into())));

        #[rustfmt::skip]
        let fields = [
            ("deviceName", Some(text(&self.name))),
            ("vendorID", self.vendor_id.map(id)),
            ("deviceID", self.device_id.map(id)),
            ("deviceType", self.device_type.map(|it| name(&DEVICE_TYPES, &it))),
            ("apiVersion", self.api_version.map(text)),
            ("deviceUUID", self.uuid.map(text)),
            ("driverID", self.driver.map(|it| name(&DRIVERS, &it))),
            ("driverName", self.driver_name.as_ref().map(text)),
            ("maxComputeSharedMemorySize", limits.shared_memory_bytes.map(Value::from)),
            ("maxComputeWorkGroupInvocations", limits.workgroup_invocations.map(Value::from)),
            ("maxComputeWorkGroupSize", limits.workgroup_size.map(Value::from)),
            ("maxComputeWorkGroupCount", limits.workgroup_count.map(Value::from)),
            ("subgroupSize", subgroup.size.map(Value::from)),
            ("minSubgroupSize", subgroup.min_size.map(Value::from)),
            ("maxSubgroupSize", subgroup.max_size.map(Value::from)),
            ("subgroupSupportedOperations", operations),
            ("queueFlags", self.compute_queue.map(queue)),
            ("subgroupsPerCore", subgroup.per_core.map(Value::from)),
            ("matrixShapes", shapes),
            ("localHeapBytes", self.local_heap_bytes.map(Value::from)),
            ("operatingSystem", self.os.map(text)),
        ];
        let known = fields
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)));
        let features = self.features.iter();
        let features = features.map(|(feature, &present)| (feature.name(), present.into()));
        known.chain(features).collect()
    }
}

fn text(value: impl ToString) -> Value {
    Value::Text(value.to_string())
}

fn list(items: impl IntoIterator<Item = Value>) -> Value {
    Value::List(items.into_iter().collect())
}

fn name<T: PartialEq>(constants: &[(T, &str, u64)], wanted: &T) -> Value {
    let found = constants.iter().find(|(constant, ..)| constant == wanted);
    found.map_or("OTHER", |&(_, name, _)| name).into()
}
