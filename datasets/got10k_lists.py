"""The benchmark lists that ship inside the got10k package."""

import json
from importlib.metadata import distribution
from pathlib import Path
from typing import Any


def read_list(name: str) -> Any:
    # Read as a file: importing got10k would bring in matplotlib and take a second.
    file = Path(str(distribution("got10k").locate_file(f"got10k/datasets/{name}.json")))
    return json.loads(file.read_bytes())
