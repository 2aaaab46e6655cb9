"""One method for each request."""

import contextlib
import os
import warnings
from collections.abc import Callable
from typing import Any

import torch

from . import ascend
from .case import Case
from .plugins import Plugins
from .tensors import Input, pack, to_bytes, unpack
from .timing import Stopwatch
from .wire import Message, Refusal, describe


class Service:
    device: str
    plugins: Plugins
    case: Case
    # What the last leg called, and what that returned.
    call: Callable[..., Any]
    outputs: list[torch.Tensor]
    npu: ascend.Ascend | None = None

    def probe(self, device: str) -> Message:
        """Counts the devices of a type. `npu` has none without `torch_npu`."""
        count, name = 1, None
        if device == "npu" and not ascend.is_present():
            count = 0
        elif device != "cpu":
            module = torch.get_device_module(device)
            count = module.device_count()
            name = module.get_device_name(0) if count and device == "npu" else None
        return {"count": count, "soc": name, "version": torch.__version__}

    def load_plugins(self, paths: list[str]) -> Message:
        """Comes first, as a plugin may register a device, a backend or operators."""
        warnings.simplefilter("ignore", FutureWarning)
        # Workers run side by side, and one thread sums in one order.
        if "OMP_NUM_THREADS" not in os.environ:
            torch.set_num_threads(1)
        self.plugins = Plugins(paths)
        return {}

    def start(
        self,
        device: str,
        index: int,
        deterministic_level: int,
        core_limit: list[int | None] | None,
        compile_backend: str | None,
    ) -> Message:
        self.device = device if device == "cpu" else f"{device}:{index}"
        if device == "npu":
            self.npu = ascend.Ascend(index, deterministic_level, core_limit or [None, None])
        elif deterministic_level:
            torch.use_deterministic_algorithms(True)
        if device not in ("cpu", "npu"):
            getattr(torch.get_device_module(device), "set_device", int)(index)
        if compile_backend and compile_backend not in torch.compiler.list_backends(()):
            known = ", ".join(torch.compiler.list_backends(()))
            message = f"--compile-backend: expected one of {known}, found `{compile_backend}`"
            raise Refusal("UNSUPPORTED", message)
        return {"has_hooks": self.plugins.has_any()}

    def bind(self, api: str, seed: int, row: Message) -> Message:
        case = self.case = Case(api, seed, row, self.plugins)
        shapes, tolerances = None, []
        if any(spec["open_dimensions"] for spec in case.specs):
            if case.has_hook("shapes"):
                written = case.grouped(map(_written_shape, case.specs))
                shapes = case.ungrouped(case.hook("shapes", written))
            elif not case.has_hook("inputs"):
                message = "expected a plugin with a shapes or inputs hook for -1, found none"
                raise Refusal("DYN_SHAPE_INVALID", message, "tensor_view_shapes")
        if case.has_hook("tolerance"):
            chosen = case.hook("tolerance", case.grouped(spec["dtype"] for spec in case.specs))
            tolerances = [chosen] if isinstance(chosen, dict) else list(chosen)
        return {
            "source": case.program.text,
            "fixed_slots": list(case.values),
            "shapes": shapes,
            "tolerances": tolerances,
            "has_compare_hook": case.has_hook("compare"),
            "has_plugin_golden": case.has_plugin_golden,
        }

    def load(self, layouts: list[Message], settle: bool, blobs: list[bytes]) -> Message:
        """Takes the inputs. If settling them changes any, all go back."""
        case = self.case
        case.inputs = [Input.read(*pair) for pair in zip(layouts, blobs, strict=True)]
        has_changed = settle and case.settle_inputs()
        case.check_output_sizes()
        if not has_changed:
            return {"shapes": None}
        storages = pack([one.storage for one in case.inputs])
        return {"shapes": [one.shape for one in case.inputs], **storages}

    def golden(self) -> Message:
        """The outputs of the reference on the CPU, and then those from widened inputs."""
        case = self.case
        plain = case.ready(case.reference, "cpu")()
        wide, unpromoted = [], None
        if any(one.can_widen() for one in case.inputs):
            try:
                wide = case.ready(case.reference, "cpu", promote=True)()
            except Exception as error:
                unpromoted = describe(error)
        return {"count": len(plain), "unpromoted": unpromoted, **pack(plain + wide)}

    def leg(self, settings: Message, timing: Message) -> Message:
        is_graph = settings["compile"] is not None
        with ascend.watching_kernel_compiler() if self.npu else contextlib.nullcontext():
            self.call = self._compiled(settings) if is_graph else self._eager(settings)
            # Compiling is never timed.
            if is_graph or timing["warmup"]:
                self.case.ready(self.call, self.device)()
            if is_graph and not torch._dynamo.utils.counters["stats"]["unique_graphs"]:
                raise Refusal("NO_GRAPH", "torch.compile built no graph, and ran the call eagerly")
            stopwatch = Stopwatch(self.device, timing["profile"])
            first, agrees = None, True
            for _ in range(timing["repeats"]):
                self.outputs = stopwatch.time(self.case.ready(self.call, self.device))
                if timing["must_agree"]:
                    content = [to_bytes(output) for output in self.outputs]
                    first = first or content
                    agrees &= content == first
        return {"timing": stopwatch.figures(), "agrees": agrees, **pack(self.outputs)}

    def again(self) -> Message:
        """Gives the inputs that are loaded now to what the last leg compiled."""
        self.outputs = self.case.ready(self.call, self.device)()
        return pack(self.outputs)

    def compare(self, tensors: list[Message], blobs: list[bytes]) -> Message:
        """Asks the plugin about the last outputs. It returns a bool, or the cause of a failure."""
        outputs = [output.detach().cpu() for output in self.outputs]
        answer = self.plugins.call("compare", self.case.api, [outputs, unpack(tensors, blobs)], {})
        if isinstance(answer, str):
            return {"failure": answer}
        # A pair such as `(False, "why")` is true to Python.
        has_passed = (answer.item() if hasattr(answer, "item") else answer) is True
        return {"failure": None if has_passed else f"the compare hook returned {answer}"}

    def write_pt(self, path: str, tensors: list[Message], blobs: list[bytes]) -> Message:
        torch.save(unpack(tensors, blobs)[0], path)
        return {}

    def read_pt(self, path: str) -> Message:
        return pack([torch.load(path, map_location="cpu", weights_only=True)])

    def _eager(self, settings: Message) -> Callable[..., Any]:
        if self.npu:
            self.npu.prepare_eager(settings["options"])
        return self.case.program.function

    def _compiled(self, settings: Message) -> Callable[..., Any]:
        # Without this, Dynamo would give up after eight compilations and run eagerly.
        torch.compiler.reset()
        torch._dynamo.utils.counters.clear()
        torch._dynamo.config.suppress_errors = False
        call, arguments = self.case.program.function, dict(settings["compile"])
        if self.npu:
            for scope in settings["scopes"]:
                call = self.npu.scoped(call, scope["name"], self.case.api)
            if arguments["backend"] == "torchair":
                arguments["backend"] = self.npu.graph_engine(settings["options"])
            elif arguments["backend"] == "npugraph_ex":
                arguments["options"] = settings["options"]
        compiled: Callable[..., Any] = torch.compile(call, **arguments)
        return compiled


def _written_shape(spec: Message) -> list[int]:
    """A tensor's shape as the table has it, with -1 for a size that is open."""
    sizes = enumerate(spec["shape"])
    return [-1 if axis in spec["open_dimensions"] else size for axis, size in sizes]
