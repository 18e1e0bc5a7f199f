"""The keyword arguments that say what to make of an image."""

from __future__ import annotations

import operator
import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._decoder import Decoder

Path: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = Path | bytes | bytearray | memoryview | NDArray[np.uint8]


class Options(TypedDict, total=False):
    """The keyword arguments of `decode`, `open` and `batches`.

    The steps happen in this order: scale, turn upright, crop, resize, mirror, convert the samples.
    The bytes are those of Pillow's transpose, crop and resize.
    """

    size: Sequence[int | None] | None
    """(height, width) to resize to. A side that is None follows from the other."""
    fit: Literal["stretch", "pad", "crop"]
    """How an image gets another aspect: distorted (the default), between bars, or cut centrally."""
    filter: Literal["bilinear", "bicubic", "box", "lanczos"]
    """Pillow's filter of this name. The default is "bilinear"."""
    pad_color: Sequence[int]
    """The red, green and blue of the bars. The default is black."""
    scale: Literal[1, 2, 4, 8]
    """Decodes at 1/scale of the size, which is faster ahead of a resize."""
    upright: bool
    """Whether to apply the orientation from EXIF or the container. The default is True."""
    crop: ArrayLike | None
    """(top, left, height, width), or a list with one for each source."""
    mirror: ArrayLike
    """Whether to swap left and right, or a list with an answer for each source."""
    format: Literal["rgb24", "bgr24", "rgba", "bgra", "gray", "nv12", "yuv420p"]
    """The default is "rgb24". The last two are laid out as in OpenCV, with 1.5 times the rows."""
    range: Literal["full", "limited"] | None
    """Converts grey and YUV to this range. By default they keep the image's own."""
    layout: Literal["hwc", "chw"]
    """Channels last (the default) or first. In "hwc", grey has no axis for its one channel."""
    dtype: object
    """uint8 (the default), float16 or float32: by name, or as NumPy's or PyTorch's type."""
    mean: ArrayLike | None
    """With `std`, makes a float sample (byte / 255 - mean) / std. One number, or R, G and B."""
    std: ArrayLike | None
    on_error: Literal["raise", "skip", "fill"]
    """What a bad image does. "fill" keeps a damaged one as it is, and makes a failed one black."""
    decoder: Decoder | None
    """By default, one that the package makes and keeps."""


def is_one_source(source: object) -> bool:
    if isinstance(source, np.ndarray):
        return source.dtype == np.uint8 and source.ndim == 1
    return isinstance(source, str | os.PathLike | bytes | bytearray | memoryview)


def raises_errors(options: Options) -> bool:
    return options.get("on_error", "raise") == "raise"


def height_and_width(options: Options) -> list[int]:
    """Zero stands for a side that is not given."""
    size: Any = options.get("size")
    if size is None:
        return [0, 0]
    if np.shape(size) != (2,) or any(side is not None and not 0 < side < 2**31 for side in size):
        raise ValueError(f"size must be (height, width), each positive or None, not {size!r}")
    return [0 if side is None else operator.index(side) for side in size]


def _one_of(options: Mapping[str, object], name: str, choices: tuple[str, ...]) -> object:
    value = options.get(name, choices[0])
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    return value


def _dtype_name(dtype: Any) -> str:
    is_torch = type(dtype).__module__ == "torch"
    return str(dtype).removeprefix("torch.") if is_torch else str(np.dtype(dtype))


def _by_channel(name: str, value: Any, default: float) -> list[float]:
    values = np.asarray(default if value is None else value, dtype=float).ravel()
    if values.size not in (1, 3):
        raise ValueError(f"{name} must be one number or three, not {value!r}")
    return [float(each) for each in values] * (3 // values.size)


def _for_all_or_each(name: str, value: Any, shape: tuple[int, ...], count: int | None) -> Any:
    """Returns the value for all sources and the list of one for each, of which one is None."""
    values = np.asarray(value)
    if values.size and (values.dtype.kind not in "iub" or np.abs(values).max() >= 2**31):
        raise ValueError(f"{name} must hold whole numbers that fit 32 bits, not {value!r}")
    if values.shape == shape:
        return values.tolist(), None
    if values.shape != (count, *shape) and not (count == 0 and values.size == 0):
        each = "" if count is None else f", or {(count, *shape)} with one for each source"
        raise ValueError(f"{name} must have the shape {shape}{each}, not {values.shape}")
    return None, values.tolist()


def make_request(options: Options, on_gpu: bool, count: int | None) -> _core.Request:
    """`count` is the number of sources, or None for a video."""
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    dtype = _dtype_name(options.get("dtype", "uint8"))
    mean, std = options.get("mean"), options.get("std")
    if dtype == "uint8" and (mean is not None or std is not None):
        raise ValueError('mean and std need dtype="float16" or "float32"')
    crop, crops = options.get("crop"), None
    if crop is not None:
        crop, crops = _for_all_or_each("crop", crop, (4,), count)
    mirror, mirrors = _for_all_or_each("mirror", options.get("mirror", False), (), count)

    request = _core.Request()
    request.set_output(
        format=options.get("format", "rgb24"),
        on_gpu=on_gpu,
        range=options.get("range"),
        scale=options.get("scale", 1),
        upright=bool(options.get("upright", True)),
        crop=crop,
        size=height_and_width(options),
        fit=options.get("fit", "stretch"),
        filter=options.get("filter", "bilinear"),
        pad_color=options.get("pad_color", (0, 0, 0)),
        mirror=bool(mirror),
        dtype=dtype,
        mean=_by_channel("mean", mean, 0),
        std=_by_channel("std", std, 1),
    )
    request.set_crops(crops or [])
    request.mirrors = [bool(each) for each in mirrors or []]
    request.channels_first = _one_of(options, "layout", ("hwc", "chw")) == "chw"
    if _one_of(options, "on_error", ("raise", "skip", "fill")) == "fill":
        request.fill_bad_images()
    return request
