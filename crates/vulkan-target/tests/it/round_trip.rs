//! Print, then parse: for each form of report and each kind of name.

use itertools::Itertools;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::json;
use vulkan_target::{
    ApiVersion, Architecture, Device, DeviceType, Feature, Release, Selector, Uuid, classify,
    legacy_flags, read_report,
};

/// In the order of their numbers.
const TYPES: [(DeviceType, &str); 5] = [
    (DeviceType::Other, "OTHER"),
    (DeviceType::Integrated, "INTEGRATED_GPU"),
    (DeviceType::Discrete, "DISCRETE_GPU"),
    (DeviceType::Virtual, "VIRTUAL_GPU"),
    (DeviceType::Cpu, "CPU"),
];

/// What both forms of report can hold.
#[derive(Clone, Debug)]
struct Facts {
    name: String,
    ids: [u32; 2],
    device_type: usize,
    version: [u32; 3],
    uuid: [u8; 16],
    workgroup: [u32; 3],
    heap: u64,
    float16: bool,
}

prop_compose! {
    fn facts()(
        name in "([!-~é]([ -~é]{0,30}[!-~])?)?",
        ids in any::<[u32; 2]>(),
        device_type in 0..TYPES.len(),
        version in [0..128_u32, 0..1024, 0..4096],
        uuid in any::<[u8; 16]>(),
        workgroup in any::<[u32; 3]>(),
        heap in any::<u64>(),
        float16 in any::<bool>(),
    ) -> Facts {
        Facts { name, ids, device_type, version, uuid, workgroup, heap, float16 }
    }
}

impl Facts {
    fn device(&self) -> Device {
        let [major, minor, patch] = self.version;
        let mut device = crate::device(self.ids[0], self.ids[1], &self.name);
        device.device_type = Some(TYPES[self.device_type].0);
        device.api_version = Some(ApiVersion::new(major, minor, patch));
        device.uuid = Some(Uuid(self.uuid));
        device.limits.workgroup_size = Some(self.workgroup);
        device.local_heap_bytes = Some(self.heap);
        device.features.insert(Feature::ShaderFloat16, self.float16);
        device
    }

    fn packed_version(&self) -> u32 {
        self.version[0] << 22 | self.version[1] << 12 | self.version[2]
    }

    fn text(&self, index: usize, old: bool) -> String {
        let Self {
            name,
            ids: [vendor, device],
            workgroup: [x, y, z],
            heap,
            float16,
            ..
        } = self;
        let (packed, dotted) = (self.packed_version(), self.version.iter().join("."));
        let (device_type, uuid) = (TYPES[self.device_type].1, Uuid(self.uuid));
        let size = "maxComputeWorkGroupSize";
        let by_release = if old {
            format!(
                "GPU{index}\n\tapiVersion = {packed:#x}  ({dotted})\n\tdeviceType = {device_type}
                {size}[0] = {x:#x}\n{size}[1] = {y}\n{size}[2] = {z}"
            )
        } else {
            format!(
                "GPU{index}:\n\tapiVersion = {dotted} ({packed})
                deviceType = PHYSICAL_DEVICE_TYPE_{device_type}
                {size}: count = 3\n\t\t{x}\n\t\t{y}\n\t\t{z}"
            )
        };
        format!(
            "{by_release}
            vendorID = {vendor:#06x}\ndeviceID = {device:#06x}\ndeviceName = {name}
            deviceUUID = {uuid}
            memoryHeaps[0]:\nsize = {heap} ({heap:#x})\nflags: count = 1\nMEMORY_HEAP_DEVICE_LOCAL_BIT
            shaderFloat16 = {float16}\n"
        )
    }

    fn devsim(&self) -> String {
        let document = json!({
            "VkPhysicalDeviceProperties": {
                "apiVersion": self.packed_version(),
                "vendorID": self.ids[0],
                "deviceID": self.ids[1],
                "deviceType": self.device_type,
                "deviceName": self.name,
                "limits": { "maxComputeWorkGroupSize": self.workgroup },
            },
            "VkPhysicalDeviceIDProperties": { "deviceUUID": self.uuid },
            "VkPhysicalDeviceMemoryProperties": { "memoryHeaps": [{ "size": self.heap, "flags": 1 }] },
            "VkPhysicalDeviceVulkan12Features": { "shaderFloat16": u8::from(self.float16) },
        });
        format!("{document:#}")
    }
}

proptest! {
    #![proptest_config(test_support::seeded())]

    #[test]
    fn text(all in prop::collection::vec(facts(), 1..4), old: bool) {
        let report = all.iter().enumerate().map(|(index, facts)| facts.text(index, old)).join("\n");
        prop_assert_eq!(read_report(&report)?, all.iter().map(Facts::device).collect_vec());
    }

    #[test]
    fn devsim(facts in facts()) {
        prop_assert_eq!(read_report(&facts.devsim())?, [facts.device()]);
    }

    #[test]
    fn a_damaged_report_is_read_or_pointed_into(
        facts in facts(),
        json: bool,
        cuts: [Index; 2],
        junk in "[\\[\\]{}\":=\r\n0-9xé ]{0,4}",
    ) {
        let mut report = if json { facts.devsim() } else { facts.text(0, false) };
        let [a, b] = cuts.map(|cut| report.floor_char_boundary(cut.index(report.len() + 1)));
        report.replace_range(a.min(b)..a.max(b), &junk);
        if let Err(error) = read_report(&report) {
            prop_assert!(report.get(error.span()).is_some(), "{error:?}");
            prop_assert!(error.to_string().starts_with("expected "), "{error}");
        }
    }

    #[test]
    fn a_name_adds_nothing_but_a_product_to_a_triple(name in "(RTX |Adreno |A100|[0-9]{3}|\\PC){0,8}") {
        let triple = legacy_flags(&crate::device(0x10de, 0x2204, &name), None)?.target;
        let parts = triple.split('-').collect_vec();
        prop_assert!(matches!(parts[..], ["ampere", product, "linux"] if product.chars().all(char::is_alphanumeric)));
    }

    #[test]
    fn architectures(vendor in select(&[0x10de, 0x1002, 0x8086, 0x13b5, 0x5143, 0x1010]), start: u16, shift in select(&[0, 16])) {
        for id in u32::from(start)..u32::from(start) + 256 {
            if let Ok(class) = classify(&crate::device(vendor, id << shift, "")) {
                prop_assert_eq!(class.architecture.to_string().parse::<Architecture>()?, class.architecture);
            }
        }
    }

    #[test]
    fn releases(text in "[2-9]\\.(0|[1-9][0-9]?)(\\.[1-9])?|202[0-4]0[1-9]1[0-9]\\.[1-9][0-9]{0,3}") {
        prop_assert_eq!(text.parse::<Release>()?.to_string(), text);
    }

    #[test]
    fn selectors(text in "[0-9]{1,4}|[0-9a-f]{32}|AMD|intel|X[ -~]{0,9}") {
        let selector: Selector = text.parse()?;
        prop_assert_eq!(selector.to_string().parse::<Selector>()?, selector);
    }
}
