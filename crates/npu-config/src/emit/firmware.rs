//! Settings for the evaluation kit's firmware. They hold no text of the user's, so nothing needs quoting.

use crate::prelude::*;
use crate::{Accelerator, Error, ErrorKind, Family, Layout, Profile, Setup};

impl Setup {
    /// The `-D` arguments that configure the ML Embedded Evaluation Kit's CMake build. They choose
    /// Arm's reference platform too, except under [`Profile::Alif`], whose boards are Alif's.
    ///
    /// # Errors
    /// For a dedicated cache on a U55, which the kit's firmware refuses.
    pub fn cmake_arguments(&self) -> Result<Vec<String>, Error> {
        let family = self.accelerator.family();
        let dedicated = self.layout == Layout::Dedicated;
        if dedicated && family == Family::U55 {
            let what = "a U55 with its arena outside SRAM";
            return Err(ErrorKind::unsupported("the evaluation kit", what).into());
        }
        let mut arguments = Vec::from([
            format!("-DETHOS_U_NPU_ID={family}"),
            format!("-DETHOS_U_NPU_CONFIG_ID={}", self.accelerator.config_id()),
            format!("-DETHOS_U_NPU_MEMORY_MODE={}", self.layout),
        ]);
        let cache_size = self.memory_mode.arena_cache_size.filter(|_| dedicated);
        arguments.extend(cache_size.map(|bytes| format!("-DETHOS_U_NPU_CACHE_SIZE={bytes}")));
        if self.profile != Profile::Alif {
            arguments.extend(reference_platform(self.accelerator));
        }
        Ok(arguments)
    }
}

/// The board, subsystem and timing adapter that the kit pairs with `accelerator`.
fn reference_platform(accelerator: Accelerator) -> [String; 3] {
    let (platform, subsystem, timing) = match (accelerator.family(), accelerator.macs()) {
        (Family::U55, _) => ("mps3", "sse-300", "u55_high_end"),
        (Family::U65, _) => ("mps3", "sse-300", "u65_high_end"),
        (Family::U85, ..=256) => ("mps4", "sse-320", "u85_sys_dram_low"),
        (Family::U85, ..=1024) => ("mps4", "sse-320", "u85_sys_dram_mid"),
        (Family::U85, _) => ("mps4", "sse-320", "u85_sys_dram_high"),
    };
    [
        format!("-DTARGET_PLATFORM={platform}"),
        format!("-DTARGET_SUBSYSTEM={subsystem}"),
        format!("-DTA_CONFIG_FILE=ta_config_{timing}"),
    ]
}
