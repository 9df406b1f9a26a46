"""Label-wise attention (equations 4.2 to 4.4), with the hierarchical decoder (4.7)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

# Codes are taken in blocks of at most this many numbers in A or in D, which backpropagation computes again.
_BLOCK_WEIGHTS = 2**23
_BLOCK_WEIGHTS_ON_GPU = 2**27
_INITIAL_SPREAD = 0.03


class Head(nn.Module):
    """`paths[i]` are the rows of `nodes` that sum to code i's attention vector: its own, i, and its ancestors'.

    As in the published code, and unlike in 4.4, each code has a bias. With `tangents`, (codes, dim), which stay fixed,
    the attention vector also gets the code's tangent times a learned matrix.
    """

    paths: Tensor
    tangents: Tensor | None

    def __init__(self, width: int, paths: Sequence[Sequence[int]], tangents: Tensor | None = None) -> None:
        super().__init__()
        nodes, depth = max(map(max, paths)) + 1, max(map(len, paths))
        self.mix = nn.Parameter(torch.randn(width, width) * _INITIAL_SPREAD)
        self.nodes = nn.Parameter(torch.randn(nodes, width) * _INITIAL_SPREAD)
        self.output = nn.Parameter(torch.randn(len(paths), width) * _INITIAL_SPREAD)
        self.bias = nn.Parameter(torch.zeros(len(paths)))
        self.register_buffer(
            "paths", torch.tensor([[*path, *[-1] * (depth - len(path))] for path in paths]), persistent=False
        )
        self.register_buffer("tangents", tangents)
        if tangents is not None:
            self.lift = nn.Parameter(torch.randn(tangents.shape[1], width) * _INITIAL_SPREAD)
            self.nodes.data[: len(paths)][tangents.any(dim=1)] = 0

    def queries(self) -> Tensor:
        """W, (codes, width)."""
        summed = nn.functional.embedding_bag(
            self.paths.clamp(min=0), self.nodes, mode="sum", per_sample_weights=(self.paths >= 0).to(self.nodes.dtype)
        )
        return summed if self.tangents is None else summed + self.tangents @ self.lift

    def keys(self, hidden: Tensor) -> Tensor:
        """Z = tanh(HV)."""
        return torch.tanh(hidden @ self.mix)

    def forward(self, hidden: Tensor, mask: Tensor) -> Tensor:
        """From H, (notes, tokens, width), and which tokens are no padding, to log-odds, (notes, codes)."""
        keys, budget = self.keys(hidden), _BLOCK_WEIGHTS_ON_GPU if hidden.is_cuda else _BLOCK_WEIGHTS
        notes, tokens, width = hidden.shape
        size = max(1, budget // (notes * max(tokens, width)))
        blocks = zip(torch.split(self.queries(), size), torch.split(self.output, size), strict=True)
        again = torch.is_grad_enabled() and size < len(self.bias)
        parts = [
            checkpoint(_block, *block, keys, hidden, mask, use_reentrant=False)
            if again
            else _block(*block, keys, hidden, mask)
            for block in blocks
        ]
        return torch.cat(parts, dim=1) + self.bias


def attention(queries: Tensor, keys: Tensor, mask: Tensor) -> Tensor:
    """A = softmax(WZᵀ) over the tokens that are no padding, (notes, codes, tokens)."""
    return (queries @ keys.mT).masked_fill(~mask[:, None], -torch.inf).softmax(dim=-1)


def _block(queries: Tensor, output: Tensor, keys: Tensor, hidden: Tensor, mask: Tensor) -> Tensor:
    """⟨L, D⟩ with D = AH."""
    return ((attention(queries, keys, mask) @ hidden) * output).sum(dim=-1)
