from pathlib import Path

import pytest

from bidzoo.agents.heuristics import roster_of
from bidzoo.agents.loading import crowd_of
from bidzoo.agents.shipped import FOLDER
from bidzoo.train import Config

TEXT = '# café\ngame = "presidency"\nsteps = 100\n[rules]\nstates = ["CO", "UT"]\n[settings]\nentropy = 0.2\n'


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.encode("cp1252"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("CO", "co").replace("presidency", "Presidency").encode(),
    ],
    ids=["byte-order mark", "UTF-16", "Windows-1252", "CRLF", "letter case"],
)
def test_a_config_as_people_save_it_reads_like_a_clean_one(tmp_path, saved):
    (tmp_path / "clean.toml").write_bytes(TEXT.encode())
    (tmp_path / "saved.toml").write_bytes(saved)
    assert Config.load(tmp_path / "saved.toml").as_toml() == Config.load(tmp_path / "clean.toml").as_toml()


def test_every_rule_survives_toml(tmp_path):
    rules = {"accuracy": [None, 80, None], "cash_cards": {2.5: 1, 10: 2}, "events": {"debate": 1}}
    config = Config.read({"game": "presidency", "minutes": 1, "rules": rules})
    (tmp_path / "config.toml").write_text(config.as_toml())
    loaded = Config.load(tmp_path / "config.toml")
    assert (loaded.game.options, loaded.settings) == (config.game.options, config.settings)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sede = 1", "did you mean 'seed'"),
        ("[settings]\nentrpy = 1", "did you mean 'entropy'"),
        ("[rules]\ntokns = 1", "did you mean 'tokens'"),
        ("[settings]\nlayers = [0]", "layers.0 must be greater than or equal to 1, not 0"),
        ("[settings]\ntables = 1000000\nhorizon = 4000", "above the limit"),
        ("[settings]\nlearning_rate = nan", "learning_rate"),
        ("[settings]\ntables = true", "tables cannot be true or false"),
        ("[settings]\ntables = 2.5", "tables must be a valid integer"),
        ("[settings]\nopponents = []", "opponents must name at least one"),
        ("settings = 3", "settings must be a table"),
        ("steps = 5\nminutes = 5", "either steps or minutes"),
        ("minutes = -1", "minutes must be"),
        ("format = 3", "format 3"),
        ("version = 1", "version 1"),
        ('game = "presidency"', "is for presidency, not paper_auction"),
        ("steps = ", "not valid TOML"),
    ],
)
def test_a_bad_config_gets_one_sentence_and_no_folder(bidzoo, tmp_path, text, cause):
    (tmp_path / "config.toml").write_text(text)
    out = tmp_path / "run"
    assert cause in bidzoo.refusal(
        "train", "paper_auction", "--config", tmp_path / "config.toml", "--out", out
    )
    assert not out.exists()


def test_there_must_be_a_game_and_something_to_resume(bidzoo, tmp_path):
    assert "Name a game" in bidzoo.refusal("train", "--out", tmp_path)
    assert "no run to resume" in bidzoo.refusal("train", "presidency", "--out", tmp_path, "--resume")


@pytest.mark.parametrize(
    "agent", sorted(FOLDER.glob("*/*.onnx")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_each_shipped_agent_has_its_config_and_never_met_those_held_out(agent):
    config = Config.load(agent.with_suffix(".toml"))
    variant = [value for value in config.game.options.changed().values() if isinstance(value, str)]
    seats = [] if config.settings.drawn_rules else [f"{config.game.players}p"]
    assert agent.parent.name == "_".join([config.game.id, *variant, *seats])
    assert config.steps
    strangers = [
        *roster_of(config.game).held_out,
        *(crowd_of(config.game)[1] if config.game.parts.crowd else ()),
    ]
    named = {config.settings.start, *config.settings.opponents}
    assert named.isdisjoint(strangers)
    files = {Path(name).resolve() for name in named if name.endswith(".onnx")}
    assert files <= {path.resolve() for path in FOLDER.glob("*/*.onnx") if path != agent}
