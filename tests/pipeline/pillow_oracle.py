"""pillow_oracle.py FOLDER: makes with Pillow what pillow_test.cpp has listed in FOLDER/cases.

Each line is a JSON object. The result of line N is the file FOLDER/N.out: the samples of one
channel after another. An empty file means that versions of Pillow differ on that case.
"""

import json
import struct
import sys
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps

Case = dict[str, Any]


def load(folder: Path, case: Case) -> Image.Image:
    """Pillow reads a JPEG and its EXIF tag itself. Other pixels come as PNM, with no metadata."""
    image = Image.open(folder / case["source"])
    if image.format != "JPEG":
        image.getexif()[0x0112] = case["orientation"]
    upright = ImageOps.exif_transpose(image) if case["upright"] else image
    assert upright is not None
    return upright.convert(case["mode"])


def centre_crop(image: Image.Image, width: int, height: int) -> Image.Image:
    """The largest whole-pixel rectangle in the middle that has the aspect of width x height."""
    kept_width, kept_height = image.size
    if width * image.height > image.width * height:
        kept_height = max(round(height / width * image.width), 1)
    else:
        kept_width = max(round(width / height * image.height), 1)
    left, top = (
        round((image.width - kept_width) / 2),
        round((image.height - kept_height) / 2),
    )
    return image.crop((left, top, left + kept_width, top + kept_height))


def resize(image: Image.Image, case: Case) -> Image.Image | None:
    width, height = case["size"]
    fit = case["fit"] if width and height else "stretch"
    if not width and not height:
        return image
    width = width or max(round(image.width / image.height * height), 1)
    height = height or max(round(image.height / image.width * width), 1)
    if fit == "crop":
        image = centre_crop(image, width, height)
    if image.height > 100 * image.width:  # Newer versions resize these vertically first.
        return None
    method = Image.Resampling[case["filter"].upper()]
    if fit != "pad":
        return image.resize((width, height), method)
    if min(image.height / image.width * width, image.width / image.height * height) <= 0.5:
        return None  # Pillow refuses a picture that shrinks to nothing.
    color = Image.new("RGB", (1, 1), tuple(case["pad_color"])).convert(image.mode).getpixel((0, 0))
    return ImageOps.pad(image, (width, height), method, color)  # type: ignore[arg-type, unused-ignore]


def single(value: float) -> float:
    return float(struct.unpack("f", struct.pack("f", value))[0])


def samples(channel: Image.Image, sample_type: str, mean: float, deviation: float) -> bytes:
    """As torchvision's to_tensor and normalize, in single precision."""
    if sample_type == "uint8":
        return channel.tobytes()
    code = "e" if sample_type == "float16" else "f"
    values = (
        single(single(single(byte / 255) - single(mean)) / single(deviation)) for byte in range(256)
    )
    table = [struct.pack(code, value) for value in values]
    return b"".join(table[byte] for byte in channel.tobytes())


def expected(folder: Path, case: Case) -> bytes:
    image = load(folder, case)
    if case["crop"]:
        x, y, width, height = case["crop"]
        image = image.crop((x, y, x + width, y + height))
    resized = resize(image, case)
    if resized is None:
        return b""
    if case["mirror"]:
        resized = ImageOps.mirror(resized)
    channels = zip(resized.split(), case["mean"], case["deviation"], strict=False)
    return b"".join(
        samples(channel, case["sample_type"], mean, deviation)
        for channel, mean, deviation in channels
    )


def main(folder: Path) -> None:
    for number, line in enumerate((folder / "cases").read_text().splitlines()):
        (folder / f"{number}.out").write_bytes(expected(folder, json.loads(line)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
