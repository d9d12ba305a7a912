import pytest

from synfly_core import InputError
from synfly_core.resources import shipped
from synfly_core.yaml_file import read_yaml
from synfly_ros.runtime.launch_arguments import Parameter, layers

VEHICLE = [
    Parameter("vehicle_radius_m", "", None),
    Parameter("passive", "", "true"),
    Parameter("speed_cap_mps", "", "1.5"),
    Parameter("fence_radius_m", "", "50"),
]


@pytest.fixture
def in_force(tmp_path):
    def merged(text, **arguments):
        (tmp_path / "mine.yaml").write_text(text if "/**" in text else f"/**: {{ros__parameters: {{{text}}}}}")
        values = {}
        for layer in layers({"params_file": str(tmp_path / "mine.yaml"), **arguments}, VEHICLE):
            values |= layer if isinstance(layer, dict) else read_yaml(layer)["/**"]["ros__parameters"]
        return [values[one.name] for one in VEHICLE]

    return merged


def test_an_argument_beats_the_file_and_the_file_beats_a_default(in_force):
    assert in_force("speed_cap_mps: 0.8, vehicle_radius_m: 0.3") == [0.3, "true", 0.8, "50"]
    assert in_force("speed_cap_mps: 0.8, passive: false", vehicle_radius_m="0.2", speed_cap_mps="2")[1:3] == [
        False,
        "2",
    ]


def test_a_copy_of_the_shipped_file_starts_passive_slow_and_fenced(in_force):
    text = (shipped("config") / "synfly.yaml").read_text()
    assert in_force(text, vehicle_radius_m="0.25") == ["0.25", "true", "1.5", "50"]
    with pytest.raises(InputError, match="vehicle_radius_m is required"):
        in_force(text)


def test_a_file_that_only_lists_the_nodes_defaults_does_not_arm_the_launch(in_force):
    listed = "passive: false, speed_cap_mps: 3.5, vehicle_radius_m: 0.2"
    with pytest.raises(InputError, match="pass passive and speed_cap_mps as arguments"):
        in_force(listed)
    assert in_force(listed, passive="false", speed_cap_mps="3.5")[1:3] == ["false", "3.5"]
