"""The `vulkan-columnar` command."""
