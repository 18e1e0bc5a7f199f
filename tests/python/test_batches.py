import numpy as np
import pytest
from numpy.testing import assert_array_equal

import mjpegcl
from support import as_described, by_pillow, cut_short

SIZE = (16, 20)
AUGMENTED = {"size": SIZE, "shuffle": True, "random_crop": True, "random_mirror": True}


def drawn(loader):
    return [(i.index, i.crop, i.mirror) for batch in loader for i in batch.info]


def test_batches_come_in_order_and_name_their_sources(jpegs, paths):
    loader = mjpegcl.batches(paths * 30, 50, size=SIZE)
    batches = list(loader)
    assert [len(batch) for batch in batches] == [50] * 7 + [10]
    assert len(loader) == 8
    assert_array_equal(np.concatenate(batches), [by_pillow(jpeg, SIZE) for jpeg in jpegs] * 30)
    assert_array_equal(np.concatenate([batch.indices for batch in batches]), range(360))
    assert [i.source for i in batches[0].info[:12]] == [str(path) for path in paths]


def test_random_crops_and_mirrors_are_pillows(jpegs):
    for batch in mjpegcl.batches(jpegs, 5, seed=1, **AUGMENTED):
        assert_array_equal(batch, as_described(jpegs, batch, SIZE))


def test_the_seed_and_the_epoch_settle_everything(jpegs):
    loader = mjpegcl.batches(jpegs, 5, seed=1, **AUGMENTED)
    first, second = drawn(loader), drawn(loader)
    assert [each[0] for each in first] != [each[0] for each in second]
    assert sorted(first) != sorted(second)
    loader.epoch = 1
    assert drawn(loader) == second
    assert drawn(mjpegcl.batches(jpegs, 3, seed=1, **AUGMENTED)) == first
    assert drawn(mjpegcl.batches(jpegs, 5, seed=2, **AUGMENTED)) != first
    assert drawn(mjpegcl.batches(jpegs, 5, **AUGMENTED)) != drawn(
        mjpegcl.batches(jpegs, 5, **AUGMENTED)
    )


def test_crops_follow_their_ranges(frames):
    ranges = mjpegcl.RandomCrop(scale=(0.25, 0.5), ratio=(1, 1.5))
    options = {**AUGMENTED, "random_crop": ranges}
    draws = drawn(mjpegcl.batches(frames * 20, 100, seed=3, **options))
    top, left, height, width = np.array([each[1] for each in draws]).T
    areas = height * width / (48 * 64)
    assert 0.23 < areas.min() < 0.27 and 0.48 < areas.max() < 0.52
    assert 0.96 < (width / height).min() < 1.04 and 1.44 < (width / height).max() < 1.56
    assert (top.min(), left.min(), (top + height).max(), (left + width).max()) == (0, 0, 48, 64)
    assert 250 < sum(each[2] for each in draws) < 350

    options["random_crop"] = mjpegcl.RandomCrop(scale=(2, 2), ratio=(1, 1))
    assert drawn(mjpegcl.batches(frames[:1], 1, **options))[0][1] == (0, 8, 48, 48)


def test_shards_hold_each_image_once(jpegs):
    whole = drawn(mjpegcl.batches(jpegs, 2, seed=1, **AUGMENTED))
    shards = [drawn(mjpegcl.batches(jpegs, 2, seed=1, shard=(n, 5), **AUGMENTED)) for n in range(5)]
    assert sorted(each for shard in shards for each in shard) == sorted(whole)
    for n in range(5):
        even = mjpegcl.batches(jpegs, 1, size=SIZE, shard=(n, 5), drop_last=True)
        assert len(even) == len(list(even)) == 2
    with pytest.raises(ValueError, match="same seed"):
        mjpegcl.batches(jpegs, 2, shard=(0, 2), shuffle=True)


def test_a_loop_can_go_on_after_the_error_of_a_bad_image(jpegs):
    sources = [*jpegs[:3], cut_short(jpegs[3]), *jpegs[4:6]]
    batches = iter(mjpegcl.batches(sources, 2, size=SIZE))
    assert next(batches).indices.tolist() == [0, 1]
    with pytest.raises(mjpegcl.DecodeError, match="image 3 is damaged"):
        next(batches)
    assert [batch.indices.tolist() for batch in batches] == [[2], [4, 5]]


def test_skipped_images_are_listed(jpegs):
    sources = [b"", b"junk", jpegs[0], cut_short(jpegs[1]), jpegs[2]]
    loader = mjpegcl.batches(sources, 2, size=SIZE, on_error="skip")
    assert [batch.indices.tolist() for batch in loader] == [[2], [4]]
    assert [i.index for i in loader.skipped] == [0, 1, 3]


def test_without_a_size_the_odd_one_out_is_named(jpegs, frames):
    with pytest.raises(mjpegcl.DecodeError, match=r"image 0 .* 60 pixels high .* give a size"):
        list(mjpegcl.batches([jpegs[0], *frames[:3]], 4))


def test_a_video_gives_batches(clip, frames):
    batches = list(mjpegcl.batches(clip, 8))
    assert_array_equal(np.concatenate(batches), [by_pillow(frame) for frame in frames])
    assert [len(batch) for batch in mjpegcl.batches(clip, 8, drop_last=True)] == [8] * 3

    video = mjpegcl.open(clip, size=SIZE)
    (shard,) = mjpegcl.batches(video, 16, shard=(1, 3))
    assert shard.indices.tolist() == list(range(1, 30, 3))
    (shuffled,) = mjpegcl.batches(video, 30, seed=1, **AUGMENTED)
    assert shuffled.indices.tolist() != sorted(shuffled.indices) == list(range(30))
    assert_array_equal(shuffled, as_described(frames, shuffled, SIZE))


def test_a_folder_names_the_file_of_each_image(paths):
    (batch,) = mjpegcl.batches(paths[0].parent, 99, size=SIZE)
    assert [i.source for i in batch.info] == [str(path) for path in paths]


def test_a_loop_can_be_left_early(jpegs):
    for _ in range(20):
        assert len(next(iter(mjpegcl.batches(jpegs * 1000, 64, size=SIZE)))) == 64
