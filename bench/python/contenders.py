"""Ways to turn JPEGs into normalised float16 batches on the GPU. Each is an endless iterator."""

import io
import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from torchvision.io import ImageReadMode, decode_jpeg
from torchvision.transforms.v2.functional import resize

import mjpegcl

BATCH = 256
SIZE = (224, 224)
MEAN = (0.485, 0.456, 0.406)
STD = (0.229, 0.224, 0.225)
NORMALISED: Any = {"layout": "chw", "dtype": "float16", "mean": MEAN, "std": STD}


@dataclass
class Job:
    title: str
    sources: Sequence[bytes] | Sequence[Path]
    augments: bool
    """Whether each image gets a random crop and mirror."""

    def loader(self, repeats: int = 1, **options: Any) -> mjpegcl.Batches:
        return mjpegcl.batches(
            [*self.sources] * repeats,
            BATCH,
            size=SIZE,
            shuffle=self.augments,
            random_crop=self.augments,
            random_mirror=self.augments,
            drop_last=True,
            device="cuda",
            **options,
        )

    def draws(self) -> list[list[mjpegcl.ImageInfo]]:
        """The peers are handed the crops and mirrors of an epoch, which spares them the drawing."""
        return [batch.info for batch in self.loader()]

    def read(self, index: int) -> bytes:
        source = self.sources[index]
        return source.read_bytes() if isinstance(source, Path) else source


def with_mjpegcl(job: Job, layout: str = "chw") -> Iterator[Any]:
    repeats = 250_000 // len(job.sources)  # An epoch is as long as a real one.
    loader = job.loader(repeats, **(NORMALISED | {"layout": layout}))
    while True:
        yield from map(torch.from_dlpack, loader)


def pillow_pixels(jpeg: bytes, info: mjpegcl.ImageInfo) -> Any:
    picture = Image.open(io.BytesIO(jpeg)).convert("RGB")
    if info.crop:
        top, left, height, width = info.crop
        picture = picture.crop((left, top, left + width, top + height))
    pixels = np.asarray(picture.resize(SIZE, Image.Resampling.BILINEAR))
    return pixels[:, ::-1] if info.mirror else pixels


def normaliser() -> Callable[[Any], Any]:
    scale = torch.tensor([1 / 255 / std for std in STD]).view(3, 1, 1).cuda().half()
    shift = torch.tensor([-m / s for m, s in zip(MEAN, STD, strict=True)]).view(3, 1, 1)
    shift = shift.cuda().half()
    return lambda batch: torch.addcmul(shift, batch.half(), scale)


def with_pillow(job: Job) -> Iterator[Any]:
    """A worker process on each core, which hands over bytes."""

    def collate(infos: Sequence[mjpegcl.ImageInfo]) -> Any:
        return torch.from_numpy(np.stack([pillow_pixels(job.read(i.index), i) for i in infos]))

    normalise = normaliser()
    for batch in torch.utils.data.DataLoader(
        job.draws() * 100,
        batch_size=None,
        collate_fn=collate,
        num_workers=len(os.sched_getaffinity(0)),
        prefetch_factor=1,
        multiprocessing_context="fork",
    ):
        yield normalise(batch.cuda().permute(0, 3, 1, 2))


def resized_on_the_gpu(job: Job, decode: Callable[[list[bytes]], list[Any]]) -> Iterator[Any]:
    def cropped(image: Any, info: mjpegcl.ImageInfo) -> Any:
        if not info.crop:
            return image
        top, left, height, width = info.crop
        return image[:, top : top + height, left : left + width]

    normalise = normaliser()
    for infos in itertools.cycle(job.draws()):
        images = decode([job.read(info.index) for info in infos])
        batch = torch.stack([resize(each, SIZE) for each in map(cropped, images, infos)])
        if job.augments:
            mirrors = torch.tensor([info.mirror for info in infos]).view(-1, 1, 1, 1)
            batch = torch.where(mirrors.cuda(non_blocking=True), batch.flip(3), batch)
        yield normalise(batch)


def with_torchvision(job: Job) -> Iterator[Any]:
    def decode(jpegs: list[bytes]) -> Any:
        data = [torch.frombuffer(jpeg, dtype=torch.uint8) for jpeg in jpegs]
        return decode_jpeg(data, ImageReadMode.RGB, device="cuda")

    return resized_on_the_gpu(job, decode)


def with_nvimagecodec(job: Job) -> Iterator[Any]:
    """It cannot resize, so torchvision does that. Raises ImportError if it is not installed."""
    from nvidia import nvimgcodec

    decoder = nvimgcodec.Decoder()
    return resized_on_the_gpu(
        job,
        lambda jpegs: [torch.from_dlpack(each).permute(2, 0, 1) for each in decoder.decode(jpegs)],
    )
