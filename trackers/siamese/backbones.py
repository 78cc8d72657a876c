"""Backbones: RGB pixels in, a list of feature maps out."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import timm
import torch
import torchvision
from huggingface_hub import try_to_load_from_cache
from safetensors import SafetensorError
from safetensors.torch import load_file
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch import Tensor, nn
from torchvision.models._utils import IntermediateLayerGetter

from harness import InputError
from harness.files import zipped_checkpoint

from ..hub import download
from .messages import summary


class Backbone(nn.Module):
    """`body` maps what `prepare` makes of the pixels to one map for each entry of `channels`."""

    mean: Tensor
    deviation: Tensor
    has_imagenet = True

    def __init__(
        self,
        body: nn.Module,
        channels: list[int],
        mean: tuple[float, ...] = IMAGENET_DEFAULT_MEAN,
        deviation: tuple[float, ...] = IMAGENET_DEFAULT_STD,
    ) -> None:
        super().__init__()
        self.body = body
        self.channels = channels
        self.register_buffer("mean", 255 * torch.tensor(mean), persistent=False)
        self.register_buffer("deviation", 255 * torch.tensor(deviation), persistent=False)

    def prepare(self, pixels: Tensor) -> Tensor:
        """(B, H, W, 3) uint8 RGB -> (B, 3, H, W) float32, channels-last in memory."""
        # Whole rows at a time, since a last axis of 3 is too short to vectorise.
        mean, deviation = (each.repeat(pixels.shape[2]) for each in (self.mean, self.deviation))
        return (pixels.flatten(2) - mean).div_(deviation).reshape(pixels.shape).permute(0, 3, 1, 2)

    def forward(self, pixels: Tensor) -> list[Tensor]:
        return list(self.body(self.prepare(pixels)))

    def load_imagenet(self, folder: Path | None = None) -> None:
        """Load ImageNet weights, from `folder` if given and otherwise from where they are published."""
        raise NotImplementedError


class TimmBackbone(Backbone):
    """Stages of a timm model, dilated so that no stride exceeds `stride`."""

    key_prefix = ""

    def __init__(self, name: str, stride: int, stages: tuple[int, ...] = (-3, -2, -1)) -> None:
        if not timm.is_model(name):
            raise InputError(f"Unknown backbone '{name}': use a timm model name, alexnet or shufflenetv2.")
        options: dict[str, Any] = {"features_only": True, "out_indices": stages}
        try:
            body: Any = timm.create_model(name, output_stride=stride, **options)
        except AssertionError, TypeError:  # how timm's models say that they cannot dilate
            body = timm.create_model(name, **options)
        if stride not in body.feature_info.reduction():
            raise InputError(f"Backbone '{name}' has no stage with stride {stride}.")
        source = body.pretrained_cfg
        super().__init__(body, body.feature_info.channels(), source["mean"], source["std"])
        self.name = name
        self.repository: str = source.get("hf_hub_id", f"timm/{name}")

    def load_imagenet(self, folder: Path | None = None) -> None:
        file = folder / "model.safetensors" if folder else self._download()
        if not file.is_file():
            raise InputError(f"{file} is missing. {self._advice}")
        try:
            state = load_file(file)
        except (OSError, SafetensorError) as error:
            raise InputError(f"{file} cannot be read ({summary(error)}). {self._advice}") from error
        # timm flattens some models' module names when it cuts them into stages.
        by_flat_name = {key.removeprefix(self.key_prefix).replace(".", "_"): value for key, value in state.items()}
        wanted = {key: value for key, value in self.body.state_dict().items() if "num_batches" not in key}
        found = {key: by_flat_name.get(key.replace(".", "_")) for key in wanted}
        if any(value is None or value.shape != wanted[key].shape for key, value in found.items()):
            raise InputError(f"{file} does not hold the weights of {self.name}. {self._advice}")
        self.body.load_state_dict(found)

    @property
    def _advice(self) -> str:
        return _copy_by_hand(f"https://huggingface.co/{self.repository}/resolve/main/model.safetensors", "FOLDER")

    def _download(self) -> Path:
        if isinstance(cached := try_to_load_from_cache(self.repository, "model.safetensors"), str):
            return Path(cached)
        logging.getLogger("harness").info("Downloading the backbone %s", self.repository)
        try:
            return download(self.repository, "model.safetensors")
        except Exception as error:  # the hub's HTTP library has errors of its own, and has changed between releases
            raise InputError(
                f"The backbone {self.repository} could not be downloaded ({summary(error)}). {self._advice}"
            ) from error


def _copy_by_hand(address: str, folder: str) -> str:
    return f"Save {address} in {folder}, from a machine that can reach it, and pass --set backbone_dir=FOLDER."


class DetrResNet(TimmBackbone):
    """ImageNet's ResNet-50 as DETR (Carion et al.) left it after training on COCO, which taught it where things end."""

    NAME = "resnet50.detr_coco"
    key_prefix = "model.backbone.conv_encoder.model."

    def __init__(self, stride: int) -> None:
        super().__init__("resnet50.tv_in1k", stride)
        self.name, self.repository = self.NAME, "facebook/detr-resnet-50"


