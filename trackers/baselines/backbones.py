"""The baselines' own backbones. Unpadded where their authors' are, and fed raw 0-255 pixels."""

from collections import OrderedDict
from pathlib import Path

import torch
import torch.nn.functional as F
import torchvision
from torch import Tensor, nn

from ..siamese.backbones import Backbone, Stages, TimmBackbone, three_stages


class RawBackbone(Backbone):
    has_imagenet = False

    def __init__(self, body: nn.Module, channels: list[int], *, bgr: bool) -> None:
        super().__init__(body, channels, mean=(0.0, 0.0, 0.0), deviation=(1 / 255,) * 3)
        self.bgr = bgr

    def prepare(self, pixels: Tensor) -> Tensor:
        return super().prepare(pixels.flip(-1) if self.bgr else pixels)


# inputs, outputs, kernel, stride, SiamFC's groups
_ALEXNET = [(3, 96, 11, 2, 1), (96, 256, 5, 1, 2), (256, 384, 3, 1, 1), (384, 384, 3, 1, 2), (384, 256, 3, 1, 2)]


def _alexnet(*, siamfc: bool) -> RawBackbone:
    blocks: OrderedDict[str, nn.Module] = OrderedDict()
    for number, (inputs, outputs, kernel, stride, groups) in enumerate(_ALEXNET, 1):
        block = nn.Sequential(nn.Conv2d(inputs, outputs, kernel, stride, groups=groups if siamfc else 1))
        if number < 5 or not siamfc:
            block.append(nn.BatchNorm2d(outputs, eps=1e-6 if siamfc else 1e-5))
        if number < 5:
            block.append(nn.ReLU())
        if number < 3:
            block.append(nn.MaxPool2d(3, 2))
        blocks[f"conv{number}"] = block
    return RawBackbone(Stages(nn.Sequential(blocks), ["conv5"]), [256], bgr=not siamfc)


class PysotResNet(RawBackbone):
    """ResNet-50 at stride 8, with 3x3 shortcuts into its last three stages."""

    has_imagenet = True

    def __init__(self) -> None:
        model = torchvision.models.resnet50(replace_stride_with_dilation=[False, True, True])
        model.conv1.padding = model.layer2[0].conv2.padding = (0, 0)
        for stage in (model.layer2, model.layer3, model.layer4):
            like, narrow = stage[0].conv2, stage[0].downsample[0]
            stage[0].downsample[0] = nn.Conv2d(
                narrow.in_channels, narrow.out_channels, 3, like.stride, like.padding, like.dilation, bias=False
            )
        super().__init__(Stages(model, ["layer2", "layer3", "layer4"]), [512, 1024, 2048], bgr=True)

    @torch.no_grad()
    def load_imagenet(self, folder: Path | None = None) -> None:
        """Rewrite the ordinary ResNet-50's weights so that this network computes the same function."""
        ordinary = TimmBackbone("resnet50.tv_in1k", 32)
        ordinary.load_imagenet(folder)
        state = ordinary.body.state_dict()
        for stage in (2, 3, 4):
            key = f"layer{stage}.0.downsample.0.weight"
            state[key] = F.pad(state[key], (1, 1, 1, 1))
        stem = state["conv1.weight"] / ordinary.deviation[:, None, None]
        state["bn1.running_mean"] += (stem * ordinary.mean[:, None, None]).sum((1, 2, 3))
        state["conv1.weight"] = stem.flip(1)
        self.body.get_submodule("layers").load_state_dict(state)


def build(name: str, stride: int) -> Backbone:
    if name == "pysot-resnet50":
        return PysotResNet()
    if name in ("siamfc-alexnet", "pysot-alexnet"):
        return _alexnet(siamfc=name == "siamfc-alexnet")
    return three_stages(name, stride)
