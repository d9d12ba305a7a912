import numpy as np

from synfly_flight.pilot.route import Route

LEFT, RIGHT = 1, -1


def side_after(*places_m):
    """The side of a second search, at the last of these places. The first was to the left, at the origin."""
    route = Route(np.array([[20.0, 0.0]]))
    assert route.side_to_search(np.zeros(2), LEFT) == LEFT
    for place_m in np.array(places_m, float):
        route.aim_m(place_m, 0.5)
    return route.side_to_search(place_m, RIGHT)


def test_a_side_is_kept_along_an_obstacle_and_while_the_vehicle_has_not_left():
    assert side_after((0, 4)) == side_after((0.3, 0.2)) == LEFT


def test_a_side_that_led_back_to_the_same_place_is_given_up():
    assert side_after((-5, 2), (0.3, 0.2)) == RIGHT
