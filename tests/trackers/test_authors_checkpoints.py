"""The authors' files: their keys and shapes are written out here from their module definitions."""

import io
import os
import pickle
from pathlib import Path

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from harness import InputError
from harness_trackers.baselines.checkpoints import read_state_dict
from harness_trackers.catalogue import VARIANTS
from harness_trackers.siamese.loading import load_network

OUR_BACKBONE = "backbone.body.layers"
ALEXNET = [(96, 3, 11), (256, 96, 5), (384, 256, 3), (384, 384, 3), (256, 384, 3)]


def conv(theirs, ours, outputs, inputs, kernel, *, bias=False):
    """Like every layout here, rows of their key, our key and the shape."""
    yield f"{theirs}.weight", f"{ours}.weight", (outputs, inputs, kernel, kernel)
    if bias:
        yield f"{theirs}.bias", f"{ours}.bias", (outputs,)


def norm(theirs, ours, width, parts=("weight", "bias", "running_mean", "running_var")):
    return ((f"{theirs}.{part}", f"{ours}.{part}", (width,)) for part in parts)


def conv_norm(theirs, ours, outputs, inputs, kernel, *, bias=False):
    yield from conv(f"{theirs}.0", f"{ours}.0", outputs, inputs, kernel, bias=bias)
    yield from norm(f"{theirs}.1", f"{ours}.1", outputs)


def depthwise_head(theirs, level, classes, sides):
    for branch, outputs in (("cls", classes), ("loc", sides)):
        ours = f"{branch}.levels.{level}"
        for part, kernel in (("conv_kernel", 3), ("conv_search", 3), ("head", 1)):
            yield from conv_norm(f"{theirs}.{branch}.{part}", f"{ours}.{part}", 256, 256, kernel)
        yield from conv(f"{theirs}.{branch}.head.3", f"{ours}.head.3", outputs, 256, 1, bias=True)


def resnet_and_neck():
    yield from conv("backbone.conv1", f"{OUR_BACKBONE}.conv1", 64, 3, 7)
    yield from norm("backbone.bn1", f"{OUR_BACKBONE}.bn1", 64)
    inputs = 64
    for stage, (blocks, width) in enumerate([(3, 64), (4, 128), (6, 256), (3, 512)], 1):
        for block in range(blocks):
            theirs, ours = (f"{root}.layer{stage}.{block}" for root in ("backbone", OUR_BACKBONE))
            for number, shape in enumerate([(width, inputs, 1), (width, width, 3), (4 * width, width, 1)], 1):
                yield from conv(f"{theirs}.conv{number}", f"{ours}.conv{number}", *shape)
                yield from norm(f"{theirs}.bn{number}", f"{ours}.bn{number}", shape[0])
            if block == 0:
                kernel = 1 if stage == 1 else 3
                yield from conv_norm(f"{theirs}.downsample", f"{ours}.downsample", 4 * width, inputs, kernel)
            inputs = 4 * width
    for level, width in enumerate((512, 1024, 2048)):
        yield from conv_norm(f"neck.downsample{level + 2}.downsample", f"neck.{level}", 256, width, 1)


