"""The cheapest way to repeat one of torch's CPU operations on the same memory.

Starting an operation takes torch several times as long as numpy. So numpy does those that IEEE 754
rounds in just one way, and torch keeps every sum, matrix product and function such as tanh.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

Kernel = Callable[[], object]
_PLACEMENT = ("dtype", "layout", "device", "pin_memory")
# Called as `torch.name`, these read their arguments faster than as operators.
_OWN_FUNCTIONS = ("addmm", "baddbmm", "bmm", "mm", "tanh", "_foreach_lerp_", "_fused_adamw_")
# Some others, such as mse_loss, resize their `out` tensor to work in it.
_WRITE_PLAINLY = (*_OWN_FUNCTIONS, "cat", "mean", "stack", "sum")
_ARITHMETIC = {
    "add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide, "neg": np.negative
}  # fmt: skip


class Call(NamedTuple):
    """One of torch's operations, as it ran."""

    op: Any
    args: list[Any]
    kwargs: dict[str, Any]
    result: Any

    @property
    def name(self) -> str:
        return str(self.op.overloadpacket.__name__)

    @property
    def given(self) -> list[Any]:
        return [*self.args, *self.kwargs.values()]


def kernel(call: Call) -> Kernel:
    """Return a function that makes `call` again, and leaves what it makes in the same result."""
    name, (op, args, kwargs, result) = call.name, call
    plain = all(x.dtype == torch.float32 and x.is_cpu for x in tensors([args, result]))
    if plain and isinstance(result, Tensor) and (quick := _in_numpy(name, args, kwargs, result)):
        return quick
    if name == "relu":
        return partial(torch.clamp_min, *args, 0, out=result)
    if name == "bmm" and args[0].shape[-1] == 1:  # an outer product has no sum
        return partial(torch.mul, *args, out=result)
    if op._schema.is_mutable:
        return partial(getattr(torch, name) if name in _OWN_FUNCTIONS else op, *args, **kwargs)
    writes = name in _WRITE_PLAINLY or torch.Tag.pointwise in op.tags
    if not (writes and isinstance(result, Tensor) and (into := _writing_form(op))):
        return partial(_copy, partial(op, *args, **kwargs), list(tensors(result)))
    taken = {argument.name for argument in into[0]._schema.arguments}
    options = {key: x for key, x in kwargs.items() if key in taken}
    form = getattr(torch, name) if name in _OWN_FUNCTIONS else into[0]
    return partial(form, *args, **options, **{into[1]: result})


def tensors(value: Any) -> Iterator[Tensor]:
    """Yield the tensors in nested lists and tuples."""
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from tensors(item)


def address(tensor: Tensor) -> int:
    """Return a number that is the same for all views of one storage."""
    return tensor.untyped_storage().data_ptr()


def _in_numpy(name: str, args: list[Any], kwargs: dict[str, Any], result: Tensor) -> Kernel | None:
    out, given = result.numpy(), [x.numpy() if isinstance(x, Tensor) else x for x in args]
    if name == "ones_like":
        return partial(out.fill, 1)
    if name == "clone":
        return partial(np.copyto, out, given[0])
    if kwargs:
        return None
    if name.removesuffix("_") in _ARITHMETIC and len(args) <= 2:
        return partial(_ARITHMETIC[name.removesuffix("_")], *given, out)
    if name == "rsub" and len(args) == 2:
        return partial(np.subtract, *reversed(given), out)
    if name == "pow" and isinstance(args[1], int | float) and args[1] in (1, 2):
        return partial(np.square if args[1] == 2 else np.positive, given[0], out)
    if name == "copy_":
        return partial(np.copyto, out, given[1])
    if name == "cat" and all(x.ndim == out.ndim for x in args[0]):
        return partial(np.concatenate, [x.numpy() for x in args[0]], *args[1:], out=out)
    if name == "stack" and len(args) == 1:
        return partial(np.concatenate, [x.numpy()[None] for x in args[0]], out=out)
    return None


@cache
def _writing_form(op: Any) -> tuple[Any, str] | None:
    """Return the form of `op` that writes into a given tensor, and that argument's name."""

    def inputs(form: Any) -> list[tuple[str, str]]:
        arguments = form._schema.arguments
        return [(a.name, str(a.type)) for a in arguments if not (a.is_out or a.name in _PLACEMENT)]

    packet = op.overloadpacket
    for form in (getattr(packet, name) for name in packet.overloads()):
        outs = [a.name for a in form._schema.arguments if a.is_out]
        if len(outs) == 1 and inputs(form) == inputs(op):
            return form, outs[0]
    return None


def _copy(compute: Kernel, homes: list[Tensor]) -> None:
    for home, value in zip(homes, tensors(compute()), strict=True):
        home.copy_(value)
