"""A backbone's ImageNet weights, when they cannot be fetched. Every address here is the test's own server."""

import pickle
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import torch
import torchvision

from harness import InputError
from harness_trackers.siamese import backbones
from support import box_files, write

MOBILENET = "mobilenetv2_100.ra_in1k"


class RefusingProxy(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        self.send_error(403)

    def log_message(self, *_):
        pass


@pytest.fixture
def published():
    return backbones.TimmBackbone(MOBILENET, 16)._download()


@pytest.fixture
def behind_a_proxy(published, monkeypatch, tmp_path):
    """Workers, and torch.hub, start with empty caches. Gives the address that the proxy refuses."""
    with ThreadingHTTPServer(("127.0.0.1", 0), RefusingProxy) as server:
        threading.Thread(target=server.serve_forever).start()
        place = f"127.0.0.1:{server.server_port}"
        for name in ("https_proxy", "HTTPS_PROXY"):
            monkeypatch.setenv(name, f"http://{place}")
        for name in ("no_proxy", "NO_PROXY", "HF_HUB_OFFLINE"):
            monkeypatch.delenv(name, raising=False)
        for name in ("HF_HOME", "HF_HUB_CACHE", "TORCH_HOME"):
            monkeypatch.setenv(name, str(tmp_path / "cache"))
        monkeypatch.setenv("HF_ENDPOINT", f"https://{place}")
        yield f"https://{place}"
        server.shutdown()


@pytest.mark.slow
def test_a_proxy_that_refuses_gets_advice_that_works(cli, clips, published, behind_a_proxy):
    command = ("run", "--tracker=tsdtrack-mobilenetv2", *clips, "--workers=1")
    message = cli(*command, code=2).err
    assert "403" in message
    assert f"timm/{MOBILENET}/resolve/main/model.safetensors in FOLDER" in message
    assert len(message.splitlines()) < 5
    Path("copied").mkdir()
    shutil.copy(published, "copied/model.safetensors")
    cli(*command, "--set=backbone_dir=copied", "--results=second")
    (folder,) = Path("second/folder").glob("tsdtrack*")
    assert len(box_files(folder)) == 3


@pytest.mark.slow
def test_a_timeout_of_decades_still_reaches_the_server(cli, clips, behind_a_proxy, monkeypatch):
    monkeypatch.setenv("HF_HUB_ETAG_TIMEOUT", "1500000000")
    assert "403" in cli("run", "--tracker=tsdtrack-mobilenetv2", *clips, "--workers=1", code=2).err


@pytest.mark.parametrize(("content", "cause"), [(None, "is missing"), ("<html>Sign in</html>", "cannot be read")])
def test_a_folder_without_the_file(tmp_path, content, cause):
    if content:
        write("model.safetensors", content)
    with pytest.raises(InputError, match=f"{cause}.*backbone_dir=FOLDER"):
        backbones.TimmBackbone(MOBILENET, 16).load_imagenet(tmp_path)


def test_a_folder_with_another_backbone(published):
    with pytest.raises(InputError, match="does not hold the weights of resnet18"):
        backbones.TimmBackbone("resnet18", 16).load_imagenet(published.parent)


@pytest.mark.parametrize(
    ("name", "make", "stem"),
    [
        ("alexnet", lambda: torch.nn.ModuleDict({"features": torchvision.models.alexnet().features}), "features.0"),
        ("shufflenetv2", torchvision.models.shufflenet_v2_x1_0, "conv1.0"),
    ],
)
def test_torchvisions_weights(name, make, stem, behind_a_proxy, tmp_path):
    backbone, file = backbones.TorchvisionBackbone(name), tmp_path / "checkpoints" / "weights-0123abcd.pth"
    backbone.address = f"{behind_a_proxy}/{file.name}"
    with pytest.raises(InputError, match=r"weights-0123abcd\.pth in FOLDER/checkpoints"):
        backbone.load_imagenet()

    file.parent.mkdir()
    torch.save({"not a tensor": tmp_path}, file)
    with pytest.raises(InputError) as refusal:
        backbone.load_imagenet(tmp_path)
    assert isinstance(refusal.value.__cause__, pickle.UnpicklingError)

    torch.save(state := make().state_dict(), file, _use_new_zipfile_serialization=name == "alexnet")
    backbone.load_imagenet(tmp_path)
    assert torch.equal(next(backbone.parameters()), state[f"{stem}.weight"])
