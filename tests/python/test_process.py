"""Memory, signals, fork and exit, each in a process of its own."""

import os

import pytest

from support import make_jpeg, run_script

RESIDENT = """
        import mjpegcl, resource
        from support import make_jpeg
        def megabytes():
            return int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize() / 1e6
"""


def test_keeping_a_few_frames_keeps_only_those(tmp_path):
    clip = tmp_path / "long.mjpeg"
    clip.write_bytes(make_jpeg(360, 640) * 2000)
    script = """
        # A GPU that opened during the second pass would add its driver's memory.
        video = mjpegcl.open(sys.argv[1], decoder=mjpegcl.Decoder(route="libjpeg"))
        sum(1 for _ in video)
        before = megabytes()
        kept = [frame for frame in video if frame.info.index % 100 == 0]
        print(len(kept), megabytes() - before)
    """
    count, growth = run_script(RESIDENT + script, clip).split()
    assert int(count) == 20
    # All frames are 1,380 MB. The allocator may keep the read-ahead, which is up to 400 MB.
    assert float(growth) < 500


def test_memory_is_flat_over_many_images():
    script = """
        loader = mjpegcl.batches([make_jpeg(8, 8)] * 20_000, 250, size=(4, 4), random_crop=True)
        for epoch in range(8):
            assert sum(len(batch.info) for batch in loader) == 20_000
            print(megabytes())
    """
    sizes = [float(size) for size in run_script(RESIDENT + script).split()]
    assert sizes[-1] - max(sizes[:3]) < 20


@pytest.mark.parametrize(
    "work",
    [
        "mjpegcl.decode([jpeg] * 1_000_000, size=(2, 2), decoder=decoder)",
        "next(iter(mjpegcl.batches([jpeg] * 1_000_000, 1_000_000, size=(2, 2), decoder=decoder)))",
        "os.mkfifo(pipe); writer = os.open(pipe, os.O_RDWR); mjpegcl.open(pipe)",
    ],
)
def test_ctrl_c_is_heard_and_other_threads_run(work, tmp_path):
    """None of these would end within the script's timeout."""
    script = f"""
        import mjpegcl, os, signal, threading
        from support import make_jpeg
        jpeg, pipe = make_jpeg(500, 500), sys.argv[1]
        decoder = mjpegcl.Decoder(route="libjpeg", threads=1)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(2, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            {work}
        except KeyboardInterrupt:
            print(mjpegcl.decode(jpeg, decoder=decoder).shape)
    """
    assert run_script(script, tmp_path / "pipe") == "(500, 500, 3)"


def test_a_forked_child_decodes_and_leaves_what_it_inherits_alone(clip):
    script = """
        import mjpegcl, multiprocessing, pytest
        from support import by_pillow, make_jpeg
        jpeg = make_jpeg(40, 50)
        decoder, video = mjpegcl.Decoder(), mjpegcl.open(sys.argv[1])
        running = iter(mjpegcl.batches([jpeg] * 100_000, 10))
        kept = next(running)

        def work(_):
            global running
            if running:
                pytest.raises(ValueError, next, running).match("fork")
            running = None
            pytest.raises(ValueError, mjpegcl.decode, jpeg, decoder=decoder).match("fork")
            assert len(list(video)) == 30
            return mjpegcl.decode(jpeg)

        with multiprocessing.get_context("fork").Pool(2) as pool:
            images = pool.map(work, range(4))
        print(all((image == by_pillow(jpeg)).all() for image in [*images, *kept, *next(running)]))
    """
    assert run_script(script, clip) == "True"


def test_the_interpreter_exits_with_frames_in_flight():
    script = """
        import mjpegcl, threading
        from support import make_jpeg
        jpegs = [make_jpeg(200, 200)] * 100_000
        running = iter(mjpegcl.batches(jpegs, 100))
        kept = next(running)

        def work(call):
            while True:
                call()
        for call in (lambda: mjpegcl.decode(jpegs[0]), lambda: mjpegcl.decode(jpegs, size=(2, 2)),
                     iter(mjpegcl.batches(jpegs, 3)).__next__):
            threading.Thread(target=work, args=[call], daemon=True).start()
        print(len(next(running)))
    """
    for _ in range(3):
        assert run_script(script) == "100"


def test_a_machine_with_no_opencl_decodes_on_the_cpu(tmp_path):
    script = """
        import mjpegcl, pytest
        from support import by_pillow, make_jpeg
        jpeg = make_jpeg(40, 50)
        image = mjpegcl.decode(jpeg, size=(9, 9))
        pytest.raises(mjpegcl.Error, mjpegcl.decode, jpeg, device="cuda").match('device="cpu"')
        print(image.info.route, (image == by_pillow(jpeg, (9, 9))).all())
    """
    env = {**os.environ, "OCL_ICD_VENDORS": str(tmp_path), "OCL_ICD_FILENAMES": ""}
    assert run_script(script, env=env) == "libjpeg True"
