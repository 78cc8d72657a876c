"""What this computer is, for provenance and for choosing defaults."""

import os
import platform
import re
from contextlib import suppress
from functools import cache
from pathlib import Path


def usable_cores() -> int:
    return os.process_cpu_count() or 1


@cache
def describe_hardware() -> str:
    details = Path("/proc/cpuinfo")
    text = details.read_text() if details.exists() else ""
    model = re.search(r"model name\s*: (.+)", text)
    name = model[1] if model else platform.processor() or platform.machine()
    units = [flag for flag in ("avx512_bf16", "avx512_vnni", "amx_bf16") if flag in text]
    return ", ".join([name, f"{usable_cores()} cores", *units])


def keep_freed_memory() -> None:
    """Spares a loop that makes and drops large arrays a page fault for every page of them.

    glibc hands freed memory straight back to the system, until it has seen a larger block freed: up to 32 MiB.
    """
    bytes(16 * 2**20)


def kill_with_descendants(pid: int) -> None:
    import psutil

    with suppress(psutil.Error):
        descendants = (top := psutil.Process(pid)).children(recursive=True)
        for process in [top, *descendants]:
            with suppress(psutil.Error):
                process.kill()
        if os.name == "nt":  # until they end, they hold their files
            psutil.wait_procs(descendants, timeout=5)
