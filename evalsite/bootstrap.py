"""Sets up a checkout's .venv and restarts the command inside it. Standard library only."""

import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
VENV = CHECKOUT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CONSTRAINTS = CHECKOUT / "constraints.txt"
CPU_INDEX = "https://download.pytorch.org/whl/cpu"
EXTRAS = {"test": ["test"], "bench": ["test", "bench", "s3"], "setup": ["test", "lint"]}


def enter_environment(argv: list[str]) -> None:
    """Return if this interpreter can run the command; otherwise install what is missing and hand over to .venv."""
    inside = Path(sys.prefix).resolve() == VENV.resolve()
    if not inside and _brings_own_packages():
        return
    command = argv[1] if len(argv) > 1 else ""
    try:
        _install(["base", *EXTRAS.get(command, []), *(["s3"] if os.environ.get("TITLELAB_S3_BUCKET") else [])])
    except KeyboardInterrupt:
        sys.exit("Set-up was interrupted. Run the command again to carry on.")
    if command == "setup":
        sys.exit(0)
    if inside:
        return
    if os.name == "nt":  # exec on Windows hands the prompt back while the program still runs
        sys.exit(subprocess.call([PYTHON, *argv]))
    os.execv(PYTHON, [str(PYTHON), *argv])


def _brings_own_packages() -> bool:
    """True in Docker and wherever titlelab was installed with pip."""
    if not importlib.util.find_spec("django"):
        return False
    from importlib import metadata

    return any(metadata.distributions(name="titlelab"))


def _install(groups: list[str]) -> None:
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    requirements = {"base": project["dependencies"], **project["optional-dependencies"]}
    if not (PYTHON.exists() and (VENV / "pyvenv.cfg").exists() and any(PYTHON.parent.glob("pip*"))):
        _step("Creating .venv", [sys.executable, "-m", "venv", "--clear", str(VENV)])
    for group in groups:
        stamp = VENV / f"titlelab-{group}.stamp"
        wanted = hashlib.sha256(CONSTRAINTS.read_bytes() + repr(requirements[group]).encode()).hexdigest()
        if stamp.exists() and stamp.read_text() == wanted:
            continue
        if group == "base":
            _install_torch()
        _step(f"Installing the {group} packages", _pip(*requirements[group]))
        stamp.write_text(wanted)


def _install_torch() -> None:
    """PyPI's Linux build brings gigabytes of CUDA, which only a machine with an NVIDIA driver can use."""
    if sys.platform != "linux" or shutil.which("nvidia-smi"):
        return
    pin = next(line for line in CONSTRAINTS.read_text().split() if line.startswith("torch=="))
    command = _pip("--no-deps", f"{pin}+cpu")
    print("==> Looking for PyTorch's CPU build", file=sys.stderr, flush=True)
    if subprocess.run([*command, "--dry-run"], capture_output=True).returncode:
        command += ["--index-url", CPU_INDEX]
    _step("Installing PyTorch for the CPU", command)


def _pip(*arguments: str) -> list[str]:
    return [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", "-c", str(CONSTRAINTS), *arguments]


def _step(name: str, command: list[str]) -> None:
    print(f"==> {name}", file=sys.stderr, flush=True)
    if subprocess.run(command, stdout=sys.stderr).returncode:  # stdout is kept for the command's results
        sys.exit(f"{name} failed; the lines above say why. Run the command again to carry on.")
