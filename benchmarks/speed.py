"""The course's speed beside its peers', as ratios within one run, on one thread.

    pip install stable-baselines3
    python benchmarks/speed.py [PART ...] [--agilerl PYTHON]

The parts are sampling, tennis, scaling, sb3 and gpu; `profile` runs only if named. PYTHON is an
interpreter that has AgileRL and peft. A peer that is missing is skipped, and says so. Exits with 1
if a bar is missed.
"""

import argparse
import cProfile
import inspect
import os
import pstats
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import fields
from functools import partial
from importlib.util import find_spec
from io import StringIO
from itertools import count
from statistics import median
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import numpy as np
import peers
import psutil
import torch
from peers import milliseconds

from course_lib import Parts, Run, cli
from course_lib.networks import linear_layers
from course_lib.replay import ReplayBuffer
from course_lib.training import TASKS, score
from course_lib.training.cohort import Cohort

MISSED: list[str] = []
Timer = Callable[[], float]


def compare(
    measure: str, theirs: Timer, ours: Timer, bar: float, *, at_most: bool = False, rounds: int = 5
) -> None:
    """Time the two in turn, so that both meet the machine's moods, and report the median ratio."""
    pairs = [(theirs(), ours()) for _ in range(rounds)]
    ratios = [b / a if at_most else a / b for a, b in pairs]
    met = median(ratios) <= bar if at_most else median(ratios) >= bar
    MISSED.extend([measure] * (not met))
    wanted = f"{'at most' if at_most else 'at least'} {bar:g}×{'' if met else ', MISSED'}"
    other, own = map(median, zip(*pairs, strict=True))
    print(
        f"{measure}: {median(ratios):.2f}× ({wanted}; rounds from {min(ratios):.2f} to "
        f"{max(ratios):.2f}); {own:.3g} against {other:.3g}",
        flush=True,
    )


def timer(work: Callable[[], object], calls: int) -> Timer:
    return partial(milliseconds, work, calls)


def seconds(work: Callable[[], object]) -> float:
    started = peers.clock()
    work()
    return peers.clock() - started


def warm(task: str, device: str = "cpu", **options: Any) -> Run:
    return Run(task, device=device, **options).train(10)


def seconds_to_solve(train_more: Callable[[], object], policy: Callable[[], Any]) -> float:
    """Return the training time until 20 test episodes average over −200. Tests are not timed."""
    spent = 0.0
    while spent < 600:
        spent += seconds(train_more)
        if score(policy(), "pendulum", episodes=20) > -200:
            break
    return spent


def against_sb3() -> None:
    if not find_spec("stable_baselines3"):
        return print("Skipped Stable-Baselines3.")

    def ours(seeds: Iterator[int]) -> float:
        run = Run("pendulum", seed=next(seeds), device="cpu", eval_episodes=1)
        return seconds_to_solve(lambda: run.train(100), lambda: run.snapshots[-1])

    def theirs(seeds: Iterator[int], zoo: bool) -> float:
        model = peers.sb3_ddpg(next(seeds), zoo)

        def act(obs: np.ndarray, noise: bool) -> Any:
            return model.predict(obs, deterministic=True)[0] / 2

        policy = SimpleNamespace(act=act)
        return seconds_to_solve(lambda: model.learn(200, reset_num_timesteps=False), lambda: policy)

    model = peers.sb3_ddpg(0, zoo=False).learn(400)
    twenty = timer(lambda: model.train(20, 128), 4)
    compare(
        "DDPG update (ms), SB3",
        lambda: twenty() / 20,
        timer(warm("pendulum").agent.learn, 200),
        2.5,
    )
    for zoo, bar in (False, 4), (True, 30):
        name = f"Solving Pendulum (s), SB3 with {'its zoo settings' if zoo else 'our sizes'}"
        compare(name, partial(theirs, count(), zoo), partial(ours, count()), bar)


def students_parts() -> Parts:
    """Every part typed in afresh, with the loop that a student would write for the targets."""

    def soft_update(target: Any, source: Any, tau: float) -> None:
        with torch.no_grad():
            for mine, theirs in zip(target.parameters(), source.parameters(), strict=True):
                mine += tau * (theirs - mine)
            for mine, theirs in zip(target.buffers(), source.buffers(), strict=True):
                mine.copy_(theirs)

    typed: dict[str, Any] = {}
    for part in fields(Parts):
        reference: Any = part.default
        exec(inspect.getsource(reference), scope := dict(vars(sys.modules[reference.__module__])))
        typed[part.name] = scope[part.name]
    typed["soft_update"] = soft_update
    return Parts(**typed)


