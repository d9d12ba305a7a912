"""CycleGAN, as GeneSIS-RT trains it, and with light networks for a CPU."""

from copy import deepcopy
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from genesis_perception.training.gan_networks import (
    STYLE_SIZE,
    LightGenerator,
    LightJudge,
    PaperGenerator,
    PaperJudge,
    style_of,
)
from genesis_perception.training.translator_batches import Batch
from synfly_core import Array
from synfly_core.training.loop import Run
from synfly_core.training.optimiser import Optimisation

CYCLE_WEIGHT = 4.0


@dataclass(frozen=True)
class Design:
    generator: type[nn.Module]
    judge: type[nn.Module]
    optimisation: Optimisation
    batch: int
    pool: int = 0  # earlier fakes that the judges are shown again
    averaging: float = 0.0  # of the generator's weights, each step
    anchor_share: float = 0.0


LIGHT = Design(
    LightGenerator,
    LightJudge,
    Optimisation(1e-3, betas=(0.5, 0.99), longest_gradient=10, decay_share=0.5),
    4,
    averaging=0.99,
    anchor_share=0.1,
)
PAPER = Design(
    PaperGenerator,
    PaperJudge,
    Optimisation(2e-4, betas=(0.5, 0.999), longest_gradient=torch.inf, warm_up_steps=1, decay_share=0.5),
    1,
    pool=50,
)


def _signed(images_rgb: Tensor) -> Tensor:
    return images_rgb.permute(0, 3, 1, 2).float() / 127.5 - 1


class Converter(nn.Module):
    """A generator as it is exported, with the styles of the footage to draw from."""

    styles: Tensor

    def __init__(self, generator: nn.Module, styles: Tensor) -> None:
        super().__init__()
        self.generator = deepcopy(generator).requires_grad_(False)
        self.register_buffer("styles", styles)

    def forward(self, image: Tensor, parts: Tensor, part_classes: Tensor, dice: Tensor, noise: Tensor) -> Tensor:
        style = self.styles[(dice[:, 0, 0] * (len(self.styles) - 1)).long()]
        converted: Tensor = self.generator(_signed(image), noise.permute(0, 3, 1, 2), style)
        return (converted.permute(0, 2, 3, 1) + 1) / 2


class CycleGan(nn.Module):
    def __init__(self, design: Design, real: Array) -> None:
        super().__init__()
        self._design, self.optimisation, self.sizes = design, design.optimisation, (design.batch, design.batch, 0)
        self.to_real, self.to_simulated = design.generator(), design.generator()
        self.judges = nn.ModuleList([design.judge(), design.judge()])  # of real looks, and of simulated ones
        self.converter = Converter(self.to_real, style_of(_signed(torch.from_numpy(real))))
        self._pools: tuple[list[Tensor], ...] = [], []
        self._anchor = 0.0

    def loss(self, batch: Batch) -> Tensor:
        """Generators and judges each get the gradient of their own loss alone, so one step trains them all."""
        simulated, real, noise = _signed(batch.image), _signed(batch.real), batch.noise.permute(0, 3, 1, 2)
        style, plain = style_of(real), (torch.zeros_like(noise), real.new_zeros(len(real), STYLE_SIZE))
        converted, simplified = self.to_real(simulated, noise, style), self.to_simulated(real, *plain)
        cycle = functional.l1_loss(self.to_simulated(converted, *plain), simulated)
        loss = CYCLE_WEIGHT * (cycle + functional.l1_loss(self.to_real(simplified, noise, style), real))
        # At first each class is drawn to the colour that is usual at its place. Else a sky may well come out black.
        loss = loss + self._anchor * (functional.l1_loss(converted, real) + functional.l1_loss(simplified, simulated))
        for judge, pool, true, fake in zip(
            self.judges, self._pools, (real, simulated), (converted, simplified), strict=True
        ):
            frozen = {name: weight.detach() for name, weight in judge.named_parameters()}
            loss = loss + _gap(torch.func.functional_call(judge, frozen, fake), 1.0)
            verdicts = [
                verdict.chunk(2) for verdict in judge(torch.cat([true, self._pooled(pool, fake.detach().float())]))
            ]
            loss = loss + (_gap([pair[0] for pair in verdicts], 1.0) + _gap([pair[1] for pair in verdicts], 0.0)) / 2
        return loss

    def advance(self, run: Run, reviewing: bool) -> None:
        self._anchor = 20.0 * (run.spent_share < self._design.anchor_share)
        with torch.no_grad():
            for mean, now in zip(self.converter.parameters(), self.to_real.parameters(), strict=True):
                mean.lerp_(now, max(1 - self._design.averaging, 1 / run.steps))

    def _pooled(self, pool: list[Tensor], fakes: Tensor) -> Tensor:
        """Once the pool is full, a new fake is swapped for an old one half the time."""
        shown = list(fakes)
        for index, fake in enumerate(fakes if self._design.pool else ()):
            if len(pool) < self._design.pool:
                pool.append(fake)
            elif (place := int(torch.randint(2 * len(pool), ()))) < len(pool):
                shown[index], pool[place] = pool[place], fake
        return torch.stack(shown)


def _gap(verdicts: list[Tensor], wanted: float) -> Tensor:
    """The least-squares loss."""
    return torch.stack([(verdict.float() - wanted).square().mean() for verdict in verdicts]).mean()
