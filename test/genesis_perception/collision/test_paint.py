import numpy as np
import pytest

from genesis_perception.collision.card import RANGE_CAMERA
from genesis_perception.collision.ranging.lens import lens_for
from genesis_perception.collision.ranging.paint import Paint

CELLS = lens_for(RANGE_CAMERA).cells
BROWN, BLUE = (120, 80, 40), (100, 150, 240)


def likely_m(paint, time_s, colour, read_m, x_m=0):
    """At the top and the bottom of a picture of one colour, which the network put at `read_m`."""
    depths_m = np.full((3, CELLS.height, CELLS.width), read_m, np.float32)
    pose = np.eye(4)
    pose[0, 3] = x_m
    depths_m = paint.recognised(time_s, np.full((96, 128, 3), colour, np.uint8), pose, depths_m, True)
    return depths_m[1, [0, -1], 30].tolist()


@pytest.mark.parametrize(("later_s", "colour", "top_m"), [(1, BROWN, 2), (1, BLUE, 60), (10, BROWN, 60)])
def test_a_bare_wall_does_not_turn_into_sky(later_s, colour, top_m):
    paint = Paint(CELLS)
    assert likely_m(paint, 0, BROWN, 3) == [3, 3]
    assert likely_m(paint, later_s, colour, 60) == [top_m, 60]


@pytest.mark.parametrize(("later_s", "flown_m", "top_m"), [(15, 1, 2), (15, 4, 60), (40, 1, 60)])
def test_a_wall_that_was_seen_often_is_believed_until_it_is_passed(later_s, flown_m, top_m):
    paint = Paint(CELLS)
    for frame in range(30):
        likely_m(paint, frame / 30, BROWN, 3)
    assert likely_m(paint, later_s, BROWN, 60, flown_m) == [top_m, 60]
