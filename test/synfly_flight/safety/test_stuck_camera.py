from dataclasses import replace
from itertools import islice

import cv2
import numpy as np
import pytest

from synfly_flight import Fault
from synfly_flight.safety.image_health import ImageHealth
from synfly_io.footage import Footage
from synfly_io.pictures import decoded, encoded

SEQUENCES = [f"rgbd/{name}" for name in ("hololens_office", "kitti_0005", "kitti_0013")] + [
    f"flights/crazyflie/{name}" for name in ("O4", "O9", "O12", "O17", "O28")
]


def observations(folder):
    footage = Footage(folder)
    return (still.observation(footage.camera) for still in footage)


@pytest.mark.parametrize("name", SEQUENCES)
def test_real_footage_raises_no_alarm(data, name):
    health = ImageHealth()
    assert Fault.IMAGE_FROZEN not in [health.check(seen, 2.0) for seen in observations(data / name)]


def with_clock(images, index):
    height = len(images[-1])
    return cv2.putText(images[-1].copy(), f"12:00:{index / 10:05.2f}", (5, height - 8), 0, 0.5, (255, 255, 255))


def with_noise(images, index):
    return (images[-1] + np.random.default_rng(index).normal(0, 1, images[-1].shape)).clip(0, 255).astype(np.uint8)


STUCK = {
    "three frames": lambda images, index: images[-3 + index % 3],
    "ten frames": lambda images, index: images[-10 + index % 10],
    "a clock": with_clock,
    "fresh noise": with_noise,
    "encoded anew": lambda images, index: decoded(encoded(images[-1], ".jpg", 90 + index % 7)),
}


@pytest.mark.parametrize("how", STUCK)
@pytest.mark.parametrize("name", ["rgbd/hololens_office", "rgbd/kitti_0013"])
def test_a_stuck_camera_is_noticed_and_stays_so_once_the_vehicle_has_stopped(data, name, how):
    health, seen = ImageHealth(), list(islice(observations(data / name), 40))
    for one in seen[:20]:
        health.check(one, 1.0)
    images = [one.image_rgb for one in seen[:20]]
    moving = [health.check(replace(one, image_rgb=STUCK[how](images, n)), 1.0) for n, one in enumerate(seen[20:30])]
    assert set(moving[4:]) == {Fault.IMAGE_FROZEN}
    for index in range(100):
        hovering = replace(seen[30], time_s=seen[30].time_s + index / 10, image_rgb=STUCK[how](images, index))
        assert health.check(hovering, 0.0) is Fault.IMAGE_FROZEN
    assert health.check(replace(seen[31], time_s=hovering.time_s + 0.1), 0.0) is None
