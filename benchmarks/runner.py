"""`bench NAME`: runs the module of that name and prints what it measured."""

import argparse
import json
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import Any

from annotations.errors import USER_ERRORS


def main(arguments: list[str]) -> int:
    modules = sorted(Path(__file__).parent.glob("*.py"))
    names = [path.stem for path in modules if "\ndef run(data" in path.read_text(encoding="utf-8")]
    parser = argparse.ArgumentParser(prog="titlelab bench", description="docs/figures.md describes each benchmark.")
    parser.add_argument("name", choices=names)
    parser.add_argument("--data", type=Path, help="a folder of real data, laid out as docs/figures.md says")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args(arguments)
    try:
        with redirect_stdout(sys.stderr):
            figures = import_module(f"benchmarks.{options.name}").run(options.data)
    except (*USER_ERRORS, FileNotFoundError) as error:
        sys.exit(str(error))
    print(json.dumps(figures, indent=2) if options.json else "\n".join(_lines(figures)))
    return 0


def _lines(figures: dict[str, Any], indent: str = "") -> Iterator[str]:
    for name, value in figures.items():
        if isinstance(value, dict):
            yield f"{indent}{name}:"
            yield from _lines(value, indent + "  ")
        else:
            yield f"{indent}{name}: {value}"
