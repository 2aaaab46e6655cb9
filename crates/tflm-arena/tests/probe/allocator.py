"""Prints, for each model, the least arena in which TFLite Micro allocates it, or `refused`.

An argument is a path, or `HIGH,LOW:PATH`. For the latter it prints `between` instead if the model
fits HIGH bytes and not LOW, which takes only two trials.
"""

import ctypes
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tflite_micro.python.tflite_micro import _runtime, runtime

STEP = 16
MOST = 1 << 26


def load_stand_in():
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(__file__).with_name("stand_in.cc"), f"{folder}/stand_in.so"
        options = ["-std=c++17", "-shared", "-fPIC", "-o", library]
        subprocess.run(["g++", *options, source, _runtime.__file__], check=True)
        ctypes.CDLL(library, ctypes.RTLD_GLOBAL)


def allocate(model, variables, size):
    recording = _runtime.PythonInterpreterConfig.kAllocationRecording
    return _runtime.InterpreterWrapper(model, ["add_stand_in"], size, variables, recording, 0)


def fits(model, variables, size):
    # Too small an arena often crashes the interpreter.
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    try:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        _interpreter = allocate(model, variables, size)
        os._exit(0)
    finally:
        os._exit(1)


def least(model, variables):
    low, high = 0, 1024
    while not fits(model, variables, high):
        if high >= MOST:
            return "refused"
        low, high = high, high * 16
    while high - low > STEP:
        middle = (low + high) // (2 * STEP) * STEP
        low, high = (low, middle) if fits(model, variables, middle) else (middle, high)
    return high


if __name__ == "__main__":
    load_stand_in()
    for argument in sys.argv[1:]:
        sizes, _, path = argument.rpartition(":")
        model = Path(path).read_bytes()
        variables = runtime.count_resource_variables(model)
        trials = [fits(model, variables, int(size)) for size in sizes.split(",") if size]
        print("between" if trials == [True, False] else least(model, variables), flush=True)
