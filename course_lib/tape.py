"""Note the operations that a computation runs, so as to run them again without its Python.

A replay does the same arithmetic on the same memory, so it gives the same numbers. It is faster
because it builds no autograd graph, makes no views and allocates next to nothing.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode

from course_lib.kernels import Kernel, kernel, tensors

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
        self._calls: list[tuple[Any, list[Any], dict[str, Any], Any]] = []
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
        needed, kernels = {_address(output)}, []
        for op, args, kwargs, result in reversed(self._calls):
            if isinstance(result, Tensor) and torch.Tag.nondeterministic_seeded not in op.tags:
                unused = _address(result) in self._made and _address(result) not in needed
                if unused or "empty" in op.name():
                    continue
            needed.update(map(_address, tensors([args, list(kwargs.values())])))
            kernels.append(kernel(op, args, kwargs, result))
        kernels.reverse()

        def play() -> None:
            with torch.inference_mode(), np.errstate(all="ignore"):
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
            self._note(op, _aliases(args), named, _aliases(result))
        return result

    def _note(self, op: Any, args: list[Any], kwargs: dict[str, Any], result: Any) -> None:
        given = [*args, *kwargs.values()]
        old = {_address(x) for x in tensors(given)}
        new = [address for x in tensors(result) if (address := _address(x)) not in old]
        if new or op._schema.is_mutable:
            # Holding every tensor also means that no address is used twice.
            self._calls.append((op, args, kwargs, result))
            self._story.append((op, self._origins(given)))
            for address in new:
                self._made.setdefault(address, len(self._made))

    def _origins(self, value: Any) -> Any:
        if isinstance(value, Tensor):
            address = _address(value)
            source = ("made", self._made[address]) if address in self._made else address
            return source, value.storage_offset(), value.shape, value.stride(), value.dtype
        return [self._origins(x) for x in value] if isinstance(value, list) else value


def _aliases(value: Any) -> Any:
    """Holding a gradient itself would make autograd copy it, so hold only its memory."""
    if isinstance(value, list | tuple):
        return [_aliases(x) for x in value]
    return value.detach() if isinstance(value, Tensor) else value


def _address(tensor: Tensor) -> int:
    return tensor.untyped_storage().data_ptr()
