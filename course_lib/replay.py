"""The replay buffer: a preallocated ring of transitions on the training device."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

__all__ = ["Batch", "ReplayBuffer", "flatten_env_vec", "ring_indices"]


class Batch(NamedTuple):
    """B transitions as float32 tensors. Row k of every field belongs to the same transition."""

    obs: Tensor  # (B, O)
    action: Tensor  # (B, A), in [-1, 1]
    reward: Tensor  # (B,)
    next_obs: Tensor  # (B, O)
    terminated: Tensor  # (B,): 1 for a true ending, 0 otherwise, also at a time limit


def ring_indices(position: int, n: int, capacity: int) -> np.ndarray:
    """Return the slots that the next `n` rows go to, as an integer array of length `n`.

    The first goes to slot `position`. The ring's slots are numbered 0 to capacity − 1.
    """
    return (position + np.arange(n)) % capacity


def flatten_env_vec(arr: np.ndarray) -> np.ndarray:
    """Turn `(envs, steps, ...)` into `(steps * envs, ...)`, in the order things happened.

    Every environment's step 0 comes first, then every environment's step 1, and so on.
    """
    envs, steps, *rest = arr.shape
    return arr.swapaxes(0, 1).reshape(steps * envs, *rest)


class ReplayBuffer:
    """Remembers the latest `capacity` transitions and hands back random batches of them."""

    def __init__(
        self, capacity: int, seed: int | None = None, device: str | torch.device = "cpu"
    ) -> None:
        """Start empty. Equal seeds give equal samples; batches come back on `device`."""
        if capacity < 1:
            raise ValueError(f"Got {capacity=}: a buffer must hold at least 1 row.")
        self.capacity, self.device = capacity, device
        self.rng = np.random.default_rng(seed)
        self.storage: list[Tensor] = []  # one tensor per field, made when we first see the shapes
        self.position = 0
        self.size = 0

    def __len__(self) -> int:
        """Return the number of rows stored now."""
        return self.size

    def add(
        self,
        obs: np.ndarray,
        action: np.ndarray,
        reward: np.ndarray,
        next_obs: np.ndarray,
        terminated: np.ndarray,
    ) -> None:
        """Copy in n rows, overwriting the oldest once the buffer is full.

        Each argument is a numpy array with leading axis n, of any number type or bool. Its
        other axes may have any shape, the same in every call. If n exceeds the capacity, the
        last rows are the ones kept.
        """
        fields = [np.array(x, np.float32) for x in (obs, action, reward, next_obs, terminated)]
        shapes = [field.shape for field in fields]
        if any(not shape or shape[0] != shapes[0][0] for shape in shapes):
            raise ValueError(f"Got shapes {shapes}: every field needs the same leading axis.")
        if not self.storage:
            self.storage = [torch.empty(self.capacity, *s[1:], device=self.device) for s in shapes]
        if [shape[1:] for shape in shapes] != [store.shape[1:] for store in self.storage]:
            raise ValueError(f"Got shapes {shapes}: rows must keep the shapes of the first add.")

        n = min(len(obs), self.capacity)
        slots = torch.as_tensor(ring_indices(self.position, n, self.capacity), device=self.device)
        for store, field in zip(self.storage, fields, strict=True):
            store[slots.long()] = torch.as_tensor(field[len(field) - n :], device=self.device)
        self.position = (self.position + n) % self.capacity
        self.size = min(self.size + n, self.capacity)

    def sample(self, batch_size: int) -> Batch:
        """Return a `Batch` of `batch_size` stored rows, drawn uniformly at random.

        Draw with or without replacement. Every field is a float32 tensor that keeps the
        trailing shape it was added with.
        """
        if self.size == 0:
            raise ValueError("Cannot sample from an empty buffer: add transitions first.")
        rows = self.rng.integers(self.size, size=batch_size)
        if self.storage[0].is_cpu:  # here numpy picks rows twice as fast as torch
            return Batch(*(torch.from_numpy(store.numpy().take(rows, 0)) for store in self.storage))
        sent = torch.from_numpy(rows).to(self.device, non_blocking=self.storage[0].is_cuda)
        return Batch(*(store[sent] for store in self.storage))
