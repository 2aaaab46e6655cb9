"""One method for each request, as for PyTorch."""

import statistics
import time

import tensorflow as tf  # type: ignore[import-untyped]

from ..plugins import Plugins
from ..wire import Message, Refusal, describe
from .arrays import Input, pack, unpack
from .case import Case, Reference
from .elements import Array
from .legs import Leg, set_up
from .margins import Margins

_RANDOM = "the call is random, and TensorFlow's numbers differ from leg to leg"
_NOT_FOR_XLA = ("unsupported operations", "compile-time constant", "dynamic dimension")


class Service:
    device: str
    plugins: Plugins
    case: Case
    last: Leg
    loaded: Reference | None = None

    def load_plugins(self, paths: list[str]) -> Message:
        set_up()
        self.plugins = Plugins(paths)
        return {}

    def probe(self, device: str) -> Message:
        count = len(tf.config.list_logical_devices(device.upper()))
        return {"count": count, "soc": None, "version": tf.__version__}

    def start(self, device: str, index: int, deterministic_level: int, **_: object) -> Message:
        self.device = f"{device.upper()}:{index}"
        # An operator without a kernel for the device would pass on the CPU.
        tf.config.set_soft_device_placement(False)
        if deterministic_level:
            tf.config.experimental.enable_op_determinism()
        return {"has_hooks": self.plugins.has_any()}

    def bind(self, api: str, seed: int, row: Message) -> Message:
        case = self.case = Case(api, row, self.plugins)
        if case.program.is_random:
            tf.random.set_seed(seed)
        return {
            **case.from_hooks(),
            "source": f"{case.program.text}\n\n\nVARIABLES = {case.program.variables}",
            "reference_source": "",
            "parameters": [],
            "is_eager_reference": self.device == "CPU:0" and not case.has_other_golden,
            "is_own_golden": False,
        }

    def load(
        self, layouts: list[Message], settle: bool, upstream: int | None, blobs: list[bytes]
    ) -> Message:
        """Takes the inputs. If settling them changes any, all go back."""
        case, self.loaded = self.case, None
        case.inputs, case.upstream = list(map(Input.read, layouts, blobs)), upstream
        if not (settle and case.settle_inputs()):
            return {"shapes": None}
        storages = [one.storage for one in case.inputs]
        return {"shapes": [one.shape for one in case.inputs], **pack(storages)}

    def golden(self, to_float64: bool) -> Message:
        reference, is_random = self._reference(), self.case.program.is_random
        _, wide, cause = (None, [], "") if is_random else reference.widened(to_float64)
        return {
            "count": len(reference.results),
            "written": [],
            "writable": reference.writable,
            "is_random": is_random,
            "is_undefined": is_random or "Empty(" in self.case.program.text,
            "unpromoted": cause or None,
            **pack(reference.results + wide),
        }

    def margins(self, is_itself: bool) -> Message:
        return pack(Margins(self._reference()).of(is_itself))

    def leg(self, settings: Message, timing: Message) -> Message:
        case, compiled = self.case, settings["compile"]
        is_xla = bool(compiled) and compiled["backend"] == "xla"
        function, variables = case.program.function, case.program.variables
        self.last = Leg(function, settings["name"], is_xla, self.device, variables, case.backward)
        if compiled:
            self._trace()
        # The first call is judged, and is timed only if it compiles nothing.
        judged = self._first_call() if compiled or timing["warmup"] else None
        times, contents = [], set()
        for _ in range(timing["repeats"]):
            started = time.perf_counter()
            outputs = self.last.run(case.slots(), case.upstream)
            times.append((time.perf_counter() - started) * 1e6)
            if timing["must_agree"] and not case.program.is_random:
                contents.add(tuple(it.tobytes() for it in outputs))
        self.last.outputs = judged or self.last.outputs
        untested = vars(Refusal("NO_REFERENCE", _RANDOM)) if case.program.is_random else None
        figures = {"cpu_us": statistics.fmean(times), "kernels": []}
        reply = {"timing": figures, "agrees": len(contents) < 2, "untested": untested}
        return {**reply, **pack(self.last.outputs)}

    def again(self) -> Message:
        return pack(self.last.run(self.case.slots(), self.case.upstream))

    def effects(self) -> Message:
        cause = self.last.changed_input(self._reference().writable)
        return {"breach": cause and vars(Refusal("INPUT_MISMATCH", cause)), **pack([])}

    def compare(self, tensors: list[Message], blobs: list[bytes]) -> Message:
        goldens = unpack(tensors, blobs)
        return {"failure": self.plugins.judge(self.case.api, self.last.outputs, goldens)}

    def write_pt(self, **_: object) -> Message:
        raise Refusal("UNSUPPORTED", "a .pt file needs PyTorch; use bin or npy")

    read_pt = write_pt

    def _reference(self) -> Reference:
        self.loaded = self.loaded or Reference(self.case)
        return self.loaded

    def _trace(self) -> None:
        """An API that traces only for known sizes has no dynamic graph, which is no fault."""
        leg, slots = self.last, self.case.slots()
        try:
            leg.trace(slots)
        except Exception as error:
            if leg.mode != "dynamic":
                raise
            Leg(leg.call, "const", False, leg.device, leg.variables).trace(slots)
            cause = f"the API needs sizes that are known: {describe(error)}"
            raise Refusal("NO_GRAPH", cause) from error

    def _first_call(self) -> list[Array]:
        try:
            return self.last.run(self.case.slots(), self.case.upstream)
        except tf.errors.OpError as error:
            is_refused = any(it in error.message for it in _NOT_FOR_XLA)
            if self.last.xla and (is_refused or isinstance(error, tf.errors.UnimplementedError)):
                raise Refusal("NO_GRAPH", f"XLA does not take it: {describe(error)}") from error
            raise
