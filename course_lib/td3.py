"""Twin critics, TD3's cure for overestimation (Fujimoto et al. 2018, arXiv:1802.09477)."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import torch
from torch import Tensor, nn

from course_lib.networks import Network
from course_lib.parts import Parts
from course_lib.replay import Batch

__all__ = ["twin_td_target", "with_twin_critics"]


def twin_td_target(
    batch: Batch, target_actor: Network, target_critics: Sequence[Network], gamma: float
) -> Tensor:
    """Return y = r + γ (1 − terminated) min(Q′₁, Q′₂), shape (B,), with no gradient.

    Both of the two `target_critics` value (s′, μ′(s′)). Each row takes its own lower value.
    """
    with torch.no_grad():
        next_action = target_actor(batch.next_obs)
        one, two = (critic(batch.next_obs, next_action) for critic in target_critics)
        return batch.reward + gamma * (1 - batch.terminated) * torch.minimum(one, two)


def with_twin_critics(parts: Parts, target: Callable[..., Tensor] = twin_td_target) -> Parts:
    """Return DDPG's `parts` with two critics, both trained on `target`. The actor climbs one."""
    loss_of_one = parts.critic_loss  # a closure over all the parts could not be replayed

    def critic_loss(twins: _Twins, batch: Batch, y: Tensor) -> Tensor:
        one, two = (loss_of_one(critic, batch, y) for critic in twins.both)
        return one + two

    return replace(
        parts,
        Critic=partial(_Twins, parts.Critic),
        td_target=lambda batch, actor, twins, gamma: target(batch, actor, twins.both, gamma),
        critic_loss=critic_loss,
    )


class _Twins(nn.Module):
    def __init__(self, kind: Callable[..., nn.Module], *sizes: int) -> None:
        super().__init__()
        self.both = nn.ModuleList([kind(*sizes), kind(*sizes)])

    def forward(self, obs: Tensor, action: Tensor) -> Tensor:
        # The last layer made is the one that an agent starts small.
        value: Tensor = self.both[1](obs, action)
        return value
