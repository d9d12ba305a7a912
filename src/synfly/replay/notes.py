"""What a bag's replay had to assume, and what its scores leave out, as sentences for the report."""

from collections.abc import Collection, Iterator, Sequence

from synfly.replay.record import ModelRecord
from synfly_flight import StackSettings


def assumptions(
    settings: StackSettings, given: Collection[str], speed_mps: float | None, aim_ahead: bool
) -> Iterator[str]:
    """`given` names the parameters that the journal or the user set. `speed_mps` stands in for missing odometry."""
    defaults = {
        "speed_cap_mps": f"a speed cap of {settings.speed_cap_mps:g} m/s",
        "vehicle_radius_m": f"a vehicle of {settings.vehicle_radius_m:g} m radius",
        "camera_position_m": "a camera at the vehicle's centre",
        "camera_rpy_deg": "a camera that looks straight ahead",
    }
    if assumed := [text for name, text in defaults.items() if name not in given]:
        yield f"No journal gives the settings, so these are assumed: {', '.join(assumed)}. --params-file sets them."
    if speed_mps is not None:
        yield f"There is no odometry, so the vehicle is taken to fly level and straight at {speed_mps:g} m/s."
    if aim_ahead:
        yield "There is no goal, so the pilot aims straight ahead."


def omissions(records: Sequence[ModelRecord]) -> Iterator[str]:
    """For a bag that has depth."""
    first = records[0]
    if not first.with_depth:
        yield "No depth image is near enough in time to a colour image to label it. --depth-offset moves its clock."
    elif first.with_depth < first.frames:
        yield f"{first.frames - first.with_depth} frames have no depth near them in time, and are not scored."
    if unposed := first.with_depth - first.too_fast - first.labelled:
        yield f"{unposed} frames have no usable odometry or picture, and are not scored."
    for record in records:
        if record.too_fast:
            yield (
                f"{record.too_fast} of {record.with_depth} frames are left out of the scores of {record.name}, since "
                f"their speed is above the {record.perception.settings.trained_speed_mps:g} m/s that it was made for."
                + " Try --model fast."
                * (record.name != "fast")
            )
