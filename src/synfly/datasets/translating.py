"""Converts a data set's images with a translator, and keeps its labels."""

from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from genesis_perception.translation.translator import Translator
from synfly.jobs.parallel import Workers, run_jobs
from synfly_core import InputError
from synfly_core.output import whole_output
from synfly_io.dataset import CONTENTS, Dataset, Shard, unstack, write_manifest, write_shard


def translate_dataset(
    model: Path, dataset: Dataset, out: Path, seed: int = 0, overwrite: bool = False, workers: Workers = None
) -> Dataset:
    """The frames depend on the seed alone, not on how many processes convert them."""
    translator = _translator(model.resolve(), model.stat().st_mtime_ns)
    if dataset.with_masks().with_depth().manifest.classes != translator.classes:
        raise InputError(f"{dataset.folder} is not of the world that {model} was trained for: its classes differ")
    recipe = dataset.manifest.recipe | {"translated_by": translator.card.recipe}
    with whole_output(out, overwrite, CONTENTS) as folder:
        work = partial(_translate_shard, model.resolve(), dataset, folder, seed)
        shards = list(run_jobs("translating shards", work, list(enumerate(dataset.manifest.shards)), workers))
        write_manifest(folder, dataset.manifest.model_copy(update={"recipe": recipe, "shards": shards}))
    return Dataset(out)


@lru_cache(maxsize=1)
def _translator(model: Path, written_ns: int) -> Translator:
    return Translator(model)


def _translate_shard(model: Path, dataset: Dataset, folder: Path, seed: int, job: tuple[int, Shard]) -> Shard:
    (index, shard), translator = job, _translator(model, model.stat().st_mtime_ns)
    rng = np.random.default_rng([seed, index])
    frames = (replace(frame, image=translator.convert(frame, rng)) for frame in unstack(dataset.read(shard)))
    return write_shard(folder, index, frames)
