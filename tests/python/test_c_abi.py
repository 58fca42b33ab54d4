"""The C ABI from another language, with nothing but its documented names and layouts."""

import ctypes as c
import os

OK, LENGTH_MISMATCH = 0, 3
INT32, FLOAT64 = 4, 11
GREATER, DESCENDING, SUM = 4, 1, 0


class Scalar(c.Structure):
    _fields_ = (
        ("type", c.c_int32),
        ("is_valid", c.c_bool),
        ("as_float", c.c_double),
        ("rest", c.c_uint64),
    )


class Operand(c.Structure):
    _fields_ = (("column", c.c_void_p), ("scalar", Scalar))


def test_filter_cast_sort_and_reduce(each_device):
    library = c.CDLL(os.environ["VC_LIBRARY"])
    library.vc_last_error.restype = c.c_char_p
    context, columns = c.c_void_p(), []
    assert library.vc_create_context(None, c.byref(context)) == OK

    def column(function, *arguments):
        columns.append(c.c_void_p())
        assert function(context, *arguments, c.byref(columns[-1])) == OK, library.vc_last_error()
        return columns[-1]

    data = (c.c_int32 * 5)(3, -1, 9, 4, 7)
    values = column(library.vc_create_column, INT32, c.c_uint64(5), data, bytes([0b01111]))
    limit = Operand(None, Scalar(FLOAT64, True, 0.5))
    mask = column(library.vc_compare, GREATER, Operand(values), limit)
    kept = column(library.vc_filter, values, mask)
    ordered = column(library.vc_sort, column(library.vc_cast, kept, FLOAT64, True), DESCENDING)

    out, total = (c.c_double * 3)(), Scalar()
    assert library.vc_read_column(context, ordered, c.c_uint64(3), out, None) == OK
    assert library.vc_reduce(context, ordered, SUM, c.byref(total)) == OK
    assert (list(out), total.type, total.as_float) == ([9, 4, 3], FLOAT64, 16)

    assert library.vc_filter(context, kept, mask, c.byref(c.c_void_p())) == LENGTH_MISMATCH
    assert b"3 rows" in library.vc_last_error()
    library.vc_release_context(context)
    for handle in columns:
        library.vc_release_column(handle)
