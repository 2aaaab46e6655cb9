"""Writes the steps of a chain as lines of Python, once each name has proved to be an operator."""

from .binding import keyword, source
from .modules import Modules
from .operators import chained_signatures, module_class, takes_dtype
from .wire import Message, decode


class Chain:
    def __init__(self, steps: list[Message], module_prefix: str) -> None:
        """`steps` have the fields of `op_cases::Step`."""
        self.steps, self.module_prefix = steps, module_prefix

    def setup(self) -> list[str]:
        """The lines that make its modules."""
        lines = []
        for index, step in enumerate(self.steps):
            if step["form"] == "module":
                module_class(step["api"])
                lines.append(f"{self._name(index)} = {step['api']}({', '.join(self._words(step))})")
            elif step["form"] == "setup":
                lines.append(_method(step, self._words(step, has_dtypes=True)))
        return lines

    def body(self, modules: Modules) -> list[str]:
        steps = enumerate(self.steps)
        return [line for index, step in steps for line in self._lines(f"t{index}", step, modules)]

    def _lines(self, name: str, step: Message, modules: Modules) -> list[str]:
        api, form = step["api"], step["form"]
        has_dtypes = form in ("function", "method") and takes_dtype(chained_signatures(api))
        words = self._words(step, has_dtypes)
        # Without brackets, `-2 ** x0` would be the negative of a power.
        first = f"({words[0]})" if words and words[0].startswith("-") else "".join(words[:1])
        match form:
            case "module" | "setup":
                return []
            case "store":
                return [f"{first}[{words[1]}] = {words[2]}"]
            case {"augmented": sign}:
                return [f"{name} = {first}", f"{name} {sign}= {words[1]}"]
            case {"unpack": [count, star]}:
                targets = (f"{'*' * (item == star)}{name}_{item}" for item in range(count))
                return [f"[{', '.join(targets)}] = {first}"]
            case "function" | "helper":
                value = f"{api}({', '.join(words)})"
            case "method":
                value = _method(step, words)
            case "attribute":
                value = f"{first}.{_last(api)}"
            case {"prefix": sign}:
                value = f"{sign}{first}"
            case {"infix": sign}:
                value = f"{first} {sign} {words[1]}"
            case "index":
                value = f"{first}[{words[1]}]"
            case "forward":
                value = modules.call(first, words[1:])
            case "parameter":
                value = modules.parameter(first, _last(api))
            case _:
                value = first
        return [f"{name} = {value}"]

    def _words(self, step: Message, has_dtypes: bool = False) -> list[str]:
        """With `has_dtypes`, a text that names a dtype stands for it, even without a keyword."""
        return [
            keyword(name, self._operand(operand, name.endswith("dtype")))
            if name
            else self._operand(operand, has_dtypes)
            for name, operand in step["arguments"]
        ]

    def _name(self, index: int) -> str:
        return f"{self.module_prefix if self.steps[index]['form'] == 'module' else 't'}{index}"

    def _operand(self, operand: Message, is_dtype: bool = False) -> str:
        match operand:
            case {"slot": slot}:
                return f"x{slot}"
            case {"step": [index, item]}:
                return self._name(index) + ("" if item is None else f"_{item}")
            case {"list": items}:
                return f"[{', '.join(map(self._operand, items))}]"
            case {"tuple": items}:
                text = ", ".join(map(self._operand, items)) + "," * (len(items) == 1)
                # Only an index holds a slice, and then it can have no brackets.
                return text if any("slice" in item for item in items) else f"({text})"
            case {"slice": parts}:
                return ":".join(self._operand(it) if it != _NONE else "" for it in parts)
            case {"starred": inner}:
                return f"*{self._operand(inner)}"
            case {"named": name}:
                return str(name)
        return source(decode(operand["constant"]), is_dtype)


_NONE = {"constant": "none"}


def _last(api: str) -> str:
    return api.rpartition(".")[2]


def _method(step: Message, words: list[str]) -> str:
    return f"{words[0]}.{_last(step['api'])}({', '.join(words[1:])})"
