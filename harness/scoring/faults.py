"""Finds all that is wrong with trackers' files, so that one message can name every one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..base.errors import InputError, listing
from ..contracts.dataset import Dataset
from ..contracts.trajectory import RowCountError
from ..results.loading import TrajectoryLoader
from ..results.matching import SequenceFiles
from ..results.reading import ResultSet
from .measuring import Measurer

MOST_EXPLAINED = 10
"""Of one tracker's bad files. The others are only named."""
MOST_MISSING = 30
FEWEST_FOR_A_STRAY = 10
"""Among this many sequences, one file of the wrong form is taken to be the only one."""
type Indexes = dict[ResultSet, dict[str, SequenceFiles]]


class IncompleteError(InputError):
    """Results lack sequences. Nothing is wrong with those that they have."""


class BadFile(NamedTuple):
    results: ResultSet
    sequence: str
    message: str
    is_alone: bool
    """Whether it casts no doubt on the tracker's other files, so that `--common` may go on without its sequence."""


def _example_file(dataset: Dataset, protocol: str) -> str:
    layout, sequence = dataset.experiment.layout, dataset.sequences[0]
    if layout.bundle:
        return layout.bundle.file.format(sequence=sequence.name, tracker="NAME")
    return layout.files(sequence.name, dataset.episodes(sequence, protocol)[0].name, 1).regions


def index_all(dataset: Dataset, sets: Sequence[ResultSet], protocol: str) -> tuple[Indexes, list[InputError]]:
    """The files of each set, and the error of each that has none to score."""
    indexes, errors = {}, list[InputError]()
    for each in sets:
        try:
            if not each.record and not each.box_files(dataset):
                raise IncompleteError(
                    f"{each.path} holds no results for {dataset.spec.name}{dataset.experiment_suffix}, "
                    f"such as {_example_file(dataset, protocol)}. {each.describe()}"
                    + (" If they are of another experiment, name it with --experiment." if each.members else "")
                )
            indexes[each] = each.index(dataset)
        except InputError as error:
            errors.append(error)
    return indexes, errors


def in_common(dataset: Dataset, indexes: Indexes) -> Dataset:
    names = {each.name for each in dataset.sequences}
    for results, index in indexes.items():
        if not (finished := index.keys() - results.failures.keys()):
            cause = f"failed on {listing(results.failures)}" if results.failures else "has finished none of them"
            raise IncompleteError(
                f"--common leaves no sequence of {dataset.spec.name}, since {results.path} {cause}. "
                "Run it again, or name only the other result folders."
            )
        names &= finished
    if not names:
        raise IncompleteError(
            f"No sequence of {dataset.spec.name} has results from all of {listing(each.label for each in indexes)}. "
            "Name the result folders that you want to compare."
        )
    return dataset.only(names)


def coverage_errors(dataset: Dataset, indexes: Indexes) -> Iterator[InputError]:
    """For each set that is of other footage, or lacks sequences on which its tracker did not fail."""
    names = [each.name for each in dataset.sequences]
    for results, index in indexes.items():
        if not results.failures.keys().isdisjoint(names):
            continue
        starts = {each.name: each.start for each in dataset.sequences} if results.receipts else {}
        moved = [
            each for each in results.receipts if each.start and starts.get(each.sequence, each.start) != each.start
        ]
        if moved:
            yield InputError(
                f"{results.path} tracked {moved[0].sequence} from the box {moved[0].start}, but under this root it "
                f"starts at {starts[moved[0].sequence]}. Pass the --root that it ran on, or run it again."
            )
        elif missing := [name for name in names if name not in index]:
            unread = results.unread([dataset])
            yield IncompleteError(
                f"{results.path} has results for {len(names) - len(missing)} of {len(names)} sequences; "
                f"it lacks {listing(missing, MOST_MISSING)}. "
                + (f"Its files {listing(unread)} match no sequence. " if unread else "")
                + "Run those, name only the result folders that you want, "
                "or pass --common to score what all trackers have."
            )


def bad_files(measurer: Measurer, indexes: Indexes) -> list[BadFile]:
    """Tries each tracker's files for each sequence on their own."""
    found = []
    for results, index in indexes.items():
        own = []
        for sequence in measurer.dataset.sequences:
            if sequence.name not in index or sequence.name in results.failures:
                continue
            loader, loaded = TrajectoryLoader(measurer.dataset, sequence, measurer.protocol), None
            files = index[sequence.name]
            try:
                measurer.speed(sequence, results, files)
                loaded = loader.load([(results, files)], with_confidence=measurer.scorer.uses_confidence)
                measurer.measure_loaded(sequence, loaded)
            except InputError as error:
                # Corners for sizes, or another experiment, show in only some of the files that have them.
                is_damaged = loaded is None or isinstance(error, RowCountError)
                own.append(BadFile(results, sequence.name, str(error), is_damaged))
        if sum(not each.is_alone for each in own) == 1 and len(measurer.dataset.sequences) >= FEWEST_FOR_A_STRAY:
            own = [each._replace(is_alone=True) for each in own]
        found += own
    return found


def one_error(errors: Sequence[InputError], files: Sequence[BadFile] = (), advice: str = "") -> InputError:
    """A line for each fault."""
    lines = [line for error in errors for line in str(error).splitlines()]
    for results in dict.fromkeys(each.results for each in files):
        own = [each for each in files if each.results is results]
        lines += [each.message for each in own[:MOST_EXPLAINED]]
        if rest := [each.sequence for each in own[MOST_EXPLAINED:]]:
            lines.append(f"{results.path} also has bad files for {', '.join(rest)}.")
    is_incomplete = not files and all(isinstance(error, IncompleteError) for error in errors)
    last_first = dict.fromkeys(reversed([*lines, advice]))  # so that repeated advice stays at the end
    text = "\n".join(filter(None, reversed(last_first)))
    return IncompleteError(text) if is_incomplete else InputError(text)
