"""What a replay writes as it goes: the table of frames, and the first model's outputs as a bag."""

import csv
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from motion_primitives import Primitives
from motion_primitives.grid import SIDE
from synfly.replay.record import Row
from synfly_flight import Command, Sight
from synfly_io.bags import BagWriter, bag_messages

TABLE, BAG = "frames.csv", "outputs.mcap"
_SLOW_PERIOD_S = 0.2
_OK, _ERROR = 0, 2


class Outputs:
    def __init__(self, table: Any, bag: BagWriter) -> None:
        self._table, self._bag, self._said = table, bag, ("", -np.inf)
        table.writerow(["model", *Row._fields])

    def row(self, model: str, row: Row) -> None:
        text = f"'{model}" if model.lstrip()[:1] in ("=", "+", "-", "@") else model  # or a spreadsheet would run it
        self._table.writerow([text, *(round(cell, 4) if isinstance(cell, float) else cell for cell in row)])

    def answer(self, now_s: float, frame: str, sight: Sight | None, command: Command, primitives: Primitives) -> None:
        now_s, make = max(now_s, 0.0), bag_messages
        header = make.header(sight.time_s if sight else now_s, frame)
        self._bag.write("/replay/cmd_accel", now_s, make.acceleration(header, command.acceleration_world_mps2))
        if sight and sight.probabilities is not None:
            self._bag.write(
                "/replay/collision_probability", now_s, make.image(header, sight.probabilities.reshape(SIDE, SIDE))
            )
        if command.reason == self._said[0] and abs(now_s - self._said[1]) < _SLOW_PERIOD_S:
            return
        self._said = command.reason, now_s
        text, level = f"{command.mode.value}: {command.reason}", _ERROR if command.fault else _OK
        self._bag.write("/replay/diagnostics", now_s, make.diagnostics(now_s, "replay", level, text, {}))
        if sight and (state := sight.state):
            motion = state.velocity_world_mps[:2], state.acceleration_world_mps2[:2], command.acceleration_world_mps2
            places = state.position_m + np.pad(primitives.position_gains.T[::-7] @ motion, ((0, 0), (0, 1)))
            path = make.path(header, np.vstack([state.position_m, places[::-1]]))
            self._bag.write("/replay/commanded_path", now_s, path)


@contextmanager
def outputs_in(folder: Path) -> Iterator[Outputs]:
    bag_folder = folder / "bag"
    bag_folder.mkdir()
    with (folder / TABLE).open("w", newline="", encoding="utf-8") as file, BagWriter(bag_folder) as bag:
        yield Outputs(csv.writer(file), bag)
    next(bag_folder.glob("*.mcap")).rename(folder / BAG)
    shutil.rmtree(bag_folder)
