"""Batches for training and inference."""

from __future__ import annotations

import operator
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._decoder import choose
from ._info import ImageInfo, Origin
from ._iterator import Arrays
from ._options import Options, Path, Source, height_and_width, make_request, raises_errors
from ._video import Video

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True)
class RandomCrop:
    """The ranges that crops are drawn from, as in torchvision's `RandomResizedCrop`."""

    scale: tuple[float, float] = (0.08, 1.0)
    """The crop's share of the image's area."""
    ratio: tuple[float, float] = (3 / 4, 4 / 3)
    """Its width over its height."""


@dataclass(frozen=True)
class _Sampling:
    """Which images go into which batches, and what is drawn for them."""

    batch_size: int
    shuffle: bool
    random_crop: RandomCrop | None
    random_mirror: bool
    seed: int | None
    shard: tuple[int, int]
    drop_last: bool

    def check(self, options: Options) -> None:
        index, count = self.shard
        if operator.index(self.batch_size) < 1:
            raise ValueError("batch_size must be at least 1")
        if not 0 <= index < count:
            raise ValueError("shard must be (index, count), with 0 <= index < count")
        if self.shuffle and count > 1 and self.seed is None:
            raise ValueError("shards that shuffle need the same seed, or they would overlap")
        if self.random_crop and (
            options.get("crop") is not None or not all(height_and_width(options))
        ):
            raise ValueError("random_crop needs a size with both sides, and no crop")
        if self.random_mirror and "mirror" in options:
            raise ValueError("random_mirror cannot be given with mirror")

    def shard_length(self, total: int) -> int:
        index, count = self.shard
        if self.drop_last:
            # Every shard then has as many batches, which distributed training needs.
            return total // count // self.batch_size * self.batch_size
        return len(range(index, total, count))


class Batches:
    """What `batches` returns. Each loop over it is one epoch, with an order and crops of its own.

    Attributes:
        epoch: The number of the next loop, from zero. Set it to resume or repeat an epoch.
        skipped: The bad images that the latest loop has left out.
    """

    def __init__(
        self,
        sources: Iterable[Source] | Video,
        sampling: _Sampling,
        device: object,
        options: Options,
    ) -> None:
        self.epoch = 0
        self.skipped: list[ImageInfo] = []
        self._sampling = sampling
        self._device = device
        self._options = options
        self._entropy = np.random.SeedSequence(sampling.seed).entropy
        self._images: _core.Collection | Video
        self._count = None
        if isinstance(sources, Video):
            self._images = sources
        else:
            listed = tuple(sources)
            self._images, self._origin = _core.Collection(listed), Origin.of_list(listed)
            self._count = len(listed)
        sampling.check(options)
        make_request(options, False, self._count)  # A mistake is told now, not at the first batch.

    def __len__(self) -> int:
        """The batches in an epoch."""
        images = self._sampling.shard_length(len(self._images))
        return len(range(0, images, self._sampling.batch_size))

    def __iter__(self) -> Iterator[Any]:
        sampling = self._sampling
        random = np.random.default_rng(
            np.random.SeedSequence(self._entropy, spawn_key=[self.epoch])
        )
        self.epoch += 1
        decoder, ordinal = choose(self._device, self._options.get("decoder"))
        request = make_request(self._options, ordinal is not None, self._count)
        request.batch_size = sampling.batch_size
        request.random_mirror = sampling.random_mirror
        request.seed = int(random.integers(2**63))
        if sampling.random_crop:
            request.set_random_crop(sampling.random_crop.scale, sampling.random_crop.ratio)

        images = self._images
        index, count = sampling.shard
        if isinstance(images, Video) and not sampling.shuffle and count == 1:
            reader = images._take_reader()
            loader, origin = _core.Loader(decoder, request, reader), Origin(video=reader.info())
        else:
            order = np.arange(len(images), dtype=np.uint64)
            if sampling.shuffle:
                random.shuffle(order)
            order = order[index::count][: sampling.shard_length(len(order))].copy()
            source, origin = images._clip() if isinstance(images, Video) else (images, self._origin)
            loader = _core.Loader(decoder, request, source, order)

        arrays = Arrays(
            loader,
            origin,
            ordinal,
            is_batch=True,
            raises=raises_errors(self._options),
            least_sources=sampling.batch_size if sampling.drop_last else 0,
        )
        self.skipped = arrays.skipped
        return arrays


def batches(
    sources: Iterable[Source] | Path | Video,
    batch_size: int,
    *,
    shuffle: bool = False,
    random_crop: bool | RandomCrop = False,
    random_mirror: bool = False,
    seed: int | None = None,
    shard: tuple[int, int] = (0, 1),
    drop_last: bool = False,
    device: object = None,
    **options: Unpack[Options],
) -> Batches:
    """Reads and decodes batches ahead of a loop, on threads. It needs no worker processes.

    >>> loader = mjpegcl.batches(paths, 256, size=(224, 224), layout="chw", device="cuda",
    ...                          shuffle=True, random_crop=True, random_mirror=True, seed=1)
    >>> for epoch in range(90):
    ...     for batch in loader:
    ...         train(torch.from_dlpack(batch), labels[batch.indices])

    Args:
        sources: Paths or bytes of JPEGs; or one video, by its path or from `open`, whose device
            and options are then the defaults.
        batch_size: The last batch may be smaller, as may one from which images were skipped.
        shuffle: Takes the images in a new order each epoch.
        random_crop: Draws a crop for each image. True stands for `RandomCrop()`.
        random_mirror: Mirrors each image with a chance of one half.
        seed: With the epoch, settles the order, the crops and the mirrors. An image's crop does
            not depend on the batch size or the shard. By default, each call has a new seed.
        shard: (index, count) takes one of `count` parts, which together hold each image once.
        drop_last: Leaves out the images that do not make a whole batch.
        device: As for `decode`.
        options: What to make of each image: see `Options`. Without a `size`, an image that is not
            as large as most of its batch counts as bad.

    Returns:
        An iterable of `Batch`, or of `CudaBatch` on the GPU.
    """
    if isinstance(sources, Video):
        options = sources._options | options
        device = device or sources._device
    device = device or "cpu"
    ranges = RandomCrop() if random_crop is True else random_crop or None
    sampling = _Sampling(batch_size, shuffle, ranges, bool(random_mirror), seed, shard, drop_last)
    if isinstance(sources, str | os.PathLike):
        sources = Video(sources, device, options)
    return Batches(sources, sampling, device, options)
