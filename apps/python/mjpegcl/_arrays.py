"""The arrays that decoding gives: one image or a batch, in host memory or in CUDA's."""

from __future__ import annotations

from typing import Any, Generic, NoReturn, SupportsIndex, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._info import ImageInfo, Origin


class _Decoded:
    _array: _core.Array
    _origin: Origin


class _OneImage(_Decoded):
    @property
    def info(self) -> ImageInfo:
        """Where the image came from, its status and its time."""
        return self._origin.describe(self._array.images()[0])


class _ManyImages(_Decoded):
    @property
    def info(self) -> list[ImageInfo]:
        """For each image, where it came from, its status and its time."""
        return [self._origin.describe(report) for report in self._array.images()]

    @property
    def indices(self) -> NDArray[np.int64]:
        """The `ImageInfo.index` of each image, as for `labels[batch.indices]`."""
        return np.array(self._array.indices(), dtype=np.int64)

    @property
    def skipped(self) -> list[ImageInfo]:
        """The bad images that were left out of this batch."""
        return [self._origin.describe(report) for report in self._array.skipped()]


class _OnHost(np.ndarray[Any, np.dtype[Any]], _Decoded):
    """Slices, results and pickles are plain arrays, since `info` would not describe them."""

    def __getitem__(self, key: Any) -> Any:
        return np.asarray(self)[key]

    def __array_wrap__(self, array: Any, context: Any = None, scalar: bool = False, /) -> Any:
        return np.asarray(array)[()] if array.ndim == 0 else np.asarray(array)

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        return np.asarray(self).__reduce_ex__(protocol)


class Image(_OnHost, _OneImage):
    """One image as a NumPy array, with `info`."""


class Batch(_OnHost, _ManyImages):
    """Images of one size as a NumPy array, with `info`, `indices` and `skipped`."""


class _OnGpu(_Decoded):
    """The pixels are ready, so a consumer's stream has nothing to wait for. The memory is reused
    only after all consumers have let go of it, and the CUDA work queued by then has run."""

    def __init__(self, ordinal: int) -> None:
        self._ordinal = ordinal

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._array.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self._array.dtype)

    @property
    def device(self) -> str:
        """Such as "cuda:0"."""
        return f"cuda:{self._ordinal}"

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.shape} {self.dtype} on {self.device}>"

    def __dlpack__(self, **wishes: Any) -> Any:
        return self._array.to_dlpack(self._ordinal).__dlpack__(**wishes)

    def __dlpack_device__(self) -> tuple[int, int]:
        cuda_in_dlpack = 2
        return cuda_in_dlpack, self._ordinal

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return {
            "version": 3,
            "shape": self.shape,
            "typestr": self.dtype.str,
            "data": (self._array.cuda_address(), False),
            "strides": None,
            "stream": None,
        }

    def __array__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError('this is on the GPU; use torch.from_dlpack(), or decode with device="cpu"')

    def __reduce__(self) -> NoReturn:
        raise TypeError("an array on the GPU cannot be pickled or sent to another process")


class CudaImage(_OnGpu, _OneImage):
    """One image on the GPU, with `info`. `torch.from_dlpack` and the like take it with no copy."""


class CudaBatch(_OnGpu, _ManyImages):
    """Images of one size on the GPU, with `info`, `indices` and `skipped`. `torch.from_dlpack` and
    the like take it with no copy."""


ImageT = TypeVar("ImageT", Image, CudaImage)


class ImageList(list[ImageT], Generic[ImageT]):
    """Images that may differ in size. `skipped` has the bad ones that were left out."""

    skipped: list[ImageInfo]


def wrap(array: _core.Array, origin: Origin, ordinal: int | None, is_batch: bool) -> Any:
    """Gives an array its public type. `ordinal` is that of its GPU, or None on the host."""
    wrapped: _Decoded
    if ordinal is not None:
        wrapped = (CudaBatch if is_batch else CudaImage)(ordinal)
    else:
        pixels = array.to_numpy() if array else np.empty(array.shape, array.dtype)
        wrapped = pixels.view(Batch) if is_batch else pixels.view(Image)
    wrapped._array = array
    wrapped._origin = origin
    return wrapped