def siamfc():
    for number, (outputs, inputs, kernel) in enumerate(ALEXNET, 1):
        theirs, ours, groups = f"backbone.conv{number}", f"{OUR_BACKBONE}.conv{number}", (1, 2, 1, 2, 2)[number - 1]
        yield from conv(f"{theirs}.0", f"{ours}.0", outputs, inputs // groups, kernel, bias=True)
        yield from norm(f"{theirs}.1", f"{ours}.1", outputs) if number < 5 else ()


def siamrpn():
    for number, (index, shape) in enumerate(zip((0, 4, 8, 11, 14), ALEXNET, strict=True), 1):
        yield from conv(f"backbone.features.{index}", f"{OUR_BACKBONE}.conv{number}.0", *shape, bias=True)
        yield from norm(f"backbone.features.{index + 1}", f"{OUR_BACKBONE}.conv{number}.1", shape[0])
    yield from depthwise_head("rpn_head", 0, 10, 20)


def siamrpn_trainable():
    for number, shape in enumerate(ALEXNET, 1):
        yield from conv_norm(f"backbone.layer{number}", f"{OUR_BACKBONE}.conv{number}", *shape, bias=True)
    yield from depthwise_head("rpn_head", 0, 10, 20)


def siamrpn_plus_plus_otb():
    yield from resnet_and_neck()
    for level in range(3):
        yield from depthwise_head(f"rpn_head.rpn{level + 2}", level, 10, 20)


def siamrpn_plus_plus():
    yield from siamrpn_plus_plus_otb()
    yield from [("rpn_head.cls_weight", "cls.weights", (3,)), ("rpn_head.loc_weight", "loc.weights", (3,))]


def siamban():
    yield from resnet_and_neck()
    for level in range(3):
        yield from depthwise_head(f"head.box{level + 2}", level, 2, 4)
    yield from [("head.cls_weight", "cls.weights", (3,)), ("head.loc_weight", "loc.weights", (3,))]
    yield "head.loc_scale", "loc_scale", (3,)


def siamcar():
    yield from resnet_and_neck()
    yield from conv("down", "down", 256, 768, 1, bias=True)
    for tower in ("cls_tower", "bbox_tower"):
        for index in (0, 3, 6, 9):
            yield from conv(f"car_head.{tower}.{index}", f"{tower}.{index}", 256, 256, 3, bias=True)
            yield from norm(f"car_head.{tower}.{index + 1}", f"{tower}.{index + 1}", 256, ("weight", "bias"))
    for head, outputs in (("cls_logits", 2), ("bbox_pred", 4), ("centerness", 1)):
        yield from conv(f"car_head.{head}", head, outputs, 256, 3, bias=True)


def weights(layout):
    """No two tensors, and no two of a tensor's first rows, are alike. The other axes take no room."""
    return {
        theirs: (10_000.0 * number + torch.arange(shape[0])).reshape(-1, *[1] * len(shape[1:])).expand(shape)
        for number, (theirs, _, shape) in enumerate(layout())
    }


def load(name, stored):
    torch.save(stored, "model.pth")
    return load_network(VARIANTS[name].model(Path("model.pth")))[0]


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("siamfc", siamfc),
        ("siamrpn", siamrpn),
        ("siamrpn", siamrpn_trainable),
        ("siamrpn++", siamrpn_plus_plus),
        ("siamrpn++", siamrpn_plus_plus_otb),
        ("siamban", siamban),
        ("siamcar", siamcar),
    ],
)
def test_each_tensor_lands_in_its_layer(name, layout):
    stored = weights(layout)
    network = load(name, {"epoch": 20, "state_dict": {f"module.{key}": value for key, value in stored.items()}})
    loaded = {key: value for key, value in network.state_dict().items() if "num_batches" not in key}
    for theirs, ours, _ in layout():
        assert torch.equal(loaded.pop(ours), stored[theirs]), theirs
    equal_shares = {"cls.weights": [1, 1, 1], "loc.weights": [1, 1, 1]} if layout is siamrpn_plus_plus_otb else {}
    assert {key: value.tolist() for key, value in loaded.items()} == equal_shares


def test_siamcars_transposed_convolution_computes_the_same():
    torch.manual_seed(0)
    theirs, responses = torch.nn.ConvTranspose2d(768, 256, 1).requires_grad_(False), torch.randn(1, 768, 3, 3)
    network = load("siamcar", weights(siamcar) | theirs.state_dict(prefix="down."))
    torch.testing.assert_close(network.down(responses), F.conv_transpose2d(responses, theirs.weight, theirs.bias))


