import shutil
from types import SimpleNamespace

import pytest

from synfly_ros.harness.local_graph import transport_profile


@pytest.fixture
def shared_memory(monkeypatch):
    room = SimpleNamespace(free=2**30)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: room)
    return room


@pytest.mark.parametrize(("release", "prefix"), [("humble", "FASTRTPS"), ("jazzy", "FASTRTPS"), ("kilted", "FASTDDS")])
def test_the_profile_goes_by_the_name_that_the_release_reads(shared_memory, release, prefix):
    assert list(transport_profile({"ROS_DISTRO": release})) == [f"{prefix}_DEFAULT_PROFILES_FILE"]


def test_it_yields_to_the_users_own_and_to_a_containers_small_shared_memory(shared_memory):
    assert not transport_profile({"FASTRTPS_DEFAULT_PROFILES_FILE": "mine.xml"})
    shared_memory.free = 64 * 2**20
    assert not transport_profile({})
