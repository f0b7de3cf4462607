"""Agents: the state that the pure learning rules work on, assembled from `Parts`."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from course_lib.assembly import decay_learning_rates, make_learner, make_networks, make_noise
from course_lib.ddpg import Learner
from course_lib.device import pick_device
from course_lib.envs import Spaces
from course_lib.graphs import Replayed
from course_lib.maddpg import joint_input
from course_lib.parts import Parts
from course_lib.replay import Batch
from course_lib.settings import Settings
from course_lib.stack import Stack

__all__ = ["DDPG", "MADDPG", "Agent", "Diverged", "IndependentDDPG"]

Losses = list[tuple[Tensor, Tensor]]

# Reading a loss makes the CPU wait for a GPU, so there it is read only now and then.
_GPU_UPDATES_PER_NAN_CHECK = 100
# The parts that an update may call.
_LEARNING_PARTS = (
    "soft_update", "hard_update", "td_target", "critic_loss", "gradient_step", "actor_loss",
    "ddpg_update", "joint_action", "independent_update", "central_batch", "maddpg_td_target",
    "maddpg_actor_loss", "maddpg_update",
)  # fmt: skip


class Diverged(FloatingPointError):
    """Training met a number that is NaN or infinite."""


class Agent:
    """One learner per agent in `spaces`, with one noise and one buffer between them.

    Observations and actions are numpy arrays with one row per environment and the agents'
    columns joined. Actions are in [-1, 1]. Bounded observations are scaled to [-1, 1] on the way
    in, so the buffer and the networks see `spaces.normalise(obs)`.
    """

    def __init__(
        self,
        spaces: Spaces,
        settings: Settings | None = None,
        parts: Parts | None = None,
        *,
        seed: int = 0,
        device: str | torch.device | None = None,
    ) -> None:
        self.spaces = spaces
        self.settings = settings or Settings()
        self.parts = parts or Parts()
        self.device = pick_device(device)
        self.steps = 0
        self.updates = 0
        self.losses: Losses = []  # each learner's (critic loss, actor loss) in the latest update
        self.batches: list[Batch] = []  # each learner's batch in the latest update

        seeds = np.random.SeedSequence(seed).generate_state(3 + len(spaces.names)).tolist()
        self._rng = np.random.default_rng(seeds[0])
        self.noise = make_noise(self.settings, self.parts, sum(spaces.action_sizes), seeds[1])
        self.buffer = self.parts.ReplayBuffer(
            self.settings.buffer_size, seed=seeds[2], device=str(self.device)
        )
        self.learners = [self._make_learner(i, seed) for i, seed in enumerate(seeds[3:])]
        # Replaced parts run agent by agent, on the plain tensors of their contracts.
        self._use(None if self.parts.replaced() else self._stacked([self.learners]))

    @property
    def trained(self) -> list[Learner]:
        """The learners whose optimisers are in use: `learners`, or the stack that holds them."""
        return self._stack.learners if self._stack else self.learners

    def act(self, obs: np.ndarray, noise: bool = True) -> np.ndarray:
        """Return actions in [-1, 1], one row per row of `obs`.

        With `noise`, this explores, and `obs` must have `settings.n_envs` rows.
        """
        seen = self.spaces.normalise(obs).reshape(-1, sum(self.spaces.obs_sizes))
        n, rows = len(seen), self._tensor(seen)
        if noise and n != self.settings.n_envs:
            raise ValueError(
                f"Got {n} observations, but the noise has n_envs={self.settings.n_envs} "
                f"rows. Use Settings(n_envs={n}), or act with noise=False."
            )
        if not noise:
            action = self._plain_step(rows)
        elif self.settings.random_warmup and self.steps < self.settings.warmup_steps:
            action = self._tensor(self._random_actions(n, len(self.spaces.low)))
        else:
            action = self._noisy_step(rows, self._tensor(self.noise.sample()))
        result = action.cpu().numpy()
        if not np.isfinite(result).all():
            raise self._diverged("An action")
        return result[0] if np.ndim(obs) == 1 else result

    def step(
        self,
        obs: np.ndarray,
        action: np.ndarray,
        reward: np.ndarray,
        next_obs: np.ndarray,
        terminated: np.ndarray,
        learn: bool = True,
    ) -> None:
        """Store one step of every environment; then, if `learn` and an update is due, learn.

        `reward` and `terminated` have one column per agent. A time limit is not `terminated`.
        """
        settings = self.settings
        if not np.isfinite(reward).all():
            raise Diverged("A reward is NaN or infinite. Check what the environment returns.")
        obs, action, next_obs = np.atleast_2d(obs, action, next_obs)
        shape = self._reward_shape(len(obs))
        shaped = settings.shape_reward(reward)
        self.buffer.add(
            self.spaces.normalise(obs),
            action,
            np.reshape(shaped, shape),
            self.spaces.normalise(next_obs),
            np.reshape(terminated, shape),
        )
        self.steps += 1
        warm = self.steps >= settings.warmup_steps and len(self.buffer) >= settings.batch_size
        if learn and warm and self.steps % settings.update_every == 0:
            self.learn()

    def learn(self) -> Losses:
        """Do one update on a fresh batch. Return each learner's (critic loss, actor loss)."""
        if self.settings is not self._recorded_settings:
            self._use(self._stack)
        if self.settings.lr_decay:
            for learner in self.trained:
                decay_learning_rates(learner, self.settings, self.updates)
        self.batches = self._sample()
        table = self._learning_step(*[field for batch in self.batches for field in batch])
        each = table.unbind()
        self.losses = list(zip(each[::2], each[1::2], strict=True))
        self.updates += 1
        due = self.device.type == "cpu" or self.updates % _GPU_UPDATES_PER_NAN_CHECK == 0
        if due and not (finite := np.isfinite(table.cpu().numpy())).all():
            i, k = divmod(np.argwhere(~finite)[0, 0], 2)
            raise self._diverged(f"The {('critic', 'actor')[k]} loss of {self.spaces.names[i]}")
        return self.losses

    def q_values(self, obs: np.ndarray, action: np.ndarray) -> np.ndarray:
        """Return every critic's Q, shape (rows, agents), in the units the agent learns in."""
        seen = self._tensor(self.spaces.normalise(obs)).split(self.spaces.obs_sizes, dim=-1)
        done = self._tensor(action).split(self.spaces.action_sizes, dim=-1)
        with torch.no_grad():
            values = [self._q(i, seen, done) for i in range(len(self.learners))]
        return torch.stack(values, dim=-1).cpu().numpy()

    def q_against_target(self) -> tuple[np.ndarray, np.ndarray]:
        """Return Q and its Bellman target on the latest batch, each of shape (B, agents)."""
        if not self.batches:
            raise ValueError("There is no batch to look at yet: call learn() first.")
        seen, done = [b.obs for b in self.batches], [b.action for b in self.batches]
        with torch.no_grad():
            q = torch.stack([self._q(i, seen, done) for i in range(len(seen))], dim=-1)
            target = torch.stack([self._target(i) for i in range(len(seen))], dim=-1)
        return q.cpu().numpy(), target.cpu().numpy()

    # The three computations that are recorded and replayed.

    def _use(self, stack: Stack | None) -> None:
        self._stack = stack
        self._recorded_settings = self.settings
        self._plain_step = Replayed(self._exploit, self._acting_code)
        self._noisy_step = Replayed(self._explore, self._acting_code)
        self._learning_step = Replayed(self._learn_from, self._learning_code)

    def _policy(self, obs: Tensor) -> Tensor:
        return self._stack.act(obs, self.spaces.obs_sizes) if self._stack else self._actor(obs)

    def _exploit(self, obs: Tensor) -> Tensor:
        with torch.no_grad():
            return self._policy(obs)

    def _explore(self, obs: Tensor, noise: Tensor) -> Tensor:
        return self.parts.noisy_action(self._policy, obs, noise)

    def _learn_from(self, *fields: Tensor) -> Tensor:
        """Return each agent's critic's loss and then its actor's."""
        batches = [Batch(*fields[k : k + 5]) for k in range(0, len(fields), 5)]
        if self._stack:
            return self._stack.update(batches, self.settings.gamma, self.settings.tau)
        losses = [torch.as_tensor(x).detach() for pair in self._update(batches) for x in pair]
        return torch.stack(losses).view(-1)

    def _acting_code(self) -> list[object]:
        own = [self.parts.noisy_action, self.parts.joint_action]
        return [] if self._stack else [*own, *(learner.actor for learner in self.learners)]

    def _learning_code(self) -> list[object]:
        own = [getattr(self.parts, name) for name in _LEARNING_PARTS]
        return [] if self._stack else [*own, *self.learners]

    # What the algorithms differ in. These defaults are a team whose critics each look at one agent.

    def _update(self, batches: list[Batch]) -> Losses:
        s = self.settings
        return self.parts.independent_update(self.learners, batches, s.gamma, s.tau, self.parts)

    def _actor(self, obs: Tensor) -> Tensor:
        actors = [learner.actor for learner in self.learners]
        return self.parts.joint_action(actors, obs, list(self.spaces.obs_sizes))

    def _reward_shape(self, rows: int) -> tuple[int, ...]:
        return (rows, len(self.learners))

    def _sample(self) -> list[Batch]:
        sizes = list(self.spaces.obs_sizes), list(self.spaces.action_sizes)
        return list(self.parts.sample_batches(self.buffer, self.settings.batch_size, *sizes))

    def _critic_sizes(self, i: int) -> tuple[int, int]:
        return self.spaces.obs_sizes[i], self.spaces.action_sizes[i]

    def _q(self, i: int, obs: Sequence[Tensor], actions: Sequence[Tensor]) -> Tensor:
        return torch.as_tensor(self.learners[i].critic(obs[i], actions[i]))

    def _target(self, i: int) -> Tensor:
        learner = self.learners[i]
        return self.parts.td_target(
            self.batches[i], learner.target_actor, learner.target_critic, self.settings.gamma
        )

    # Assembly.

    def _make_learner(self, i: int, seed: int) -> Learner:
        own = self.spaces.obs_sizes[i], self.spaces.action_sizes[i]
        networks = make_networks(self.settings, self.parts, own, self._critic_sizes(i), seed)
        # Moving comes last: the same seed then gives the same weights on every device.
        return make_learner(self.settings, *(network.to(self.device) for network in networks))

    def _stacked(self, teams: Sequence[Sequence[Learner]]) -> Stack:
        return Stack(teams, self.settings, central=isinstance(self, MADDPG))

    def _random_actions(self, rows: int, size: int) -> np.ndarray:
        return self._rng.uniform(-1, 1, (rows, size))

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(np.array(array, dtype=np.float32)).to(self.device)

    def _diverged(self, what: str) -> Diverged:
        return Diverged(
            f"{what} is NaN or infinite after {self.updates} updates. Lower the learning rates "
            "or reward_scale, and check that observations and any replaced parts stay finite."
        )


