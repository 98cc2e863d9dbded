"""Which device and number format to use, and batches that fit in its memory."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import torch

from rewriter.errors import RewriterError

Item = TypeVar("Item")
Result = TypeVar("Result")
Model = TypeVar("Model", bound=torch.nn.Module)

# In bf16 on a CPU, torch compiles a kernel for each shape of matrix, and two caches keep the last 1,024. Batches seldom
# share a shape, so that is hundreds of MB for nothing. The caches read their sizes when they are first used.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
os.environ.setdefault("LRU_CACHE_CAPACITY", "64")


def pick_device(name: str | None = None) -> torch.device:
    device = torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))
    if device.type == "cuda" and not torch.cuda.is_available():
        raise RewriterError("CUDA was asked for, but torch sees no GPU on this machine.")
    # cuDNN's attention, which torch may prefer on an H100, builds a plan for every new shape of batch.
    torch.backends.cuda.enable_cudnn_sdp(False)
    return device


def has_bf16(device: torch.device) -> bool:
    """Whether bf16 is native here. Emulated, it is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


@contextmanager
def needing_memory(purpose: str) -> Iterator[None]:
    """Says in one line when the GPU is full."""
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise RewriterError(
            f"The GPU has too little free memory {purpose}: free some, or set CUDA_VISIBLE_DEVICES= to use the CPU."
        ) from error


@needing_memory("for this model")
def for_inference(model: Model, device: torch.device) -> Model:
    return model.to(device, torch.bfloat16 if has_bf16(device) else torch.float32).eval()


class Batcher:
    """Runs items in batches of similar length. Running out of memory halves the batch, for good."""

    def __init__(self, size: int) -> None:
        self.size = size

    @needing_memory("for even one title")
    def map(
        self, run: Callable[[list[Item]], Sequence[Result]], items: Sequence[Item], length: Callable[[Item], int]
    ) -> list[Result]:
        """The results in the items' own order."""
        # Longest first, so that a batch that cannot fit is found at once.
        order = sorted(range(len(items)), key=lambda index: -length(items[index]))
        results: dict[int, Result] = {}
        while len(results) < len(order):
            batch = order[len(results) : len(results) + self.size]
            try:
                results.update(zip(batch, run([items[index] for index in batch]), strict=True))
            except torch.OutOfMemoryError:
                if len(batch) == 1:
                    raise
                self.size = len(batch) // 2
        return [results[index] for index in range(len(items))]
