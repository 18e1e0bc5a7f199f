"""Many cameras at once."""

from __future__ import annotations

import math
import threading
from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from . import _core
from ._arrays import wrap
from ._decoder import cuda_ordinal
from ._info import Origin
from ._options import Path, make_request
from ._reading import VideoOptions, split

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


@dataclass(frozen=True)
class CameraStatus:
    """How one camera is doing."""

    is_connected: bool
    has_given_up: bool
    """Trying again would not help, as with a wrong password."""
    received: int
    dropped: int
    """Frames that a newer one replaced before they were decoded."""
    damaged: int
    lost: int
    """Frames that the camera sent and that did not arrive."""
    reconnects: int
    reason: str
    """Its latest trouble, even if that is over."""


class Cameras:
    """Any number of cameras, kept connected. When a loop over them lags, each keeps only its newest
    frame, and they take turns.

    >>> with mjpegcl.Cameras() as cameras:
    ...     door = cameras.add("http://192.168.0.20/video", size=(360, 640))
    ...     for frame in cameras:
    ...         show(frame.info.index, frame)

    A frame's `info.index` is its camera's number. A damaged frame comes with its status, and one
    that has no pixels is only counted.

    Args:
        device: As for `decode`.
    """

    def __init__(self, *, device: object = "cpu") -> None:
        self._ordinal = cuda_ordinal(device)
        choice = "auto" if self._ordinal is None else f"cuda:{self._ordinal}"
        self._cameras: _core.Cameras | None = _core.Cameras(choice)
        self._names: list[str] = []
        self._adding = threading.Lock()

    @property
    def _open(self) -> _core.Cameras:
        if self._cameras is None:
            raise ValueError("the cameras are closed")
        return self._cameras

    def add(self, source: Path, **options: Unpack[VideoOptions]) -> int:
        """Takes what `open` takes, and returns at once with the camera's number. A file stands in
        for a camera, and plays in a loop."""
        if "decoder" in options or "on_error" in options:
            raise TypeError("cameras take no decoder and no on_error")
        reader, rest = split(options)
        request = make_request(rest, self._ordinal is not None, None)
        with self._adding:  # Its first frame may come at once, so its name is there ahead of it.
            self._names.append(_core.display_name(source))
            try:
                return self._open.add(source, reader, request)
            except BaseException:
                self._names.pop()
                raise

    def remove(self, camera: int) -> None:
        self._open.remove(camera)

    def status(self, camera: int) -> CameraStatus:
        status = self._open.status(camera)
        return CameraStatus(*(getattr(status, field.name) for field in fields(CameraStatus)))

    def next(self, timeout: float = math.inf) -> Any:
        """The next `Image` or `CudaImage` of any camera, or None after `timeout` seconds."""
        return self._next_of(self._open, timeout)

    def _next_of(self, cameras: _core.Cameras, timeout: float) -> Any:
        array = cameras.next(timeout)
        return None if array is None else wrap(array, Origin(self._names), self._ordinal, False)

    def __iter__(self) -> Iterator[Any]:
        """It ends when the cameras are closed."""
        while cameras := self._cameras:
            frame = self._next_of(cameras, 0.1)
            del cameras  # So that closing disconnects them, even while the loop's body runs.
            if frame is not None:
                yield frame

    def close(self) -> None:
        """Disconnects all cameras."""
        self._cameras = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
