"""One tracker's results folder during a run: locked, written atomically, and never silently overwritten."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats
from ..dataset import Experiment
from ..errors import InputError, listing
from ..files import digest, digest_file, read_bytes, write_atomically
from ..logs import log
from ..tables import format_rows, numbered_rows
from .record import RECEIPTS, RUN_FILE, Receipt, RunRecord
from .trajectories import Code

BOX_DECIMALS = 4


class Track(NamedTuple):
    """What one repetition on one sequence produced."""

    boxes: Floats
    confidences: Floats
    seconds: Floats
    codes: NDArray[np.int64]


class Slot(NamedTuple):
    """Where a repetition belongs, and what it is made from."""

    sequence: str
    stem: str
    """The sequence's name in file names, which follows the protocol."""
    repetition: int
    inputs: str
    start: str


def _changes(earlier: RunRecord, now: RunRecord) -> list[str]:
    parts = [f"its {key}" for key, value in now.identity.items() if earlier.identity.get(key) != value]
    return parts + [file for file, value in earlier.dependencies.items() if digest_file(Path(file)) != value]


class RunFolder:
    def __init__(self, path: Path, record: RunRecord) -> None:
        self.path, self.record, self.began = path, record, time.time()
        self.attic = (
            path.parent / ".superseded" / path.name / f"{time.strftime('%Y%m%d-%H%M%S')}-{time.time_ns() % 10**6}"
        )

    @contextmanager
    def claimed(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        lock = FileLock(self.path.parent / ".locks" / self.path.name)
        try:
            Path(lock.lock_file).parent.mkdir(parents=True, exist_ok=True)
            lock.acquire(timeout=0)
        except Timeout:
            raise InputError(f"{self.path} is busy: another run is writing to it.") from None
        except OSError as error:
            raise InputError(f"{self.path} cannot be written: {error.strerror}.") from error
        try:
            self._adopt_or_set_aside()
            self.save_record()
            yield
        finally:
            lock.release()

    def _adopt_or_set_aside(self) -> None:
        file, record = self.path / RUN_FILE, self.record
        earlier = RunRecord.decode(read_bytes(file), file) if file.is_file() else None
        changed = _changes(earlier, record) if earlier else []
        if earlier and not changed:
            record.sequences = list(dict.fromkeys(earlier.sequences + record.sequences))
            record.batched, record.single_stream_fps = earlier.batched, earlier.single_stream_fps
            record.environment, record.details = earlier.environment, earlier.details | record.details
            record.dependencies, record.unfinished = earlier.dependencies, earlier.unfinished
            record.deterministic = earlier.deterministic
        elif self.path.is_dir() and any(not entry.name.startswith(".") for entry in self.path.iterdir()):
            reason = f"{listing(changed)} changed" if changed else "its folder holds results of unknown origin"
            log.warning("%s: %s. The earlier results are kept in %s", record.label, reason, self.attic)
            self.attic.parent.mkdir(parents=True, exist_ok=True)
            self.path.rename(self.attic)

    def add_dependencies(self, files: Iterable[str]) -> None:
        known = self.record.dependencies
        for file in map(Path, files):
            if file.suffix == ".py" and file.is_file() and self.began < file.stat().st_mtime <= time.time():
                known[str(file)] = "edited during the run"  # so there is no telling which version a worker has
            elif str(file) not in known and (found := digest_file(file)):
                known[str(file)] = found
        self.save_record()

    def save_record(self) -> None:
        write_atomically(self.path / RUN_FILE, self.record.encode())

    def _receipt_file(self, slot: Slot) -> Path:
        return self.path / RECEIPTS / f"{slot.sequence}_{slot.repetition:03d}.json"

    def finished(self, slot: Slot, *, redo: bool = False) -> str | None:
        """The digest of the slot's boxes if they are whole and current. Otherwise it is cleared for a new run."""
        file = self._receipt_file(slot)
        receipt = Receipt.decode(read_bytes(file), file) if file.is_file() else None
        if receipt is None:
            return None
        present = [name for name in receipt.files if ".." not in Path(name).parts and (self.path / name).is_file()]
        whole = {name: digest(read_bytes(self.path / name)) for name in present} == receipt.files
        if whole and receipt.files and receipt.inputs == slot.inputs and not redo and self._has_times(slot):
            return next(iter(receipt.files.values()))
        if present and not redo:
            reason = (
                "annotations, frames or protocol changed" if receipt.inputs != slot.inputs else "files were altered"
            )
            log.warning("%s on %s: its %s. They are kept in %s", self.record.label, slot.sequence, reason, self.attic)
        for name in present:
            if redo:
                (self.path / name).unlink()
            else:
                (self.attic / name).parent.mkdir(parents=True, exist_ok=True)
                (self.path / name).rename(self.attic / name)
        file.unlink()
        return None

    def write(self, slot: Slot, track: Track, *, timed: bool) -> str:
        """Store a repetition, and return the digest of its boxes."""
        stem, run = slot.stem, f"{slot.stem}_{slot.repetition:03d}"
        boxes, times, confidence = {
            Experiment.ONE_PASS: (f"{stem}.txt", f"times/{stem}_time.txt", f"confidence/{stem}_confidence.value"),
            Experiment.GOT10K: (f"{stem}/{run}.txt", "", f"confidence/{run}_confidence.value"),
            Experiment.RESET: tuple(
                f"baseline/{stem}/{run}{end}" for end in (".txt", "_time.value", "_confidence.value")
            ),
        }[Experiment(self.record.experiment)]
        files = {boxes: self._format_boxes(track)}
        if timed and times:
            files[times] = format_rows(track.seconds[:, None], 8)
        elif timed:
            self._add_time_column(slot, track.seconds)
        if not np.isnan(track.confidences).all():
            files[confidence] = format_rows(track.confidences[:, None], 4)
        for name in reversed(files):
            write_atomically(self.path / name, files[name])
        self._write_receipt(slot, {name: digest(data) for name, data in files.items()})
        return digest(files[boxes])

    def write_failure(self, slot: Slot, error: str) -> None:
        self._write_receipt(slot, {}, error)

    def _write_receipt(self, slot: Slot, files: dict[str, str], error: str | None = None) -> None:
        receipt = Receipt(
            sequence=slot.sequence,
            repetition=slot.repetition,
            inputs=slot.inputs,
            start=slot.start,
            files=files,
            error=error,
        )
        write_atomically(self._receipt_file(slot), receipt.encode())

    def _format_boxes(self, track: Track) -> bytes:
        text = format_rows(track.boxes, BOX_DECIMALS)
        if self.record.experiment != Experiment.RESET:
            return text
        lines = zip(text.splitlines(keepends=True), track.codes.tolist(), strict=True)
        return b"".join(line if code == Code.TRACKED else b"%d\n" % code for line, code in lines)

    def _time_table(self, slot: Slot) -> tuple[Path, Floats]:
        """GOT-10k keeps one time file for a sequence, with a column for each repetition."""
        file = self.path / slot.stem / f"{slot.stem}_time.txt"
        with suppress(InputError, ValueError):
            return file, np.array([values for _, values in numbered_rows(read_bytes(file), file)], ndmin=2)
        return file, np.empty((0, 0))

    def _has_times(self, slot: Slot) -> bool:
        if self.record.experiment != Experiment.GOT10K:
            return True
        rows = read_bytes(self.path / slot.stem / f"{slot.stem}_{slot.repetition:03d}.txt").count(b"\n")
        return int(np.isfinite(self._time_table(slot)[1][:, slot.repetition - 1 : slot.repetition]).sum()) == rows

    def _add_time_column(self, slot: Slot, seconds: Floats) -> None:
        file, earlier = self._time_table(slot)
        earlier = earlier if len(earlier) == len(seconds) else np.empty((len(seconds), 0))
        table = np.pad(earlier, [(0, 0), (0, max(slot.repetition - earlier.shape[1], 0))], constant_values=np.nan)
        table[:, slot.repetition - 1] = seconds
        write_atomically(file, format_rows(table, 8))
