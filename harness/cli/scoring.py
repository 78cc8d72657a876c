"""`harness score` and `harness export`."""

from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from . import options
from .command import refuse_unused
from .selecting import takes_selection

if TYPE_CHECKING:
    from ..scoring.selection import Selection


class By(StrEnum):
    SEQUENCE = "sequence"
    FRAME = "frame"


@takes_selection("attributes")
def score(
    selection: Selection,
    attributes: Annotated[
        str | None,
        Option(
            metavar="[root]",
            help="Add the breakdown, which CSV and JSON always have. With `root`, by the root's label files.",
        ),
    ] = None,
    by: Annotated[By | None, Option(help="Each sequence's scores, or each frame's overlap and confidence.")] = None,
    layout: Annotated[
        options.Format | None, Option("--format", help="How to print. Default: table, or csv for --by frame.")
    ] = None,
) -> None:
    """Score result files from any toolkit."""
    from ..scoring.notes import log_notes
    from . import output

    refuse_unused(f"--by {by} has no breakdown by attribute", {"--attributes": by and attributes})
    evaluations = replace(selection, attributes=None if attributes == options.NO_VALUE else attributes).evaluate()
    if by == By.FRAME:
        output.print_by_frame(evaluations, layout or options.Format.CSV)
    elif by == By.SEQUENCE:
        output.print_by_sequence(evaluations, layout or options.Format.TABLE)
    else:
        output.print_scores(evaluations, layout or options.Format.TABLE, attributes=attributes is not None)
    for each in evaluations if by else ():
        log_notes(each)
    output.exit_if_failed(evaluations)


def export(
    result_dir: Annotated[Path, Argument(help="One tracker's folder or zip, from any toolkit.")],
    dataset: Annotated[str, Option(metavar="NAME", help="got10k-test or trackingnet.")],
    out: Annotated[Path, Option(metavar="FILE.zip", help="The zip to write.")],
    root: options.Root = None,
) -> None:
    """Write and check a zip for the GOT-10k or TrackingNet server."""
    from ..base.errors import InputError
    from ..base.logs import log
    from ..contracts.registry import Registry
    from ..results.export import export as write_zip
    from ..results.reading import ResultSet

    results = ResultSet(result_dir)
    if out.resolve() == result_dir.resolve():
        raise InputError(f"--out {out} would overwrite the results themselves.")
    remembered = Path(results.record.root) if results.record and results.record.root else None
    chosen = Registry().dataset(dataset, root or remembered)
    write_zip(results, chosen, out)
    if len(chosen.sequences) < chosen.total:
        log.warning("The root has only %s; the server expects all of them.", chosen.coverage)
    print(out)
