"""Prints the built-in operators for which TFLite Micro's Python package has a kernel."""

import ctypes

from compose import schema
from tflite_micro.python.tflite_micro import _runtime

library = ctypes.CDLL(_runtime.__file__)
for name in filter(str.isupper, vars(schema.BuiltinOperator)):
    function = f"Register_{name}"
    if hasattr(library, f"_ZN6tflite5micro{len(function)}{function}Ev"):
        print(name)
