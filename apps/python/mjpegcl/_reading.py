"""The keyword arguments that say how to read a video or a camera."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import timedelta
from typing import Any, Literal, TypedDict

from . import _core
from ._options import Options


class ReadingOptions(TypedDict, total=False):
    """The keyword arguments of `open` and `Cameras.add`, beside those of `Options`."""

    track: int
    """The number of the track to read. By default, the first Motion JPEG video."""
    field_order: Literal["progressive", "top-first", "bottom-first"] | None
    """Overrides the container. In a raw stream, two JPEGs then make one frame."""
    recover: bool
    """Ignores the container and takes every JPEG, as for a recording that was killed."""
    timeout: float
    """How many seconds a camera may go without sending a frame. The default is 10."""
    reconnect: bool
    """Goes on after a camera's trouble. The frames that were missed count as lost."""
    snapshot_interval: float
    """The address gives one picture, and is asked for it every so many seconds."""
    webcam_size: Sequence[int]
    """The (height, width) of a webcam's mode. `mjpegcl.webcam_modes` lists them."""
    webcam_rate: float
    """Its frames a second."""


class VideoOptions(Options, ReadingOptions, total=False):
    """Both kinds together."""


def split(both: Any) -> tuple[_core.ReaderOptions, Any]:
    """Returns the options for reading, and the rest."""
    reader = _core.ReaderOptions(
        track=both.get("track", 0),
        field_order=both.get("field_order"),
        recover=bool(both.get("recover")),
        timeout=timedelta(seconds=both.get("timeout", 10)),
        reconnect=bool(both.get("reconnect")),
        snapshot_interval=timedelta(seconds=both.get("snapshot_interval", 0)),
        webcam_size=both.get("webcam_size", (0, 0)),
        webcam_millihertz=round(1000 * both.get("webcam_rate", 0)),
    )
    return reader, {key: both[key] for key in both.keys() - ReadingOptions.__annotations__.keys()}
