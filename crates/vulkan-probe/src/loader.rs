//! A safe face on the few Vulkan calls that the probe makes. All `unsafe` code is here.

use std::env;
use std::ffi::CStr;
use std::path::PathBuf;

use ash::{Entry, khr, vk};

use crate::{Error, places};

/// A Vulkan instance, and the library that it came from.
pub(crate) struct Instance {
    raw: ash::Instance,
    /// Whether the loader is new enough (1.1) to be asked for extension structures.
    is_extensible: bool,
    /// Keeps the library open until the instance is destroyed.
    entry: Entry,
}

impl Instance {
    pub(crate) fn new() -> Result<Self, Error> {
        let (sdk, home) = (
            env::var_os("VULKAN_SDK").map(PathBuf::from),
            env::home_dir(),
        );
        let entry = open(|| places::of_loader(env::consts::OS, sdk, home))?;
        // SAFETY: the call has no preconditions.
        let version = unsafe { entry.try_enumerate_instance_version() }
            .map_err(failed("vkEnumerateInstanceVersion"))?;
        let is_extensible = version.is_some_and(|version| version >= vk::API_VERSION_1_1);

        // A 1.0 loader refuses a higher version; later ones take any.
        let wanted = if is_extensible {
            vk::API_VERSION_1_3
        } else {
            vk::API_VERSION_1_0
        };
        let application = vk::ApplicationInfo::default().api_version(wanted);
        let plain = vk::InstanceCreateInfo::default().application_info(&application);
        // Newer loaders hide MoltenVK unless asked. Trying costs less than listing the instance's
        // extensions, which loads every driver one more time.
        let extensions = [khr::portability_enumeration::NAME.as_ptr()];
        let portable = plain
            .flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR)
            .enabled_extension_names(&extensions);

        // SAFETY: everything that the description points to outlives the call.
        let create = |description| unsafe { entry.create_instance(description, None) };
        let created = match create(&portable) {
            Err(vk::Result::ERROR_EXTENSION_NOT_PRESENT) => create(&plain),
            other => other,
        };
        match created {
            Ok(raw) => Ok(Self {
                raw,
                is_extensible,
                entry,
            }),
            Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => Err(Error::NoDevice),
            Err(result) => Err(failed("vkCreateInstance")(result)),
        }
    }

    pub(crate) fn physical_devices(&self) -> Result<Vec<PhysicalDevice<'_>>, Error> {
        // SAFETY: the instance is alive.
        let handles = match unsafe { self.raw.enumerate_physical_devices() } {
            // The loader's answer when it has drivers, but none finds its hardware.
            Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
            other => other.map_err(failed("vkEnumeratePhysicalDevices"))?,
        };
        handles
            .into_iter()
            .map(|handle| PhysicalDevice::new(self, handle))
            .collect()
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: nothing was created from the instance, and its devices borrow it, so are gone.
        unsafe { self.raw.destroy_instance(None) }
    }
}

/// Where a structure is defined. A device must not be asked for one that it does not know.
#[derive(Clone, Copy)]
pub(crate) enum Defined {
    /// In Vulkan 1.1.
    Core,
    /// In an extension.
    Extension(&'static CStr),
    /// In an extension, and in Vulkan itself from this version.
    Promoted(&'static CStr, u32),
}

/// A device of a live instance.
pub(crate) struct PhysicalDevice<'a> {
    instance: &'a Instance,
    handle: vk::PhysicalDevice,
    extensions: Vec<vk::ExtensionProperties>,
    pub(crate) properties: vk::PhysicalDeviceProperties,
    pub(crate) features: vk::PhysicalDeviceFeatures,
    pub(crate) memory: vk::PhysicalDeviceMemoryProperties,
    pub(crate) queue_families: Vec<vk::QueueFamilyProperties>,
}

impl<'a> PhysicalDevice<'a> {
    fn new(instance: &'a Instance, handle: vk::PhysicalDevice) -> Result<Self, Error> {
        let raw = &instance.raw;
        // SAFETY: `handle` came from this instance, and these are all functions of Vulkan 1.0.
        unsafe {
            Ok(Self {
                instance,
                handle,
                extensions: raw
                    .enumerate_device_extension_properties(handle)
                    .map_err(failed("vkEnumerateDeviceExtensionProperties"))?,
                properties: raw.get_physical_device_properties(handle),
                features: raw.get_physical_device_features(handle),
                memory: raw.get_physical_device_memory_properties(handle),
                queue_families: raw.get_physical_device_queue_family_properties(handle),
            })
        }
    }

