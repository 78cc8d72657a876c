"""Frames, video, box files and tables of text, read within limits and written whole or not at all."""

from typing import TYPE_CHECKING

from ..base.exports import lazy_exports

if TYPE_CHECKING:
    from .box_files import NoBoxesError as NoBoxesError
    from .box_files import format_rows as format_rows
    from .box_files import is_mot_file as is_mot_file
    from .box_files import numbered_rows as numbered_rows
    from .box_files import parse_boxes as parse_boxes
    from .box_files import parse_many as parse_many
    from .box_files import parse_values as parse_values
    from .box_files import read_flags as read_flags
    from .checkpoints import zipped_checkpoint as zipped_checkpoint
    from .disk import check_size as check_size
    from .disk import digest as digest
    from .disk import read_bytes as read_bytes
    from .disk import read_text as read_text
    from .disk import write_atomically as write_atomically
    from .drawing import PALETTE as PALETTE
    from .drawing import TRUTH_COLOUR as TRUTH_COLOUR
    from .drawing import Layer as Layer
    from .frames import IMAGE_SUFFIXES as IMAGE_SUFFIXES
    from .frames import VIDEO_SUFFIXES as VIDEO_SUFFIXES
    from .frames import Images as Images
    from .frames import natural_order as natural_order
    from .frames import read_image as read_image
    from .frames import visible_entries as visible_entries
    from .latex import LatexParts as LatexParts
    from .latex import escape_latex as escape_latex
    from .overlay_files import frame_indices as frame_indices
    from .text_table import DASH as DASH
    from .text_table import Cell as Cell
    from .text_table import TextTable as TextTable
    from .text_table import by_remark as by_remark
    from .vot_regions import read_regions as read_regions
else:
    __getattr__, __dir__ = lazy_exports(__name__)
