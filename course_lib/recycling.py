"""Let a tape's later results take over the memory of earlier ones, which is still in the cache."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import Any

from torch import Tensor, UntypedStorage

from course_lib.kernels import Call, address, tensors

_MAY_OVERWRITE = ("relu", "threshold_backward")  # their first argument, element by element


def recycled(calls: Sequence[Call], scratch: Container[int]) -> Iterator[Call]:
    """Yield the same calls on less memory. Only storages with addresses in `scratch` may move."""
    first: dict[int, int] = {}
    last: dict[int, int] = {}
    for k, call in enumerate(calls):
        for key in map(address, tensors([call.given, call.result])):
            first.setdefault(key, k)
            last[key] = k
    homes: dict[int, UntypedStorage] = {}
    spare: dict[int, list[UntypedStorage]] = defaultdict(list)  # by size, the warmest last

    for k, call in enumerate(calls):
        read = list(map(address, tensors(call.given)))
        done = [key for key in dict.fromkeys(read) if key in homes and last[key] == k]
        if _may_overwrite(call) and read[0] in done and read.count(read[0]) == 1:
            done.remove(read[0])
            spare[homes[read[0]].nbytes()].append(homes[read[0]])
        for x in tensors(call.result):
            key, own = address(x), x.untyped_storage()
            # What an optimiser reads last is a gradient, which stays where `.grad` shows it.
            movable = key in scratch and not calls[last[key]].op._schema.is_mutable
            if movable and first[key] == k and key not in read and key not in homes:
                homes[key] = spare[own.nbytes()].pop() if spare[own.nbytes()] else own
        kwargs = {name: _moved(value, homes) for name, value in call.kwargs.items()}
        yield Call(call.op, _moved(call.args, homes), kwargs, _moved(call.result, homes))
        for key in done:
            spare[homes[key].nbytes()].append(homes[key])


def _may_overwrite(call: Call) -> bool:
    if call.name not in _MAY_OVERWRITE:
        return False
    old, new = ((x.shape, x.stride(), x.storage_offset()) for x in (call.args[0], call.result))
    return old == new


def _moved(value: Any, homes: dict[int, UntypedStorage]) -> Any:
    if isinstance(value, list):
        return [_moved(x, homes) for x in value]
    if isinstance(value, Tensor) and address(value) in homes:
        place = homes[address(value)], value.storage_offset(), value.shape, value.stride()
        return value.new_empty(0).set_(*place)
    return value
