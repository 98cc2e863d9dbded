"""One face for encoder-decoder models and for decoder-only ones, which read the source as a prompt."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import torch
import transformers
from torch import Tensor, nn

from rewriter.errors import RewriterError
from rewriter.language.constraint import Constraint, Pieces
from rewriter.language.prophetnet import correct
from rewriter.pretrained import open_pretrained

_IGNORED = -100
_PIECES_PER_WORD = 8


class LanguageModel(nn.Module):
    def __init__(self, name: str, *, causal: bool, weights: bool = True) -> None:
        super().__init__()
        kind = transformers.AutoModelForCausalLM if causal else transformers.AutoModelForSeq2SeqLM
        self.model, self.tokenizer = open_pretrained(kind, name, weights=weights)
        correct(self.model)
        config = self.model.config
        self.causal = causal
        self.end: int = config.eos_token_id
        self.start = self.end if causal else config.decoder_start_token_id
        if self.end is None or self.start is None:
            raise RewriterError(f"{name} names no token to start or to end a text with, so it cannot write titles.")
        self.pad = self.end if self.tokenizer.pad_token_id is None else self.tokenizer.pad_token_id
        marks = [] if causal else self.tokenizer("")["input_ids"]
        self._opening = marks[:-1]
        # A model's own habits, such as BART's ban on repeated trigrams, would fight the constraint.
        self.model.generation_config = transformers.GenerationConfig(
            decoder_start_token_id=self.start, eos_token_id=self.end, pad_token_id=self.pad
        )

    def pieces(self, words: Sequence[str]) -> list[Pieces]:
        """Each word by itself, so that it is spelled the same wherever it stands."""
        texts = [" " + word.encode(errors="replace").decode() for word in words]
        rows = self.tokenizer(texts, add_special_tokens=False, split_special_tokens=True)["input_ids"]
        return [tuple(row[:_PIECES_PER_WORD]) or (self.tokenizer.unk_token_id,) for row in rows]

    def surprise(self, sources: Sequence[Pieces], targets: Sequence[Pieces]) -> Tensor:
        """(titles, streams): each target's negative log-likelihood. Only ProphetNet has a second stream."""
        prompts = [self._prompt(source) for source in sources]
        if self.causal:
            ids, mask = self._padded([[*prompt, *target] for prompt, target in zip(prompts, targets, strict=True)])
            answers = [
                [*[_IGNORED] * (len(prompt) - 1), *target, self.end]
                for prompt, target in zip(prompts, targets, strict=True)
            ]
            output = self.model(input_ids=ids, attention_mask=mask, use_cache=False)
        else:
            ids, mask = self._padded(prompts)
            answers = [[*target, self.end] for target in targets]
            fed, _ = self._padded([[self.start, *target] for target in targets])
            output = self.model(input_ids=ids, attention_mask=mask, decoder_input_ids=fed, use_cache=False)
        labels, real = self._padded(answers)
        labels = labels.masked_fill(real == 0, _IGNORED)
        future = getattr(output, "logits_ngram", None)
        losses = []
        # Stream j predicts each piece without seeing the j before it, and Eq. 1 starts it at piece j.
        for ahead, logits in enumerate([output.logits, *(() if future is None else future.unbind(1))]):
            each = nn.functional.cross_entropy(logits.flatten(0, 1).float(), labels.flatten(), reduction="none")
            losses.append(each.view_as(labels)[:, ahead:].sum(1))
        return torch.stack(losses, 1)

    def reorder(self, titles: Sequence[Sequence[Pieces]], beams: int) -> list[Sequence[int]]:
        """The likeliest order of each title's units."""
        sources = [joined(units) for units in titles]
        ids, mask = self._padded([self._prompt(source) for source in sources], left=self.causal)
        given = ids.shape[1] if self.causal else 1
        constraints = [Constraint(units, self.end) for units in titles]
        written = self.model.generate(
            input_ids=ids,
            attention_mask=mask,
            num_beams=beams,
            max_new_tokens=max(map(len, sources)) + 1,
            prefix_allowed_tokens_fn=lambda row, sofar: constraints[row].allowed(tuple(sofar[given:].tolist())),
        )
        return [
            constraint.order(tuple(row)) or range(len(units))
            for constraint, row, units in zip(constraints, written[:, given:].tolist(), titles, strict=True)
        ]

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def _prompt(self, source: Pieces) -> list[int]:
        return [*self._opening, *source, self.end]

    def _padded(self, rows: Sequence[list[int]], *, left: bool = False) -> tuple[Tensor, Tensor]:
        width = max(map(len, rows))

        def fill(row: list[int], value: int) -> list[int]:
            return [value] * (width - len(row)) + row if left else row + [value] * (width - len(row))

        ids = torch.tensor([fill(row, self.pad) for row in rows], device=self.model.device)
        return ids, torch.tensor([fill([1] * len(row), 0) for row in rows], device=self.model.device)


def joined(units: Sequence[Pieces]) -> Pieces:
    return tuple(chain.from_iterable(units))
