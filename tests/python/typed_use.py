"""mypy checks that the package's annotations give a user these types. It is never run."""

from typing_extensions import assert_type

import mjpegcl

image = mjpegcl.decode("photo.jpg", size=(360, None), fit="pad")
assert_type(image, mjpegcl.Image)
assert_type(image.info.time, float | None)
assert_type(mjpegcl.decode(b"", device="cuda"), mjpegcl.CudaImage)
assert_type(mjpegcl.open("lab.avi").frame_rate, float | None)
assert_type(mjpegcl.batches(["a.jpg"], 2).skipped, list[mjpegcl.ImageInfo])
mjpegcl.open("lab.avi", fit="fill")  # type: ignore[arg-type]
