"""Check saved answers in another process, where a hang or a crash costs the kernel nothing.

This is a guard against accidents. It is not a sandbox.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from queue import Empty, Queue
from threading import Thread
from typing import IO, Any

from course_lib.checks.guard import students_line, summary
from course_lib.checks.judge import diagnose
from course_lib.checks.verdict import NOT_STARTED, TOO_SLOW, Verdict
from course_lib.coursework.extract import Answer

_START_SECONDS = 180.0  # the first import of torch on a cold laptop
_READY = "ready"


def vet(answers: Sequence[Answer], timeout: float = 30.0) -> dict[str, Verdict]:
    """Judge answers in order, allowing each `timeout` seconds. Later ones use those that pass."""
    verdicts = {a.name: Verdict(False, NOT_STARTED, "Not started.") for a in answers if a.untouched}
    while any(answer.name not in verdicts for answer in answers):
        _vet_until_trouble(answers, verdicts, timeout)
    return verdicts


def load_and_judge(
    answer: Answer, good: dict[str, Any], judge: Callable[[str, Any], Verdict] = diagnose
) -> Verdict:
    """Judge `answer` in this process, beside the `good` ones. If it passes, it joins them."""
    try:
        loaded = answer.load(good)
    except BaseException as error:
        return Verdict(False, None, f"Its cell raised {summary(error)}{students_line(error)}")
    verdict = judge(answer.name, loaded)
    if verdict.passed:
        good[answer.name] = loaded
    return verdict


def _vet_until_trouble(
    answers: Sequence[Answer], verdicts: dict[str, Verdict], timeout: float
) -> None:
    waiting = [answer for answer in answers if answer.name not in verdicts]
    passed = [a for a in answers if a.name in verdicts and verdicts[a.name].passed]
    job = json.dumps([[asdict(answer) for answer in group] for group in (passed, waiting)])
    # -P keeps the student's folder, with its own random.py perhaps, off the import path.
    command = [sys.executable, "-P", "-m", __name__]
    home = os.fspath(sys.modules["course_lib"].__path__[0]).removesuffix("course_lib")
    paths = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), home]))
    lines: Queue[bytes] = Queue()
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": paths, "MPLBACKEND": "agg"},
    ) as worker:
        assert worker.stdin and worker.stdout
        reader = Thread(target=_forward, args=(worker.stdout, lines), daemon=True)
        reader.start()
        try:
            with suppress(OSError), worker.stdin:
                worker.stdin.write(job.encode("ascii"))
            if not _next_line(lines, _START_SECONDS):
                failure = Verdict(False, None, "The checking process did not start. Try again.")
                verdicts.update(dict.fromkeys((answer.name for answer in waiting), failure))
                return
            for answer in waiting:
                line = _next_line(lines, timeout)
                if line is None:
                    message = f"It was still running after {timeout:g} seconds."
                    verdicts[answer.name] = Verdict(False, TOO_SLOW, message)
                    return
                if not line:
                    verdicts[answer.name] = Verdict(False, None, "It crashed Python.")
                    return
                verdicts[answer.name] = Verdict(*json.loads(line))
        finally:
            worker.kill()
            reader.join(timeout=5)


def _forward(stream: IO[bytes], lines: Queue[bytes]) -> None:
    for line in stream:
        lines.put(line)
    lines.put(b"")


def _next_line(lines: Queue[bytes], timeout: float) -> bytes | None:
    """Return the worker's next line: empty if it has died, None if it is silent for too long."""
    try:
        return lines.get(timeout=timeout)
    except Empty:
        return None


def _work() -> None:
    passed, waiting = ([Answer(**fields) for fields in group] for group in json.load(sys.stdin))
    # Verdicts get the pipe to themselves, whatever the answers print.
    pipe = os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    sys.stdout = os.fdopen(1, "w", encoding="utf-8", errors="replace")
    good: dict[str, Any] = {}
    for answer in passed:
        good[answer.name] = answer.load(good)
    print(_READY, file=pipe, flush=True)
    for answer in waiting:
        verdict = load_and_judge(answer, good)
        print(json.dumps([verdict.passed, verdict.mistake, verdict.message]), file=pipe, flush=True)


if __name__ == "__main__":
    _work()
