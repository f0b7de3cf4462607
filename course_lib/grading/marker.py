"""What runs inside a grading kernel: load one answer, judge it, and leave a record."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

from IPython.core.getipython import get_ipython

from course_lib.checks import CheckFailed, Verdict, diagnose
from course_lib.checks.guard import explain, is_stub, isolated
from course_lib.checks.judge import judge
from course_lib.checks.verdict import NOT_STARTED
from course_lib.coursework.extract import Answer
from course_lib.coursework.vetting import load_and_judge
from course_lib.exercises import EXERCISES
from course_lib.grading.private import load_private

_MAX_FILE_BYTES = 50 * 2**20


class Marker:
    """Marks answers in order. Later ones get the earlier that passed, and else the reference."""

    def __init__(self, names: Sequence[str], private_source: str = "") -> None:
        if sys.platform != "win32":
            import resource

            resource.setrlimit(resource.RLIMIT_FSIZE, (_MAX_FILE_BYTES, _MAX_FILE_BYTES))
        self._good: dict[str, Any] = {}
        self._private = load_private(private_source)
        # This proves that each check works here, and keeps slow imports off the student's clock.
        for name in set(names) & EXERCISES.keys():
            if not (EXERCISES[name].starter or judge(name, EXERCISES[name].reference).passed):
                raise RuntimeError(f"The reference {name} fails its own check on this machine.")

    def keep(self, name: str, source: str) -> None:
        """Load an answer that passed in an earlier kernel."""
        self._good[name] = Answer(name, source).load(self._good)

    def mark(self, name: str, source: str) -> None:
        """Put the verdict into the kernel's reply, and raise unless the answer passes."""
        shell: Any = get_ipython()
        check = self._privately if name in self._private else diagnose
        with redirect_stdout(None), redirect_stderr(None):
            verdict = load_and_judge(Answer(name, source), self._good, check)
        record = {"passed": verdict.passed, "mistake": verdict.mistake, "message": verdict.message}
        if shell:
            shell.payload_manager.write_payload({"source": "course", "exercise": name, **record})
        if not verdict.passed:
            raise CheckFailed(name, verdict)

    def _privately(self, name: str, answer: Any) -> Verdict:
        try:
            with isolated():
                if self._private[name].check(answer) is False:
                    raise AssertionError
        except AssertionError as error:
            return Verdict(False, None, str(error) or "It does not pass the teacher's check.")
        except BaseException as error:
            return Verdict(False, NOT_STARTED if is_stub(error) else None, explain(error))
        return Verdict(True, None, f"{name} passes.")
