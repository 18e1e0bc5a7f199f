"""The JPEGs that the Python benchmark decodes."""

import bisect
import io
import itertools
import multiprocessing
import random
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from PIL import Image

TYPICAL_BYTES = 110_000


def photograph(frame: bytes, seed: int) -> bytes:
    """Like one from ImageNet: about 500x400 and 110 kB, three in four of them 4:4:4."""
    draw = random.Random(seed)
    scene = Image.open(io.BytesIO(frame))
    size = (draw.randint(440, 560), draw.randint(330, 470))
    if draw.random() < 0.25:
        size = size[::-1]
    zoom = draw.uniform(0.5, 1) * min(scene.width / size[0], scene.height / size[1])
    left = draw.uniform(0, scene.width - zoom * size[0])
    top = draw.uniform(0, scene.height - zoom * size[1])
    picture = scene.resize(size, box=(left, top, left + zoom * size[0], top + zoom * size[1]))
    sampling = draw.choice(["4:4:4"] * 6 + ["4:2:0", "4:2:2"])
    wanted = TYPICAL_BYTES * draw.uniform(0.7, 1.3)

    def encode(quality: int) -> bytes:
        file = io.BytesIO()
        picture.save(file, "JPEG", quality=quality, subsampling=sampling, optimize=True)
        return file.getvalue()

    quality = bisect.bisect(range(100), wanted, lo=85, key=lambda each: len(encode(each)))
    return min(map(encode, (quality - 1, quality)), key=lambda jpeg: abs(len(jpeg) - wanted))


def photographs(frames: Sequence[bytes], count: int) -> list[bytes]:
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("fork")) as pool:
        return list(pool.map(photograph, itertools.cycle(frames), range(count)))


def resized(frames: Sequence[bytes], size: tuple[int, int]) -> list[bytes]:
    files = [io.BytesIO() for _ in frames]
    for frame, file in zip(frames, files, strict=True):
        Image.open(io.BytesIO(frame)).resize(size).save(file, "JPEG", quality=90)
    return [file.getvalue() for file in files]


def frames_of(clip: Path) -> list[bytes]:
    """Of a raw stream with no thumbnails in its frames, as the benchmark's clips are."""
    start = b"\xff\xd8"
    return [start + rest for rest in clip.read_bytes().split(start)[1:]]


def copies(jpegs: Sequence[bytes], total_bytes: int) -> list[bytes]:
    """The JPEGs over and over, each in memory of its own, so that no cache holds them."""
    rounds = max(total_bytes // sum(map(len, jpegs)), 1)
    return [bytes(bytearray(jpeg)) for _ in range(rounds) for jpeg in jpegs]
