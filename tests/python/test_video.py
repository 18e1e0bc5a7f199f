import shutil
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import mjpegcl
from support import by_pillow, cut_short


@pytest.fixture(scope="session")
def avi(tmp_path_factory, frames):
    if not shutil.which("ffmpeg"):
        pytest.skip("ffmpeg is not installed")
    file = tmp_path_factory.mktemp("videos") / "lab.avi"
    command = ["ffmpeg", "-v", "error", "-r", "10", "-f", "mjpeg", "-i", "-", "-c", "copy", file]
    subprocess.run(command, input=b"".join(frames), check=True)
    return file


@pytest.fixture
def camera(frames, avi):
    """The address of a camera that sends three frames, and then stalls."""
    ended = threading.Event()

    def serve():
        with server.accept()[0] as client:
            client.recv(4096)
            client.sendall(
                b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=b\r\n\r\n"
            )
            for frame in frames[:3]:
                client.sendall(b"--b\r\nContent-Length: %d\r\n\r\n%s\r\n" % (len(frame), frame))
            ended.wait()

    with socket.create_server(("127.0.0.1", 0)) as server:
        thread = threading.Thread(target=serve, daemon=True)
        thread.start()
        yield f"http://user:secret@127.0.0.1:{server.getsockname()[1]}/video"
        ended.set()


def test_each_loop_gives_every_frame(clip, frames):
    video = mjpegcl.open(clip, size=(24, 30))
    for _ in range(2):
        decoded = list(video)
        assert_array_equal(decoded, [by_pillow(frame, (24, 30)) for frame in frames])
        assert [(frame.info.index, frame.info.time) for frame in decoded] == [
            (number, None) for number in range(30)
        ]


def test_a_container_has_times(avi, frames):
    with mjpegcl.open(avi) as video:
        assert (video.frame_count, video.frame_rate, video.is_live) == (30, 10, False)
        assert video.duration == pytest.approx(3)
        decoded = list(video)
    assert_array_equal(decoded, [by_pillow(frame) for frame in frames])
    assert [frame.info.time for frame in decoded] == pytest.approx([n / 10 for n in range(30)])
    with pytest.raises(ValueError, match="closed"):
        iter(video)


def test_a_lost_frame_is_told_in_its_place(avi, frames, tmp_path):
    data = avi.read_bytes()
    start = data.index(frames[7]) - 8
    broken = tmp_path / "broken.avi"
    broken.write_bytes(data[:start] + bytes(len(frames[7])) + data[start + len(frames[7]) :])

    with pytest.raises(mjpegcl.DecodeError, match=r"broken\.avi, frame 7 cannot be decoded"):
        list(mjpegcl.open(broken))
    filled = list(mjpegcl.open(broken, on_error="fill"))
    assert [frame.info.index for frame in filled] == list(range(30))
    assert (filled[7].shape, filled[7].max(), filled[7].info.status) == ((48, 64, 3), 0, "failed")
    assert filled[7].info.time == pytest.approx(0.7)


def test_a_damaged_frame_can_be_skipped(frames, tmp_path):
    file = tmp_path / "cut.mjpeg"
    file.write_bytes(frames[0] + cut_short(frames[1]) + frames[2])
    video = mjpegcl.open(file, on_error="skip")
    assert [frame.info.index for frame in video] == [0, 2]
    assert [(i.index, i.status) for i in video.skipped] == [(1, "damaged")]


def test_an_input_that_cannot_be_opened_is_told_at_once(tmp_path):
    with pytest.raises(FileNotFoundError):
        mjpegcl.open(tmp_path / "absent.avi")
    (tmp_path / "text.avi").write_text("not a video")
    with pytest.raises(mjpegcl.Error, match=r"text\.avi"):
        mjpegcl.open(tmp_path / "text.avi")


def test_a_cameras_frames_come_ahead_of_its_timeout(camera, frames):
    decoded = []
    with pytest.raises(TimeoutError) as caught:
        decoded.extend(mjpegcl.open(camera, timeout=0.5))
    assert_array_equal(decoded, [by_pillow(frame) for frame in frames[:3]])
    assert "secret" not in str(caught.value) + decoded[0].info.source


def test_closing_ends_a_loop_that_waits_for_a_camera(camera):
    video = mjpegcl.open(camera, timeout=60)
    assert video.is_live
    pytest.raises(TypeError, len, video)
    threading.Timer(0.5, video.close).start()
    assert len(list(video)) == 3


@pytest.mark.parametrize("kind", ["avi", "clip"])
def test_a_video_is_a_sequence(request, kind, frames):
    video = mjpegcl.open(request.getfixturevalue(kind))
    pixels = np.stack([by_pillow(frame) for frame in frames])
    keys = [7, -1, np.int64(3), [3, 1, 4, -2], np.array([5, 5]), range(3), slice(10, 90, 4)]
    for key in [*keys, slice(2, 9), slice(-3, None), slice(None, None, -7)]:
        assert_array_equal(video[key], pixels[key])
    assert (len(video), len(video[5:5]), video[-1].info.index) == (30, 0, 29)
    assert video[[3, 1]].indices.tolist() == [3, 1]
    assert video.jpeg(-1) == frames[-1]
    for key in [30, -31, [0, 30], 2**70]:
        with pytest.raises(IndexError, match="out of range"):
            video[key]
    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(video.__getitem__, range(29, -1, -1))), pixels[::-1])


def test_a_long_list_keeps_its_order_around_bad_frames(frames, tmp_path):
    (tmp_path / "a.mjpeg").write_bytes(
        frames[0] + cut_short(frames[1]) + frames[2][:99] + frames[3]
    )
    batch = mjpegcl.open(tmp_path / "a.mjpeg", size=(6, 8), on_error="skip")[[3, 2, 1, 0] * 50]
    assert_array_equal(batch, [by_pillow(frames[n], (6, 8)) for n in (3, 0)] * 50)
    assert len(batch.skipped) == 100


def test_a_time_gives_the_frame_that_is_showing(avi, clip):
    video = mjpegcl.open(avi)
    assert (video.at(1.25).info.index, video.at(1.25).info.time) == (12, pytest.approx(1.2))
    assert video.at([0.3, 0, 2.99]).indices.tolist() == [3, 0, 29]
    with pytest.raises(IndexError, match="out of range"):
        video.at(3.01)
    with pytest.raises(ValueError, match="no timestamps"):
        mjpegcl.open(clip).at(1)


def test_a_killed_recording_can_be_recovered(frames, tmp_path):
    killed = tmp_path / "killed.mov"
    killed.write_bytes(b"\0\0\0\0mdat" + b"\xff\xd8\xff\xe0sound".join(frames))
    video = mjpegcl.open(killed, recover=True)
    assert_array_equal(list(video), [by_pillow(frame) for frame in frames])
    assert_array_equal(video[-2], by_pillow(frames[-2]))
