"""Which devices there are, and which one a context takes."""

import json
import os

from .. import _native
from .._errors import NoDeviceError

_WHAT_TO_INSTALL = """To use a GPU, install a driver for Vulkan 1.3:
  NVIDIA         its own driver, with the graphics libraries; in a container, set
                 NVIDIA_DRIVER_CAPABILITIES=compute,graphics,utility
  AMD or Intel   mesa-vulkan-drivers on Linux, or the maker's driver on Windows
  Apple          MoltenVK
Linux also needs the loader, which is packaged as libvulkan1 or vulkan-loader."""


def _devices() -> tuple[list[_native.Device], str]:
    """And why there are none, if Vulkan does not start."""
    try:
        return _native.list_devices(), ""
    except NoDeviceError as error:
        return [], str(error)


def _is_usable_gpu(device: _native.Device) -> bool:
    return not device.missing and device.kind != "software"


def for_spark() -> str:
    usable = [i for i, each in enumerate(_devices()[0]) if each.is_chosen or _is_usable_gpu(each)]
    return json.dumps({"name": "gpu", "addresses": list(map(str, usable))})


def _choice(devices: list[_native.Device]) -> str:
    setting = os.environ.get("VC_DEVICE") or "auto"
    chosen = next((each.name for each in devices if each.is_chosen), None)
    if chosen and setting in ("auto", "gpu"):
        return f"{chosen}, the best usable GPU: discrete ones come first, and then the most memory"
    if chosen or setting in ("cpu", "CPU"):
        return f"{chosen or 'the CPU'}, because VC_DEVICE is {setting!r}"
    if setting == "auto":
        return "the CPU, because no GPU is usable"
    return f"none, because no usable device matches VC_DEVICE, {setting!r}"


def describe() -> str:
    devices, trouble = _devices()
    lines = [f"Vulkan does not start: {trouble}"] if trouble else []
    for index, device in enumerate(devices):
        lines += [
            f"{index}: {device.name}",
            f"   kind      {device.kind}{', used only when named' * (device.kind == 'software')}",
            f"   driver    {device.driver}",
            f"   memory    {device.memory_bytes / 2**30:.1f} GiB",
            f"   lacks     {device.missing}"
            if device.missing
            else f"   features  {device.features}",
        ]
    lines.append(f"Chosen: {_choice(devices)}.")
    if not any(map(_is_usable_gpu, devices)):
        lines += ["", _WHAT_TO_INSTALL]
    return "\n".join(lines)
