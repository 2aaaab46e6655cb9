//! No target claims what its device lacks. The judge reads the attribute's text and the survey's
//! cells, and shares nothing with the product.

use itertools::Itertools;

use super::{Row, full_survey, summary};
use crate::attribute::Attribute;
use crate::{any_auto, any_common, any_exact};

/// What `target` claims and the row does not show.
fn untruths(target: &str, row: &Row) -> Vec<&'static str> {
    let target = Attribute(target);
    let numbers = |column| {
        row[column]
            .split(',')
            .flat_map(str::parse::<u64>)
            .collect_vec()
    };
    let is_set = |column| row[column] == "1";
    let operations = numbers("subgroupSupportedOperations").pop().unwrap_or(0);
    let sizes = ["subgroupSize", "minSubgroupSize", "maxSubgroupSize"]
        .map(numbers)
        .concat();
    let planned = target.numbers("subgroup_size_choices")[0];
    let runs_as_planned = planned > 1 && sizes.iter().all_equal_value() == Ok(&planned);

    let capabilities = [
        ("fp64", is_set("shaderFloat64")),
        ("fp16", is_set("shaderFloat16")),
        ("int64", is_set("shaderInt64")),
        ("int16", is_set("shaderInt16")),
        ("int8", is_set("shaderInt8")),
        ("b64", is_set("shaderFloat64") || is_set("shaderInt64")),
        ("b16", is_set("storageBuffer16BitAccess")),
        ("b8", is_set("storageBuffer8BitAccess")),
        (
            "dot",
            is_set("shaderIntegerDotProduct") && target.has("int8"),
        ),
        (
            "mma",
            is_set("cooperativeMatrix") && sizes.contains(&planned),
        ),
        ("shuffle", operations & 0x30 == 0x30 && runs_as_planned),
        ("arithmetic", operations & 0x4 != 0 && runs_as_planned),
    ];
    let limits = [
        ("max_workgroup_memory_bytes", "maxComputeSharedMemorySize"),
        (
            "max_thread_count_per_workgroup",
            "maxComputeWorkGroupInvocations",
        ),
        ("max_workgroup_sizes", "maxComputeWorkGroupSize"),
        ("max_workgroup_counts", "maxComputeWorkGroupCount"),
    ];
    let versions = [
        ("spirv:v1.3", "1.1"),
        ("spirv:v1.5", "1.2"),
        ("spirv:v1.6", "1.3"),
    ];

    let capabilities = capabilities.map(|(word, is_there)| (word, is_there || !target.has(word)));
    let limits = limits.map(|(field, column)| {
        let mut axes = target.numbers(field).into_iter().zip_eq(numbers(column));
        (
            field,
            axes.all(|(claimed, real)| claimed <= real.min(0x7fff_ffff)),
        )
    });
    let versions = versions.map(|(spirv, vulkan)| {
        (
            spirv,
            !target.0.contains(spirv) || row["api_version"].as_str() >= vulkan,
        )
    });
    let claims = itertools::chain!(capabilities, limits, versions);
    claims
        .filter(|(_, is_true)| !is_true)
        .map(|(name, _)| name)
        .collect()
}

#[test]
#[ignore = "needs the data folder"]
fn an_exact_target_is_true_and_leaves_out_no_type() {
    for (row, device) in full_survey() {
        let flags = any_exact(&device, None).unwrap();
        assert_eq!(any_auto(&device, None).unwrap(), flags);
        assert_eq!(untruths(&flags.target, &row), [""; 0], "{device}");
        for (word, column) in [("fp16", "shaderFloat16"), ("b8", "storageBuffer8BitAccess")] {
            assert_eq!(Attribute(&flags.target).has(word), row[column] == "1");
        }
    }
}

#[test]
#[ignore = "needs the data folder"]
fn a_target_from_a_summary_is_true() {
    let untrue = full_survey().into_iter().filter_map(|(row, device)| {
        let target = any_auto(&summary(&device), None).unwrap().target;
        assert!(target.contains("subgroup = none"));
        let untruths = untruths(&target, &row);
        (!untruths.is_empty()).then_some((device.name, untruths))
    });
    // This driver reports all four limits under Vulkan's minimum, with 0 bytes and 0 threads. No
    // target that can run a kernel is true for it.
    let under_the_minimum = vec![
        "max_workgroup_memory_bytes",
        "max_thread_count_per_workgroup",
        "max_workgroup_sizes",
        "max_workgroup_counts",
    ];
    let warp = (
        "Microsoft Basic Render Driver".to_owned(),
        under_the_minimum,
    );
    assert_eq!(untrue.collect_vec(), [warp]);
}

#[test]
#[ignore = "needs the data folder"]
fn a_common_target_is_true_for_each_member() {
    let survey = full_survey();
    // Neighbours are alike, and every 97th device makes a mixed fleet.
    let mixed = (0..97).map(|start| survey.iter().skip(start).step_by(97).collect_vec());
    let alike = survey.chunks(3).map(|chunk| chunk.iter().collect_vec());
    for fleet in mixed.chain(alike) {
        let devices = fleet.iter().map(|(_, device)| device.clone()).collect_vec();
        let target = any_common(&devices, None).unwrap().flags.target;
        for (row, device) in fleet {
            assert_eq!(untruths(&target, row), [""; 0], "{device}");
        }
    }
}

#[test]
#[ignore = "needs the data folder"]
fn the_judge_finds_fault_with_presets() {
    let targets = super::table("iree/targets.tsv");
    let ampere = &targets.iter().find(|it| it["name"] == "ampere").unwrap()["vulkan_attribute"];
    for (row, device) in full_survey() {
        assert!(
            untruths(ampere, &row).contains(&"max_workgroup_memory_bytes"),
            "{device}"
        );
    }
}
