"""The fused and 8-bit backbones, and what happens under a PyTorch whose private parts differ."""

import logging
from types import SimpleNamespace

import pytest
import torch
from torch.fx.experimental import proxy_tensor

from harness.base.logs import log
from harness.contracts.registry import Registry
from harness.running.resolving import resolve
from harness_trackers.siamese import backbones, precision
from harness_trackers.siamese.precision import FrozenBackbone, activation_ranges
from harness_trackers.siamese.quantising import _pool_bytes, max_pool

x86 = pytest.mark.skipif(not precision._cpu_has("avx2"), reason="packed convolutions need AVX2")


@pytest.fixture
def warnings(monkeypatch):
    said = []
    handler = logging.Handler(logging.WARNING)
    handler.emit = lambda record: said.append(record.getMessage())
    monkeypatch.setattr(log, "handlers", [handler])
    precision._cpu_has.cache_clear()
    yield said
    precision._cpu_has.cache_clear()


def used_backbone(name):
    """Untrained, but with statistics for BatchNorm to fold, and crops for it."""
    torch.manual_seed(0)
    backbone, pixels = backbones.three_stages(name, 16), torch.randint(0, 256, (4, 80, 80, 3), dtype=torch.uint8)
    for module in backbone.requires_grad_(False).modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1.0
            module.weight.uniform_(0.25, 0.5)  # timm starts each block's last gain at 0, which would hide the block
            module.bias.normal_(0, 0.2)
    backbone(pixels)
    return backbone.eval(), pixels


def errors(found, expected):
    return [float((each - exact).norm() / exact.norm()) for each, exact in zip(found, expected, strict=True)]


@pytest.mark.parametrize("name", ["resnet18", "mobilenetv2_100", "shufflenetv2", "alexnet", "efficientnet_b0"])
def test_folding_keeps_the_function(name, warnings):
    backbone, pixels = used_backbone(name)
    frozen = FrozenBackbone(backbone, torch.float32, None)
    for crops in (pixels, pixels[:3, :64, :64]):
        assert max(errors(frozen(crops), backbone(crops))) < 1e-4
    assert (len(frozen.bodies), warnings) == (2, [])
    assert (activation_ranges(backbone, pixels) is not None) == (name in ("resnet18", "alexnet"))


def test_freezing_leaves_the_backbone_as_it_was():
    backbone, pixels = used_backbone("resnet18")
    before = backbone(pixels)
    assert {stage.dtype for stage in FrozenBackbone(backbone, torch.bfloat16, None)(pixels)} == {torch.bfloat16}
    torch.testing.assert_close(backbone(pixels), before, atol=0, rtol=0)


@pytest.mark.parametrize("name", ["resnest14d", "ecaresnet26t"])
def test_attention_is_right_at_any_batch_size_whether_or_not_it_folds(name):
    backbone, pixels = used_backbone(name)
    frozen = FrozenBackbone(backbone, torch.float32, None)
    for crops in (pixels, pixels[:1]):
        assert max(errors(frozen(crops), backbone(crops))) < 1e-4


@x86
@pytest.mark.parametrize("name", ["resnet18", "alexnet"])
def test_eight_bits_round_but_stay_near(name, warnings):
    backbone, pixels = used_backbone(name)
    frozen = FrozenBackbone(backbone, torch.float32, activation_ranges(backbone, pixels))
    assert all(1e-3 < error < 0.1 for error in errors(frozen(pixels), backbone(pixels)))
    assert not warnings


@x86
def test_eight_bits_do_not_saturate_on_raw_pixels(warnings):
    """pysot's backbones take the image unnormalised, so its bytes start at zero, as a ReLU's do, but are larger."""
    body = torch.nn.Sequential(torch.nn.Conv2d(3, 16, 3, bias=False)).requires_grad_(False)
    body[0].weight.fill_(1)
    backbone = backbones.Backbone(backbones.Stages(body, ["0"]), [16], (0.0,) * 3, (1 / 255,) * 3)
    dark, white = (torch.full((1, 16, 16, 3), shade, dtype=torch.uint8) for shade in (100, 255))
    frozen = FrozenBackbone(backbone, torch.float32, activation_ranges(backbone, white))
    for pixels in (dark, white):  # the probe sees only the first
        assert max(errors(frozen(pixels), backbone(pixels))) < 0.01
    assert not warnings


