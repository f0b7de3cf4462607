"""Mark one notebook's answers: rebuild it from them alone, and run it cell by cell."""

import hashlib
import json
import tempfile
from contextlib import closing
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import nbformat

from course_lib.grading.kernel import GradingKernel, Stopped

GRADER_ERROR = "grader-error"
_START_SECONDS = 300.0
_MAX_MESSAGE = 4000
_STATUSES = {"not-started": "not-started", "too-slow": "timeout"}


@dataclass(frozen=True)
class Mark:
    """The outcome of one exercise. Only the status "passed" earns points."""

    status: str
    mistake: str = ""
    message: str = ""


@dataclass(frozen=True)
class Job:
    """All that marking needs, so that it can be sent to another machine."""

    sources: tuple[tuple[str, str], ...]  # each started exercise's name and program, in order
    private_source: str
    timeout: float
    hidden: tuple[str, ...] = ()

    @cached_property
    def key(self) -> str:
        """A name that changes with the answers, the limits and the checks."""
        facts = json.dumps([self.sources, self.private_source, self.timeout, _library()])
        return hashlib.sha256(facts.encode()).hexdigest()[:24]

    def notebook(self) -> str:
        """Return the rebuilt notebook, which `pytest --nbval-lax` can run as well."""
        code = [self.first_cell(), *(_call("mark", *source) for source in self.sources)]
        cells = [nbformat.v4.new_code_cell(text, id=f"cell-{k}") for k, text in enumerate(code)]
        return str(nbformat.writes(nbformat.v4.new_notebook(cells=cells)))

    def first_cell(self) -> str:
        names = [name for name, _ in self.sources]
        start = f"marker = Marker({names!r}, {self.private_source!a})"
        return f"from course_lib.grading.marker import Marker\n{start}"


def mark(job: Job) -> dict[str, dict[str, str]]:
    """Return the fields of each exercise's `Mark`. After a hang or crash, a new kernel goes on."""
    marks: dict[str, Mark] = {}
    try:
        while len(marks) < len(job.sources):
            with (
                tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
                closing(GradingKernel(Path(folder), job.hidden)) as kernel,
            ):
                _mark_until_trouble(job, kernel, marks)
    except Exception as error:
        failure = Mark(GRADER_ERROR, "", f"The grader failed: {type(error).__name__}: {error}")
        marks = {name: marks.get(name, failure) for name, _ in job.sources}
    return {name: asdict(one) for name, one in marks.items()}


def _mark_until_trouble(job: Job, kernel: GradingKernel, marks: dict[str, Mark]) -> None:
    reply = kernel.run(job.first_cell(), _START_SECONDS)
    if reply["status"] != "ok":
        raise RuntimeError(f"{reply.get('ename')}: {reply.get('evalue')}")
    for name, source in job.sources:
        if name in marks:
            if marks[name].status == "passed":
                kernel.run(_call("keep", name, source), _START_SECONDS)
            continue
        try:
            reply = kernel.run(_call("mark", name, source), job.timeout)
        except Stopped as stop:
            marks[name] = Mark(stop.status, stop.mistake, str(stop))
            return
        marks[name] = _from_record(name, reply)
        # Only an ordinary verdict leaves the kernel fit for the next exercise.
        if marks[name].status == "timeout" or len(reply.get("payload", ())) != 1:
            return


def _from_record(name: str, reply: dict[str, Any]) -> Mark:
    for record in reply.get("payload", ()):
        if (record.get("source"), record.get("exercise")) == ("course", name):
            if record.get("passed") is True and reply["status"] == "ok":
                return Mark("passed")
            mistake, message = (str(record.get(k) or "") for k in ("mistake", "message"))
            return Mark(_STATUSES.get(mistake, "failed"), mistake[:60], message[:_MAX_MESSAGE])
    return Mark("failed", "", "It stopped its check before there was a verdict.")


def _call(method: str, name: str, source: str) -> str:
    # On one line, as a string, a student's comments cannot be taken for nbval's markers.
    return f"marker.{method}({name!r}, {source!a})"


@cache
def _library() -> str:
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
