"""The processes that train together under torchrun. Started any other way, a team of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import distributed, nn

from rewriter.hardware import pick_device


@dataclass(frozen=True, slots=True)
class Team:
    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        """Whether this is the process that writes files."""
        return self.rank == 0

    def share(self, model: nn.Module) -> nn.Module:
        """The model with its gradients averaged over the team."""
        if not distributed.is_initialized():
            return model
        return nn.parallel.DistributedDataParallel(model, find_unused_parameters=True)

    def agree(self, value: float) -> float:
        """The leader's value. Processes that went by their own clocks would stop at different steps, and hang."""
        if not distributed.is_initialized():
            return value
        shared = torch.tensor(value, dtype=torch.float64, device=self.device)
        distributed.broadcast(shared, 0)
        return shared.item()


@contextmanager
def join_team() -> Iterator[Team]:
    device = pick_device()
    if not distributed.is_torchelastic_launched():
        yield Team(device)
        return
    if device.type == "cuda":
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield Team(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
