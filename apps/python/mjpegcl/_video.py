"""Videos, and single cameras."""

from __future__ import annotations

import operator
import os
import weakref
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np

from . import _core
from ._arrays import wrap
from ._decoder import choose
from ._info import ImageInfo, Origin
from ._iterator import Arrays
from ._options import Path, make_request, raises_errors
from ._reading import VideoOptions, split

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


class Video:
    """The frames of an input, as `open` gives them. Each loop over it starts from the beginning.

    A file or a folder is a sequence too: `len(video)`, `video[-1]`, `video[10:90:4]` and
    `video[[3, 1, 4]]`. A slice or a list gives one batch. Any threads may do that at once.

    Attributes:
        frame_count: None if the input does not state it. `len` counts the frames.
        frame_rate: Frames a second, or None if the input has no timestamps.
        is_live: Whether it is a pipe or a camera, which may never end.
        skipped: The bad frames that the latest loop has left out.
    """

    def __init__(self, source: Path, device: object, options: Mapping[str, object]) -> None:
        self._reader_options, self._options = split(options)
        make_request(self._options, False, None)  # A mistake is told now, not at the first frame.
        is_local = "://" not in os.fspath(source) and source != "-"
        if is_local and not options.get("reconnect"):
            os.stat(source)  # For FileNotFoundError and its kin.
        self._source = source
        self._device = device
        self._readers = weakref.WeakSet[_core.Video]()
        self._is_closed = False
        self._opened_clip: tuple[_core.Clip, Origin] | None = None
        self._unread: _core.Video | None = None
        self._unread = self._take_reader()
        info = self._unread.info()
        self._is_sequence = is_local and not info.is_live
        self._stated_duration = info.duration
        self.frame_count = info.frame_count
        self.frame_rate = info.frame_rate
        self.is_live = info.is_live
        self.skipped: list[ImageInfo] = []

    def _decoder(self) -> tuple[_core.Decoder, int | None]:
        if self._is_closed:
            raise ValueError("the video is closed")
        return choose(self._device, self._options.get("decoder"))

    def _take_reader(self) -> _core.Video:
        """The one that was opened at the start, and after that a new one each time."""
        decoder, _ = self._decoder()
        reader, self._unread = self._unread, None
        if reader is None or reader.is_inherited():
            reader = _core.Video(self._source, self._reader_options, decoder)
            self._readers.add(reader)
        return reader

    def _clip(self) -> tuple[_core.Clip, Origin]:
        if not self._is_sequence:
            raise TypeError("only a file or a folder has a length, and frames in any order")
        decoder, _ = self._decoder()
        opened = self._opened_clip
        if opened is None or opened[0].is_inherited():
            clip = _core.Clip(self._source, self._reader_options, decoder)
            opened = self._opened_clip = clip, Origin(video=clip.info())
        return opened

    def __iter__(self) -> Iterator[Any]:
        decoder, ordinal = self._decoder()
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

    @property
    def duration(self) -> float | None:
        """In seconds. None if the input has no timestamps, or is live."""
        return self._clip()[0].duration() if self._is_sequence else self._stated_duration

    def __len__(self) -> int:
        return self._clip()[0].frame_count()

    def __bool__(self) -> bool:
        return True  # It has a first frame, or it would not have opened.

    def _numbers(self, indices: Iterable[SupportsIndex]) -> list[int]:
        """Only a negative index needs the length, which may take a scan of the whole file."""
        given = [operator.index(index) for index in indices]
        length = len(self) if min(given, default=0) < 0 else 0
        numbers = [index + length if index < 0 else index for index in given]
        for extreme in {min(numbers), max(numbers)} if numbers else ():
            if not (0 <= extreme < 2**63 and self._clip()[0].has_frame(extreme)):
                index = given[numbers.index(extreme)]
                raise IndexError(f"frame {index} is out of range for a video of {len(self)}")
        return numbers

    def _slice(self, key: slice) -> range:
        start, stop, step = key.start or 0, key.stop, key.step or 1
        is_forward = stop is not None and min(start, step, stop - 1) >= 0 and stop < 2**63
        is_inside = is_forward and self._clip()[0].has_frame(stop - 1)
        return range(*key.indices(stop if is_inside else len(self)))

    def __getitem__(self, key: SupportsIndex | slice | Iterable[SupportsIndex]) -> Any:
        indices: Any = self._slice(key) if isinstance(key, slice) else key
        is_batch = isinstance(indices, Iterable) and getattr(indices, "ndim", 1) > 0
        if is_batch and np.asarray(indices).dtype == bool:
            raise TypeError("a video takes frame numbers, not a mask")
        numbers = self._numbers(indices if is_batch else [indices])
        clip, origin = self._clip()
        decoder, ordinal = self._decoder()
        request = make_request(self._options, ordinal is not None, None)
        request.batch_size = max(len(numbers), 1) if is_batch else 0
        (array,) = _core.decode(decoder, clip, numbers, request)
        skipped = array.skipped()
        if skipped and (raises_errors(self._options) or not is_batch):
            raise origin.error_for(skipped[0])
        return wrap(array, origin, ordinal, is_batch)

    def at(self, seconds: float | Iterable[float]) -> Any:
        """The frame that is showing at a time from the start, or a batch for a list of times."""

        def number_at(time: float) -> int:
            number = self._clip()[0].frame_at(time)
            if number is None:
                raise IndexError(f"{time} s is out of range for a video of {self.duration} s")
            return number

        times = np.asarray(seconds, dtype=float).tolist()
        return self[list(map(number_at, times)) if isinstance(times, list) else number_at(times)]

    def jpeg(self, index: SupportsIndex) -> bytes:
        """A frame as it was recorded, with the tables that any viewer needs to open it."""
        return self._clip()[0].jpeg(self._numbers([index])[0])

    def close(self) -> None:
        """Stops reading. A loop over the video ends after the frames that were decoded ahead."""
        self._is_closed = True
        self._unread = self._opened_clip = None
        for reader in list(self._readers):
            if not reader.is_inherited():
                reader.interrupt()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def open(source: Path, *, device: object = "cpu", **options: Unpack[VideoOptions]) -> Video:
    """Opens a video, whose frames are then read and decoded ahead of a loop over it.

    >>> video = mjpegcl.open("lab.avi", size=(360, 640))
    >>> still = video.at(3.5)
    >>> for frame in video:
    ...     print(frame.info.time, frame.mean())

    Args:
        source: A container or raw MJPEG file, a folder of JPEGs, "-" for standard input, a webcam
            such as /dev/video0, or an http://, https:// or rtsp:// address.
        device: As for `decode`.
        options: How to read it, and what to make of each frame: see `ReadingOptions` and `Options`.

    Returns:
        An iterable of `Image`, or of `CudaImage` on the GPU.
    """
    return Video(source, device, options)


def webcam_modes(source: Path) -> list[tuple[int, int, float | None]]:
    """The height, width and frames a second of each MJPEG mode of a webcam such as /dev/video0."""
    return _core.webcam_modes(source)
