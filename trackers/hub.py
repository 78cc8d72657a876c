"""Downloads from the Hugging Face hub."""

from pathlib import Path

LONGEST_WAIT = 24 * 3600
"""In seconds. Mirrors have users set HF_HUB_ETAG_TIMEOUT to decades, which overflows the HTTP library's timer."""


def download(repository: str, file: str, revision: str | None = None) -> Path:
    from unittest.mock import patch

    from huggingface_hub import constants, hf_hub_download

    # The variable overrides the function's own argument.
    with patch.object(constants, "HF_HUB_ETAG_TIMEOUT", min(constants.HF_HUB_ETAG_TIMEOUT, LONGEST_WAIT)):
        return Path(hf_hub_download(repository, file, revision=revision))