    /// The property structure `T`, if the device knows it.
    pub(crate) fn more_properties<T>(&self, defined: Defined) -> Option<T>
    where
        T: vk::ExtendsPhysicalDeviceProperties2 + Default,
    {
        self.knows(defined).then(|| {
            let mut structure = T::default();
            let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut structure);
            let raw = &self.instance.raw;
            // SAFETY: `knows` has checked that the function exists. `T::default` gives the chain's
            // one link its `sType` and null pointers, so a driver writes only inside it.
            unsafe { raw.get_physical_device_properties2(self.handle, &mut chain) };
            structure
        })
    }

    /// The feature structure `T`, if the device knows it.
    pub(crate) fn more_features<T>(&self, defined: Defined) -> Option<T>
    where
        T: vk::ExtendsPhysicalDeviceFeatures2 + Default,
    {
        self.knows(defined).then(|| {
            let mut structure = T::default();
            let mut chain = vk::PhysicalDeviceFeatures2::default().push_next(&mut structure);
            let raw = &self.instance.raw;
            // SAFETY: `knows` has checked that the function exists. `T::default` gives the chain's
            // one link its `sType` and null pointers, so a driver writes only inside it.
            unsafe { raw.get_physical_device_features2(self.handle, &mut chain) };
            structure
        })
    }

    /// What `read` makes of the device's cooperative matrix products, if it can list them.
    pub(crate) fn matrix_properties<T>(
        &self,
        read: fn(&[vk::CooperativeMatrixPropertiesKHR]) -> T,
    ) -> Option<T> {
        const FUNCTION: &CStr = c"vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR";
        if !self.knows(Defined::Extension(khr::cooperative_matrix::NAME)) {
            return None;
        }
        let Instance { raw, entry, .. } = self.instance;
        // SAFETY: the instance is alive. The function is called only if the loader has it, and on a
        // device that has its extension.
        unsafe {
            entry.get_instance_proc_addr(raw.handle(), FUNCTION.as_ptr())?;
            khr::cooperative_matrix::Instance::new(entry, raw)
                .get_physical_device_cooperative_matrix_properties(self.handle)
                .ok()
                .map(|products| read(&products))
        }
    }

    fn knows(&self, defined: Defined) -> bool {
        let version = self.properties.api_version;
        let has = |name| {
            self.extensions
                .iter()
                .any(|it| it.extension_name_as_c_str() == Ok(name))
        };
        self.instance.is_extensible
            && version >= vk::API_VERSION_1_1
            && match defined {
                Defined::Core => true,
                Defined::Extension(name) => has(name),
                Defined::Promoted(name, since) => version >= since || has(name),
            }
    }
}

/// Opens the loader that the system finds, or else the first of `others` that opens.
fn open(others: impl FnOnce() -> Vec<PathBuf>) -> Result<Entry, Error> {
    // SAFETY: this runs the initialisers of the installed Vulkan loader, which we must trust, and
    // `Instance` keeps the library open for as long as its functions can be called.
    unsafe { Entry::load() }.or_else(|error| {
        let mut reason = error.to_string();
        for path in others() {
            // SAFETY: as above.
            match unsafe { Entry::load_from(&path) } {
                Ok(entry) => return Ok(entry),
                Err(error) if path.exists() => reason += &format!(", and {error}"),
                Err(_) => reason += &format!(", nor is it {}", path.display()),
            }
        }
        Err(Error::NoLoader { reason })
    })
}

fn failed(call: &'static str) -> impl Fn(vk::Result) -> Error {
    move |result| Error::Call {
        call,
        result: format!("{} ({result})", result.as_raw()),
    }
}
