"""The paper's network as a competent user would run it: behind `cv2.resize`, on one thread."""

import cv2
import numpy as np
import onnxruntime

SHAPES = {"wide": {}, "narrow": {"filters": (16, 32), "second_kernel": 3}}


def paper_network(shape):
    """Untrained, which does not change its speed."""
    from genesis_perception.training.networks import PaperNetwork

    return PaperNetwork(**SHAPES[shape]).eval()


def export(network, path):
    import torch

    inputs = torch.zeros(1, 48, 64, 4, dtype=torch.uint8), torch.zeros(1, 1, 5)
    torch.onnx.export(network, inputs, path, verbose=False)


def session_of(path):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options)


def in_onnxruntime(path):
    session = session_of(path)
    return lambda image, states: session.run(None, {"image": image, "states": states})[0]


def in_torch(network):
    import torch

    torch.set_num_threads(1)
    return torch.inference_mode()(lambda *inputs: network(*map(torch.from_numpy, inputs)).numpy())


def safest(run, image_rgb, velocity=(3.0, 0.0)):
    """It only picks the safest primitive: no levelling, no image check, no pilot."""
    small = cv2.cvtColor(cv2.resize(image_rgb, (64, 48), interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2RGBA)
    return int(run(small[None], np.float32([[[*velocity, 0, 0, 0]]])).argmin())


def export_vit(path):
    """A ViT-S/14 encoder at 224x224: the smallest part of Depth Anything and its kin. It is untrained."""
    import timm
    import torch

    encoder = timm.create_model("vit_small_patch14_dinov2", img_size=224, num_classes=0).eval()
    torch.onnx.export(encoder, (torch.zeros(1, 3, 224, 224),), path, verbose=False)
