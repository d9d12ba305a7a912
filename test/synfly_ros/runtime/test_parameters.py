import pytest

from synfly_core import InputError
from synfly_ros.runtime.node import SynflyNode
from synfly_ros.runtime.parameter_sources import given_parameters, offline_parameters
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
    (tmp_path / "mine.yaml").write_text(FILE.partition("uav1")[0])
    graph("--params-file", str(tmp_path / "mine.yaml"), "-p", "speed_cap_mps:=1.5", "-p", "avoid:passive:='true'")
    node = SynflyNode("avoid")
    settings = node.read_parameters(AvoidParameters)
    assert (settings.speed_cap_mps, settings.passive, node.get_parameter("speed_cap_mps").value) == (1.5, True, 1.5)
    node.destroy_node()


@pytest.mark.parametrize(
    ("node", "extra"),
    [("/uav1/avoid", {"arrival_m": 1}), ("/uav2/autopilot", {"baud": 57600}), ("/uav1/detect", {})],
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


def file_of(tmp_path, sections):
    path = tmp_path / "mine.yaml"
    path.write_text("".join(f"{name}:\n  ros__parameters: {{{values}}}\n" for name, values in sections.items()))
    return path


@pytest.mark.parametrize(
    ("sections", "node", "cause"),
    [
        ({"avoid": "speed_cap_mps: 0.8"}, "/uav1/avoid", "'/avoid' matches no node"),
        ({"/uav1/**": "baud: 57600", "autopilot": "fence_radius_m: 5"}, "/uav1/autopilot", "matches no node"),
        ({"/**": "baud: 57600", "/uav1/avoid": "speed_cap_mps: 0.8"}, "/avoid", "matches no node"),
        ({"/uav1/**": "speed_cap_mps: 0.8"}, "/uav2/avoid", "matches no node"),
        ({"aviod": "speed_cap_mps: 0.8", "autopilot": "baud: 57600"}, "/avoid", "'/aviod' matches no node"),
        ({"avoid": "fence_radius_m: 5"}, "/autopilot", "autopilot is the node that applies it"),
    ],
)
def test_a_section_that_would_not_be_in_force_is_refused(tmp_path, sections, node, cause):
    with pytest.raises(InputError, match=cause):
        given_parameters(["--params-file", str(file_of(tmp_path, sections))], node)


def test_a_value_for_a_node_that_is_not_there_is_refused():
    with pytest.raises(InputError, match="matches no node"):
        given_parameters(["-p", "aviod:speed_cap_mps:=0.8"], "/avoid")


@pytest.mark.parametrize(
    "others",
    [
        {"/uav2/avoid": "speed_cap_mps: 2"},
        {"/camera": "image_size: [640, 480], model: imx"},
        {"/uav1/autopilot": "fence_radius_m: 5"},
    ],
)
def test_a_file_may_serve_other_nodes_and_vehicles(tmp_path, others):
    path = file_of(tmp_path, {"/uav1/avoid": "speed_cap_mps: 0.8"} | others)
    assert given_parameters(["--params-file", str(path)], "/uav1/avoid") == {"speed_cap_mps": 0.8}


def test_a_replay_takes_one_vehicles_parameters_and_does_not_guess_among_several(tmp_path):
    one = {"/**": "arrival_m: 1", "/uav1/avoid": "speed_cap_mps: 0.8"}
    assert offline_parameters(file_of(tmp_path, one), "avoid") == {"arrival_m": 1, "speed_cap_mps": 0.8}
    with pytest.raises(InputError, match="/uav1 and /uav2"):
        offline_parameters(file_of(tmp_path, one | {"/uav2/avoid": "speed_cap_mps: 2"}), "avoid")
