from huggingface_hub import constants

from synfly_core.training.pyramid import DEFAULT_BACKBONE, Backbone


def test_a_backbone_downloads_under_a_time_out_of_decades(monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 1_500_000_000)
    assert len(Backbone(DEFAULT_BACKBONE, True, (2, 3)).widths) == 2
