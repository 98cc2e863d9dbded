"""Beam search for the likeliest order of a title's tokens."""

import torch
from torch import Tensor

from rewriter.pointer.network import NEVER, Memory, PointerNetwork

UNCHANGED = 1.5
"""Added to the score of the order given. The habits know nothing of it, and would outvote the network."""


def twins(titles: list[list[str]], width: int, device: torch.device) -> Tensor:
    """(titles, tokens, tokens): which tokens are the same text. Pointing at either of two twins writes one title."""
    firsts = [[title.index(token) for token in title] + list(range(len(title), width)) for title in titles]
    table = torch.tensor(firsts, device=device)
    return table[:, :, None] == table[:, None]


def search(network: PointerNetwork, memory: Memory, same: Tensor, habits: Tensor, beams: int) -> Tensor:
    """(titles, tokens): each title's best order. Entries past its length mean nothing.

    `habits` holds each title's `Habits.scores`, padded, which are added to the network's log-probabilities.
    """
    titles, tokens = memory.padding.shape
    device = memory.padding.device
    rows = torch.arange(titles, device=device)[:, None]
    scores = torch.full((titles, beams), NEVER, device=device)
    scores[:, 0] = 0
    before = previous = torch.full((titles, beams), -1, device=device)
    used = torch.zeros(titles, beams, tokens, dtype=torch.bool, device=device)
    unchanged = torch.ones(titles, beams, dtype=torch.bool, device=device)
    orders = torch.zeros(titles, beams, tokens, dtype=torch.long, device=device)
    states = memory.values.new_zeros(titles, beams, memory.values.shape[2])
    for step in range(tokens):
        fed = network.inputs(memory, before, previous).flatten(0, 1)[:, None]
        states = network.advance(fed, states.flatten(0, 1)).view_as(states)
        choices = _pool_twins(network.point(memory, states, previous, used)[:, :, 0], same)
        choices += habits[rows, before + 1, previous + 1, 1:]
        last = memory.padding.sum(1)[:, None, None] == tokens - step - 1
        choices += last * habits[rows, previous + 1, 1:, 0]
        choices -= UNCHANGED * (unchanged[..., None] & ~same[:, None, step])
        choices = choices.masked_fill(used | memory.padding[:, None], 10 * NEVER)
        # A title that has ended keeps its beams as they are.
        ended = memory.padding[:, step, None, None]
        choices = torch.where(ended, torch.where(torch.arange(tokens, device=device) == step, 0, 10 * NEVER), choices)
        scores, best = (scores[..., None] + choices).flatten(1).topk(beams)
        parents = best // tokens
        before, previous = previous[rows, parents], best % tokens
        states, orders = states[rows, parents], orders[rows, parents]
        used = used[rows, parents].scatter(2, previous[..., None], True)
        unchanged = unchanged[rows, parents] & same[rows, step, previous]
        orders[..., step] = previous
    return orders[:, 0]


def _pool_twins(choices: Tensor, same: Tensor) -> Tensor:
    """Give the likeliest of equal tokens the probability of them all, and the others none."""
    chances = choices.exp()  # (titles, beams, tokens)
    likeliest = (chances[:, :, None] * same[:, None]).amax(3)
    return (chances @ same.float()).log().clamp(min=NEVER).masked_fill(chances < likeliest, NEVER)
