"""Record a computation once and replay it: as a graph on CUDA, and from a tape on the CPU."""

import os
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from course_lib.purity import Purity
from course_lib.tape import Tape

_WARM_UP = 2  # calls before recording, in which lazy state comes to be
_MOST_SHAPES = 4  # each recording keeps its own memory


class Replayed:
    """Calls `function`, through a recording for each shape of its arguments where that is safe.

    The arguments must carry no gradient. `foreign` returns whatever `function` runs that others
    wrote, which must then be pure. `COURSE_GRAPHS=0` switches recording off.
    """

    def __init__(
        self, function: Callable[..., Tensor], foreign: Callable[[], Sequence[Any]] = tuple
    ) -> None:
        self._function, self._foreign = function, foreign
        self._eager = os.environ.get("COURSE_GRAPHS") == "0"
        self._recordings: dict[Any, _Recording] = {}
        self._purity: Purity | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_recordings": {}, "_purity": None}  # they point at the old tensors

    @property
    def replaying(self) -> bool:
        """Whether a recording is in use."""
        return any(recording.replay for recording in self._recordings.values())

    def __call__(self, *tensors: Tensor) -> Tensor:
        if self._eager or not (tensors[0].is_cpu or tensors[0].is_cuda):
            return self._call(tensors)
        if self._purity is None or self._purity.changed():
            self._purity, self._recordings = Purity(*self._foreign()), {}
            self._eager = not self._purity.holds
        shapes = tuple([(tensor.shape, tensor.dtype) for tensor in tensors])
        if shapes not in self._recordings:
            if self._eager or len(self._recordings) == _MOST_SHAPES:
                return self._call(tensors)
            self._recordings[shapes] = _Recording(self._function, tensors)
        recording = self._recordings[shapes]
        result = recording(tensors)
        if not recording.replay:
            self._eager = self._purity.changed()  # it changes what it depends on
        return result

    def _call(self, tensors: Sequence[Tensor]) -> Tensor:
        # Laid out as a recording's inputs are, since a product's rounding depends on the layout.
        return self._function(*(x.clone(memory_format=torch.contiguous_format) for x in tensors))


class _Recording:
    """Warms up, tapes two calls, and replays from then on if the second repeated the first."""

    def __init__(self, function: Callable[..., Tensor], like: Sequence[Tensor]) -> None:
        self._function, self._calls = function, 0
        with torch.inference_mode(False):
            self._inputs = [x.new_empty(x.shape) for x in like]  # where a replay looks for them
        self._output: Tensor
        self._first = Tape()
        self.replay: Callable[[], object] | None = None

    def __call__(self, tensors: tuple[Tensor, ...]) -> Tensor:
        torch._foreach_copy_(self._inputs, tensors)
        self._calls += 1
        if self.replay:
            self.replay()
        elif self._calls == _WARM_UP + 1:
            with self._first:
                self._compute()
        elif self._calls == _WARM_UP + 2:
            with Tape() as second:
                self._compute()
            if second.repeats(self._first):
                cuda = self._inputs[0].is_cuda
                self.replay = self._rehearse if cuda else second.player(self._output)
            self._first = Tape()
        else:
            self._compute()
        return self._output.clone()

    def _compute(self) -> None:
        self._output = self._function(*(x.detach() for x in self._inputs))

    def _rehearse(self) -> None:
        """Do this call on a side stream, as CUDA asks before a capture. Then capture the next."""
        with torch.cuda.device(self._inputs[0].device):
            side, main = torch.cuda.Stream(), torch.cuda.current_stream()
            side.wait_stream(main)
            with torch.cuda.stream(side):
                self._compute()
            main.wait_stream(side)
        self.replay = self._capture

    def _capture(self) -> None:
        """Capturing computes nothing, so a failed attempt leaves the weights as they were."""
        graph = torch.cuda.CUDAGraph()
        try:
            with torch.cuda.device(self._inputs[0].device), torch.cuda.graph(graph):
                self._compute()
        except RuntimeError as error:
            warnings.warn(f"Training goes on without a CUDA graph: {error}", stacklevel=2)
            self.replay = None
        else:
            self.replay = graph.replay
        (self.replay or self._compute)()
