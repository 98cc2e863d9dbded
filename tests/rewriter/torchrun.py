"""Trains a tiny model under a real torchrun."""

import os
import socket
import subprocess
import sys

SCRIPT = """
import pathlib, sys
from torch import distributed
from rewriter import Product
from rewriter.settings import TrainSettings
from rewriter.training import loop, train

start, folder = sys.argv[1], pathlib.Path(sys.argv[2])

def fit(model, *stages, fit=loop.fit, **options):
    position = fit(model, *stages, **options)
    total = sum(weight.double().sum().item() for weight in model.parameters())
    (folder / f"rank{distributed.get_rank()}").write_text(f"{distributed.get_backend()} {position.step} {total}")
    return position

loop.fit = fit
titles = [Product(f"red steel lamp {number}") for number in range(40)]
train(lambda: titles, folder / "model", TrainSettings(0.01, start))
"""


def train_under_torchrun(encoder, folder, processes, **environment):
    """Writes folder/model. Returns each process's backend, count of steps and sum of weights."""
    (script := folder / "train.py").write_text(SCRIPT)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = [f"--nproc-per-node={processes}", "--master-addr=127.0.0.1", f"--master-port={port}"]
    subprocess.run(
        [sys.executable, "-m", "torch.distributed.run", *options, script, encoder, folder],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | environment,
        check=True,
        timeout=300,
    )
    return [(folder / f"rank{rank}").read_text().split() for rank in range(processes)]
