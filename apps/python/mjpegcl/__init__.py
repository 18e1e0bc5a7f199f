"""Decodes JPEG and MJPEG on the GPU, to NumPy arrays and CUDA tensors with Pillow's bytes.

>>> image = mjpegcl.decode("photo.jpg")
>>> for frame in mjpegcl.open("lab.avi", size=(360, 640)):
...     show(frame)
>>> for batch in mjpegcl.batches(paths, 256, size=(224, 224), device="cuda"):
...     train(torch.from_dlpack(batch), labels[batch.indices])

`Options` lists what all three functions can make of an image.
"""

from ._arrays import Batch, CudaBatch, CudaImage, Image, ImageList
from ._batches import Batches, RandomCrop, batches
from ._cameras import Cameras, CameraStatus
from ._core import Error
from ._core import version as __version__
from ._decode import decode
from ._decoder import Decoder, release_idle_memory
from ._info import DecodeError, ImageInfo
from ._options import Options
from ._reading import ReadingOptions
from ._video import Video, open, webcam_modes

__all__ = [
    "Batch",
    "Batches",
    "CameraStatus",
    "Cameras",
    "CudaBatch",
    "CudaImage",
    "DecodeError",
    "Decoder",
    "Error",
    "Image",
    "ImageInfo",
    "ImageList",
    "Options",
    "RandomCrop",
    "ReadingOptions",
    "Video",
    "__version__",
    "batches",
    "decode",
    "open",
    "release_idle_memory",
    "webcam_modes",
]
