"""Scenes gathered into batches of tensors, by step number."""

import sys
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from harness import InputError

from .recipes import QUICK_TRIM, Recipe
from .scenes import Scenes


class Batch(NamedTuple):
    search: Tensor
    templates: Tensor
    boxes: Tensor
    present: Tensor


def _one_thread(_: int) -> None:
    cv2.setNumThreads(0)


class Batches(Dataset[Batch]):
    """This process's share of each step."""

    def __init__(self, scenes: Scenes, recipe: Recipe, rank: int = 0, processes: int = 1) -> None:
        self.scenes, self.recipe, self.rank, self.processes = scenes, recipe, rank, processes
        if recipe.batch % (unit := recipe.augmentation.pairs * processes):
            raise InputError(f"The batch ({recipe.batch}) must be a multiple of {unit}.")

    def __getitem__(self, step: int) -> Batch:
        count = self.recipe.batch // self.recipe.augmentation.pairs
        quick = step < self.recipe.quick_share * self.recipe.steps
        side = self.scenes.design.search_size - QUICK_TRIM * quick
        numbers = range(step * count + self.rank, (step + 1) * count, self.processes)
        search, *per_pair = zip(*(self.scenes.make(number, side) for number in numbers), strict=True)
        return Batch(*map(torch.from_numpy, (np.stack(search), *map(np.concatenate, per_pair))))

    def from_step(self, first: int, workers: int, device: torch.device) -> Iterator[Batch]:
        steps = range(first, self.recipe.steps)
        # Forked workers share the labels. Started in any other way, each gets a copy.
        context = "fork" if workers and sys.platform == "linux" else None
        for batch in DataLoader(
            self,
            batch_size=None,
            sampler=steps,
            num_workers=workers,
            pin_memory=device.type == "cuda",
            worker_init_fn=_one_thread,
            multiprocessing_context=context,
        ):
            yield Batch(*(tensor.to(device, non_blocking=True) for tensor in batch))
