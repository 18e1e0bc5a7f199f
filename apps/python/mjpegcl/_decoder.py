"""Decoders: the app's own, and those that the package makes when it first needs them."""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from . import _core


class Decoder:
    """A device, threads and buffers to decode with. Any threads may use one at the same time.

    The package has decoders of its own, so make one only to change these settings:

    >>> decoder = mjpegcl.Decoder(threads=4, memory_budget=2**30)
    >>> image = mjpegcl.decode("photo.jpg", decoder=decoder)

    Args:
        device: What decodes, wherever the arrays go: "auto" (the best OpenCL device, if there is
            any), "gpu", "cpu", "cuda", "cuda:1" or a number from `mjpegcl devices`.
        route: "auto", "device", "host" or "libjpeg". The pixels are the same on each.
        threads: For the CPU's part of the work. Zero is one for each core.
        memory_budget: The most bytes in its working buffers. Arrays do not count. Zero is 8 GB,
            or less if the device or the process has little.
        input_range: Overrides the range that each image states.
        matrix: Overrides the colour matrix that a video states.
        max_side: Images that are wider or higher than this fail. None is 16,384.
    """

    def __init__(
        self,
        *,
        device: str = "auto",
        route: Literal["auto", "device", "host", "libjpeg"] = "auto",
        threads: int = 0,
        memory_budget: int = 0,
        input_range: Literal["full", "limited"] | None = None,
        matrix: Literal["bt601", "bt709"] | None = None,
        max_side: int | None = None,
    ) -> None:
        self._core = _core.Decoder(
            device, route, threads, memory_budget, input_range, matrix, max_side
        )

    @property
    def device_name(self) -> str | None:
        """That of the OpenCL device, or None if the decoder has none."""
        return self._core.device_name()

    def release_idle_memory(self) -> int:
        """Frees the buffers that are kept for reuse, and returns how many bytes they had."""
        return self._core.release_idle_memory()


class _Defaults:
    """The package's decoders, by the CUDA device of their arrays. None stands for the host."""

    def __init__(self, is_forked: bool) -> None:
        self.is_forked = is_forked
        self.lock = threading.Lock()
        self.decoders: dict[int | None, Decoder] = {}

    def get(self, ordinal: int | None) -> Decoder:
        with self.lock:
            if ordinal not in self.decoders:
                self.decoders[ordinal] = self.make(ordinal)
            return self.decoders[ordinal]

    def make(self, ordinal: int | None) -> Decoder:
        if ordinal is not None:
            return Decoder(device=f"cuda:{ordinal}")
        # A GPU's driver does not work in a child whose parent has used it, as PyTorch may have.
        return Decoder(route="libjpeg" if self.is_forked else "auto")


_defaults = _Defaults(is_forked=False)


def _forget_defaults() -> None:
    global _defaults
    _defaults = _Defaults(is_forked=True)


os.register_at_fork(after_in_child=_forget_defaults)


def release_idle_memory() -> int:
    """Frees what the package's own decoders keep for reuse, and returns how many bytes that was."""
    return sum(each.release_idle_memory() for each in list(_defaults.decoders.values()))


@contextmanager
def _naming_the_way_that_works() -> Iterator[None]:
    try:
        yield
    except _core.Error as error:
        raise _core.Error(f'{error} (in Python: device="cpu")') from None


def cuda_ordinal(device: object) -> int | None:
    """CUDA's number for the device of some arrays, or None for the host."""
    if str(device) == "cpu":
        return None
    match = re.fullmatch(r"cuda(?::([0-9]+))?", str(device))
    if not match:
        raise ValueError(f'device must be "cpu", "cuda" or such as "cuda:1", not {device!r}')
    with _naming_the_way_that_works():
        return _core.current_cuda_device() if match[1] is None else int(match[1])


def choose(device: object, decoder: Decoder | None) -> tuple[_core.Decoder, int | None]:
    """Returns the decoder for arrays on a device, and CUDA's number for that device."""
    wanted = cuda_ordinal(device)
    if wanted is None:
        return (decoder or _defaults.get(None))._core, None
    with _naming_the_way_that_works():
        decoder = decoder or _defaults.get(wanted)
        ordinal = decoder._core.cuda_device()
    if str(device) != "cuda" and ordinal != wanted:
        raise ValueError(f"the decoder is on cuda:{ordinal}, so it cannot give arrays on {device}")
    return decoder._core, ordinal
