"""The state of an unfinished run, in one safetensors file that is replaced by renaming."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file


@dataclass(slots=True)
class Position:
    step: int = 0
    seconds: float = 0.0
    """Wall time spent on the run, over all its attempts."""
    done: float = 0.0
    """How much of the schedule is behind, from 0 to 1."""
    examples: dict[str, int] = field(default_factory=dict)
    """How many each stage has seen."""
    loss: float = 0.0
    """A running mean."""


@dataclass(frozen=True, slots=True)
class Checkpoint:
    path: Path
    run: str
    """Names the model's format, the settings and the corpus. A checkpoint of another run is ignored."""

    def save(self, optimizer: torch.optim.Optimizer, position: Position) -> None:
        tensors = {}
        for number, weight in enumerate(_weights(optimizer)):
            for name, value in {"weight": weight, **optimizer.state.get(weight, {})}.items():
                tensors[f"{number}.{name}"] = value.detach()
        partial = self.path.with_suffix(".partial")
        save_file(tensors, partial, {"run": self.run, "position": json.dumps(asdict(position))})
        partial.replace(self.path)

    def restore(self, optimizer: torch.optim.Optimizer) -> Position:
        """Put the weights and the optimizer back as they were saved, or leave them and start at the beginning."""
        state: dict[int, dict[str, Any]] = {}
        try:
            with safe_open(self.path, "pt") as file:
                facts = file.metadata()
                if facts["run"] != self.run:
                    return Position()
                for label in file.offset_keys():
                    number, name = label.split(".")
                    state.setdefault(int(number), {})[name] = file.get_tensor(label).clone()
        except (FileNotFoundError, SafetensorError):
            return Position()
        with torch.no_grad():
            for index, weight in enumerate(_weights(optimizer)):
                weight.copy_(state[index].pop("weight"))
        moments = {index: values for index, values in state.items() if values}
        optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
        return Position(**json.loads(facts["position"]))


def _weights(optimizer: torch.optim.Optimizer) -> list[torch.Tensor]:
    return [weight for group in optimizer.param_groups for weight in group["params"]]
