"""One network in training, with its optimiser."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save
from timm.optim import create_optimizer_v2  # type: ignore[attr-defined]
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from harness.files import write_atomically

from ..siamese.architectures import Architecture
from ..siamese.backbones import OWN
from ..siamese.network import SiameseNetwork, Targets
from ..siamese.precision import activation_ranges
from ..siamese.weights import RANGES, Card
from .recipes import Recipe


class Objective(nn.Module):
    """A network's losses on a batch, as one call for DDP to wrap."""

    def __init__(self, network: SiameseNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(
        self, templates: Tensor | Sequence[Tensor], search: Tensor | Sequence[Tensor], targets: Targets
    ) -> dict[str, Tensor]:
        """The crops come as pixels, or as a frozen backbone's maps."""
        network = self.network
        if isinstance(templates, Tensor) and isinstance(search, Tensor):
            templates, search = network.backbone(templates), network.backbone(search)
        maps = network.match(network.embed_template(list(templates)), network.embed_search(list(search)))
        return network.losses(maps, targets)


class Learner:
    def __init__(self, design: Architecture, recipe: Recipe, device: torch.device, backbone_dir: Path | None) -> None:
        torch.manual_seed(recipe.seed)
        self.recipe, self.device = recipe, device
        self.network = design.build()
        self.backbone_mode = self._start_backbone(design, backbone_dir)
        self.network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.optimiser = self._optimiser()
        self.rates = [group["lr"] for group in self.optimiser.param_groups]
        self.objective: nn.Module = Objective(self.network)
        if torch.distributed.is_initialized():
            # Without fusion, the backbone's last stage takes no part.
            unused = self.backbone_mode != "frozen"
            self.objective = DistributedDataParallel(self.objective, find_unused_parameters=unused)

    def _start_backbone(self, design: Architecture, backbone_dir: Path | None) -> str:
        backbone = self.network.backbone
        if not backbone.has_imagenet or (design.backbone in OWN and not self.recipe.torchvision_weights):
            return "scratch"
        backbone.load_imagenet(backbone_dir)
        backbone.eval()
        if self.recipe.backbone_rate == 0:
            backbone.requires_grad_(False)
            return "frozen"
        stem = next(module for module in backbone.modules() if isinstance(module, nn.Conv2d))
        for module in backbone.modules():
            if module is stem or isinstance(module, nn.BatchNorm2d):
                module.requires_grad_(False)
        return "fine-tuned"

    def _optimiser(self) -> torch.optim.Optimizer:
        recipe = self.recipe
        groups: dict[tuple[float, float], list[Tensor]] = {}
        for name, parameter in self.network.named_parameters():
            if parameter.requires_grad:
                gentle = name.startswith("backbone.") and self.backbone_mode == "fine-tuned"
                rate = recipe.backbone_rate if gentle else recipe.learning_rate
                groups.setdefault((rate, recipe.weight_decay if parameter.ndim > 1 else 0), []).append(parameter)
        options: list[Any] = [
            {"params": group, "lr": rate, "weight_decay": decay} for (rate, decay), group in groups.items()
        ]
        return create_optimizer_v2(options, recipe.optimiser, lr=recipe.learning_rate)

    def step(self, number: int, *batch: Any, dtype: torch.dtype) -> dict[str, Tensor]:
        for group, rate in zip(self.optimiser.param_groups, self.rates, strict=True):
            group["lr"] = rate * self.recipe.rate_factor(number)
        with torch.autocast(self.device.type, dtype, enabled=dtype != torch.float32):
            terms: dict[str, Tensor] = self.objective(*batch)
        torch.stack(list(terms.values())).sum().backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), self.recipe.gradient_clip, foreach=True)
        self.optimiser.step()
        self.optimiser.zero_grad()
        return {name: value.detach() for name, value in terms.items()}

    def trained_tensors(self) -> dict[str, Tensor]:
        return {
            name: tensor.contiguous()
            for name, tensor in self.network.state_dict().items()
            if not (self.backbone_mode == "frozen" and name.startswith("backbone."))
        }

    def export(self, file: Path, card: Card, typical_crops: Tensor) -> None:
        """Write what tracking needs. Matrices are halved in size; BatchNorm's variances could overflow."""
        tensors = {name: value.half() if value.ndim > 1 else value for name, value in self.trained_tensors().items()}
        backbone = self.network.backbone
        with torch.no_grad():
            if (ranges := activation_ranges(backbone, typical_crops)) is not None:
                tensors[RANGES] = ranges
        backbone.train(self.backbone_mode == "scratch")
        write_atomically(file, save(tensors, card.as_metadata()))
