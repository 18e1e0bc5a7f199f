"""What became of each image, and the errors that tell of a bad one."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from . import _core


@dataclass(frozen=True)
class ImageInfo:
    """Where an image came from, and what became of it."""

    index: int
    """Its place in the list of sources, its frame number, or the number of its camera."""
    source: str | None
    """The path or address that it was read from. None if it was given as bytes."""
    status: Literal["clean", "damaged", "failed"]
    """A damaged image has the pixels that libjpeg-turbo recovers, and a failed one has none."""
    reason: str
    """What is wrong with it. Empty if it is clean."""
    time: float | None
    """Seconds from the start of its video, if that has timestamps."""
    lost_frames: int
    """If it stands for frames that the video has lost, how many. Otherwise zero."""
    crop: tuple[int, int, int, int] | None
    """The top, left, height and width that were given or drawn for it."""
    mirror: bool
    route: str
    """Who decoded its Huffman codes: "device" (the GPU), "host" (CPU threads) or "libjpeg"."""
    arrival: float | None
    """For a frame from `Cameras`, the `time.monotonic()` at which its last byte had been read."""
    follows_gap: bool
    """Likewise, whether frames were dropped or lost just ahead of it, or the camera was away."""


class DecodeError(_core.Error):
    """An image is damaged or cannot be decoded. `info` says which one, and why."""

    def __init__(self, message: str, info: ImageInfo | None = None) -> None:
        super().__init__(message)
        self.info = info


@dataclass(frozen=True)
class Origin:
    """Names the images of one call. Arrays keep it, so it holds no compressed bytes."""

    paths: Sequence[str | os.PathLike[str] | None] = ()
    video: _core.StreamInfo | None = None

    @staticmethod
    def of_list(sources: Sequence[object]) -> Origin:
        return Origin([each if isinstance(each, str | os.PathLike) else None for each in sources])

    def describe(self, report: _core.Report) -> ImageInfo:
        video = self.video
        path = video.name_of_file(report.file_index) if video else self.paths[report.index]
        return ImageInfo(
            index=report.index,
            source=None if path is None else os.fsdecode(path),
            status=report.status,
            reason=report.reason,
            time=video.seconds_at(report.timestamp) if video else None,
            lost_frames=report.lost_frames,
            crop=report.crop,
            mirror=report.mirror,
            route=report.route,
            arrival=report.arrival,
            follows_gap=report.follows_gap,
        )

    def error_for(self, report: _core.Report) -> Exception:
        info = self.describe(report)
        if report.system_error:
            return OSError(report.system_error, info.reason, info.source)
        name = info.source or f"image {info.index}"
        if self.video:
            name += f", frame {info.index}"
        verb = "is damaged" if info.status == "damaged" else "cannot be decoded"
        advice = 'on_error="skip" or "fill" goes on past such images'
        return DecodeError(f"{name} {verb}: {info.reason} ({advice})", info)
