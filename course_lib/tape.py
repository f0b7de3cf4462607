"""Note the operations that a computation runs, so as to run them again without its Python.

A replay does the same arithmetic, so it gives the same numbers. It is faster because it builds
no autograd graph, makes no views and allocates next to nothing.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode

from course_lib.kernels import Call, Kernel, address, kernel, tensors
from course_lib.recycling import recycled

# After these, what the code does next may depend on the data, or a tensor has another shape.
_UNREPEATABLE = {
    torch.Tag.data_dependent_output,
    torch.Tag.dynamic_output_shape,
    torch.Tag.inplace_view,
}


class Tape(TorchDispatchMode):
    """Records the operations inside its `with` block, backward passes included."""

    def __init__(self) -> None:
        super().__init__()
        self._calls: list[Call] = []
        self._story: list[Any] = []  # each operation, and where its arguments came from
        self._made: dict[int, int] = {}  # the storages that the block made, in order
        self._repeatable = True

    def repeats(self, earlier: "Tape") -> bool:
        """Say whether both tapes did the same to the same outside tensors, whatever those held.

        Code that hands a new tensor on to its next call fails this, and so does code that brings
        in numbers of its own.
        """
        return self._repeatable and self._story == earlier._story

    def player(self, output: Tensor) -> Kernel:
        """Return a function that does it again, on what the outside tensors hold by then.

        It leaves out work that reaches neither those nor `output`, such as unused gradients.
        """
        needed, calls = {address(output)}, []
        for call in reversed(self._calls):
            drawn = torch.Tag.nondeterministic_seeded in call.op.tags
            if isinstance(call.result, Tensor) and not drawn:
                unused = address(call.result) in self._made and address(call.result) not in needed
                if unused or "empty" in call.name:
                    continue
            if call.name != "ones_like":  # a backward pass starts from its loss's shape alone
                needed.update(map(address, tensors(call.given)))
            calls.append(call)
        kernels = list(map(kernel, recycled(calls[::-1], self._made.keys() - {address(output)})))

        @np.errstate(all="ignore")
        def play() -> None:
            with torch.inference_mode():
                for step in kernels:
                    step()

        return play

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # or the first recording would take seconds to import torch's compiler

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        result = op(*args, **kwargs)
        if not op.is_view:
            self._repeatable &= _UNREPEATABLE.isdisjoint(op.tags)
            named = {name: _aliases(value) for name, value in kwargs.items()}
            self._note(Call(op, _aliases(args), named, _aliases(result)))
        return result

    def _note(self, call: Call) -> None:
        old = set(map(address, tensors(call.given)))
        new = [key for key in map(address, tensors(call.result)) if key not in old]
        if new and call.op._schema.is_mutable:
            self._repeatable = False  # a kernel either changes its arguments or makes a result
        if new or call.op._schema.is_mutable:
            # Holding every tensor also means that no address is used twice.
            self._calls.append(call)
            self._story.append((call.op, self._origins(call.given)))
            for key in new:
                self._made.setdefault(key, len(self._made))

    def _origins(self, value: Any) -> Any:
        if isinstance(value, Tensor):
            key = address(value)
            source = ("made", self._made[key]) if key in self._made else key
            return source, value.storage_offset(), value.shape, value.stride(), value.dtype
        return [self._origins(x) for x in value] if isinstance(value, list) else value


def _aliases(value: Any) -> Any:
    """Holding a gradient itself would make autograd copy it, so hold only its memory."""
    if isinstance(value, list | tuple):
        return [_aliases(x) for x in value]
    return value.detach() if isinstance(value, Tensor) else value
