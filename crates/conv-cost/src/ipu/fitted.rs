//! Written by `cargo run --release -p accelkit-benches --bin ipu-fit refit`, from Graphcore's
//! figures for PopLibs 2.0 and its timings of the AMP vertex.

use super::Calibration;

impl Default for Calibration {
    fn default() -> Self {
        Self {
            sync: 443.0,
            launch: 473.0,
            exchange_byte: 0.376,
            paired_exchange_byte: 0.134,
            regroup_element: 0.948,
            expand_element: 0.97,
            slice_byte: 0.878,
            zero_byte: 0.309,
            cast_element: 0.616,
            reduce_byte: 0.127,
            add_byte: 0.194,
            amp_start: 121.0,
            vertex_start: 53.7,
            amp_tap: 183.0,
            amp_row: 68.3,
            slic_block: 346.0,
            slic_row: 173.0,
            hmac_dot: 185.0,
            vmac_row: 210.0,
        }
    }
}
