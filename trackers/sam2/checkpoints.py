"""Finds a SAM 2 model's files, in a folder or on the Hugging Face hub. None of this needs torch."""

import json
import re
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from packaging.version import Version

from harness import InputError, TrackerFacts, log

from ..hub import download
from ..installed import require_torch
from ..siamese.messages import summary

OLDEST_TRANSFORMERS = "5.27"
DEFAULT_MODEL = "facebook/sam2.1-hiera-tiny"
SIZES = ("tiny", "small", "base-plus", "large")
HUB_NAME = re.compile(r"\w[\w.-]*/[\w.-]+")
CONFIG, WEIGHTS = "config.json", "model.safetensors"


def transformers_version() -> str:
    advice = "Run `pip install --upgrade transformers`."
    try:
        installed = version("transformers")
    except PackageNotFoundError:
        raise InputError(f"SAM 2.1 needs transformers. {advice}") from None
    if Version(installed) < Version(OLDEST_TRANSFORMERS):
        raise InputError(f"SAM 2.1 needs transformers {OLDEST_TRANSFORMERS} or later, not {installed}. {advice}")
    return installed


def model_source(model: str | Path) -> Path | str:
    """The folder, or the name on the hub, that `model` stands for. Nothing is downloaded."""
    if model in SIZES:
        return f"facebook/sam2.1-hiera-{model}"
    if (folder := Path(str(model)).expanduser()).is_dir():
        return _checked(folder, model)
    if not HUB_NAME.fullmatch(str(model)):
        raise InputError(
            f"The model '{model}' is not a folder, a name on the hub such as {DEFAULT_MODEL}, "
            f"or one of {', '.join(SIZES)}."
        )
    return str(model)


def model_facts(model: str | Path) -> TrackerFacts:
    require_torch()
    details, source = {"transformers": transformers_version(), "model": str(model)}, model_source(model)
    return TrackerFacts([source / CONFIG, source / WEIGHTS] if isinstance(source, Path) else [], details=details)


def model_folder(model: str | Path) -> Path:
    """A model on the hub is downloaded once."""
    source = model_source(model)
    return source if isinstance(source, Path) else _checked(_download(source), source)


def _checked(folder: Path, name: str | Path) -> Path:
    for file in (folder / CONFIG, folder / WEIGHTS):
        if not file.is_file():
            raise InputError(f"{file} is missing. A model's folder holds {CONFIG} and {WEIGHTS}, as the hub's does.")
    try:
        kind = json.loads((folder / CONFIG).read_bytes())["model_type"]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder / CONFIG} is not a model's configuration ({summary(error)}).") from error
    if kind != "sam2_video":
        raise InputError(f"{name} is a model of type '{kind}', not a SAM 2 video model such as {DEFAULT_MODEL}.")
    return folder


def _download(repository: str) -> Path:
    from huggingface_hub import try_to_load_from_cache

    try:
        cached = [try_to_load_from_cache(repository, file) for file in (CONFIG, WEIGHTS)]
        if all(isinstance(file, str) for file in cached):
            return Path(str(cached[0])).parent
        log.info("Downloading the model %s", repository)
        folder = download(repository, CONFIG).parent
        download(repository, WEIGHTS, revision=folder.name)
    except Exception as error:  # the hub's HTTP library has errors of its own, and has changed between releases
        raise InputError(
            f"The model {repository} is not a folder, and could not be downloaded ({summary(error)}). If the name is "
            f"right, save {CONFIG} and {WEIGHTS} from https://huggingface.co/{repository}/tree/main in a folder, from "
            "a machine that can reach it, and pass --set model=FOLDER."
        ) from error
    return folder
