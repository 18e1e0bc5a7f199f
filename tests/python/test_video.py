import shutil
import socket
import subprocess
import threading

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
    threading.Timer(0.5, video.close).start()
    assert len(list(video)) == 3