@pytest.mark.parametrize("zipped", [True, False])
@pytest.mark.parametrize("module", [b"numpy.core.multiarray", b"numpy._core.multiarray"])
def test_a_training_snapshot_with_numpy_scalars(module, zipped):
    class NumpyPickler(pickle.Pickler):
        """Names the scalars' module as NumPy 1 or 2 does."""

        def __init__(self, file, protocol):
            self.file, self.buffer = file, io.BytesIO()
            super().__init__(self.buffer, protocol)

        def dump(self, value):
            super().dump(value)
            self.file.write(self.buffer.getvalue().replace(b"numpy._core.multiarray", module))

    class Pickling:
        __name__, Pickler, dump = "pickle", NumpyPickler, staticmethod(pickle.dump)

    groups = [{"lr": np.float64(0.005), "initial_lr": np.float32(0.1), "step": np.int64(7), "params": [0]}]
    snapshot = {"epoch": 20, "state_dict": {"weight": torch.arange(3.0)}, "optimizer": {"param_groups": groups}}
    torch.save(snapshot, "snapshot.pth", Pickling(), _use_new_zipfile_serialization=zipped)
    assert module + b"\nscalar" in Path("snapshot.pth").read_bytes()
    assert read_state_dict(Path("snapshot.pth"))["weight"].tolist() == [0, 1, 2]
    with pytest.raises(pickle.UnpicklingError):  # nothing stays allowed afterwards
        torch.load("snapshot.pth", weights_only=True)


class MakesAFolder:
    def __reduce__(self):
        return os.mkdir, ("made",)


@pytest.mark.parametrize("zipped", [True, False])
@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        ({"state_dict": {"weight": torch.ones(1)}, "extra": MakesAFolder()}, "pickled .*mkdir"),
        (torch.nn.Linear(1, 1), "pickled torch.nn.modules.linear.Linear"),
        ({"net": {"weight": torch.ones(1)}, "epoch": 3}, "holds the keys net, epoch"),
        (torch.ones(3), "holds a Tensor"),
    ],
)
def test_other_contents_are_named_and_never_run(stored, cause, zipped):
    torch.save(stored, "model.pth", _use_new_zipfile_serialization=zipped)
    with pytest.raises(InputError, match=f"{cause}.*torch.save\\(model.state_dict"):
        read_state_dict(Path("model.pth"))
    assert not Path("made").exists()


@pytest.mark.parametrize("damage", [lambda data: data[:300], lambda _: b"", lambda _: b"<!DOCTYPE html><html>"])
def test_a_broken_download_is_named(damage):
    torch.save({"weight": torch.ones(100)}, file := Path("model.pth"))
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(InputError, match=r"cut short.*fetch it again"):
        read_state_dict(file)


@pytest.mark.parametrize(
    ("name", "stored", "message"),
    [
        ("siamfc", weights(siamrpn), "use them with --tracker siamrpn\\."),
        ("siamfc-lite", weights(siamfc), "use them with --tracker siamfc\\."),
        ("siamrpn", weights(siamrpn) | {"mask_head.weight": torch.ones(1)}, "no layer takes mask_head.weight"),
        ("siamrpn", weights(siamrpn) | {"rpn_head.cls.head.3.bias": torch.ones(2)}, r"is \(2,\) instead of \(10,\)"),
        ("siamfc", dict(list(weights(siamfc).items())[1:]), r"nothing for .*conv1\.0\.weight.* siamcar_r50 with"),
    ],
)
def test_another_network_is_named(name, stored, message):
    with pytest.raises(InputError, match=message):
        load(name, stored)


@pytest.mark.parametrize("seed", range(5))
def test_a_checkpoint_from_before_the_zip_format_keeps_every_tensor(seed):
    generator = torch.Generator().manual_seed(seed)
    types = (torch.float64, torch.float32, torch.half, torch.bfloat16, torch.long, torch.int, torch.short, torch.bool)
    sizes = torch.randint(0, 400, (len(types) * 20,), generator=generator).tolist()
    state = {
        f"layer{number}": torch.randint(-99, 99, (size, 2), generator=generator).to(types[number % len(types)])
        for number, size in enumerate(sizes)
    }
    state |= {"shared": state["layer1"], "view": state["layer0"][1:].T, "bytes": torch.arange(9, dtype=torch.uint8)}
    torch.save(state, file := Path("old.pth"), _use_new_zipfile_serialization=False)
    torch.testing.assert_close(read_state_dict(file), state, atol=0, rtol=0)

    whole = file.read_bytes()
    file.write_bytes(whole[: torch.randint(len(whole), (), generator=generator)])
    with pytest.raises(InputError, match="cut short"):
        read_state_dict(file)
