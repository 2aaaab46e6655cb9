"""Times calls, and lists the operators that they ran."""

import contextlib
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import torch

# The newer profiler costs twenty times as much to start, which is more than a small case takes.
from torch.autograd import profiler_legacy

from .wire import Message


class Stopwatch:
    def __init__(self, device: str, profile: bool) -> None:
        self.accelerator: Any = None if device == "cpu" else torch.get_device_module(device)
        self.profile = profile
        self.host_us: list[float] = []
        self.device_us: list[float] = []
        self.kernels: dict[str, list[float]] = defaultdict(list)
        if reset := getattr(self.accelerator, "reset_peak_memory_stats", None):
            reset()

    def time(self, call: Callable[[], list[torch.Tensor]]) -> list[torch.Tensor]:
        profiler: Any = profiler_legacy.profile if self.profile else contextlib.nullcontext
        self._wait()
        with profiler() as trace:
            first, started = self._mark(), time.perf_counter()
            outputs = call()
            last = self._mark()
            self._wait()
            self.host_us.append((time.perf_counter() - started) * 1e6)
        if self.profile:
            outermost = [event for event in trace.function_events if _is_outermost_kernel(event)]
            for event in outermost:
                self.kernels[event.name].append(event.cpu_time_total)
            if first is not None:
                self.device_us.append(first.elapsed_time(last) * 1e3)
            elif self.accelerator is None:
                self.device_us.append(sum(event.cpu_time_total for event in outermost))
        return outputs

    def figures(self) -> Message:
        peak = getattr(self.accelerator, "max_memory_allocated", None)
        return {
            "cpu_us": statistics.fmean(self.host_us),
            "device_us": statistics.fmean(self.device_us) if self.device_us else None,
            "memory_mb": peak() / 2**20 if peak else None,
            "kernels": [_summary(name, times) for name, times in self.kernels.items()],
        }

    def _wait(self) -> None:
        if self.accelerator is not None:
            self.accelerator.synchronize()

    def _mark(self) -> Any:
        """A point in the device's stream."""
        if not self.profile or not hasattr(self.accelerator, "Event"):
            return None
        event = self.accelerator.Event(enable_timing=True)
        event.record()
        return event


def _is_outermost_kernel(event: Any) -> bool:
    return event.cpu_parent is None and not event.name.startswith("TorchDynamo")


def _summary(name: str, times: list[float]) -> Message:
    figures = {"total": sum(times), "avg": statistics.fmean(times), "max": max(times)}
    rounded = {key: round(value, 3) for key, value in {**figures, "min": min(times)}.items()}
    return {"name": name, **rounded, "calls": len(times)}
