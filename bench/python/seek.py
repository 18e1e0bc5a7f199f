"""Times a random frame of a video, to host memory, beside PyAV on the same cores."""

import argparse
import random
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import av

import mjpegcl


def with_pyav(path: Path) -> Callable[[int], Any]:
    container: Any = av.open(path)
    stream = container.streams.video[0]

    def frame(number: int) -> Any:
        timestamp = round(number / stream.average_rate / stream.time_base)
        container.seek(timestamp, stream=stream)
        found = next(each for each in container.decode(stream) if each.pts >= timestamp)
        return found.to_ndarray(format="rgb24")

    return frame


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path, help="a container with a constant frame rate")
    path = parser.parse_args().video
    video = mjpegcl.open(path)
    contenders = {"mjpegcl": video.__getitem__, "PyAV": with_pyav(path)}
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for number in random.Random(1).choices(range(len(video)), k=200):
        for name, frame in contenders.items():
            start = time.perf_counter()
            frame(number)
            times[name].append(time.perf_counter() - start)
    print(f"{path.name}, on {mjpegcl.Decoder().device_name} by the {video[0].info.route} route")
    for name, seconds in times.items():
        print(f"  {name:8}{1000 * statistics.median(seconds):7.2f} ms a frame")


if __name__ == "__main__":
    main()
