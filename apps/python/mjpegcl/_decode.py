"""Decoding images at once."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, overload

from . import _core
from ._arrays import CudaImage, Image, ImageList, wrap
from ._decoder import choose
from ._info import Origin
from ._options import (
    Options,
    Source,
    height_and_width,
    is_one_source,
    make_request,
    raises_errors,
)

if TYPE_CHECKING:
    from typing_extensions import Unpack


@overload
def decode(  # type: ignore[overload-overlap]
    source: Source, *, device: Literal["cpu"] = "cpu", **options: Unpack[Options]
) -> Image: ...
@overload
def decode(source: Source, *, device: object, **options: Unpack[Options]) -> CudaImage: ...
@overload
def decode(
    source: Iterable[Source], *, device: object = "cpu", **options: Unpack[Options]
) -> Any: ...
def decode(source: Any, *, device: object = "cpu", **options: Unpack[Options]) -> Any:
    """Decodes one JPEG, or a list of them.

    >>> mjpegcl.decode("photo.jpg").shape
    (480, 640, 3)
    >>> batch = mjpegcl.decode(jpegs, size=(224, 224), layout="chw", device="cuda")
    >>> torch.from_dlpack(batch).shape
    torch.Size([256, 3, 224, 224])

    Args:
        source: A path or the bytes of a JPEG, or a list of those.
        device: Where the pixels go: "cpu" for NumPy, or "cuda" or "cuda:1". With "cpu", a GPU
            takes over the decoding once the job is long enough to pay for opening it.
        options: What to make of each image: see `Options`.

    Returns:
        An `Image` for one source. For a list, one `Batch` if `size` has both sides, and otherwise
        an `ImageList`. On the GPU, `CudaImage` and `CudaBatch` take their places.

    Raises:
        DecodeError: An image is damaged or cannot be decoded, unless `on_error` says otherwise.
        OSError: Likewise, a file cannot be read.
    """
    is_list = not is_one_source(source)
    sources = tuple(source) if is_list else (source,)
    is_batch = is_list and all(height_and_width(options))
    request = make_request(options, str(device) != "cpu", len(sources))
    request.batch_size = max(len(sources), 1) if is_batch else 0
    decoder, ordinal = choose(device, options.get("decoder"))
    arrays = _core.decode(decoder, _core.Collection(sources), request)

    origin = Origin.of_list(sources)
    skipped = [report for array in arrays for report in array.skipped()]
    # A lone image that is skipped would leave nothing to return.
    if skipped and (raises_errors(options) or not is_list):
        raise origin.error_for(skipped[0])
    if is_batch or not is_list:
        return wrap(arrays[0], origin, ordinal, is_batch)
    images = ImageList[Any](wrap(each, origin, ordinal, False) for each in arrays if each)
    images.skipped = [origin.describe(report) for report in skipped]
    return images
