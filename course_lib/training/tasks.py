"""The course's tasks, each with settings that learn it in classroom time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import gymnasium as gym

from course_lib.envs import VectorEnv
from course_lib.envs.classic import MountainCar, Pendulum
from course_lib.envs.outside import Copies, maker
from course_lib.envs.speaker_listener import SpeakerListener
from course_lib.envs.tennis import Tennis
from course_lib.settings import Settings


@dataclass(frozen=True)
class Task:
    """Something to learn."""

    name: str
    make: Callable[[int, int | None], VectorEnv]  # called with (n_envs, seed)
    settings: Settings
    goal: float | None = None  # the score that counts as solved


_PENDULUM = Settings(
    batch_size=128,
    gamma=0.98,
    tau=0.05,
    actor_lr=5e-3,
    critic_lr=5e-3,
    lr_decay=True,
    reward_scale=0.1,
    updates=1500,
    eval_every=100,
)
_MOUNTAIN_CAR = Settings(
    batch_size=128,
    tau=0.05,
    critic_lr=3e-3,
    reward_scale=0.1,
    sigma=0.32,  # a spread of 0.6
    warmup_steps=1000,
    random_warmup=False,  # uniform actions are white noise, which never finds the flag
    updates=6000,
    eval_episodes=10,
)
_TENNIS = Settings(
    batch_size=128,
    gamma=0.97,
    tau=0.1,
    critic_lr=4e-3,
    lr_decay=True,
    actor_weight_decay=0.3,
    reward_scale=10.0,
    sigma=0.2,
    sigma_min=0.05,
    n_envs=64,
    updates=8000,
    eval_every=250,
    eval_episodes=32,
)
_SPEAKER_LISTENER = Settings(
    gamma=0.9,
    actor_lr=3e-3,
    critic_lr=3e-3,
    lr_decay=True,
    saturation_penalty=1e-2,  # or a speaker can get stuck on one word for all goals
    reward_power=0.5,  # distance, not its square, which is too flat near the goal
    sigma=0.16,  # a spread of 0.3
    n_envs=32,
    updates=8000,
    eval_episodes=500,
)

TASKS = {
    task.name: task
    for task in (
        Task("pendulum", Pendulum, _PENDULUM, -200),
        Task("mountain-car", MountainCar, _MOUNTAIN_CAR, 90),
        Task("tennis", Tennis, _TENNIS, 0.5),
        Task("speaker-listener", SpeakerListener, _SPEAKER_LISTENER),
    )
}

CLASSIC_TENNIS = Settings(
    buffer_size=300_000,
    batch_size=256,
    gamma=0.99,
    update_every=1,
    n_envs=1,
    warmup_steps=1000,
    updates=100_000,
    eval_every=2000,
)
"""The textbook recipe for Tennis: one court, raw rewards and an update after every step."""


UNNAMED = "your environment"
_OUTSIDE = Settings(gamma=0.98, lr_decay=True, n_envs=8, warmup_steps=200)


def find_task(task: Any) -> Task:
    """Return a `Task` for a course task's name, or for an outside environment.

    That can be a Gymnasium or PettingZoo parallel environment, a function that makes one, a
    Gymnasium id, the name of a module with `parallel_env`, or "module:function".
    """
    if isinstance(task, Task):
        return task
    if isinstance(task, str) and task in TASKS:
        return TASKS[task]
    name = task if isinstance(task, str) else UNNAMED
    return Task(name, partial(Copies, maker(task)), _OUTSIDE)


def saved_task(name: str, given: Any = None) -> Task:
    """Return `given`, or else the task that a file names. A file never chooses what to import."""
    if given is None and name not in TASKS and name not in gym.registry:
        raise ValueError(f"This agent was trained on {name!r}. Give that as the task.")
    return find_task(name if given is None else given)
