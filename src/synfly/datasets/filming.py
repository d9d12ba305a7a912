"""Films meshes on the virtual turntable: as a video with motion-capture tracks, or straight into cut-outs."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from mav_detector.capture import cutouts as index
from mav_detector.capture.contact_sheet import finish_folder
from mav_detector.capture.key import key
from mav_detector.capture.tracks import Poses, Tracks, write_tracks
from synfly.jobs.parallel import Workers, run_jobs
from synfly_core import InputError
from synfly_core.frames import ORIGIN, yaw_rotation
from synfly_core.output import whole_output
from synfly_core.progress import progress
from synfly_io.pictures import write_picture
from synfly_io.video import video_writer
from synfly_sim.turntable.distractors import DISTRACTORS
from synfly_sim.turntable.mesh import Mesh
from synfly_sim.turntable.multirotors import TYPES, multirotor
from synfly_sim.turntable.studio import Studio

VIDEO, TRACKS = "turntable.mp4", "tracks.csv"
RATE_HZ, TURNTABLE_DEG_PER_S = 30.0, 60.0
_TRACK_RATE_HZ = 100.0
_FLICK_S, _FLICK_WIDTH_S, _FLICK_RAD = 0.6, 0.12, 0.12
_GROUPS = {"multirotors": list(TYPES), "distractors": list(DISTRACTORS)}


@dataclass(frozen=True)
class Subject:
    """A type of the family, a distractor, or a mesh's file."""

    given: str

    @property
    def name(self) -> str:
        return index.DISTRACTOR if self.given in DISTRACTORS else Path(self.given).stem

    def studio(self, size: tuple[int, int], seed: int, variant: int = 0) -> tuple[Studio, np.random.Generator]:
        rng = np.random.default_rng([seed, variant, zlib.crc32(Path(self.given).name.encode())])
        return Studio(self.mesh(rng), *size, rng), rng

    def mesh(self, rng: np.random.Generator) -> Mesh:
        if self.given in TYPES:
            return multirotor(self.given, rng)
        return DISTRACTORS[self.given](rng) if self.given in DISTRACTORS else _loaded(Path(self.given))


_loaded = lru_cache(maxsize=1)(Mesh.load)


def subjects_of(names: Sequence[str]) -> list[Subject]:
    found = [member for name in names for member in _GROUPS.get(name, [name])]
    for name in found:
        if name not in TYPES and name not in DISTRACTORS and not Path(name).is_file():
            raise InputError(f"{name}: no such mesh file, and not one of {', '.join([*_GROUPS, *TYPES, *DISTRACTORS])}")
    return list(map(Subject, found))


def film_video(
    subject: Subject,
    size: tuple[int, int],
    frames: int,
    seed: int,
    out: Path,
    overwrite: bool = False,
    lead_s: float = 1.0,
) -> None:
    """The camera flicks aside at the start, then rises and sinks. The tracks begin `lead_s` before the video."""

    def angles(time_s: float) -> tuple[float, float, float]:
        elevation = 0.2 + 0.75 * np.sin(2 * np.pi * max(time_s - 2 * _FLICK_S, 0) / max(frames / RATE_HZ, 8))
        return (
            -np.radians(TURNTABLE_DEG_PER_S) * time_s,
            elevation,
            _FLICK_RAD * np.exp(-(((time_s - _FLICK_S) / _FLICK_WIDTH_S) ** 2) / 2),
        )

    with whole_output(out, overwrite, (VIDEO, TRACKS)) as folder, progress("filming") as update:
        studio, _ = subject.studio(size, seed)
        with video_writer(folder / VIDEO, *size, RATE_HZ) as add:
            for number in range(frames):
                add(studio.film(*angles(number / RATE_HZ))[0])
                update(number / frames, f"{number:,} frames")
        times_s = np.arange(0, lead_s + frames / RATE_HZ + 0.5, 1 / _TRACK_RATE_HZ)
        motions = [angles(time_s - lead_s) for time_s in times_s]
        cameras = zip(*(studio.pose(0.0, elevation, pan) for _, elevation, pan in motions), strict=True)
        turntable = np.tile(ORIGIN, (len(motions), 1)), np.array([yaw_rotation(-azimuth) for azimuth, _, _ in motions])
        write_tracks(folder / TRACKS, Tracks(Poses(times_s, *map(np.array, cameras)), Poses(times_s, *turntable)))


def film_cutouts(
    subjects: Sequence[Subject],
    variants: int,
    size: tuple[int, int],
    views: int,
    seed: int,
    out: Path,
    overwrite: bool = False,
    workers: Workers = None,
) -> list[index.Cutout]:
    """Random views, mostly from near the rotors' plane as drones are seen in flight, each keyed as footage is."""
    with whole_output(out, overwrite, index.CONTENTS) as folder:
        jobs = list(enumerate((subject, variant) for subject in subjects for variant in range(variants)))
        cutouts = [
            cutout
            for done in run_jobs("filming", partial(_film_variant, folder, size, views, seed), jobs, workers)
            for cutout in done
        ]
        if not cutouts:
            raise InputError("nothing could be keyed: is the mesh as green as the screen?")
        finish_folder(folder, cutouts)
    return cutouts


def _film_variant(
    folder: Path, size: tuple[int, int], views: int, seed: int, job: tuple[int, tuple[Subject, int]]
) -> list[index.Cutout]:
    (number, (subject, variant)), cutouts = job, []
    studio, rng = subject.studio(size, seed, variant)
    for view in range(views):
        azimuth, elevation = rng.uniform(-180, 180), rng.normal(0, 14) if rng.random() < 0.7 else rng.uniform(-70, 70)
        studio.relight()
        if not isinstance(keyed := key(studio.film(*np.radians([azimuth, elevation]))[0]), str):
            write_picture(folder / (file := index.file_name(number * views + view)), keyed.rgba)
            about = {
                "azimuth_deg": round(azimuth, 1),
                "elevation_deg": round(elevation, 1),
                "distance_m": round(studio.distance_m, 3),
            }
            cutouts.append(
                index.Cutout(
                    file=file,
                    name=subject.name,
                    source=Path(subject.given).name,
                    corner_px=keyed.corner_px,
                    doubt=keyed.doubt,
                    **about,
                )
            )
    return cutouts
