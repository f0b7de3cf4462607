"""Tell whether code does nothing but tensor arithmetic, so that a recording can stand in for it.

Code that prints, counts its calls or draws from numpy must really be called every time. The test
errs on that side: it passes only functions that have nowhere to keep a memory, and no way to speak.
"""

import dis
from collections.abc import Callable, Iterator, Mapping
from dataclasses import is_dataclass
from functools import partial
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any

import torch
from torch import Tensor, nn

_CONSTANTS = (bool, int, float, str, type(None), torch.dtype, torch.device)
_BUILTINS = {
    "abs", "all", "any", "bool", "dict", "enumerate", "float", "int", "isinstance", "iter", "len",
    "list", "map", "max", "min", "next", "range", "reversed", "slice", "sorted", "sum", "super",
    "tuple", "zip", "AssertionError", "TypeError", "ValueError",
}  # fmt: skip
# Ways out of torch that a recording does not see.
_HIDDEN = {"numpy", "tolist", "data_ptr", "manual_seed", "seed", "save", "load", "state"}
_TENSOR_FIELDS = {"data", "grad", "requires_grad"}
_MODULE_FIELDS = set(vars(nn.Module())) - {"training"}
_CHILDREN = "_modules _parameters _buffers _forward_hooks _forward_pre_hooks _backward_hooks"


class _Impure(Exception):
    pass


class Purity:
    """Looks through functions, networks and optimisers, and all that they refer to."""

    def __init__(self, *roots: Any) -> None:
        self._seen: dict[int, Any] = {}
        self._names: list[Callable[[], object]] = []
        self._numbers: list[Callable[[], object]] = []
        try:
            self._visit(roots)
            self.holds = True
        except _Impure:
            self.holds = False
        self._then = self._look()

    def changed(self) -> bool:
        """Say whether a name has been given another value since, as when a cell is run again."""
        return self._look() != self._then

    def _look(self) -> list[object]:
        return [id(get()) for get in self._names] + [get() for get in self._numbers]

    def _follow(self, get: Callable[[], object]) -> None:
        self._names.append(get)
        self._visit(get())

    def _follow_all(self, mapping: Mapping[Any, Any]) -> None:
        self._numbers.append(mapping.__len__)
        for key in mapping:
            self._follow(partial(mapping.get, key))

    def _visit(self, value: Any) -> None:
        if id(value) in self._seen:
            return
        self._seen[id(value)] = value
        if isinstance(value, tuple):
            for item in value:
                self._visit(item)
        elif isinstance(value, Tensor):
            self._numbers += [value.data_ptr, partial(getattr, value, "requires_grad")]
        elif isinstance(value, FunctionType):
            self._visit_function(value)
        elif isinstance(value, partial):
            self._visit((value.func, *value.args, *value.keywords.values()))
        elif isinstance(value, nn.Module):
            self._visit_network(value)
        elif isinstance(value, torch.optim.Optimizer):
            for group in value.param_groups:
                self._visit(tuple(group["params"]))
                for key in group.keys() - {"params"}:
                    self._follow(partial(group.get, key))
        elif isinstance(value, type):
            _require(issubclass(value, tuple) or _is_maths(value.__module__))
        elif is_dataclass(value):
            self._follow_all(vars(value))
        elif isinstance(value, ModuleType):
            _require(_is_maths(value.__name__))
        elif isinstance(value, BuiltinFunctionType):
            _require(_is_maths(value.__module__))
        else:
            _require(isinstance(value, _CONSTANTS))

    def _visit_network(self, network: nn.Module) -> None:
        for name in _CHILDREN.split():
            self._follow_all(getattr(network, name))
        for name in vars(network).keys() - _MODULE_FIELDS:
            self._follow(partial(vars(network).get, name))
        for kind in type(network).__mro__[:-1]:
            if not _is_maths(kind.__module__):
                for name in vars(kind):
                    if name == "__call__" or not name.startswith("__"):
                        self._follow(partial(vars(kind).get, name))

    def _visit_function(self, function: FunctionType) -> None:
        if _is_maths(function.__globals__.get("__name__")):
            self._visit(getattr(function, "__wrapped__", None))  # as under @torch.no_grad()
            return
        code = function.__code__
        self._visit((function.__defaults__, *(function.__kwdefaults__ or {}).values()))
        self._visit(tuple(vars(function).values()))
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            if name != "__class__":
                self._follow(partial(_contents, cell))
        for step in _instructions(code):
            name = step.argval
            if step.opname == "LOAD_GLOBAL":
                _require(name in _BUILTINS or name in function.__globals__)
                self._follow(partial(function.__globals__.get, name))
            elif step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
                _require(name not in _HIDDEN and not name.startswith("__"))
            elif step.opname in ("STORE_ATTR", "DELETE_ATTR"):
                _require(name in _TENSOR_FIELDS)
            elif step.opname == "STORE_DEREF":
                _require(name not in code.co_freevars)
            else:
                _require(step.opname not in ("STORE_GLOBAL", "DELETE_GLOBAL", "IMPORT_NAME"))


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _instructions(inner)


def _contents(cell: Any) -> object:
    try:
        return cell.cell_contents
    except ValueError:  # not assigned yet
        return None


def _is_maths(module: str | None) -> bool:
    return (module or "").partition(".")[0] in ("torch", "math")


def _require(fact: bool) -> None:
    if not fact:
        raise _Impure
