"""What a model costs on an Arm Ethos-U, which setup fits it, and whether a tensor is right."""

from accelkit._calls import ToolWarning
from accelkit._compare import assert_close
from accelkit._graph import Graph, Tensor
from accelkit._native import VERSION, Error
from accelkit._npu import advise, estimate, fit
from accelkit._results import Advice, Candidate, Change, Estimate, Fit, Layer

__version__ = VERSION
__all__ = [
    "Advice",
    "Candidate",
    "Change",
    "Error",
    "Estimate",
    "Fit",
    "Graph",
    "Layer",
    "Tensor",
    "ToolWarning",
    "advise",
    "assert_close",
    "estimate",
    "fit",
]
