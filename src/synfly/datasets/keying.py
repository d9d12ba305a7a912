"""Keys footage into a folder of cut-outs."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import joblib
import numpy as np

from mav_detector.capture.contact_sheet import finish_folder
from mav_detector.capture.cutouts import CONTENTS, Cutout, file_name
from mav_detector.capture.key import key
from mav_detector.capture.pose import TrackedPoses, TurntablePoses
from synfly_core import InputError
from synfly_core.output import whole_output
from synfly_core.progress import progress
from synfly_io.footage import Footage
from synfly_io.pictures import write_picture
from synfly_io.still import Still

_MOST_THREADS = 8  # each holds a few 4K frames
_NEIGHBOURS, _AREA_JUMP = 3, 1.6


def key_footage(
    footage: Footage,
    out: Path,
    name: str = "drone",
    every: int = 1,
    poses: TrackedPoses | TurntablePoses | None = None,
    overwrite: bool = False,
) -> tuple[list[Cutout], dict[str, int]]:
    """Also returns how many frames gave no cut-out, by cause."""

    def jobs() -> Iterator[tuple[int, Still, float | None]]:
        first_s = None
        for number, still in enumerate(footage):
            if poses and still.time_s is None:
                raise InputError(f"{footage.path}: photos have no times, so poses need a video or a bag")
            first_s = still.time_s if first_s is None else first_s
            if number % every == 0:
                yield number, still, None if still.time_s is None or first_s is None else still.time_s - first_s

    def work(number: int, still: Still, time_s: float | None) -> tuple[Cutout, float | None] | str:
        pose = poses.at(time_s) if poses and time_s is not None else {}
        if isinstance(pose, str):
            return pose
        if isinstance(keyed := key(still.image_rgb), str):
            return keyed
        write_picture(folder / file_name(number), keyed.rgba)
        cutout = Cutout(
            file=file_name(number),
            name=name,
            source=Path(still.source).name,
            corner_px=keyed.corner_px,
            doubt=keyed.doubt,
            **pose,
        )
        return cutout, None if time_s is None else float(keyed.rgba[::2, ::2, 3].sum())

    # Threads, since the work is all outside the interpreter and a 4K frame is slow to hand to a process.
    pool = joblib.Parallel(
        min(joblib.cpu_count(), _MOST_THREADS), prefer="threads", return_as="generator", batch_size=1
    )
    with whole_output(out, overwrite, CONTENTS) as folder, progress("keying") as update:
        done, skipped = [], Counter[str]()
        for result in pool(joblib.delayed(work)(*job) for job in jobs()):
            if isinstance(result, str):
                skipped[result] += 1
            else:
                done.append(result)
            update(0.0, f"{len(done):,} cut-outs")
        skipped += Counter(unreadable=footage.skipped)
        if not done:
            raise InputError(f"{footage.path} gives no cut-out: {skipped.most_common(1)[0][0]}")
        finish_folder(folder, cutouts := _with_jumps_flagged(done))
    return cutouts, dict(skipped)


def _with_jumps_flagged(done: list[tuple[Cutout, float | None]]) -> list[Cutout]:
    """In a video, a sudden change of area is a lost part or a hand."""
    cutouts, areas = [], [area or 1.0 for _, area in done]
    for index, (cutout, _) in enumerate(done):
        ratio = areas[index] / np.median(areas[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS + 1])
        steady = cutout.doubt or 1 / _AREA_JUMP < ratio < _AREA_JUMP
        cutouts.append(cutout if steady else cutout.model_copy(update={"doubt": "unlike its neighbours"}))
    return cutouts
