"""`synfly doctor`."""

from typing import Annotated

import typer

from synfly.commands.options import Json, positive, require_ros, show


def doctor(
    context: typer.Context,
    seconds: Annotated[float, typer.Option(max=120, callback=positive, help="How long to listen.")] = 4.0,
    as_json: Json = False,
) -> None:
    """Check a live vehicle before flight. Exits 1 if a check fails. Give it the ROS arguments that `avoid` has.

    Example: synfly doctor --ros-args --params-file my.yaml -r image:=/camera/image_raw
    """
    require_ros()
    from synfly_ros.doctor.listener import examine

    checks = examine(seconds, context.args)
    healthy = all(check.ok for check in checks)
    lines = [f"{'ok' if check.ok else 'FAIL':5}{check.name:20}{check.detail}" for check in checks]
    show({"ok": healthy, "checks": [vars(check) for check in checks]}, as_json, "\n".join(lines))
    if not healthy:
        raise typer.Exit(1)
