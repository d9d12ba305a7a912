PYTHON ?= python3
BIN := .venv/bin
SYNFLY := $(BIN)/synfly
# The release that the tests and the shipped model were made with. Any from 2.9 should serve.
TORCH ?= torch==2.14.1 torchvision==0.29.1

.PHONY: demo test lint models collision-model fast-model segmenter-model detector-model experiments bench gazebo gpu
.SECONDARY:

demo: .venv/ros.done  ## Fly a forest through the ROS nodes, and write a page to watch it on
	$(SYNFLY) fly --ros --resolution 320x240 --out out/demo --overwrite --min-success 1

test: .venv/dev.done
	$(BIN)/pytest -n 2 --dist loadgroup $(TESTS)

lint: .venv/dev.done
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/ros.done: setup.py requirements-vehicle.txt | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile --editable '.[ros]'
	touch $@

.venv/dev.done: setup.py requirements-vehicle.txt | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile $(TORCH) --editable '.[ros,train,ray,dev]'
	touch $@ .venv/ros.done

gazebo: .gazebo/bin/gz  ## Gazebo from conda-forge, for computers that have none

.gazebo/bin/gz:
	$(or $(shell command -v micromamba || command -v mamba || command -v conda),$(error install micromamba, mamba or conda first)) \
		create --yes --quiet --prefix $(CURDIR)/.gazebo --override-channels --channel conda-forge \
		python=3.11 gz-sim=10 gz-transport-python gz-msgs-python gz-tools mesalib

gpu: .venv/ros.done  ## The two onnxruntime wheels overwrite each other, so both go first
	$(BIN)/pip uninstall --quiet --yes onnxruntime onnxruntime-gpu
	$(BIN)/pip install --quiet onnxruntime-gpu

# The shipped models' recipes.
FRAMES_forest := 110000
FRAMES_warehouse := 140000
FRAMES_courtyard := 100000
FRAMES_jumble := 130000
FRAMES_office := 60000
FRAMES_aisles := 60000
DATA := $(addprefix out/data/,forest warehouse courtyard jumble office)
# Keeping freed memory makes a training step on the CPU about a fifth quicker.
MEMORY := MALLOC_MMAP_THRESHOLD_=1000000000 MALLOC_TRIM_THRESHOLD_=4000000000
TRAIN := $(MEMORY) $(SYNFLY) train collision $(DATA)
# A data set that is named more often is drawn from more often.
FAST := $(MEMORY) $(SYNFLY) train collision $(addprefix out/data/,forest forest forest jumble courtyard warehouse) --fast

out/data/%: | .venv/dev.done
	$(SYNFLY) render $* --frames $(FRAMES_$*) --out $@

models: collision-model fast-model segmenter-model detector-model

collision-model: $(DATA) out/data/aisles
	$(TRAIN) --minutes 35 --out out/first.onnx --overwrite
	$(TRAIN) out/data/aisles --from out/first.onnx --seed 1 --minutes 42 --out models/collision.onnx --overwrite

fast-model: $(DATA)
	$(FAST) --from collision --minutes 22 --out models/fast.onnx --overwrite

segmenter-model: .venv/dev.done
	$(SYNFLY) render warehouse --resolution 128x96 --frames 12000 --out out/data/warehouse_128 --overwrite
	$(MEMORY) $(SYNFLY) train segmenter out/data/warehouse_128 --minutes 4 --out models/warehouse_segmenter.onnx --overwrite

FILM := $(SYNFLY) turntable --keyed --resolution 176x144 --overwrite
SCENERY := street courtyard office jumble
BACKGROUNDS := $(foreach time,1 2 3 4 5 6 7,$(SYNFLY_DATA)/backgrounds/polyhaven) $(SYNFLY_DATA)/backgrounds/panoramas \
	$(SYNFLY_DATA)/unlabelled/mononav_hallway $(addprefix out/mav/,$(SCENERY))

detector-model: .venv/dev.done
	$(FILM) $(SYNFLY_DATA)/meshes/*.glb --frames 120 --out out/mav/cutouts/meshes
	$(FILM) multirotors --variants 20 --frames 8 --out out/mav/cutouts/family
	$(FILM) white_shell bare_shell mini_folding --variants 50 --frames 8 --seed 1 --out out/mav/cutouts/common
	$(FILM) distractors --variants 150 --frames 3 --out out/mav/cutouts/distractors
	for world in $(SCENERY); do $(SYNFLY) render $$world --resolution 320x240 --frames 256 --out out/mav/$$world --overwrite || exit; done
	$(SYNFLY) composite out/mav/cutouts $(BACKGROUNDS) --name drone --as-filmed --resolution 256x192 --sizes 8,100 \
		--sky 0.25 --frames 100000 --out out/mav/drones --overwrite
	$(MEMORY) $(SYNFLY) train detector out/mav/drones --minutes 34 --out models/mav_detector.onnx --overwrite

out/paper.onnx: | $(DATA)
	$(TRAIN) --preset paper --minutes 15 --out $@

out/quick.onnx: | $(DATA)
	$(TRAIN) --minutes 3 --out $@

out/paper_fast.onnx: | $(DATA)
	$(FAST) --preset paper --minutes 15 --out $@

RUN := PYTHONPATH=test:benchmarks $(BIN)/python

experiments: out/paper.onnx out/quick.onnx out/paper_fast.onnx .gazebo/bin/gz  ## Every accuracy table of the docs
	for name in flights speed scores shortcuts real_frames cameras faults gazebo; do \
		$(RUN) benchmarks/experiments/$$name.py || exit; done
	$(RUN) benchmarks/experiments/genesis.py gazebo flights camvid office signals paper
	$(RUN) benchmarks/experiments/pennsyn2real.py zero_shot shots segmentation types keying following

BENCH ?= in_python labels over_ros commands soak gazebo_speed

bench: .venv/dev.done
	for name in $(BENCH); do $(RUN) benchmarks/$$name.py || exit; done
