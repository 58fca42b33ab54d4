"""The exceptions, one for each status of the C ABI."""


class Error(Exception):
    """The base of every error that the library raises."""


class InvalidArgumentError(Error, ValueError):
    """An argument has a value that the call does not take."""


class TypeMismatchError(Error, TypeError):
    """An operation does not apply to these types."""


class LengthMismatchError(Error, ValueError):
    """Columns that must be equally long are not."""


class UnknownColumnError(Error, LookupError):
    """No column has that name."""


class IndexOutOfRangeError(Error, IndexError):
    """A gather index names no row."""


class ValueOverflowError(Error, OverflowError):
    """A cast value, a sum or a literal does not fit its type."""


class InvalidArrowError(Error, ValueError):
    """Arrow data breaks the format's rules, or its stream failed."""


class UnsupportedError(Error):
    """The library lacks that type, or a size is past a limit."""


class NoDeviceError(Error):
    """There is no Vulkan driver, or no usable device matches."""


class OutOfMemoryError(Error, MemoryError):
    """The device's memory, the context's limit or the host's memory ran out."""


class DeviceLostError(Error):
    """The device failed. Its context is of no further use."""


class InternalError(Error):
    """A fault in the library or in the driver."""


class FallbackWarning(UserWarning):
    """Part of a query stayed with the engine that it came from."""


# In the order of VcStatus, from 1.
_BY_STATUS = (
    InvalidArgumentError,
    TypeMismatchError,
    LengthMismatchError,
    UnknownColumnError,
    IndexOutOfRangeError,
    ValueOverflowError,
    InvalidArrowError,
    UnsupportedError,
    NoDeviceError,
    OutOfMemoryError,
    DeviceLostError,
    InternalError,
)


def from_status(status: int, message: bytes) -> Error:
    return _BY_STATUS[status - 1](message.decode(errors="replace"))
