import json

import numpy as np
import pytest
from mpe2 import simple_speaker_listener_v4
from torch import nn

from course_lib import Parts, cli, load_policy
from course_lib.networks import Actor
from course_lib.training import score
from tests.helpers import ROOT, tiny_run

SAMPLE = ROOT / "tests" / "samples" / "policy-v1.npz"


def test_format_1_still_plays():
    assert score(load_policy(SAMPLE), episodes=20) > -250


def test_a_saved_team_plays_on_mpe2_itself(tmp_path):
    run = tiny_run("speaker-listener").train()
    run.save(tmp_path)
    policy = load_policy(tmp_path / "agent.npz")
    env = simple_speaker_listener_v4.parallel_env(continuous_actions=True)
    obs, _ = env.reset(seed=0)
    for name, action in policy(obs).items():
        assert env.action_space(name).contains(action)
        assert np.array_equal(action, run.policy(obs)[name])


@pytest.mark.parametrize("content", [b"", b"hello", SAMPLE.read_bytes()[:3000]], ids=len)
def test_a_damaged_file_is_refused_by_name(tmp_path, content):
    (tmp_path / "bad.npz").write_bytes(content)
    with pytest.raises(ValueError, match=r"bad\.npz is not a saved agent"):
        load_policy(tmp_path / "bad.npz")


def test_a_newer_file_is_refused_by_name(tmp_path):
    arrays = dict(np.load(SAMPLE))
    arrays["meta"] = json.dumps(json.loads(str(arrays["meta"])) | {"version": 99})
    np.savez(tmp_path / "new.npz", **arrays)
    with pytest.raises(ValueError, match=r"new\.npz has format version 99"):
        load_policy(tmp_path / "new.npz")


def test_course_train_runs_exactly_the_updates_asked_for(tmp_path):
    arguments = [
        "train",
        "tennis",
        "--updates",
        "7",
        "--hidden",
        "8",
        "--batch-size",
        "16",
        "--seed",
        "3",
        "--out",
    ]
    assert cli.main([*arguments, str(tmp_path)]) == 0
    result = json.loads((tmp_path / "result.json").read_text(encoding="utf-8"))
    assert result["updates"] == 7
    assert result.keys() >= {"version", "env_steps", "seconds", "score"}
    assert len(load_policy(tmp_path / "agent.npz").spaces.names) == 2


def test_course_train_explains_a_bad_setting(tmp_path, capsys):
    assert cli.main(["train", "pendulum", "--updates", "0", "--out", str(tmp_path)]) == 1
    assert "updates must be" in capsys.readouterr().err


def test_an_actor_of_another_shape_is_refused_with_the_reason():
    def actor(obs_size, action_size, hidden):
        return nn.Sequential(nn.Linear(obs_size, hidden), Actor(hidden, action_size, hidden))

    with pytest.raises(ValueError, match="three linear layers"):
        tiny_run(parts=Parts(Actor=actor)).train()
