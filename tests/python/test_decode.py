import io
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image, ImageOps

import mjpegcl
from support import MEAN, STD, by_pillow, cut_short, make_jpeg


@pytest.mark.parametrize(
    "form", [bytes, bytearray, memoryview, lambda jpeg: np.frombuffer(jpeg, np.uint8)]
)
def test_bytes_in_any_form_give_pillows_pixels(jpegs, form):
    image = mjpegcl.decode(form(jpegs[0]))
    assert isinstance(image, np.ndarray) and image.flags.c_contiguous and image.flags.writeable
    assert_array_equal(image, by_pillow(jpegs[0]))
    assert (image.info.status, image.info.source) == ("clean", None)


def test_a_path_need_not_be_utf8(tmp_path, jpegs):
    path = tmp_path / "caf\udce9.jpg"
    path.write_bytes(jpegs[1])
    for form in (path, str(path)):
        image = mjpegcl.decode(form)
        assert_array_equal(image, by_pillow(jpegs[1]))
        assert image.info.source == str(path)


@pytest.mark.parametrize("saving", [{"mode": "L"}, {"mode": "CMYK"}, {"progressive": True}])
def test_odd_kinds_of_jpeg_become_rgb(saving):
    jpeg = make_jpeg(40, 50, **saving)
    assert_array_equal(mjpegcl.decode(jpeg), by_pillow(jpeg))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_pictures_are_upright_by_default(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    jpeg = make_jpeg(40, 50, exif=exif)
    assert_array_equal(mjpegcl.decode(jpeg), by_pillow(jpeg))
    assert_array_equal(mjpegcl.decode(jpeg, upright=False), by_pillow(make_jpeg(40, 50)))


@pytest.mark.parametrize("route", ["device", "host", "libjpeg"])
@pytest.mark.parametrize("filter", ["bilinear", "bicubic", "box", "lanczos"])
def test_each_image_of_a_batch_has_its_own_crop_and_mirror(jpegs, route, filter):
    crops = [(n, 2 * n, 30 + n, 25) for n in range(len(jpegs))]
    mirrors = [n % 2 == 1 for n in range(len(jpegs))]
    decoder = mjpegcl.Decoder(route=route)
    batch = mjpegcl.decode(
        jpegs, size=(20, 33), crop=crops, mirror=mirrors, filter=filter, decoder=decoder
    )
    expected = [by_pillow(jpegs[n], (20, 33), crops[n], mirrors[n], filter) for n in range(12)]
    assert_array_equal(batch, expected)
    assert [(i.crop, i.mirror, i.route) for i in batch.info] == [
        (crop, mirror, route) for crop, mirror in zip(crops, mirrors, strict=True)
    ]


@pytest.mark.parametrize("dtype", ["float16", np.float32])
def test_floats_are_normalised(jpegs, dtype):
    batch = mjpegcl.decode(jpegs, size=(16, 24), layout="chw", dtype=dtype, mean=MEAN, std=STD)
    pixels = np.stack([by_pillow(jpeg, (16, 24)) for jpeg in jpegs]).astype(np.float32)
    expected = ((pixels / 255 - np.float32(MEAN)) / np.float32(STD)).astype(dtype)
    assert batch.dtype == dtype
    assert_array_equal(batch, expected.transpose(0, 3, 1, 2))


def test_formats_and_layouts():
    jpeg = make_jpeg(40, 50)
    rgb = by_pillow(jpeg)
    alpha = np.full((40, 50, 1), 255, np.uint8)
    picture = Image.open(io.BytesIO(jpeg))
    picture.draft("L", picture.size)
    luma = np.asarray(picture)
    for options, expected in [
        ({"format": "bgr24"}, rgb[..., ::-1]),
        ({"format": "bgr24", "layout": "chw"}, rgb[..., ::-1].transpose(2, 0, 1)),
        ({"format": "rgba"}, np.dstack([rgb, alpha])),
        ({"format": "gray"}, luma),
        ({"format": "gray", "layout": "chw"}, luma[None]),
    ]:
        assert_array_equal(mjpegcl.decode(jpeg, **options), expected, strict=True)

    planar = mjpegcl.decode(jpeg, format="yuv420p")
    interleaved = mjpegcl.decode(jpeg, format="nv12")
    assert planar.shape == interleaved.shape == (60, 50)
    assert_array_equal(planar[:40], luma)
    assert_array_equal(interleaved[40:].reshape(-1, 2).T.ravel(), planar[40:].ravel())
    limited = mjpegcl.decode(jpeg, format="gray", range="limited")
    assert np.abs(limited - (16 + luma * (219 / 255))).max() <= 1


def test_sizes_fits_and_scales():
    jpeg = make_jpeg(40, 80)
    padded = ImageOps.pad(
        Image.open(io.BytesIO(jpeg)), (30, 30), Image.Resampling.BILINEAR, color=(1, 2, 3)
    )
    assert_array_equal(mjpegcl.decode(jpeg, size=(30, 30), fit="pad", pad_color=(1, 2, 3)), padded)
    assert_array_equal(
        mjpegcl.decode(jpeg, size=(20, 20), fit="crop"), by_pillow(jpeg, (20, 20), (0, 20, 40, 40))
    )
    assert mjpegcl.decode(jpeg, size=(10, None)).shape == (10, 20, 3)
    assert mjpegcl.decode(jpeg, scale=4).shape == (10, 20, 3)


def test_a_list_with_no_size_gives_a_list(jpegs, paths):
    images = mjpegcl.decode([*jpegs[:6], *paths[6:]])
    for number, (image, jpeg) in enumerate(zip(images, jpegs, strict=True)):
        assert_array_equal(image, by_pillow(jpeg))
        assert image.info.index == number
    assert mjpegcl.decode([]) == []


def test_many_files_keep_their_order(jpegs, paths):
    batch = mjpegcl.decode(paths * 20, size=(8, 8))
    assert_array_equal(batch, [by_pillow(jpeg, (8, 8)) for jpeg in jpegs] * 20)


def test_what_is_derived_from_an_image_is_a_plain_array(jpegs):
    image = mjpegcl.decode(jpegs[0])
    for derived in (image[1:], image + 1, pickle.loads(pickle.dumps(image))):
        assert type(derived) is np.ndarray
    assert isinstance(image.mean(), float)
    assert_array_equal(np.from_dlpack(image), image)


@pytest.fixture
def with_bad_images(jpegs, tmp_path):
    return [jpegs[0], b"GIF89a", cut_short(jpegs[1]), tmp_path / "absent.jpg", jpegs[2]]


def test_the_error_names_the_bad_image(jpegs, tmp_path):
    with pytest.raises(mjpegcl.DecodeError, match=r"image 1 cannot be decoded.*not a JPEG"):
        mjpegcl.decode([jpegs[0], b"GIF89a"], size=(8, 8))
    short = tmp_path / "short.jpg"
    short.write_bytes(cut_short(jpegs[1]))
    with pytest.raises(mjpegcl.DecodeError, match=r"short\.jpg is damaged") as caught:
        mjpegcl.decode(short)
    assert pickle.loads(pickle.dumps(caught.value)).info.status == "damaged"
    with pytest.raises(FileNotFoundError, match=r"absent\.jpg"):
        mjpegcl.decode(tmp_path / "absent.jpg")
    with pytest.raises(IsADirectoryError):
        mjpegcl.decode(tmp_path)
    with pytest.raises(mjpegcl.DecodeError, match="leaves the picture"):
        mjpegcl.decode(jpegs[0], crop=(0, 0, 500, 500))


def test_bad_images_can_be_skipped(jpegs, with_bad_images):
    batch = mjpegcl.decode(with_bad_images, size=(8, 9), on_error="skip")
    assert_array_equal(batch, [by_pillow(jpegs[0], (8, 9)), by_pillow(jpegs[2], (8, 9))])
    assert batch.indices.tolist() == [0, 4]
    assert [(i.index, i.status) for i in batch.skipped] == [
        (1, "failed"),
        (2, "damaged"),
        (3, "failed"),
    ]
    images = mjpegcl.decode(with_bad_images, on_error="skip")
    assert [image.info.index for image in images] == [0, 4]
    assert images.skipped == batch.skipped
    assert mjpegcl.decode([b""], size=(8, 9), on_error="skip").shape == (0, 8, 9, 3)


def test_bad_images_can_be_filled(jpegs, with_bad_images):
    batch = mjpegcl.decode(
        with_bad_images, size=(8, 9), on_error="fill", dtype="float32", mean=0.5, std=0.25
    )
    assert [i.status for i in batch.info] == ["clean", "failed", "damaged", "failed", "clean"]
    assert "No such file" in batch.info[3].reason
    assert (batch[1] == -2).all() and (batch[3] == -2).all()
    whole = mjpegcl.decode(jpegs[1], size=(8, 9), dtype="float32", mean=0.5, std=0.25)
    assert_array_equal(batch[2, 0], whole[0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 224}, "height, width"),
        ({"size": (0, 5)}, "positive"),
        ({"size": (99999, 5)}, "past the limit"),
        ({"fit": "fill"}, "stretch, pad, crop"),
        ({"layout": "nchw"}, "hwc, chw"),
        ({"layout": "chw", "format": "rgba"}, "channels first"),
        ({"format": "nv12", "size": (5, 5)}, "even"),
        ({"dtype": "int32"}, "uint8, float16, float32"),
        ({"mean": MEAN}, "float16"),
        ({"dtype": "float32", "std": 0}, "deviation"),
        ({"crop": [(0, 0, 1, 1)] * 3}, "one for each source"),
        ({"crop": (0.5, 0, 1, 1)}, "whole numbers"),
        ({"scale": 3}, "1, 2, 4 or 8"),
        ({"device": "mps"}, "cuda:1"),
        ({"on_error": "ignore"}, "raise, skip, fill"),
        ({"resize": (1, 1)}, "resize"),
    ],
)
def test_a_mistake_in_the_options_is_never_taken_for_a_bad_image(jpegs, options, message):
    with pytest.raises((ValueError, TypeError, mjpegcl.Error), match=message):
        mjpegcl.decode(jpegs[:2], **{"on_error": "skip", **options})


def test_threads_share_the_decoder(jpegs):
    with ThreadPoolExecutor(8) as pool:
        images = list(pool.map(mjpegcl.decode, jpegs * 10))
    for image, jpeg in zip(images, jpegs * 10, strict=True):
        assert_array_equal(image, by_pillow(jpeg))
