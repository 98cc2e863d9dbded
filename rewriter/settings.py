"""What a training run can be told."""

import math
from dataclasses import dataclass

from rewriter.errors import RewriterError

# Each backbone's pretrained start.
BACKBONES = {
    "pointer": "sentence-transformers/all-MiniLM-L6-v2",
    "prophetnet": "microsoft/prophetnet-large-uncased",
    "bart": "facebook/bart-base",
    "t5": "google-t5/t5-small",
    "gpt2": "openai-community/gpt2",
}
HEADLINE_BACKBONES = {"flan-t5": "google/flan-t5-small", "lstm": "", "pointer-generator": ""}
KINDS = {"title": BACKBONES, "headline": HEADLINE_BACKBONES}
SHUFFLES = ("multi", "chunk", "span", "token", "unchanged", "random", "attribute")
STEPS = ("pretrained", "keywords", "shuffled", "best")


@dataclass(frozen=True, slots=True)
class TrainSettings:
    minutes: float = 10
    """The wall time allowed, reading the titles included."""
    pretrained: str | None = None
    """A hub name or a transformers folder. None is the backbone's default."""
    seed: int = 0
    kind: str = "title"
    backbone: str = ""
    """Empty is the first of the kind's backbones."""
    pretrain: bool = False
    """Headlines only: first learn the language of the ads' own text. The settings below are for titles only."""
    shuffle: str = "multi"
    steps: tuple[str, ...] = STEPS
    """Which of the paper's four steps run. Without "pretrained", the weights start at random."""
    category: str = ""
    """Makes a category-specific model: the last step takes only titles with this level in their category path."""
    examples: int | None = None
    """Stop after this many, if the time lasts. Runs to be compared then learn as much, however busy the machine."""
    primer: bool = True
    """Without the primer a pointer model spends all its time on recovery, as in the paper, and rewrites poorly."""
    alphas: tuple[float, ...] = (1.0, 0.5)
    """Eq. 1's weights for the next word, the word after it, and so on (pointer and ProphetNet)."""

    def __post_init__(self) -> None:
        if not 0 < self.minutes < math.inf:
            raise RewriterError("The training time must be a number of minutes above zero.")
        if self.examples is not None and self.examples < 1:
            raise RewriterError("The number of examples must be above zero.")
        if self.seed < 0:
            raise RewriterError("The seed must be zero or more.")
        _choose("kind of text", self.kind, tuple(KINDS))
        object.__setattr__(self, "backbone", self.backbone or next(iter(KINDS[self.kind])))
        _choose(f"{self.kind} backbone", self.backbone, tuple(KINDS[self.kind]))
        if self.pretrain and self.backbone != "flan-t5":
            raise RewriterError("Only the flan-t5 headline model is pre-trained on ad text.")
        if self.pretrained and not KINDS[self.kind][self.backbone]:
            raise RewriterError(f"The {self.backbone} model starts from no pretrained model.")
        _choose("shuffle", self.shuffle, SHUFFLES)
        for step in self.steps:
            _choose("training step", step, STEPS)
        if not {"shuffled", "best"} & set(self.steps):
            raise RewriterError('A model learns to reorder in the steps "shuffled" and "best": keep at least one.')
        if self.category and "best" not in self.steps:
            raise RewriterError('A category is learned in the step "best", which is left out.')
        if not self.alphas or self.alphas[0] <= 0 or not all(0 <= alpha < math.inf for alpha in self.alphas):
            raise RewriterError("The alphas must be zero or more, and the first above zero.")

    @property
    def start(self) -> str:
        return self.pretrained or KINDS[self.kind][self.backbone]


def _choose(what: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise RewriterError(f'There is no {what} "{value}": choose from {", ".join(choices)}.')
