"""`synfly doctor`'s verdicts on what it heard. Each failure comes with its remedy."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from importlib.metadata import packages_distributions
from typing import Any

import numpy as np

from genesis_perception.collision.models import open_perception
from synfly_core import Camera, InputError
from synfly_core.frames import IDENTITY, ORIGIN
from synfly_core.state import VehicleState, is_optical
from synfly_flight import FlightStack, Sight
from synfly_flight.links.controller_settings import BLIND_FAIL_SAFES, PILOT_SHUT_OUT, findings, names_in
from synfly_io.image_messages import depth_from_message, rgb_from_message
from synfly_io.motion_messages import TwistFrame, child_frame_of, frame_of, state_from_odometry, twist_is_in_world
from synfly_ros.runtime.parameters import AvoidParameters

_LEAST_RATE_HZ = {"image": 10.0, "odometry": 20.0}
_LEAST_VIEW_DEG = 50.0
_LEAST_TRAVEL_M = 0.5


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str


@dataclass
class Heard:
    settings: AvoidParameters
    camera: Callable[[], Camera | str]
    image: Any = None
    depth: Any = None
    odometry: list[Any] = field(default_factory=list)
    times: dict[str, list[tuple[float, float]]] = field(
        default_factory=lambda: {"image": [], "odometry": []}
    )  # arrival, stamp
    topics: dict[str, str] = field(default_factory=dict)
    publishers: dict[str, list[tuple[str, str]]] = field(default_factory=dict)  # node, reliability
    on_offer: dict[str, list[str]] = field(default_factory=dict)  # topics by type
    nodes: dict[str, dict[str, str]] = field(default_factory=dict)  # the diagnostics of synfly's own

    def forget(self) -> None:
        for messages in (self.odometry, *self.times.values()):
            messages.clear()


def run_checks(heard: Heard) -> list[Check]:
    streams = [check for role in heard.times for check in _stream(heard, role)]
    return [*streams, *_twist(heard), *_perception(heard), *_depth(heard), *_controller(heard)]


def _check(name: str, ok: bool, found: str, remedy: str) -> Check:
    return Check(name, bool(ok), found if ok else f"{found}: {remedy}")


def _stream(heard: Heard, role: str) -> Iterator[Check]:
    times, topic, publishers = np.array(heard.times[role]), heard.topics[role], heard.publishers[role]
    if len(times) < 2:
        others = [
            name for kind, names in heard.on_offer.items() if kind.endswith(role) for name in names if name != topic
        ]
        remedy = (
            f"remap it, as in --ros-args -r {role}:={others[0]}"
            if others
            else "start its driver, and check ROS_DOMAIN_ID"
        )
        yield _check(f"{role} rate", False, f"nothing on {topic}", remedy)
        return
    arrivals, stamps = times.T
    timeout_s, least_hz = heard.settings.timeout_s, _LEAST_RATE_HZ[role]
    rate_hz, gap_s = (len(times) - 1) / max(arrivals[-1] - arrivals[0], 1e-9), np.diff(arrivals).max()
    yield _check(
        f"{role} rate",
        rate_hz >= 0.95 * least_hz and gap_s < timeout_s,
        f"{rate_hz:.1f} Hz on {topic}, longest gap {1000 * gap_s:.0f} ms",
        f"{least_hz:g} Hz is needed with no gap of {timeout_s:g} s; "
        "raise the rate, send smaller images, or start the driver with synfly's fastdds.xml",
    )
    sources = ", ".join(f"{node} ({reliability})" for node, reliability in publishers)
    yield _check(f"{role} QoS", len(publishers) <= 1, f"from {sources}", "two sources interleave, so stop or remap one")
    age_s = float(np.median(arrivals - stamps))
    if not stamps.all():
        yield _check(f"{role} stamps", False, "stamps are zero", "make the driver stamp its messages")
    elif (np.diff(stamps) < 0).any() or stamps[0] == stamps[-1]:
        yield _check(
            f"{role} stamps", False, "stamps do not run forward", "stamp each message with the time of its measurement"
        )
    else:
        remedy = "cut the driver's delay, or put it on this computer's clock (under simulation, set use_sim_time)"
        yield _check(f"{role} stamps", -0.02 < age_s < 0.6 * timeout_s, f"{1000 * age_s:.0f} ms old on arrival", remedy)


def _twist(heard: Heard) -> Iterator[Check]:
    if len(heard.odometry) < 2:
        return
    arrivals, last = [arrived_s for arrived_s, _ in heard.times["odometry"]], heard.odometry[-1]
    errors_m: dict[str, float] = {}
    frames: tuple[TwistFrame, ...] = ("body", "world")
    for frame in frames:
        states = [state_from_odometry(*pair, frame) for pair in zip(heard.odometry, arrivals, strict=True)]
        if not all(state.valid for state in states):
            yield _check(
                "odometry values",
                False,
                "NaN, or a quaternion that is not of unit length",
                "let the estimator start up",
            )
            return
        steps = np.diff([state.position_m for state in states], axis=0)
        velocities = np.array([state.velocity_world_mps for state in states])
        implied = (velocities[1:] + velocities[:-1]) / 2 * np.diff([state.time_s for state in states])[:, None]
        # Summed over tenths of the recording, so that noise cancels and a walk in a circle does not.
        tenths = np.unique(np.linspace(0, len(steps), 10, endpoint=False).astype(int))
        errors_m[frame] = np.linalg.norm(np.add.reduceat(steps - implied, tenths), axis=1).sum()
    travel_m = np.linalg.norm(np.add.reduceat(steps, tenths), axis=1).sum()
    tilt_deg = math.degrees(math.acos(np.clip(states[-1].world_from_body[2, 2], -1, 1)))
    remedy = "the pose must be the body's (x forward, z up), not a camera's or a turned IMU's"
    upright = tilt_deg < 45 and not is_optical(child_frame_of(last), states[-1])
    found = f"of '{child_frame_of(last)}' in '{frame_of(last)}', tilted {tilt_deg:.0f} degrees"
    yield _check("odometry values", upright, found, remedy)
    if not velocities.any():
        yield Check("twist frame", True, "the twist is empty, so the velocity comes from the pose")
        return
    taken, other = frames[::-1] if twist_is_in_world(last, heard.settings.twist_frame) else frames
    found, limit_m = f"taken as in the {taken} frame", 0.1 + 0.2 * travel_m
    if travel_m < _LEAST_TRAVEL_M or max(errors_m.values()) < limit_m:
        found += "; NOT CONFIRMED: turn the vehicle a quarter turn and carry it a metre while doctor listens"
    remedy = (
        f"set twist_frame to {other}"
        if errors_m[other] < limit_m
        else "it fits the positions in no frame, so check the estimator"
    )
    yield _check("twist frame", bool(errors_m[taken] < limit_m), found, remedy)


def _perception(heard: Heard) -> Iterator[Check]:
    settings = heard.settings
    wheels = sorted(set(packages_distributions().get("onnxruntime", ())))
    try:
        if len(wheels) > 1:
            raise InputError(f"{' and '.join(wheels)} overwrite each other: uninstall both, and install one")
        stack = FlightStack.from_settings(open_perception(settings.model or None, settings.provider), settings)
    except InputError as error:
        yield Check("provider", False, str(error))
        return
    live = heard.nodes.get("avoid", {})
    yield Check("provider", True, f"{live['provider']}, in the avoid node" if live else stack.perception.provider)
    if isinstance(camera := heard.camera(), str):
        yield _check(
            "calibration", False, camera, "calibrate the camera, and load the file in its driver or as camera_file"
        )
        return
    if heard.image is None:
        return
    try:
        image = rgb_from_message(heard.image)
        sight = stack.look(Sight(0.0, 0.0), image, camera)
    except InputError as error:
        yield _check("picture", False, str(error), "have the driver publish rgb8, bgr8, mono8, YUV, Bayer or JPEG")
        return
    if sight.view is None:
        yield _check("calibration", False, sight.detail, "calibrate at the resolution that you fly")
        return
    view_deg = math.degrees(max(sight.view.left_rad - sight.view.right_rad, 0.0))
    found = f"{camera.width}x{camera.height}, with {view_deg:.0f} degrees of the horizon in the model's view"
    yield _check("calibration", view_deg >= _LEAST_VIEW_DEG, found, "use a wider lens, or check camera_rpy_deg")
    found = sight.fault.value if sight.fault else f"{image.shape[1]}x{image.shape[0]}, and neither black nor saturated"
    yield _check("picture", sight.fault is None, found, "check the lens cap and the exposure")
    work_ms = 1000 * _work_s(stack, heard.image, camera)
    total_ms = float(live.get("latency_ms", work_ms))
    found = f"{work_ms:.1f} ms to decode and predict" + (
        f", {total_ms:.0f} ms from exposure to command" if live else ""
    )
    yield _check("latency", total_ms < 700 * settings.timeout_s, found, "lower the resolution, or free a core")


def _work_s(stack: FlightStack, message: Any, camera: Camera) -> float:
    """The time to answer a frame. The vehicle is taken to move, since only then is there parallax to measure."""
    durations_s = []
    for step in range(20):
        state = VehicleState(0.1 * step, np.array([0.0, 0.1 * step, 0.0]), IDENTITY, ORIGIN)
        began_s, image = time.perf_counter(), rgb_from_message(message)
        stack.perception.answer(stack.query(Sight(state.time_s, 0.0, state), image, camera.for_image(image)))
        durations_s.append(time.perf_counter() - began_s)
    return float(np.median(durations_s))


def _depth(heard: Heard) -> Iterator[Check]:
    if not heard.settings.use_depth:
        return
    remedy = "remap depth and depth/camera_info to the driver's, or it will fly by colour alone"
    if heard.depth is None:
        yield _check("depth", False, "no calibrated depth image came", remedy)
        return
    try:
        share = float(np.mean(depth_from_message(heard.depth) > 0))
    except InputError as error:
        yield _check("depth", False, str(error), remedy)
        return
    yield _check("depth", share > 0, f"{share:.0%} of its pixels have a reading", "point it at something near")


def _controller(heard: Heard) -> Iterator[Check]:
    status = heard.nodes.get("autopilot")
    if status is None:
        simulated = "sim" in heard.nodes
        found = "simulated by the sim node" if simulated else "no autopilot node is running"
        yield _check(
            "controller", simulated, found, "start vehicle.launch.py, which is passive, and run doctor beside it"
        )
        return
    unfit, controller = status.get("unfit", status["message"]), status.get("controller", "")
    yield Check("controller", not unfit, unfit or f"{controller}; {status['message']}")
    parameters = {name: float(text) for name, text in status.items() if name.isupper()}
    for name in ("COM_OF_LOSS_T", "GUID_TIMEOUT"):
        if name in parameters and not unfit:
            yield Check("setpoint time-out", True, f"{name} is {status[name]} s")
    for name, rules, sound in (
        ("fail-safes", BLIND_FAIL_SAFES, "none climbs or flies home"),
        ("pilot's override", PILOT_SHUT_OUT, "the transmitter is heard, and its loss is noticed"),
    ):
        if controller in rules:
            broken, names = findings(rules[controller], parameters), names_in(rules[controller])
            unread = "NOT CONFIRMED: check these by hand, since the link gave none: " + ", ".join(names)
            yield Check(name, not broken, "; ".join(broken) or (sound if parameters.keys() & names else unread))
