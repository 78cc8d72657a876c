"""A recipe's optimiser, with its schedule and gradient clipping."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from functools import partial
from typing import Any
from unittest.mock import patch

import torch
from timm.optim import create_optimizer_v2, muon  # type: ignore[attr-defined]
from torch import Tensor, nn

from ..siamese.precision import float_type
from .recipes import Recipe


def _muon_in(dtype: torch.dtype) -> AbstractContextManager[object]:
    """timm's Muon always multiplies in bfloat16, which is 10 to 50 times slower on a CPU that has to emulate it."""
    return patch.object(muon, "zeropower_via_newtonschulz", partial(muon.zeropower_via_newtonschulz, dtype=dtype))


class ScheduledOptimiser:
    def __init__(self, rates: Iterable[tuple[Tensor, float]], recipe: Recipe) -> None:
        """`rates` gives each parameter with its peak learning rate."""
        self.recipe = recipe
        self.parameters: list[Tensor] = []
        groups: dict[tuple[float, float], list[Tensor]] = {}
        for parameter, rate in rates:
            self.parameters.append(parameter)
            groups.setdefault((rate, recipe.weight_decay if parameter.ndim > 1 else 0), []).append(parameter)
        options: list[Any] = [
            {"params": group, "lr": rate, "weight_decay": decay} for (rate, decay), group in groups.items()
        ]
        self.inner = create_optimizer_v2(options, recipe.optimiser, lr=recipe.learning_rate)
        self.rates = [rate for rate, _ in groups]
        self.dtype = float_type(self.parameters[0].device)

    def step(self, number: int) -> None:
        for group, rate in zip(self.inner.param_groups, self.rates, strict=True):
            group["lr"] = rate * self.recipe.rate_factor(number)
        nn.utils.clip_grad_norm_(self.parameters, self.recipe.gradient_clip, foreach=True)
        with _muon_in(self.dtype):
            self.inner.step()
        self.inner.zero_grad()
