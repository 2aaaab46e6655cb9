//! Settings for a Zephyr application, which takes them in three files.

use super::{Consumer, Settings, lines};
use crate::prelude::*;
use crate::{Accelerator, Area, Error, ErrorKind, Family, Layout, Memory, Port, Setup};

/// The NPU's base addresses are multiples of this.
const ALIGNMENT: u64 = 16;
/// Stands for an address that was not given. No devicetree compiles with it.
const UNKNOWN_ADDRESS: &str = "ETHOSU_CACHE_ADDRESS";
/// For a report that has room for the Kconfig lines alone.
pub(super) const THE_REST: &str = "# `npu-config emit zephyr` adds the overlay and the ports.";

/// One of the files that configure a Zephyr application.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(into = "&str"))]
#[derive(strum::Display, strum::IntoStaticStr, strum::VariantArray, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum ZephyrPart {
    /// Lines for `prj.conf`, which choose the NPU.
    Conf,
    /// A devicetree overlay, which gives the driver a cache or takes it away.
    Overlay,
    /// Lines for `CMakeLists.txt`, which select the port of each area.
    Cmake,
}

/// What Zephyr's settings need to know of a board, and no [`Setup`] does.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Zephyr {
    /// Where a dedicated cache starts. Without it, an overlay that needs one does not compile.
    pub cache_address: Option<u64>,
    /// The label of the board's `arm,ethos-u` node.
    pub npu_label: String,
}

impl Default for Zephyr {
    fn default() -> Self {
        Self {
            cache_address: None,
            npu_label: "ethosu0".into(),
        }
    }
}

impl Zephyr {
    /// The text of one `part`; or else a `prj.conf` that shows the other two in comments.
    ///
    /// # Errors
    /// For the U55-32, a label that is none, or an address at which the cache cannot be.
    pub fn settings(&self, setup: &Setup, part: Option<ZephyrPart>) -> Result<Settings, Error> {
        let conf = setup.zephyr_config()?;
        let (overlay, cmake) = (self.overlay(setup)?, port_selection(setup));
        let text = match part {
            Some(ZephyrPart::Conf) => conf,
            Some(ZephyrPart::Overlay) => overlay,
            Some(ZephyrPart::Cmake) => cmake,
            None => format!(
                "{conf}
# For app.overlay, as `npu-config emit zephyr --part overlay` writes it:
{}
# For CMakeLists.txt, after find_package(Zephyr), as `--part cmake` writes it:
{}",
                commented(&overlay),
                commented(&cmake)
            ),
        };
        let (target, lines) = (Consumer::Zephyr, lines(&text));
        Ok(Settings { target, lines })
    }

