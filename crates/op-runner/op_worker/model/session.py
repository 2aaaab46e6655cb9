"""One method for each request about a model."""

import dataclasses
import functools
import os
import re
import subprocess
import sys
import traceback
from typing import Any

import torch

from .. import compiling
from ..outputs import is_inexact
from ..runtimes import Built
from ..runtimes.witnesses import Witnesses
from ..tensors import pack
from ..wire import Message, Refusal, describe
from . import script
from .expectation import Expectation, result_name
from .leaves import tensors_of
from .legs import compiled_by, show_every_operator
from .loading import other_inputs, users_model
from .on_runtime import ExportedTo
from .pieces import cut_out
from .subject import (
    CallResults,
    ModelCalls,
    ModelSubject,
    Preparation,
    ResultKey,
    as_it_is,
    holds_the_same,
)
from .tracing import Trace

# Backends whose outputs have fixed places.
_CAPTURING = ("cudagraphs", "npugraph_ex")
_REASONS = {"returned": "OUTPUT_MISMATCH", "written": "INPUT_MISMATCH"}


class Session:
    # The model, and its operators.
    whole: Expectation
    traced: Trace
    # The last run: its pieces unless it was of the model, its calls, and their results.
    pieces: list[list[int]] | None
    prepare: Preparation
    calls: ModelCalls
    witnesses: Witnesses
    all_found: CallResults
    # What that run must give, unless it was of several pieces.
    alone: Expectation | None
    # The same for the piece that is being judged.
    expected: Expectation
    found: CallResults

    def __init__(self, service: Any) -> None:
        self.service = service

    def load(self, file: str, function: str, seed: int) -> Message:
        """Calls the model on the CPU. It gets second inputs too, if it takes any that are made."""
        show_every_operator()
        self.origin = os.path.abspath(file), function, seed
        try:
            module, inputs = users_model(*self.origin)
            self.whole = Expectation(ModelSubject(module, [inputs]))
        except (Exception, SystemExit) as error:
            raise Refusal("MODEL_FAILURE", _with_place(error, file)) from error
        self.boldness = 0
        for boldness in (2, 1, 0):
            try:
                both = Expectation(ModelSubject(module, [inputs, other_inputs(inputs, boldness)]))
            except Exception:
                continue
            if _count_not_finite(both) <= 2 * _count_not_finite(self.whole) or not boldness:
                self.whole, self.boldness = both, boldness
                break
        outputs = {key[2]: it for key, it in self.whole.plain.items() if key[:2] == (0, "returned")}
        floats = {name: it for name, it in outputs.items() if is_inexact(it) and it.numel()}
        own = [*module.named_parameters(), *module.named_buffers()]
        weights = [(name, it) for name, it in own if it.is_floating_point() and it.numel() > 1]
        summary = {
            "uniform": [name for name, it in weights if (it == it.flatten()[0]).all()],
            "draws": len(self.whole.subject.draws),
            "has_values": any(it.numel() for it in outputs.values()),
            "has_floats": bool(floats),
            "never_finite": [name for name, it in floats.items() if not it.isfinite().any()],
            "with_nan": [name for name, it in floats.items() if it.isnan().any()],
        }
        return {"outputs": summary}

    def trace(self) -> Message:
        traced = self.traced = Trace(self.whole.subject)
        return {
            "operators": traced.described(),
            "graphs": traced.graph_count,
            "eager": traced.eager,
        }

    def run(self, way: Message, pieces: list[list[int]] | None, draws: int) -> Message:
        """Compiles and calls the model, or else `pieces` of it side by side."""
        self.pieces, self.is_exported = pieces, way["runtime"] is not None
        try:
            subject = self._subject(pieces, draws)
            self.alone = None
            if pieces is None and not self.is_exported:
                self.alone = self.whole
            elif pieces is None or len(pieces) == 1:
                self.alone = Expectation(subject)
        except Exception as error:
            raise Refusal("GOLDEN_FAILURE", describe(error)) from error
        self.prepare = compiled_by(way["backend"]) if way["backend"] else as_it_is
        if self.is_exported:
            self.prepare = ExportedTo(self.service.runtime)
        try:
            self._call(subject, self.prepare)
        except Refusal:
            raise
        except Exception as error:
            reason = "EXEC_FAILURE" if self.prepare is as_it_is else "GRAPH_EXEC_FAILURE"
            raise Refusal(reason, describe(error)) from error
        self.is_capturing = way["backend"] in _CAPTURING
        if way["backend"] and not compiling.has_graph():
            raise Refusal("NO_GRAPH", "torch.compile built no graph, and ran the model eagerly")
        return {}

    def results(self, piece: int, trusts_reference: bool) -> Message:
        """What is left to judge of a piece: the results, the goldens and the CPU's own results."""
        self._choose(piece)
        expected, found = self.expected, self.found
        if breach := expected.breach(found):
            key, cause = breach
            reason = _REASONS.get(key[1], "ALIAS_MISMATCH")
            failure = vars(Refusal(reason, f"{result_name(key)}: {cause}"))
            return {
                "breach": failure,
                "draws": len(self.calls.draws) if key[1] == "overwritten" else key[0] + 1,
            }
        self.open = [
            key
            for key, own in expected.plain.items()
            if not trusts_reference or not holds_the_same(own, found[key])
        ]
        tensors = [it[key] for key in self.open for it in (found, expected.golden, expected.plain)]
        results = [{"name": result_name(key), "draw": key[0], "role": key[1]} for key in self.open]
        return {
            "breach": None,
            "results": results,
            "is_random": expected.is_random,
            **pack(tensors),
        }

    def margins(self, is_itself: bool) -> Message:
        margins = self.expected.margins(self.found, is_itself)
        by_key = dict(zip(self.expected.plain, margins, strict=True))
        return pack([by_key[key] for key in self.open])

    def distribution(self) -> Message:
        has_own, flaw = self.expected.other_numbers(self.calls)
        return {"has_own_numbers": has_own, "failure": flaw}

    def witness(self, index: int) -> Message:
        """Runs the graph that was last exported on another implementation of ONNX."""
        if not isinstance(self.prepare, ExportedTo) or self.prepare.built is None:
            return {"name": None}

        def results(built: Built) -> list[torch.Tensor]:
            return self._call(self.calls.subject, ExportedTo(built.runtime, built))

        if index == 0:
            self.witnesses = Witnesses(self.prepare.built, results)
        return self.witnesses.hear(index)

    def script(self, way: Message, piece: list[int] | None, draws: int, redraws: bool) -> Message:
        self.is_exported = way["runtime"] is not None
        if piece is None:
            return script.of_model(self._subject(None, draws), self.origin, self.boldness)
        subject = cut_out(self.traced, [piece], draws, self.is_exported, tags_names=False)
        return script.of_piece(subject, redraws)

    def try_script(self, path: str) -> Message:
        """Runs a reproducer as its user would."""
        ended = subprocess.run([sys.executable, path], capture_output=True, errors="replace")
        has_failed = ended.returncode != 0 and "Now for what is under test" in ended.stdout
        return {"has_failed": has_failed, "is_wrong": "\nAssertionError: " in ended.stderr}

    def _call(self, subject: ModelSubject, prepare: Preparation) -> list[torch.Tensor]:
        self.calls = subject.started(prepare, "cpu" if self.is_exported else self.service.device)
        self.all_found = self.calls.results(self.alone.plain if self.alone else ())
        return list(self.all_found.values())

    def _subject(self, pieces: list[list[int]] | None, draws: int) -> ModelSubject:
        if pieces is not None:
            return cut_out(self.traced, pieces, draws, self.is_exported)
        return dataclasses.replace(self.whole.subject, is_exported=self.is_exported)

    def _choose(self, piece: int) -> None:
        found = self.all_found
        if self.alone or self.pieces is None:
            self.expected = self.alone or self.whole
        else:
            subject = self._subject([self.pieces[piece]], len(self.calls.draws))
            self.expected = Expectation(subject)
            names = {*subject.input_names, *subject.output_names, *tensors_of(subject.module)}
            found = {key: it for key, it in found.items() if re.split(r"\W", key[2])[0] in names}
            # What was not seen to change is as it was.
            for key in self.expected.plain.keys() - found.keys():
                found |= self._unchanged(key)
        self.found = {
            key: it
            for key, it in found.items()
            if key[1] != "overwritten" or not self.is_capturing or key in self.expected.plain
        }

    def _unchanged(self, key: ResultKey) -> CallResults:
        draw, role, name = key
        now = self.calls.state(self.calls.draws[draw]).get(name)
        now = self.all_found.get((draw, "returned", name)) if role == "overwritten" else now
        return {} if now is None else {key: now.detach().cpu()}


def _count_not_finite(expected: Expectation) -> int:
    return sum(int((~it.isfinite()).sum()) for it in expected.plain.values())


def _with_place(error: BaseException, file: str) -> str:
    """The error, after the last line of `file` that led to it."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [it.lineno for it in frames if os.path.abspath(it.filename) == os.path.abspath(file)]
    return f"{file}{f':{lines[-1]}' if lines else ''}: {describe(error)}"


@functools.cache
def _session(service: Any) -> Session:
    return Session(service)


def answer(service: Any, request: Message) -> Any:
    return getattr(_session(service), request.pop("step"))(**request)
