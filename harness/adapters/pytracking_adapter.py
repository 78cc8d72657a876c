"""A tracker in pytracking, or in a descendant such as STARK or OSTrack."""

from __future__ import annotations

import gc
import re
from collections import OrderedDict
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..base.errors import InputError, unknown
from ..base.patches import Patch, applied
from ..base.signatures import signature_of
from ..contracts.tracker import Prediction
from .adapter import Adapter
from .compatibility import module_of, stand_ins, torchvision_patches
from .local_settings import provide_local_settings
from .repository import Repository, confidence_in, prefixed

if TYPE_CHECKING:
    from ..base.arrays import Box, Image
    from ..contracts.dataset_spec import DatasetSpec

_PACKAGES = ("lib.test", "pytracking")
_POOLING_PACKAGES = [f"{each}.PreciseRoIPooling.pytorch.prroi_pool" for each in ("ltr.external", "external")]
_TEXT_KEYS = ("init_nlp", "nlp", "language", "init_text_description")


def package_of(repo: Path, name: str) -> str:
    """The package that holds the tracker `name`. Raises `InputError` if none does."""
    folders = {package: repo.joinpath(*package.split("."), "parameter") for package in _PACKAGES}
    for package, folder in folders.items():
        if name and ((folder / f"{name}.py").is_file() or (folder / name).is_dir()):
            return package
    if not (offered := [entry.stem for folder in folders.values() for entry in folder.glob("[!_.]*")]):
        raise InputError(f"{repo} has neither lib/test/parameter nor pytracking/parameter. `repo` is a clone's root.")
    raise InputError(f"{repo}: {unknown('tracker', name, offered)}")