class Stages(nn.Module):
    def __init__(self, model: nn.Module, names: list[str]) -> None:
        super().__init__()
        self.layers = IntermediateLayerGetter(model, {name: name for name in names})

    def forward(self, image: Tensor) -> list[Tensor]:
        return list(self.layers(image).values())


def _alexnet() -> Stages:
    layers = torchvision.models.alexnet().features
    # Padded, so that its strides are exactly 8, 16 and 16.
    layers[0].padding = (5, 5)
    layers[2].padding = layers[5].padding = 1
    return Stages(layers, ["4", "9", "11"])


def _shufflenet() -> Stages:
    return Stages(torchvision.models.shufflenet_v2_x1_0(), ["stage2", "stage3", "stage4"])


OWN: dict[str, tuple[Callable[[], Stages], list[int], str]] = {
    "alexnet": (_alexnet, [192, 256, 256], torchvision.models.AlexNet_Weights.IMAGENET1K_V1.url),
    "shufflenetv2": (_shufflenet, [116, 232, 464], torchvision.models.ShuffleNet_V2_X1_0_Weights.IMAGENET1K_V1.url),
}
"""Each one's maker, channels and ImageNet weights."""


class TorchvisionBackbone(Backbone):
    """The two backbones of the paper's Table 4 that timm lacks."""

    def __init__(self, name: str) -> None:
        make, channels, self.address = OWN[name]
        super().__init__(make(), channels)
        self.name = name

    def load_imagenet(self, folder: Path | None = None) -> None:
        layers = self.body.get_submodule("layers")
        file = Path(folder or torch.hub.get_dir(), "checkpoints", self.address.rpartition("/")[2])
        try:
            if not file.exists():
                file.parent.mkdir(parents=True, exist_ok=True)
                torch.hub.download_url_to_file(self.address, str(file), hash_prefix=file.stem.rpartition("-")[2])
            with file.open("rb") as opened:
                state = torch.load(zipped_checkpoint(opened), "cpu", weights_only=True)
            state = {key.removeprefix("features."): value for key, value in state.items()}
            layers.load_state_dict({key: state[key] for key in layers.state_dict() if "num_batches" not in key})
        except Exception as error:  # of the network, the unpickler or a file of other weights
            raise InputError(
                f"The ImageNet weights of {self.name} could not be downloaded or read ({summary(error)}). "
                f"{_copy_by_hand(self.address, 'FOLDER/checkpoints')}"
            ) from error


def three_stages(name: str, stride: int) -> Backbone:
    if name == DetrResNet.NAME:
        return DetrResNet(stride)
    return TorchvisionBackbone(name) if name in OWN else TimmBackbone(name, stride)
