"""`synfly info`."""

import io
from pathlib import Path
from typing import Annotated

import typer

from synfly.commands.options import Json, show
from synfly_core.resources import find_file


def info(
    file: Annotated[str, typer.Argument(help="A model file, a shipped model's name, or a data set's folder.")],
    as_json: Json = False,
) -> None:
    """Print a model's card or a data set's summary.

    Example: synfly info collision
    """
    from ruamel.yaml import YAML

    from synfly_core.model_file import open_model
    from synfly_io import Dataset

    if Path(file).is_dir():
        dataset = Dataset(Path(file))
        about = dataset.manifest.model_dump(mode="json")
        about |= {"frames": len(dataset), "shards": len(dataset.manifest.shards)}
    else:
        about = open_model(find_file(file, "models", ".onnx"), None)[1].model_dump(mode="json")
    text, writer = io.StringIO(), YAML()
    writer.default_flow_style, writer.width = None, 200
    writer.dump(about, text)
    show(about, as_json, text.getvalue().rstrip())