class PytrackingAdapter(Adapter):
    """A tracker in a pytracking-style repository."""

    imports = ("torch", "torchvision")
    previous: Any = None
    """What the tracker last returned, which it is given back."""

    def __init__(
        self, repo: Path, name: str, config: str, weights: Path | None = None, dataset_name: str = "", **params: Any
    ) -> None:
        self.tracker_name, self.config, self.dataset_name = name, config, dataset_name
        self.package, self.overrides = package_of(repo, name), prefixed("params", params)
        weights = weights.absolute() if weights else None
        self.checkpoint = weights if weights and not weights.is_dir() else None
        self.repository = Repository(repo)
        self.device, self.sequence, self.used = self.repository.device, "", False
        try:
            self._fill_gaps(None if self.checkpoint else weights)
            self._construct()
        except BaseException:
            self.close()
            raise

    @staticmethod
    def check(repo: Path, name: str, **keys: Any) -> None:
        """A parameter may be read without having been set, so only the source can show that one has no effect."""
        package = repo.joinpath(*package_of(repo, name).split("."))
        if wanted := [key.split(".")[1] for key in keys if key.startswith("params.")]:
            source = " ".join(file.read_text("utf-8", "replace") for file in package.rglob("*.py"))
            if unused := [each for each in wanted if not re.search(rf"\b{re.escape(each)}\b", source)]:
                known = set(re.findall(r"params\.(\w+)", source))
                raise InputError(f"params.{unused[0]} would have no effect. {unknown('parameter', unused[0], known)}")

    @staticmethod
    def defaults_for(dataset: DatasetSpec) -> dict[str, str]:
        """The name selects tuned settings in some trackers, so it is the one that their own scripts would pass."""
        return {"dataset_name": dataset.aliases.get("pytracking", dataset.name.replace("-", "_"))}

    def _fill_gaps(self, networks: Path | None) -> None:
        provide_local_settings(self.repository, self.package, networks)
        for module in stand_ins():
            self.repository.provide(module)
        self.repository.patches += torchvision_patches()
        for name in _POOLING_PACKAGES:
            if self._cannot_use_pooling(name):
                from .precise_pooling import PrRoIPool2D

                self.repository.provide(module_of(name, PrRoIPool2D=PrRoIPool2D))

    def _cannot_use_pooling(self, name: str) -> bool:
        """It is a submodule, which a clone may lack, and has code only for CUDA."""
        root = self.repository.root
        package = root.joinpath(*name.split("."))
        if not any(package.parent.glob("prroi_pool*")):
            return (root / name.partition(".")[0]).is_dir()
        source = package / "functional.py"
        return self.device == "cpu" and source.is_file() and b"only supports GPU" in source.read_bytes()

    def _construct(self) -> None:
        with self.repository.loading():
            params = self._parameters()
            tracker_class = self.repository.module(f"{self.package}.tracker.{self.tracker_name}").get_tracker_class()
            takes = list(signature_of(tracker_class).parameters)[1:]
            wants_dataset = takes and (self.package == "lib.test" or "dataset" in takes[0])
            self.tracker = tracker_class(params, self.dataset_name) if wants_dataset else tracker_class(params)
        self.tracker.visdom, self.used = None, False

    def _parameters(self) -> Any:
        module = f"{self.package}.parameter.{self.tracker_name}"
        folder = self.repository.root.joinpath(*module.split("."))
        if folder.is_dir():
            if not (folder / f"{self.config}.py").is_file():
                offered = (file.stem for file in folder.glob("[!_]*.py"))
                raise InputError(f"{folder}: {unknown('config', self.config, offered)}")
            params = self.repository.module(f"{module}.{self.config}").parameters()
        else:
            params = self._from_yaml(self.repository.module(module))
        params.debug, params.visualization = 0, False
        params.tracker_name, params.param_name = self.tracker_name, self.config
        if self.device == "cpu":
            params.use_gpu, params.device = False, "cpu"
        self._place_weights(params)
        _override(params, self.overrides)
        return params

    def _from_yaml(self, module: Any) -> Any:
        """Some forks take more than the YAML file's name: MixFormer its checkpoint, and ODTrack an epoch."""
        takes = signature_of(module.parameters).parameters
        offered = {"model": str(self.checkpoint) if self.checkpoint else None, **self.overrides}
        if "model" in takes and not offered["model"]:
            raise InputError(f"{self.tracker_name} has no checkpoint of its own. Name one with `weights`.")
        try:
            with applied(self._configuration_patches(module)):
                return module.parameters(self.config, **{key: value for key, value in offered.items() if key in takes})
        except FileNotFoundError as error:
            if (file := Path(error.filename or "")).name != f"{self.config}.yaml":
                raise
            known = (each.stem for each in file.parent.glob("*.yaml"))
            raise InputError(f"{file.parent}: {unknown('config', self.config, known)}") from error

    def _configuration_patches(self, module: Any) -> list[Patch]:
        """`parameters` copies values out of `cfg` once it has read the YAML file, so `params.cfg.` keys go first."""
        overrides = {key: value for key, value in self.overrides.items() if key.startswith("cfg.")}
        if not (read := getattr(module, "update_config_from_file", None)) or not hasattr(module, "cfg"):
            return []

        def read_and_override(*arguments: Any, **keywords: Any) -> None:
            read(*arguments, **keywords)
            _override(SimpleNamespace(cfg=module.cfg), overrides)

        return [Patch(module, "update_config_from_file", read_and_override)]

    def _place_weights(self, params: Any) -> None:
        """pytracking's own trackers name their networks in `params`, and load them only in `initialize`."""
        if self.package == "lib.test":
            if self.checkpoint:
                if not hasattr(params, "checkpoint"):
                    raise InputError(
                        f"{self.tracker_name} has no params.checkpoint, so `weights` would have no effect."
                    )
                params.checkpoint = str(self.checkpoint)
            return
        features = getattr(getattr(params, "features", None), "features", ())
        holders: list[Any] = [getattr(params, "net", None), *features, *vars(params).values()]
        networks = [each for each in holders if getattr(each, "__dict__", {}).get("net_path")]
        if self.checkpoint:
            if not networks:
                raise InputError(f"{self.config} names no network, so `weights` would have no effect.")
            networks[0].net_path = str(self.checkpoint)
        folder = self.repository.module(f"{self.package}.evaluation.environment").env_settings().network_path
        for network in networks if isinstance(folder, str) else ():
            if not (file := Path(folder, network.net_path)).exists():
                raise FileNotFoundError(None, None, str(file))

    def begin(self, sequence: str) -> None:
        self.sequence = sequence
        self.prepare()

    def prepare(self) -> None:
        """Their runners make a tracker for each start, so `initialize` need not reset anything."""
        if self.used:
            self.tracker = self.previous = None
            gc.collect()  # two models may not fit in memory
            self._construct()

    def init(self, frame: Image, box: Box, mask: Any = None, text: str | None = None) -> None:
        info: dict[str, Any] = {"init_bbox": list(box), "seq_name": self.sequence, **dict.fromkeys(_TEXT_KEYS, text)}
        if mask is not None:
            info["init_mask"] = mask
        self.used = True
        with self.repository.running():
            self.previous = OrderedDict(self.tracker.initialize(frame, info) or {})

    def update(self, frame: Image) -> Prediction:
        with self.repository.running():
            output = self.tracker.track(frame, {"previous_output": self.previous, "seq_name": self.sequence})
        self.previous = OrderedDict(output)
        output = {key: _of_only_target(value) for key, value in output.items()}
        mask = output.get("segmentation")
        mask = None if mask is None else np.asarray(mask).squeeze() > 0.5
        return Prediction(output["target_bbox"], confidence_in(output), mask=mask)

    def close(self) -> None:
        self.repository.close()


def _override(params: Any, overrides: dict[str, Any]) -> None:
    """A dotted key must name a setting that is there."""
    for key, value in overrides.items():
        owner = found = params
        for name in key.split("."):
            if "." in key and not hasattr(found, name):
                raise InputError(f"params.{key}: {unknown('setting', name, getattr(found, '__dict__', ()))}")
            owner, found = found, getattr(found, name, None)
        setattr(owner, name, value)


def _of_only_target(value: Any) -> Any:
    """A tracker of several objects answers for each by its id."""
    return next(iter(value.values())) if isinstance(value, dict) and len(value) == 1 else value