def boxes(**settings):
    clip = Registry().dataset("demo").sequences[0]
    tracker = resolve(Registry(), ["tsdtrack-alexnet"], list(settings.items()))[0].build()
    tracker.init(clip.frames.at(0), tuple(clip.boxes[0]))
    return [tracker.update(clip.frames.at(index)) for index in (1, 2)]


@pytest.fixture(scope="module")
def plain_boxes():
    return boxes(precision="float32")


def gone(*_, **__):
    raise RuntimeError("expected at most 3 arguments\nand pages of overloads")


def missing(_):
    return SimpleNamespace(default=gone, binary=gone)


def halved(operator):
    """As if the meaning of an argument had changed: nothing is raised."""

    def call(*arguments):
        result = operator.default(*arguments)
        return (result / 2).to(result.dtype)

    return SimpleNamespace(default=call)


@pytest.mark.parametrize(("change", "cause"), [(missing, "RuntimeError: expected at most 3"), (halved, "% off")])
@pytest.mark.parametrize(
    ("setting", "library", "name"),
    [
        pytest.param("auto", "onednn", "qconv2d_pointwise", marks=x86),
        pytest.param("half", "mkldnn", "_convolution_pointwise", marks=x86),
    ],
)
def test_a_changed_operator_costs_only_speed(monkeypatch, warnings, plain_boxes, setting, library, name, change, cause):
    operators = getattr(torch.ops, library)
    monkeypatch.setattr(operators, name, change(getattr(operators, name)))
    assert boxes(precision=setting) == plain_boxes
    (warning,) = warnings
    assert cause in warning
    assert "Falling back to the plain network" in warning
    assert "\n" not in warning


@pytest.fixture
def nothing_private(monkeypatch, plain_boxes):
    for name in [name for name in dir(torch.cpu) if name.startswith("_is_")]:
        monkeypatch.delattr(torch.cpu, name)
    monkeypatch.setattr(torch.ops, "mkldnn", None)
    monkeypatch.setattr(torch.ops, "onednn", None)
    monkeypatch.delattr(proxy_tensor, "make_fx")


def test_float32_needs_nothing_private(nothing_private, warnings, plain_boxes):
    assert boxes(precision="float32") == plain_boxes
    assert not warnings


def test_the_default_and_training_survive_without_it_too(nothing_private, warnings, plain_boxes):
    assert boxes() == plain_boxes
    assert "Falling back" in warnings[-1]
    backbone, pixels = used_backbone("alexnet")
    assert activation_ranges(backbone, pixels) is None
    frozen = FrozenBackbone(backbone, precision.float_type(torch.device("cpu")), None)
    assert errors(frozen(pixels), backbone(pixels)) == [0, 0, 0]


@pytest.mark.parametrize("seed", range(12))
def test_pooling_bytes_gives_what_pytorch_does(seed):
    generator = torch.Generator().manual_seed(seed)
    kernel, stride, sides = (
        torch.randint(*span, (2,), generator=generator).tolist() for span in ((2, 5), (1, 4), (5, 30))
    )
    padding = [size // 2 * (seed % 2) for size in kernel]
    image = torch.randint(256, (2, 3, *sides), dtype=torch.uint8, generator=generator)
    expected = torch.nn.functional.max_pool2d(image.float(), kernel, stride, padding)
    assert torch.equal(max_pool(image, kernel, stride, padding).float(), expected)


@pytest.mark.parametrize("geometry", [[[2, 2]], [[2, 2], []], [[3], [2]], [[3, 3], [2, 2], [0, 0], [1, 1], True]])
def test_every_traced_form_of_pooling_runs_on_bytes(geometry):
    image = torch.randint(256, (1, 2, 10, 10), dtype=torch.uint8, generator=torch.Generator().manual_seed(0))
    expected, _ = torch.ops.aten.max_pool2d_with_indices(image.float(), *geometry)
    assert torch.equal(_pool_bytes(image, *geometry)[0].float(), expected)
