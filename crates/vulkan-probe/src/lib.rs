//! Describe this machine's Vulkan devices through the loader.
