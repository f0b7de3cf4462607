"""Many learners as one computation: the reference's own rules, run on stacked weights.

With networks this small, time goes into starting operations and not into arithmetic. So the agents
of a team, and the teams of several seeds, share each operation. Every learner's own networks
become views of the stack, and stay up to date without copying.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from course_lib import ddpg, maddpg, team
from course_lib.assembly import make_learner
from course_lib.ddpg import Learner
from course_lib.networks import Network, linear_layers
from course_lib.parts import Parts
from course_lib.replay import Batch
from course_lib.settings import Settings

NETWORKS = ("actor", "critic", "target_actor", "target_critic")


class _Linears:
    """S linear layers side by side: (S, B, inputs) to (S, B, outputs)."""

    def __init__(self, layers: Sequence[nn.Linear]) -> None:
        self.weight = torch.stack([layer.weight.data for layer in layers]).requires_grad_()
        self.bias = torch.stack([layer.bias.data[None] for layer in layers]).requires_grad_()
        self._hooks: list[Any] = list(layers[0]._forward_hooks.values())

    def __call__(self, x: Tensor) -> Tensor:
        y = torch.baddbmm(self.bias, x, self.weight.mT)
        for hook in self._hooks:
            hook(self, x, y)
        return y


class _Networks:
    """Networks of one class side by side. They run that class's own `forward`.

    It offers just what the learning rules ask of a network: `nn.Module` would take longer to list
    its parameters than the update takes to change them.
    """

    def __init__(self, networks: Sequence[nn.Module]) -> None:
        names = [name for name, _ in networks[0].named_children()]
        self.layers = [_Linears([getattr(net, name) for net in networks]) for name in names]
        vars(self).update(zip(names, self.layers, strict=True))
        self._forward = type(networks[0]).forward
        self._parameters = [x for layer in self.layers for x in (layer.weight, layer.bias)]

    def __call__(self, *inputs: Tensor) -> Any:
        return self._forward(self, *inputs)

    def parameters(self) -> list[Tensor]:
        return self._parameters

    def buffers(self) -> list[Tensor]:
        return []

    def requires_grad_(self, on: bool) -> None:
        for parameter in self._parameters:
            parameter.requires_grad = on


class Stack:
    """The learners of M teams, each of N agents. `central` says that the critics see everyone.

    Agents of one size share a single stacked learner; otherwise each agent has one, over the teams.
    """

    def __init__(
        self, teams: Sequence[Sequence[Learner]], settings: Settings, central: bool
    ) -> None:
        self._central = central
        self._teams, self._agents = len(teams), len(teams[0])
        self._groups = [list(group) for group in zip(*teams, strict=True)]
        shapes = {tuple(p.shape for p in me.actor.parameters()) for me in teams[0]}
        self._alike = len(shapes) == 1
        if self._alike:
            self._groups = [[me for group in self._groups for me in group]]
        self.learners = [
            make_learner(
                settings, *(_Networks([getattr(me, name) for me in group]) for name in NETWORKS)
            )
            for group in self._groups
        ]
        self._link()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._link()  # a copy of a view is no longer a view

    def act(self, obs: Tensor, obs_sizes: Sequence[int]) -> Tensor:
        """Return joined actions for joined `obs`, whose rows are split evenly among the teams."""
        rows = obs.reshape(self._teams, -1, obs.shape[-1])
        if not self._alike or self._agents == 1:
            actions = team.joint_action([me.actor for me in self.learners], rows, obs_sizes)
        else:
            stacked = self.learners[0].actor(torch.cat(rows.split(list(obs_sizes), dim=-1)))
            actions = torch.cat(stacked.chunk(self._agents), dim=-1)
        return actions.flatten(0, 1)

    def update(self, batches: Sequence[Batch], gamma: float, tau: float) -> Tensor:
        """Learn from one batch per agent, with a leading axis of teams if there are several.

        Return each agent's critic's loss and then its actor's, with a last axis of teams likewise.
        """
        if self._teams == 1:
            batches = [Batch(*(field[None] for field in batch)) for batch in batches]
        losses: list[Tensor] = []
        parts = _parts(losses, size=len(self._groups[0]))
        if not self._alike:
            rule = maddpg.maddpg_update if self._central else team.independent_update
            rule(self.learners, batches, gamma, tau, parts)
        elif self._central:
            self._update_central(batches, gamma, tau, parts)
        else:
            ddpg.ddpg_update(self.learners[0], _joined(batches), gamma, tau, parts)
        table = torch.stack(losses).view(len(self.learners), 2, -1, self._teams)
        return table.transpose(1, 2).flatten(0, 2).squeeze(1)

    def _link(self) -> None:
        for stacked, group in zip(self.learners, self._groups, strict=True):
            for name in NETWORKS:
                layers = getattr(stacked, name).layers
                for k, me in enumerate(group):
                    for own, shared in zip(linear_layers(getattr(me, name)), layers, strict=True):
                        own.weight.data, own.bias.data = (
                            shared.weight.data[k],
                            shared.bias.data[k, 0],
                        )

    def _update_central(
        self, batches: Sequence[Batch], gamma: float, tau: float, parts: Parts
    ) -> None:
        """Every agent is agent 0 in its own eyes, so all can take that one's update together."""
        n, (learner,) = self._agents, self.learners
        orders = [[i, *range(i), *range(i + 1, n)] for i in range(n)]
        slots = list(zip(*orders, strict=True))  # who fills each slot, for each agent's critic
        seen = [_joined([batches[k] for k in slot]) for slot in slots]
        with torch.no_grad():
            ahead = learner.target_actor(seen[0].next_obs).chunk(n)
        actors = [partial(_fixed, torch.cat([ahead[k] for k in slot])) for slot in slots]
        as_one = replace(
            parts,
            td_target=lambda _, __, *rest: maddpg.maddpg_td_target(0, seen, actors, *rest),
            actor_loss=lambda actor, critic, _: parts.maddpg_actor_loss(0, seen, [actor], critic),
        )
        ddpg.ddpg_update(learner, maddpg.central_batch(0, seen), gamma, tau, as_one)


def _joined(batches: Sequence[Batch]) -> Batch:
    return batches[0] if len(batches) == 1 else Batch(*map(torch.cat, zip(*batches, strict=True)))


def _fixed(value: Tensor, *_: Tensor) -> Tensor:
    return value


def _parts(losses: list[Tensor], size: int) -> Parts:
    """Wrap the reference's losses for a stack of `size`, noting each member's in `losses`."""

    def critic_loss(critic: Network, batch: Batch, target: Tensor) -> Tensor:
        q = critic(batch.obs, batch.action)
        losses.append((q.detach() - target).square().mean(-1))
        return ddpg.critic_loss(partial(_fixed, q), batch, target)

    def frozen(critic: nn.Module, obs: Tensor, action: Tensor) -> Tensor:
        # The actor's step has no use for the gradient of the critic's weights.
        critic.requires_grad_(False)
        try:
            q: Tensor = critic(obs, action)
        finally:
            critic.requires_grad_(True)
        losses.append(-q.detach().mean(-1))
        return q

    return Parts(
        critic_loss=critic_loss,
        actor_loss=lambda actor, critic, obs: ddpg.actor_loss(actor, partial(frozen, critic), obs),
        maddpg_actor_loss=lambda i, batches, actors, critic: maddpg.maddpg_actor_loss(
            i, batches, actors, partial(frozen, critic)
        ),
        # A loss is a mean over the stack too. Undo that, so each member gets its own gradient.
        gradient_step=lambda optimizer, loss: ddpg.gradient_step(optimizer, size * loss),
    )
