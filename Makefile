PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt
TYPED := build/typed

.PHONY: train test examples lint check-install check-oldest check-songs check-balance check-short-run check-learning peers docs site gifs $(TYPED)

train: .venv/.core
	$(BIN)/endless-hero train endless

test: .venv/.dev
	$(BIN)/pytest --numprocesses 2 --dist worksteal --quiet

examples: .venv/.dev
	$(BIN)/pytest --numprocesses 2 --quiet -m examples

check-balance: .venv/.core
	$(BIN)/endless-hero balance examples/balance/ladder.toml --check --out build/balance --overwrite

check-short-run: .venv/.core
	$(BIN)/python tools/check_short_run.py

check-learning: .venv/.core
	$(BIN)/python tools/check_learning.py

check-songs: .venv/.core
	$(BIN)/python tools/check_songs.py $(SONGS)

# mypy, import-linter and mkdocstrings do not follow package-dir, so they get a copy laid out as the wheel is.
$(TYPED):
	rm -rf $@ && mkdir -p $@
	cp -R endless_hero $@/ && cp -R curricula models train $@/endless_hero/

lint: .venv/.dev $(TYPED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/python tools/write_tables.py --check
	cd $(TYPED) && ../../$(BIN)/lint-imports ../../pyproject.toml --no-cache --no-logo
	cd $(TYPED) && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache endless_hero

check-install: .venv/.dev
	$(BIN)/python tools/check_install.py $(if $(FULL),--full)

check-oldest:
	$(PYTHON) tools/check_oldest.py --numprocesses 2 --dist worksteal --quiet

docs: .venv/.dev
	$(BIN)/python tools/write_tables.py

site: .venv/.dev $(TYPED)
	$(BIN)/mkdocs build --strict

GIF = $(BIN)/endless-hero watch reader --scale 0.6 --overwrite --gif docs/media/$(1).gif --env $(2)
gifs: .venv/.core
	$(call GIF,hero,Hero-v0) --option difficulty=medium --seconds 5
	$(call GIF,blind,BlindHero-v0) --option difficulty=medium density=1 hidden_steps=8 --seconds 6
	$(call GIF,echo,EchoHero-v0) --seed 10
	$(call GIF,mystery,MysteryHero-v0) --seed 10
	$(call GIF,spotlight,SpotlightHero-v0) --option difficulty=medium --seconds 6
	$(call GIF,encore,EncoreHero-v0) --seed 10
	$(call GIF,cue,CueHero-v0) --seed 10
	$(call GIF,capo,CapoHero-v0) --option questions=3 --seed 10
	$(BIN)/python tools/draw_screens.py
	$(BIN)/python tools/contact_sheet.py

peers: .venv/.core .peers/memory-gym/.ready .peers/envpool/.ready
	$(BIN)/python benchmarks/peers.py --memory-gym .peers/memory-gym/bin/python --envpool .peers/envpool/bin/python

.venv/.core: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(INSTALL) torch==2.13.0 --editable .
	touch $@

.venv/.dev: .venv/.core
	$(INSTALL) --editable ".[dev]"
	touch $@

# Each peer has a venv of its own: memory-gym pins an old Gymnasium.
.peers/memory-gym/.ready: PEER := memory-gym==1.0.2
.peers/envpool/.ready: PEER := envpool==1.2.5
.peers/%/.ready:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet $(PEER)
	touch $@
