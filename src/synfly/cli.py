"""The `synfly` command: its subcommands, and how it ends."""

import signal
import sys
from functools import partial

import typer

from synfly.commands import (
    adapt,
    composite,
    detect,
    doctor,
    evaluate,
    export,
    fly,
    importing,
    info,
    key,
    node,
    render,
    replay,
    train,
    translate,
    turntable,
)
from synfly.commands.extras import remedy_for
from synfly.commands.options import keeping_inputs
from synfly_core import InputError

app = typer.Typer(
    help="Camera-only obstacle avoidance and drone detection for small drones.\n\nExample: synfly fly --out out/flight",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
)
_TAKES_ROS_ARGUMENTS = {"allow_extra_args": True, "ignore_unknown_options": True}
app.command()(fly.fly)
app.command(context_settings=_TAKES_ROS_ARGUMENTS)(node.node)
app.command(context_settings=_TAKES_ROS_ARGUMENTS)(doctor.doctor)
app.command()(replay.replay)
app.command()(adapt.adapt)
app.command()(detect.detect)
app.command()(render.render)
app.command("import")(importing.import_)
app.command()(translate.translate)
app.command()(turntable.turntable)
app.command()(key.key)
app.command()(composite.composite)
app.command()(export.export)
app.add_typer(train.app, name="train")
app.command()(evaluate.evaluate)
app.command()(info.info)
for command in (*app.registered_commands, *train.app.registered_commands):
    command.callback = command.callback and keeping_inputs(command.callback)


def main(*leading: str) -> None:
    # Unwind as on Ctrl-C, so that child processes and half-written output go too.
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        sys.exit(app([*leading, *sys.argv[1:]] or ["--help"], prog_name="synfly", standalone_mode=False))
    except typer.TyperException as error:
        cause = error.format_message()
    except (InputError, OSError) as error:
        cause = str(error)
    except ModuleNotFoundError as error:
        remedy = remedy_for(error.name or "")
        if remedy is None:
            raise
        cause = remedy
    print("synfly:", *cause.split(), file=sys.stderr)
    sys.exit(2)


# What `ros2 run synfly NODE` starts.
avoid, autopilot, detect_node, segment, sim, sitl, gazebo_camera = (
    partial(main, "node", name.value) for name in node.Name
)
