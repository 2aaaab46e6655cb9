//! Has a panic handler of its own, so it fails to compile (E0152) if `conv-cost` links `std`.

#![no_std]

pub use conv_cost::{CostModel, ethos_u::EthosU, ipu::Ipu};

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
