# onnxruntime, rclpy and Ray have no wheels for a newer Python than the one in .python-version.
PYTHON ?= $(or $(shell command -v python$(file < .python-version)),python3)
BIN := .venv/bin
SYNFLY := $(BIN)/synfly
# The release that the tests run with. Any from 2.9 should serve.
TORCH ?= torch==2.16.0 torchvision==0.29.2

# Packages are installed uncompiled, so without a bytecode cache every process would compile its imports anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint models range-model fast-model collision-model fast-collision-model segmenter-model detector-model experiments bench gazebo gpu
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

# Each is WORLD-LENS-RESOLUTION-FRAMES, and then -fast for clips at speed.
CLIPS := $(addprefix out/clips/, \
	gantries-90-128x96-36000 gantries-65-128x96-10000 gantries-105-128x96-6000 \
	thicket-90-128x96-30000 thicket-65-128x96-10000 boughs-90-128x96-40000 \
	barriers-90-128x96-56000 barriers-68-128x96-12000 slopes-90-128x96-36000 dunes-90-128x96-20000 \
	rooms-75-128x96-14000 rooms-90-128x96-20000 office-70-144x80-10000 doorways-90-128x96-20000 \
	traffic-82-208x64-30000 traffic-60-128x96-10000 traffic-90-128x96-6000 walkers-90-128x96-16000 \
	lanes-90-128x96-8000-fast forest-90-128x96-20000 forest-90-128x96-36000-fast \
	warehouse-90-128x96-20000 aisles-90-128x96-10000 panels-90-128x96-20000 \
	courtyard-90-128x96-14000 courtyard-60-144x96-6000 \
	jumble-90-128x96-14000 jumble-110-128x96-6000 jumble-70-144x80-10000)
TWICE := $(addprefix out/clips/,booms-90-128x96-32000 fences-90-128x96-20000 rooms-58-144x96-32000 \
	lanes-82-208x64-16000-fast traffic-82-208x64-30000-fast)
MEETINGS := out/clips/meetings-90-128x96-30000
AT_SPEED := $(addprefix out/clips/,forest-90-128x96-36000-fast courtyard-90-128x96-8000-fast warehouse-90-128x96-8000-fast)
RANGE := $(MEMORY) $(SYNFLY) train range
part = $(word $1,$(subst -, ,$*))

out/clips/%: | .venv/dev.done
	$(SYNFLY) render $(call part,1) --clips --fov $(call part,2) --resolution $(call part,3) --frames $(call part,4) \
		$(addprefix --,$(call part,5)) --out $@

models: range-model fast-model collision-model fast-collision-model segmenter-model detector-model

out/range_1.onnx: | $(CLIPS) $(TWICE)
	$(RANGE) $(CLIPS) $(TWICE) $(TWICE) --minutes 130 --out $@

range-model: out/range_1.onnx $(MEETINGS)
	$(RANGE) $(CLIPS) $(TWICE) $(TWICE) $(MEETINGS) $(MEETINGS) $(MEETINGS) --from $< --seed 1 --minutes 30 \
		--out out/range.onnx --overwrite
	cp out/range.onnx out/range.safetensors models

fast-model: out/range_1.onnx $(AT_SPEED)
	$(RANGE) $(AT_SPEED) $(AT_SPEED) out/clips/booms-90-128x96-32000 out/clips/boughs-90-128x96-40000 --from $< \
		--fast --seed 4 --minutes 8 --out out/fast.onnx --overwrite
	cp out/fast.onnx out/fast.safetensors models

collision-model: $(DATA) out/data/aisles
	$(TRAIN) --minutes 35 --out out/first.onnx --overwrite
	$(TRAIN) out/data/aisles --from out/first.onnx --seed 1 --minutes 42 --out out/collision.onnx --overwrite
	cp out/collision.onnx out/collision.safetensors models

fast-collision-model: $(DATA)
	$(FAST) --from collision --minutes 22 --out out/fast_collision.onnx --overwrite
	cp out/fast_collision.onnx out/fast_collision.safetensors models

segmenter-model: .venv/dev.done
	$(SYNFLY) render warehouse --resolution 128x96 --frames 12000 --out out/data/warehouse_128 --overwrite
	$(MEMORY) $(SYNFLY) train segmenter out/data/warehouse_128 --minutes 4 --out out/warehouse_segmenter.onnx --overwrite
	cp out/warehouse_segmenter.onnx out/warehouse_segmenter.safetensors models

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
	$(MEMORY) $(SYNFLY) train detector out/mav/drones --minutes 34 --out out/mav_detector.onnx --overwrite
	cp out/mav_detector.onnx out/mav_detector.safetensors models

out/paper.onnx: | $(DATA)
	$(TRAIN) --preset paper --minutes 15 --out $@

out/quick.onnx: | $(DATA)
	$(TRAIN) --minutes 3 --out $@

out/paper_fast.onnx: | $(DATA)
	$(FAST) --preset paper --minutes 15 --out $@

RUN := PYTHONPATH=test:benchmarks $(BIN)/python

experiments: out/paper.onnx out/quick.onnx out/paper_fast.onnx .gazebo/bin/gz  ## Every accuracy table of the docs
	for name in flights speed scores shortcuts real_frames real_sequences range_flights hazards route_quality fresh_worlds cameras faults gazebo; do \
		$(RUN) benchmarks/experiments/$$name.py || exit; done
	$(RUN) benchmarks/experiments/hazards.py --depth
	$(RUN) benchmarks/experiments/genesis.py gazebo flights camvid office signals paper
	$(RUN) benchmarks/experiments/pennsyn2real.py zero_shot shots segmentation types keying following

BENCH ?= in_python labels over_ros commands soak gazebo_speed kills route_speed

bench: .venv/dev.done
	for name in $(BENCH); do $(RUN) benchmarks/$$name.py || exit; done