    /// Warnings for people, on why the [`settings`](Self::settings) of `part` may not work as they are.
    pub fn warnings(&self, setup: &Setup, part: Option<ZephyrPart>) -> Vec<&'static str> {
        let shows = |it| part.is_none_or(|part| part == it);
        let ports = setup.memory_mode.ports;
        let warnings = [
            (
                shows(ZephyrPart::Overlay)
                    && cache_bytes(setup).is_some()
                    && self.cache_address.is_none(),
                "the overlay will not compile until it has the cache's address in your board's \
                 SRAM; give --cache-address",
            ),
            (
                shows(ZephyrPart::Cmake)
                    && setup.accelerator.family() == Family::U55
                    && [ports.arena, ports.cache].contains(&Port::Axi1),
                "the setup has a U55 write through Axi1, a port that is made for reading; check \
                 which port reaches that memory on your chip",
            ),
        ];
        let given = warnings.into_iter().filter(|&(applies, _)| applies);
        given.map(|(_, warning)| warning).collect()
    }

    fn overlay(&self, setup: &Setup) -> Result<String, Error> {
        let label = &self.npu_label;
        let is_label = label.starts_with(|c: char| !c.is_ascii_digit())
            && label.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_label {
            let expected = "a devicetree label, of letters, digits and underscores";
            return Err(ErrorKind::value("--npu-label", expected, label).into());
        }
        let (region, property) = match cache_bytes(setup) {
            Some(bytes) => (
                self.cache_region(setup.accelerator, bytes)?,
                "fast-memory-region = <&ethosu_cache>;",
            ),
            // The board's own cache would take the place of a region that is the arena here.
            None => (
                "/* The memory mode has no cache apart from the arena. */\n".into(),
                "/delete-property/ fast-memory-region;",
            ),
        };
        Ok(format!(
            "{region}&{label} {{\n    status = \"okay\";\n    {property}\n}};\n"
        ))
    }

    /// The region has a parent of its own, so that its `reg` means the same whatever the board's
    /// counts of cells.
    fn cache_region(&self, accelerator: Accelerator, bytes: u64) -> Result<String, Error> {
        let space = 1_u64 << accelerator.family().address_bits();
        let fits = |start: u64| start.is_multiple_of(ALIGNMENT) && start <= space - bytes;
        if let Some(address) = self.cache_address.filter(|&start| !fits(start)) {
            let expected = "a multiple of 16 that keeps the cache within the NPU's addresses";
            let found = format!("{address:#x}");
            return Err(ErrorKind::value("--cache-address", expected, found).into());
        }
        let is_wide = |number: u64| number > u32::MAX.into();
        let cells = |number: u64| match is_wide(number) {
            true => (2, format!("{:#x} {:#x}", number >> 32, number as u32)),
            false => (1, format!("{number:#x}")),
        };
        let (unit, (address_cells, address)) = match self.cache_address {
            Some(address) => (format!("@{address:x}"), cells(address)),
            None => (String::new(), (1, UNKNOWN_ADDRESS.into())),
        };
        let (size_cells, size) = cells(bytes);
        Ok(format!(
            r#"/* The NPU's cache: {bytes} bytes of SRAM that nothing else may use. */
/ {{
    ethosu-memory {{
        #address-cells = <{address_cells}>;
        #size-cells = <{size_cells}>;
        ranges;

        ethosu_cache: cache{unit} {{
            compatible = "zephyr,memory-region", "mmio-sram";
            reg = <{address} {size}>;
            zephyr,memory-region = "ETHOSU_CACHE";
        }};
    }};
}};

"#
        ))
    }
}

impl Setup {
    /// The lines for a Zephyr application's `prj.conf`. [`Zephyr`] gives its other settings too.
    ///
    /// # Errors
    /// For the U55-32, which has no Kconfig symbol.
    pub fn zephyr_config(&self) -> Result<String, Error> {
        if self.accelerator == Accelerator::U55_32 {
            return Err(ErrorKind::unsupported("Zephyr", self.accelerator).into());
        }
        let (family, macs) = (self.accelerator.family(), self.accelerator.macs());
        Ok(format!(
            "CONFIG_ETHOS_U=y\nCONFIG_ETHOS_{family}_{macs}=y\n"
        ))
    }
}

fn commented(text: &str) -> String {
    let comment = |line| format!("#   {line}").trim_end().to_string() + "\n";
    text.lines().map(comment).collect()
}

/// The size of the dedicated cache, if there is any to set aside.
fn cache_bytes(setup: &Setup) -> Option<u64> {
    let size = setup.memory_mode.arena_cache_size;
    size.filter(|&bytes| setup.layout == Layout::Dedicated && bytes > 0)
}

/// The driver's defaults differ by family, so all four selections are stated.
fn port_selection(setup: &Setup) -> String {
    // The driver's 0 and 1 pick Axi0, and its 2 and 3 pick Axi1. As in the evaluation kit, the cache
    // has a value to itself.
    let select = |area| match (setup.memory_mode.ports[area], area) {
        (Port::Axi0, Area::Cache) => 1,
        (Port::Axi0, _) => 0,
        (Port::Axi1, Area::Cache) => 2,
        (Port::Axi1, _) => 3,
    };
    let memory = |area| match setup.core().areas[area].memory {
        Memory::Sram => "SRAM",
        Memory::Dram => "DRAM",
        Memory::OnChipFlash | Memory::OffChipFlash => "flash",
    };
    let [constants, arena, cache] = [Area::Constants, Area::Arena, Area::Cache].map(select);
    format!(
        "# The NPU's ports. Link the model into {} and its arena into {}.
zephyr_compile_definitions(
  NPU_QCONFIG={constants}
  NPU_REGIONCFG_0={constants}
  NPU_REGIONCFG_1={arena}
  NPU_REGIONCFG_2={cache}
)
",
        memory(Area::Constants),
        memory(Area::Arena)
    )
}
