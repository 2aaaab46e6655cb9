//! From a Vulkan device to its architecture and IREE compiler target.
