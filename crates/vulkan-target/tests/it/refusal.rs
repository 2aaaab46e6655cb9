//! Targets that give wrong numbers are refused. The tool's `selftest` tests show on lavapipe that
//! they do.

use vulkan_target::Feature::{self, *};
use vulkan_target::NarrowType::{self, *};
use vulkan_target::{
    Device, Flags, Mode, NoTarget, Release, auto_flags, common_flags, common_flags_without,
    exact_flags, preset_flags,
};

use crate::attribute::Attribute;
use crate::{any_auto, capable, named};

fn lacking(features: &[Feature]) -> Device {
    let mut device = capable(0x10de, 0x2684, [32, 32]);
    (device.features).extend(features.iter().map(|&it| (it, false)));
    device
}

fn refused<T>(answer: Result<T, NoTarget>) -> Vec<NarrowType> {
    match answer {
        Ok(_) => Vec::new(),
        Err(NoTarget::WrongTypes { types, .. }) => types,
        Err(other) => panic!("{other}"),
    }
}

#[test]
fn each_emulated_type_is_refused_unless_the_model_has_none() {
    let cases: [(&[Feature], &[NarrowType]); 8] = [
        (&[ShaderFloat64, ShaderInt64], &[]),
        (&[ShaderInt8], &[I8]),
        (&[StorageBuffer8BitAccess], &[I8]),
        (&[ShaderIntegerDotProduct], &[I8]),
        (&[ShaderInt16], &[I16]),
        (&[StorageBuffer16BitAccess], &[I16]),
        (&[ShaderFloat16], &[]),
        (&[ShaderFloat16, StorageBuffer16BitAccess], &[I16, F16]),
    ];
    for (features, types) in cases {
        let device = lacking(features);
        assert_eq!(refused(auto_flags(&device, None)), types, "{features:?}");
        assert_eq!(refused(exact_flags(&device, None)), types);
        assert!(Mode::Auto.flags_without(&device, None, types).is_ok());
        let fleet = [lacking(&[]), device];
        assert_eq!(refused(common_flags(&fleet, None)), types);
        assert!(common_flags_without(&fleet, None, types).is_ok());
    }
    let partly = Mode::Auto.flags_without(&named("?"), None, &[I16]);
    assert_eq!(refused(partly), [I8, F16]);
}

#[test]
fn a_fleet_can_lose_f16_though_no_member_does() {
    let fleet = [ShaderFloat16, StorageBuffer16BitAccess].map(|it| lacking(&[it]));
    let why = common_flags_without(&fleet, None, &[I16])
        .unwrap_err()
        .to_string();
    assert!(
        why.contains("lacks fp16") && why.contains("lacks b16"),
        "{why}"
    );
}

#[test]
fn apples_tuning_needs_no_dot_products_but_a_mixed_fleet_loses_it() {
    assert_eq!(refused(auto_flags(&named("Apple M2"), None)), []);
    let why = common_flags(&[lacking(&[]), named("Apple M2")], None).unwrap_err();
    let why = why.to_string();
    assert!(
        why.contains("Apple M2") && why.contains("show dot"),
        "{why}"
    );
    assert!(!why.contains("2684") && why.ends_with("--no-i8"), "{why}");
}

#[test]
fn a_preset_is_refused_for_what_it_lacks_itself() {
    for name in ["GeForce GTX 1080", "Adreno (TM) 740"] {
        assert_eq!(refused(preset_flags(&named(name), None)), [I8]);
    }
}

#[test]
fn dot_products_go_only_with_int8() {
    let mut summary = named("Adreno X1-85");
    summary.record("apiVersion", "1.3.295").unwrap();
    for device in [summary, lacking(&[ShaderInt8])] {
        let target = any_auto(&device, None).unwrap().target;
        assert!(!Attribute(&target).has("dot"), "{target}");
    }
}

#[test]
fn flags_know_the_types_that_they_claim_in_every_form() {
    let claims = |flags: Flags| [ShaderFloat16, ShaderFloat64].map(|it| flags.claims(it));
    let half_only = [Some(true), Some(false)];
    for release in ["20240410.859", "3.1", "3.14"] {
        let flags = any_auto(&lacking(&[ShaderFloat64]), release.parse().ok());
        assert_eq!(claims(flags.unwrap()), half_only, "{release}");
    }
    let own = |target| claims(Flags::unchecked(target, Release::NEWEST));
    assert_eq!(own("valhall4"), half_only);
    assert_eq!(own("ampere-unknown-linux"), [None; 2]);
}

#[test]
fn products_that_widen_have_a_caveat_for_the_release_and_the_tunings_that_get_them_wrong() {
    let wrong = |flags: Result<Flags, NoTarget>| {
        let caveats = flags.unwrap().caveats;
        let products = [WidenedI8, WidenedI16].into_iter();
        Vec::from_iter(products.filter(|it| caveats.contains(&it.caveat())))
    };
    let (gpu, both) = (lacking(&[]), [WidenedI8, WidenedI16]);
    for mode in [Mode::Auto, Mode::Exact, Mode::Preset] {
        for release in [None, "3.14.1".parse().ok()] {
            assert_eq!(wrong(mode.flags(&gpu, release)), both);
        }
        assert_eq!(wrong(mode.flags(&gpu, "3.13".parse().ok())), []);
        assert_eq!(wrong(mode.flags_without(&gpu, None, &[I16])), [WidenedI8]);
    }
    for unused in [both, [I8, I16]] {
        assert_eq!(wrong(Mode::Auto.flags_without(&gpu, None, &unused)), []);
    }
    assert_eq!(wrong(auto_flags(&named("Apple M2"), None)), [WidenedI16]);
    let adreno = capable(0x5143, 0x4305_0a01, [64, 128]);
    assert_eq!(wrong(auto_flags(&adreno, None)), [WidenedI16]);
}
