"""A fit's checkpoint folder, and the folder of compiled code."""

import errno
import os
import subprocess
import sys
import warnings
from dataclasses import dataclass, field
from pathlib import Path

import jax
import numpy as np
import pytest
from jax._src import compiler

from hardlogic import DataWarning, InputError, RuleClassifier, train
from hardlogic.learn.networks.compile_cache import compile_cache

COUNTER = train.Algorithm(lambda *_: np.zeros(1), lambda key, state, *_: (state + 1, {}))


@dataclass
class Counting:
    """Trains two epochs, and proposes nothing."""

    meanwhile: object = field(default=lambda: None, repr=False)
    resumed: list = field(default_factory=list, repr=False)
    name = "counting"

    def propose(self, task):
        self.meanwhile()
        self.resumed.append(task.train(COUNTER, np.ones(1), epochs=2).resumed_from)
        return []


def fit(checkpoint, **options):
    """The epochs that came from the checkpoint."""
    family = Counting(**options)
    fitted = RuleClassifier(family=family, checkpoint=checkpoint).fit([[0], [1]] * 9, [0, 1] * 9)
    assert fitted.model_.n_rules == 1
    return family.resumed[0]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))


def test_a_fit_resumes_under_the_home_folder_and_leaves_other_files_alone():
    mine = [Path("home/a[1]", name, "2024/notes.txt") for name in ("", "shared-0-0")]
    for path in mine:
        path.parent.mkdir(parents=True)
        path.touch()
    assert [fit("~/a[1]") for _ in range(2)] == [0, 2]
    assert all(path.exists() for path in mine)
    assert os.listdir() == ["home"]


@pytest.mark.parametrize(
    ("name", "message"),
    [("gs://bucket/run", "not a URL"), ("fit.json/run", "cannot use"), (".", "no checkpoint's")],
)
def test_a_place_that_cannot_hold_a_checkpoint_is_refused_before_training(name, message):
    Path("fit.json").write_text('{"mine": 1}')
    with pytest.raises(InputError, match=message):
        fit(name, meanwhile=pytest.fail)
    assert Path("fit.json").read_text() == '{"mine": 1}'
    assert list(filter(os.path.isdir, os.listdir())) == []


def test_a_second_fit_is_refused_while_the_first_lasts():
    def intrude():
        with pytest.raises(InputError, match="another fit is using"):
            fit("saved")

    assert [fit("saved", meanwhile=intrude), fit("saved")] == [0, 2]


@pytest.mark.slow
def test_the_lock_dies_with_its_process():
    code = f"from {__name__} import fit; fit('saved', meanwhile=lambda: input('ready\\n'))"
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[3])}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], env=environment, **pipes) as other:
        assert other.stdout.readline().strip() == b"ready"
        with pytest.raises(InputError, match="another fit is using"):
            fit("saved")
        other.kill()
        other.wait()
    assert fit("saved") == 0


@pytest.mark.parametrize("step", ["mkdir", "fsync"])
def test_a_fit_goes_on_when_its_folder_cannot_be_written(step, monkeypatch):
    def fail(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, step, fail)
    with pytest.warns(DataWarning, match="No space left.*goes on without a checkpoint"):
        fit("saved")
    assert not list(Path().glob("saved/[!.]*"))


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "hardlogic" / "compiled"


def compile_anew(constant=1.0):
    with compile_cache(), warnings.catch_warnings():
        warnings.simplefilter("error")
        assert jax.jit(lambda x: x + constant)(1.0) == 1 + constant


def test_compiled_code_is_kept_and_used_again(cache):
    compile_anew()
    (entry,) = cache.glob("*lambda*-cache")
    written = entry.stat().st_mtime_ns
    compile_anew()
    assert entry.stat().st_mtime_ns == written


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such modes")
@pytest.mark.parametrize("mode", [0o777, 0o770])
@pytest.mark.parametrize("level", [".", "..", "../.."])
def test_a_cache_that_others_can_write_to_is_not_used(cache, level, mode):
    cache.mkdir(parents=True)
    (cache / level).chmod(mode)
    compile_anew()
    assert not list(cache.iterdir())


def test_the_size_that_jax_is_given_limits_the_cache(cache):
    compile_anew()
    limit = 2.5 * max(entry.stat().st_size for entry in cache.glob("*-cache"))
    jax.config.update("jax_compilation_cache_max_size", int(limit))
    try:
        for constant in (2.0, 3.0, 4.0):
            compile_anew(constant)
        assert jax.config.values["jax_compilation_cache_max_size"] == int(limit)
    finally:
        jax.config.update("jax_compilation_cache_max_size", -1)
    assert 0 < sum(entry.stat().st_size for entry in cache.glob("*-cache")) <= limit


def where_xla_would_tune():
    options = compiler.get_compile_options(num_replicas=1, num_partitions=1)
    return options.executable_build_options.debug_options.xla_gpu_per_fusion_autotune_cache_dir


def test_xla_keeps_no_files_of_its_own_in_the_cache(cache):
    before = dict(jax.config.values)
    with compile_cache():
        assert where_xla_would_tune() == ""
    assert jax.config.values == before


def test_xla_keeps_its_files_in_a_folder_that_the_user_names(cache):
    jax.config.update("jax_compilation_cache_dir", str(cache))
    try:
        with compile_cache():
            assert Path(where_xla_would_tune()).parent == cache
    finally:
        jax.config.update("jax_compilation_cache_dir", None)
