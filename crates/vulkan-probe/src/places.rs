//! Where the loader may be, beyond the folders that the system searches.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

/// The files to try on the system `os`, best first. `sdk` is the value of `VULKAN_SDK`.
///
/// macOS searches none of the folders that Homebrew and the Vulkan SDK install into.
pub(crate) fn of_loader(os: &str, sdk: Option<PathBuf>, home: Option<PathBuf>) -> Vec<PathBuf> {
    if os != "macos" {
        return Vec::new();
    }
    // An empty variable must not make us load a library from the working folder.
    let sdk = sdk.filter(|it| it.is_absolute());
    let named = sdk
        .into_iter()
        .flat_map(|it| [it.clone(), it.join("macOS")]);
    let shared = ["/usr/local", "/opt/homebrew"].map(PathBuf::from);
    let home = home.filter(|it| it.is_absolute());
    let installed = home.iter().flat_map(|it| installed_sdks(it));
    let prefixes = named.chain(shared).chain(installed);
    prefixes
        .map(|it| it.join("lib/libvulkan.1.dylib"))
        .collect()
}

/// The SDK's installer makes `~/VulkanSDK/VERSION/macOS`. The newest comes first.
fn installed_sdks(home: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(home.join("VulkanSDK")).into_iter().flatten();
    let sdks = entries.flatten().filter_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        let version: Option<Vec<u32>> = name.split('.').map(|it| it.parse().ok()).collect();
        Some((Reverse(version?), entry.path().join("macOS")))
    });
    let mut sdks: Vec<_> = sdks.collect();
    sdks.sort();
    sdks.into_iter().map(|(_, path)| path).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn macos_has_the_named_sdk_then_shared_folders_then_the_newest_sdk() {
        let home = tempfile::tempdir().unwrap();
        let sdks = home.path().join("VulkanSDK");
        for name in ["1.3.96.0", "1.3.280.1", "notes"] {
            fs::create_dir_all(sdks.join(name)).unwrap();
        }
        let places = |os, sdk: &str| of_loader(os, Some(sdk.into()), Some(home.path().into()));
        let expected = [
            "/sdk/lib/libvulkan.1.dylib".into(),
            "/sdk/macOS/lib/libvulkan.1.dylib".into(),
            "/usr/local/lib/libvulkan.1.dylib".into(),
            "/opt/homebrew/lib/libvulkan.1.dylib".into(),
            sdks.join("1.3.280.1/macOS/lib/libvulkan.1.dylib"),
            sdks.join("1.3.96.0/macOS/lib/libvulkan.1.dylib"),
        ];
        assert_eq!(places("macos", "/sdk"), expected);
        assert_eq!(places("macos", ""), expected[2..]);
        assert!(places("linux", "/sdk").is_empty());
    }
}
