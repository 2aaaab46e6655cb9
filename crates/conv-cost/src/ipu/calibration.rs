//! The constants that are fitted to reference figures.
//!
//! `cargo run --release -p accelkit-benches --bin ipu-fit refit`
//! rewrites the 19 constants in `crates/conv-cost/src/ipu/fitted.rs` from the data folder.
//! `amp_start` is the mean offset of the hardware timings. The others start from the round figures of
//! PopLibs' planner and stay within a factor of 4 of them. The fit takes turns: plan every layer, then
//! minimise the relative error under those plans. `Ipu::with_calibration` takes constants of your own.
//!
//! The same command fits five more sets, each without a fifth of the layers' shapes and of the timings, and
//! writes them to `crates/conv-cost/tests/it/ipu/folds.csv`. The accuracy tests estimate every reference figure
//! with the set that never saw it.

use plain_text::excerpt;

use crate::Error;

macro_rules! calibration {
    ($($(#[doc = $meaning:literal])+ $name:ident = $prior:literal,)+) => {
        /// The IPU model's fitted constants, all in cycles. The default is the fit that ships.
        ///
        /// Later releases may refit these and add others, but keep every name:
        ///
        $(#[doc = concat!("- `", stringify!($name), "`:", $($meaning),+)])+
        #[derive(Clone, Debug, PartialEq)]
        pub struct Calibration {
            $(pub(super) $name: f64,)+
        }

        impl Calibration {
            /// Where a fit starts: the round figures of PopLibs' planner, or a plain guess.
            pub const PRIOR: Self = Self { $($name: $prior,)+ };

            /// Each constant's name and value.
            pub fn iter(&self) -> impl Iterator<Item = (&'static str, f64)> + use<> {
                [$((stringify!($name), self.$name)),+].into_iter()
            }

            fn get_mut(&mut self, name: &str) -> Option<&mut f64> {
                match name {
                    $(stringify!($name) => Some(&mut self.$name),)+
                    _ => None,
                }
            }
        }
    };
}

calibration! {
    /// bringing all tiles into step before an exchange.
    sync = 300.0,
    /// starting a set of copy, cast, add or reduce vertices.
    launch = 288.0,
    /// receiving one byte.
    exchange_byte = 0.25,
    /// receiving one byte that the neighbouring tile also takes.
    paired_exchange_byte = 0.125,
    /// transposing one element into other channel groups.
    regroup_element = 0.5,
    /// copying one element of an expanded operand.
    expand_element = 1.25,
    /// copying one byte into or out of a serial slice.
    slice_byte = 0.25,
    /// writing one byte of zeros.
    zero_byte = 0.125,
    /// converting one element to another type.
    cast_element = 0.5,
    /// summing one byte of partials.
    reduce_byte = 0.125,
    /// one byte of a scaled add.
    add_byte = 0.375,
    /// starting an AMP vertex with a 1x1 kernel.
    amp_start = 100.0,
    /// starting any other convolution vertex.
    vertex_start = 200.0,
    /// the AMP supervisor's work for one position of a larger kernel.
    amp_tap = 170.0,
    /// an AMP worker's set-up for one output row.
    amp_row = 150.0,
    /// the SLIC supervisor's work for one 1x4 block of the kernel.
    slic_block = 200.0,
    /// a SLIC worker's set-up for one output row.
    slic_row = 120.0,
    /// an HMAC worker's set-up for one dot product.
    hmac_dot = 90.0,
    /// a VMAC worker's set-up for one kernel row of one output.
    vmac_row = 90.0,
}

impl Calibration {
    /// Changes one constant, to a value from 0 to a million.
    pub fn set(&mut self, name: &str, value: f64) -> Result<(), Error> {
        if !(0.0..=1e6).contains(&value) {
            return Err(Error::expected("cycles from 0 to a million", value));
        }
        let constant = self.get_mut(name);
        *constant.ok_or_else(|| Error::expected("the name of a constant", excerpt(name)))? = value;
        Ok(())
    }
}
