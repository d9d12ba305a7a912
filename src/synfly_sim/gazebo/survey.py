"""Takes labelled pictures of a world in Gazebo, by moving a rig of three cameras."""

import math
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from synfly_core import Array, Camera
from synfly_core.frames import quaternion_from_rotation
from synfly_io import Frame
from synfly_sim.gazebo import records
from synfly_sim.gazebo.sdf import PHYSICS_STEP_S, scene_sdf, write_world
from synfly_sim.gazebo.server import Record, Session, gazebo
from synfly_sim.scene import build_scene
from synfly_sim.survey import doubled, halved_frame, scene_rng, viewpoint
from synfly_sim.world import World

FRAMES_PER_SCENE = 128  # each scene starts Gazebo anew
_CAMERAS = records.COLOUR, records.DEPTH, records.CLASSES


def survey(world: World, camera: Camera, site: int | None, seed: int, scene_number: int) -> Iterator[Frame]:
    rng = scene_rng(world, "gazebo", seed, scene_number)
    scene = build_scene(world, rng)
    scene = replace(scene, velocities_mps=np.zeros_like(scene.velocities_mps))  # its views are chosen for time 0
    with tempfile.TemporaryDirectory(prefix="synfly-") as name:
        path = Path(name) / "world.sdf"
        rig = {
            "mount": [0] * 6,
            "near_m": 0.05,
            "rate_hz": 1 / (8 * PHYSICS_STEP_S),
            "extras": ["depth", "segmentation"],
        }
        title = write_world(scene_sdf(scene, rng, path.parent, site), path, "rig.sdf", doubled(camera), 0, **rig)
        with gazebo(path, {**dict.fromkeys(_CAMERAS, "Image"), records.ODOMETRY: "Odometry"}) as session:
            session.run(title)
            for _ in range(FRAMES_PER_SCENE):
                position, rotation = viewpoint(scene, rng)
                pose = {
                    "name": "synfly_rig",
                    "position": dict(zip("xyz", position.tolist(), strict=True)),
                    "orientation": dict(zip("xyzw", quaternion_from_rotation(rotation), strict=True)),
                }
                session.insist(service=f"/world/{title}/set_pose", type=("pose", "Pose"), fields=pose)
                images = _pictures_at(session, position)
                colour, classes = (records.pixels_of(images[topic]) for topic in (records.COLOUR, records.CLASSES))
                yield halved_frame(colour, records.depth_of(images[records.DEPTH]), classes[..., 0], scene_number)


def _pictures_at(session: Session, position_m: Array) -> dict[str, Record]:
    """One from each camera, stamped after the odometry shows that the rig has come."""
    there = session.until(
        lambda record: math.dist(record.get("position", (0, 0, -1e9)), position_m) < 1e-3, "move of the rig"
    )
    images: dict[str, Record] = {}
    while len(images) < len(_CAMERAS):
        record = session.until(
            lambda record: (
                record["topic"] in _CAMERAS and record["topic"] not in images and record["time_s"] >= there["time_s"]
            ),
            "image",
        )
        images[record["topic"]] = record
    return images
