"""The trainer's settings."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from bidzoo.agents.heuristics import roster_of
from bidzoo.envs import Game, InputError
from bidzoo.support import fields
from bidzoo.support.validation import Schema
from bidzoo.train.recipes import recipe_for, variety_for
from bidzoo.train.recipes.draws import read_ranges

SCRATCH = "scratch"
OLD_NAMES = {"pull": "kl_coef", "whim": "opponent_noise", "solidarity": "team_spirit"}  # in stored configs
MAX_ROLLOUT_BYTES = 2**32

# Any rival but itself would draw the learner away from the equilibrium, as would pooled rewards or a lasting
# entropy bonus.
_FOR_OWN_PAYOFFS = {
    "start": SCRATCH,
    "opponents": (),
    "self_tables": 1,
    "opponent_tables": 0,
    "snapshot_tables": 0,
    "mixed_tables": 0,
    "exploiter_tables": 0,
    "team_spirit": 0,
    "final_entropy": 0.003,
    "kl_coef": 0.03,
}
_OF_GENERAL_NETWORKS = ("drawn_rules", "ranges", "revisits", "drawn_positions", "short_views")

_one_or_more = BeforeValidator(lambda value: value if fields.is_list(value) else [value])
Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0, le=10)]
AgentName = Annotated[str, Field(min_length=1)]
Widths = Annotated[
    tuple[Annotated[int, Field(ge=1, le=1024)], ...], Field(min_length=1, max_length=8), _one_or_more
]


class Settings(Schema):
    """`read` lays a game's own defaults over these."""

    # The network
    start: AgentName = "expert"
    """An agent to imitate, or `scratch`. Of a network that bidzoo trained, the weights are taken over."""
    warm_up: Share = 0.05
    """The share of the run in which the actor imitates `start` and the critic learns its values."""
    layers: Widths = (128, 128)
    """The widths of the actor's hidden layers, unless `start` gives its own."""
    critic_layers: Widths = (128, 64)
    """The widths of the critic's hidden layers, unless `start` gives its own."""
    plain_moves: bool = False
    """Put the plainly right moves into a saved perceptron. A general network always has them."""
    spread: Share = 0
    """Above 0, the network names one bid and plays those around it: their standard deviation at the start,
    as a share of the range of bids. Every bid must then be legal."""
    final_spread: float = Field(0.008, ge=0.0001, le=1)
    """What `spread` has narrowed to at the end."""
    lowest_bid: int = Field(0, ge=0)
    """With `spread`: where the range of bids begins. No lower bid is made."""

    # PPO
    tables: int = Field(4096, ge=1, le=2**20)
    """Games that are played at once."""
    horizon: int = Field(16, ge=1, le=4096)
    """Decisions at each table in a rollout."""
    tables_per_deal: int = Field(1, ge=1, le=1024)
    """Above 1, so many tables play each deal, and a seat is judged against the same seat at the others.
    A rollout is then one whole game at each table, which `horizon` must cover."""
    minibatch: int = Field(2048, ge=16, le=2**20)
    """Decisions in one step of the optimiser."""
    epochs: int = Field(1, ge=1, le=100)
    """Passes over each rollout."""
    learning_rate: Share = 0.004
    """It falls to a twentieth over the second half of the run."""
    gae_lambda: Share = 0.9
    """How far an advantage rests on what really followed, and not on the critic."""
    entropy: Weight = 0.1
    """The entropy bonus at the start. More makes an agent harder to exploit, and slower to punish.
    It has no effect with `spread`."""
    final_entropy: Weight = 0.03
    """The entropy bonus at the end."""
    kl_coef: Weight = 0.1
    """The weight of the KL divergence that pulls the actor toward its slow average."""
    averaging: float = Field(0.08, ge=0.0001, le=1)
    """How far the slow average, which is the saved agent, moves toward the actor after each rollout.
    With `spread` it moves further at first, so as to reach back over an eighth of the run at most."""
    thinning: Share = 0.85
    """The share of actions taken with over 95% certainty that an update skips."""

    # The league
    opponents: Annotated[tuple[AgentName, ...], Field(max_length=64), _one_or_more] = ()
    """Agents to train against. One that is named twice is met twice as often."""
    opponent_noise: Share = 0.12
    """How far a heuristic's parameters are moved for each game, on average, as a share of their ranges."""
    snapshots: int = Field(4, ge=1, le=64)
    """Past versions of the learner that are kept as rivals."""
    self_tables: Share = 0.4
    """The weight of tables with the learner in every seat."""
    opponent_tables: Share = 0.3
    """The weight of tables with the learner against copies of one of `opponents`."""
    snapshot_tables: Share = 0.1
    """The weight of tables with the learner against copies of a snapshot."""
    mixed_tables: Share = 0.1
    """The weight of tables with the learner in one seat, and anyone but the exploiter in each other."""
    exploiter_tables: Share = 0.1
    """The weight of tables at which a second learner, in one seat, trains against the first."""
    team_spirit: Share = 0.5
    """How far the learner's seats pool their rewards against the exploiter."""

    # One network for any rules
    general: bool = False
    """Train a general network, which plays under any rules. The next five settings need it."""
    drawn_rules: Share = 0
    """The share of rooms whose rules are drawn from `ranges`. The others have the run's own."""
    ranges: dict[str, tuple[float, float]] = Field(default_factory=dict)
    """By name, the low and high end of a rule that is drawn, or one value."""
    revisits: float = Field(0, ge=0, le=0.99)
    """At most this share of rooms bring back the rules and the guest of one in which the learner lost."""
    drawn_positions: Share = 0
    """The share of a room's first games that start from a random position."""
    short_views: Share = 0
    """The share of tables at which the learner sees only what a short view gives, if its rivals are no
    networks."""

    # The machine
    threads: int = Field(1, ge=1, le=256)
    """For torch. More than there are free cores makes it much slower."""
    checkpoint_seconds: float = Field(30, ge=0, le=86_400)
    """The time between two checkpoints."""

    @field_validator("*", mode="before")
    @classmethod
    def _only_flags_are_true(cls, value: object, field: ValidationInfo) -> object:
        name = str(field.field_name)
        if cls.model_fields[name].annotation is bool:
            return fields.flag(value, name)
        if any(isinstance(entry, bool) for entry in (value if isinstance(value, list) else [value])):
            raise InputError(f"The setting {name} cannot be true or false.")
        return value

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        for name in _OF_GENERAL_NETWORKS:
            if getattr(self, name) and not self.general:
                raise InputError(f"{name} is a setting of a general network, so it needs general=true.")
        if self.general and (self.spread or self.tables_per_deal > 1):
            raise InputError("spread and tables_per_deal are settings of a perceptron, not of general=true.")
        if not any(self.table_shares):
            raise InputError("At least one kind of table must have a share above 0.")
        if not self.opponents and (self.opponent_tables or self.draws_rooms):
            raise InputError("opponents must name at least one agent for these tables.")
        return self

    @property
    def table_shares(self) -> tuple[float, ...]:
        return (
            self.self_tables,
            self.opponent_tables,
            self.snapshot_tables,
            self.mixed_tables,
            self.exploiter_tables,
        )

    @property
    def draws_rooms(self) -> bool:
        return bool(self.drawn_rules or self.drawn_positions or self.short_views or self.revisits)

    @classmethod
    def read(cls, game: Game[Any], given: Mapping[str, Any]) -> Self:
        given = {OLD_NAMES.get(name, name): value for name, value in given.items()}
        recipe = recipe_for(game)
        sparring = (partner.label for partner in recipe.sparring)
        usual: dict[str, Any] = {"opponents": ("random", *roster_of(game).trained_against, *sparring)}
        usual |= (_FOR_OWN_PAYOFFS if game.result_kind.fair is None else {}) | dict(recipe.settings)
        if fields.flag(given.get("general", False), "general"):
            usual |= variety_for(game).settings
            given["ranges"] = read_ranges(game, given.get("ranges", {}))
        settings = cls.validated({**usual, **recipe.by_rules(game), **given}, "setting")
        if settings.opponents and not ("opponent_tables" in given or any(settings.table_shares[1:])):
            raise InputError(f"{game.title} is trained by self-play, so opponents also need opponent_tables.")
        if settings.lowest_bid >= game.action_count:
            raise fields.wrong("lowest_bid", f"at most {game.action_count - 1}", settings.lowest_bid)
        # A row holds the network's inputs, which are seldom more than twice the observation, and a mask.
        needed = settings.tables * settings.horizon * 4 * (2 * game.observation_size + game.action_count)
        if needed > MAX_ROLLOUT_BYTES:
            raise InputError(
                f"tables × horizon would need about {needed / 2**30:,.0f} GB, "
                f"above the limit of {MAX_ROLLOUT_BYTES // 2**30} GB."
            )
        return settings
