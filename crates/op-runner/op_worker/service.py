"""One method for each request."""

import contextlib
import os
import sys
import warnings
from collections.abc import Callable
from typing import Any

import torch

from . import ascend, compiling, domain, randomness, runtimes
from .case import Case
from .model.session import answer
from .outputs import flatten, is_inexact
from .plugins import Plugins
from .reference import Reference, vouches_for
from .runtimes import finding
from .runtimes.witnesses import Witnesses
from .tensors import Input, pack, to_bytes, unpack
from .timing import Stopwatch
from .wire import Message, Refusal


class Service:
    device: str
    plugins: Plugins
    case: Case
    # What the last leg called, the inputs and outputs of the call to judge, and another's outputs.
    call: Callable[..., Any]
    slots: list[Any]
    outputs: list[torch.Tensor]
    earlier: list[torch.Tensor]
    # Whether that leg replays a capture, whose outputs have fixed places.
    is_captured = False
    # Whether a plugin has imported `torch_npu`, and so may have asked for HF32.
    has_set_up_npu = False
    loaded: Reference | None = None
    npu: ascend.Ascend | None = None
    # What the runtime leg runs on, and that leg if it was the last.
    runtime: runtimes.Runtime
    built: runtimes.Built | None = None
    witnesses: Witnesses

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

    def find_runtime(self, name: str) -> Message:
        return finding.installed(name)

    def load_plugins(self, paths: list[str]) -> Message:
        """Comes first, as a plugin may register a device, a backend or operators."""
        warnings.simplefilter("ignore", FutureWarning)
        # Workers run side by side, and one thread sums in one order.
        if "OMP_NUM_THREADS" not in os.environ:
            torch.set_num_threads(1)
        compiling.use_full_precision()
        self.plugins = Plugins(paths)
        self.has_set_up_npu = "torch_npu" in sys.modules
        return {}

    def start(
        self,
        device: str,
        index: int,
        deterministic_level: int,
        core_limit: list[int | None] | None,
        compile_backend: str | None,
        runtime: Message | None,
    ) -> Message:
        if runtime:
            self.runtime = finding.runtime_of(runtime)
        self.device = device if device == "cpu" else f"{device}:{index}"
        if device == "npu":
            self.npu = ascend.Ascend(index, deterministic_level, core_limit or [None, None])
            if not self.has_set_up_npu:
                compiling.use_full_precision_on_ascend()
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
        return {
            **case.from_hooks(),
            "source": case.program.text,
            "reference_source": case.reference_source(),
            "parameters": max((one.state for one in case.programs), key=len),
            "is_eager_reference": self.device == "cpu" and not case.has_other_golden,
            "is_own_golden": not vouches_for(case, self.device),
        }

    def load(
        self, layouts: list[Message], settle: bool, upstream: int | None, blobs: list[bytes]
    ) -> Message:
        """Takes the inputs. If settling them changes any, all go back."""
        case = self.case
        case.upstream, self.loaded = upstream, None
        case.inputs = [Input.read(*pair) for pair in zip(layouts, blobs, strict=True)]
        has_changed = settle and case.settle_inputs()
        case.check_output_sizes()
        if not has_changed:
            return {"shapes": None}
        storages = pack([one.storage for one in case.inputs])
        return {"shapes": [one.shape for one in case.inputs], **storages}

    def golden(self, to_float64: bool) -> Message:
        """The results of the reference on the CPU, and then those from widened inputs."""
        reference = self._reference()
        wide, unpromoted = reference.widened(to_float64)
        return {
            "count": len(reference.results),
            "written": reference.written,
            "writable": sorted(reference.writable),
            "is_random": reference.is_random,
            "is_undefined": reference.is_undefined(),
            "unpromoted": unpromoted,
            **pack(reference.results + wide),
        }

    def margins(self, is_itself: bool) -> Message:
        return pack(self._reference().margins(is_itself, self.outputs))

    def domain(self) -> Message:
        return {"is_inside": domain.is_in_domain(self._reference())}

    def leg(self, settings: Message, timing: Message) -> Message:
        compile_settings, untested = settings["compile"], None
        self.outputs, self.built = [], None
        backend = compile_settings and compile_settings["backend"]
        self.is_captured = backend in ("npugraph_ex", "cudagraphs")
        with ascend.watching_kernel_compiler() if self.npu else contextlib.nullcontext():
            if "runtime" in settings:
                function, examples = self.case.program.function, self.case.slots("cpu")
                self.call = self.built = runtimes.build(function, examples, self.runtime)
            else:
                self.call = self._compiled(settings) if compile_settings else self._eager(settings)
            # Compiling is never timed.
            untimed = None
            if compile_settings or self.built or timing["warmup"]:
                self.outputs = self._ready()()
                untimed = self.slots, self.outputs
            if compile_settings:
                untested = self._uncompiled(settings)
            stopwatch = Stopwatch(self._leg_device(), timing["profile"] and not self.built)
            first, agrees = None, True
            for _ in range(timing["repeats"]):
                self.outputs = stopwatch.time(self._ready())
                if timing["must_agree"]:
                    content = [to_bytes(output) for output in self.outputs]
                    first = first or content
                    agrees &= content == first
        # The call that compiles has faults of its own. The second draw judges a later one.
        if (compile_settings or self.built) and untimed and not self.is_captured:
            self.earlier, (self.slots, self.outputs) = self.outputs, untimed
        figures = stopwatch.figures()
        return {"timing": figures, "agrees": agrees, "untested": untested, **pack(self.outputs)}

    def again(self) -> Message:
        """Gives the inputs that are loaded now to what the last leg compiled."""
        self.outputs = self._ready()()
        return pack(self.outputs)

    def effects(self) -> Message:
        """What the last call did wrong, and what it left in the inputs that it should write."""
        reference, found = self._reference(), self.case.aftermath(self.slots, self.outputs)
        if self.built:
            # A graph's outputs have neither strides nor aliases.
            found = found._replace(outputs=[])
        breach = reference.breach(found, [] if self.is_captured else self.earlier)
        return {"breach": breach, **pack([found.inputs[index] for index in reference.written])}

    def distribution(self) -> Message:
        """Compares many calls of the last leg with as many of the reference."""
        case, reference = self.case, self._reference()

        def leg(seed: int) -> list[torch.Tensor]:
            slots = case.slots(self.device)
            outputs = case.ready(self.call, slots, self.device, seed)()
            return outputs + [flatten(slots)[index] for index in reference.written]

        def golden(seed: int) -> list[torch.Tensor]:
            return reference.run(case.slots("cpu"), seed)

        if randomness.has_same_numbers(leg, golden):
            return {"same_numbers": True, "failure": None}
        return {"same_numbers": False, "failure": randomness.wrong_distribution(leg, golden)}

    def witness(self, index: int) -> Message:
        """Runs the graphs of the runtime leg on another implementation of ONNX."""
        if self.built is None:
            return {"name": None}

        def results(call: Callable[..., Any]) -> list[torch.Tensor]:
            self.call = call
            self.outputs = self._ready()()
            return self.outputs + flatten(self.slots)

        if index == 0:
            self.witnesses = Witnesses(self.built, results)
        return {**self.witnesses.hear(index), **pack(self.outputs)}

    def compare(self, tensors: list[Message], blobs: list[bytes]) -> Message:
        """Asks the plugin about the last outputs."""
        return {"failure": self.plugins.judge(self.case.api, self.outputs, unpack(tensors, blobs))}

    def model(self, request: Message) -> Any:
        return answer(self, request)

    def write_pt(self, path: str, tensors: list[Message], blobs: list[bytes]) -> Message:
        torch.save(unpack(tensors, blobs)[0], path)
        return {}

    def read_pt(self, path: str) -> Message:
        return pack([torch.load(path, map_location="cpu", weights_only=True)])

    def _reference(self) -> Reference:
        self.loaded = self.loaded or Reference(self.case)
        return self.loaded

    def _ready(self) -> Callable[[], list[torch.Tensor]]:
        """The leg's next call."""
        self.slots, self.earlier = self.case.slots(self._leg_device()), self.outputs
        return self.case.ready(self.call, self.slots, self._leg_device())

    def _leg_device(self) -> str:
        return "cpu" if self.built else self.device

    def _uncompiled(self, settings: Message) -> Message | None:
        """Why the leg that has just been compiled is no test of the compiler, if it is not."""
        if not compiling.has_graph():
            return vars(
                Refusal("NO_GRAPH", "torch.compile built no graph, and ran the call eagerly")
            )

        def slots() -> list[Any]:
            fresh = self.case.slots(self.device)
            for x in filter(is_inexact, flatten(fresh)):
                x.requires_grad_(self.case.backward)
            return fresh

        dynamic = settings["compile"]["dynamic"]
        if names := compiling.eager_operators(self._scoped(settings), slots, dynamic):
            message = f"{', '.join(names)} ran eagerly, outside the graph; try --fullgraph 1"
            return vars(Refusal("GRAPH_BREAK", message))
        return None

    def _eager(self, settings: Message) -> Callable[..., Any]:
        if self.npu:
            self.npu.prepare_eager(settings["options"])
        return self.case.program.function

    def _scoped(self, settings: Message) -> Callable[..., Any]:
        call = self.case.program.function
        if self.npu:
            for scope in settings["scopes"]:
                call = self.npu.scoped(call, scope["name"], self.case.api)
        return call

    def _compiled(self, settings: Message) -> Callable[..., Any]:
        compiling.start_afresh()
        call, arguments = self._scoped(settings), dict(settings["compile"])
        if self.npu:
            if arguments["backend"] == "torchair":
                arguments["backend"] = self.npu.graph_engine(settings["options"])
            elif arguments["backend"] == "npugraph_ex":
                arguments["options"] = settings["options"]
        compiled: Callable[..., Any] = torch.compile(call, **arguments)
        return compiled
