"""What the reports share: their templates, and a frame with its primitives."""

import base64
from pathlib import Path
from typing import Any

import cv2
import jinja2

from genesis_perception.overlay import draw_primitives, risk_colours
from genesis_perception.predictor import Query
from motion_primitives import Primitives
from synfly_core import Array

PAGE = "report.html"
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("synfly"), autoescape=True, undefined=jinja2.StrictUndefined
)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def write_page(path: Path, template: str, **values: Any) -> None:
    path.write_text(_TEMPLATES.get_template(template).render(**values), encoding="utf-8", errors="replace")


def picture_of(
    query: Query, primitives: Primitives, probabilities: Array, commanded_mps2: Array | None
) -> dict[str, Any]:
    """As `showPicture` in drawing.js takes it."""
    picture = draw_primitives(query, primitives, probabilities, commanded_mps2)
    _, jpeg = cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), (cv2.IMWRITE_JPEG_QUALITY, 65))
    return {
        "jpeg": base64.b64encode(jpeg.tobytes()).decode(),
        "colours": risk_colours(probabilities).tobytes().hex(),
        "command": None if commanded_mps2 is None else commanded_mps2.round(2).tolist(),
    }
