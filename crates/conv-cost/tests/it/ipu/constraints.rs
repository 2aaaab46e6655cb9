//! PopLibs' plan constraints.

use conv_cost::ipu::{Chip, Constraints, Ipu, Method, Plan};
use conv_cost::{Error, Pass};

use super::{best, resnet_layer};

fn plan(json: &str) -> Result<Plan, Error> {
    let constraints = Constraints::from_json(json)?;
    Ok(Ipu::new(Chip::Mk2)
        .plan(&resnet_layer(), Pass::Forward, &constraints)?
        .best
        .plan)
}

#[test]
fn what_is_fixed_is_kept_and_the_rest_is_planned() {
    let found = plan(
        r#"{"method": {"type": "SLIC", "windowWidth": 4}, "inChansPerGroup": 4, "0": {
            "transform": {"swapOperands": false, "expandDims": [0]},
            "partition": {"fieldSplit": {"1": 5}, "outChanSplit": {"serial": 3}}}}"#,
    )
    .unwrap();
    assert_eq!(
        (found.method, found.grouping.out_channels),
        (Method::Slic { chains: 2 }, 4)
    );
    assert_eq!(found.transform.expand, [true, false, false]);
    assert_eq!(
        (
            found.partition.field[1],
            found.partition.serial_out_channels
        ),
        (5, 3)
    );
    assert!(found.partition.tiles() > 1000);
}

#[test]
fn a_written_plan_pins_itself() {
    for pass in Pass::ALL {
        let found = best(&Ipu::new(Chip::Mk1), &resnet_layer(), pass).plan;
        let json = serde_json::to_string(&found).unwrap();
        assert_eq!(Constraints::from_json(&json), Ok(found.into()));
    }
}

#[test]
fn what_cannot_be_honoured_is_refused() {
    for (json, named) in [
        (r#"{"method": {"type": "OUTER_PRODUCT"}}"#, "no plan"),
        (r#"{"method": {"type": "AMP", "convUnits": 16}}"#, "no plan"),
        (r#"{"0": {"transform": {"expandDims": [2]}}}"#, "no plan"),
        (r#"{"0": {"partition": {"batchSplit": 0}}}"#, "no plan"),
        (r#"{"0": {"partition": {"convGroupSplit": 2}}}"#, "no plan"),
        (
            r#"{"0": {"partition": {"fieldSplit": {"2": 2}}}}"#,
            "no plan",
        ),
        (
            r#"{"0": {"partition": {"fieldSplit": {"3": 1}}}}"#,
            "dimension 0, 1 or 2",
        ),
        (
            r#"{"0": {"partition": {"batchsplit": 2}}}"#,
            "unknown field `batchsplit`",
        ),
        (
            r#"{"1": {"transform": {"swapOperands": true}}}"#,
            "level \"1\"",
        ),
        (r#"{"method": {"type": "MAC"}}"#, "one of AMP, SLIC"),
        (r#"{"method": {"windowWidth": 8}}"#, "windowWidth of 4"),
    ] {
        let error = plan(json).unwrap_err().to_string();
        assert!(error.contains(named), "{json}: {error}");
    }
}
