import pytest

from support import make_jpeg


@pytest.fixture(scope="session")
def jpegs():
    """Twelve photographs of different sizes and samplings, each with tables of its own."""
    return [
        make_jpeg(60 + 7 * seed, 90 - 3 * seed, seed, subsampling=seed % 3, optimize=True)
        for seed in range(12)
    ]


@pytest.fixture
def paths(tmp_path, jpegs):
    files = [tmp_path / f"{number}.jpg" for number in range(len(jpegs))]
    for file, jpeg in zip(files, jpegs, strict=True):
        file.write_bytes(jpeg)
    return files


@pytest.fixture(scope="session")
def frames():
    return [make_jpeg(48, 64, seed) for seed in range(30)]


@pytest.fixture
def clip(tmp_path, frames):
    file = tmp_path / "clip.mjpeg"
    file.write_bytes(b"".join(frames))
    return file
