"""Videos and cameras."""

from __future__ import annotations

import os
import weakref
from collections.abc import Iterator
from datetime import timedelta
from typing import TYPE_CHECKING, Any, Literal

from . import _core
from ._decoder import choose
from ._info import ImageInfo, Origin
from ._iterator import Arrays
from ._options import Options, Path, make_request, raises_errors

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

FieldOrder = Literal["progressive", "top-first", "bottom-first"]


class Video:
    """The frames of an input, as `open` gives them. Each loop over it starts from the beginning.

    Attributes:
        frame_count: None if the input does not state it.
        frame_rate: Frames a second, or None if the input has no timestamps.
        duration: In seconds, or None.
        is_live: Whether it is a pipe or a camera, which may never end.
        skipped: The bad frames that the latest loop has left out.
    """

    def __init__(
        self,
        source: Path,
        device: object,
        options: Options,
        track: int = 0,
        timeout: float = 10,
        field_order: FieldOrder | None = None,
    ) -> None:
        make_request(options, False, None)  # A mistake is told now, not at the first frame.
        if "://" not in os.fspath(source) and source != "-":
            os.stat(source)  # For FileNotFoundError and its kin.
        self._device = device
        self._options = options
        self._reader_arguments = (source, track, timedelta(seconds=timeout), field_order)
        self._readers = weakref.WeakSet[_core.Video]()
        self._is_closed = False
        self._unread: _core.Video | None = None
        self._unread = self._take_reader()
        info = self._unread.info()
        self.frame_count = info.frame_count
        self.frame_rate = info.frame_rate
        self.duration = info.duration
        self.is_live = info.is_live
        self.skipped: list[ImageInfo] = []

    def _take_reader(self) -> _core.Video:
        """The one that was opened at the start, and after that a new one each time."""
        if self._is_closed:
            raise ValueError("the video is closed")
        reader, self._unread = self._unread, None
        if reader is None or reader.is_inherited():
            decoder, _ = choose(self._device, self._options.get("decoder"))
            reader = _core.Video(*self._reader_arguments, decoder)
            self._readers.add(reader)
        return reader

    def __iter__(self) -> Iterator[Any]:
        decoder, ordinal = choose(self._device, self._options.get("decoder"))
        request = make_request(self._options, ordinal is not None, None)
        reader = self._take_reader()
        frames = Arrays(
            _core.Loader(decoder, request, reader),
            Origin(video=reader.info()),
            ordinal,
            is_batch=False,
            raises=raises_errors(self._options),
        )
        self.skipped = frames.skipped
        return frames

    def close(self) -> None:
        """Stops reading. A loop over the video ends after the frames that were decoded ahead."""
        self._is_closed = True
        self._unread = None
        for reader in list(self._readers):
            if not reader.is_inherited():
                reader.interrupt()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def open(
    source: Path,
    *,
    device: object = "cpu",
    track: int = 0,
    timeout: float = 10,
    field_order: FieldOrder | None = None,
    **options: Unpack[Options],
) -> Video:
    """Opens a video, whose frames are then read and decoded ahead of a loop over it.

    >>> for frame in mjpegcl.open("lab.avi", size=(360, 640)):
    ...     print(frame.info.time, frame.mean())

    Args:
        source: A container or raw MJPEG file, a folder of JPEGs, "-" for standard input, or an
            http://, https:// or rtsp:// address.
        device: As for `decode`.
        track: The number of the track to read. Zero is the first Motion JPEG video.
        timeout: How many seconds a camera may go without sending a frame.
        field_order: Overrides the container. In a raw stream, two JPEGs then make one frame.
        options: What to make of each frame: see `Options`.

    Returns:
        An iterable of `Image`, or of `CudaImage` on the GPU.
    """
    return Video(source, device, options, track, timeout, field_order)
