import cv2
import numpy as np
import pytest
import trimesh
from faster_coco_eval import COCO
from PIL import Image

from mav_detector.capture.composite import Recipe
from mav_detector.capture.cutouts import read_cutouts
from synfly.datasets.compositing import composite_dataset
from synfly.datasets.filming import Subject, film_cutouts, subjects_of
from synfly_core import Camera, InputError
from synfly_core.frames import IDENTITY
from synfly_io import Frame
from synfly_io.dataset import BOX, CLASS, POSE
from synfly_io.exporting import export_dataset
from synfly_io.footage import Footage
from synfly_io.importing import import_footage, write_dataset
from synfly_io.pictures import write_picture


@pytest.fixture(scope="module")
def cutouts(tmp_path_factory):
    film_cutouts(
        subjects_of(["racer", "hexacopter", "bird"]),
        2,
        (128, 96),
        3,
        0,
        out := tmp_path_factory.mktemp("cutouts"),
        workers=1,
    )
    return read_cutouts(out)


@pytest.fixture
def make(cutouts, tmp_path):
    write_picture(tmp_path / "plain.png", np.full((240, 320, 3), 170, np.uint8))

    def make(frames=60, source=tmp_path / "plain.png", name="set", workers=1, **recipe):
        return composite_dataset(
            cutouts, [Footage(source)], Recipe((0, 0), **recipe), frames, 0, tmp_path / name, workers=workers
        )

    return make


def sides(dataset):
    return np.concatenate([np.ptp(frame.objects[:, BOX].reshape(-1, 2, 2), axis=1).max(1) for frame in dataset])


def test_boxes_masks_classes_and_poses_agree(make, cutouts):
    dataset, filmed = (
        make(sky_share=0.3),
        {(cutout.name, round(cutout.azimuth_deg), round(cutout.elevation_deg)) for cutout in cutouts},
    )
    assert dataset.manifest.classes == ["background", "hexacopter", "racer"]
    for frame in dataset:
        left_over = frame.classes.copy()
        for row in frame.objects:
            left, top, right, bottom = row[BOX].astype(int)
            inside = left_over[top:bottom, left:right]
            assert cv2.boundingRect(inside) == (0, 0, right - left, bottom - top)
            assert set(np.unique(inside)) <= {0, row[CLASS]}
            assert (
                dataset.manifest.classes[int(row[CLASS])],
                *(round(round(float(angle), 1)) for angle in row[POSE][:2]),
            ) in filmed
            inside[:] = 0
        assert not left_over.any()
    assert sides(dataset).min() <= 9 < 70 < sides(dataset).max()
    assert 0 < sum(not len(frame.objects) for frame in dataset) < 25
    assert any(np.ptp(frame.image, axis=-1).max() < 3 for frame in dataset)


def test_the_papers_preset_pastes_only_drones_at_its_scales_and_the_mask_is_where_the_picture_changed(make):
    dataset = make(paper=True)
    assert 0.09 * 320 < np.percentile(sides(dataset), 10) < np.percentile(sides(dataset), 95) < 0.32 * 320
    for frame in dataset:
        changed = np.abs(frame.image.astype(int) - 170).max(-1) > 40
        assert len(frame.objects)
        assert (changed & (cv2.dilate(frame.classes, np.ones((5, 5))) == 0)).sum() <= 0.03 * changed.sum()


def test_frames_do_not_depend_on_the_number_of_processes(make):
    one, two = make(400, name="one"), make(400, name="two", workers=2)
    assert all(np.array_equal(a.image, b.image) for a, b in zip(one, two, strict=True))


def test_with_depth_a_drone_is_never_behind_what_it_hides(make, tmp_path):
    camera = Camera.from_fov(320, 240, 90)
    frame = Frame(
        np.full((240, 320, 3), 170, np.uint8), np.full((240, 320), 2.0), np.zeros((240, 320), np.uint8), IDENTITY, 0
    )
    write_dataset(tmp_path / "wall", [frame], False, camera=camera, recipe={})
    found = sides(make(source=tmp_path / "wall", drone_width_m=0.5))
    assert np.percentile(found, 10) > 0.75 * camera.fx * 0.5 / 2
    with pytest.raises(InputError, match="no depth"):
        make(name="flat", drone_width_m=0.5)


