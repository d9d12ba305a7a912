import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from synfly_core import InputError
from synfly_io.coco import read_coco
from synfly_io.footage import Footage
from synfly_io.importing import import_footage
from synfly_io.pictures import write_picture

COCO = {
    "images": [{"id": 7, "file_name": "a.png"}, {"id": 8, "file_name": "b.png"}],
    "categories": [{"id": 0, "name": "drone"}],
    "annotations": [{"image_id": 8, "category_id": 0, "bbox": [10, 120, 20, 30], "extra": True}],
}


@pytest.fixture
def folder(tmp_path):
    for name in ("images", "masks"):
        (tmp_path / "set" / name).mkdir(parents=True)
    write_picture(tmp_path / "set/images/a.png", np.full((60, 80, 3), 50, np.uint8))
    return tmp_path / "set"


def test_coco_boxes_follow_pictures_of_another_shape(folder, tmp_path):
    tall = np.zeros((180, 90, 3), np.uint8)
    tall[120:150, 10:30] = 255
    write_picture(folder / "images/b.png", tall)
    (folder / "annotations.json").write_text(json.dumps(COCO), encoding="utf-8-sig")
    first, second = dataset = import_footage(Footage(folder), tmp_path / "out", 640)
    rows, columns = np.nonzero(second.image[..., 0] > 127)
    assert (dataset.manifest.classes, len(first.objects), dataset.manifest.has_masks) == (
        ["background", "drone"],
        0,
        False,
    )
    assert second.objects[0, :5] == pytest.approx(
        [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1, 1], abs=0.6
    )
    (folder / "images/b.png").unlink()
    with pytest.raises(InputError, match=r"b\.png"):
        Footage(folder)


JSON = st.recursive(
    st.none() | st.floats() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=4),
    max_leaves=6,
)


@given(st.sampled_from([(part, key) for part, rows in COCO.items() for key in rows[0]]), JSON)
def test_any_value_in_a_coco_file_is_read_or_refused_clearly(tmp_path_factory, place, value):
    folder, content = tmp_path_factory.mktemp("coco"), json.loads(json.dumps(COCO))
    content[place[0]][0][place[1]] = value
    for name in ("a.png", "b.png"):
        (folder / name).touch()
    (folder / "c.json").write_text(json.dumps(content))
    try:
        outcome = sum(map(len, read_coco(folder / "c.json")[1].values()))
    except InputError as error:
        outcome = str(folder) in str(error)
    assert outcome == 1


@pytest.mark.parametrize("mode", ["L", "P", "RGB", "I;16"])
def test_masks_give_classes_and_a_box_for_each_patch(folder, mode):
    mask = np.zeros((60, 80), np.uint8)
    mask[5:15, 10:30], mask[40:50, 50:60], mask[55:] = 1, 1, 255
    picture = Image.fromarray(mask.astype(np.uint16) if mode == "I;16" else mask)
    if mode == "P":  # as PASCAL VOC and most labelling tools save ids
        picture.putpalette([0, 0, 0, 128, 0, 0, *[224, 224, 192] * 254])
    picture.convert(mode).save(folder / "masks/a.PNG")
    (still,) = Footage(folder)
    assert np.array_equal(still.classes, mask)
    assert still.objects[:, :5].tolist() == [[10, 5, 30, 15, 1], [50, 40, 60, 50, 1]]


def test_ambiguous_masks_are_refused_with_the_fix(folder):
    mask = np.zeros((60, 80), np.uint8)
    mask[5:15, 10:30] = 255
    write_picture(folder / "masks/a.png", mask)
    with pytest.raises(InputError, match="'255 drone'"):
        Footage(folder)
    (folder / "classes.txt").write_text("0 background\r\n255 drone\r\n", encoding="utf-8-sig")
    assert [still.classes.sum() for still in Footage(folder)] == [200]
    write_picture(folder / "masks/a.png", mask // 50)
    with pytest.raises(InputError, match="the id 5"):
        list(Footage(folder))
    write_picture(folder / "masks/a.png", np.dstack([mask, 0 * mask, 0 * mask]))
    with pytest.raises(InputError, match="not colours"):
        list(Footage(folder))


def test_the_public_sets_import_with_their_labels(data):
    camvid, halmstad = Footage(data / "segmentation/camvid/val"), Footage(data / "mav/halmstad_varied")
    assert (len(camvid.classes), camvid.has_boxes, next(iter(camvid)).classes.max()) == (11, False, 255)
    assert sum(len(still.objects) for still in halmstad) == 197
    assert len(next(iter(Footage(data / "mav/mavnet/train"))).objects) in (1, 2)
