"""Several seeds of one experiment, trained as a single batched computation.

Each member keeps its own weights, optimiser state, noise, environments, stored rows and random
draws, so it learns as it would alone, up to rounding.
"""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from course_lib.agents import Agent
from course_lib.replay import Batch, ReplayBuffer, flatten_env_vec
from course_lib.training.recorder import Recorder
from course_lib.training.run import Run
from course_lib.training.tasks import Task


class Cohort(Run):
    """One run made of `members`, a run for each seed. Their histories fill as it trains."""

    def __init__(self, task: str | Task, seeds: Sequence[int], **options: Any) -> None:
        self.members = [Run(task, seed=seed, **options) for seed in seeds]
        first = self.members[0]
        if first.parts.replaced():
            raise ValueError("Only the reference parts can be stacked. Train each seed as a Run.")
        vars(self).update(vars(first))
        self.agent = _Crowd([member.agent for member in self.members])
        self.envs = self.task.make(self.agent.settings.n_envs, None)
        self.envs.divide([(member.envs.rng, member.envs.recent_returns) for member in self.members])

    def _report(self) -> None:
        crowd, started, n = self.agent, time.perf_counter(), self.settings.eval_episodes
        together = self.task.make(n * len(self.members), None)
        together.divide([(np.random.default_rng(m._eval_seed), []) for m in self.members])
        envs = Recorder(together)
        returns = self.parts.evaluate(envs, crowd, self.parts)
        self.seconds += time.perf_counter() - started
        for k, member in enumerate(self.members):
            agent, rows = member.agent, slice(k * n, (k + 1) * n)
            agent.steps, agent.updates, member.seconds = crowd.steps, crowd.updates, self.seconds
            agent.losses = [(critic[k], actor[k]) for critic, actor in crowd.losses]
            agent.batches = [Batch(*(field[k] for field in batch)) for batch in crowd.batches]
            member._record(returns[rows], *envs.promised_and_earned(agent, rows))


class _Crowd(Agent):
    """Agents side by side. The first `n_envs` rows of everything are the first one's, and so on."""

    def __init__(self, agents: Sequence[Agent]) -> None:
        first = agents[0]
        vars(self).update(vars(first))
        self.settings = replace(first.settings, n_envs=len(agents) * first.settings.n_envs)
        self.noise = _Noises(agents)
        self.buffer = _Buffers(agents)
        self._rngs = [agent._rng for agent in agents]
        self._use(first._stacked([agent.learners for agent in agents]))
        for agent in agents:
            agent._use(None)  # its networks are now views of the larger stack

    def _random_actions(self, rows: int, size: int) -> np.ndarray:
        return np.vstack(
            [rng.uniform(-1, 1, (rows // len(self._rngs), size)) for rng in self._rngs]
        )


class _Noises:
    def __init__(self, agents: Sequence[Agent]) -> None:
        self._noises = [agent.noise for agent in agents]

    @property
    def current_sigma(self) -> float:
        return self._noises[0].current_sigma

    def sample(self) -> np.ndarray:
        return np.concatenate([noise.sample() for noise in self._noises])

    def reset(self, mask: np.ndarray | None = None) -> None:
        if mask is None or mask.any():
            for k, noise in enumerate(self._noises):
                noise.reset(None if mask is None else mask.reshape(len(self._noises), -1)[k])


class _Buffers(ReplayBuffer):
    """One ring for n agents, in which every n-th row is the same agent's."""

    def __init__(self, agents: Sequence[Agent]) -> None:
        self._n, first = len(agents), agents[0].buffer
        super().__init__(self._n * first.capacity, device=first.device)
        self.rng = cast(Any, _Draws([agent.buffer.rng for agent in agents]))

    def __len__(self) -> int:
        return self.size // self._n

    def add(self, *fields: np.ndarray) -> None:
        n = self._n
        super().add(*(flatten_env_vec(field.reshape(n, len(field) // n, -1)) for field in fields))


class _Draws:
    """Each agent picks among its own rows, with its own generator."""

    def __init__(self, rngs: Sequence[np.random.Generator]) -> None:
        self._rngs = rngs

    def integers(self, rows: int, size: int) -> np.ndarray:
        n = len(self._rngs)
        own = [rng.integers(rows // n, size=size) for rng in self._rngs]
        return n * np.array(own) + np.arange(n)[:, None]
