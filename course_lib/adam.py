"""Torch's fused AdamW, without the bookkeeping that costs more than our small step itself."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor


class LeanAdamW(torch.optim.AdamW):
    """AdamW for one group of parameters on one device. Step hooks and closures are not run.

    Except on MPS, the learning rate is a tensor, so that a recorded update sees it change.
    """

    def __init__(self, parameters: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        own = list(parameters)
        super().__init__(own, lr, weight_decay=weight_decay)
        if own[0].is_cpu or own[0].is_cuda:
            kind = torch.float64 if own[0].is_cpu else torch.float32
            self.param_groups[0]["lr"] = torch.tensor(lr, dtype=kind, device=own[0].device)
        count = torch.zeros((), device=own[0].device)  # of steps, shared by all
        for p in own:
            self.state[p] = {
                "step": count,
                "exp_avg": torch.zeros_like(p),
                "exp_avg_sq": torch.zeros_like(p),
            }

    def add_param_group(self, param_group: dict[str, Any]) -> None:
        # Torch's own takes over a second on its first call, to import the compiler.
        self.param_groups.append(self.defaults | param_group)

    def zero_grad(self, set_to_none: bool = True) -> None:
        for p in self.param_groups[0]["params"]:
            p.grad = None if set_to_none or p.grad is None else p.grad.zero_()

    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        own = [p for p in group["params"] if p.grad is not None]
        if not own:
            return
        steps, means, squares = map(list, zip(*(self.state[p].values() for p in own), strict=True))
        with torch.no_grad():
            steps[0] += 1
            torch._fused_adamw_(
                own, [p.grad.contiguous() for p in own], means, squares, [], steps,
                lr=group["lr"], beta1=group["betas"][0], beta2=group["betas"][1], eps=group["eps"],
                weight_decay=group["weight_decay"], amsgrad=False, maximize=False,
            )  # fmt: skip

    step.hooked = True  # type: ignore[attr-defined]  # or torch would wrap it in a profiler's hook

    def set_rate(self, lr: float) -> None:
        """Change the learning rate."""
        group = self.param_groups[0]
        group["lr"] = group["lr"].fill_(lr) if isinstance(group["lr"], Tensor) else lr
