"""Arrays on the GPU. Those tests that need no PyTorch also run on the simulated driver."""

import ctypes

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import mjpegcl
from support import MEAN, STD, as_described, by_pillow, cut_short, make_jpeg, run_script

SIZE = (32, 24)


@pytest.fixture(scope="module", autouse=True)
def driver():
    try:
        return ctypes.CDLL("libcuda.so.1")
    except OSError:
        pytest.skip("there is no CUDA")


@pytest.fixture(scope="module")
def download(driver):
    context = ctypes.c_void_p()
    assert driver.cuInit(0) == driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
    assert driver.cuCtxPushCurrent_v2(context) == 0

    def copy(array):
        interface = array.__cuda_array_interface__
        pixels = np.empty(interface["shape"], interface["typestr"])
        addresses = map(ctypes.c_uint64, (pixels.ctypes.data, interface["data"][0], pixels.nbytes))
        assert driver.cuMemcpyDtoH_v2(*addresses) == 0
        return pixels

    return copy


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch")


def test_images_and_batches_have_pillows_bytes(jpegs, download):
    image = mjpegcl.decode(jpegs[0], device="cuda")
    assert (image.device, image.__dlpack_device__(), image.info.status) == (
        "cuda:0",
        (2, 0),
        "clean",
    )
    assert "dltensor" in repr(image.__dlpack__(stream=1))
    assert_array_equal(download(image), by_pillow(jpegs[0]))
    with pytest.raises(TypeError, match="from_dlpack"):
        np.asarray(image)

    options = {"size": SIZE, "random_crop": True, "random_mirror": True, "shuffle": True}
    options["decoder"] = mjpegcl.Decoder(device="cuda:0", route="device")
    for batch in mjpegcl.batches(jpegs * 20, 50, device="cuda:0", layout="chw", **options):
        assert {i.route for i in batch.info} == {"device"}
        expected = as_described(jpegs * 20, batch, SIZE)
        assert_array_equal(download(batch), expected.transpose(0, 3, 1, 2))


def test_frames_that_are_kept_stay_as_they_were(clip, frames, download):
    kept = [frame for frame in mjpegcl.open(clip, device="cuda") if frame.info.index % 3 == 0]
    assert_array_equal([download(frame) for frame in kept], [by_pillow(f) for f in frames[::3]])


def test_any_frames_and_cameras_reach_the_gpu(clip, frames, download):
    batch = mjpegcl.open(clip, device="cuda")[[9, 2]]
    assert_array_equal(download(batch), [by_pillow(frames[9]), by_pillow(frames[2])])
    with mjpegcl.Cameras(device="cuda") as cameras:
        cameras.add(clip, size=SIZE)
        frame = download(cameras.next(60))
    assert any((frame == by_pillow(each, SIZE)).all() for each in frames)


@pytest.mark.parametrize("on_error", ["skip", "fill"])
def test_bad_images_are_treated_as_on_the_host(jpegs, download, on_error):
    sources = [jpegs[0], b"", cut_short(jpegs[1]), make_jpeg(30, 30, progressive=True), jpegs[2]]
    options = {"size": SIZE, "dtype": "float16", "mean": MEAN, "std": STD, "on_error": on_error}
    on_gpu = mjpegcl.decode(sources, device="cuda", **options)
    assert_array_equal(download(on_gpu), mjpegcl.decode(sources, **options))


def test_a_gpu_that_is_not_there_is_named(jpegs):
    with pytest.raises(mjpegcl.Error, match="cuda:99"):
        mjpegcl.decode(jpegs[0], device="cuda:99")


def test_pytorch_takes_a_batch_with_no_copy(jpegs, torch):
    options = {"size": SIZE, "layout": "chw", "dtype": torch.float16, "mean": MEAN, "std": STD}
    batch = mjpegcl.decode(jpegs, device=torch.device("cuda"), **options)
    for tensor in (torch.from_dlpack(batch), torch.as_tensor(batch, device="cuda")):
        assert tensor.is_cuda and tensor.is_contiguous()
        assert tensor.data_ptr() == batch.__cuda_array_interface__["data"][0]
        assert_array_equal(tensor.cpu(), mjpegcl.decode(jpegs, **options))
    empty = mjpegcl.decode([b""], device="cuda", on_error="skip", **options)
    assert torch.from_dlpack(empty).shape == (0, 3, *SIZE)


@pytest.mark.parametrize("protocol", ["dlpack", "array interface", "another stream"])
def test_a_tensor_is_not_overwritten_while_queued_work_reads_it(jpegs, torch, protocol):
    stream = torch.cuda.Stream()
    copies = torch.empty((60, 4, 224, 224, 3), dtype=torch.uint8, device="cuda")
    sources = np.random.default_rng(1).integers(len(jpegs), size=240)
    mjpegcl.decode(jpegs, size=(224, 224), device="cuda")  # No compile holds the loop back later.
    for copy, n in zip(copies, range(0, 240, 4), strict=True):
        batch = mjpegcl.decode(
            [jpegs[k] for k in sources[n : n + 4]], size=(224, 224), device="cuda"
        )
        tensor = torch.from_dlpack(batch) if protocol == "another stream" else None
        with torch.cuda.stream(stream):
            if protocol == "dlpack":
                tensor = torch.from_dlpack(batch)
            elif protocol == "array interface":
                tensor = torch.as_tensor(batch, device="cuda")
            torch.cuda._sleep(40_000_000)
            copy.copy_(tensor)
        del batch, tensor
    assert not stream.query(), "the GPU kept up, so nothing was tested"
    stream.synchronize()
    expected = np.stack([by_pillow(jpeg, (224, 224)) for jpeg in jpegs])[sources]
    assert_array_equal(copies.flatten(0, 1).cpu(), expected)


@pytest.mark.parametrize("parent_decodes", [False, True])
def test_forked_data_loader_workers_decode(torch, parent_decodes):
    script = """
        import mjpegcl, torch
        from support import by_pillow, make_jpeg
        jpegs = [make_jpeg(40, 50, seed) for seed in range(8)]
        torch.zeros(1, device="cuda")
        if sys.argv[1] == "True":
            kept = torch.from_dlpack(mjpegcl.decode(jpegs[0], device="cuda"))

        class Photographs(torch.utils.data.Dataset):
            def __len__(self):
                return len(jpegs)
            def __getitem__(self, index):
                return mjpegcl.decode(jpegs[index])

        loader = torch.utils.data.DataLoader(
            Photographs(), 2, num_workers=2, multiprocessing_context="fork"
        )
        images = torch.cat(list(loader)).numpy()
        print(all((image == by_pillow(jpeg)).all() for image, jpeg in zip(images, jpegs)))
    """
    assert run_script(script, parent_decodes) == "True"


def test_the_interpreter_exits_with_tensors_in_flight(torch):
    script = """
        import mjpegcl, torch
        from support import make_jpeg
        running = iter(mjpegcl.batches([make_jpeg(200, 200)] * 100_000, 100, device="cuda"))
        tensor = torch.from_dlpack(next(running))
        torch.cuda._sleep(400_000_000)
        print(len(tensor + 1))
    """
    assert run_script(script) == "100"
