"""Run an answer safely: fixed seeds, a time limit, and no help from its own reference."""

import dis
import inspect
import linecache
import os
import random
import sys
import sysconfig
import time
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

import numpy as np
import torch

from course_lib.checks.spec import Wrong
from course_lib.checks.verdict import TOO_SLOW, USES_REFERENCE
from course_lib.device import one_thread

TIME_LIMIT = 5.0  # CPU seconds for one case or rule; a right answer needs a fraction of one
_PATIENCE = 6  # times as long by the clock, for a busy machine or an answer that sleeps

_NUMERICS = tuple(f"{Path(module.__file__ or '').parent}{os.sep}" for module in (np, torch))
_LIBRARIES = (
    "<frozen",
    *{sysconfig.get_path(name) + os.sep for name in ("stdlib", "platstdlib", "purelib", "platlib")},
    *_NUMERICS,
    f"{Path(__file__).parents[1]}{os.sep}",
)


@contextmanager
def isolated() -> Iterator[None]:
    """Seed the global generators and silence warnings for a while; then put everything back."""
    python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        with (
            torch.random.fork_rng(devices=[]),
            torch.enable_grad(),
            one_thread(),
            warnings.catch_warnings(),
            np.errstate(all="ignore"),
        ):
            warnings.simplefilter("ignore")
            random.seed(0)
            np.random.seed(0)  # noqa: NPY002
            torch.default_generator.manual_seed(0)
            yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002


@contextmanager
def watched(forbidden: Any = None, seconds: float | None = None) -> Iterator[None]:
    """Raise `Wrong` if the student's code overruns, or if any code of `forbidden` is called."""
    limit = seconds or TIME_LIMIT
    # By id: code objects compare by value, and the same source typed into a cell must pass.
    banned = {id(code) for code in _code_of(forbidden)}
    started, cpu_started = time.monotonic(), time.process_time()
    deadline, modules = started + limit, len(sys.modules)
    last_line: dict[FrameType, int] = {}
    raised: list[Wrong] = []

    def must_stop(frame: FrameType) -> bool:
        nonlocal started, cpu_started, modules
        if len(sys.modules) > modules:  # a slow import is not the answer's fault: start again
            started, cpu_started, modules = time.monotonic(), time.process_time(), len(sys.modules)
        spent = max(time.process_time() - cpu_started, (time.monotonic() - started) / _PATIENCE)
        stack = (caller.f_code.co_filename for caller, _ in traceback.walk_stack(frame))
        if spent < limit or (spent < 10 * limit and any("<frozen importlib" in f for f in stack)):
            return False
        # Python drops a tracer that raises, so there is one chance. Wait for the head of a loop,
        # which a bare `except:` in its body does not cover.
        at_head = frame.f_lineno <= last_line.get(frame, 0)
        last_line[frame] = frame.f_lineno
        return at_head or spent > 1.2 * limit

    def on_line(frame: FrameType, event: str, arg: Any) -> Any:
        if event == "line" and time.monotonic() > deadline and must_stop(frame):
            where = _quote(frame.f_code.co_filename, frame.f_lineno, frame.f_code.co_name)
            seen = (
                f"Your code was still running after {limit:g} seconds.{where}\n\n"
                "Is there a loop whose condition never changes?"
            )
            raised.append(Wrong(TOO_SLOW, seen))
            raise raised[0]
        return on_line

    def on_call(frame: FrameType, event: str, arg: Any) -> Any:
        if id(frame.f_code) in banned:
            seen = (
                f"Your answer calls the course's own {forbidden.__name__}, so the check would "
                "only be testing our code. Write the steps yourself. Using the answers to "
                "earlier exercises is fine."
            )
            raised.append(Wrong(USES_REFERENCE, seen))
            raise raised[0]
        return None if frame.f_code.co_filename.startswith(_LIBRARIES) else on_line

    previous = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(previous)
        if raised:  # even if a bare `except:` in the answer swallowed it
            raise raised[0]


def is_stub(error: BaseException) -> bool:
    """Say whether `error` is a stub's `raise NotImplementedError`. Torch raises that type too."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if not (last and isinstance(error, NotImplementedError)):
        return False
    code = last.tb_frame.f_code
    by_statement = dis.opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
    return by_statement and not code.co_filename.startswith(_NUMERICS)


def summary(error: BaseException) -> str:
    """Return an exception's type and the start of its text."""
    text = type(error).__name__
    with suppress(Exception):
        text += f": {str(error)[:500]}" if str(error) else ""
    return text


def explain(error: BaseException, about: str | None = None) -> str:
    """Say what was tried, what it raised, and where to look."""
    where = students_line(error)
    tried = f"Tried with {about}.\n\n" if about else ""
    lead = "Your code raised" if where else "Calling your answer, or using its result, raised"
    cure = where or "\n\nCompare its arguments and what it returns with the docstring."
    return f"{tried}{lead} {summary(error)}{cure}"


def students_line(error: BaseException) -> str:
    """Quote the deepest line of the student's own that `error` passed through, if there is one."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [f for f in frames if not (f.filename.startswith(_LIBRARIES) or ".pyx" in f.filename)]
    return _quote(own[-1].filename, own[-1].lineno or 0, own[-1].name) if own else ""


def _quote(filename: str, number: int, function: str) -> str:
    line = linecache.getline(filename, number).strip()
    return f"\n\nLook at line {number}, in {function}" + (f":\n    {line}" if line else ".")


def _code_of(reference: Any) -> list[CodeType]:
    members = vars(reference).values() if inspect.isclass(reference) else [reference]
    functions = [member.fget if isinstance(member, property) else member for member in members]
    return [function.__code__ for function in functions if inspect.isfunction(function)]
