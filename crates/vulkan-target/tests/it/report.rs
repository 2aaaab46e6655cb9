//! The spellings of saved reports, and bad ones.

use vulkan_target::{
    ApiVersion, Device, DeviceType, Feature, Os, ReportErrorKind, SubgroupOperation, read_report,
};

/// The layout of vulkaninfo 1.1.
const OLD: &str = "\
VK_KHR_win32_surface : extension revision 5
GPU id : 0 (Acme (R) One)
GPU0
VkPhysicalDeviceProperties:
===========================
    apiVersion = 0x401046  (1.1.70)
    vendorID   = 0x10de
    deviceType = DISCRETE_GPU
    deviceName = Acme (R) One
    maxComputeSharedMemorySize = 0xc000
    maxComputeWorkGroupSize[0] = 1536
    maxComputeWorkGroupSize[1] = 1024
    maxComputeWorkGroupSize[2] = 64
    queueFlags = GRAPHICS | COMPUTE
    queueFlags = TRANSFER
    memoryHeaps[0] :
        size = 1024 (0x400) (1.00 KiB)
        flags:
            VK_MEMORY_HEAP_DEVICE_LOCAL_BIT
    memoryHeaps[1] :
        size = 4096 (0x1000) (4.00 KiB)
        flags:
            None
    shaderInt16 = 1
";

fn only(report: &str) -> Device {
    let [device] = read_report(report).unwrap().try_into().unwrap();
    device
}

#[test]
fn the_oldest_layout() {
    let device = only(OLD);
    assert_eq!(device.name, "Acme (R) One");
    assert_eq!(device.os, Some(Os::Windows));
    assert_eq!(device.api_version, Some(ApiVersion::new(1, 1, 70)));
    assert_eq!(device.device_type, Some(DeviceType::Discrete));
    assert_eq!(device.limits.shared_memory_bytes, Some(49152));
    assert_eq!(device.limits.workgroup_size, Some([1536, 1024, 64]));
    assert_eq!(device.compute_queue, Some(true));
    assert_eq!(device.local_heap_bytes, Some(1024));
    assert_eq!(device.features, [(Feature::ShaderInt16, true)].into());
    assert_eq!(device.subgroup.size, None);
}

#[test]
fn pasting_changes_nothing() {
    for pasted in [
        OLD.replace('\n', "\r\n"),
        OLD.replace('\n', "\r"),
        OLD.replace('\n', " \n\n"),
        OLD.replace("    ", ""),
        OLD.replace("    ", "\u{a0}"),
        OLD.replace(" = ", ": "),
        OLD.to_lowercase().replace("acme (r) one", "Acme (R) One"),
        format!("My GPU: see below\nWARNING: [Loader Message] Code 0 : x = y\n{OLD}\nThanks!"),
    ] {
        assert_eq!(only(&pasted), only(OLD), "{pasted}");
    }
}

#[test]
fn a_field_is_not_confused_with_its_namesakes() {
    let device = only(
        "GPU0:
        deviceName = Outer
        deviceID = 1
        supportedOperations:
            SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT
            SUBGROUP_FEATURE_ROTATE_CLUSTERED_BIT_KHR
        VkPhysicalDeviceLayeredApiPropertiesKHR:
        deviceName = Inner
        deviceID = 2
        VkPhysicalDeviceCooperativeMatrixFeaturesNV:
        --------------------------------------------
        cooperativeMatrix = true",
    );
    assert_eq!((device.name.as_str(), device.device_id), ("Outer", Some(1)));
    assert_eq!(
        device.subgroup.operations,
        Some([SubgroupOperation::ShuffleRelative].into())
    );
    assert_eq!(device.features.get(&Feature::CooperativeMatrix), None);
}

#[test]
fn a_blotted_uuid_is_absent_and_a_name_cannot_drive_the_terminal() {
    let device = only("GPU0:\ndeviceName = a\x1b[2Jb\ndeviceUUID = <redacted>");
    assert_eq!((device.name.as_str(), device.uuid), ("a [2Jb", None));
}

