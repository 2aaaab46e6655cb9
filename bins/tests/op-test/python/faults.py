"""A plugin with operators and compilers that go wrong on purpose, and one hook of each kind."""

import itertools
import os
import signal
import subprocess
import time
from pathlib import Path

import torch

library = torch.library.Library("faults", "DEF")
# The operators last only as long as their library.
torch.faults_library = library
counter = itertools.count()


def operator(function):
    library.define(f"{function.__name__}(Tensor x) -> Tensor")
    library.impl(function.__name__, function, "CPU")


@operator
def crash(x):
    os.write(2, b"about to crash\n")
    os.kill(os.getpid(), signal.SIGTERM)


@operator
def killed(x):
    os.kill(os.getpid(), signal.SIGKILL)


@operator
def hang(x):
    child = subprocess.Popen(["sleep", "300"])
    Path("pids.new").write_text(f"{os.getpid()} {child.pid}")
    Path("pids.new").rename("pids")
    time.sleep(300)


@operator
def wobble(x):
    return x + next(counter) * 1e-6


def compiler(spoil):
    def backend(graph, example_inputs):
        return lambda *inputs: [spoil(output) for output in graph(*inputs)]

    torch._dynamo.register_backend(backend, name=spoil.__name__)


@compiler
def widens(output):
    return output.double()


@compiler
def only_five(output):
    return output if output.shape[0] == 5 else output + 1


@compiler
def clips(output):
    return output.clamp(max=6.5)


def is_double(outputs, goldens):
    return goldens[0].dtype != torch.float64 or "the golden is float64"


GOLDEN = {"torch.sin": lambda x: x.sin() * 1.01, "torch.cos": lambda x: x.cos() * 1.01}
TOLERANCE = {"torch.cos": lambda dtype: {"method": "close", "rtol": 0.02}}
INPUTS = {"torch.linalg.cholesky": lambda x: [x @ x.T + torch.eye(len(x))]}
SHAPES = {"torch.mm": lambda left, right: [left, [left[1], right[1]]]}
COMPARE = {"torch.tan": is_double, "torch.tanh": lambda outputs, goldens: (False, "a pair")}
