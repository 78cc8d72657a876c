"""A tracker in pysot, or in a fork such as SiamBAN or SiamCAR."""

from __future__ import annotations

import re
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..base.errors import InputError, listing
from ..base.logs import log
from ..base.signatures import signature_of
from ..contracts.tracker import Prediction
from .adapter import Adapter
from .pysot_layout import Definition, find_layout
from .repository import Repository, confidence_in, prefixed

if TYPE_CHECKING:
    from ..base.arrays import Box, Image
    from ..contracts.dataset_spec import DatasetSpec


class PysotAdapter(Adapter):
    """A tracker in a pysot-style repository."""

    is_deterministic = True
    imports = ("torch",)

    def __init__(
        self,
        repo: Path,
        config: Path,
        weights: Path,
        model: str = "",
        tracker: str = "",
        dataset_name: str = "",
        hp: Any = None,
        strict: bool = True,
        **cfg: Any,
    ) -> None:
        self.layout = find_layout(repo, config, model, tracker)
        overrides = prefixed("cfg", cfg)
        config, weights = config.absolute(), weights.absolute()
        self.repository = Repository(repo)
        self.device, self.hp = self.repository.device, hp
        try:
            with self.repository.loading():
                self._configure(config, dataset_name, overrides)
                self.model = self._load_model(weights, strict)
            self.prepare()
        except BaseException:
            self.close()
            raise

    @staticmethod
    def check(repo: Path, config: Path, model: str, tracker: str, **_: Any) -> None:
        find_layout(repo, config, model, tracker)

    @staticmethod
    def defaults_for(dataset: DatasetSpec) -> dict[str, str]:
        return {"dataset_name": dataset.aliases.get("pysot", dataset.name)}

    def _get(self, definition: Definition) -> Any:
        return getattr(self.repository.module(definition.module), definition.name)

    def _configure(self, config: Path, dataset: str, overrides: dict[str, Any]) -> None:
        self.cfg = cfg = self._get(self.layout.cfg)
        try:
            cfg.merge_from_file(str(config))
            self._tune(dataset)
            cfg.merge_from_list([word for pair in overrides.items() for word in pair])
        except (AssertionError, KeyError, ValueError) as error:
            raise InputError(f"{config} and the `cfg.` keys do not fit {self.layout.cfg.module}: {error}") from error

    def _tune(self, dataset: str) -> None:
        """The test scripts of SiamCAR and its descendants look three settings up by the dataset's name."""
        tables = set(re.findall(r"cfg\.(HP_SEARCH\w*)", self.layout.scripts))
        if "HP_SEARCH" in tables:
            tuned = {_dataset_key(name): values for name, values in self.cfg.get("HP_SEARCH", {}).items()}
            if values := tuned.get(_dataset_key(dataset)):
                self.cfg.TRACK.LR, self.cfg.TRACK.PENALTY_K, self.cfg.TRACK.WINDOW_INFLUENCE = values[:3]
        elif tables and self.hp is None:
            advice = "Where its test script takes them from %s, give them as `hp = [...]`."
            log.info(f"%s runs with the settings in cfg.TRACK. {advice}", self.layout.tracker.name, listing(tables))

    def _load_model(self, weights: Path, strict: bool) -> Any:
        builder = self._get(self.layout.model)
        model = builder("test") if _required_arguments(builder) else builder()
        if strict:
            model.load_state_dict = partial(_load_whole, model, weights, self.layout.model)
        return self._get(self.layout.load_pretrain)(model, str(weights)).cuda().eval()

    def prepare(self) -> None:
        """A new tracker on the same network, since the long-term one keeps its state through `init`."""
        with self.repository.running():
            make = self._get(self.layout.tracker)
            self.tracker = make(self.model, self.cfg.TRACK) if _required_arguments(make) > 1 else make(self.model)
        self.extras = [self.hp or self._usual_hp()] if _required_arguments(self.tracker.track) > 1 else []

    def _usual_hp(self) -> dict[Any, float]:
        """SiamCAR reads it by name, and TCTrack by position."""
        penalty, window, rate = (self.cfg.TRACK[key] for key in ("PENALTY_K", "WINDOW_INFLUENCE", "LR"))
        return {"penalty_k": penalty, "window_lr": window, "lr": rate, 0: penalty, 1: window, 2: rate}

    def convert(self, frame: Image, file: str | None) -> Image:
        import cv2

        return cv2.cvtColor(frame, cv2.COLOR_RGB2BGR)  # type: ignore[return-value]

    def init(self, frame: Image, box: Box) -> None:
        with self.repository.running():
            self.tracker.init(frame, list(box))

    def update(self, frame: Image) -> Prediction:
        with self.repository.running():
            output = self.tracker.track(frame, *self.extras)
        mask = output.get("mask")
        if mask is not None:
            mask = np.asarray(mask) > self.cfg.TRACK.get("MASK_THERSHOLD", 0.5)  # pysot's spelling
        return Prediction(output["bbox"], confidence_in(output), mask=mask, polygon=output.get("polygon"))

    def close(self) -> None:
        self.repository.close()


def _load_whole(model: Any, weights: Path, builder: Definition, state: Any, **_: Any) -> Any:
    """pysot leaves any layer that a checkpoint lacks as it was initialised, and says nothing."""
    outcome = type(model).load_state_dict(model, state, strict=False)
    if missing := [name for name, _ in model.named_parameters() if name in outcome.missing_keys]:
        raise InputError(
            f"{weights} lacks {listing(missing, 3)} of {builder}, which would stay random. Check `config` and "
            "`model`. If tracking does not use those layers, set `strict = false`."
        )
    return outcome


def _required_arguments(function: Any) -> int:
    parameters = signature_of(function).parameters.values()
    return sum(each.default is each.empty and each.kind is each.POSITIONAL_OR_KEYWORD for each in parameters)


def _dataset_key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
