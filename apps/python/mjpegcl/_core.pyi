import os
from collections.abc import Sequence
from datetime import timedelta
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import NDArray

version: str

class Error(RuntimeError): ...

class Decoder:
    def __init__(
        self,
        device: str,
        route: str,
        threads: int,
        memory_budget: int,
        input_range: str | None,
        matrix: str | None,
        max_side: int | None,
    ) -> None: ...
    def device_name(self) -> str | None: ...
    def cuda_device(self) -> int: ...
    def release_idle_memory(self) -> int: ...

def current_cuda_device() -> int: ...

class Request:
    channels_first: bool
    batch_size: int
    mirrors: Sequence[bool]
    random_mirror: bool
    seed: int
    def set_output(
        self,
        format: str,
        on_gpu: bool,
        range: str | None,
        scale: int,
        upright: bool,
        crop: Sequence[int] | None,
        size: Sequence[int],
        fit: str,
        filter: str,
        pad_color: Sequence[int],
        mirror: bool,
        dtype: str,
        mean: Sequence[float],
        std: Sequence[float],
    ) -> None: ...
    def set_crops(self, crops: Sequence[Sequence[int]], /) -> None: ...
    def set_random_crop(self, area: Sequence[float], aspect: Sequence[float], /) -> None: ...
    def fill_bad_images(self) -> None: ...

class Report:
    index: int
    timestamp: int
    file_index: int
    lost_frames: int
    mirror: bool
    system_error: int
    crop: tuple[int, int, int, int] | None
    status: Literal["clean", "damaged", "failed"]
    route: str
    reason: str

class Array:
    shape: list[int]
    dtype: str
    def __len__(self) -> int: ...
    def images(self) -> list[Report]: ...
    def skipped(self) -> list[Report]: ...
    def indices(self) -> list[int]: ...
    def to_numpy(self) -> NDArray[Any]: ...
    def to_dlpack(self, device: int, /) -> Any: ...
    def cuda_address(self) -> int: ...

class Collection:
    def __init__(self, sources: tuple[object, ...], /) -> None: ...
    def __len__(self) -> int: ...

class StreamInfo:
    container: str
    is_live: bool
    frame_count: int | None
    frame_rate: float | None
    duration: float | None
    def seconds_at(self, timestamp: int, /) -> float | None: ...
    def name_of_file(self, index: int, /) -> str: ...

class Video:
    def __init__(
        self,
        input: str | os.PathLike[str],
        track: int,
        timeout: timedelta,
        field_order: str | None,
        decoder: Decoder,
    ) -> None: ...
    def is_inherited(self) -> bool: ...
    def info(self) -> StreamInfo: ...
    def take_shard(self, index: int, count: int, /) -> None: ...
    def interrupt(self) -> None: ...
    def read_all(self) -> Collection: ...

def decode(decoder: Decoder, sources: Collection, request: Request, /) -> list[Array]: ...

class Loader:
    @overload
    def __init__(
        self, decoder: Decoder, request: Request, sources: Collection, order: NDArray[np.uint64], /
    ) -> None: ...
    @overload
    def __init__(self, decoder: Decoder, request: Request, video: Video, /) -> None: ...
    def next(self) -> Array | None: ...
