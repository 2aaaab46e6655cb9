//! The checker finds each kind of fault.

use conv_cost::ipu::{Chip, Grouping, Ipu, Method, Plan};
use conv_cost::{Bytes, ErrorKind, Pass};

use super::resnet_layer;

/// 128 channels are 8 units of input and 16 of output. This uses 8 x 4 x 28 = 896 tiles.
fn valid() -> Plan {
    let mut plan = Plan::default();
    plan.partition.out_channels = 8;
    plan.partition.batch = 4;
    plan.partition.field = [28, 1, 1];
    plan
}

#[test]
fn each_broken_rule_is_named() {
    type Fault = fn(&mut Plan);
    let faults: [(Fault, &str); 13] = [
        (|plan| plan.partition.field[1] = 2, "tiles"),
        (|plan| plan.partition.batch = 5, "split"),
        (|plan| plan.partition.groups = 0, "split"),
        (|plan| plan.partition.serial_out_channels = 3, "split"),
        (
            |plan| {
                (
                    plan.partition.serial_in_channels,
                    plan.partition.serial_out_channels,
                ) = (2, 2)
            },
            "split",
        ),
        // Expanding a dimension moves the batch into it.
        (|plan| plan.transform.expand[0] = true, "split"),
        (|plan| plan.transform.expand[2] = true, "transform"),
        (
            |plan| (plan.transform.expand[0], plan.transform.flatten[0]) = (true, true),
            "transform",
        ),
        (|plan| plan.transform.combine_groups = 2, "transform"),
        (|plan| plan.transform.combine_groups = 0, "transform"),
        (
            |plan| (plan.method, plan.grouping.out_channels) = (Method::Amp { engines: 16 }, 16),
            "method",
        ),
        (|plan| plan.grouping.in_channels = 0, "method"),
        (
            |plan| (plan.method, plan.grouping) = (Method::OuterProduct, Grouping::new(1, 1, 1)),
            "method",
        ),
    ];
    let (ipu, layer) = (Ipu::new(Chip::Mk2), resnet_layer());
    assert_eq!(ipu.check(&layer, Pass::Forward, &valid()), Ok(Vec::new()));
    for (fault, code) in faults {
        let mut plan = valid();
        fault(&mut plan);
        let found = ipu.check(&layer, Pass::Forward, &plan).unwrap();
        assert_eq!(
            Vec::from_iter(found.iter().map(|each| each.code)),
            [code],
            "{plan:?}"
        );
        let error = ipu.cost(&layer, Pass::Forward, &plan).unwrap_err();
        assert_eq!(error.kind(), &ErrorKind::InvalidPlan(found[0].to_string()));
    }
}

#[test]
fn a_plan_over_the_limit_is_costed_but_fails_the_check() {
    // Three input rows of 28 x 128 halves, 3 x 3 x 128 x 16 half weights, 28 x 16 float partials.
    let needed = 3 * 28 * 128 * 2 + 9 * 128 * 16 * 2 + 28 * 16 * 4;
    let ipu = Ipu::new(Chip::Mk2).with_memory_limit(Bytes(needed - 1));
    let layer = resnet_layer();
    assert_eq!(
        ipu.cost(&layer, Pass::Forward, &valid()).unwrap().memory(),
        Bytes(needed)
    );
    assert_eq!(
        ipu.check(&layer, Pass::Forward, &valid()).unwrap()[0].code,
        "memory"
    );
}