#[test]
fn json_may_lie_amid_chatter_and_hold_several_documents() {
    let document =
        |name| format!(r#"{{"VkPhysicalDeviceProperties": {{"deviceName": "{name}"}}}}"#);
    let report = format!(
        "WARNING: a layer {{x}}\n{}\n{}\n```",
        document("a"),
        document("b")
    );
    let devices = read_report(&report).unwrap();
    assert_eq!(
        devices.iter().map(|it| &it.name).collect::<Vec<_>>(),
        ["a", "b"]
    );
}

#[test]
fn an_error_gives_the_line_and_what_was_expected() {
    let devsim = |members| {
        format!("{{\"VkPhysicalDeviceProperties\": {{\n\"deviceName\": \"a\",\n{members}}}}}")
    };
    let gpu = |lines| format!("GPU0:\ndeviceName = a\n{lines}");
    #[rustfmt::skip]
    let cases = [
        (String::new(), 1, "or JSON from vulkaninfo, gpuinfo or `vulkan-target save`, found nothing"),
        ("\nname,id\n1,2".into(), 2, "found `name,id`"),
        (gpu("vendorID = nvidia"), 3, "expected a 32-bit whole number for vendorID, found `nvidia`"),
        (gpu("vendorID = 0x100000000"), 3, "expected a 32-bit whole number for vendorID"),
        (gpu("apiVersion = 1.3"), 3, "expected a version such as 1.3.255 for apiVersion"),
        (gpu("deviceType = FAST"), 3, "CPU or OTHER for deviceType, found `FAST`"),
        (gpu(&format!("driverName = {}", "x".repeat(257))), 3, "expected text of at most 256 characters"),
        (gpu("shaderInt8 = 2"), 3, "expected true or false for shaderInt8"),
        (gpu("maxComputeWorkGroupSize: count = 3\n1\n2"), 3, "expected 3 numbers for maxComputeWorkGroupSize, found `1, 2`"),
        (gpu("memoryHeaps[0]:\nsize = big\nflags:"), 4, "for a heap's size, found `big`"),
        ("Vulkan Instance Version: 1.3.239\nLayers:\n".into(), 2, "expected a line `GPU0:`"),
        ("GPU0:\nvendorID = 1\nGPU1:\ndeviceName = b".into(), 2, "expected the deviceName of GPU0"),
        (gpu("maxImageDimension1D = 16384\n\n"), 3, "expected the feature shaderInt16 of GPU0"),
        (format!("GPU id = 1 (b)\n{}", gpu("")), 3, "expected a line `GPU1:`"),
        (gpu("").repeat(257), 513, "expected at most 256 devices"),
        (devsim("\"vendorID\": -1"), 3, "expected a 32-bit whole number for vendorID, found `-1`"),
        (devsim("\"limits\": 4"), 3, "expected an object, found `4`"),
        (format!("note\n{}", devsim("vendorID")), 4, "expected well-formed JSON"),
        (devsim("\"vendorID\": 1}},\n\"a\": {"), 3, "expected well-formed JSON"),
        ("{\n\"a\": [1,\n".into(), 2, "expected the rest of the JSON document"),
        ("{\"VkPhysicalDeviceProperties\":\n{}}".into(), 2, "expected a member deviceName"),
        ("{\n\"capabilities\": {\"a\": 1}}".into(), 2, "JSON of another kind"),
        ("{\"capabilities\": {}}".into(), 1, "expected a member profiles"),
        ("{\"name\": 1}".into(), 1, "found JSON of another kind"),
        ("{\"vulkan_target_devices\":\n2}".into(), 2, "expected format version 1"),
        (devsim(&format!("\"vendorID\": {}{}", "[".repeat(1000), "]".repeat(1000))), 3, "at most 128 levels of nesting"),
        (devsim(&format!("\"vendorID\": [{}1]", "1,".repeat(4096))), 3, "or a short array"),
    ];
    for (report, line, expected) in cases {
        let error = read_report(&report).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
        assert_eq!(
            report[..error.span().start].split('\n').count(),
            line,
            "{error}"
        );
    }
}

#[test]
fn a_report_of_failure_means_no_device() {
    let error =
        read_report("ERROR: vkCreateInstance failed with ERROR_INCOMPATIBLE_DRIVER").unwrap_err();
    assert_eq!(error.kind(), &ReportErrorKind::NoDevice);
}

#[test]
fn a_report_that_has_lost_its_start_is_refused() {
    let error = read_report("shaderInt16 = true\nGPU1:\ndeviceName = llvmpipe").unwrap_err();
    let message = error.to_string();
    assert!(
        message.starts_with("expected GPU0 before this line, found GPU1"),
        "{message}"
    );
    assert_eq!(error.span(), 19..24);
}

#[test]
fn a_report_cut_among_its_features_is_refused() {
    let report = "GPU0:
        deviceName = a
        maxImageDimension1D = 16384
        VkPhysicalDeviceVulkan12Properties:
        VkPhysicalDeviceVulkan13Properties:
        shaderInt16 = true
        timelineSemaphore = true
        bufferDeviceAddress = true
        synchronization2 = false
        shaderIntegerDotProduct = true";
    assert_eq!(only(report).features.len(), 5);
    for kept in 3..10 {
        let cut = report.lines().take(kept).collect::<Vec<_>>().join("\n");
        let error = read_report(&cut).unwrap_err();
        assert!(
            matches!(error.kind(), ReportErrorKind::CutShort { .. }),
            "{cut}"
        );
    }
}