class DDPG(Agent):
    """One actor and one critic, for a task with one agent."""

    def _make_learner(self, i: int, seed: int) -> Learner:
        if len(self.spaces.names) > 1:
            raise ValueError(
                f"DDPG trains one agent, but this task has {len(self.spaces.names)}. "
                "Use 'maddpg' or 'independent'."
            )
        return super()._make_learner(i, seed)

    def _actor(self, obs: Tensor) -> Tensor:
        return torch.as_tensor(self.learners[0].actor(obs))

    def _reward_shape(self, rows: int) -> tuple[int, ...]:
        return (rows,)

    def _sample(self) -> list[Batch]:
        return [self.buffer.sample(self.settings.batch_size)]

    def _update(self, batches: list[Batch]) -> Losses:
        s = self.settings
        return [self.parts.ddpg_update(self.learners[0], batches[0], s.gamma, s.tau, self.parts)]


class IndependentDDPG(Agent):
    """The baseline: each agent runs DDPG and takes the others for part of the scenery."""


class MADDPG(Agent):
    """Each actor sees only its own observation; each critic sees everyone, its own agent first."""

    def _critic_sizes(self, i: int) -> tuple[int, int]:
        return sum(self.spaces.obs_sizes), sum(self.spaces.action_sizes)

    def _q(self, i: int, obs: Sequence[Tensor], actions: Sequence[Tensor]) -> Tensor:
        critic = self.learners[i].critic
        return torch.as_tensor(critic(joint_input(i, obs), joint_input(i, actions)))

    def _target(self, i: int) -> Tensor:
        target_actors = [learner.target_actor for learner in self.learners]
        return self.parts.maddpg_td_target(
            i, self.batches, target_actors, self.learners[i].target_critic, self.settings.gamma
        )

    def _update(self, batches: list[Batch]) -> Losses:
        s = self.settings
        return self.parts.maddpg_update(self.learners, batches, s.gamma, s.tau, self.parts)
