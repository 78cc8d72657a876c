"""`harness plot`. Heavy imports wait until it runs, to keep `harness --help` quick."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from harness import InputError
from harness.cli import options, takes_selection

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from harness.scoring import Evaluation, Selection

    from .figures.kinds import Options

KINDS = "success, precision, norm_precision, radar, eao, ar, pr, speed, timeline or frames"


@takes_selection()
def plot(
    selection: Selection,
    kind: Annotated[str, Argument(metavar="KIND", help=f"{KINDS}.")],
    out: Annotated[Path, Option(metavar="FILE", help="The .pdf, .svg or .png to write.")],
    attribute: Annotated[
        list[str] | None, Option(metavar="CODE", help="Only its sequences. For a radar, a spoke; repeatable.")
    ] = None,
    metric: Annotated[
        str | None,
        Option(metavar="NAME", help="Of a radar or speed plot. For a timeline: overlap, center_error or confidence."),
    ] = None,
    frames: Annotated[
        list[str] | None,
        Option(metavar="[SEQUENCE:]N,N,...", help="Frames to show, from 1; a timeline's first and last. Repeatable."),
    ] = None,
    whole_frames: Annotated[bool, Option("--whole-frames", help="Do not crop frames to the boxes.")] = False,
    highlight: Annotated[str | None, Option(metavar="NAME", help="The tracker that stands out.")] = None,
    title: Annotated[str | None, Option(metavar="TEXT", help="Your own title, or '' for none.")] = None,
    width: Annotated[float, Option(metavar="CM", help="8 fits a column, and 17 a page.")] = 8,
    no_notes: Annotated[bool, Option("--no-notes", help="Print the small print instead, for your caption.")] = False,
) -> None:
    """A paper's figure, as PDF, SVG or PNG."""
    from harness.cli import exit_if_failed

    from .figures.kinds import Options

    by_sequence: dict[str | None, list[int]] = {}
    for given in frames or ():
        name, _, numbers = given.rpartition(":")
        by_sequence.setdefault(name or None, []).extend(options.frame_numbers(numbers))
    chosen = Options(
        attributes=attribute or (),
        metric=metric,
        frames=by_sequence,
        whole_frames=whole_frames,
        highlight=highlight,
        title=title,
        width=width,
        notes=not no_notes,
    )
    _, evaluations = draw(kind, selection, chosen, out)
    print(out)
    exit_if_failed(evaluations)


def draw(kind: str, selection: Selection, chosen: Options, out: Path | None) -> tuple[Figure, list[Evaluation]]:
    from harness.scoring import notes

    from .figures.canvas import save
    from .figures.kinds import make_figure, with_kind

    if out and out.suffix.lower() not in (".pdf", ".svg", ".png"):
        raise InputError(f"--out {out} must end in .pdf, .svg or .png.")
    if Path(kind).name != kind:
        raise InputError(f"The kind of plot comes first, before '{kind}': {KINDS}.")
    if not selection.sequences:
        selection = replace(selection, sequences=[name for name in chosen.frames if name])
    kind = kind.lower().replace("-", "_")
    evaluations = with_kind(kind, selection.evaluate())
    for each in evaluations:
        notes.log_notes(each)
    figure = make_figure(kind, evaluations, replace(chosen, sequences=selection.sequences))
    if out:
        save(figure, out.expanduser())
    return figure, evaluations
