"""The recipe of a segmenter: train, export, and score on held-out scenes."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from genesis_perception.segmentation.scores import score_segmenter
from genesis_perception.segmentation.segmenter import TASK, Segmenter
from genesis_perception.training.segmentation_networks import DeepLab, LightSegmenter, Upsampled
from synfly_core import InputError
from synfly_core.model_file import STEP_PX, Card, open_model
from synfly_core.training.export import ModelOutput, load_weights
from synfly_core.training.loop import fit
from synfly_core.training.optimiser import Optimisation
from synfly_core.training.pyramid import DEFAULT_BACKBONE, FREE_SIDES, trial_images
from synfly_io import Dataset
from synfly_io.augmentation import Crop, relit
from synfly_io.dataset import BACKGROUND, IGNORED
from synfly_io.split import Split, common_classes

PAPER_BACKBONE = "resnet101"
_PAPER = Optimisation(
    2.5e-3, l2=5e-4, method="sgd", longest_gradient=torch.inf, warm_up_steps=1, decay_share=1.0, pretrained_rate=0.1
)
_LIGHT = Optimisation(3e-3, weight_decay=0.01, method="muon", warm_up_steps=20, pretrained_rate=0.3)
_WHOLE_PIXELS = 192 * 144  # larger frames are trained on in crops
_CROP_PX = 128
_MOST_SCORED_FRAMES = 600


class Batch(NamedTuple):
    image: Tensor
    classes: Tensor


def train_segmenter(
    datasets: Sequence[Dataset],
    out: Path,
    preset: str = "light",
    minutes: float = 10.0,
    seed: int = 0,
    overwrite: bool = False,
    start_from: Path | None = None,
    backbone: str | None = None,
    pretrained: bool = True,
) -> Card:
    """Write `out` and its `.safetensors`. A run that was killed continues from its checkpoint."""
    output, split, paper = ModelOutput(out, overwrite), Split(datasets, 0), preset == "paper"
    classes, camera = common_classes([dataset.with_masks() for dataset in datasets]), datasets[0].manifest.camera
    recipe: dict[str, Any] = {
        "preset": preset,
        "seed": seed,
        "data": [dataset.summary for dataset in dict.fromkeys(datasets)],
    }
    earlier = open_model(start_from, None)[1] if start_from else None
    if earlier and "backbone" not in earlier.recipe:
        raise InputError(
            f"{start_from} is a {earlier.task} model, and a segmenter starts from a segmenter or a detector"
        )
    backbone = backbone or (earlier.recipe["backbone"] if earlier else PAPER_BACKBONE if paper else DEFAULT_BACKBONE)
    recipe |= {"backbone": backbone, "pretrained": pretrained}
    torch.manual_seed(seed)
    network = (DeepLab if paper else LightSegmenter)(backbone, pretrained and not earlier, len(classes))
    if start_from and earlier:
        same = earlier.task == TASK and earlier.settings["classes"] == classes
        recipe["started_from"] = load_weights(network, start_from, earlier.task, None if same else "head").recipe
    whole = camera.width * camera.height <= _WHOLE_PIXELS
    size = (
        (camera.width + -camera.width % STEP_PX, camera.height + -camera.height % STEP_PX)
        if whole
        else (_CROP_PX, _CROP_PX)
    )
    batch_size, weights = (10, torch.ones(len(classes))) if paper else (16, _class_weights(datasets[0]))
    loss = partial(_loss, weights)
    batches = partial(_batches, split, None if classes[0] == BACKGROUND else camera.width, size, batch_size)
    run = fit(network, batches, loss, _PAPER if paper else _LIGHT, 60 * minutes, output.checkpoint, recipe)

    if classes[0] == BACKGROUND and isinstance(network, LightSegmenter) and network.head.bias is not None:
        network.head.bias.data -= weights.log()  # crops favour small objects already, and both together bloat them

    held_out = [frame for frame, _ in split.held_out(_MOST_SCORED_FRAMES)]
    card = Card(task=TASK, camera=camera, settings={"classes": classes}, recipe=recipe | run.summary(batch_size))
    return output.write(
        Upsampled(network),
        network,
        trial_images(datasets[0].sample(1)[0].image),
        FREE_SIDES,
        card,
        lambda path: {"held_out": score_segmenter(Segmenter(path), held_out, classes)} if held_out else {},
    )


def _class_weights(dataset: Dataset) -> Tensor:
    """Rare classes count for more, though far less than in proportion, which would bloat them."""
    count = len(dataset.manifest.classes)
    pixels = sum(np.bincount(frame.classes.ravel(), minlength=256)[:count] for frame in dataset.sample(64))
    return torch.tensor((pixels / np.sum(pixels) + 0.01) ** -0.25, dtype=torch.float32)


def _loss(class_weights: Tensor, network: nn.Module, batch: Batch) -> Tensor:
    wanted, weights = batch.classes[:, ::2, ::2].long(), class_weights.to(batch.image.device)
    logits = functional.interpolate(network(batch.image).float(), wanted.shape[1:], mode="bilinear")
    # A sum, since a crop may hold no labelled pixel to take the mean over.
    summed = functional.cross_entropy(logits, wanted, weights, ignore_index=IGNORED, reduction="sum")
    return summed / (wanted.numel() * weights.min())


def _batches(
    split: Split, width: int | None, size: tuple[int, int], count: int, rng: np.random.Generator
) -> Iterator[Batch]:
    frames = split.shuffled(rng)
    while True:
        images, classes = [], []
        for frame, _ in islice(frames, count):
            crop = Crop.random(rng, frame, size, width / frame.image.shape[1] if width else 1.0)
            images.append(relit(crop.image(frame.image), rng))
            classes.append(crop.classes(frame.classes))
        yield Batch(torch.from_numpy(np.stack(images)), torch.from_numpy(np.stack(classes)))
