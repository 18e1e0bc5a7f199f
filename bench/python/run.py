"""Times the Python package beside Pillow, torchvision and nvImageCodec, on an NVIDIA GPU."""

import argparse
import itertools
import os
import statistics
import tempfile
import time
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torchvision

import contenders
import inputs
import mjpegcl
from contenders import BATCH, Job

PEERS = {
    "pillow": contenders.with_pillow,
    "torchvision": contenders.with_torchvision,
    "nvimagecodec": contenders.with_nvimagecodec,
}
ROUNDS = 3


def measure(batches: Iterator[Any], count: int) -> tuple[float, float]:
    """Returns images a second, and the cores that this process used meanwhile."""
    torch.cuda.synchronize()
    start, cpu_start = time.perf_counter(), time.process_time()
    for _ in itertools.islice(batches, count):
        pass
    torch.cuda.synchronize()
    seconds = time.perf_counter() - start
    return count * BATCH / seconds, (time.process_time() - cpu_start) / seconds


def steady_rate(batches: Iterator[Any], seconds: float, step: int) -> tuple[float, float]:
    """The median of back-to-back rounds, after a second in which buffers settle."""
    warm_at = time.perf_counter() + 1
    while time.perf_counter() < warm_at:
        measure(batches, step)
    count = max(round(measure(batches, step)[0] * seconds / BATCH / step), 1) * step
    return statistics.median_low(measure(batches, count) for _ in range(ROUNDS))


def verify(job: Job) -> str:
    """Holds the bytes of some images against Pillow's, and counts the routes of an epoch."""
    routes: Counter[str] = Counter()
    for number, batch in enumerate(job.loader()):
        routes.update(info.route for info in batch.info)
        if number == 0:
            expected = [contenders.pillow_pixels(job.read(i.index), i) for i in batch.info[:32]]
            np.testing.assert_array_equal(torch.from_dlpack(batch)[:32].cpu(), expected)
    return f"equal to Pillow; routes {dict(routes)}"


def race(job: Job, peers: list[str], seconds: float, step: int = 64) -> None:
    print(f"\n{job.title}")
    note = verify(job)
    ours, cores = steady_rate(contenders.with_mjpegcl(job), seconds, step)
    print(f"  {'mjpegcl':14}{ours:10,.0f} images/s  {cores:.1f} cores; {note}")
    for name in peers:
        step = len(os.sched_getaffinity(0)) if name == "pillow" else 2  # Each worker has a batch.
        try:
            rate, _ = steady_rate(PEERS[name](job), seconds, step)
        except ImportError as error:
            print(f"  {name:14}not measured: {error}")
        else:
            print(f"  {name:14}{rate:10,.0f} images/s  mjpegcl is {ours / rate:.1f} times that")


def train(job: Job, steps: int) -> None:
    """ResNet-50 in mixed precision with channels last, which is the fastest usual way."""
    torch.backends.cudnn.benchmark = True
    model = torchvision.models.resnet50().cuda().to(memory_format=torch.channels_last)
    optimiser = torch.optim.SGD(model.parameters(), 1e-4, momentum=0.9)
    labels = torch.zeros(BATCH, dtype=torch.long, device="cuda")

    def training(batches: Iterator[Any]) -> Iterator[None]:
        for batch in batches:
            with torch.autocast("cuda"):
                loss = torch.nn.functional.cross_entropy(model(batch.permute(0, 3, 1, 2)), labels)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            yield

    decoded = contenders.with_mjpegcl(job, layout="hwc")
    feeds = {"tensors that are there": itertools.repeat(next(decoded).clone()), "mjpegcl": decoded}
    rounds = [
        [measure(training(feed), steps) for feed in feeds.values()] for _ in range(ROUNDS + 1)
    ]
    results = [statistics.median_low(each) for each in zip(*rounds[1:], strict=True)]
    print(f"\nA ResNet-50 training step on {BATCH} images, fed by")
    for name, (rate, cores) in zip(feeds, results, strict=True):
        slower = results[0][0] / rate - 1
        print(f"  {name:24}{1000 * BATCH / rate:6.1f} ms  {slower:+.1%}  {cores:.2f} cores in all")


def seek(frames: list[bytes], file: Path) -> None:
    """One call at a time, so nothing is read or decoded ahead."""
    with file.open("wb") as clip:
        clip.writelines(itertools.islice(itertools.cycle(frames), 4096))
    video = mjpegcl.open(file, device="cuda", size=contenders.SIZE, **contenders.NORMALISED)
    draw = np.random.default_rng(1)
    batches = (video[draw.integers(len(video), size=BATCH)] for _ in itertools.count())
    rate, cores = steady_rate(map(torch.from_dlpack, batches), 0.5, 8)
    routes = Counter(info.route for info in next(batches).info)
    print(f"\n{BATCH} random frames of a {file.stat().st_size / 1e9:.1f} GB file in the page cache")
    print(f"  {'mjpegcl':14}{rate:10,.0f} frames/s  {cores:.1f} cores; routes {dict(routes)}")


def soak(job: Job, millions: int) -> None:
    print("\nMemory, on the host and on the GPU")
    batches = contenders.with_mjpegcl(job)
    for million in range(1, millions + 1):
        measure(batches, 1_000_000 // BATCH)
        resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")
        free, total = torch.cuda.mem_get_info()
        print(
            f"  after {million} million: {resident / 1e6:,.0f} and {(total - free) / 1e6:,.0f} MB"
        )


def main() -> None:
    parts = ["photographs", "clip", "small", "large", "files", "seek", "soak", "training"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "clip", type=Path, help="a raw MJPEG file, whose frames are also the scenes"
    )
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--seconds", type=float, default=0.7, help="of each timed round")
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", "The given buffer is not writable")

    frames = inputs.frames_of(arguments.clip)
    jpegs = inputs.copies(inputs.photographs(frames, 512), 1_000_000_000)
    kilobytes = statistics.mean(map(len, jpegs)) / 1000
    photographs = Job(f"Photographs of {kilobytes:.0f} kB, cropped and mirrored", jpegs, True)
    print(
        f"mjpegcl {mjpegcl.__version__} and torchvision {torchvision.__version__} on "
        f"{torch.cuda.get_device_name()}, with {len(os.sched_getaffinity(0))} cores"
    )

    if "photographs" in arguments.parts:
        race(photographs, arguments.peers, arguments.seconds)
    if "clip" in arguments.parts:
        job = Job(f"The frames of {arguments.clip.name}", inputs.copies(frames, 10**9), False)
        race(job, arguments.peers, arguments.seconds)
    for part, size, total in [("small", (160, 120), 10**8), ("large", (4000, 3000), 10**9)]:
        if part in arguments.parts:
            resized = inputs.copies(inputs.resized(frames[:8], size), total)
            job = Job(f"The same at {size[0]}x{size[1]}, cropped and mirrored", resized, True)
            race(job, arguments.peers, arguments.seconds, step=64 if part == "small" else 2)
    if "files" in arguments.parts:
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, f"{number}.jpg") for number in range(len(jpegs))]
            for path, jpeg in zip(paths, jpegs, strict=True):
                path.write_bytes(jpeg)
            job = Job("The same photographs from files in the page cache", paths, True)
            race(job, arguments.peers, arguments.seconds)
    if "seek" in arguments.parts:
        with tempfile.TemporaryDirectory() as folder:
            seek(frames, Path(folder, "long.mjpeg"))
    if "soak" in arguments.parts:
        soak(photographs, 3)
    if "training" in arguments.parts:
        train(photographs, 20)


if __name__ == "__main__":
    main()
