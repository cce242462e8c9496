"""The functions of python/native/bridge.cpp. Python's lock is released while one of them runs."""

import ctypes
import os
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_size_t, c_uint64, c_void_p, py_object
from typing import Any

_library = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "_native", "lib", "libupsert_python.so"))


def _declare(name: str, result: Any, *arguments: Any) -> Any:
    return ctypes.CFUNCTYPE(result, *arguments)((f"upsert_{name}", _library))


new = _declare("new", c_void_p, c_char_p)
free = _declare("free", None, c_void_p)
set_option = _declare("set", None, c_void_p, c_char_p, c_char_p)
add_file = _declare("add_file", None, c_void_p, c_char_p)
FRAME, FRAMES, BYTES, RECORDS = range(4)
Supplier = ctypes.CFUNCTYPE(c_int, POINTER(c_void_p), POINTER(c_size_t))
GIVEN, FAILED = 1, 2
add_supplier = _declare("add_supplier", None, c_void_p, c_int, c_char_p, Supplier)
keep_rows = _declare("keep_rows", None, c_void_p, c_int, c_int)
can_keep_folder = _declare("can_keep_folder", c_bool)
start = _declare("start", c_int, c_void_p)
wait = _declare("wait", c_bool, c_void_p, c_int)
stop = _declare("stop", None, c_void_p)
progress = _declare(
    "progress", c_bool, c_void_p, POINTER(c_char_p), POINTER(c_char_p), POINTER(c_uint64), POINTER(c_double)
)
summary = _declare("summary", c_char_p, c_void_p)
json = _declare("json", c_char_p, c_void_p)
html = _declare("html", c_char_p, c_void_p)

# These two hold the lock.
json_lines = ctypes.PYFUNCTYPE(py_object, py_object, py_object)(("upsert_json_lines", _library))
capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))