def command_step() -> float:
    with tempfile.TemporaryDirectory() as out, redirect_stdout(None), redirect_stderr(StringIO()):
        command = ["train", "tennis", "--device", "cpu", "--out", out]
        return 1000 * seconds(lambda: cli.main(command)) / TASKS["tennis"].settings.updates


def step_on(parts: Parts) -> float:
    return seconds(Run("tennis", parts=parts, updates=2000, device="cpu").train) / 2


def tennis(agilerl: str | None) -> None:
    agent = warm("tennis").agent
    size, update = agent.settings.batch_size, timer(agent.learn, 200)
    if agilerl:
        ask = partial(subprocess.check_output, [agilerl, peers.__file__, str(size)], text=True)
        compare("MADDPG update (ms), AgileRL", lambda: float(ask().split()[-1]), update, 3)
    else:
        print("Skipped AgileRL: pass --agilerl.")
    textbook = timer(peers.textbook_update(peers.deque_sampler(300_000, size)), 200)
    compare("A whole Tennis step (ms), a textbook update", textbook, command_step, 3)
    reference, student = (partial(step_on, parts) for parts in (Parts(), students_parts()))
    compare("A step on a student's parts (ms), the reference", reference, student, 2, at_most=True)
    with patch.dict(os.environ, COURSE_GRAPHS="0"):
        print(f"A step on parts that cannot be replayed takes {student():.3g} ms.")

    # An update runs the actor forward twice and back once (which costs two), and the critic
    # forward three times, back once, and back once more to its inputs alone.
    me = agent.learners[0]
    actor, critic = (sum(x.weight.numel() for x in linear_layers(n)) for n in (me.actor, me.critic))
    flops = 2 * size * len(agent.learners) * (4 * actor + 6 * critic)
    square = torch.randn(512, 512)
    rate = 2 * 512**3 / milliseconds(lambda: square @ square, 20)
    print(f"An update reaches {flops / update() / rate:.0%} of {rate / 1e6:.0f} GFLOPS (matmul).")


def sampling() -> None:
    buffer = ReplayBuffer(300_000)
    buffer.add(*(np.zeros((300_000, width)) for width in (16, 4, 2, 16, 2)))
    theirs, ours = (
        timer(peers.deque_sampler(300_000, 256), 50),
        timer(lambda: buffer.sample(256), 2000),
    )
    compare("Sampling 256 (ms), a deque", theirs, ours, 50)


def seconds_for(seeds: int, device: str = "cpu") -> float:
    if seeds == 1:
        return seconds(Run("pendulum", device=device).train)
    return seconds(Cohort("pendulum", range(seeds), device=device).train)


def scaling() -> None:
    one = partial(seconds_for, 1)
    compare("Eight Pendulum seeds (s), one", one, partial(seconds_for, 8), 3, at_most=True)
    memory: dict[int, float] = {}

    def note(run: Run) -> None:
        memory[run.agent.updates] = psutil.Process().memory_info().rss / 2**20

    def long() -> float:
        return seconds(
            lambda: Run("pendulum", updates=15_000, device="cpu").train(observers=[note])
        )

    compare(
        "Ten times as long (s)", lambda: median(one() for _ in range(3)), long, 11, at_most=True
    )
    print(f"Memory grew by {memory[15_000] - memory[12_500]:.1f} MB after the buffer filled.")


def gpu() -> None:
    if not torch.cuda.is_available():
        return print("Skipped the GPU: there is none.")

    def update(graphs: str) -> float:
        with patch.dict(os.environ, COURSE_GRAPHS=graphs):
            agent = warm("tennis", "cuda").agent
        return milliseconds(lambda: agent.learn()[0][0].item(), 200)

    compare("CUDA graphs (ms), eager", partial(update, "0"), partial(update, "1"), 3)
    one, many = (partial(seconds_for, seeds, "cuda") for seeds in (1, 64))
    compare("64 seeds on the GPU (s), one", one, many, 2, at_most=True)


def profile() -> None:
    run, profiler = warm("tennis"), cProfile.Profile()
    profiler.runcall(run.train)
    pstats.Stats(profiler).strip_dirs().sort_stats("cumtime").print_stats(40)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", metavar="PART", nargs="*")
    parser.add_argument("--agilerl", metavar="PYTHON")
    args = parser.parse_args()
    torch.set_num_threads(1)
    parts: dict[str, Callable[[], None]] = {
        "sampling": sampling,
        "tennis": partial(tennis, args.agilerl),
    }
    parts |= {"scaling": scaling, "sb3": against_sb3, "gpu": gpu}
    for name in args.parts or parts:
        (parts | {"profile": profile})[name]()
    return int(bool(MISSED))


if __name__ == "__main__":
    sys.exit(main())
