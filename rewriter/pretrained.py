"""Opens a transformers model by hub name or folder, and says in one line when it cannot."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import huggingface_hub
import transformers

from rewriter.errors import RewriterError

_PATIENCE_SECONDS = 10

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def open_pretrained(kind: Any, name: str, *, weights: bool = True, **options: Any) -> tuple[Any, Any]:
    """A model of the Auto class `kind` and its tokenizer. Without `weights`, the same shape with random ones."""

    def read(*, offline: bool) -> tuple[Any, Any]:
        if weights:
            model = kind.from_pretrained(name, local_files_only=offline, dtype="float32", **options)
        else:
            config = transformers.AutoConfig.from_pretrained(name, local_files_only=offline)
            model = kind.from_config(config, dtype="float32", **options)
        return model, transformers.AutoTokenizer.from_pretrained(name, local_files_only=offline)

    if Path(name).is_dir():
        with _explained(f"{name} is not the folder of a transformers model that fits this backbone"):
            return read(offline=True)
    with _explained(f"Could not download {name}: check the name and the connection, or name a local folder"):
        if is_at_hand(name):
            try:
                return read(offline=True)
            except OSError:
                pass  # An earlier download was cut short.
        # The loaders retry for minutes; one request shows whether it is worth starting.
        url = huggingface_hub.hf_hub_url(name, "config.json")
        huggingface_hub.get_hf_file_metadata(url, timeout=_PATIENCE_SECONDS)
        return read(offline=False)


def is_at_hand(name: str) -> bool:
    """Whether the model is a folder or has been downloaded before."""
    try:
        return Path(name).is_dir() or isinstance(huggingface_hub.try_to_load_from_cache(name, "config.json"), str)
    except ValueError:
        return False


@contextmanager
def _explained(message: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The hub, its HTTP client, safetensors and transformers share no base class.
        raise RewriterError(f"{message} ({type(error).__name__}).") from error
