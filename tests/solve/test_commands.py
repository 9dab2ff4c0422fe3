"""`bidzoo solve` and `bidzoo exploit`."""

import pytest

SMALL = "paper_auction --rule tokens=4 --rule prizes=1,2,3"


@pytest.fixture
def run(bidzoo, tmp_path, monkeypatch):
    """The JSON that a command prints, or its text on one line."""
    monkeypatch.chdir(tmp_path)

    def output(command):
        words = command.removesuffix("--json").split()
        return bidzoo.json(*words) if "--json" in command else " ".join(bidzoo(*words).out.split())

    return output


def test_solving_for_two_writes_nothing_unasked(run, tmp_path):
    command = "solve paper_auction --rule players=2 --rule tokens=8,7 --rule prizes=1,2,3,4"
    assert run(f"{command} --json")["win_share"] == pytest.approx([0.854167, 0.145833], abs=1e-5)
    assert "Win share by seat: 0.854167, 0.145833" in run(command)
    assert not list(tmp_path.iterdir())


def test_solving_for_three_saves_an_agent_and_overwrites_none(run):
    assert "Saved as paper_auction_3p.npz" in run(f"solve {SMALL}")
    solved = run(f"solve {SMALL} --json")
    assert solved["file"] == "paper_auction_3p_2.npz"
    exploited = run(f"exploit {SMALL} {solved['file']} --json")
    assert exploited["best_response_win_share"] == pytest.approx(solved["best_response_win_share"], abs=2e-6)


def test_running_out_of_memory_gets_one_sentence(bidzoo, tmp_path, monkeypatch):
    def exhaust(*_):
        raise MemoryError

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("bidzoo.solve.solving.induct", exhaust)
    assert "not enough memory" in bidzoo.refusal("solve", *SMALL.split())


def test_an_exact_response(run):
    report = run(f"exploit {SMALL} random --leaks 2 --json")
    assert report["best_response_win_share"] == pytest.approx(0.934076, abs=1e-5)
    assert (report["exact"], report["fair_share"], len(report["leaks"])) == (True, 1 / 3, 2)
    text = run(f"exploit {SMALL} random")
    assert "Win share 0.934076, exact Fair share 0.333333" in text
    assert report["leaks"][0]["words"] in text


def test_bounds(run):
    command = f"exploit {SMALL} random --rule players=4 --gap 0.1 --leaks 0"
    report = run(f"{command} --json")
    assert (report["exact"], report["method"]) == (False, "bounds")
    assert report["best_response_win_share"] == report["low"] < report["high"] < report["low"] + 0.1
    assert "certified" in run(command)


def test_with_history_a_responder_is_trained(run):
    report = run(f"exploit {SMALL} --rule history=true random --steps 100000 --games 3000 --json")
    assert (report["exact"], report["method"], report["games"]) == (False, "trained", 3000)
    assert 0.4 < report["low"] < report["best_response_win_share"] < 0.934076 + 0.02


def test_the_exact_utility_loss(run):
    report = run("exploit private_values shaded --json")
    figures = [report[key] for key in ("payoff", "utility_loss", "best_response_payoff", "exact")]
    assert figures == pytest.approx([12.620923, 1.495660, 14.116583, True], abs=2e-6)
    assert "Utility loss 1.495660 (0.014957 of 100), exact" in run("exploit private_values shaded")


def test_past_the_exact_size_a_utility_loss_is_trained_and_says_so(run):
    command = "exploit private_values random --rule players=6 --rule items=5 --steps 20000 --games 600"
    report = run(f"{command} --json")
    assert (report["exact"], report["method"]) == (False, "trained")
    assert report["best_response_payoff"] - report["payoff"] == pytest.approx(report["utility_loss"])
    assert 0 < report["low"] < report["utility_loss"] < report["high"]


def test_presidency_gets_the_better_of_a_search_and_a_trained_responder(run):
    small = "--rule states=CO,UT,WY,NM,AZ --rule max_turns=4"
    report = run(f"exploit presidency random {small} --steps 100 --games 6 --json")
    shares = {each["method"]: each["best_response_win_share"] for each in report["responders"]}
    assert shares.keys() == {"trained", "search"}
    assert report["best_response_win_share"] == shares[report["method"]]
    assert report["low"] == max(each["low"] for each in report["responders"])


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("solve presidency", "solver, and presidency has none"),
        ("solve goofspiel", "solver, and goofspiel has none"),
        ("solve paper_auction --rule payment=second", "only payment=first"),
        ("eval paper_auction optimal --rule players=2 --rule payment=all", "only payment=first"),
        ("solve paper_auction --out missing/strategy.npz", "--out cannot write"),
        ("solve paper_auction --rule players=6", "too large to solve"),
        ("solve paper_auction --out strategy.onnx", "must end in .npz"),
        ("solve paper_auction --tolerance nan", "tolerance must be"),
        ("solve paper_auction --minutes -1", "minutes must be"),
        ("exploit paper_auction random --rule players=5", "or --train for a lower bound"),
        ("exploit paper_auction optimal", "needs players=2"),
        ("exploit paper_auction random --gap 2", "gap must be"),
        ("exploit presidency random --minutes inf", "minutes must be"),
        ("exploit presidency random --minutes 1 --steps 5", "not allowed with"),
    ],
)
def test_bad_input_gets_one_sentence(bidzoo, tmp_path, monkeypatch, command, cause):
    monkeypatch.chdir(tmp_path)
    assert cause in bidzoo.refusal(*command.split())
    assert not list(tmp_path.iterdir())
