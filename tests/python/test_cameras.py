import time

import pytest
from numpy.testing import assert_array_equal

import mjpegcl
from support import by_pillow


def test_each_camera_has_its_own_size_and_counts(clip, frames, tmp_path):
    with mjpegcl.Cameras() as cameras:
        sizes = {cameras.add(clip, size=size): size for size in [(12, 16), (24, 30)]}
        absent = cameras.add(tmp_path / "absent.mjpeg")
        kept = [cameras.next(60) for _ in range(10)]
        assert {frame.info.index for frame in kept} == set(sizes)
        for frame in kept:
            assert frame.info.source == str(clip)
            assert 0 < time.monotonic() - frame.info.arrival < 60
            assert any((frame == by_pillow(f, sizes[frame.info.index])).all() for f in frames)

        assert cameras.status(0).is_connected and cameras.status(0).received > 0
        assert "No such file" in cameras.status(absent).reason
        cameras.remove(0)
        assert {cameras.next(60).info.index for _ in range(3)} == {1}
        with pytest.raises(ValueError, match="no camera 0"):
            cameras.status(0)


def test_a_loop_that_lags_gets_the_newest_frame(clip):
    cameras = mjpegcl.Cameras()
    cameras.add(clip)
    for number, frame in enumerate(cameras):
        time.sleep(0.3)
        if number == 2:
            assert frame.info.follows_gap and cameras.status(0).dropped > 0
            cameras.close()
    assert number == 2


def test_a_frame_with_no_pixels_is_only_counted(frames, tmp_path):
    (tmp_path / "a.mjpeg").write_bytes(frames[0][:100] + frames[1])
    with mjpegcl.Cameras() as cameras:
        cameras.add(tmp_path / "a.mjpeg")
        for _ in range(3):
            assert_array_equal(cameras.next(60), by_pillow(frames[1]))
        assert cameras.status(0).damaged > 0
