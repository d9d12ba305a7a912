import pytest

from synfly_core import InputError
from synfly_ros.runtime.node import SynflyNode
from synfly_ros.runtime.parameter_sources import given_parameters
from synfly_ros.runtime.parameters import AvoidParameters

FILE = """
/**:
  ros__parameters: {speed_cap_mps: 3, passive: false}
uav1:
  avoid:
    ros__parameters: {arrival_m: 1}
/*/autopilot:
  ros__parameters: {baud: 57600}
"""


def test_a_later_value_wins_whatever_its_type(graph, tmp_path):
    (tmp_path / "mine.yaml").write_text(FILE)
    graph("--params-file", str(tmp_path / "mine.yaml"), "-p", "speed_cap_mps:=1.5", "-p", "avoid:passive:='true'")
    node = SynflyNode("avoid")
    settings = node.read_parameters(AvoidParameters)
    assert (settings.speed_cap_mps, settings.passive, node.get_parameter("speed_cap_mps").value) == (1.5, True, 1.5)
    node.destroy_node()


@pytest.mark.parametrize(
    ("node", "extra"),
    [("/avoid", {}), ("/uav1/avoid", {"arrival_m": 1}), ("/uav2/autopilot", {"baud": 57600}), ("/a/b/autopilot", {})],
)
def test_sections_apply_by_name_and_wildcard(tmp_path, node, extra):
    (tmp_path / "mine.yaml").write_text(FILE)
    assert (
        given_parameters(["--params-file", str(tmp_path / "mine.yaml")], node)
        == {"speed_cap_mps": 3, "passive": False} | extra
    )


@pytest.mark.parametrize("text", ["speed_cap_mps: 1", "avoid: {ros_parameters: {passive: true}}"])
def test_values_outside_a_section_are_an_error(tmp_path, text):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match="ros__parameters"):
        given_parameters(["--params-file", str(tmp_path / "mine.yaml")], "/avoid")
