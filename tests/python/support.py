"""Makes the tests' JPEGs, and says what Pillow makes of them."""

import io
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import PIL
from PIL import Image, ImageOps

MEAN = (0.485, 0.456, 0.406)
STD = (0.229, 0.224, 0.225)


def make_jpeg(height, width, seed=0, mode="RGB", **saving):
    coarse = np.random.default_rng(seed).integers(256, size=(9, 9, 3), dtype=np.uint8)
    picture = Image.fromarray(coarse).resize((width, height), Image.Resampling.BICUBIC)
    file = io.BytesIO()
    picture.convert(mode).save(file, "JPEG", **{"quality": 90, **saving})
    return file.getvalue()


def cut_short(jpeg):
    return jpeg[: len(jpeg) * 3 // 4]


def by_pillow(jpeg, size=None, crop=None, mirror=False, filter="bilinear"):
    picture = ImageOps.exif_transpose(Image.open(io.BytesIO(jpeg))).convert("RGB")
    if crop is not None:
        top, left, height, width = crop
        picture = picture.crop((left, top, left + width, top + height))
    if size is not None:
        if int(PIL.__version__.split(".")[0]) >= 13:  # It would not always resize the rows first.
            picture = picture.resize((size[1], picture.height), Image.Resampling[filter.upper()])
        picture = picture.resize(size[::-1], Image.Resampling[filter.upper()])
    return np.asarray(ImageOps.mirror(picture) if mirror else picture)


def as_described(jpegs, batch, size):
    """What Pillow makes of the sources, crops and mirrors that a batch reports."""
    return np.stack([by_pillow(jpegs[i.index], size, i.crop, i.mirror) for i in batch.info])


def run_script(script, *arguments, env=None):
    """Runs a script in a process of its own, which must succeed. Returns what it prints."""
    prelude = f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r})\n"
    done = subprocess.run(
        [sys.executable, "-c", prelude + textwrap.dedent(script), *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=300,
        env=env,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
