"""The transformer fusion network: pooling attention across three backbone stages."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn


def pool(feature_map: Tensor, ratio: int) -> Tensor:
    """Average (B, H, W, C) over ratio x ratio cells, rounding up so that a 5x5 template keeps its edge."""
    if ratio == 1:
        return feature_map
    return F.avg_pool2d(feature_map.permute(0, 3, 1, 2), ratio, ceil_mode=True).permute(0, 2, 3, 1)


class PoolingAttentionBlock(nn.Module):
    """The paper's PAB: pre-norm attention to a pooled context, then an MLP. No positional encoding."""

    def __init__(self, channels: int, heads: int, mlp_ratio: int) -> None:
        super().__init__()
        self.heads = heads
        self.query = nn.Sequential(nn.LayerNorm(channels), nn.Linear(channels, channels))
        self.key_value = nn.Sequential(nn.LayerNorm(channels), nn.Linear(channels, 2 * channels))
        self.output = nn.Linear(channels, channels)
        hidden = channels * mlp_ratio
        self.mlp = nn.Sequential(
            nn.LayerNorm(channels), nn.Linear(channels, hidden), nn.ReLU(), nn.Linear(hidden, channels)
        )

    def forward(self, tokens: Tensor, context: Tensor) -> Tensor:
        """(B, H, W, C) `tokens` attend to an already pooled (B, h, w, C) `context`."""
        queries, keys, values = map(self._split, (self.query(tokens), *self.key_value(context).chunk(2, -1)))
        # Written out: for so few keys, scaled_dot_product_attention's backward pass is ten times slower on a CPU.
        attended = (queries @ (keys * keys.shape[-1] ** -0.5).mT).softmax(-1) @ values
        tokens = tokens + self.output(attended.transpose(1, 2).reshape(tokens.shape))
        refined: Tensor = tokens + self.mlp(tokens)
        return refined

    def _split(self, tokens: Tensor) -> Tensor:
        return torch.unflatten(tokens.flatten(1, 2), -1, (self.heads, -1)).transpose(1, 2)


class Fusion(nn.Module):
    def __init__(self, inputs: Sequence[int], channels: int, heads: int, mlp_ratio: int) -> None:
        super().__init__()
        self.project = nn.ModuleList(nn.Linear(width, channels) for width in inputs)
        self.across = nn.ModuleList(PoolingAttentionBlock(channels, heads, mlp_ratio) for _ in inputs)
        self.refine = nn.ModuleList(PoolingAttentionBlock(channels, heads, mlp_ratio) for _ in range(2))

    def forward(self, stages: Sequence[Tensor]) -> Tensor:
        """F3, F4 and F5, each (B, H, W, C), fused at the resolution of F4."""
        # Pooling and projection are both linear, so pooling F3 first gives the same for a 16th of the work.
        fine = self.project[0](pool(stages[0], 4))
        middle, coarse = self.project[1](stages[1]), self.project[2](stages[2])
        first, second, third = self.across
        fused: Tensor = first(middle, fine) + second(middle, pool(middle, 2)) + third(middle, coarse)
        for block in self.refine:
            fused = block(fused, pool(fused, 2))
        return fused


class MiddleStage(nn.Module):
    """The ablation without fusion: F4, projected."""

    def __init__(self, inputs: Sequence[int], channels: int) -> None:
        super().__init__()
        self.project = nn.Linear(inputs[1], channels)

    def forward(self, stages: Sequence[Tensor]) -> Tensor:
        projected: Tensor = self.project(stages[1])
        return projected