def test_labelled_drones_are_taken_out_of_backgrounds(make, tmp_path):
    image, mask = np.full((240, 320, 3), 170, np.uint8), np.zeros((240, 320), np.uint8)
    for place in (np.s_[100:130, 150:200], np.s_[:20, :30], np.s_[200:, 290:]):
        image[place], mask[place] = (0, 255, 0), 1
    for folder, picture in {"images": image, "masks": mask}.items():
        (tmp_path / "site" / folder).mkdir(parents=True)
        write_picture(tmp_path / "site" / folder / "a.png", picture)
    for frame in make(10, tmp_path / "site", paper=True):
        assert (frame.image[..., 1].astype(int) - frame.image[..., 0]).max() < 150


def test_exports_read_back_whole(make, tmp_path):
    dataset = make(20)
    export_dataset(dataset, "coco", tmp_path / "coco")
    export_dataset(dataset, "yolo", tmp_path / "yolo")
    back, coco = (
        import_footage(Footage(tmp_path / "coco"), tmp_path / "back", 320),
        COCO(str(tmp_path / "coco/annotations.json")),
    )
    labels = sorted((tmp_path / "yolo/labels").rglob("*.txt"), key=lambda path: path.name)
    assert (back.manifest.classes, len(list((tmp_path / "yolo/images/val").iterdir()))) == (dataset.manifest.classes, 2)
    for number, (frame, again, label) in enumerate(zip(dataset, back, labels, strict=True), 1):
        assert np.allclose(frame.objects, again.objects, atol=0.01)
        assert np.array_equal(
            sum((coco.annToMask(item) * item["category_id"] for item in coco.imgToAnns[number]), 0 * frame.classes),
            frame.classes,
        )
        rows = np.array(label.read_text().split(), float).reshape(-1, 5) * (1, 320, 240, 320, 240)
        assert np.allclose(
            np.hstack([rows[:, 1:3] - rows[:, 3:] / 2, rows[:, 1:3] + rows[:, 3:] / 2, rows[:, :1] + 1]),
            frame.objects[:, :5],
            atol=0.01,
        )
    export_dataset(dataset, "yolo", tmp_path / "yolo", overwrite=True)
    (photograph := tmp_path / "yolo/images/train/holiday.jpg").write_bytes(b"mine")
    with pytest.raises(InputError, match=r"holiday\.jpg is not as synfly wrote it"):
        export_dataset(dataset, "yolo", tmp_path / "yolo", overwrite=True)
    assert photograph.read_bytes() == b"mine"


def test_a_users_mesh_keeps_its_size_its_texture_and_its_see_through_parts(tmp_path):
    texture = np.full((8, 8, 4), (200, 0, 0, 255), np.uint8)
    texture[:4] = (0, 0, 200, 100)  # the top, which is the plate's front
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)
    material = trimesh.visual.material.PBRMaterial(baseColorTexture=Image.fromarray(texture), alphaMode="BLEND")
    plate = trimesh.Trimesh(np.c_[0.4 * corners[:, ::-1], np.zeros(4)], [(0, 1, 2), (0, 2, 3)])
    plate.visual = trimesh.visual.TextureVisuals(corners, material)
    plate.export(tmp_path / "plate.glb")
    studio, rng = (subject := Subject(str(tmp_path / "plate.glb"))).studio((120, 120), 0)
    image, alpha = studio.film(0.0, 1.5)  # from above, with the front at the bottom
    assert subject.mesh(rng).width_m == pytest.approx(0.4)
    assert (alpha[40, 60], alpha[80, 60], image[40, 60].argmax()) == pytest.approx((1, 100 / 255, 0))
    (tmp_path / "broken.glb").write_text("no mesh")
    with pytest.raises(InputError, match="not a mesh"):
        Subject(str(tmp_path / "broken.glb")).mesh(rng)
